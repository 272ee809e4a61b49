//! What search knows of English and of the way APIs name things. Nothing here is about one API.

use crate::common::english::Lexicon;
use crate::model::surface::Effect::{self, Create, Delete, Read, Update};
use crate::model::verb::Verb;

/// Groups of words for one thing, with commas between the groups.
const SYNONYMS: [&str; 4] = [
    // Acts.
    "get retrieve fetch read show view return obtain info information detail describe inspect,
    list enumerate browse, search find query lookup filter discover, compare diff,
    create new add insert make register generate submit, insert upsert put add write save store,
    update edit modify change patch set rename, delete remove destroy erase drop purge,
    cancel abort void, cancel delete, close resolve complete finish done, send post publish,
    start begin launch run trigger execute, stop end halt terminate kill shutdown, pause suspend,
    resume unpause continue, restart reboot, retry rerun, refresh sync reload, enable activate,
    disable deactivate, restore recover rollback revert undelete, copy duplicate clone replicate,
    move transfer, merge combine, resize scale upgrade, check verify validate test, approve accept,
    reject deny decline, assign grant attach, block ban, buy purchase, follow subscribe watch,
    like favorite favourite star upvote, invite invitation, upload import, download export,
    login authenticate",
    // People, and what passes between them.
    "user person account member profile, me my current authenticated own self, team group,
    organization organisation company, owner admin administrator, employee worker staff,
    follower subscriber watcher collaborator participant, member participant attendee,
    contact subscriber member recipient, email mail, comment reply note, message post comment,
    channel conversation chat room, thread conversation topic, ticket issue case,
    rating review vote, recommendation suggestion, appointment booking reservation meeting event,
    calendar schedule, availability available free slot, recurring recurrence repeat,
    leave absence vacation, location position place, language locale translation",
    // Trade.
    "customer client, vendor supplier, store shop, cart basket, product item article sku,
    stock inventory, order purchase sale, quote estimate offer, invoice bill, balance credit,
    payment transaction charge, cost spend price billing charge, expense cost, salary wage pay,
    coupon discount promotion voucher, subscription plan membership,
    shipment shipping delivery fulfillment",
    // Systems and their data.
    "app application, repo repository, db database, env environment variable, hook webhook,
    server instance machine vm node host, domain host hostname, region zone datacenter, disk volume,
    backup snapshot, job task run, build pipeline, version revision,
    config configuration setting preference option parameter, rule policy, limit quota,
    permission access privilege right, secret credential password, token key credential,
    certificate cert ssl tls, status state health, history activity log audit event,
    error failure problem, alert notification alarm, stat statistic metric analytic usage,
    report summary statistic, count number total, property attribute field column metadata,
    row record entry, content body text, tag label, type kind category, name title, url link,
    file attachment document, directory folder, image photo picture,
    transcript transcription caption subtitle, latest newest last recent, top best highest,
    trending popular, similar related",
];

/// What people say, and the more general words under which an API may have it. They hold one way
/// only: to rename is to update, but few updates rename.
const HINTS: [(&str, &str); 33] = [
    (
        "book compose connect draft enroll file follow give import install invite issue join \
         launch log open order place post provision publish raise record report request schedule \
         send start submit subscribe take upload write",
        "create add",
    ),
    (
        "activate adjust approve archive assign close complete configure deactivate decrease \
         disable enable extend hide increase lock mark move pause reassign reject rename reopen \
         reschedule resize resolve restore resume scale suspend switch toggle turn",
        "update",
    ),
    (
        "cancel clear detach disconnect dismiss empty leave revoke trash unassign unblock unfollow \
         uninstall unlink unsubscribe",
        "delete remove",
    ),
    ("assign attach link", "add"),
    ("upload", "put insert"),
    ("check download export", "get"),
    ("download read", "content"),
    ("browse find look search see view", "list"),
    ("list", "search"),
    ("run", "query"),
    ("deploy deployment release", "deploy deployment release"),
    ("answer reply respond", "post message comment send create"),
    ("notify text", "send"),
    ("ban block kick mute", "ban kick block suspend restrict"),
    ("share shared sharing", "permission acl collaboration collaborator grant access"),
    ("access private public", "acl permission visibility policy"),
    ("password token", "login authorization"),
    ("2fa mfa", "mfa factor totp"),
    ("admin colleague staff teammate", "user member"),
    ("author contact customer", "person"),
    ("my profile", "me self"),
    ("email sms text", "message"),
    ("comment", "discussion"),
    ("file", "object blob"),
    ("avatar logo thumbnail", "image photo picture"),
    ("image pdf photo video", "file media attachment"),
    ("backup csv pdf", "export download dump"),
    ("history", "list journal timeline version revision"),
    ("money pay refund transfer", "payment"),
    ("refund", "credit return"),
    ("invoice", "billing"),
    ("count revenue spending", "report statistic"),
    ("ping uptime", "health status"),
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

/// Verbs that ask to look for a text, and the arguments that take one.
pub(super) static SEEKING: Lexicon = Lexicon::new("search find");
pub(super) static SOUGHT: Lexicon = Lexicon::new("q query search keyword keywords term");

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
    let groups = SYNONYMS.iter().flat_map(|groups| groups.split(',')).map(str::split_whitespace);
    groups.filter(move |group| group.clone().any(|it| it == word)).flatten()
}

pub(super) fn hints(word: &str) -> impl Iterator<Item = &'static str> {
    let rows = HINTS.iter().filter(move |(said, _)| said.split(' ').any(|it| it == word));
    rows.flat_map(|(_, meant)| meant.split(' '))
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
