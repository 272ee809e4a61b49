//! Changes to actions and the operations behind them.

use std::collections::{BTreeMap, BTreeSet};

use toolfold_runtime::surface::{Action, Endpoint, Operation, Requirement, Surface};

use super::routes::{Address, Pairing, Route};
use super::schemas::Schemas;
use super::tools::Renames;
use super::{Findings, Rule, arguments};

pub fn compare(
    old: &Surface,
    new: &Surface,
    pairing: &Pairing,
    renames: &Renames,
    found: &mut Findings,
) {
    let (were, are): (BTreeSet<Address>, BTreeSet<Address>) =
        (pairing.kept.iter()).map(|(before, after)| (before.address(), after.address())).unzip();
    let (was_excluded, is_excluded) = (exclusions(old), exclusions(new));

    for route in &pairing.removed {
        let (rule, what) = match were.contains(&route.address()) {
            true => (Rule::OperationRemoved, "the action no longer runs this operation"),
            false => (Rule::ActionRemoved, "the action is gone"),
        };
        let why =
            is_excluded.get(&route.operation.endpoint).map(|why| format!(" (excluded: {why})"));
        found.about(route.subject());
        found.add(rule, format!("{what}{}", why.unwrap_or_default()));
    }
    for route in &pairing.added {
        let effect = route.operation.effect;
        let (rule, what) = match are.contains(&route.address()) {
            true => (Rule::OperationAdded, format!("the action has a new {effect} operation")),
            false => (Rule::ActionAdded, format!("a new {effect} action")),
        };
        let why = was_excluded
            .get(&route.operation.endpoint)
            .map(|why| format!(" (was excluded: {why})"));
        found.about(route.subject());
        found.add(rule, what + &why.unwrap_or_default());
    }
    let schemas = Schemas::new(&old.definitions, &new.definitions);
    for (before, after) in &pairing.kept {
        found.about(after.subject());
        compare_addresses(before, after, renames, found);
        compare_aliases(before, after, found);
        compare_prose(before, after, found);
        compare_discovery(before.action, after.action, found);
        compare_behaviour(before.operation, after.operation, found);
        compare_security(before.operation, after.operation, found);
        arguments::compare(before.operation, after.operation, &schemas, found);
    }
}

fn exclusions(surface: &Surface) -> BTreeMap<&Endpoint, &str> {
    (surface.excluded.iter()).map(|it| (&it.operation, it.reason.as_str())).collect()
}

fn compare_addresses(old: &Route, new: &Route, renames: &Renames, found: &mut Findings) {
    let (before, after) = (old.address(), new.address());
    let is_same_tool = renames.get(before.tool).unwrap_or(&before.tool) == &after.tool;
    let (rule, message) = match (new.answers_to(before), is_same_tool) {
        (true, _) => (
            Rule::ActionAliased,
            "the action is called in another way, and the old way still works",
        ),
        (false, true) => (Rule::ActionRenamed, "the action was renamed"),
        (false, false) => (Rule::ActionMoved, "the action moved to another tool"),
    };
    // The renaming of a tool is told once, not for each of its actions.
    if !is_same_tool || before.action != after.action {
        found.changed(rule, message, before, after);
    }
    if !new.is_named_by(before) {
        let shown = |route: &Route| {
            route.case().map_or("none".into(), |(by, case)| format!("{by}: {case}"))
        };
        found.changed(
            Rule::CaseChanged,
            "another value picks this operation",
            shown(old),
            shown(new),
        );
    }
}

fn compare_aliases(old: &Route, new: &Route, found: &mut Findings) {
    for alias in old.aliases().into_iter().filter(|alias| !new.answers_to(*alias)) {
        found.add(Rule::AliasRemoved, format!("`{alias}` no longer works"));
    }
    for alias in new.aliases().into_iter().filter(|alias| !old.answers_to(*alias)) {
        found.add(Rule::AliasAdded, format!("it also answers to `{alias}`"));
    }
}

fn compare_prose(old: &Route, new: &Route, found: &mut Findings) {
    let prose = |route: &Route| {
        let mut parts =
            vec![&*route.action.summary, &route.operation.summary, &route.operation.description];
        parts.retain(|part| !part.is_empty());
        parts.dedup_by_key(|part| part.trim_end_matches('.'));
        parts.join("\n")
    };
    found.changed(
        Rule::DescriptionChanged,
        "the action's description changed",
        prose(old),
        prose(new),
    );
}

fn compare_discovery(old: &Action, new: &Action, found: &mut Findings) {
    let rule = Rule::DiscoveryChanged;
    found.changed(rule, "whether the listing names it changed", old.named, new.named);
    let [before, after] = [old, new].map(|action| action.keywords.join(", "));
    found.changed(rule, "it is searched for by other words", before, after);
}

fn compare_behaviour(old: &Operation, new: &Operation, found: &mut Findings) {
    found.changed(
        Rule::OperationMoved,
        "the same call goes to another endpoint",
        &old.endpoint,
        &new.endpoint,
    );
    let (rule, message) = match new.effect > old.effect {
        true => (Rule::EffectRaised, "the effect is graver"),
        false => (Rule::EffectLowered, "the effect is milder, so fewer safeguards apply"),
    };
    found.changed(rule, message, old.effect, new.effect);
    found.changed(
        Rule::DeprecationChanged,
        "whether it is deprecated changed",
        old.deprecated,
        new.deprecated,
    );
    let [before, after] = [old, new].map(|it| it.body.as_ref().map(|body| &body.media_type));
    if before.is_some() && after.is_some() {
        found.changed_data(
            Rule::RequestChanged,
            "the body has another media type",
            &before,
            &after,
        );
    }
    found.changed_data(
        Rule::RequestChanged,
        "another kind of reply is asked for",
        &old.accept,
        &new.accept,
    );
    found.changed_data(
        Rule::ServerChanged,
        "the operation has another server",
        &old.server,
        &new.server,
    );
    found.changed_data(
        Rule::RepeatsChanged,
        "repeats are handled in another way",
        &old.repeats,
        &new.repeats,
    );
    found.changed_data(
        Rule::ResultChanged,
        "the result is shaped in another way",
        &old.result,
        &new.result,
    );
}

/// Credentials with their scopes that go together, each as `name` and `name:scope`.
type Grant = BTreeSet<String>;

fn compare_security(old: &Operation, new: &Operation, found: &mut Findings) {
    let (before, after) = (grants(old), grants(new));
    let all_suffice = before.iter().all(|held| after.iter().any(|needed| needed.is_subset(held)));
    let (rule, message) = match all_suffice {
        true => {
            (Rule::SecurityChanged, "other credentials are accepted, and the old ones still do")
        }
        false => (Rule::CredentialRequired, "credentials that were enough no longer are"),
    };
    let shown = |grants: &BTreeSet<Grant>| {
        let spell = |grant: &Grant| {
            if grant.is_empty() { "none".into() } else { Vec::from_iter(grant.clone()).join(" + ") }
        };
        grants.iter().map(spell).collect::<Vec<String>>().join(", or ")
    };
    found.changed(rule, message, shown(&before), shown(&after));
}

fn grants(operation: &Operation) -> BTreeSet<Grant> {
    let parts = |Requirement { credential, scopes }: &Requirement| {
        let scoped = scopes.iter().map(|scope| format!("{credential}:{scope}"));
        scoped.chain([credential.clone()]).collect::<Vec<_>>()
    };
    match operation.security.as_slice() {
        [] => [Grant::new()].into(),
        alternatives => (alternatives.iter())
            .map(|together| together.iter().flat_map(parts).collect())
            .collect(),
    }
}
