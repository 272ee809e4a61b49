//! The audit log: one line of JSON for each call, with no argument values and no secrets.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::common::ids;
use crate::model::catalog::Target;
use crate::model::surface::Endpoint;
use crate::{Caller, Effect};

const VERSION: u32 = 1;

/// What became of one call.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Record {
    pub issuer: String,
    pub subject: String,
    /// As the call named it; empty for a name that the server does not know.
    pub tool: String,
    pub action: Option<String>,
    /// The step of the job that `action` names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub operation: Option<Endpoint>,
    pub effect: Option<Effect>,
    /// `allow`, `deny`, `ask`, `confirmed`, `unconfirmed`, or `none` if it never came to policy.
    pub decision: &'static str,
    /// `ok`, an error code, `input_required`, `unknown_tool`, `cancelled` or `fault`.
    pub outcome: &'static str,
    pub replayed: bool,
    /// Whether the API has said yes, whatever became of its reply.
    #[serde(skip)]
    pub has_succeeded: bool,
    /// Whether a hook or a job made the call, not the client.
    pub nested: bool,
    /// The size of the answer's text.
    pub result_bytes: usize,
    #[serde(rename = "duration_ms", serialize_with = "milliseconds")]
    pub duration: Duration,
}

impl Record {
    pub fn open(caller: &Caller, tool: &str) -> Self {
        Self {
            issuer: caller.issuer.clone(),
            subject: caller.subject.clone(),
            tool: tool.to_owned(),
            decision: "none",
            ..Self::default()
        }
    }

    pub fn concerns(&mut self, target: &Target) {
        self.action = Some(target.catalog.full_name(target.job.unwrap_or(target.entry)));
        self.operation = Some(target.operation.endpoint.clone());
        self.effect = Some(target.operation.effect);
    }
}

pub(crate) struct AuditLog {
    file: File,
    run: String,
}

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: String,
    run: &'a str,
    #[serde(flatten)]
    record: &'a Record,
}

impl AuditLog {
    /// Lines carry `run`, or else an identifier that is new for this process.
    pub fn open(path: &Path, run: Option<String>) -> Result<Self, String> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = (options.create(true).append(true).open(path))
            .map_err(|error| format!("--audit {} cannot be written: {error}", path.display()))?;
        let run = run.unwrap_or_else(ids::random_id);
        Ok(Self { file, run })
    }

    /// A line is appended in one write, so several processes can share a file.
    pub fn append(&self, record: &Record) {
        let time = format!("{:.6}", jiff::Timestamp::now());
        let line = Line { version: VERSION, time, run: &self.run, record };
        let written = (serde_json::to_string(&line).map_err(std::io::Error::from))
            .and_then(|text| (&self.file).write_all((text + "\n").as_bytes()));
        if let Err(error) = written {
            tracing::error!(?record, "the audit log cannot be written: {error}");
        }
    }
}

fn milliseconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_micros() as f64 / 1000.0)
}
