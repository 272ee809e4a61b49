//! Cuts a value of any shape into pieces of bounded size that join up to the whole again.
//!
//! A cut falls between the items of a list or the members of an object, and inside one only if it
//! is too large alone. The small members around a large one are repeated in every piece.

use serde_json::{Map, Value};

use crate::json::size;

/// A value in pieces.
pub(super) struct Cut {
    pub pieces: Vec<Piece>,
    /// How many items, members or characters the pieces share out.
    pub total: usize,
    pub is_list: bool,
}

pub(super) struct Piece {
    pub value: Value,
    pub count: usize,
    /// The JSON pointer of the list, object or string in `value` that the next piece continues.
    pub continues: String,
}

/// Each piece and its pointer take at most `budget` bytes of JSON. Returns `None` for a value
/// whose keys and nesting leave too little room.
pub(super) fn cut(value: &Value, budget: usize) -> Option<Cut> {
    Cutter { floor: budget / 8 }.cut(value, budget)
}

/// Cuts text after a line if one ends nearby, and otherwise after a multiple of four bytes, so that
/// each piece of base64 decodes alone.
pub(super) fn cut_text(text: &str, budget: usize) -> Cut {
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(fitting_length(rest, budget.saturating_sub(2)));
        pieces.push(Piece::new(piece.into(), piece.chars().count()));
        rest = after;
    }
    let total = pieces.iter().map(|piece| piece.count).sum();
    Cut { pieces, total, is_list: false }
}

/// Never zero, and always at the end of a character.
fn fitting_length(text: &str, budget: usize) -> usize {
    let (mut used, mut line_end, mut aligned) = (0, 0, 0);
    for (at, c) in text.char_indices() {
        if at % 4 == 0 {
            aligned = at;
        }
        used += match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            ..' ' => 6,
            _ => c.len_utf8(),
        };
        if used > budget && at > 0 {
            return [line_end, aligned].into_iter().find(|&end| end > at / 4 * 3).unwrap_or(at);
        }
        if c == '\n' {
            line_end = at + 1;
        }
    }
    text.len()
}

impl Piece {
    fn new(value: Value, count: usize) -> Self {
        Self { value, count, continues: String::new() }
    }
}

struct Cutter {
    /// The least room worth cutting for. It also bounds how often a frame can be repeated.
    floor: usize,
}

/// An item of a list, or a member of an object with its key.
struct Entry<'a> {
    key: Option<&'a str>,
    value: &'a Value,
    /// The bytes of its JSON, with its key and comma.
    size: usize,
}

impl<'a> Entry<'a> {
    fn new(key: Option<&'a str>, value: &'a Value) -> Self {
        let size = size(value) + Self::overhead(key);
        Self { key, value, size }
    }

    fn overhead(key: Option<&str>) -> usize {
        key.map_or(1, |key| size(key) + 2)
    }

    /// Adds a value to a list or an object in this entry's place.
    fn put(&self, value: Value, container: &mut Value) {
        match (container, self.key) {
            (Value::Object(members), Some(key)) => drop(members.insert(key.to_owned(), value)),
            (Value::Array(items), _) => items.push(value),
            _ => {}
        }
    }
}

impl Cutter {
    fn cut(&self, value: &Value, budget: usize) -> Option<Cut> {
        if budget < self.floor.max(32) {
            return None;
        }
        match value {
            Value::String(text) if !text.is_empty() => Some(cut_text(text, budget)),
            Value::Array(items) if !items.is_empty() => {
                let entries: Vec<_> = items.iter().map(|item| Entry::new(None, item)).collect();
                let pieces = self.pack(&entries, &Value::Array(Vec::new()), budget)?;
                Some(Cut { pieces, total: items.len(), is_list: true })
            }
            Value::Object(members) if !members.is_empty() => self.cut_object(members, budget),
            _ => Some(Cut { pieces: vec![Piece::new(value.clone(), 1)], total: 1, is_list: false }),
        }
    }

    fn cut_object(&self, members: &Map<String, Value>, budget: usize) -> Option<Cut> {
        let entries: Vec<_> =
            members.iter().map(|(key, value)| Entry::new(Some(key), value)).collect();
        let largest = entries.iter().map(|entry| entry.size).max()?;
        let below =
            |limit: usize| entries.iter().map(|it| it.size).filter(|&it| it < limit).sum::<usize>();
        // The frame is all but the largest member, or else the small members, or else nothing.
        let limit = [largest, largest.min(budget / 4)]
            .into_iter()
            .find(|&limit| below(limit) <= budget / 2);
        let (small, large): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|it| it.size < limit.unwrap_or(0));
        let mut frame = Value::Object(Map::new());
        small.iter().for_each(|entry| entry.put(entry.value.clone(), &mut frame));
        if let [only] = large.as_slice() {
            return self.cut_inside(only, &frame, budget);
        }
        let pieces = self.pack(&large, &frame, budget)?;
        Some(Cut { pieces, total: large.len(), is_list: false })
    }

    /// Fills copies of the frame with entries, in order.
    fn pack(&self, entries: &[Entry], frame: &Value, budget: usize) -> Option<Vec<Piece>> {
        let room = budget.checked_sub(size(frame))?;
        let mut pieces: Vec<Piece> = Vec::new();
        let mut left = 0;
        for entry in entries {
            if entry.size > room {
                let parts = self.cut_inside(entry, frame, budget)?.pieces;
                pieces.extend(parts.into_iter().map(|part| Piece { count: 1, ..part }));
                left = 0;
                continue;
            }
            if entry.size > left {
                pieces.push(Piece::new(frame.clone(), 0));
                left = room;
            }
            let piece = pieces.last_mut()?;
            entry.put(entry.value.clone(), &mut piece.value);
            piece.count += 1;
            left -= entry.size;
        }
        Some(pieces)
    }

    /// Cuts one entry, and puts each part alone in a copy of the frame.
    fn cut_inside(&self, entry: &Entry, frame: &Value, budget: usize) -> Option<Cut> {
        let step = entry.key.map_or("0".into(), |key| key.replace('~', "~0").replace('/', "~1"));
        let room = budget.checked_sub(size(frame) + Entry::overhead(entry.key) + size(&step))?;
        let mut cut = self.cut(entry.value, room)?;
        let last = cut.pieces.len().checked_sub(1)?;
        for (index, piece) in cut.pieces.iter_mut().enumerate() {
            let part = std::mem::replace(&mut piece.value, frame.clone());
            entry.put(part, &mut piece.value);
            if index < last {
                piece.continues = format!("/{step}{}", piece.continues);
            }
        }
        Some(cut)
    }
}
