//! Changes to the listing: which tools there are, and what is said about them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use toolfold_runtime::surface::{Listing, Surface, Tool};

use super::findings::{Findings, Subject};
use super::keywords::{property_names, unordered};
use super::routes::Pairing;
use super::rules::Rule::*;

pub fn compare(old: &Surface, new: &Surface, pairing: &Pairing, found: &mut Findings) {
    // A change to a tool's actions tells why its schema changed.
    let explained: BTreeSet<_> =
        found.changes.iter().filter_map(|it| it.subject.tool.clone()).collect();
    let moved = pairing.kept.iter().filter(|(before, after)| !after.answers_to(before.address()));
    let unreachable = moved.map(|(before, _)| before).chain(&pairing.removed);
    let with_lost_calls: BTreeSet<_> = unreachable.map(|route| route.address().tool).collect();

    let mut unmatched: BTreeMap<_, _> = new.tools.iter().map(|it| (it.name(), it)).collect();
    for before in &old.tools {
        let (name, still_works) = (before.name(), !with_lost_calls.contains(before.name()));
        let Some(after) = unmatched.remove(pairing.renames.get(name).unwrap_or(&name)) else {
            let (rule, message) = match before.builtin() {
                Some(_) => (BuiltinRemoved, "the built-in tool is no longer listed"),
                None if !still_works => (ToolRemoved, "the tool is gone"),
                None => (ToolAliased, "the tool is no longer listed, and calls to it still work"),
            };
            found.subject = subject(before);
            found.add(rule, message);
            continue;
        };
        let (rule, message) = match still_works {
            true => (ToolAliased, "the tool was renamed, and its old name still works"),
            false => (ToolRenamed, "the tool was renamed"),
        };
        found.subject = subject(after);
        found.changed(rule, message, [name, after.name()]);
        compare_listings([&before.listing, &after.listing], found);
        if !explained.contains(after.name()) {
            compare_listed_arguments([&before.listing, &after.listing], found);
        }
    }
    for added in unmatched.values() {
        found.subject = subject(added);
        found.add(ToolAdded, "the tool is new");
    }
}

fn compare_listings(both: [&Listing; 2], found: &mut Findings) {
    found.changed(DescriptionChanged, "the title changed", both.map(|it| &it.title));
    let descriptions = both.map(|it| it.description.as_str());
    if !descriptions.into_iter().map(without_order).all_equal() {
        found.changed(DescriptionChanged, "the description changed", descriptions);
    }
    // Each hint, and the value that makes a host less wary.
    let hints = [
        ("readOnlyHint", both.map(|it| it.annotations.read_only_hint), true),
        ("destructiveHint", both.map(|it| it.annotations.destructive_hint), false),
        ("idempotentHint", both.map(|it| it.annotations.idempotent_hint), true),
        ("openWorldHint", both.map(|it| it.annotations.open_world_hint), false),
    ];
    for (hint, [before, after], relaxed) in hints {
        let rule = if after == relaxed { AnnotationRelaxed } else { AnnotationTightened };
        found.changed(rule, &format!("`{hint}` changed"), [before, after]);
    }
}

fn compare_listed_arguments(both: [&Listing; 2], found: &mut Findings) {
    let [old, new] = both.map(|listing| &listing.input_schema);
    for name in &property_names(old) | &property_names(new) {
        found.about_argument(name);
        match [old, new].map(|schema| schema["properties"].get(name)) {
            [Some(a), Some(b)] if unordered(a) == unordered(b) => {}
            [Some(a), Some(b)] => found.changed(ListingChanged, "is listed in another way", [a, b]),
            [Some(_), None] => found.add(ListingChanged, "is no longer listed, but still accepted"),
            [None, _] => found.add(ListingChanged, "is now listed"),
        }
    }
}

/// A description in parts, with the arguments of each signature sorted, as their order is the spec's.
fn without_order(description: &str) -> Vec<Vec<&str>> {
    let parts = description.split_inclusive(['(', ')']).map(|part| match part.strip_suffix(')') {
        Some(list) => list.split(", ").sorted().collect(),
        None => vec![part],
    });
    parts.collect()
}

fn subject(tool: &Tool) -> Subject {
    Subject { tool: Some(tool.name().to_owned()), ..Subject::default() }
}
