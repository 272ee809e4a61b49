//! Finds free strings whose description lists the values that an `enum` should.

use std::collections::HashSet;

use toolfold_runtime::surface::Argument;
use toolfold_runtime::tooling::sole_type;

use super::Listed;
use crate::diagnostic::Diagnostic;
use crate::text::prose;

/// What comes just before a list of all the values.
const LEADS: [&str; 8] =
    ["one of", "values are", "values", "options are", "either", "can be", "must be", ":"];
/// What shows that a list is only a sample, or that several values go into one string.
const OPEN_ENDED: [&str; 9] =
    ["e.g", "eg.", "example", "such as", "etc", "separated", "like ", "include", "list of"];

pub(super) fn check_tool(Listed { name: tool_name, tool, plan }: &Listed) -> Vec<Diagnostic> {
    let listed = &tool.listing.input_schema["properties"];
    let (mut findings, mut seen) = (Vec::new(), HashSet::new());
    for action in &tool.actions {
        let plan = plan.iter().flat_map(|it| &it.actions).find(|it| it.name == action.name);
        for argument in action.operations.iter().flat_map(|operation| &operation.arguments) {
            let Argument { name, wire, description, .. } = argument;
            if listed.get(name).is_some()
                && is_free_string(argument)
                && let Some(values) = listed_values(description)
                && seen.insert(name)
            {
                let message = format!(
                    "`{name}` of `{tool_name}` takes any string, but its description lists the values"
                );
                let key = wire.key();
                let remedy = format!("narrow it: `arguments: {{{key:?}: {{enum: {values:?}}}}}`");
                let finding = Diagnostic::warning("values-in-description", message).remedy(remedy);
                findings.push(finding.at(plan.and_then(|it| it.origin.locate())));
            }
        }
    }
    findings
}

fn is_free_string(argument: &Argument) -> bool {
    let narrowing = ["enum", "const", "oneOf", "anyOf", "allOf", "pattern"];
    let is_narrowed = narrowing.iter().any(|keyword| argument.schema.get(keyword).is_some());
    argument.is_open() && sole_type(&argument.schema) == Some("string") && !is_narrowed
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
    let parts = list.split([',', '|']).flat_map(|it| it.split(" or "));
    let punctuation = [' ', '.', ':', '"', '\'', '(', ')', '[', ']'];
    let items = parts.flat_map(|it| it.split(" and ")).map(|it| it.trim_matches(punctuation));
    let values: Vec<&str> = items.filter(|item| !item.is_empty()).collect();
    let is_word =
        |value: &&str| value.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (values.len() > 1 && values.iter().all(is_word)).then_some(values)
}
