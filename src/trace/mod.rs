//! Shows what hosts do with a surface, by driving a real server against a stand-in API.

mod hosts;
mod rig;
mod sample;
mod stand_in;
mod subjects;

use std::path::Path;
use std::process::Command;

use serde::Serialize;
use serde_json::Value;
use toolfold_runtime::Call;
use toolfold_runtime::surface::{Endpoint, Listing, Surface, Tool};

pub(crate) use hosts::{Host, Loss, Play};
pub(crate) use stand_in::Exchange;

use crate::diagnostic::{Diagnostic, Result};
use crate::fold::{self, providers};
use rig::Rig;
use subjects::{Subject, Subjects};

const VERSION: u32 = 1;

/// Makes the command that serves, over stdio, the surface that is stored in a file.
pub(crate) type Launcher<'a> = &'a dyn Fn(&Path) -> Command;

#[derive(Debug, Serialize)]
pub(crate) struct Trace {
    pub version: u32,
    pub hops: Hops,
    pub scenes: Vec<Scene>,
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
pub(crate) struct Scene {
    pub kind: &'static str,
    pub operation: Endpoint,
    pub call: Call,
    pub plays: Vec<Play>,
}

/// Follows `call`, or else one that it makes up, and then plays the hosts.
pub(crate) fn trace(surface: Surface, call: Option<Call>, launcher: Launcher<'_>) -> Result<Trace> {
    let subjects = Subjects::of(&surface);
    let followed = call.map_or_else(|| subjects.any(), |call| subjects.given(call))?;
    let rig = Rig::new(&surface, launcher)?;
    let mut trace = Trace {
        version: VERSION,
        hops: hops(&rig, &followed)?,
        scenes: Vec::new(),
        skipped: Vec::new(),
    };
    for (kind, subject) in subjects.kinds() {
        match subject {
            Some(subject) => trace.scenes.push(Scene {
                kind,
                plays: hosts::play_all(&rig, &subject)?,
                operation: subject.operation.endpoint.clone(),
                call: subject.call,
            }),
            None => trace.skipped.push(kind),
        }
    }
    Ok(trace)
}

fn hops(rig: &Rig<'_>, subject: &Subject<'_>) -> Result<Hops> {
    let mut stage = rig.stage(subject.operation, false)?;
    let as_tool = |listing: &Listing| Tool { listing: listing.clone(), actions: Vec::new() };
    let tools: Vec<Tool> = stage.listings.iter().map(as_tool).collect();
    let listing = stage.listing(&subject.call.tool)?.clone();
    Ok(Hops {
        tools: tools.len(),
        tokens: fold::listing_tokens(&tools),
        forwarded: providers::openai(&[as_tool(&listing)])[0].take(),
        listing,
        call: subject.call.clone(),
        result: stage.call(&subject.call)?,
        http: stage.api.exchanges(),
    })
}

fn broken(what: &str, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("trace", format!("cannot {what}: {why}"))
}
