//! What search knows of English and of the way APIs name things. Nothing here is about one API.

use crate::surface::Effect;

/// Groups of words for one thing.
const SYNONYMS: &[&str] = &[
    "get retrieve fetch read show view return obtain info information detail describe inspect",
    "list enumerate browse",
    "search find query lookup",
    "create new add make register",
    "update edit modify change patch set",
    "delete remove destroy erase drop",
    "send post publish",
    "start begin launch run trigger",
    "stop end halt terminate kill",
    "cancel abort",
    "enable activate",
    "disable deactivate",
    "restart reboot",
    "copy duplicate clone",
    "check verify validate test",
    "approve accept",
    "reject deny decline",
    "invite invitation",
    "user person account",
    "me my current authenticated own self",
    "repo repository",
    "org organization organisation",
    "config configuration setting preference",
    "auth authentication authorization",
    "admin administrator",
    "app application",
    "env environment",
    "stat statistic metric",
    "image photo picture avatar",
    "hook webhook",
    "id identifier",
    "url link",
    "db database",
    "doc document",
    "dir directory folder",
    "ref reference",
    "email mail",
    "member membership",
    "comment reply note",
    "count number",
    "latest newest last recent",
    "pull pr",
];

pub(super) fn synonyms(word: &str) -> impl Iterator<Item = &'static str> {
    let groups = SYNONYMS.iter().map(|group| group.split(' '));
    groups.filter(move |group| group.clone().any(|it| it == word)).flatten()
}

/// What comes before the number of things that are wanted.
pub(super) const COUNTING: [&str; 5] = ["first ", "last ", "top ", "up to ", "at most "];

pub(super) const WRITES: &[Effect] = &[Effect::Create, Effect::Update, Effect::Delete];

/// The effects that a verb may ask for.
pub(super) fn effects_of(verb: &str) -> Option<&'static [Effect]> {
    use Effect::{Create, Delete, Read, Update};
    const VERBS: &[(&str, &[Effect])] = &[
        (
            "get list retrieve fetch read show view find search look lookup query browse display \
             describe inspect count download see what which who when where how is are does give check verify",
            &[Read],
        ),
        ("create new register", &[Create]),
        (
            "add make post send open upload invite attach submit write put publish assign set",
            &[Create, Update],
        ),
        ("update edit modify change rename patch replace", &[Update]),
        (
            "start stop restart enable disable close reopen move merge archive approve reject lock \
             unlock mark ban block",
            WRITES,
        ),
        ("delete destroy erase purge drop", &[Delete]),
        ("remove revoke cancel clear unlink detach", &[Delete, Update]),
    ];
    let mut known = VERBS.iter();
    known.find_map(|(verbs, effects)| verbs.split(' ').any(|it| it == verb).then_some(*effects))
}

pub(super) fn only_asks(verb: &str) -> bool {
    matches!(verb, "get" | "retrieve" | "fetch" | "show" | "return" | "obtain" | "give" | "display")
}

pub(super) fn asks_for_many(word: &str) -> bool {
    matches!(word, "list" | "all" | "every" | "search" | "browse" | "enumerate" | "which")
}

/// Words that end the object of a request and start its circumstances.
pub(super) fn is_joint(word: &str) -> bool {
    matches!(
        word,
        "for"
            | "from"
            | "in"
            | "into"
            | "on"
            | "to"
            | "of"
            | "with"
            | "by"
            | "at"
            | "as"
            | "that"
            | "where"
            | "whose"
            | "using"
            | "within"
            | "under"
            | "named"
            | "called"
            | "titled"
    )
}

/// Words that speak of an answer rather than name its subject: "details of the order".
pub(super) fn is_wrapper(word: &str) -> bool {
    matches!(word, "list" | "information" | "info" | "detail" | "details" | "record" | "data")
}

pub(super) fn is_filler(word: &str) -> bool {
    is_joint(word)
        || matches!(
            word,
            "a" | "an"
                | "the"
                | "and"
                | "or"
                | "is"
                | "are"
                | "was"
                | "be"
                | "been"
                | "it"
                | "its"
                | "this"
                | "these"
                | "those"
                | "their"
                | "s"
                | "i"
                | "we"
                | "you"
                | "your"
                | "can"
                | "do"
                | "does"
                | "has"
                | "have"
                | "will"
                | "should"
                | "would"
                | "please"
                | "want"
                | "need"
                | "about"
                | "what"
                | "which"
                | "who"
                | "how"
                | "if"
                | "all"
        )
}
