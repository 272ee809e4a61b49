//! Shows what hosts do with a surface, by driving a real server against a stand-in API.

mod calls;
mod lost_reply;
mod sample;
mod sandbox;
mod stand_in;

use serde::Serialize;
use serde_json::Value;
use toolfold_runtime::Call;
use toolfold_runtime::surface::{Effect, Endpoint, Listing, Surface, Tool};

pub(crate) use lost_reply::{Loss, Play};
pub(crate) use stand_in::Exchange;

use crate::diagnostic::{Diagnostic, Result};
use crate::fold::{self, providers};
use calls::{Calls, ValidCall};
use sandbox::Sandbox;

const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub(crate) struct Trace {
    pub version: u32,
    pub hops: Hops,
    pub scenes: Vec<Scenario>,
    /// The kinds of call for which the surface has no action that takes made-up arguments.
    pub skipped: Vec<&'static str>,
}

/// One call, as each party sees it.
#[derive(Debug, Serialize)]
pub(crate) struct Hops {
    pub tools: usize,
    pub tokens: usize,
    /// The called tool's entry in `tools/list`.
    pub listing: Listing,
    /// What a host hands on to the model's provider.
    pub forwarded: Value,
    pub call: Call,
    pub http: Vec<Exchange>,
    /// The result of `tools/call`.
    pub result: Value,
}

/// One call, made by each host with each way of losing its reply.
#[derive(Debug, Serialize)]
pub(crate) struct Scenario {
    pub kind: &'static str,
    pub operation: Endpoint,
    pub call: Call,
    pub plays: Vec<Play>,
}

/// Follows `call`, or else one that it makes up, and then plays the hosts.
pub(crate) fn trace(surface: Surface, call: Option<Call>) -> Result<Trace> {
    let calls = Calls::of(&surface);
    let followed = call.map_or_else(|| calls.any(), |call| calls.given(call))?;
    let sandbox = Sandbox::new(&surface)?;
    let hops = hops(&sandbox, &followed)?;
    let (mut scenes, mut skipped) = (Vec::new(), Vec::new());
    for effect in [Effect::Read, Effect::Create, Effect::Delete] {
        let kind = effect.as_str();
        match calls.with(effect) {
            Some(valid) => scenes.push(Scenario {
                kind,
                plays: lost_reply::play_all(&sandbox, &valid)?,
                operation: valid.operation.endpoint.clone(),
                call: valid.call,
            }),
            None => skipped.push(kind),
        }
    }
    Ok(Trace { version: VERSION, hops, scenes, skipped })
}

fn hops(sandbox: &Sandbox, valid: &ValidCall<'_>) -> Result<Hops> {
    let mut server = sandbox.start(valid.operation, false)?;
    let as_tool = |listing: &Listing| Tool { listing: listing.clone(), actions: Vec::new() };
    let tools: Vec<Tool> = server.listings.iter().map(as_tool).collect();
    let listing = server.listing(&valid.call.tool)?.clone();
    Ok(Hops {
        tools: tools.len(),
        tokens: fold::listing_tokens(&tools),
        forwarded: providers::openai(&[as_tool(&listing)])[0].take(),
        listing,
        call: valid.call.clone(),
        result: server.call(&valid.call)?,
        http: server.api.log().exchanges(),
    })
}

fn cannot(what: &str, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("trace", format!("cannot {what}: {why}"))
}
