//! What a tool says that it does, and returns.

use indexmap::IndexMap;
use toolfold_runtime::surface::Access;

use super::Card;
use super::subject::Subject;
use crate::text::prose::{capitalise, list};

/// The fields that tell most about a record, for a model that must choose `fields`.
const TELLING_FIELDS: [&str; 10] =
    ["id", "number", "name", "title", "status", "state", "email", "total", "amount", "text"];

pub(super) fn description(card: &Card<'_>) -> String {
    let (searches, subjects): (Vec<_>, Vec<_>) =
        card.subjects.iter().partition(|subject| subject.group.is_search());
    let mut clauses = match card.shelf.access {
        Access::Read => Vec::from_iter(reading(&subjects)),
        Access::Write => changing(&subjects, "manage"),
        Access::Delete => changing(&subjects, "remove"),
    };
    clauses.extend(searches.iter().map(|search| match search.parts().as_slice() {
        [] => "search".to_owned(),
        parts => format!("search for {}", list(parts)),
    }));
    format!("{}.", capitalise(&clauses.join("; ")))
}

fn reading(subjects: &[&Subject<'_>]) -> Option<String> {
    let finds = |subject: &&Subject<'_>| {
        subject.verbs().iter().any(|verb| matches!(*verb, "find" | "list" | "query" | "search"))
    };
    let verbs = if subjects.iter().any(finds) { "find and read" } else { "read" };
    let labels: Vec<&str> = subjects.iter().map(|subject| subject.label.as_str()).collect();
    let parts = match subjects {
        [] => return None,
        [only] => only.parts(),
        _ => Vec::new(),
    };
    let with = if parts.is_empty() {
        String::new()
    } else {
        format!(", with {} {}", possessive(labels.first()?), list(&parts))
    };
    Some(format!("{verbs} {}{with}", list(&labels)))
}

/// One clause for the subjects that have the same verbs, then one for the parts of each.
fn changing(subjects: &[&Subject<'_>], verb_for_parts: &str) -> Vec<String> {
    let mut by_verbs: IndexMap<Vec<&str>, Vec<&str>> = IndexMap::new();
    for subject in subjects {
        by_verbs.entry(subject.verbs()).or_default().push(&subject.label);
    }
    let stated = by_verbs.iter().filter(|(verbs, _)| !verbs.is_empty());
    let mut clauses: Vec<String> =
        stated.map(|(verbs, labels)| format!("{} {}", list(verbs), list(labels))).collect();
    let mut by_parts: IndexMap<Vec<String>, Vec<&str>> = IndexMap::new();
    for subject in subjects {
        by_parts.entry(subject.parts()).or_default().push(&subject.label);
    }
    for (parts, labels) in by_parts.iter().filter(|(parts, _)| !parts.is_empty()) {
        let (parts, labels) = (list(parts), list(labels));
        clauses.push(match subjects {
            [only] if !only.verbs().is_empty() => {
                format!("{verb_for_parts} {} {parts}", possessive(&labels))
            }
            _ => format!("{verb_for_parts} the {parts} of {labels}"),
        });
    }
    clauses
}

fn possessive(label: &str) -> &'static str {
    if label.rsplit(' ').next().is_some_and(crate::infer::is_plural) { "their" } else { "its" }
}

pub(super) fn returns(card: &Card<'_>) -> String {
    let fields = match card.subjects.as_slice() {
        [only] if card.shelf.access == Access::Read => telling_fields(only),
        _ => None,
    };
    fields.unwrap_or_else(|| {
        let only_searches = card.subjects.iter().all(|subject| subject.group.is_search());
        let phrase = match card.shelf.access {
            Access::Read if only_searches => "a page of matches",
            Access::Read => "a record or a list",
            Access::Write => "the resulting record",
            Access::Delete => "the outcome",
        };
        phrase.to_owned()
    })
}

fn telling_fields(subject: &Subject<'_>) -> Option<String> {
    let get = subject.own_actions().find(|action| action.deed.verb == "get")?;
    let fields = &get.lead.operation.response.fields;
    let telling: Vec<&str> = TELLING_FIELDS
        .into_iter()
        .filter(|name| fields.iter().any(|field| field == name))
        .take(4)
        .collect();
    (telling.len() > 1).then(|| format!("{} with {} and more", subject.label, telling.join(", ")))
}
