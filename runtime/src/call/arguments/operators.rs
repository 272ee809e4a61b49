//! A filter whose operator is an argument of its own: `?rating=3&rating__operator=lt`.

use serde_json::{Map, Value};

use super::narrows;
use crate::common::english::{Lexicon, words};
use crate::common::json::is_blank;
use crate::model::surface::{Argument, Operation};

/// What an operator's name adds to the name of its operand.
static SUFFIXES: Lexicon = Lexicon::new("comparator comparison op operator");
/// Values that make a `match` an operator. Any other may be a pattern.
static MATCH_KINDS: Lexicon = Lexicon::new("contains ends endswith exact starts startswith");
/// Operators that take no operand.
static UNARY: Lexicon = Lexicon::new("blank empty exists isnull nempty nnull notnull null");

/// An API ignores an operator that has no operand, so an update or a delete would reach too far.
pub(super) fn missing_operand(operation: &Operation, given: &Map<String, Value>) -> Option<String> {
    if !operation.effect.is_destructive() {
        return None;
    }
    let value = |argument: &Argument| given.get(&argument.name).filter(|it| !is_blank(it));
    operation.arguments.iter().find_map(|operator| {
        let stem = operand_words(&operator.wire.name, value(operator)?.as_str()?)?;
        if !narrows(operation, operator) {
            return None;
        }
        let mut absent = operation.arguments.iter().filter(|it| value(it).is_none());
        let operand = absent.find(|it| words(&it.wire.name) == stem && narrows(operation, it))?;
        Some(format!(
            "`{}` is no filter without `{}`, so the call could change more items than you mean. \
             Give both, or neither.",
            operator.name, operand.name
        ))
    })
}

/// The words of the name of the operand, if `name=value` is an operator that needs one.
fn operand_words(name: &str, value: &str) -> Option<Vec<String>> {
    let (mut name, value) = (words(name), words(value));
    let is_suffix =
        |word: &&String| SUFFIXES.has(word) || *word == "match" && MATCH_KINDS.has(&value.concat());
    let suffixes = name.iter().rev().take_while(is_suffix).count();
    name.truncate(name.len() - suffixes);
    (suffixes > 0 && !UNARY.has_any(&value)).then_some(name)
}
