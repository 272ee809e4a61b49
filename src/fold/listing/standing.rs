//! Which arguments a call is most likely to need, for when not all can be listed.

use toolfold_runtime::surface::{Argument, Operation, Place, Style, Wire};

use crate::fold::operation::Wish;
use crate::infer::Lexicon;

static PAGING: Lexicon = Lexicon::new(
    "continuation_token continue cursor ending_before limit max_results next_token offset page \
    page_number page_size page_token per_page starting_after",
);
/// What most calls are about.
static CENTRAL: Lexicon = Lexicon::new(
    "amount body content email keyword message name q query search state status text title",
);
static COMMON: Lexicon = Lexicon::new(
    "all assignees base branch category cmd command comment currency description due filter filters \
    head items labels path private ref selector sha since sort spec summary tags type url",
);
/// Switches that turn a call into one that never ends.
static ENDLESS: Lexicon = Lexicon::new("follow watch");

/// The obscurity of an argument that is listed only where there is ample room.
pub(super) const MARGINAL: u8 = u8::MAX;

/// An argument's claim to be listed, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Required,
    /// The one field that holds all of a body, and so is needed whatever the spec says.
    Envelope,
    /// The map says so.
    Listed,
    /// Listed while there is room, the least obscure first. Equals keep the order of the spec.
    Optional(u8),
    /// Always listed, since `more.next` uses it.
    Paging,
    Unlisted,
}

impl Standing {
    pub(super) fn of(argument: &Argument, wish: Wish, operation: &Operation) -> Self {
        match wish.listed {
            _ if argument.is_demanded() => Self::Required,
            Some(true) => Self::Listed,
            Some(false) => Self::Unlisted,
            None if is_envelope(argument, operation) => Self::Envelope,
            None if wish.is_described => Self::Listed,
            None if wish.is_deprecated => Self::Unlisted,
            None if argument.wire.place == Place::Query && PAGING.has(&argument.name) => {
                Self::Paging
            }
            None => Self::Optional(obscurity(argument, wish, operation)),
        }
    }
}

/// Whether `argument` is a structure, and the only thing in a body that must be sent.
pub(super) fn is_envelope(argument: &Argument, operation: &Operation) -> bool {
    let mut in_body = operation.arguments.iter().filter(|other| other.wire.place == Place::Body);
    let schema = argument.schema.get("items").unwrap_or(&argument.schema);
    argument.wire.place == Place::Body
        && operation.body.as_ref().is_some_and(|body| body.required)
        && ["properties", "allOf", "$ref"].iter().any(|keyword| schema.get(keyword).is_some())
        && in_body.nth(1).is_none()
}

/// Whether `argument` is an object whose fields travel as query parameters of their own.
pub(super) fn is_spread(argument: &Argument) -> bool {
    let Wire { place, style, explode, media_type, .. } = &argument.wire;
    *place == Place::Query
        && matches!(
            (style, explode, media_type),
            (None | Some(Style::Form), None | Some(true), None)
        )
        && argument.schema.get("properties").is_some()
}

fn obscurity(argument: &Argument, wish: Wish, operation: &Operation) -> u8 {
    let (name, schema) = (argument.name.as_str(), &argument.schema);
    let is_switch = schema["type"] == "boolean";
    let is_in_body =
        |argument: &Argument| matches!(argument.wire.place, Place::Body | Place::WholeBody);
    match (argument.wire.place, familiarity(name)) {
        (Place::Header | Place::Cookie | Place::ExtraFields, _) => MARGINAL,
        _ if argument.wire.place == Place::WholeBody || schema["format"] == "binary" => 0,
        (_, Some(rank)) if !(is_switch && rank == 2) => rank,
        _ if wish.is_boilerplate || is_switch && ENDLESS.has(name) => MARGINAL,
        _ if wish.is_identifier => 1,
        _ => {
            let is_beside_the_body = operation.body.is_some()
                && !is_in_body(argument)
                && operation.endpoint.method != "GET";
            let is_wordy = name.matches('_').count() >= 2;
            let is_structure = schema.get("properties").is_some();
            3 + u8::from(is_switch || is_structure)
                + u8::from(is_wordy)
                + 2 * u8::from(is_beside_the_body)
        }
    }
}

/// From 0 to 2 for a name that most APIs use for something important.
pub(super) fn familiarity(name: &str) -> Option<u8> {
    match name.rsplit('_').next().unwrap_or(name) {
        _ if CENTRAL.has(name.trim_start_matches("new_")) => Some(0),
        last_word if COMMON.has(name) || last_word == "id" => Some(1),
        last_word => (CENTRAL.has(last_word) || COMMON.has(last_word)).then_some(2),
    }
}
