//! What an action has to show, in the order of its importance.

use indexmap::IndexMap;

use toolfold_runtime::surface::{Argument, Binding, Operation, Place};

use super::gist::Known;
use crate::fold::action::FoldedAction;
use crate::fold::operation::Wish;
use crate::infer::Lexicon;

use crate::text::prose;

static PAGING: Lexicon = Lexicon::new(
    "continuation_token continue cursor limit max_results next_token offset page page_number page_size page_token \
    per_page starting_after",
);
/// What most calls are about.
static CENTRAL: Lexicon = Lexicon::new(
    "amount body content email keyword message name query search state status text title",
);
static COMMON: Lexicon = Lexicon::new(
    "all assignees branch category comment currency description filter labels path private ref selector sha since \
    sort summary tags type url",
);

pub(super) struct Offer<'a> {
    pub name: &'a str,
    /// What the action does, where its name does not say it all.
    pub note: String,
    pub is_described: bool,
    pub by: Option<&'a str>,
    pub operations: Vec<&'a Operation>,
    /// From the most to the least important.
    pub slots: Vec<Slot<'a>>,
}

/// An argument's name, and what each of an action's operations means by it.
pub(super) struct Slot<'a> {
    pub name: &'a str,
    pub arguments: Vec<&'a Argument>,
    pub standing: Standing,
    pub is_described: bool,
    known: Known,
}

/// An argument's claim to be listed, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Required,
    /// The map says so.
    Listed,
    /// Listed while there is room; lower goes first.
    Optional(u8),
    /// Always listed, since `more.next` uses it.
    Paging,
    Unlisted,
}

impl<'a> Offer<'a> {
    /// `context` is what a reader knows from the names of the API and the tool.
    pub(super) fn new(context: &Known, action: &'a FoldedAction<'_>) -> Self {
        let named = context.and([&*action.plan.name]);
        let mut slots: IndexMap<&str, Slot<'a>> = IndexMap::new();
        for folded in &action.operations {
            let operation = &folded.operation;
            let known = named.and([&*operation.endpoint.path, &operation.summary]);
            for (argument, wish) in operation
                .arguments
                .iter()
                .zip(&folded.wishes)
                .filter(|(argument, _)| argument.is_open())
            {
                let slot = slots
                    .entry(&argument.name)
                    .or_insert_with(|| Slot::new(&argument.name, known.clone()));
                slot.standing = slot.standing.min(standing(argument, *wish));
                let place = if wish.is_described {
                    0
                } else {
                    slot.arguments.len()
                };
                slot.arguments.insert(place, argument);
                slot.is_described |= wish.is_described;
            }
        }
        let mut slots: Vec<Slot<'a>> = slots.into_values().collect();
        slots.sort_by_key(|slot| slot.standing);
        let required = slots
            .iter()
            .filter(|slot| slot.standing == Standing::Required);
        let cases = action
            .operations
            .iter()
            .filter_map(|folded| folded.operation.case.as_deref());
        let known = named.and(required.map(|slot| slot.name).chain(cases));
        let note = (action.plan.description.as_deref())
            .map_or_else(|| common_note(action, &known), prose::line);
        Self {
            name: &action.plan.name,
            note,
            is_described: action.plan.description.is_some(),
            by: action.plan.by.as_deref(),
            operations: action
                .operations
                .iter()
                .map(|folded| &folded.operation)
                .collect(),
            slots,
        }
    }

    /// The slots that are listed if at most `optional` optional ones may be.
    pub(super) fn shown(&self, optional: usize) -> impl Iterator<Item = &Slot<'a>> {
        let mut room = optional;
        self.slots.iter().filter(move |slot| match slot.standing {
            Standing::Optional(_) => room.checked_sub(1).map(|left| room = left).is_some(),
            standing => standing != Standing::Unlisted,
        })
    }

    pub(super) fn cases(&self) -> Vec<&'a str> {
        self.operations
            .iter()
            .filter_map(|operation| operation.case.as_deref())
            .collect()
    }

    /// Whether every call to this action must give `name`.
    pub(super) fn always_demands(&self, name: &str) -> bool {
        let demands = |operation: &&Operation| {
            operation
                .arguments
                .iter()
                .any(|argument| argument.is_demanded() && argument.name == name)
        };
        self.by == Some(name) || self.operations.iter().all(demands)
    }
}

impl<'a> Slot<'a> {
    fn new(name: &'a str, known: Known) -> Self {
        Self {
            name,
            arguments: Vec::new(),
            standing: Standing::Unlisted,
            is_described: false,
            known,
        }
    }

    /// What a model cannot tell from the name and the values.
    pub(super) fn note(&self) -> String {
        let Some(argument) = self
            .arguments
            .iter()
            .find(|argument| !argument.description.is_empty())
        else {
            return String::new();
        };
        match self.standing {
            _ if self.is_described => argument.description.clone(),
            Standing::Paging => String::new(),
            _ => self.known.gist_of_value(
                self.name,
                &argument.schema,
                &argument.description,
                argument.wire.place == Place::Path,
            ),
        }
    }
}

/// The news in the spec's summary, provided that it holds for every operation of the action.
fn common_note(action: &FoldedAction<'_>, known: &Known) -> String {
    let note = known.gist(&action.spec_summary(), 1);
    let mut others = action
        .operations
        .iter()
        .skip(1)
        .map(|folded| &folded.operation);
    let is_common =
        others.all(|other| known.and([&*other.summary, &other.description]).news(&note) == 0);
    if is_common { note } else { String::new() }
}

fn standing(argument: &Argument, wish: Wish) -> Standing {
    let is_settled = argument.required
        && matches!(argument.binding, Binding::Default(_))
        && argument.wire.place == Place::Header;
    match wish.listed {
        _ if argument.is_demanded() => Standing::Required,
        Some(true) => Standing::Listed,
        Some(false) => Standing::Unlisted,
        None if wish.is_described => Standing::Listed,
        None if wish.is_deprecated || is_settled => Standing::Unlisted,
        None if argument.wire.place == Place::Query && PAGING.has(&argument.name) => {
            Standing::Paging
        }
        None => Standing::Optional(obscurity(argument)),
    }
}

/// How unlikely a call is to need an optional argument. Equals keep the order of the spec.
fn obscurity(argument: &Argument) -> u8 {
    let name = argument.name.as_str();
    let last_word = name.rsplit('_').next().unwrap_or(name);
    let is_file = argument
        .schema
        .get("format")
        .is_some_and(|format| format == "binary");
    match argument.wire.place {
        Place::Header | Place::Cookie | Place::ExtraFields => 9,
        Place::WholeBody => 0,
        _ if is_file || argument.required || CENTRAL.has(name.trim_start_matches("new_")) => 0,
        _ if COMMON.has(name) => 1,
        _ if last_word == "id" || CENTRAL.has(last_word) || COMMON.has(last_word) => 2,
        _ if name.matches('_').count() >= 2 => 4,
        _ => 3,
    }
}
