//! Finds free strings whose description lists the values that an `enum` should.

use std::collections::HashSet;

use toolfold_runtime::surface::Argument;

use super::Subject;
use crate::diagnostic::Diagnostic;
use crate::text::prose;

/// What comes just before a list of all the values.
const LEADS: [&str; 8] =
    ["one of", "values are", "values", "options are", "either", "can be", "must be", ":"];
/// What shows that a list is only a sample, or that several values go into one string.
const OPEN_ENDED: [&str; 9] =
    ["e.g", "eg.", "example", "such as", "etc", "separated", "like ", "include", "list of"];

pub(super) fn check_tool(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let listed = &subject.tool.listing.input_schema["properties"];
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for action in &subject.tool.actions {
        let arguments = action.operations.iter().flat_map(|operation| &operation.arguments);
        for argument in arguments
            .filter(|argument| listed.get(&argument.name).is_some() && is_free_string(argument))
        {
            let Some(values) =
                listed_values(&argument.description).filter(|_| seen.insert(&argument.name))
            else {
                continue;
            };
            let message = format!(
                "`{}` of `{}` takes any string, but its description lists the values",
                argument.name,
                subject.name()
            );
            let remedy = format!(
                "narrow it: `arguments: {{{:?}: {{enum: {values:?}}}}}`",
                argument.wire.key()
            );
            let finding = Diagnostic::warning("values-in-description", message).remedy(remedy);
            findings.push(finding.at(subject.action_origin(&action.name)));
        }
    }
    findings
}

fn is_free_string(argument: &Argument) -> bool {
    let is_narrowed = ["enum", "const", "oneOf", "anyOf", "allOf", "pattern"]
        .iter()
        .any(|keyword| argument.schema.get(keyword).is_some());
    argument.is_open() && argument.schema["type"] == "string" && !is_narrowed
}

fn listed_values(description: &str) -> Option<Vec<&str>> {
    prose::split(description).find_map(|sentence| {
        let lower = sentence.to_ascii_lowercase();
        if OPEN_ENDED.iter().any(|sign| lower.contains(sign)) {
            return None;
        }
        let mut starts = LEADS.iter().filter_map(|lead| Some(lower.find(lead)? + lead.len()));
        let led = starts.find_map(|start| single_words(sentence.get(start..)?));
        led.or_else(|| single_words(sentence).filter(|values| values.len() > 2))
    })
}

/// The items of `a, b or c`, if there are several and each is one word.
fn single_words(list: &str) -> Option<Vec<&str>> {
    let items = (list
        .split([',', '|'])
        .flat_map(|part| part.split(" or "))
        .flat_map(|part| part.split(" and ")))
    .map(|item| item.trim_matches([' ', '.', ':', '"', '\'', '(', ')', '[', ']']))
    .filter(|item| !item.is_empty());
    let values: Vec<&str> = items.collect();
    let is_word =
        |value: &&str| value.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (values.len() > 1 && values.iter().all(is_word)).then_some(values)
}
