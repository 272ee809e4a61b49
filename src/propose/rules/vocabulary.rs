//! The English that names and descriptions are made of.

use crate::infer::{Lexicon, plural, singular, words};

/// Words that end a noun phrase.
pub(super) static PREPOSITIONS: Lexicon = Lexicon::new(
    "about across against and as at based between by for from if in inside into of on onto or so that to under using via when where whether which who with within without",
);

/// Words that add nothing to a name.
pub(super) static FILLER: Lexicon = Lexicon::new(
    "a all an any existing given its multiple new one p particular s several single specific specified the their this your",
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

pub(super) fn abbreviated(noun: String) -> String {
    let short = ABBREVIATIONS.iter().find(|(_, long)| *long == noun);
    short.map_or(noun, |(short, _)| (*short).to_owned())
}

/// Whether two words are forms of one, or open alike, as `repo` and `repositories` do.
pub(super) fn are_kin(a: &str, b: &str) -> bool {
    let (a, b) = (singular(a), singular(b));
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    a == b || shared >= a.len().min(b.len()).clamp(3, 5)
}

/// The words of a name in snake case.
pub(super) fn split(name: &str) -> Vec<String> {
    name.split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Every noun of up to three words that a field's name might hold.
pub(super) fn nouns_in(name: &str) -> Vec<String> {
    let words: Vec<String> = words(name).iter().map(|word| abbreviated(singular(word))).collect();
    let runs = (1..=3).flat_map(|length| words.windows(length));
    runs.map(|run| run.join("_")).collect()
}

/// Whether a segment picks some of the things before it, as `latest` and `top_rated` do.
pub(super) fn is_adjective(segment: &str) -> bool {
    static ADJECTIVES: Lexicon = Lexicon::new(
        "active current default ephemeral following latest new next pending popular previous private public random recent remote similar upcoming",
    );
    ADJECTIVES.has(segment)
        || segment.len() > 4
            && segment.ends_with("ed")
            && !segment.ends_with("eed")
            && segment != "embed"
}

/// The verb that a model would reach for in place of `verb`.
pub(super) fn plain_verb(verb: &str) -> &str {
    match verb {
        "describe" | "display" | "fetch" | "info" | "inspect" | "obtain" | "read" | "retrieve"
        | "return" | "show" | "view" => "get",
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
