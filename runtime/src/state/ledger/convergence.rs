//! Whether a call only sets values, so that sending it twice does no more than sending it once.

use serde_json::Value;

use super::Intent;
use crate::common::english::{Lexicon, words};
use crate::common::json::text;
use crate::model::surface::{Argument, Place};

/// Words in the name of a value that is applied to what is there, and does not replace it.
static RELATIVE: Lexicon = Lexicon::new(
    "add adjust adjustment append concat decr decrease decrement delta divide \
    extend incr increase increment insert multiply prepend regenerate subtract toggle",
);
/// Names that say so only when they stand alone: `$push`, but not `push_url`.
static RELATIVE_ALONE: Lexicon = Lexicon::new("inc mul pop push");
/// Names of a member that says what to do, as in JSON Patch, and those of its values that only set.
static OPERATORS: Lexicon = Lexicon::new("action op operation operator");
static SETTING: Lexicon = Lexicon::new("replace set test update");
/// Ids that name another item once the first has changed or gone.
static MOVING_TARGETS: Lexicon = Lexicon::new("first front last latest newest next oldest top");

impl Intent<'_> {
    /// Whether it is sent however often it is asked for.
    pub fn converges(&self) -> bool {
        let repeats = &self.operation.repeats;
        let Some(cumulative) = &repeats.unless else {
            return repeats.convergent;
        };
        let only_sets = |argument: &Argument| match self.arguments.get(&argument.name) {
            None => true,
            Some(id) if argument.wire.place == Place::Path => {
                !MOVING_TARGETS.has(&text(id).to_lowercase())
            }
            Some(value) => {
                !cumulative.contains(&argument.name) && is_plain(&argument.wire.name, value)
            }
        };
        // A program's own key says outright that a repeat is not wanted.
        repeats.convergent
            && self.explicit_key.is_none()
            && self.operation.arguments.iter().all(only_sets)
    }
}

/// Its depth is bounded by the parser's.
fn is_plain(name: &str, value: &Value) -> bool {
    let words = words(name);
    let is_just = |names: &Lexicon| matches!(&words[..], [word] if names.has(word));
    // `allow_insert` is a setting, while `view_increment` is not.
    let telling = if value.is_boolean() { 1 } else { words.len() };
    if is_just(&RELATIVE_ALONE) || words.iter().take(telling).any(|word| RELATIVE.has(word)) {
        return false;
    }
    match value {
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
