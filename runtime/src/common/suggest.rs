//! Finds the name that a misspelt one stands for, whatever its case and separators.

use std::cmp::Reverse;

use super::english::words;
use super::words::{head, plain_name};

/// Bounds the work that a very long name can cause.
const LONGEST_NAME: usize = 200;

/// The candidate to offer after "did you mean": a near spelling of `given`, a word of it, or its
/// completion.
pub fn nearest<T: AsRef<str>>(given: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let given = head(given, LONGEST_NAME);
    let (name, words) = (plain_name(given), words(given));
    let close = candidates.into_iter().filter_map(|candidate| {
        let other = plain_name(candidate.as_ref());
        let distance = strsim::osa_distance(&name, &other);
        let length = name.chars().count().max(other.chars().count());
        let is_close = distance <= length * 9 / 20
            || words.contains(&other)
            || (name.len() >= 3 && other.starts_with(&name));
        is_close.then_some((distance, candidate))
    });
    close.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// The candidate to put into a corrected call: the only one that is a slip away from `given`.
pub(crate) fn evidently_meant<'a>(
    given: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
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

/// Whether `given` is `known` in another case, or with one letter amiss in a name of some length.
pub(crate) fn is_slip(given: &str, known: &str) -> bool {
    // A sign or a number tells two names apart, as in `$gt` and `gt`, or `line1` and `line2`.
    let marks = |name: &str| name.replace(|c: char| c.is_alphabetic() || "_- ".contains(c), "");
    if given.len() > LONGEST_NAME || marks(given) != marks(known) {
        return false;
    }
    let (given, known) = (plain_name(given), plain_name(known));
    // Another first letter makes another word: `locked`, `blocked`.
    let may_differ = known.len() >= 5 && given.chars().next() == known.chars().next();
    strsim::osa_distance(&given, &known) <= usize::from(may_differ)
}

/// The candidates, those most like `given` first.
pub fn by_likeness<T: AsRef<str>>(given: &str, mut candidates: Vec<T>) -> Vec<T> {
    let given = plain_name(head(given, LONGEST_NAME));
    candidates.sort_by_cached_key(|candidate| {
        let likeness = strsim::sorensen_dice(&given, &plain_name(candidate.as_ref()));
        Reverse((likeness * 1000.0) as u32)
    });
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggestion_needs_a_likeness() {
        let known = ["owner", "order", "tools", "description"];
        assert_eq!(nearest("ordr", known), Some("order"));
        assert_eq!(nearest("maxTools", known), Some("tools"));
        assert_eq!(nearest("desc", known), Some("description"));
        assert_eq!(nearest("zebra", known), None);
    }

    #[test]
    fn a_slip_is_of_case_or_of_one_letter() {
        for (given, known, expected) in [
            ("startDate", "start_date", true),
            ("includes", "included", true),
            ("gte", "gt", false),
            ("locked", "blocked", false),
            ("line2", "line1", false),
            ("max_size", "min_size", false),
        ] {
            assert_eq!(is_slip(given, known), expected, "{given}");
        }
    }

    #[test]
    fn only_one_close_candidate_is_evident() {
        assert_eq!(evidently_meant("shiped", ["open", "shipped"]), Some("shipped"));
        assert_eq!(evidently_meant("orderId", ["order_id", "order"]), Some("order_id"));
        assert_eq!(evidently_meant("lost", ["list", "last"]), None);
        assert_eq!(evidently_meant("get", ["set"]), None);
        assert_eq!(evidently_meant("unlock", ["lock"]), None);
    }
}
