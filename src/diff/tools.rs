//! Changes to the listing: which tools there are, and what is said about them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use toolfold_runtime::surface::{Hints, Listing, Surface, Tool};

use super::keywords::unordered;
use super::routes::Pairing;
use super::{Findings, Rule, Subject};

/// The new name of each tool that was renamed.
pub type Renames<'a> = BTreeMap<&'a str, &'a str>;

/// A tool that is gone was renamed if most of its operations are in one tool that is new.
pub fn renames<'a>(old: &Surface, new: &Surface, pairing: &Pairing<'a>) -> Renames<'a> {
    let (old, new) = (by_name(old), by_name(new));
    let mut shared: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for (before, after) in &pairing.kept {
        if let (Some(before), Some(after)) = (before.tool, after.tool) {
            *shared.entry((before.name(), after.name())).or_default() += 1;
        }
    }
    let is_most = |tool: Option<&&Tool>, count: usize| {
        let actions = tool.iter().flat_map(|tool| &tool.actions);
        count * 2 > actions.map(|action| action.operations.len()).sum()
    };
    (shared.into_iter())
        .filter(|((before, after), _)| !new.contains_key(before) && !old.contains_key(after))
        .filter(|((before, after), count)| {
            is_most(old.get(before), *count) && is_most(new.get(after), *count)
        })
        .map(|(names, _)| names)
        .collect()
}

pub fn compare(
    old: &Surface,
    new: &Surface,
    pairing: &Pairing,
    renames: &Renames,
    found: &mut Findings,
) {
    let explained: BTreeSet<String> =
        (found.changes.iter()).filter_map(|it| it.subject.tool.clone()).collect();
    let lost = lost_names(pairing);
    let mut unmatched = by_name(new);
    for before in &old.tools {
        let name = before.name();
        let renamed = renames.get(name).copied();
        let after = unmatched.remove(renamed.unwrap_or(name));
        found.about(subject(after.unwrap_or(before)));
        match (after, renamed, lost.contains(name)) {
            (_, Some(renamed), true) => {
                found.changed(Rule::ToolRenamed, "the tool was renamed", name, renamed)
            }
            (_, Some(renamed), false) => {
                found.changed(
                    Rule::ToolAliased,
                    "the tool was renamed, and its old name still works",
                    name,
                    renamed,
                );
            }
            (None, ..) if before.builtin().is_some() => {
                found.add(Rule::BuiltinRemoved, "the built-in tool is no longer listed")
            }
            (None, _, true) => found.add(Rule::ToolRemoved, "the tool is gone"),
            (None, _, false) => found
                .add(Rule::ToolAliased, "the tool is no longer listed, and calls to it still work"),
            (Some(_), None, _) => {}
        }
        if let Some(after) = after {
            compare_listings(
                &before.listing,
                &after.listing,
                explained.contains(after.name()),
                found,
            );
        }
    }
    for added in unmatched.values() {
        found.about(subject(added));
        found.add(Rule::ToolAdded, "the tool is new");
    }
}

/// The old tools that some call can no longer name.
fn lost_names<'a>(pairing: &Pairing<'a>) -> BTreeSet<&'a str> {
    let unreached =
        (pairing.kept.iter()).filter(|(before, after)| !after.answers_to(before.address()));
    let lost = unreached.map(|(before, _)| before).chain(&pairing.removed);
    lost.map(|route| route.address().tool).collect()
}

/// `is_explained` says that the tool's actions changed, which tells why its schema did.
fn compare_listings(old: &Listing, new: &Listing, is_explained: bool, found: &mut Findings) {
    found.changed(Rule::DescriptionChanged, "the title changed", &old.title, &new.title);
    if without_order(&old.description) != without_order(&new.description) {
        found.changed(
            Rule::DescriptionChanged,
            "the description changed",
            &old.description,
            &new.description,
        );
    }
    for ((hint, before, safe), (_, after, _)) in
        hints(old.annotations).into_iter().zip(hints(new.annotations))
    {
        let rule = if after == safe { Rule::AnnotationRelaxed } else { Rule::AnnotationTightened };
        found.changed(rule, format!("`{hint}` changed"), before, after);
    }
    if is_explained {
        return;
    }
    let [before, after] = [old, new].map(|listing| &listing.input_schema["properties"]);
    let names: BTreeSet<&String> =
        [before, after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    for name in names {
        found.about_argument(name);
        match (before.get(name), after.get(name)) {
            (Some(before), Some(after)) if unordered(before) == unordered(after) => {}
            (Some(before), Some(after)) => {
                found.changed(Rule::ListingChanged, "is listed in another way", before, after)
            }
            (Some(_), None) => {
                found.add(Rule::ListingChanged, "is no longer listed, but still accepted")
            }
            (None, _) => found.add(Rule::ListingChanged, "is now listed"),
        }
    }
}

/// A description in parts, with the arguments of each signature sorted, as their order is the spec's.
fn without_order(description: &str) -> Vec<Vec<&str>> {
    let parts = description.split_inclusive(['(', ')']).map(|part| {
        let mut items: Vec<&str> =
            part.strip_suffix(')').map_or(vec![part], |list| list.split(", ").collect());
        items.sort_unstable();
        items
    });
    parts.collect()
}

/// Each hint with its value, and the value that makes a host less wary.
fn hints(hints: Hints) -> [(&'static str, bool, bool); 4] {
    [
        ("readOnlyHint", hints.read_only_hint, true),
        ("destructiveHint", hints.destructive_hint, false),
        ("idempotentHint", hints.idempotent_hint, true),
        ("openWorldHint", hints.open_world_hint, false),
    ]
}

fn by_name(surface: &Surface) -> BTreeMap<&str, &Tool> {
    surface.tools.iter().map(|tool| (tool.name(), tool)).collect()
}

fn subject(tool: &Tool) -> Subject {
    Subject { tool: Some(tool.name().to_owned()), ..Subject::default() }
}
