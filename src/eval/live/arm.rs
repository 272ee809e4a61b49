//! One surface in which jobs are played.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};
use toolfold_runtime::Call;
use toolfold_runtime::surface::{ALL_PAGES, EACH, FIELDS, JQ, REPEAT_TOKEN, Surface, Tool};
use toolfold_runtime::tooling::{Outcome, Session, head};

use super::{fingerprint, server};
use crate::diagnostic::Result;
use crate::eval::contender::system_prompt;
use crate::fold;
use crate::model::{Answer, ToolCall};
use crate::project::Project;

/// Where a plain result is cut, as a host would: at about 25,000 tokens.
const PLAIN_CHARS: usize = 100_000;

pub(crate) struct Arm {
    pub(super) name: String,
    /// As the server lists them, so without what a policy denies.
    pub(super) tools: Vec<Tool>,
    pub(super) listing_tokens: usize,
    pub(super) system_prompt: String,
    /// Changes with anything that the surface does.
    pub(super) fingerprint: String,
    pub(super) surface: Surface,
    /// Whether it stands for what other generators make: replies as they come, and no help.
    is_plain: bool,
}

impl Arm {
    pub(crate) fn new(name: &str, surface: Surface, is_plain: bool, url: &str) -> Result<Self> {
        // Listing tools opens no ledger.
        let listings = server::for_model(&surface, url, Path::new(""))?.tools().into_iter();
        let tools: Vec<_> = listings.map(|listing| Tool { listing, actions: Vec::new() }).collect();
        Ok(Self {
            name: name.to_owned(),
            listing_tokens: fold::listing_tokens(&tools),
            system_prompt: system_prompt(&surface),
            fingerprint: fingerprint(&json!([surface, tools, is_plain])),
            tools,
            surface,
            is_plain,
        })
    }

    /// One plain tool for each operation. What the map rules out stays out of a model's reach.
    pub(crate) fn unfolded(project: &Project, url: &str) -> Result<Self> {
        let own = project.surface.actions().flat_map(|(_, action)| &action.operations);
        let served: HashSet<_> = own.map(|it| &it.endpoint).collect();
        let mut surface = fold::unfolded_within(&project.api, &project.map);
        surface.tools.retain(|tool| {
            let mut operations = tool.actions.iter().flat_map(|action| &action.operations);
            operations.all(|it| served.contains(&it.endpoint))
        });
        surface.service = project.surface.service.clone();
        Self::new("unfolded", surface, true, url)
    }

    pub(super) fn may_write(&self, call: &ToolCall) -> bool {
        self.tool(&call.tool).is_some_and(|tool| !tool.listing.annotations.read_only_hint)
    }

    pub(super) async fn answer(&self, session: &Session, call: &ToolCall) -> Answer {
        let call = match self.admit(call) {
            Ok(call) => call,
            Err(text) => return Answer { text, is_error: true },
        };
        let outcome = match self.is_plain {
            true => session.call_raw(call).await,
            false => session.call(call).await,
        };
        match outcome {
            Some(Outcome { is_error, body }) if self.is_plain => {
                Answer { text: plain(&body[if is_error { "message" } else { "data" }]), is_error }
            }
            Some(Outcome { is_error, body }) => Answer { text: body.to_string(), is_error },
            None => Answer { text: "This tool is not available.".into(), is_error: true },
        }
    }

    /// A host calls only what is listed.
    fn admit(&self, call: &ToolCall) -> Result<Call, String> {
        let tool = self.tool(&call.tool).ok_or("There is no such tool.")?;
        let given = call.arguments.as_object().ok_or("The arguments must be one JSON object.")?;
        let schema = &tool.listing.input_schema;
        let is_help =
            |name: &&str| given.contains_key(*name) && schema["properties"].get(name).is_none();
        match [ALL_PAGES, EACH, JQ, FIELDS, REPEAT_TOKEN].into_iter().find(is_help) {
            Some(name) if self.is_plain => Err(format!("There is no argument `{name}`.")),
            _ => Ok(Call::new(&call.tool, call.arguments.clone())),
        }
    }

    fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name() == name)
    }
}

fn plain(reply: &Value) -> String {
    let text = reply.as_str().map_or_else(|| reply.to_string(), str::to_owned);
    match head(&text, PLAIN_CHARS) {
        kept if kept.len() == text.len() => text,
        kept => format!("{kept}\n[Cut: the result has {} bytes.]", text.len()),
    }
}
