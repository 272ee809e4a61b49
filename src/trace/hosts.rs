//! Three ways to treat annotations, each put through a lost reply.

use serde::Serialize;
use serde_json::Value;
use toolfold_runtime::surface::Hints;

use super::rig::Rig;
use super::subjects::Subject;
use crate::diagnostic::Result;

const MAX_CALLS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Host {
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
    pub host: Host,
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

impl Host {
    const ALL: [Self; 3] = [Self::Careful, Self::Eager, Self::Bare];

    fn confirms(self, hints: Hints) -> bool {
        self == Self::Careful && hints.destructive_hint && !hints.read_only_hint
    }

    fn retries(self, hints: Hints) -> bool {
        match self {
            Self::Careful => hints.idempotent_hint || hints.read_only_hint,
            Self::Eager => true,
            Self::Bare => false,
        }
    }
}

pub(super) fn play_all(rig: &Rig<'_>, subject: &Subject<'_>) -> Result<Vec<Play>> {
    let losses = [Loss::ServerToHost, Loss::ApiToServer].into_iter();
    let casts = losses.flat_map(|lost| Host::ALL.map(|host| (host, lost)));
    casts.map(|(host, lost)| play(rig, subject, host, lost)).collect()
}

fn play(rig: &Rig<'_>, subject: &Subject<'_>, host: Host, lost: Loss) -> Result<Play> {
    let mut stage = rig.stage(subject.operation, lost == Loss::ApiToServer)?;
    let annotations = stage.listing(&subject.call.tool)?.annotations;
    let mut outcomes = Vec::new();
    for attempt in 0..if host.retries(annotations) { MAX_CALLS } else { 1 } {
        let result = stage.call(&subject.call)?;
        let is_lost = attempt == 0 && lost == Loss::ServerToHost;
        outcomes.push(if is_lost { "lost" } else { outcome(&result) }.to_owned());
        if !is_lost && result["isError"] != true {
            break;
        }
    }
    Ok(Play {
        host,
        lost,
        annotations,
        confirmed: host.confirms(annotations),
        outcomes,
        requests: stage.api.exchanges().len(),
        side_effects: stage.api.side_effects(),
    })
}

fn outcome(result: &Value) -> &str {
    let envelope = &result["structuredContent"];
    let success = if envelope["replayed"] == true { "replayed" } else { "ok" };
    envelope["error"].as_str().unwrap_or(success)
}
