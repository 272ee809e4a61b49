//! Prose for a model or a person: one plain line, cut where a reader would cut it.

use std::fmt::Display;

use toolfold_runtime::tooling::Verb;
pub(crate) use toolfold_runtime::tooling::{by_likeness, head, listed, nearest};

use super::markup;

/// How far past the wanted length the source is read, to allow for long links and asides.
const MARKUP_ALLOWANCE: usize = 1500;
const ABBREVIATIONS: [&str; 7] = ["e.g.", "i.e.", "eg.", "ie.", "vs.", "ex.", "approx."];

/// `source` on one line, without Markdown, HTML or invisible characters.
pub(crate) fn plain(source: &str) -> String {
    let may_hold_markup = source.contains(['*', '`', '[', '<', '&', '#', '\\', '\n'])
        || source.starts_with(['>', '_', '-'])
        || source.contains(" _");
    if may_hold_markup { line(&markup::strip(source.trim_start())) } else { line(source) }
}

/// `text` on one line and without invisible characters, but otherwise as it was written.
pub(crate) fn line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        line.extend(word.split(is_invisible));
    }
    line.truncate(line.trim_end().len());
    line
}

/// Controls, zero-width and direction marks, and tag characters, all of which can hide text.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
            | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
            | '\u{e0000}'..='\u{e007f}')
}

/// The opening sentences of `source` as plain text, within `max_chars`.
pub(crate) fn sentences(source: &str, max_chars: usize) -> String {
    cut(&opening(source, max_chars), max_chars)
}

/// Enough of `source`, as plain text, to cut `max_chars` from.
pub(super) fn opening(source: &str, max_chars: usize) -> String {
    plain(head(source, max_chars.saturating_add(MARKUP_ALLOWANCE)))
}

/// Shortens plain text to whole sentences; failing that to a clause, or else to a word.
pub(crate) fn cut(text: &str, max_chars: usize) -> String {
    let room = head(text, max_chars);
    if room.len() == text.len() {
        return text.to_owned();
    }
    let end = sentence_ends(text).take_while(|&end| end <= room.len()).last();
    if let Some(whole) = end.and_then(|end| text.get(..end)) {
        return whole.to_owned();
    }
    let room = head(text, max_chars.saturating_sub(1));
    let clauses = ["; ", " (", ", which ", " - ", " — "].iter();
    let clause = clauses.filter_map(|mark| Some(room.rsplit_once(mark)?.0));
    let closes_brackets = |it: &str| it.matches('(').count() <= it.matches(')').count();
    let clause = clause.filter(|it| it.len() > room.len() / 3 && closes_brackets(it));
    match clause.max_by_key(|clause| clause.len()) {
        Some(clause) => sentence(clause),
        None if room.is_empty() => String::new(),
        None => {
            let words = room.rsplit_once(' ').map_or(room, |(words, _)| words);
            format!("{}…", words.trim_end_matches([',', ':', ';']))
        }
    }
}

/// `text` without a label before its first words, as in `ADMIN - List users` or `[Beta] List users`.
pub(crate) fn unlabelled(text: &str) -> &str {
    let in_brackets = text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    let in_capitals = || {
        let is_label =
            |label: &str| label.bytes().all(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9' | b' '));
        text.split_once(" -").filter(|(label, _)| is_label(label))
    };
    // The label of `CANCEL ORDER - Returns the rest` is what the operation does.
    let has_verb =
        |label: &str| label.to_lowercase().split(' ').any(|it| Verb::in_prose(it).is_some());
    let is_label =
        |(label, rest): &(&str, &str)| !has_verb(label) || named_operation(rest).is_some();
    let labelled = in_brackets.or_else(in_capitals).filter(is_label);
    labelled.map_or(text, |(_, rest)| rest.trim_start())
}

/// The name in `The List Users operation returns…`.
pub(crate) fn named_operation(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix("The ")?.split_once(" operation ")?;
    name.split(' ').all(|word| word.starts_with(char::is_uppercase)).then_some(name)
}

/// `text` with `or` between the verbs of an opening such as `Adds/removes`.
pub(crate) fn spell_out_choice(text: &str) -> String {
    let first = text.split(' ').next().unwrap_or_default();
    let are_verbs = first.split('/').all(|word| Verb::in_prose(&word.to_lowercase()).is_some());
    text.replacen('/', " or ", if are_verbs { first.matches('/').count() } else { 0 })
}

/// The sentences of plain text.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    sentence_ends(text).chain([text.len()]).filter_map(move |end| {
        let sentence = text.get(std::mem::replace(&mut start, end)..end)?.trim();
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['.', '!', '?', '。']).filter_map(|(at, mark)| {
        let (before, after) = text.split_at_checked(at + mark.len())?;
        if mark == "。" {
            return Some(before.len());
        }
        let last_word = after.strip_prefix(' ').and(before.rsplit([' ', '(']).next())?;
        let is_short = ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(last_word));
        (!is_short).then_some(before.len())
    })
}

/// `text` with a full stop, unless it is empty or has an ending already.
pub(crate) fn sentence(text: &str) -> String {
    let text = text.trim_end_matches([' ', ',', ':', ';']);
    if text.is_empty() || text.ends_with(['.', '!', '?', '…', '。']) {
        text.to_owned()
    } else {
        format!("{text}.")
    }
}

pub(crate) fn capitalise(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// `a, b and c`.
pub(crate) fn list(items: &[impl AsRef<str>]) -> String {
    joined(items, "and")
}

/// `a, b or c`.
pub(crate) fn either(items: impl IntoIterator<Item = String>) -> String {
    joined(&Vec::from_iter(items), "or")
}

/// The first `most` items as code, then how many more there are: parts for [`list`] or [`either`].
pub(crate) fn first_few(items: &[impl Display], most: usize) -> Vec<String> {
    let named = items.iter().take(most).map(|item| format!("`{item}`"));
    named.chain((items.len() > most).then(|| format!("{} more", items.len() - most))).collect()
}

fn joined(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.as_slice() {
        [] | [_] => items.concat(),
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// Such as `1 task` or `3 tasks`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number with commas between its thousands.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_text_stays() {
        for (source, expected) in [
            ("Lists **open** [issues](https://x.test/a_(b)).", "Lists open issues."),
            ("<p>One &amp; <code>two</code></p>\n\n<p>Three.</p>", "One & two. Three."),
            ("# Title\n> [!NOTE]\n> Beta.\n\nBody\ntext.\n```\ncode\n```", "Body text."),
            ("## Only a heading", "Only a heading"),
            ("One of:\n- `a`\n- `b`", "One of: a. b"),
            ("As <owner>/<name>, if a < b", "As <owner>/<name>, if a < b"),
            ("Shown <!-- hidden --> text", "Shown text"),
            ("a\u{1b}[0m\u{202e}b \u{200b} c\u{e0041}", "a[0mb c"),
            ("snake_case_name and *.txt", "snake_case_name and *.txt"),
        ] {
            assert_eq!(plain(source), expected);
        }
    }

    #[test]
    fn a_cut_leaves_no_bracket_open() {
        assert_eq!(cut("Finds the names (a = first; b = last) of a list", 30), "Finds the names.");
    }

    #[test]
    fn signs_that_are_text_stay() {
        for text in [
            "A glob such as *.txt or **/*.md.",
            "Either src/**/*.rs or docs/**/*.md, and */*",
            "Takes image/*,video/* or *.a.*",
            "Wildcards work, as in *son* or *a and b*.",
            "Computed as width*height*depth, or 2**8 and 2**16.",
            "* means all",
            "* * * * *",
            "Such as */5 * * * * or 0 */2 * * *",
            "Calls __init__ or __init__.py, with name__in and __gt.",
            "Written as <table>.<column>.",
            "<table>.<column> or <code>-<summary>",
            r"Fits ^\d+\.\d+$ and C:\\temp",
        ] {
            assert_eq!(plain(text), text);
        }
        for (source, expected) in [
            (
                "It is *not* __Required__, ***ever***. **Note:** _optional_",
                "It is not Required, ever. Note: optional",
            ),
            ("Use `<p>` or <b>`*`</b>", "Use <p> or *"),
            ("<table><tr><td>One</td></tr></table>", "One"),
        ] {
            assert_eq!(plain(source), expected);
        }
    }

    #[test]
    fn only_a_label_is_taken_off() {
        for text in ["2FA - List users", "ADMIN API -List users", "[Beta] List users"] {
            assert_eq!(unlabelled(text), "List users");
        }
        for text in [
            "List users - by name",
            "[Users](x) in a list",
            "用户 - 列表",
            "CANCEL ORDER - Returns the rest",
            "[Delete] List items",
        ] {
            assert_eq!(unlabelled(text), text);
        }
    }

    #[test]
    fn cuts_fall_at_a_sentence_a_clause_or_a_word() {
        for (source, max, expected) in [
            ("First one. Second one. Third one.", 25, "First one. Second one."),
            ("A tag, e.g. v1.2 or v2. More.", 25, "A tag, e.g. v1.2 or v2."),
            ("The amount in cents (never a fraction of one).", 30, "The amount in cents."),
            ("one two three four", 12, "one two…"),
            ("日本語です。次の文。", 7, "日本語です。"),
            ("anything", 0, ""),
        ] {
            assert_eq!(sentences(source, max), expected);
        }
    }
}
