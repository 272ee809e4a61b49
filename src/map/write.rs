//! Writes a map for people to read, with everything in its shortest form.

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolfold_runtime::surface::{FailureRule, HeaderSource, Paging};

use super::yaml::{self, Entry, Node};
use super::{
    Action, ArgumentSettings, Exclude, Map, Pattern, Pin, Placement, Settings, Tool, VERSION,
    duration,
};

const INTRODUCTION: &str = "\
# How toolfold folds this API into tools. The file is yours: rename, move and describe freely.
#
#   toolfold inspect   shows what a model will see, and what it costs
#   toolfold check     lints it
#   toolfold sync      follows a changed spec, and keeps your edits and comments
#
# An action is an operation, a list of them (picked by the arguments given), or a long form:
#
#   cancel:
#     operation: POST /orders/{id}/cancel
#     effect: delete
#     arguments: {id: {name: order_id}, force: {pin: false}}
";

/// The text of a new map file.
pub fn write(map: &Map) -> String {
    format!("{INTRODUCTION}\n{}", yaml::block(&entries(map), 0))
}

pub fn entries(map: &Map) -> Vec<Entry> {
    let mut entries = preamble(map);
    let tools = (map.tools.iter().enumerate()).map(|(index, each)| tool(each).apart(index > 0));
    entries.extend(
        [
            ("tools", "Listed for the model on every turn.", tools.collect()),
            (
                "on_demand",
                "Found with list_capabilities, at no cost until then. `named: true` lists just the name.",
                map.on_demand.iter().map(action).collect(),
            ),
            (
                "exclude",
                "Out of the model's reach, each with the reason.",
                map.exclude.iter().map(exclusion).collect::<Vec<_>>(),
            ),
        ]
        .into_iter()
        .filter(|(_, _, entries)| !entries.is_empty())
        .map(|(key, about, entries)| {
            Entry::new(key, Node::Mapping(entries)).comment(about).apart(true)
        }),
    );
    entries
}

fn preamble(map: &Map) -> Vec<Entry> {
    let headers = map.headers.iter().map(|(name, source)| match source {
        HeaderSource::Value(value) => Entry::inline(name, value.as_str()),
        HeaderSource::Env(variable) => Entry::inline(name, json!({"env": variable})),
    });
    let budget = json!({"tools": map.budget.max_tools, "tokens": map.budget.max_tokens});
    present([
        Some(Entry::inline("version", VERSION)),
        Some(Entry::inline("spec", map.spec.as_str())),
        list("overlays", &map.overlays),
        optional("name", &map.name),
        optional("env_prefix", &map.env_prefix),
        optional("base_url", &map.base_url),
        optional("instructions", &map.instructions),
        mapping("headers", headers.collect()),
        Some(Entry::inline("budget", budget)),
        (map.operation_aliases).then(|| Entry::inline("operation_aliases", true)),
        mapping("defaults", settings(&map.defaults)),
    ])
}

fn tool(tool: &Tool) -> Entry {
    let not_for =
        (tool.not_for.iter()).map(|(name, purpose)| Entry::inline(name, purpose.as_str()));
    let mut entries = present([
        optional("title", &tool.title),
        optional("description", &tool.description),
        mapping("not_for", not_for.collect()),
        optional("returns", &tool.returns),
        list("aliases", &tool.aliases),
    ]);
    entries.extend(settings(&tool.settings));
    entries.extend(mapping("actions", tool.actions.iter().map(action).collect()));
    Entry::new(&tool.name, Node::Mapping(entries))
}

fn action(action: &Action) -> Entry {
    let (mut entries, own_settings) = operations(action);
    entries.extend(present([
        optional("description", &action.description),
        optional("area", &action.area),
        action.named.then(|| Entry::inline("named", true)),
        (!action.keywords.is_empty()).then(|| Entry::inline("keywords", action.keywords.clone())),
        list("aliases", &action.aliases),
    ]));
    entries.extend(settings(own_settings));
    let value = match entries.as_slice() {
        [only] => only.value.clone(),
        // A map may have hundreds of these.
        [_, rest @ ..] if rest.iter().all(|it| ["named", "keywords"].contains(&&*it.key)) => {
            Node::Mapping(entries).on_one_line_after(&action.name)
        }
        _ => Node::Mapping(entries),
    };
    Entry {
        comments: action.placements.iter().filter_map(|placed| review(action, placed)).collect(),
        ..Entry::new(&action.name, value)
    }
}

fn exclusion(exclude: &Exclude) -> Entry {
    let except: Vec<String> = exclude.except.iter().map(Pattern::to_string).collect();
    let (pattern, reason) = (exclude.pattern.to_string(), exclude.reason.as_str());
    match list("except", &except) {
        Some(except) => {
            Entry::new(pattern, Node::Mapping(vec![Entry::inline("reason", reason), except]))
        }
        None => Entry::inline(pattern, reason),
    }
}

/// The entries that say what an action runs, and the settings to write beside them.
fn operations(action: &Action) -> (Vec<Entry>, &Settings) {
    let unset = Settings::default();
    let operation = |only: &Placement| vec![Entry::inline("operation", only.endpoint.to_string())];
    match (&action.by, action.placements.as_slice()) {
        (Some(by), placements) => {
            let entries = vec![Entry::inline("by", by.as_str()), cases(placements)];
            (entries, &action.settings)
        }
        (None, [only]) if only.aliases.is_empty() && only.settings == unset => {
            (operation(only), &action.settings)
        }
        (None, [only]) if only.aliases.is_empty() && action.settings == unset => {
            (operation(only), &only.settings)
        }
        (None, placements) => {
            let listed = Node::List(placements.iter().map(placement).collect());
            (vec![Entry::new("operations", listed)], &action.settings)
        }
    }
}

fn cases(placements: &[Placement]) -> Entry {
    let mut cases: IndexMap<&str, Vec<Node>> = IndexMap::new();
    for placed in placements {
        let case = placed.case.as_deref().unwrap_or_default();
        cases.entry(case).or_default().push(placement(placed));
    }
    let entries = cases.into_iter().map(|(case, nodes)| match nodes.as_slice() {
        [only] => Entry::new(case, only.clone()),
        _ => Entry::new(case, Node::List(nodes)),
    });
    Entry::new("cases", Node::Mapping(entries.collect()))
}

fn placement(placement: &Placement) -> Node {
    let endpoint = placement.endpoint.to_string();
    let mut entries = Vec::from_iter(list("aliases", &placement.aliases));
    entries.extend(settings(&placement.settings));
    if entries.is_empty() {
        return Node::Inline(endpoint.into());
    }
    entries.insert(0, Entry::inline("operation", endpoint));
    Node::Mapping(entries)
}

fn review(action: &Action, placement: &Placement) -> Option<String> {
    let doubt = placement.review.as_ref()?;
    Some(match action.placements.len() {
        1 => format!("review: {doubt}"),
        _ => format!("review: {}: {doubt}", placement.endpoint),
    })
}

fn settings(settings: &Settings) -> Vec<Entry> {
    let key_slot = (settings.idempotency_key.as_ref())
        .map(|slot| format!("{}:{}", slot.place.label(), slot.name));
    let arguments = (settings.arguments.iter()).map(|(key, each)| argument(key, each));
    present([
        optional("effect", &settings.effect.map(|effect| effect.as_str())),
        optional("convergent", &settings.convergent),
        optional("idempotency_key", &key_slot),
        optional("key_window", &settings.key_window.map(duration::spell)),
        optional("window", &settings.done_window.map(duration::spell)),
        optional("unknown_window", &settings.unknown_window.map(duration::spell)),
        optional("fields", &settings.fields),
        optional("max_bytes", &settings.max_bytes),
        optional("paging", &settings.paging.as_ref().map(paging)),
        optional("failure", &settings.failure.as_ref().map(failure)),
        optional("listed", &settings.listed),
        mapping("arguments", arguments.collect()),
    ])
}

fn paging(paging: &Paging) -> Value {
    let style = paging.style;
    if *paging == (Paging { style, ..Paging::default() }) { json!(style) } else { json!(paging) }
}

fn failure(rule: &FailureRule) -> Value {
    let stored = json!(rule);
    stored.get("when").unwrap_or(&stored).clone()
}

fn argument(key: &str, argument: &ArgumentSettings) -> Entry {
    let entries = present([
        optional("name", &argument.name),
        optional("description", &argument.description),
        optional("default", &argument.default),
        optional("enum", &argument.values),
        optional("hide", &argument.hide),
        argument.pin.as_ref().map(|pin| match pin {
            Pin::Value(value) => Entry::inline("pin", value.clone()),
            Pin::Env(variable) => Entry::inline("pin_env", variable.as_str()),
        }),
        optional("listed", &argument.listed),
        optional("slashes", &argument.slashes),
    ]);
    Entry::new(key, Node::fitted(Node::Mapping(entries).to_value()))
}

fn present<const N: usize>(entries: [Option<Entry>; N]) -> Vec<Entry> {
    entries.into_iter().flatten().collect()
}

fn optional(key: &str, value: &Option<impl Clone + Into<Value>>) -> Option<Entry> {
    Some(Entry::new(key, Node::fitted(value.clone()?.into())))
}

fn list(key: &str, items: &[String]) -> Option<Entry> {
    (!items.is_empty()).then(|| Entry::new(key, Node::fitted(items.into())))
}

fn mapping(key: &str, entries: Vec<Entry>) -> Option<Entry> {
    (!entries.is_empty()).then(|| Entry::new(key, Node::Mapping(entries)))
}
