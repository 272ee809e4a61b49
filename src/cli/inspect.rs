//! `toolfold inspect`: what a model will see, and what it costs.

use itertools::Itertools;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Action, Builtin, Effect, Surface, Tool};
use toolfold_runtime::tooling;

use super::layout::columns;
use super::term::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, plain};
use super::{SourceArgs, summary};
use crate::diagnostic::Result;
use crate::fold::{self, providers};
use crate::map::Budget;
use crate::text::wrap::wrap;

const WIDTH: usize = 100;
/// What the table takes of it, but for the tools' names and their actions.
const FIXED_WIDTH: usize = "  create, update  TOKENS  ".len();

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolfold inspect openapi.yaml
  toolfold inspect toolfold.yaml --full
  toolfold inspect toolfold.yaml --format anthropic > tools.json")]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// How to print the tools
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Follow the table with every description, argument and route
    #[arg(long)]
    full: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A table with token costs
    #[default]
    Text,
    /// The MCP listing, its tokens, and the call that reaches each operation
    Json,
    /// The `tools` of Anthropic's Messages API
    Anthropic,
    /// The `tools` of OpenAI's Chat Completions API
    Openai,
    /// The `tools` of OpenAI's Responses API
    OpenaiResponses,
    /// The `tools` of Gemini's generateContent
    Gemini,
}

pub fn run(args: Args) -> Result<()> {
    let project = args.source.load()?;
    let surface = &project.surface;
    match args.format {
        Format::Text => term::out(text(surface, project.map.budget, args.full)),
        Format::Json => term::json(&report(surface)),
        Format::Anthropic => term::json(&providers::anthropic(&surface.tools)),
        Format::Openai => term::json(&providers::openai(&surface.tools)),
        Format::OpenaiResponses => term::json(&providers::openai_responses(&surface.tools)),
        Format::Gemini => term::json(&providers::gemini(&surface.tools)),
    }
}

fn report(surface: &Surface) -> Value {
    json!({
        "tools": surface.tools.iter().map(|tool| &tool.listing).collect::<Vec<_>>(),
        "tokens": fold::listing_tokens(&surface.tools),
        "routes": tooling::routes(surface),
        "excluded": surface.excluded,
    })
}

fn text(surface: &Surface, budget: Budget, full: bool) -> String {
    let service = &surface.service;
    let (tools, tokens) = (surface.tools.len(), fold::listing_tokens(&surface.tools));
    let [resident, on_demand, excluded] = summary::operations(surface);
    let mut lines = vec![
        format!("{BOLD}{}{BOLD:#} {}\n", plain(&service.title), plain(&service.version)),
        table(surface),
        format!(
            "\nListing:    {BOLD}{tools} tools, about {tokens} tokens{BOLD:#} (budget: {} and {})",
            budget.max_tools, budget.max_tokens
        ),
        format!("Operations: {resident} resident, {on_demand} on demand, {excluded} excluded"),
    ];
    if full {
        lines.extend(surface.tools.iter().flat_map(in_full));
        lines.extend(section("On demand", surface.on_demand.iter().flat_map(routes)));
        let excluded = surface.excluded.iter().map(|it| format!("{}: {}", it.operation, it.reason));
        lines.extend(section("Excluded", excluded.map(plain)));
    } else {
        lines.push(format!("{DIM}Add --full for descriptions, arguments and routes.{DIM:#}"));
    }
    lines.join("\n")
}

fn table(surface: &Surface) -> String {
    let names = surface.tools.iter().map(|tool| tool.name().len()).max().unwrap_or(0);
    let room = WIDTH.saturating_sub(names + FIXED_WIDTH).max(30);
    let rows = surface.tools.iter().map(|tool| {
        let hints = tool.listing.annotations;
        let style = match (hints.read_only_hint, hints.destructive_hint) {
            (true, _) => GREEN,
            (_, true) => RED,
            _ => YELLOW,
        };
        let (name, effects) = (tool.name(), effects(tool));
        let tokens = fold::listing_tokens(std::slice::from_ref(tool));
        let actions = wrap(&actions(tool, surface), room).join("\n\t\t\t");
        format!("{BOLD}{name}{BOLD:#}\t{style}{effects}{style:#}\t{tokens:>6}\t{actions}")
    });
    columns([format!("{DIM}TOOL\tEFFECT\tTOKENS\tACTIONS{DIM:#}")].into_iter().chain(rows))
}

fn effects(tool: &Tool) -> String {
    let holds = |effect: &Effect| match tool.builtin() {
        Some(Builtin::Dispatch(access)) => effect.access() == access,
        Some(_) => *effect == Effect::Read,
        None => (tool.actions.iter().flat_map(|action| &action.operations))
            .any(|operation| operation.effect == *effect),
    };
    Effect::ALL.into_iter().filter(holds).map(Effect::as_str).join(", ")
}

fn actions(tool: &Tool, surface: &Surface) -> String {
    match tool.builtin() {
        Some(Builtin::Dispatch(access)) => {
            let run = surface.on_demand.iter().filter(|it| it.effect.access() == access);
            format!("(built in; runs {} on demand)", run.count())
        }
        Some(_) => "(built in)".into(),
        None => tool.actions.iter().map(|action| &action.name).join(", "),
    }
}

fn in_full(tool: &Tool) -> Vec<String> {
    let description =
        tool.listing.description.lines().flat_map(|line| wrap(&plain(line), WIDTH - 2));
    let properties = tool.listing.input_schema["properties"].as_object().into_iter().flatten();
    let arguments = properties.map(|(name, schema)| {
        let note = plain(schema["description"].as_str().unwrap_or_default());
        format!("{CYAN}{name}{CYAN:#} {DIM}{}{DIM:#} {note}", plain(shape(schema)))
    });
    let routes = tool.actions.iter().flat_map(routes);
    let mut parts = vec![description.collect_vec(), arguments.collect(), routes.collect()];
    parts.retain(|part| !part.is_empty());
    section(tool.name(), parts.join(&String::new()))
}

/// A listed schema in brief: `open|closed`, `[string]`, `{city, street}`.
fn shape(schema: &Value) -> String {
    let choices = schema["enum"].as_array().or(schema["anyOf"].as_array());
    match (choices, schema["properties"].as_object()) {
        (Some(choices), _) => choices.iter().map(shape).join("|"),
        (_, Some(fields)) => format!("{{{}}}", fields.keys().join(", ")),
        _ if schema["type"] == "array" => format!("[{}]", shape(&schema["items"])),
        _ => schema.as_str().or(schema["type"].as_str()).unwrap_or("any").to_owned(),
    }
}

fn routes(action: &Action) -> impl Iterator<Item = String> {
    let steps = action.steps().iter().map(|it| format!("{}: {}", it.name, it.operation.endpoint));
    let own = action.operations.iter().map(|it| &it.endpoint).filter(|it| !it.is_job());
    (own.map(ToString::to_string).chain(steps))
        .map(|route| format!("{} {DIM}→ {}{DIM:#}", action.name, plain(route)))
}

fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> =
        lines.into_iter().map(|line| format!("  {line}").trim_end().to_owned()).collect();
    if !lines.is_empty() {
        lines.insert(0, format!("\n{BOLD}{heading}{BOLD:#}"));
    }
    lines
}
