//! Changes to prose, word by word.

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

/// The unchanged characters that are kept on each side of a change in a brief view.
const CONTEXT: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Piece {
    pub mark: Mark,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Kept,
    Removed,
    Added,
}

/// Lines are matched first, so that a change to one is not spread over its neighbours.
pub fn compare(before: &str, after: &str) -> Vec<Piece> {
    let [before, after]: [Vec<&str>; 2] =
        [before, after].map(|text| text.split_inclusive('\n').collect());
    let mut pieces = Vec::new();
    for step in TextDiff::from_slices(&before, &after).ops() {
        let old = before.get(step.old_range()).unwrap_or_default().concat();
        let new = after.get(step.new_range()).unwrap_or_default().concat();
        compare_words(&old, &new, &mut pieces);
    }
    pieces
}

/// Neighbouring changes are joined across a space, so that a new phrase reads as one.
fn compare_words(before: &str, after: &str, pieces: &mut Vec<Piece>) {
    let [before, after] = [before, after].map(words);
    let diff = TextDiff::from_slices(&before, &after);
    let mut changes = diff.iter_all_changes().peekable();
    let (mut removed, mut added) = (String::new(), String::new());
    while let Some(change) = changes.next() {
        let word = change.value();
        let is_amid_changes = !(removed.is_empty() || added.is_empty())
            && changes.peek().is_some_and(|next| next.tag() != ChangeTag::Equal);
        match change.tag() {
            ChangeTag::Delete => removed += word,
            ChangeTag::Insert => added += word,
            ChangeTag::Equal if word == " " && is_amid_changes => {
                removed += word;
                added += word;
            }
            ChangeTag::Equal => {
                push(pieces, Mark::Removed, &std::mem::take(&mut removed));
                push(pieces, Mark::Added, &std::mem::take(&mut added));
                push(pieces, Mark::Kept, word);
            }
        }
    }
    push(pieces, Mark::Removed, &removed);
    push(pieces, Mark::Added, &added);
}

/// The pieces with each long unchanged stretch cut down to its ends.
pub fn brief(pieces: &[Piece]) -> Vec<Piece> {
    let shorten = |(index, piece): (usize, &Piece)| {
        let chars: Vec<char> = piece.text.chars().collect();
        let [head, tail] = [index > 0, index + 1 < pieces.len()]
            .map(|has_neighbour| usize::from(has_neighbour) * CONTEXT);
        if piece.mark != Mark::Kept || chars.len() <= head + tail + CONTEXT {
            return piece.clone();
        }
        let kept =
            chars.iter().take(head).chain(&['…']).chain(chars.iter().skip(chars.len() - tail));
        Piece { mark: Mark::Kept, text: kept.collect() }
    };
    pieces.iter().enumerate().map(shorten).collect()
}

/// Each word, and each other character on its own.
fn words(text: &str) -> Vec<&str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let parts = text.split_inclusive(is_break).flat_map(|part| {
        let (word, mark) = part.split_at(part.trim_end_matches(is_break).len());
        [word, mark]
    });
    parts.filter(|part| !part.is_empty()).collect()
}

fn push(pieces: &mut Vec<Piece>, mark: Mark, text: &str) {
    match pieces.last_mut() {
        Some(last) if last.mark == mark => last.text += text,
        _ if text.is_empty() => {}
        _ => pieces.push(Piece { mark, text: text.to_owned() }),
    }
}
