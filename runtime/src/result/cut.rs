//! Cuts a value of any shape into pieces of bounded size that join up to the whole again.
//!
//! A cut falls between the items of a list or the members of an object, and inside one only if it
//! is too large alone. The small members around a large one are repeated in every piece.

use std::ops::Range;
use std::sync::Arc;

use super::compact::{Compact, Entry, Node};
use crate::common::json::size;
use crate::common::pointer;

/// A value in pieces.
pub(super) struct Cut {
    pub pieces: Vec<Piece>,
    /// How many items, members or characters the pieces share out.
    pub total: usize,
    pub is_list: bool,
}

/// A piece only points into the whole, since frames may make the pieces many times as large.
pub(super) struct Piece {
    /// Runs of entries, or one part of a string.
    spans: Vec<Range<usize>>,
    /// The innermost first.
    frames: Vec<Arc<Frame>>,
    /// How many of the outermost frames lead to what the next piece continues.
    continued: usize,
    pub count: usize,
}

/// What stands around a part of a list, an object or a string.
struct Frame {
    /// The bracket, then each repeated member with its comma.
    opening: Arc<str>,
    /// The label of the one member that the frame holds a part of.
    label: String,
    closing: char,
    /// The JSON pointer from the frame to that member or item.
    step: String,
}

/// Each piece and its pointer take at most `budget` bytes of JSON. Returns `None` for a value
/// whose keys and nesting leave too little room.
pub(super) fn cut(whole: &Compact, budget: usize) -> Option<Cut> {
    Cutter { whole, floor: budget / 8 }.cut(whole.root(), budget)
}

/// Cuts a string, whatever the budget.
pub(super) fn cut_text(whole: &Compact, string: Node<'_>, budget: usize) -> Cut {
    let (frame, mut pieces) = (Frame::new("\"", '"'), Vec::new());
    let mut rest = &string.text()[1..string.size() - 1];
    while !rest.is_empty() {
        let (length, count) = fitting(rest, budget.saturating_sub(2));
        pieces.push(Piece::new(&frame, whole.span(&rest[..length]), count));
        rest = &rest[length..];
    }
    Cut { total: pieces.iter().map(|piece| piece.count).sum(), pieces, is_list: false }
}

impl Piece {
    fn new(frame: &Arc<Frame>, span: Range<usize>, count: usize) -> Self {
        Self { spans: vec![span], frames: vec![Arc::clone(frame)], continued: 0, count }
    }

    pub fn json(&self, whole: &Compact) -> String {
        let parts: Vec<_> = self.spans.iter().map(|span| &whole.text()[span.clone()]).collect();
        let openings = self.frames.iter().rev().flat_map(|it| [&*it.opening, &it.label]);
        let mut json = openings.collect::<String>() + &parts.join(",");
        json.extend(self.frames.iter().map(|frame| frame.closing));
        json
    }

    /// The JSON pointer of the list, object or string that the next piece continues.
    pub fn continues(&self) -> String {
        self.frames.iter().rev().take(self.continued).map(|it| &*it.step).collect()
    }
}

impl Frame {
    fn new(opening: impl Into<Arc<str>>, closing: char) -> Arc<Self> {
        let (label, step) = Default::default();
        Arc::new(Self { opening: opening.into(), label, closing, step })
    }

    fn size(&self) -> usize {
        self.opening.len() + self.label.len() + 1
    }
}

struct Cutter<'a> {
    whole: &'a Compact,
    /// The least room worth cutting for. It also bounds how often a frame can be repeated.
    floor: usize,
}

impl Cutter<'_> {
    fn cut(&self, value: Node<'_>, budget: usize) -> Option<Cut> {
        if budget < self.floor.max(32) {
            None
        } else if value.is_blank() || !(value.is_nested() || value.is_string()) {
            let spans = vec![self.whole.span(value.text())];
            let piece = Piece { spans, frames: Vec::new(), continued: 0, count: 1 };
            Some(Cut { pieces: vec![piece], total: 1, is_list: false })
        } else if value.is_string() {
            Some(cut_text(self.whole, value, budget))
        } else if value.is_list() {
            let cut = self.pack(value.entries(), &Frame::new("[", ']'), budget)?;
            Some(Cut { is_list: true, ..cut })
        } else {
            self.cut_object(value, budget)
        }
    }

    fn cut_object(&self, object: Node<'_>, budget: usize) -> Option<Cut> {
        let (mut largest, mut small) = (object.entries().next()?, 0);
        for member in object.entries() {
            small += Some(weight(&member)).filter(|&it| it < budget / 4).unwrap_or(0);
            largest = std::cmp::max_by_key(member, largest, weight);
        }
        // The frame is all but the largest member, or else the small members, or else nothing.
        if object.size() - weight(&largest) <= budget / 2 {
            let (whole, span) = (self.whole.span(object.text()), self.whole.span(largest.text));
            let before = &self.whole.text()[whole.start..span.start];
            let after = &self.whole.text()[span.end..whole.end - 1];
            let after = after.strip_prefix(',').map(|it| format!("{it},")).unwrap_or_default();
            return self.cut_inside(largest, &Frame::new(format!("{before}{after}"), '}'), budget);
        }
        let limit = if small <= budget / 2 { budget / 4 } else { 0 };
        let repeated =
            object.entries().filter(|it| weight(it) < limit).flat_map(|it| [it.text, ","]);
        let frame = Frame::new(std::iter::once("{").chain(repeated).collect::<String>(), '}');
        self.pack(object.entries().filter(|it| weight(it) >= limit), &frame, budget)
    }

    /// Fills frames with entries, in order.
    fn pack<'e>(
        &self,
        entries: impl Iterator<Item = Entry<'e>>,
        frame: &Arc<Frame>,
        budget: usize,
    ) -> Option<Cut> {
        let room = budget.checked_sub(frame.size())?;
        let (mut pieces, mut total, mut left) = (Vec::<Piece>::new(), 0, 0);
        for entry in entries {
            total += 1;
            let span = self.whole.span(entry.text);
            if weight(&entry) > room {
                let parts = self.cut_inside(entry, frame, budget)?.pieces;
                pieces.extend(parts.into_iter().map(|part| Piece { count: 1, ..part }));
                left = 0;
            } else if weight(&entry) > left {
                pieces.push(Piece::new(frame, span, 1));
                left = room - weight(&entry);
            } else {
                let piece = pieces.last_mut()?;
                match piece.spans.last_mut() {
                    Some(run) if run.end + 1 == span.start => run.end = span.end,
                    _ => piece.spans.push(span),
                }
                piece.count += 1;
                left -= weight(&entry);
            }
        }
        Some(Cut { pieces, total, is_list: false })
    }

    /// Cuts one entry, and puts each part alone in the frame.
    fn cut_inside(&self, entry: Entry<'_>, around: &Frame, budget: usize) -> Option<Cut> {
        let step =
            pointer::child("", &if entry.label.is_empty() { "0".into() } else { entry.key() });
        let (opening, label) = (Arc::clone(&around.opening), entry.label.to_owned());
        let frame = Arc::new(Frame { opening, label, closing: around.closing, step });
        let mut cut =
            self.cut(entry.value, budget.checked_sub(frame.size() + size(&frame.step))?)?;
        let last = cut.pieces.len().checked_sub(1)?;
        for (index, piece) in cut.pieces.iter_mut().enumerate() {
            piece.frames.push(Arc::clone(&frame));
            piece.continued += usize::from(index < last);
        }
        Some(cut)
    }
}

/// The bytes of an entry with its comma.
fn weight(entry: &Entry<'_>) -> usize {
    entry.text.len() + 1
}

/// The bytes and characters that fit from the start of a string's JSON, and never none. They end
/// after a line if one ends nearby, or else at a multiple of four, so that base64 decodes alone.
fn fitting(json: &str, budget: usize) -> (usize, usize) {
    let (mut at, mut count, mut line_end, mut aligned) = (0, 0, (0, 0), (0, 0));
    while let Some(rest @ [first, ..]) = json.as_bytes().get(at..) {
        if count % 4 == 0 {
            aligned = (at, count);
        }
        let length = match rest {
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => first.leading_ones().max(1) as usize,
        };
        if at + length > budget && at > 0 {
            let near = [line_end, aligned].into_iter().find(|&(end, _)| end > at / 4 * 3);
            return near.unwrap_or((at, count));
        }
        (at, count) = (at + length, count + 1);
        if matches!(rest, [b'\\', b'n', ..]) {
            line_end = (at, count);
        }
    }
    (at, count)
}
