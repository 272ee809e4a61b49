//! The English that names and descriptions are made of.

use crate::infer::{Lexicon, plural, singular};

/// Words that end a noun phrase.
pub(super) static PREPOSITIONS: Lexicon = Lexicon::new(
    "about and as at between by for from if in into of on or that to using via whether which with within",
);

/// Words that add nothing to a name.
pub(super) static FILLER: Lexicon = Lexicon::new(
    "a all an existing given its my new one p s single specific specified the their this your",
);

/// Words that say that a verb applies to many items.
pub(super) static MANY: Lexicon = Lexicon::new("batch bulk");

/// Plurals that are fetched as one thing.
pub(super) static MASS_NOUNS: Lexicon = Lexicon::new(
    "contents credits details logs metrics options preferences prefs settings statistics stats",
);

/// Short forms that paths use beside the full word.
pub(super) const ABBREVIATIONS: [(&str, &str); 4] = [
    ("app", "application"),
    ("config", "configuration"),
    ("org", "organization"),
    ("repo", "repository"),
];

/// The verb that a model would reach for in place of `verb`.
pub(super) fn plain_verb(verb: &str) -> &str {
    match verb {
        "describe" | "fetch" | "info" | "inspect" | "obtain" | "read" | "retrieve" | "return"
        | "show" | "view" => "get",
        "change" | "edit" | "modify" | "patch" => "update",
        "make" | "new" => "create",
        "destroy" => "delete",
        "signin" => "login",
        "signout" => "logout",
        other => other,
    }
}

/// `payment_intents` for `payment_intent`.
pub(super) fn many(noun: &str) -> String {
    with_last_word(noun, plural)
}

/// `payment_intent` for `payment_intents`.
pub(super) fn one(noun: &str) -> String {
    with_last_word(noun, singular)
}

fn with_last_word(noun: &str, change: fn(&str) -> String) -> String {
    match noun.rsplit_once('_') {
        Some((start, last)) => format!("{start}_{}", change(last)),
        None => change(noun),
    }
}

/// `cancelling` for `cancel`.
pub(super) fn gerund(verb: &str) -> String {
    static DOUBLING: Lexicon = Lexicon::new(
        "ban cancel commit drop forget get pin put rerun reset run set star stop submit tag \
         transfer unban unpin unset unstar",
    );
    match (verb.strip_suffix('e'), verb.chars().last()) {
        (Some(stem), _) if !stem.ends_with('e') => format!("{stem}ing"),
        (_, Some(last)) if DOUBLING.has(verb) => format!("{verb}{last}ing"),
        _ => format!("{verb}ing"),
    }
}

/// The noun phrase that opens `words`, without its filler.
pub(super) fn noun_phrase(words: &[String]) -> Vec<String> {
    (words.iter().filter(|word| !FILLER.has(word)))
        .take_while(|word| !PREPOSITIONS.has(word))
        .cloned()
        .collect()
}

/// `items` without repeats, in their order.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
