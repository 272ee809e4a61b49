//! A write that is asked for: how long it is remembered, and whether a repeat of it is harmless.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::common::english::{Lexicon, words};
use crate::common::json::text;
use crate::model::surface::{Argument, Operation, Place, is_selector};
use crate::state::store::Owner;
use crate::{Effect, Request};

/// The key in a request's `_meta` under which a program may give its own idempotency key.
pub(crate) const META_KEY: &str = "toolfold/idempotency-key";

const DONE_WINDOW: Duration = Duration::from_secs(60 * 60);
pub(super) const UNKNOWN_WINDOW: Duration = Duration::from_secs(24 * 60 * 60);

/// Words in the name of a value that is applied to what is there, and does not replace it.
static RELATIVE: Lexicon = Lexicon::new(
    "add adjust adjustment append concat decr decrease decrement delta divide \
    extend incr increase increment insert multiply prepend regenerate subtract toggle",
);
/// Names that say so only when they stand alone: `$push`, but not `push_url`.
static RELATIVE_ALONE: Lexicon = Lexicon::new("inc mul pop push script");
/// Names of a member that says what to do, as in JSON Patch, and those of its values that only set.
static OPERATORS: Lexicon = Lexicon::new("action op operation operator");
static SETTING: Lexicon = Lexicon::new("replace set test update");
/// Words in the name of a number that a command adds or takes away.
static AMOUNTS: Lexicon = Lexicon::new("amount by count delta points qty quantity total value");
/// Ids that name another item once the first has changed or gone.
static POSITIONAL_IDS: Lexicon = Lexicon::new("first front last latest newest next oldest top");

/// A write that has passed validation, hooks and policy.
#[derive(Clone, Copy)]
pub(crate) struct Intent<'a> {
    pub owner: &'a Owner,
    /// Stands for the API credentials, and is as secret as they are.
    pub account: &'a str,
    pub base_url: &'a str,
    pub operation: &'a Operation,
    pub request: &'a Request,
    /// The request's arguments, with each upload replaced by its digest.
    pub arguments: &'a Map<String, Value>,
    pub repeat_token: Option<&'a str>,
    pub explicit_key: Option<&'a str>,
    /// What stands for the job or the hand-written tool's call that makes this write, or empty.
    pub job: &'a str,
    /// Set for a write of a job, whose `explicit_key` says which.
    pub step: Option<StepRole>,
}

/// Why a job brings one of its writes to the ledger.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StepRole {
    Make,
    /// The job is finished, and is replayed only if the write still holds.
    Recheck,
    /// The job has been resumed to its end, which is a success unless a read casts doubt on the write.
    Confirm,
}

impl Intent<'_> {
    pub(super) fn done_window(&self) -> Duration {
        let own = self.operation.repeats.done_window.map_or(DONE_WINDOW, Duration::from_secs);
        // A step must be known for as long as its job may be resumed.
        if self.step.is_some() { own.max(UNKNOWN_WINDOW) } else { own }
    }

    pub(super) fn unknown_window(&self) -> Duration {
        self.operation.repeats.unknown_window.map_or(UNKNOWN_WINDOW, Duration::from_secs)
    }

    /// Whether it is a removal (unfollow, follow, unfollow), or a command that acts on whatever is
    /// there by then (reindex, add, reindex).
    pub(super) fn is_undone_by_additions(&self) -> bool {
        let arguments = self.operation.arguments.iter();
        let given = arguments.filter_map(|it| Some((it, self.arguments.get(&it.name)?)));
        let mut content = given.filter(|(Argument { wire, .. }, _)| match wire.place {
            Place::Path | Place::Header | Place::Cookie => false,
            _ => !wire.name.eq_ignore_ascii_case("api-version"),
        });
        let is_on_many = self.operation.endpoint.is_on_many()
            || content.clone().any(|(it, _)| is_selector(&it.wire.name));
        let is_command = self.operation.endpoint.is_command();
        match self.operation.effect {
            Effect::Delete => true,
            Effect::Update if is_on_many => true,
            // An amount that was applied to one item stays applied, whatever is added.
            Effect::Update if is_command => {
                !content.any(|(it, value)| has_amount(&it.wire.name, value))
            }
            Effect::Update => content.all(|(_, value)| value.is_boolean()),
            // A switch such as `force` or `format` only says how a command runs.
            _ => content.all(|(it, value)| value.is_boolean() || it.wire.name == "format"),
        }
    }

    /// Whether it is sent however often it is asked for. A step that is done never is.
    pub(super) fn converges(&self) -> bool {
        self.step.is_none() && self.is_harmless_to_repeat()
    }

    /// Whether it only sets values.
    pub fn is_harmless_to_repeat(&self) -> bool {
        let repeats = &self.operation.repeats;
        let Some(cumulative) = &repeats.unless else { return repeats.convergent };
        let only_sets = |argument: &Argument| match self.arguments.get(&argument.name) {
            None => true,
            Some(id) if argument.wire.place == Place::Path => {
                !POSITIONAL_IDS.has(&text(id).to_lowercase())
            }
            Some(value) => {
                !cumulative.contains(&argument.name) && is_plain(&argument.wire.name, value)
            }
        };
        // A program's own key says outright that a repeat is not wanted.
        repeats.convergent
            && (self.explicit_key.is_none() || self.step.is_some())
            && self.operation.arguments.iter().all(only_sets)
    }
}

fn has_amount(name: &str, value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_amount(name, item)),
        Value::Object(members) => members.iter().any(|(name, member)| has_amount(name, member)),
        _ => AMOUNTS.has_any(&words(name)) && text(value).parse::<f64>().is_ok(),
    }
}

/// Its depth is bounded by the parser's.
fn is_plain(name: &str, value: &Value) -> bool {
    let words = words(name);
    let is_just = |names: &Lexicon| matches!(&words[..], [word] if names.has(word));
    // `allow_insert` is a setting, while `view_increment` is not.
    let weighed = if value.is_boolean() { 1 } else { words.len() };
    if is_just(&RELATIVE_ALONE) || words.iter().take(weighed).any(|word| RELATIVE.has(word)) {
        return false;
    }
    let ends_in = |ends: &[&str]| words.last().is_some_and(|last| ends.contains(&last.as_str()));
    match value {
        // `tags+` adds to the tags.
        _ if name.starts_with('+') || name.ends_with(['+', '-']) => false,
        Value::Number(_) if ends_in(&["change", "diff"]) => false,
        Value::String(_) if ends_in(&["comments"]) || words.len() > 1 && ends_in(&["notes"]) => {
            false
        }
        Value::Array(_) | Value::Object(_) if words.first().is_some_and(|it| it == "create") => {
            false
        }
        Value::String(text) if is_just(&OPERATORS) => SETTING.has(&text.to_lowercase()),
        // A step such as `+5`; a telephone number is longer.
        Value::String(text) => !(text.strip_prefix('+'))
            .is_some_and(|step| step.len() < 6 && step.parse::<f64>().is_ok()),
        Value::Array(items) => items.iter().all(|item| is_plain("", item)),
        Value::Object(members) => members.iter().all(|(name, member)| {
            // A comment within a ticket is a new one each time.
            !(name == "comment" && member.is_object()) && is_plain(name, member)
        }),
        _ => true,
    }
}
