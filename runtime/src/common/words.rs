//! The small pieces of which messages to a model are made.

use std::fmt::Display;

use serde_json::Value;

/// A name without case or separators, which makes `nextPageToken` and `next_page_token` the same.
pub(crate) fn plain_name(name: &str) -> String {
    (name.chars().filter(|letter| letter.is_alphanumeric())).flat_map(char::to_lowercase).collect()
}

/// Items with commas between them, ending in a count of those that `room` bytes cannot hold.
pub fn listed(items: impl IntoIterator<Item = impl Display>, room: usize) -> String {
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

/// The first `chars` characters of `text`.
pub fn head(text: &str, chars: usize) -> &str {
    if text.len() <= chars {
        return text;
    }
    text.char_indices().nth(chars).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

/// The first characters of a text, with an ellipsis if there were more.
pub fn shortened(text: &str, max_chars: usize) -> String {
    let start = head(text, max_chars);
    if start.len() < text.len() { format!("{start}…") } else { start.to_owned() }
}

/// A value as a message quotes it.
pub(crate) fn quoted(value: &Value) -> String {
    clip(&value.to_string(), 60)
}

/// A word of a command that the user is to type.
pub fn shell_word(word: &str) -> String {
    let is_bare = |c: char| c.is_alphanumeric() || std::path::is_separator(c) || "_-.:".contains(c);
    match word {
        word if word.chars().all(is_bare) => word.into(),
        // These are the only quotes that cmd knows.
        word if cfg!(windows) => format!("\"{word}\""),
        word => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// Text for a terminal, to which it can give no commands.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_is_cut_between_letters_and_long_lists_are_counted() {
        assert_eq!(clip("ééééé", 8), "éé…");
        assert_eq!(listed(["one", "two", "three", "four"], 9), "one, two and 2 more");
    }
}
