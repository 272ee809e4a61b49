//! Changes to what an operation answers, by the two specs.

use std::collections::{HashSet, VecDeque};

use toolfold_runtime::surface::{Job, Operation};
use toolfold_runtime::tooling::listed;

use super::findings::Findings;
use super::routes::{Pairing, Route};
use super::rules::Rule::*;
use crate::api::Api;
use crate::fold::{self, Shape};

/// In some APIs each reply leads to nearly every schema.
const DEEPEST: usize = 3;
const LIST_BYTES: usize = 300;

/// The fields that differ, as dotted paths.
#[derive(Default)]
struct Differences {
    removed: Vec<String>,
    added: Vec<String>,
    /// Each with its old kind and its new.
    retyped: Vec<(String, [String; 2])>,
}

pub fn compare([old, new]: [&Api; 2], pairing: &Pairing, found: &mut Findings) {
    let have_same_schemas = old.reply_schemas == new.reply_schemas;
    let lookups = pairing.kept.iter().flat_map(|(_, it)| it.action.operations_and_steps());
    let lookups = Vec::from_iter(lookups.flat_map(|it| &it.lookups));
    let sent = pairing.kept.iter().flat_map(|(before, after)| {
        let steps = after.action.steps().iter().filter_map(|step| {
            let was = before.action.steps().iter().find(|it| it.name == step.name)?;
            Some((&was.operation, &step.operation))
        });
        steps.chain([(before.operation, after.operation)]).map(move |pair| (pair, after))
    });
    for ((before, operation), after) in sent {
        let sources = (old.operation(&before.endpoint))
            .zip(new.operation(&operation.endpoint))
            .filter(|(was, is)| !have_same_schemas || was.response.schema != is.response.schema);
        let Some((was, is)) = sources else { continue };
        let Differences { removed, added, retyped } =
            differences(Shape::of_reply(old, was), Shape::of_reply(new, is));
        found.subject = after.subject();
        let sought = lookups.iter().filter(|it| it.read.operation == operation.endpoint);
        let sought = Vec::from_iter(sought.flat_map(|it| [it.by.clone(), it.value.clone()]));
        let (named, others): (Vec<_>, Vec<_>) =
            removed.iter().partition(|it| is_named(it, after, operation, &sought));
        for (rule, what, fields) in [
            (NamedFieldRemoved, "the action still names what its reply has lost", named),
            (ReplyFieldRemoved, "the reply has lost", others),
            (ReplyFieldAdded, "the reply has gained", added.iter().collect()),
        ] {
            if !fields.is_empty() {
                let fields = listed(fields.iter().map(|it| format!("`{it}`")), LIST_BYTES);
                found.add(rule, format!("{what}: {fields}"));
            }
        }
        for (field, kinds) in retyped {
            let what = if field.is_empty() { String::new() } else { format!("'s `{field}`") };
            found.changed(ReplyTypeChanged, &format!("the reply{what} has another type"), kinds);
        }
    }
}

/// A schema that is met in several places is compared in the first.
fn differences(old: Shape, new: Shape) -> Differences {
    let (mut found, mut seen) = (Differences::default(), HashSet::new());
    let mut pending = VecDeque::from([(Vec::new(), old, new)]);
    while let Some((path, old, new)) = pending.pop_front() {
        let kinds = [old.kind(), new.kind()];
        if kinds[0] != kinds[1] && kinds.iter().all(|kind| !kind.is_empty()) {
            found.retyped.push((path.join("."), kinds));
        }
        if path.len() == DEEPEST || !seen.insert((old.identity(), new.identity())) {
            continue;
        }
        let (was_described, is_described) = (old.is_described(), new.is_described());
        let mut now = new.fields();
        for (name, before) in old.fields() {
            let path = [&path[..], &[name]].concat();
            match now.remove(name) {
                Some(after) => pending.push_back((path, before, after)),
                None if is_described => found.removed.push(path.join(".")),
                None => {}
            }
        }
        let added = now.into_keys().filter(|_| was_described);
        found.added.extend(added.map(|name| [&path[..], &[name]].concat().join(".")));
    }
    found
}

/// Whether the settings of an action, its expressions, what a model is told of it or the lookups
/// that have `sought` fields of `operation` have the field's name.
fn is_named(field: &str, route: &Route, operation: &Operation, sought: &[String]) -> bool {
    let name = field.rsplit('.').next().unwrap_or(field);
    let rules = &operation.result;
    let of_job = route.action.job.iter().flat_map(Job::expressions);
    let paths = [&rules.fields, &rules.decode, sought].concat();
    // The rest of a tool's description is about its arguments and other tools.
    let opening = route.tool.and_then(|tool| tool.listing.description.lines().next());
    let returns = opening.and_then(|it| it.split_once("Returns ")).unwrap_or_default().1;
    let texts = [&route.action.summary, returns];
    let mut words =
        texts.iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    fold::names_read(&paths, of_job.chain(rules.expression.as_deref()).collect()).contains(&name)
        || words.any(|word| word == name)
}
