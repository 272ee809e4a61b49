//! What search knows of English and of the way APIs name things. Nothing here is about one API.

use crate::common::english::Lexicon;
use crate::model::surface::Effect::{self, Create, Delete, Read, Update};
use crate::model::verb::Verb;

/// Groups of words for one thing.
const SYNONYMS: &[&str] = &[
    "get retrieve fetch read show view return obtain info information detail describe inspect",
    "list enumerate browse",
    "search find query lookup filter discover",
    "create new add make register generate submit",
    "insert upsert put add write save store",
    "update edit modify change patch set rename",
    "delete remove destroy erase drop purge",
    "send post publish",
    "start begin launch run trigger execute",
    "stop end halt terminate kill shutdown",
    "pause suspend",
    "cancel abort void",
    "close resolve complete finish done",
    "enable activate",
    "disable deactivate",
    "restart reboot",
    "restore recover rollback revert undelete",
    "copy duplicate clone replicate",
    "move transfer",
    "check verify validate test",
    "approve accept",
    "reject deny decline",
    "assign grant attach",
    "block ban",
    "buy purchase",
    "follow subscribe watch",
    "follower subscriber watcher collaborator participant",
    "invite invitation",
    "upload import",
    "download export",
    "login authenticate",
    "user person account member profile",
    "me my current authenticated own self",
    "organization organisation company",
    "customer client",
    "config configuration setting preference option parameter",
    "stat statistic metric analytic usage",
    "status state health",
    "history activity log audit event",
    "error failure problem",
    "alert notification alarm",
    "cost spend price billing charge",
    "limit quota",
    "permission access privilege right",
    "secret credential password",
    "tag label",
    "type kind category",
    "name title",
    "image photo picture",
    "file attachment document",
    "hook webhook",
    "url link",
    "db database",
    "directory folder",
    "backup snapshot",
    "job task run",
    "email mail",
    "comment reply note",
    "count number total",
    "latest newest last recent",
    "top best highest",
    "similar related",
    "version revision",
];

/// Phrases whose words mislead one by one.
pub(super) const IDIOMS: [(&str, &str); 5] = [
    ("who am i", "get current user"),
    ("whoami", "get current user"),
    ("get rid of", "delete"),
    ("turn off", "disable"),
    ("turn on", "enable"),
];

/// What comes before the number of things that are wanted.
pub(super) const COUNTING: [&str; 5] = ["first ", "last ", "top ", "up to ", "at most "];

/// Verbs that ask to read and say no more.
pub(super) static ASKING: Lexicon =
    Lexicon::new("get retrieve fetch show return obtain give display");

pub(super) static MANY: Lexicon = Lexicon::new("list all every search browse enumerate which");

/// Words that speak of an answer rather than name its subject: "details of the order".
pub(super) static WRAPPERS: Lexicon =
    Lexicon::new("list information info detail details record data");

/// Words that end the object of a request and start a further phrase.
pub(super) static JOINTS: Lexicon = Lexicon::new(
    "for from in into on to of with by at as that where whose using within under across named \
     called titled",
);

static FILLERS: Lexicon = Lexicon::new(
    "a an the and or is are was be been it its this these those their s i we you your can do \
     does has have will should would please want need about what which who how if all",
);

/// What a verb of no other class asks for.
pub(super) const CHANGES: &[Effect] = &[Create, Update];
pub(super) const UNDOES: &[Effect] = &[Delete, Update];

/// Words that open a request to read, though no operation is named so.
static QUESTIONS: Lexicon =
    Lexicon::new("are does give is many see what when where which who filter");
/// Verbs that could be nouns, but seldom are where they open a request.
static MOSTLY_VERBS: Lexicon = Lexicon::new(
    "archive block change check count display download grant import invite list lock mark merge new open patch post query run set start stop switch trigger upload view",
);
/// Verbs that can only ask for something new, or only for a delete.
static CREATING: Lexicon = Lexicon::new("buy create generate new register");
static DELETING: Lexicon = Lexicon::new("delete destroy discard erase prune purge wipe");
/// Verbs of change that may as well bring a thing into being.
static WRITING: Lexicon =
    Lexicon::new("assign attach block grant publish put restore run save set start upsert write");

pub(super) fn synonyms(word: &str) -> impl Iterator<Item = &'static str> {
    let groups = SYNONYMS.iter().map(|group| group.split(' '));
    groups.filter(move |group| group.clone().any(|it| it == word)).flatten()
}

/// The effects that a word may ask for, if it is surely a verb.
pub(super) fn effects_of(word: &str) -> Option<&'static [Effect]> {
    let may_be_noun = Verb::named(word).is_some_and(|verb| verb.is_also_noun());
    effects_as_verb(word).filter(|_| !may_be_noun || MOSTLY_VERBS.has(word))
}

pub(super) fn effects_as_verb(word: &str) -> Option<&'static [Effect]> {
    let effect = if QUESTIONS.has(word) { Read } else { Verb::named(word)?.effect };
    Some(match effect {
        Read => &[Read],
        Create if CREATING.has(word) => &[Create],
        Create => CHANGES,
        Update if WRITING.has(word) => CHANGES,
        Update if word.starts_with("un") || word.starts_with("dis") || word == "release" => UNDOES,
        Update => &[Update],
        Delete if DELETING.has(word) => &[Delete],
        Delete => UNDOES,
    })
}

pub(super) fn is_filler(word: &str) -> bool {
    JOINTS.has(word) || FILLERS.has(word)
}
