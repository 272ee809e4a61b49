//! A surface as text for a terminal.

use serde_json::Value;
use toolfold_runtime::surface::{Action, Builtin, Effect, Surface, Tool};

use crate::cli::term::{BOLD, CYAN, DIM, GREEN, RED, YELLOW, plain};
use crate::fold;
use crate::map::Budget;
use crate::text::wrap::wrap;

const WIDTH: usize = 100;
const EFFECT_WIDTH: usize = "create, update".len();

pub(super) fn render(surface: &Surface, budget: Budget, full: bool) -> String {
    let service = &surface.service;
    let mut lines = vec![
        format!("{BOLD}{}{BOLD:#} {}", plain(&service.title), plain(&service.version)),
        String::new(),
    ];
    lines.extend(table(surface));
    lines.push(String::new());
    lines.extend(totals(surface, budget));
    if full {
        lines.extend(surface.tools.iter().flat_map(in_full));
        lines.extend(section("On demand", surface.on_demand.iter().flat_map(routes)));
        let excluded = surface
            .excluded
            .iter()
            .map(|gone| plain(&format!("{}: {}", gone.operation, gone.reason)));
        lines.extend(section("Excluded", excluded));
    } else {
        lines.push(format!("{DIM}Add --full for descriptions, arguments and routes.{DIM:#}"));
    }
    lines.join("\n")
}

fn table(surface: &Surface) -> Vec<String> {
    let width = surface.tools.iter().map(|tool| tool.name().len()).fold("TOOL".len(), usize::max);
    let indent = width + EFFECT_WIDTH + "  ".len() * 3 + "TOKENS".len();
    let mut lines =
        vec![format!("{DIM}{:width$}  {:EFFECT_WIDTH$}  TOKENS  ACTIONS{DIM:#}", "TOOL", "EFFECT")];
    for tool in &surface.tools {
        let hints = tool.listing.annotations;
        let style = match (hints.read_only_hint, hints.destructive_hint) {
            (true, _) => GREEN,
            (_, true) => RED,
            _ => YELLOW,
        };
        let (name, effects, tokens) =
            (tool.name(), effects(tool), fold::listing_tokens(std::slice::from_ref(tool)));
        let actions = wrap(&actions(tool, surface), WIDTH.saturating_sub(indent).max(30))
            .join(&format!("\n{:indent$}", ""));
        lines.push(format!("{BOLD}{name:width$}{BOLD:#}  {style}{effects:EFFECT_WIDTH$}{style:#}  {tokens:>6}  {actions}"));
    }
    lines
}

fn effects(tool: &Tool) -> String {
    let holds = |effect: &Effect| match tool.builtin() {
        Some(Builtin::Dispatch(access)) => effect.access() == access,
        Some(_) => *effect == Effect::Read,
        None => (tool.actions.iter().flat_map(|action| &action.operations))
            .any(|operation| operation.effect == *effect),
    };
    Effect::ALL.into_iter().filter(holds).map(Effect::as_str).collect::<Vec<_>>().join(", ")
}

fn actions(tool: &Tool, surface: &Surface) -> String {
    match tool.builtin() {
        Some(Builtin::Dispatch(access)) => {
            let count =
                surface.on_demand.iter().filter(|action| action.effect.access() == access).count();
            format!("(built in; runs {count} on demand)")
        }
        Some(_) => "(built in)".into(),
        None => {
            tool.actions.iter().map(|action| action.name.as_str()).collect::<Vec<_>>().join(", ")
        }
    }
}

fn totals(surface: &Surface, budget: Budget) -> [String; 2] {
    let count = |is_resident: bool| -> usize {
        let actions = surface.actions().filter(|(tool, _)| tool.is_some() == is_resident);
        actions.map(|(_, action)| action.operations.len()).sum()
    };
    let (tools, tokens) = (surface.tools.len(), fold::listing_tokens(&surface.tools));
    [
        format!(
            "Listing:    {BOLD}{tools} tools, about {tokens} tokens{BOLD:#} (budget: {} and {})",
            budget.max_tools, budget.max_tokens
        ),
        format!(
            "Operations: {} resident, {} on demand, {} excluded",
            count(true),
            count(false),
            surface.excluded.len()
        ),
    ]
}

fn in_full(tool: &Tool) -> Vec<String> {
    let description =
        tool.listing.description.lines().flat_map(|line| wrap(&plain(line), WIDTH - 2));
    let properties = tool.listing.input_schema["properties"].as_object().into_iter().flatten();
    let arguments = properties.map(|(name, schema)| {
        let note = plain(schema["description"].as_str().unwrap_or_default());
        format!("{CYAN}{name}{CYAN:#} {DIM}{}{DIM:#} {note}", plain(&shape(schema)))
            .trim_end()
            .to_owned()
    });
    let parts: [Vec<String>; 3] = [
        description.collect(),
        arguments.collect(),
        tool.actions.iter().flat_map(routes).collect(),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    section(tool.name(), parts.join(&String::new()))
}

/// A listed schema in brief: `open|closed`, `[string]`, `{city, street}`.
fn shape(schema: &Value) -> String {
    let joined = |parts: Vec<String>, separator| parts.join(separator);
    match (
        schema["enum"].as_array().or(schema["anyOf"].as_array()),
        schema["properties"].as_object(),
    ) {
        (Some(choices), _) => joined(choices.iter().map(shape).collect(), "|"),
        (_, Some(fields)) => format!("{{{}}}", joined(fields.keys().cloned().collect(), ", ")),
        _ if schema["type"] == "array" => format!("[{}]", shape(&schema["items"])),
        _ => schema.as_str().or(schema["type"].as_str()).unwrap_or("any").to_owned(),
    }
}

fn routes(action: &Action) -> impl Iterator<Item = String> {
    (action.operations.iter()).map(|operation| {
        format!("{} {DIM}→ {}{DIM:#}", action.name, plain(&operation.endpoint.to_string()))
    })
}

fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> =
        lines.into_iter().map(|line| format!("  {line}").trim_end().to_owned()).collect();
    if !lines.is_empty() {
        lines.insert(0, format!("\n{BOLD}{heading}{BOLD:#}"));
    }
    lines
}
