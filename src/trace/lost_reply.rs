//! Three ways to treat annotations, each put through a lost reply.

use itertools::iproduct;
use serde::Serialize;
use serde_json::Value;
use toolfold_runtime::surface::Hints;

use super::calls::ValidCall;
use super::sandbox::Sandbox;
use crate::diagnostic::Result;

const MAX_CALLS: usize = 3;

/// How a made-up host behaves. Real ones are in `crate::hosts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Habit {
    /// Confirms destructive tools and retries idempotent ones.
    Careful,
    /// Retries everything.
    Eager,
    /// Neither confirms nor retries.
    Bare,
}

/// Where the first reply goes missing, after the API has acted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Loss {
    ServerToHost,
    ApiToServer,
}

#[derive(Debug, Serialize)]
pub(crate) struct Play {
    pub host: Habit,
    pub lost: Loss,
    pub annotations: Hints,
    /// Whether the host asked its user first.
    pub confirmed: bool,
    /// What each call came to: `lost`, `ok`, `replayed` or an error code.
    pub outcomes: Vec<String>,
    /// How many requests reached the API.
    pub requests: usize,
    pub side_effects: usize,
}

pub(super) fn play_all(sandbox: &Sandbox, valid: &ValidCall<'_>) -> Result<Vec<Play>> {
    iproduct!([Loss::ServerToHost, Loss::ApiToServer], [Habit::Careful, Habit::Eager, Habit::Bare])
        .map(|(lost, host)| play(sandbox, valid, host, lost))
        .collect()
}

fn play(sandbox: &Sandbox, valid: &ValidCall<'_>, host: Habit, lost: Loss) -> Result<Play> {
    let mut server = sandbox.start(valid.operation, lost == Loss::ApiToServer)?;
    let hints = server.listing(&valid.call.tool)?.annotations;
    let retries = match host {
        Habit::Careful => hints.idempotent_hint || hints.read_only_hint,
        Habit::Eager => true,
        Habit::Bare => false,
    };
    let mut outcomes = Vec::new();
    for attempt in 0..if retries { MAX_CALLS } else { 1 } {
        let result = server.call(&valid.call)?;
        let is_lost = attempt == 0 && lost == Loss::ServerToHost;
        outcomes.push(if is_lost { "lost" } else { outcome(&result) }.to_owned());
        if !is_lost && result["isError"] != true {
            break;
        }
    }
    let confirmed = host == Habit::Careful && hints.destructive_hint && !hints.read_only_hint;
    let log = server.api.log();
    let (requests, side_effects) = (log.requests.len(), log.changes.len());
    Ok(Play { host, lost, annotations: hints, confirmed, outcomes, requests, side_effects })
}

fn outcome(result: &Value) -> &str {
    let envelope = &result["structuredContent"];
    let success = if envelope["replayed"] == true { "replayed" } else { "ok" };
    envelope["error"].as_str().unwrap_or(success)
}
