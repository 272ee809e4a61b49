//! What search knows of English and of the way APIs name things. Nothing here is about one API.

use crate::model::surface::Effect::{self, Create, Delete, Read, Update};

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
    "restore recover rollback revert",
    "copy duplicate clone",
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
pub(super) const ASKING: Words = Words("get retrieve fetch show return obtain give display");

pub(super) const MANY: Words = Words("list all every search browse enumerate which");

/// Words that speak of an answer rather than name its subject: "details of the order".
pub(super) const WRAPPERS: Words = Words("list information info detail details record data");

/// Words that end the object of a request and start its circumstances.
pub(super) const JOINTS: Words = Words(
    "for from in into on to of with by at as that where whose using within under across named \
     called titled",
);

const FILLERS: Words = Words(
    "a an the and or is are was be been it its this these those their s i we you your can do \
     does has have will should would please want need about what which who how if all",
);

/// What a verb of no other class asks for.
pub(super) const CHANGES: &[Effect] = &[Create, Update];
pub(super) const UNDOES: &[Effect] = &[Delete, Update];

/// Verbs of removal, unless the API has things of that name.
pub(super) const MAY_UNDO: Words = Words("release leave drop void kill trash empty");

const VERBS: [(Words, &[Effect]); 6] = [
    (
        Words(
            "get list retrieve fetch read show view find search look lookup query browse display \
             describe inspect count download see what which who when where many is are does give \
             check filter",
        ),
        &[Read],
    ),
    (Words("create new register generate buy"), &[Create]),
    (
        Words(
            "add make post send open upload invite attach submit write put publish assign set \
             start block insert upsert save restore run trigger import grant",
        ),
        CHANGES,
    ),
    (
        Words(
            "update edit modify change rename patch replace stop enable disable close move merge \
             archive approve reject lock mark pause resume switch",
        ),
        &[Update],
    ),
    (Words("delete destroy erase purge wipe discard prune"), &[Delete]),
    (Words("remove revoke cancel clear detach terminate withdraw dismiss"), UNDOES),
];

/// Words with spaces between them.
pub(super) struct Words(&'static str);

impl Words {
    pub(super) fn has(&self, word: &str) -> bool {
        self.0.split(' ').any(|it| it == word)
    }
}

pub(super) fn synonyms(word: &str) -> impl Iterator<Item = &'static str> {
    SYNONYMS.iter().filter(move |group| Words(group).has(word)).flat_map(|group| group.split(' '))
}

/// The effects that a verb may ask for.
pub(super) fn effects_of(verb: &str) -> Option<&'static [Effect]> {
    VERBS.iter().find_map(|(verbs, effects)| verbs.has(verb).then_some(*effects))
}

pub(super) fn is_filler(word: &str) -> bool {
    JOINTS.has(word) || FILLERS.has(word)
}
