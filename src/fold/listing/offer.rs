//! What an action has to show, in the order of its importance.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use toolfold_runtime::surface::{Argument, Definitions, Effect, Operation, Place};

use super::claim::{Claim, MARGINAL_CHANCE, is_dry_run_by_default, is_envelope, is_spread};
use super::detail::Detail;
use super::gist::{Known, about_form, shortened};
use crate::fold::action::FoldedAction;
use crate::fold::{Draft, conversions};
use crate::infer::{Lexicon, words};
use crate::text::prose;

static PLAIN_VERBS: Lexicon = Lexicon::new("create delete get list search update");
const DRY_RUN: &str = "Give false, or nothing is changed.";

pub(super) struct Offer<'a> {
    pub name: &'a str,
    /// What the action does, where its name does not say it all.
    pub note: String,
    pub is_described: bool,
    /// Whether the name's verb or object is not in the spec's summary, and so may want explaining.
    pub is_obscure: bool,
    /// The fields that the spec's example of the body fills in.
    pub example: Option<&'a BTreeSet<String>>,
    pub by: Option<&'a str>,
    pub cases: Vec<&'a str>,
    pub operations: Vec<&'a Operation>,
    pub definitions: &'a Definitions,
    /// From the most to the least important.
    pub slots: Vec<Slot<'a>>,
}

/// An argument's name, and what each of an action's operations means by it.
#[derive(Default)]
pub(super) struct Slot<'a> {
    pub name: &'a str,
    pub arguments: Vec<&'a Argument>,
    pub claim: Claim,
    pub is_described: bool,
    /// Whether everyday calls give it at all.
    pub is_wanted: bool,
    /// Whether its fields are as good as arguments.
    pub is_envelope: bool,
    /// What matters more than the spec's note, such as a form that it takes in place of the API's.
    fixed_note: Option<&'static str>,
    known: Known,
    note: OnceCell<String>,
}

impl<'a> Offer<'a> {
    /// `context` is what a reader knows from the names of the API and the tool.
    pub(super) fn new(draft: &'a Draft<'_>, context: &Known, action: &'a FoldedAction<'_>) -> Self {
        let named = context.and([&*action.plan.name]);
        let mut slots: IndexMap<&str, Slot<'a>> = IndexMap::new();
        for folded in &action.operations {
            let operation = &folded.operation;
            let known = named.and([&*operation.endpoint.path, &operation.summary]);
            let chances = draft.chances(folded.source);
            let arguments = operation.arguments.iter().zip(&folded.visibilities);
            for (argument, set) in arguments.filter(|(argument, _)| argument.is_open()) {
                let name = argument.name.as_str();
                let empty = || Slot { name, known: known.clone(), ..Slot::default() };
                let slot = slots.entry(name).or_insert_with(empty);
                let chance = chances.get(&argument.wire.key()).copied().unwrap_or_default();
                slot.claim = slot.claim.min(Claim::of(argument, *set, chance, operation));
                let place = if set.is_described { 0 } else { slot.arguments.len() };
                slot.arguments.insert(place, argument);
                slot.fixed_note = (slot.fixed_note.or(conversions::note(operation, argument)))
                    .or(is_dry_run_by_default(argument, operation).then_some(DRY_RUN));
                slot.is_described |= set.is_described;
                slot.is_wanted |= chance >= MARGINAL_CHANCE;
                slot.is_envelope |= is_envelope(argument, operation) || is_spread(argument);
            }
        }
        let mut slots: Vec<Slot<'a>> = slots.into_values().collect();
        slots.sort_by_key(|slot| slot.claim);
        let required = slots.iter().filter(|slot| slot.claim == Claim::Required);
        let operations: Vec<_> = action.operations.iter().map(|it| &it.operation).collect();
        let cases: Vec<_> = operations.iter().filter_map(|it| it.case.as_deref()).collect();
        let known = named.and(required.map(|slot| slot.name).chain(cases.iter().copied()));
        let note = (action.plan.description.as_deref())
            .map_or_else(|| own_note(action, &cases, &known), prose::line);
        let words = || action.plan.name.split('_');
        let ends = [words().next(), words().next_back()].map(Option::unwrap_or_default);
        Self {
            name: &action.plan.name,
            note,
            is_described: action.plan.description.is_some(),
            is_obscure: action.plan.by.is_some()
                || deletes_all(action)
                || Known::default().and([&*action.spec_summary()]).news(&ends.join(" ")) > 0,
            example: action.operations.first().map(|folded| &folded.source.example_fields),
            by: action.plan.by.as_deref(),
            cases,
            operations,
            definitions: &draft.api.schemas,
            slots,
        }
    }

    /// The slots that are listed in this much detail.
    pub(super) fn shown(&self, detail: &Detail) -> impl Iterator<Item = &Slot<'a>> {
        let is_of_the_body =
            |slot: &&Slot<'_>| slot.arguments.iter().any(|it| it.wire.place == Place::Body);
        // Where a spec requires nothing of a body, what is really needed is among the optional fields.
        let is_lax =
            self.slots.iter().find(is_of_the_body).is_some_and(|it| it.claim != Claim::Required);
        let mut room = detail.optional + if is_lax { detail.optional / 2 } else { 0 };
        self.slots.iter().filter(move |slot| match slot.claim {
            Claim::Marginal(_) if !detail.has_marginal => false,
            claim if claim.is_contested() => room.checked_sub(1).map(|left| room = left).is_some(),
            claim => claim != Claim::Unlisted,
        })
    }

    pub(super) fn has_contested_slots(&self) -> bool {
        self.slots.iter().any(|slot| slot.claim.is_contested())
    }

    /// Whether every call to this action must give `name`.
    pub(super) fn always_demands(&self, name: &str) -> bool {
        let is_demand = |argument: &Argument| argument.is_demanded() && argument.name == name;
        self.by == Some(name) || self.operations.iter().all(|it| it.arguments.iter().any(is_demand))
    }
}

impl Slot<'_> {
    /// What a model cannot tell from the name and the values, in this much detail.
    pub(super) fn note(&self, detail: &Detail) -> String {
        if let Some(note) = self.fixed_note.filter(|_| !self.is_described) {
            return note.to_owned();
        }
        let note = self.note.get_or_init(|| self.write_note());
        let is_enum = self.arguments.iter().any(|argument| argument.schema.get("enum").is_some());
        match () {
            _ if self.is_described => note.clone(),
            _ if detail.is_thrifty && is_enum => String::new(),
            _ if detail.is_thrifty => shortened(about_form(note), detail.note_chars),
            _ => shortened(note, detail.note_chars),
        }
    }

    fn write_note(&self) -> String {
        let described = self.arguments.iter().find(|argument| !argument.description.is_empty());
        let Some(Argument { description, schema, wire, .. }) = described.copied() else {
            return String::new();
        };
        match self.claim {
            _ if self.is_described => description.clone(),
            Claim::Paging => String::new(),
            _ => {
                self.known.gist_of_value(self.name, schema, description, wire.place == Place::Path)
            }
        }
    }
}

/// Many cases are named, as `list(category)` hides the very words that people ask with.
fn own_note(action: &FoldedAction<'_>, cases: &[&str], known: &Known) -> String {
    match common_note(action, known) {
        _ if deletes_all(action) => action.spec_summary(),
        note if note.is_empty() && cases.len() > 2 => {
            prose::line(&cases.join(", ").replace('_', " "))
        }
        note => note,
    }
}

/// Whether only its summary says so. `delete_files` may as well take some.
fn deletes_all(action: &FoldedAction<'_>) -> bool {
    let says_all = |text: &str| words(text).iter().take(3).any(|word| word == "all");
    matches!(&action.operations[..], [only] if only.operation.effect == Effect::Delete)
        && says_all(&action.spec_summary())
        && !says_all(&action.plan.name)
}

/// The news in the spec's summary, provided that it holds for every operation of the action.
fn common_note(action: &FoldedAction<'_>, known: &Known) -> String {
    let note = known.gist(&action.spec_summary(), 1);
    let mut others = action.operations.iter().skip(1).map(|folded| &folded.operation);
    let is_common =
        others.all(|other| known.and([&*other.summary, &other.description]).news(&note) == 0);
    // The opening of a long description adds only chatter to a name like `list_charges`.
    let is_chatter = action.operations.iter().all(|folded| folded.operation.summary.is_empty())
        && action.plan.name.split('_').next().is_some_and(|verb| PLAIN_VERBS.has(verb));
    // A summary of one word is the operation's identifier again.
    let is_identifier = note.is_ascii() && !note.contains(' ') && words(&note).len() > 1;
    if is_common && !is_chatter && !is_identifier { note } else { String::new() }
}
