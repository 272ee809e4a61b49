//! Each argument's claim to be listed, for when not all can be.

use toolfold_runtime::surface::{
    Argument, Binding, Effect, Endpoint, Operation, Place, Style, Wire,
};

use crate::fold::operation::Visibility;
use crate::infer::{Lexicon, words};

static PAGING: Lexicon = Lexicon::new(
    "continuation_token continue cursor ending_before iterator limit max_results next_token offset \
    page page_number page_size page_token per_page starting_after",
);
static REMOVING: Lexicon = Lexicon::new("clear delete destroy prune purge remove");
/// With a smaller chance of being needed, an argument is listed only where there is ample room.
pub(super) const MARGINAL_CHANCE: f64 = 0.02;

/// The strongest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Required,
    /// The one field that holds all of a body, and so is needed whatever the spec says.
    Envelope,
    /// The map says so. Here and below, with how many of 10,000 calls do without it.
    Listed(u16),
    /// Listed while there is room.
    Optional(u16),
    Marginal(u16),
    /// Always listed, since `more.next` uses it.
    Paging,
    #[default]
    Unlisted,
}

impl Claim {
    /// `chance` is that of a call giving `argument`.
    pub(super) fn of(argument: &Argument, set: Visibility, chance: f64, of: &Operation) -> Self {
        let is_paging = argument.wire.place == Place::Query && PAGING.has(&argument.name);
        let rarity = ((1.0 - chance) * 10_000.0) as u16;
        match (set.listed, set.is_chosen) {
            _ if argument.is_demanded() => Self::Required,
            (Some(false), _) => Self::Unlisted,
            (None, _) if is_envelope(argument, of) => Self::Envelope,
            (Some(true), _) | (_, Some(true)) => Self::Listed(rarity),
            _ if set.is_described => Self::Listed(rarity),
            _ if set.is_deprecated => Self::Unlisted,
            _ if is_paging => Self::Paging,
            _ if narrows_a_delete(argument, of) => Self::Listed(rarity),
            _ if is_dry_run_by_default(argument, of) => Self::Listed(rarity),
            (_, Some(false)) => Self::Unlisted,
            _ if chance < MARGINAL_CHANCE => Self::Marginal(rarity),
            _ => Self::Optional(rarity),
        }
    }

    /// Whether the listing decides, by the room that it has.
    pub(super) fn is_contested(self) -> bool {
        matches!(self, Self::Optional(_) | Self::Marginal(_))
    }
}

/// A delete of many, shown without its filters, invites a call that deletes all.
fn narrows_a_delete(argument: &Argument, operation: &Operation) -> bool {
    // The effect alone would not tell: a refund is filed as a delete too.
    let Endpoint { method, path } = &operation.endpoint;
    let is_filter =
        || words(&argument.name).pop().is_some_and(|it| it == "filter" || it == "selector");
    matches!(argument.wire.place, Place::Query | Place::Body)
        && operation.effect == Effect::Delete
        && (!operation.arguments.iter().any(Argument::is_demanded) || is_filter())
        && (method == "DELETE" || REMOVING.has_any(&words(path)))
}

/// A call that leaves such a switch out seems to succeed, and changes nothing.
pub(super) fn is_dry_run_by_default(argument: &Argument, operation: &Operation) -> bool {
    static DRY_RUNS: Lexicon = Lexicon::new("checkonly dryrun simulate validateonly whatif");
    operation.effect != Effect::Read
        && argument.binding == Binding::Open
        && argument.schema["default"] == true
        && DRY_RUNS.has(&words(&argument.wire.name).concat())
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
    let is_exploded_form = matches!(style, None | Some(Style::Form)) && *explode != Some(false);
    let has_fields = argument.schema.get("properties").is_some();
    *place == Place::Query && is_exploded_form && media_type.is_none() && has_fields
}
