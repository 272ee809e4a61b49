//! Writes what a model sees of a tool, in as few tokens as keep it usable.
//!
//! A listing is only a guide: the server validates each call against the full schema.

mod builtins;
mod claim;
mod description;
mod detail;
mod gist;
mod offer;
mod portable;
mod properties;
mod signature;
mod union;

use std::cell::LazyCell;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use toolfold_runtime::surface::{ALL_PAGES, Access, Builtin, Effect, FIELDS, Hints, JQ, Listing};

pub(super) use builtins::Needs;
pub(crate) use description::NEGATIVE_CLAUSE;
pub(super) use description::opening;

use super::Draft;
use super::action::{FoldedAction, FoldedTool};
use super::operation::FoldedOperation;
use super::providers::forwarded;
use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::map::Map;
use crate::text::prose;
use claim::Claim;
use description::Neighbour;
use detail::Detail;
use gist::Known;
use offer::Offer;
use portable::{Portable, Schema};
use properties::Properties;

/// Above this, some hosts drop parts of a schema.
pub(crate) const MAX_SCHEMA_BYTES: usize = 4000;
/// Above this, some hosts cut a description.
pub(crate) const MAX_DESCRIPTION_BYTES: usize = 2000;

#[derive(Clone)]
pub(super) struct Listed {
    pub listing: Listing,
    /// Whether the limits of hosts were met without dropping what a model needs.
    pub fits: bool,
    /// Whether some argument can be found only by search.
    is_partial: bool,
    /// Whether it is within the limits of hosts, and the tool's share of tokens.
    is_affordable: bool,
}

/// The listings of the map's tools, then those of the built-in tools that have work to do.
pub(super) fn list_all(
    draft: &Draft<'_>,
    map: &Map,
    resident: &[FoldedTool<'_>],
    on_demand: &[FoldedAction<'_>],
    problems: &mut Vec<Diagnostic>,
) -> Vec<Listing> {
    let mut needs = Needs::default();
    for action in on_demand {
        needs.add_area(action.area());
        needs.add_action(action.effect().access(), action.plan.named.then_some(&action.plan.name));
    }
    let fallback = if needs.search { Builtin::Search } else { Builtin::Continue };
    let neighbours = resident.iter().map(Neighbour::new).collect_vec();
    let list = |tool| list_tool(draft, tool, &opening(tool, &neighbours, fallback));
    let listed: Vec<Listed> = resident.par_iter().map(list).collect();
    let mut listings = Vec::new();
    for (tool, listed) in map.tools.iter().zip(listed) {
        if !listed.fits {
            let message = format!(
                "`{}` is too large for hosts to take with all that a model needs of it",
                tool.name
            );
            let remedy = "split the tool, or move some of its actions to `on_demand`";
            let problem = Diagnostic::warning("crowded-tool", message).at(&tool.origin);
            problems.push(problem.remedy(remedy));
        }
        needs.search |= listed.is_partial;
        listings.push(listed.listing);
    }
    listings.extend(needs.listings(map, |access| {
        let all = resident.iter().flat_map(|tool| &tool.actions).chain(on_demand);
        hints(all.filter(|it| it.effect().access() == access).flat_map(|it| &it.operations))
    }));
    declare_questions(&mut listings, map.budget.max_tokens);
    listings
}

/// Adds `jq` and `all_pages` to the schemas of the tools that read, if the budget surely has room.
/// Like any argument, they are accepted where they are not listed.
fn declare_questions(listings: &mut [Listing], max_tokens: usize) {
    /// Listings take about four. Counting would have every server load the tokenizer.
    const LEAST_BYTES_PER_TOKEN: usize = 3;
    let mut declared = listings.to_vec();
    for listing in &mut declared {
        let mut schema = listing.input_schema.clone();
        let properties = schema["properties"].as_object_mut();
        let Some(properties) = properties.filter(|it| it.contains_key(FIELDS)) else { continue };
        for (name, kind) in [(ALL_PAGES, "boolean"), (JQ, "string")] {
            properties.entry(name).or_insert(json!({"type": kind}));
        }
        if schema.to_string().len() < MAX_SCHEMA_BYTES {
            listing.input_schema = schema;
        }
    }
    let text: String = declared.iter().map(|it| forwarded(it).to_string()).collect();
    // Outside ASCII, a byte can be a token.
    let weight = |byte: u8| if byte.is_ascii() { 1 } else { LEAST_BYTES_PER_TOKEN };
    if text.bytes().map(weight).sum::<usize>() / LEAST_BYTES_PER_TOKEN <= max_tokens {
        listings.clone_from_slice(&declared);
    }
}

/// Lists one tool in as much detail as its share of tokens and the limits of hosts allow.
pub(super) fn list_tool(draft: &Draft, tool: &FoldedTool, opening: &str) -> Listed {
    let FoldedTool { plan, actions } = tool;
    let context = Known::default().and([&*plan.name, &super::service_name(draft.api)]);
    let offers: Vec<Offer<'_>> =
        actions.iter().map(|action| Offer::new(draft, &context, action)).collect();
    let hints = hints(actions.iter().flat_map(|action| &action.operations));
    let allowance = detail::allowance(draft.api, offers.iter().map(Offer::has_contested_slots));
    let render = |detail: &Detail| {
        let properties = Properties::new(&offers, detail);
        let signatures = signature::lines(&offers, &properties, detail);
        let is_partial = properties.is_partial;
        let listing = Listing {
            name: plan.name.clone(),
            title: plan.title.as_deref().map_or_else(|| title(&plan.name), prose::line),
            description: format!("{opening}\n{signatures}"),
            input_schema: properties.into_input_schema(&offers, hints),
            annotations: hints,
        };
        let (schema, description) =
            (listing.input_schema.to_string().len(), listing.description.len());
        let is_portable = schema < MAX_SCHEMA_BYTES && description <= MAX_DESCRIPTION_BYTES;
        let is_thrifty = detail.is_thrifty || schema + description <= allowance;
        let fits = is_portable && !detail.is_starved;
        Listed { listing, fits, is_partial, is_affordable: is_portable && is_thrifty }
    };
    let steps = detail::LADDER.each_ref().map(|detail| LazyCell::new(|| render(detail)));
    // The tools of a large API mostly end at the first thrifty step.
    let (rich, thrifty) = steps.split_at(detail::LADDER.partition_point(|it| !it.is_thrifty));
    let richest = match rich.last().is_some_and(|step| step.is_affordable) {
        true => rich.get(rich.partition_point(|step| !step.is_affordable)),
        false => thrifty.iter().find(|step| step.is_affordable),
    };
    richest.map_or_else(|| render(&detail::BARE), |step| Listed::clone(step))
}

/// An argument, as a packer must know it.
pub(crate) struct Property {
    pub name: String,
    /// The input as `place:name`, and as a map would most briefly name it.
    pub input: String,
    pub key: String,
    /// What it adds to a tool's schema.
    pub bytes: usize,
    pub is_always_listed: bool,
}

/// The arguments of `action` that can be listed, at their leanest.
pub(super) fn properties(draft: &Draft<'_>, action: &FoldedAction<'_>) -> Vec<Property> {
    let offer = Offer::new(draft, &Known::default(), action);
    let wires = || offer.slots.iter().flat_map(|slot| &slot.arguments).map(|it| &it.wire);
    let listable = offer.slots.iter().filter(|slot| slot.claim != Claim::Unlisted);
    let property = |slot: &offer::Slot<'_>| {
        let wire = &slot.arguments.first()?.wire;
        let is_unique = wires().filter(|other| other.name == wire.name).count() == 1;
        Some(Property {
            name: slot.name.to_owned(),
            input: wire.key(),
            key: if is_unique && !wire.name.is_empty() { wire.name.clone() } else { wire.key() },
            bytes: properties::bytes(&offer, slot, &detail::THRIFTY),
            is_always_listed: !slot.claim.is_contested(),
        })
    };
    listable.filter_map(property).collect()
}

/// Lists one operation as a tool of its own, leaving nothing out.
pub(super) fn list_operation(api: &Api, name: &str, folded: &FoldedOperation) -> Listing {
    let operation = &folded.operation;
    let mut properties = Schema::new();
    for argument in &operation.arguments {
        let outline = Portable::new(&api.schemas, &detail::WHOLE).convert(&argument.schema);
        let (property, _) = portable::finish(outline, &argument.description, &detail::WHOLE);
        properties.insert(argument.name.clone(), property.into());
    }
    let demanded = operation.arguments.iter().filter(|argument| argument.is_demanded());
    let required = demanded.map(|argument| &argument.name).collect_vec();
    let said = [&operation.summary, &operation.description].map(|text| prose::sentence(text));
    let description = Some(prose::line(&said.iter().dedup().join(" "))).filter(|it| !it.is_empty());
    Listing {
        name: name.to_owned(),
        title: title(name),
        description: description.unwrap_or_else(|| prose::line(&operation.endpoint.to_string())),
        input_schema: object_schema(properties, &required),
        annotations: hints([folded]),
    }
}

fn object_schema(properties: Schema, required: &[impl Serialize]) -> Value {
    match required {
        [] => json!({"type": "object", "properties": properties}),
        _ => json!({"type": "object", "properties": properties, "required": required}),
    }
}

fn title(name: &str) -> String {
    prose::capitalise(&name.replace(['_', '-'], " "))
}

/// The worst case among `operations`.
fn hints<'a>(operations: impl IntoIterator<Item = &'a FoldedOperation<'a>>) -> Hints {
    let mut hints = hints_of_access(Access::Read);
    let operations = operations.into_iter().map(|folded| &folded.operation);
    for operation in operations.filter(|operation| operation.effect != Effect::Read) {
        hints.read_only_hint = false;
        hints.destructive_hint |= operation.effect.is_destructive();
        hints.idempotent_hint &= operation.repeats.convergent;
    }
    hints
}

/// The worst case among all that may have this access.
pub(super) fn hints_of_access(access: Access) -> Hints {
    let reads = access == Access::Read;
    Hints {
        read_only_hint: reads,
        destructive_hint: !reads,
        idempotent_hint: reads,
        open_world_hint: true,
    }
}
