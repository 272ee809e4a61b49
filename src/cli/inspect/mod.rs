//! `toolfold inspect`: what a model will see, and what it costs.

mod table;

use serde_json::{Value, json};
use toolfold_runtime::surface::Surface;
use toolfold_runtime::tooling;

use super::{SourceArgs, term};
use crate::diagnostic::Result;
use crate::fold::{self, providers};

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
        Format::Text => term::out(table::render(surface, project.map.budget, args.full)),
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
