//! The English that names and descriptions are made of.

use crate::infer::{Lexicon, Verb, plural, singular, words};

pub(super) static PREPOSITIONS: Lexicon = Lexicon::new(
    "about across after against and as at before between by during for from if in inside into of on onto or per since through to under using via with within without",
);

/// Words that open a clause, which no name has room for.
pub(super) static CLAUSES: Lexicon = Lexicon::new(
    "based being belonging corresponding currently has so that when where whether which who",
);

/// Words that add nothing to a name.
pub(super) static FILLER: Lexicon = Lexicon::new(
    "a all an any existing given indicated its multiple new one particular s several single some specific specified the their this your",
);

/// Words that say how a verb applies.
pub(super) static MANNER: Lexicon = Lexicon::new("batch bulk force multi partial");

/// Plurals that are fetched as one thing.
pub(super) static MASS_NOUNS: Lexicon = Lexicon::new(
    "contents credits details logs metrics options preferences prefs settings statistics stats",
);

/// The short form that paths use beside the full word.
pub(super) fn abbreviated(noun: &str) -> &str {
    match noun {
        "application" => "app",
        "configuration" => "config",
        "organization" => "org",
        "repository" => "repo",
        other => other,
    }
}

/// Whether two words open alike, as `repo` and `repository` do.
pub(super) fn open_alike(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    a == b || shared >= a.len().min(b.len()).clamp(3, 5)
}

/// The words of a name in snake case.
pub(super) fn split(name: &str) -> Vec<String> {
    name.split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Every noun of up to three words that a field's name might hold.
pub(super) fn nouns_in(name: &str) -> Vec<String> {
    let words: Vec<String> =
        words(name).iter().map(|word| abbreviated(&singular(word)).into()).collect();
    let runs = (1..=3).flat_map(|length| words.windows(length));
    runs.map(|run| run.join("_")).collect()
}

/// Whether a segment picks some of the things before it, as `latest` and `top_rated` do.
pub(super) fn is_adjective(segment: &str) -> bool {
    static ADJECTIVES: Lexicon = Lexicon::new(
        "active all current daily default ephemeral first following hidden hourly last latest monthly new next pending popular previous private public random recent remote similar temporary upcoming weekly yearly",
    );
    let is_participle = segment.len() > 4 && segment.ends_with("ed") && !segment.ends_with("eed");
    ADJECTIVES.has(segment) || is_participle && segment != "embed"
}

pub(super) fn is_surely_verb(word: &str) -> bool {
    Verb::in_prose(word).is_some_and(|verb| !verb.is_also_noun())
}

/// The verb that a model would reach for in place of `verb`.
pub(super) fn plain_verb(verb: &str) -> &str {
    match verb {
        "describe" | "display" | "fetch" | "info" | "inspect" | "look" | "obtain" | "read"
        | "represent" | "retrieve" | "return" | "show" | "view" => "get",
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
    let (start, last) = noun.split_at(noun.len() - last_word(noun).len());
    start.to_owned() + &change(last)
}

pub(super) fn last_word(name: &str) -> &str {
    name.rsplit_once('_').map_or(name, |(_, last)| last)
}

/// The noun phrase that opens `words`, without its filler.
pub(super) fn noun_phrase(words: &[String]) -> Vec<String> {
    words.iter().take_while(|it| !ends_a_phrase(it)).filter(|it| !FILLER.has(it)).cloned().collect()
}

pub(super) fn ends_a_phrase(word: &str) -> bool {
    PREPOSITIONS.has(word) || CLAUSES.has(word)
}
