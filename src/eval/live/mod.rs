//! Measures whether a model finishes jobs against a real API.
//!
//! Each [`Job`] is played in each [`Arm`] as an attempt. An attempt writes every reply and result
//! to its journal, and a later run goes on from there: it never makes a call again to rebuild a
//! conversation, as that would repeat the writes, and get other ids and times.

mod arm;
mod attempt;
mod jobs;
mod journal;
mod judge;
mod report;
mod server;
mod stage;
mod view;

use ring::digest::{SHA256, digest};
use serde_json::Value;
use toolfold_runtime::tooling::hex;

pub(crate) use arm::Arm;
pub(crate) use jobs::read as read_jobs;
pub(crate) use journal::Folder;
pub(crate) use judge::Judge;
pub(crate) use report::{Played, Report};
pub(crate) use stage::Stage;
pub(crate) use view::View;

/// A name for a file, which tells nothing of `value`.
fn fingerprint(value: &Value) -> String {
    hex(digest(&SHA256, value.to_string().as_bytes()).as_ref().iter().take(12))
}
