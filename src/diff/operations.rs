//! Changes to actions and the operations behind them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use toolfold_runtime::surface::{Action, Binding, Operation, Requirement, Step, Surface};

use super::arguments;
use super::findings::{Findings, data, text};
use super::routes::{Address, Pairing, Route};
use super::rules::Rule::*;
use super::schemas::Schemas;

pub fn compare(old: &Surface, new: &Surface, pairing: &Pairing, found: &mut Findings) {
    let (were, are): (BTreeSet<Address>, BTreeSet<Address>) =
        (pairing.kept.iter()).map(|(before, after)| (before.address(), after.address())).unzip();
    for route in &pairing.removed {
        let (rule, what) = match were.contains(&route.address()) {
            true => (OperationRemoved, "the action no longer runs this operation"),
            false => (ActionRemoved, "the action is gone"),
        };
        found.subject = route.subject();
        found.add(rule, format!("{what}{}", exclusion_note("excluded", new, route)));
    }
    for route in &pairing.added {
        let effect = route.operation.effect;
        let (rule, what) = match are.contains(&route.address()) {
            true => (OperationAdded, format!("the action has a new {effect} operation")),
            false => (ActionAdded, format!("a new {effect} action")),
        };
        found.subject = route.subject();
        found.add(rule, what + &exclusion_note("was excluded", old, route));
    }
    let schemas = Schemas::new(&old.definitions, &new.definitions);
    for (before, after) in &pairing.kept {
        found.subject = after.subject();
        compare_addresses(before, after, pairing, found);
        found.changed_rows([before, after], |route| {
            let (named, keywords) = (route.action.named, route.action.keywords.join(", "));
            [
                (DescriptionChanged, "the action's description changed", text(description(route))),
                (DiscoveryChanged, "whether the listing names it changed", text(named)),
                (DiscoveryChanged, "it is searched for by other words", text(keywords)),
            ]
        });
        compare_behaviour(before.operation, after.operation, found);
        compare_reads(before.operation, after.operation, found);
        compare_security(before.operation, after.operation, found);
        compare_jobs(before.action, after.action, found);
        arguments::compare(before.operation, after.operation, &schemas, found);
    }
}

/// The reason in brackets, if `surface` excludes the operation.
fn exclusion_note(label: &str, surface: &Surface, route: &Route) -> String {
    let exclusion = surface.excluded.iter().find(|it| it.operation == route.operation.endpoint);
    exclusion.map(|it| format!(" ({label}: {})", it.reason)).unwrap_or_default()
}

fn compare_addresses(old: &Route, new: &Route, pairing: &Pairing, found: &mut Findings) {
    let (before, after) = (old.address(), new.address());
    let is_same_tool = pairing.renames.get(before.tool).unwrap_or(&before.tool) == &after.tool;
    let (rule, message) = if new.answers_to(before) {
        (ActionAliased, "the action is called in another way, and the old way still works")
    } else if is_same_tool {
        (ActionRenamed, "the action was renamed")
    } else {
        (ActionMoved, "the action moved to another tool")
    };
    // The renaming of a tool is told once, not for each of its actions.
    if !is_same_tool || before.action != after.action {
        found.changed(rule, message, [before, after]);
    }
    if !new.is_named_by(before) {
        let case = |it: &Route| it.case().map_or("none".into(), |(by, it)| format!("{by}: {it}"));
        found.changed(CaseChanged, "another value picks this operation", [old, new].map(case));
    }
    for alias in old.aliases().into_iter().filter(|alias| !new.answers_to(*alias)) {
        found.add(AliasRemoved, format!("`{alias}` no longer works"));
    }
    for alias in new.aliases().into_iter().filter(|alias| !old.answers_to(*alias)) {
        found.add(AliasAdded, format!("it also answers to `{alias}`"));
    }
}

fn description(Route { action, operation, .. }: &Route) -> String {
    let parts = [&action.summary, &operation.summary, &operation.description].into_iter();
    let stated = parts.filter(|part| !part.is_empty());
    stated.dedup_by(|a, b| a.trim_end_matches('.') == b.trim_end_matches('.')).join("\n")
}

fn compare_behaviour(old: &Operation, new: &Operation, found: &mut Findings) {
    let (rule, message) = match new.effect > old.effect {
        true => (EffectRaised, "the effect is graver"),
        false => (EffectLowered, "the effect is milder, so fewer safeguards apply"),
    };
    found.changed(rule, message, [old.effect, new.effect]);
    if let (Some(before), Some(after)) = (&old.body, &new.body) {
        let media_types = [before, after].map(|body| data(&body.media_type));
        found.changed(RequestChanged, "the body has another media type", media_types);
    }
    found.changed_rows([old, new], |it| {
        [
            (OperationMoved, "the same call goes to another endpoint", text(&it.endpoint)),
            (DeprecationChanged, "whether it is deprecated changed", text(it.deprecated)),
            (RequestChanged, "another kind of reply is asked for", data(&it.accept)),
            (ServerChanged, "the operation has another server", data(&it.server)),
            (RepeatsChanged, "repeats are handled in another way", data(&it.repeats)),
            (ResultChanged, "the result is shaped in another way", data(&it.result)),
        ]
    });
}

/// What the server does around a request: lookups, merges and base64.
fn compare_reads(old: &Operation, new: &Operation, found: &mut Findings) {
    match [&old.merge, &new.merge] {
        [Some(_), None] => found.add(MergeRemoved, "what a call leaves out is no longer kept"),
        [None, Some(_)] => found.add(ReadChanged, "what a call leaves out is now kept"),
        both => found.changed(ReadChanged, "it is merged in another way", both.map(data)),
    }
    for before in &old.lookups {
        let at = &before.at;
        match new.lookups.iter().find(|it| it.at == *at) {
            Some(after) if after == before => {}
            Some(_) => found.add(ReadChanged, format!("`{at}` is looked up in another way")),
            None => found.add(LookupRemoved, format!("`{at}` no longer takes a name")),
        }
    }
    for after in new.lookups.iter().filter(|it| old.lookups.iter().all(|known| known.at != it.at)) {
        let message = format!("`{}` now takes a name from `{}`", after.at, after.read.operation);
        found.add(ReadChanged, message);
    }
    for (verb, before, after) in
        [("given", &old.encoded, &new.encoded), ("shown", &old.result.decode, &new.result.decode)]
    {
        for (form, paths, others) in [("text", after, before), ("base64", before, after)] {
            for path in paths.iter().filter(|it| !others.contains(it)) {
                found.add(EncodingChanged, format!("`{path}` is now {verb} as {form}"));
            }
        }
    }
}

fn compare_jobs(old: &Action, new: &Action, found: &mut Findings) {
    let outline = |action: &Action| {
        action.steps().iter().map(|it| format!("{}: {}", it.name, it.operation.endpoint)).join(", ")
    };
    found.changed(StepsChanged, "the job has other steps", [old, new].map(outline));
    let result = |action: &Action| data(action.job.as_ref().and_then(|job| job.result.as_ref()));
    found.changed(ResultChanged, "the job returns something else", [old, new].map(result));
    for after in new.steps() {
        let Some(before) = old.steps().iter().find(|it| it.name == after.name) else { continue };
        let told = |what: &str| format!("the step `{}` {what}", after.name);
        let values = |it: &Step| data(&it.with);
        let flow = |it: &Step| data((&it.condition, &it.for_each, it.all_pages, &it.until));
        let bindings = |it: &Step| {
            let bound = it.operation.arguments.iter().filter(|it| it.binding != Binding::Open);
            data(BTreeMap::from_iter(bound.map(|it| (it.wire.key(), &it.binding))))
        };
        let steps = [before, after];
        found.changed(StepsChanged, &told("is given other values"), steps.map(values));
        found.changed(StepsChanged, &told("runs at other times"), steps.map(flow));
        found.changed(PinChanged, &told("has other pins or defaults"), steps.map(bindings));
        if before.operation.endpoint == after.operation.endpoint {
            let subject = found.subject.clone();
            found.subject.operation = Some(after.operation.endpoint.clone());
            compare_behaviour(&before.operation, &after.operation, found);
            compare_security(&before.operation, &after.operation, found);
            found.subject = subject;
        }
    }
}

/// Credentials with their scopes that go together, each as `name` and `name:scope`.
type Grant = BTreeSet<String>;

fn compare_security(old: &Operation, new: &Operation, found: &mut Findings) {
    let (before, after) = (grants(old), grants(new));
    let all_suffice = before.iter().all(|held| after.iter().any(|needed| needed.is_subset(held)));
    let (rule, message) = match all_suffice {
        true => (SecurityChanged, "other credentials are accepted, and the old ones still do"),
        false => (CredentialRequired, "credentials that were enough no longer are"),
    };
    let spell = |it: &Grant| if it.is_empty() { "none".into() } else { it.iter().join(" + ") };
    found.changed(rule, message, [before, after].map(|all| all.iter().map(spell).join(", or ")));
}

fn grants(operation: &Operation) -> BTreeSet<Grant> {
    let parts = |Requirement { credential, scopes }: &Requirement| {
        let scoped = scopes.iter().map(|scope| format!("{credential}:{scope}"));
        scoped.chain([credential.clone()]).collect::<Vec<_>>()
    };
    if operation.security.is_empty() {
        return [Grant::new()].into();
    }
    operation.security.iter().map(|together| together.iter().flat_map(parts).collect()).collect()
}
