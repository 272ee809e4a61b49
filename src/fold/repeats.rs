//! What a write does when it is sent twice, as far as its method and wording tell.
//!
//! This is judged afresh on every fold and never locked, so that a better rule reaches every map.

use toolfold_runtime::surface::{BodyFormat, Effect, Place};

use crate::api::{Input, Operation};
use crate::infer::{
    Lexicon, Segment, Verb, Wording, is_plural, marks_as_read, segments, singular, words,
};
use crate::text::prose::head;

/// Verbs that give an item values.
static SETTING: Lexicon =
    Lexicon::new("change edit modify overwrite patch put rename replace save set update");
/// Verbs that put an item in a state, from which another verb takes it again.
static SWITCHES: Lexicon = Lexicon::new(
    "activate archive close deactivate disable enable lock mute pause reopen resume suspend \
     unarchive unlock unmute unpause unsuspend",
);
/// Verbs whose every repeat does something more.
static CUMULATIVE: Lexicon = Lexicon::new(
    "adjust append capture decrease decrement deploy exec execute extend increase increment invoke \
     move push reboot refresh refund regenerate renew rerun restart retry revert rollback rotate \
     run swap toggle transfer withdraw",
);
/// Words by which prose says that a value is applied to what is there.
static RELATIVE: Lexicon = Lexicon::new(
    "append appended appending appends decrement decremented decrements deducted delta increment \
     incremented increments prepend prepended subtract subtracted",
);
const RELATIVE_PHRASES: [&str; 7] = [
    "added to",
    "adds ",
    "relative to the current",
    "to add",
    "to be added",
    "crease by",
    "creased by",
];
/// Segments that name another item once the first is gone.
static POSITIONS: Lexicon = Lexicon::new("first head last latest newest next oldest top");
/// Plurals that name one thing.
static SINGLE: Lexicon = Lexicon::new("details options preferences properties settings");
/// What a POST that only asks is often named for.
static ANSWERS: Lexicon = Lexicon::new(
    "balance count detail estimate filter graphql history info list lookup metric paginate preview \
     query quote report result rpc search stat statistic status summary total usage",
);
/// Inputs whose text decides whether a call reads or writes.
static QUERIES: Lexicon = Lexicon::new("query sql statement");
/// How much of a description is searched.
const SEARCHED_CHARACTERS: usize = 400;

/// An operation that is no read, with its words.
pub(super) struct Write<'a> {
    pub operation: &'a Operation,
    wording: Wording,
    /// The words of the path's last segment, unless that is a parameter.
    ending: Vec<String>,
    has_parameter: bool,
}

impl<'a> Write<'a> {
    pub fn of(operation: &'a Operation) -> Self {
        let mut parts = segments(&operation.endpoint.path);
        parts.pop_if(|last| matches!(last, Segment::Literal("json" | "xml")));
        Self {
            operation,
            wording: Wording::of(operation),
            ending: parts.last().and_then(|last| last.literal()).map(words).unwrap_or_default(),
            has_parameter: parts.iter().any(|part| matches!(part, Segment::Parameter(_))),
        }
    }

    /// Whether it deletes one item, or gives one item values.
    pub fn converges(&self, effect: Effect) -> bool {
        let method = self.operation.endpoint.method.as_str();
        // Only its mark keeps it from being a read, and a reader must be able to ask again.
        if method == "GET" && effect == Effect::Update && marks_as_read(self.operation) {
            return self.wording.leading().next().is_none_or(|verb| verb.effect == Effect::Read);
        }
        let is_one = self.ending.last().is_none_or(|noun| {
            (!is_plural(noun) || SINGLE.has(noun) && method != "DELETE") && !POSITIONS.has(noun)
        });
        let in_path = self.wording.path.iter().filter(|verb| !verb.is_also_noun());
        let verbs = self.wording.leading().take(1).chain(in_path).chain(&self.wording.joined);
        let verbs: Vec<&Verb> = verbs.collect();
        // `Create or replace`, addressed to the item itself, makes no second one.
        let is_upsert = method == "PUT"
            && self.ending.is_empty()
            && self.offers_a_choice()
            && verbs.iter().any(|verb| SETTING.has(&verb.word));
        let creates = |effect| effect == Effect::Create && !is_upsert;
        let accumulates =
            |verb: &&Verb| creates(verb.effect) && method != "DELETE" || CUMULATIVE.has(&verb.word);
        let is_plain = || !self.speaks_of_adding();
        let is_update = effect == Effect::Update;
        is_one
            && !creates(effect)
            && !verbs.iter().any(accumulates)
            && match method {
                "DELETE" => self.has_parameter && !self.ends_in_a_position(),
                "PUT" if self.has_parameter && (self.ending.is_empty() || !self.takes_values()) => {
                    is_plain()
                }
                "PUT" | "PATCH" | "POST" if self.is_switch() => is_update && is_plain(),
                "PUT" | "PATCH" => is_update && is_plain() && self.sets_values(true),
                "POST" => is_update && is_plain() && self.sets_values(false),
                _ => false,
            }
    }

    /// Whether its verbs are joined by `or`, so that it does one thing and not both.
    fn offers_a_choice(&self) -> bool {
        let in_id = || words(self.operation.id.as_deref().unwrap_or_default());
        let said =
            if self.wording.prose.is_some() { self.wording.predicate.clone() } else { in_id() };
        said.iter().find(|word| *word == "or" || *word == "and").is_some_and(|word| word == "or")
    }

    /// Whether its last parameter is a place in a list, which the next item then takes.
    fn ends_in_a_position(&self) -> bool {
        static PLACES: Lexicon = Lexicon::new("idx index offset position row");
        let Operation { endpoint, inputs, .. } = self.operation;
        inputs.iter().any(|Input { wire, schema, .. }| {
            endpoint.path.ends_with(&format!("{{{}}}", wire.name))
                && words(&wire.name).last().is_some_and(|word| PLACES.has(word))
                && (schema["type"] != "string" || inputs.len() > 1)
        })
    }

    fn takes_values(&self) -> bool {
        let Operation { body, inputs, .. } = self.operation;
        let is_opaque = |format| matches!(format, BodyFormat::Text | BodyFormat::Binary);
        !body.as_ref().is_some_and(|body| is_opaque(body.format))
            && inputs.iter().any(|it| !matches!(it.wire.place, Place::Path | Place::Header))
    }

    /// Whether it is addressed like `/issues/{id}/close`.
    fn is_switch(&self) -> bool {
        self.has_parameter && matches!(&self.ending[..], [verb] if SWITCHES.has(verb))
    }

    /// Whether it takes named values and says that it sets them, or may be silent and is.
    fn sets_values(&self, may_be_silent: bool) -> bool {
        let summary = &self.operation.summary;
        let says_so = match self.wording.leading().next() {
            // Generators call any POST to an item an update, whatever its summary says.
            Some(verb) if SETTING.has(&verb.word) => {
                may_be_silent || summary.is_empty() || self.wording.prose.is_some()
            }
            // `Close or reopen an issue` is addressed to the item itself.
            Some(verb) => may_be_silent && self.ending.is_empty() && verb.effect == Effect::Update,
            None => may_be_silent && self.ending.is_empty() && summary.is_empty(),
        };
        self.takes_values() && says_so
    }

    /// Whether a call that gives `input` adds something each time, although its name does not say so.
    pub fn accumulates(&self, input: &Input) -> bool {
        let name = input.wire.name.to_ascii_lowercase();
        let Operation { endpoint, response, .. } = self.operation;
        // A remark that the item does not keep as a field goes into its history.
        let is_kept = response.fields.contains(&input.wire.name) || endpoint.path.contains(&name);
        let is_remark = name == "comment"
            || matches!(name.as_str(), "note" | "notes") && !response.fields.is_empty();
        let own = input.schema["description"].as_str().unwrap_or_default();
        // Closing a part of a position is not like closing it.
        let qualifies_switch =
            self.is_switch() && endpoint.method == "POST" && input.wire.place != Place::Header;
        input.wire.place != Place::Path
            && (qualifies_switch
                || is_remark && !is_kept
                || is_relative(&input.description)
                || is_relative(own))
    }

    /// Whether it is filed as a write only because nothing shows that it reads.
    pub fn may_be_question(&self) -> bool {
        let Operation { endpoint, response, summary, inputs, .. } = self.operation;
        let is_answer = |word: Option<&String>| word.is_some_and(|it| ANSWERS.has(&singular(it)));
        let names_an_answer = is_answer(self.ending.last()) || is_answer(words(summary).last());
        let is_collection = self.ending.last().is_some_and(|noun| is_plural(noun));
        let reads = |verb: &Verb| verb.effect == Effect::Read && !verb.is_also_noun();
        let takes_a_query = inputs.iter().any(|it| QUERIES.has(&it.wire.name) && it.is_text());
        let is_unsure = match self.wording.leading().next() {
            Some(verb) if verb.effect == Effect::Read || self.wording.leading().any(reads) => true,
            _ if takes_a_query && !is_collection => true,
            Some(verb) if verb.is_also_noun() && !SETTING.has(&verb.word) => {
                names_an_answer && !self.wording.has_article()
            }
            Some(_) => false,
            None => names_an_answer || response.is_list || !is_collection,
        };
        match endpoint.method.as_str() {
            "PUT" | "PATCH" | "DELETE" => false,
            "GET" => is_unsure || self.wording.leading().all(Verb::is_also_noun),
            _ => is_unsure && !response.statuses.contains(&201),
        }
    }

    fn speaks_of_adding(&self) -> bool {
        let Operation { endpoint, summary, description, id, .. } = self.operation;
        [&*endpoint.path, summary, id.as_deref().unwrap_or_default()].into_iter().any(is_relative)
            || RELATIVE.has_any(&words(head(description, SEARCHED_CHARACTERS)))
    }
}

fn is_relative(prose: &str) -> bool {
    let prose = head(prose, SEARCHED_CHARACTERS);
    let lower = prose.to_lowercase();
    RELATIVE.has_any(&words(prose)) || RELATIVE_PHRASES.iter().any(|phrase| lower.contains(phrase))
}

/// The 3xx statuses that mean success. Beside a 2xx, 300 and 301 only say "moved".
pub(super) fn successful_redirects(operation: &Operation) -> Vec<u16> {
    let statuses = &operation.response.statuses;
    let has_success = statuses.iter().any(|status| (200..300).contains(status));
    let succeeds =
        |status: &u16| matches!(status, 302 | 304) || matches!(status, 300 | 301) && !has_success;
    statuses.iter().copied().filter(succeeds).collect()
}

/// Whether `input` is the key by which the API recognises a repeated request.
pub(super) fn is_idempotency_key(input: &Input) -> bool {
    let name = input.wire.name.to_ascii_lowercase();
    let is_key = matches!(input.wire.place, Place::Header | Place::Query | Place::Body)
        && ["key", "token", "id"].iter().any(|end| name.ends_with(end))
        && input.is_text();
    let is_of_the_request =
        name.contains("request") || name.starts_with("client") && name.ends_with("token");
    let is_described = || input.description.to_lowercase().contains("idempoten");
    let is_of_another = ["original", "parent", "previous"].iter().any(|it| name.starts_with(it));
    is_key && !is_of_another && (name.contains("idempoten") || is_of_the_request && is_described())
}
