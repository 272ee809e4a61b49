//! The verb that each of an operation's path, identifier and prose leads with.

use toolfold_runtime::surface::{Effect, Endpoint};

use super::{Lexicon, Segment, Verb, is_plural, plural, segments, singular, words};
use crate::api::{Operation, ProseOwner};
use crate::text::prose::{head, spell_out_choice, unlabelled};

/// Words that may stand before the verb of a sentence.
static PREAMBLE: Lexicon = Lexicon::new(
    "a allow allows an api asynchronously attempt attempts batch be beta bulk call can deprecated \
     endpoint experimental for force immediately is it let lets manually method operation p \
     partially permanently re the this to use used user will you",
);
/// Trailing segments that say how, and not what.
static MANNER: Lexicon = Lexicon::new("all async batch bulk json xml");
static CARRYING: Lexicon = Lexicon::new("execute make run send");
pub(crate) static ARTICLES: Lexicon = Lexicon::new("a an the");
static CONJUNCTIONS: Lexicon = Lexicon::new("and or then");

/// How far into the prose a leading verb is looked for.
const OPENING_CHARACTERS: usize = 160;

/// The verbs of one operation.
pub(crate) struct Wording {
    /// The verb in the path's last literal segment.
    pub path: Option<Verb>,
    /// The verb of the `operationId`.
    pub id: Option<Verb>,
    /// The words of that identifier, without what a generator has added.
    pub id_words: Vec<String>,
    /// The verb that opens the summary, or else the description.
    pub prose: Option<Verb>,
    /// The rest of that verb's sentence.
    pub predicate: Vec<String>,
    /// Further verbs that `and` or `or` joins on, as in `Create or update`.
    pub joined: Vec<Verb>,
    /// Whether the summary and description speak of this operation, and not just of its path.
    pub heeds_prose: bool,
}

impl Wording {
    pub(crate) fn of(operation: &Operation) -> Self {
        let Operation { endpoint, id, summary, description, .. } = operation;
        // Generators number the identifiers that would clash.
        let written = id.as_deref().unwrap_or_default().trim_end_matches(char::is_numeric);
        // `compute.disks.announce` computes nothing.
        let is_dotted = written.matches('.').count() > 1;
        let whole = words(written.rsplit('.').next().filter(|_| is_dotted).unwrap_or(written));
        let id = without_endpoint(&whole, endpoint);
        let id_verb = id_verb(&id, endpoint).or_else(|| id_verb(&whole, endpoint));
        let heeds_prose = match operation.prose_owner {
            ProseOwner::Operation => true,
            ProseOwner::Path => id_verb.as_ref().is_none_or(|verb| verb.word == "get"),
            ProseOwner::SharedPath => false,
        };
        let mut texts = [summary, description].into_iter().filter(|_| heeds_prose);
        let (prose, predicate) = texts.find_map(|text| clause(opening(text), &id)).unzip();
        let predicate = predicate.unwrap_or_default();
        let after_id_verb = id.get(1..).unwrap_or_default();
        let makes = prose.as_ref().is_some_and(|it| matches!(&*it.word, "create" | "update"));
        let is_one = matches!(&predicate[..], [a, _, _] | [a, _, _, _] if a == "a" || a == "an");
        let made = if makes && is_one { &predicate[..] } else { &[] };
        let path = path_verb(&endpoint.path, made);
        // To "send a search request" is to search.
        let is_meant = |verb: &Verb| {
            let carries = prose.as_ref().is_some_and(|it| CARRYING.has(&it.word));
            carries && verb.word == "search" && predicate.iter().take(3).any(|it| it == "search")
        };
        Self {
            prose: path.clone().filter(is_meant).or(prose),
            path,
            id: id_verb,
            joined: joined_verbs(&predicate).chain(joined_verbs(after_id_verb)).collect(),
            id_words: id,
            predicate,
            heeds_prose,
        }
    }

    /// The leading verbs, the most telling first.
    pub(crate) fn leading(&self) -> impl Iterator<Item = &Verb> {
        let clear = self.path.iter().filter(|verb| !verb.is_also_noun());
        (self.prose.iter().chain(clear)).chain(&self.id).chain(&self.path)
    }

    /// Whether an article follows the verb of the prose, which is then surely no noun.
    pub(crate) fn has_article(&self) -> bool {
        self.predicate.first().is_some_and(|word| ARTICLES.has(word))
    }

    /// Whether that article is indefinite.
    pub(crate) fn speaks_of_one(&self) -> bool {
        matches!(self.predicate.first().map(String::as_str), Some("a" | "an"))
    }
}

/// The words of the first sentence, with two-word verbs made one.
fn opening(prose: &str) -> Vec<String> {
    let prose = spell_out_choice(unlabelled(head(prose.trim_start(), OPENING_CHARACTERS)));
    let mut found = words(prose.split(". ").next().unwrap_or_default());
    let has = |particle: &str| found.iter().take(4).any(|word| word == particle);
    let phrasal = match found.first().map(String::as_str) {
        Some("log" | "logs" | "sign" | "signs") if has("out") => "logout",
        Some("log" | "logs" | "sign" | "signs") if has("in") || has("into") => "signin",
        _ => return found,
    };
    found.insert(0, phrasal.to_owned());
    found
}

/// The verb that `sentence` opens with, and what follows it.
fn clause(mut sentence: Vec<String>, id: &[String]) -> Option<(Verb, Vec<String>)> {
    let verb_at = |at: usize| Some((at, Verb::in_prose(sentence.get(at)?)?));
    // Comments in Go's style open with the function's name: `LeaseGrant creates a lease`.
    let name = (1..sentence.len().min(6))
        .rfind(|length| sentence.get(..*length).is_some_and(|name| id.ends_with(name)));
    let after_name = name.and_then(verb_at).filter(|(at, verb)| {
        (!verb.is_also_noun() || verb.word == "list") && sentence.get(*at) != Some(&verb.word)
    });
    let first = || sentence.iter().position(|word| !PREAMBLE.has(word)).and_then(verb_at);
    let (at, verb) = after_name.or_else(first)?;
    // A heading such as `Updates` is a noun.
    let is_heading = sentence.len() == at + 1 && sentence.last() != Some(&verb.word);
    (!is_heading).then(|| (verb, sentence.split_off(at + 1)))
}

/// The verbs after a conjunction. Far from the leading verb, one that could be a noun is taken for one.
fn joined_verbs(predicate: &[String]) -> impl Iterator<Item = Verb> {
    let own = predicate.iter().take_while(|word| *word != "which");
    let joints = own.enumerate().filter(|(_, joint)| CONJUNCTIONS.has(joint));
    joints.filter_map(|(at, _)| {
        Verb::in_prose(predicate.get(at + 1)?).filter(|verb| at == 0 || !verb.is_also_noun())
    })
}

/// Generators end an identifier in the path and the method, or in `UsingGET`.
fn without_endpoint(id: &[String], Endpoint { method, path }: &Endpoint) -> Vec<String> {
    let endings = [path, "using"].map(|start| words(&format!("{start} {method}")));
    let stripped = endings.iter().find_map(|ending| id.strip_suffix(&ending[..]));
    stripped.filter(|rest| !rest.is_empty()).unwrap_or(id).to_vec()
}

fn id_verb(id: &[String], Endpoint { method, path }: &Endpoint) -> Option<Verb> {
    let first = id.first()?;
    // An identifier made from the method and the path says nothing of its own.
    if method == "POST" && first == "post" {
        return None;
    }
    let verbs = || id.iter().filter_map(|word| Verb::named(word));
    let clear = verbs().find(|verb| !verb.is_also_noun() || verb.word == "list" && method == "GET");
    // `listDeleteRules` lists, but `listDelete` deletes a list.
    let ends_clearly = clear.as_ref().is_some_and(|verb| id.last() == Some(&verb.word));
    let reading = Verb::named(first).filter(|verb| verb.effect == Effect::Read && !ends_clearly);
    // `reprioritize-sub-issue` under `/issues/` issues nothing.
    let is_parent = |word: &String| word != first && path.contains(&format!("/{}/", plural(word)));
    reading.or(clear).or_else(|| verbs().rfind(|verb| !is_parent(&verb.word)))
}

/// `made` is the one thing that the prose creates or updates, if any.
fn path_verb(template: &str, made: &[String]) -> Option<Verb> {
    let mut parts = segments(template);
    while matches!(parts.last(), Some(Segment::Literal(text)) if MANNER.has(text)) {
        parts.pop();
    }
    let (literal, is_last) = match parts.as_slice() {
        [.., Segment::Literal(text)] => (text, true),
        [.., Segment::Literal(text), Segment::Parameter(_)] => (text, false),
        _ => return None,
    };
    let words = words(literal);
    // `/leave-requests` leaves nothing, where the prose says "Create a leave request".
    let is_a_kind = matches!(&words[..], [.., kind, things]
        if is_plural(things) && made.ends_with(&[kind.clone(), singular(things)]));
    let first = words.iter().find(|word| !MANNER.has(word) && !is_a_kind);
    let ends = [first, words.last()].into_iter().flatten();
    let verbs: Vec<Verb> = ends.filter_map(|word| Verb::named(word)).collect();
    let clear = verbs.iter().find(|verb| !verb.is_also_noun());
    clear.or(verbs.first().filter(|_| is_last)).cloned()
}
