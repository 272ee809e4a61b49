//! Tools, their actions, and the operations placed in them.

use heck::ToSnakeCase;
use toolfold_runtime::surface::{Builtin, Endpoint};

use super::node::{Fields, Node, explanation};
use super::settings::{argument_name, settings};
use crate::map::names::{is_action_name, is_tool_name};
use crate::map::{Action, Placement, Settings, Tool};

pub const ACTIONS: &str = "each action under its name, as in `get: GET /orders/{id}`";
const OPERATION: &str = "a method and a path, as in `GET /orders`";

pub fn tool(node: &Node) -> Option<Tool> {
    check_tool_name(node, node.key);
    if !node.value.is_object() {
        return node.mismatch("`actions:` beneath it, and each action beneath that");
    }
    node.fields("", |fields| {
        let actions = fields.get("actions");
        let entries = (actions.as_ref().map(|node| node.entries(ACTIONS))).unwrap_or_default();
        let misshapen = actions.is_some_and(|node| !node.value.is_object());
        if entries.is_empty() && !misshapen && !fields.has_slip_for("actions") {
            let message = format!("the tool `{}` has no actions", node.key);
            node.error("missing-key", message, "list some under `actions:`, or remove the tool");
        }
        Some(Tool {
            name: node.key.to_owned(),
            title: fields.text("title"),
            description: fields.text("description"),
            not_for: fields.each("not_for", "`{other_tool: what it is for}`", |entry| {
                Some((entry.key.to_owned(), explanation(entry)?))
            }),
            returns: fields.text("returns"),
            aliases: aliases(fields, check_tool_name),
            settings: settings(fields),
            actions: entries.iter().filter_map(|entry| action(entry, true)).collect(),
            origin: node.origin(),
        })
    })
}

pub fn action(node: &Node, is_resident: bool) -> Option<Action> {
    check_name(node, node.key, "an action", is_action_name);
    let bare = Action { name: node.key.to_owned(), origin: node.origin(), ..Action::default() };
    if !node.value.is_object() {
        let placements = placements(node, None);
        return Some(Action { placements, ..bare });
    }
    node.fields("", |fields| {
        let (by, placements) = operations(node, fields);
        Some(Action {
            description: fields.text("description"),
            area: fields.text("area"),
            named: fields.take("named").is_some_and(|flag| named(&flag, is_resident)),
            keywords: fields.get("keywords").map(|list| list.texts()).unwrap_or_default(),
            aliases: aliases(fields, check_action_alias),
            by,
            settings: settings(fields),
            placements,
            ..bare
        })
    })
}

fn named(flag: &Node, is_resident: bool) -> bool {
    let is_named = flag.flag() == Some(true);
    if is_named && is_resident {
        let message = "`named` is for actions on demand; a tool lists its actions in full";
        flag.error("invalid-action", message, "remove it, or move the action to `on_demand`");
    }
    is_named
}

/// The second enum, if any, and the operations of an action in the long form.
fn operations(action: &Node, fields: &mut Fields) -> (Option<String>, Vec<Placement>) {
    let given = (fields.take("operation"), fields.take("operations"));
    match (given, fields.take("by"), fields.take("cases")) {
        ((Some(listed), None) | (None, Some(listed)), None, None) => {
            (None, placements(&listed, None))
        }
        ((None, None), Some(by), Some(cases)) => {
            const CASES: &str = "each value with its operation, as in `csv: GET /orders.csv`";
            if cases.value.as_object().is_none_or(|cases| cases.is_empty()) {
                return cases.mismatch(CASES).unwrap_or_default();
            }
            let entries = cases.entries(CASES);
            let placed = (entries.iter()).flat_map(|case| placements(case, Some(case.key)));
            (argument_name(&by), placed.collect())
        }
        _ => {
            if !["operation", "cases", "by"].iter().any(|key| fields.has_slip_for(key)) {
                let message =
                    format!("the action `{}` must say what it runs, in one way", action.key);
                let remedy = "give it `operation`, or `operations`, or both `by` and `cases`";
                action.error("invalid-action", message, remedy);
            }
            (None, Vec::new())
        }
    }
}

/// One operation, or a list of them.
fn placements(node: &Node, case: Option<&str>) -> Vec<Placement> {
    let items = node.items();
    if items.is_empty() {
        let message = format!("`{}` names no operation", node.key);
        node.error("invalid-action", message, format!("write {OPERATION}"));
    }
    items.iter().filter_map(|item| placement(item, case)).collect()
}

fn placement(node: &Node, case: Option<&str>) -> Option<Placement> {
    let (operation, aliases, settings) = if node.value.is_object() {
        node.fields("", |fields| {
            let operation = fields.take("operation");
            if operation.is_none() && !fields.has_slip_for("operation") {
                let message = format!("an entry of `{}` names no operation", node.key);
                node.error("missing-key", message, format!("add `operation:` with {OPERATION}"));
            }
            (operation, aliases(fields, check_tool_name), settings(fields))
        })
    } else {
        (Some(node.clone()), Vec::new(), Settings::default())
    };
    let operation = operation?;
    Some(Placement {
        endpoint: operation.parsed(OPERATION, endpoint)?,
        case: case.map(str::to_owned),
        aliases,
        settings,
        review: None,
        origin: operation.origin(),
    })
}

fn endpoint(text: &str) -> Option<Endpoint> {
    let endpoint: Endpoint = text.parse().ok()?;
    (!endpoint.method.contains('/')).then_some(endpoint)
}

fn aliases(fields: &mut Fields, check: fn(&Node, &str)) -> Vec<String> {
    let items = fields.get("aliases").map(|list| list.items());
    let checked = |item: &Node| item.text().inspect(|alias| check(item, alias));
    items.iter().flatten().filter_map(checked).collect()
}

fn check_tool_name(node: &Node, name: &str) {
    if Builtin::named(name).is_some() {
        let message = format!("`{name}` is the name of a built-in tool");
        node.error("reserved-name", message, "choose another name");
    }
    check_name(node, name, "a tool", is_tool_name);
}

fn check_action_alias(node: &Node, alias: &str) {
    let (tool, action) = alias.split_once('.').unwrap_or(("", alias));
    // A dispatcher's name marks what the action was called while it was on demand.
    let was_on_demand = matches!(Builtin::named(tool), Some(Builtin::Dispatch(_)));
    if alias.contains('.') && (action.is_empty() || !was_on_demand) {
        check_tool_name(node, tool);
    }
    if !action.is_empty() || tool.is_empty() {
        check_name(node, action, "an action", is_action_name);
    }
}

fn check_name(node: &Node, name: &str, what: &str, is_valid: fn(&str) -> bool) {
    if is_valid(name) {
        return;
    }
    let mut remedy = "use up to 64 letters, digits, `_` and `-`".to_owned();
    let plain = name.to_snake_case();
    if is_valid(&plain) {
        remedy += &format!(", as in `{plain}`");
    }
    node.error("invalid-name", format!("`{name}` cannot be the name of {what}"), remedy);
}
