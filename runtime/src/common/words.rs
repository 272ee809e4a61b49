//! The small pieces of which messages to a model are made.

use std::fmt::Display;

use serde_json::Value;

/// The candidate that `given` was evidently meant to be, if exactly one is close.
pub(crate) fn nearest<'a>(
    given: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    if given.len() > LONGEST_NAME {
        return None;
    }
    let given = plain_name(given);
    let tolerance = given.chars().count().saturating_sub(1).min(9) / 3;
    let mut close: Vec<_> = (candidates.into_iter())
        .map(|candidate| (strsim::osa_distance(&given, &plain_name(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .collect();
    close.sort_unstable();
    close.dedup();
    match close[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => close.first().map(|(_, candidate)| *candidate),
    }
}

/// The candidates, those most like `given` first.
pub(crate) fn by_likeness<T: AsRef<str>>(given: &str, mut candidates: Vec<T>) -> Vec<T> {
    let given = plain_name(&clip(given, 200));
    candidates.sort_by_cached_key(|candidate| {
        let likeness = strsim::sorensen_dice(&given, &plain_name(candidate.as_ref()));
        std::cmp::Reverse((likeness * 1000.0) as u32)
    });
    candidates
}

/// A name without case or separators, which makes `nextPageToken` and `next_page_token` the same.
pub(crate) fn plain_name(name: &str) -> String {
    (name.chars().filter(|letter| letter.is_alphanumeric())).flat_map(char::to_lowercase).collect()
}

/// Items with commas between them, ending in a count of those that `room` bytes cannot hold.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>, room: usize) -> String {
    let mut items = items.into_iter();
    let mut text = (items.next()).map_or_else(String::new, |it| clip(&it.to_string(), room));
    while let Some(item) = items.next() {
        let item = item.to_string();
        if text.len() + item.len() > room {
            return format!("{text} and {} more", 1 + items.count());
        }
        text = format!("{text}, {item}");
    }
    text
}

/// At most `room` bytes of `text`, with a mark where it was cut.
pub(crate) fn clip(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    let mut ends = (0..=room.saturating_sub('…'.len_utf8())).rev();
    format!("{}…", ends.find_map(|end| text.get(..end)).unwrap_or(""))
}

/// The first characters of a text, with an ellipsis if there were more.
pub fn shortened(text: &str, max_chars: usize) -> String {
    let mut chars = text.chars();
    let start: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

/// A value as a message quotes it.
pub(crate) fn quoted(value: &Value) -> String {
    clip(&value.to_string(), 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_close_candidate_is_evident() {
        assert_eq!(nearest("shiped", ["open", "shipped"]), Some("shipped"));
        assert_eq!(nearest("orderId", ["order_id", "order"]), Some("order_id"));
        assert_eq!(nearest("lost", ["list", "last"]), None);
        assert_eq!(nearest("get", ["set"]), None);
        assert_eq!(nearest("unlock", ["lock"]), None);
    }

    #[test]
    fn long_text_is_cut_between_letters_and_long_lists_are_counted() {
        assert_eq!(clip("ééééé", 8), "éé…");
        assert_eq!(listed(["one", "two", "three", "four"], 9), "one, two and 2 more");
    }
}
