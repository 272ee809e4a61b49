//! How far a job has got, as the ledger keeps it and as a failure tells it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::scope::Planned;
use crate::common::words::listed;
use crate::{Code, Failure};

/// The room for the names of items in a message.
const ITEMS_ROOM: usize = 240;

/// A checkpoint. It fixes what a write was computed from, so that a resumed job sends the same.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// The reply of each step that is over, in their order.
    pub replies: Map<String, Value>,
    /// The steps that have begun to write. Only the last may be missing from `replies`.
    pub writes: Vec<Writes>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Writes {
    pub step: String,
    pub requests: Vec<Planned>,
    /// How many of them, from the first, are known to have taken effect.
    pub made: usize,
}

/// What is kept of a finished job.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub result: Value,
    pub writes: Vec<Writes>,
}

impl Journal {
    /// The step that has begun to write, and is not over.
    pub fn pending(&mut self) -> Option<&mut Writes> {
        self.writes.last_mut().filter(|writes| !self.replies.contains_key(&writes.step))
    }

    /// Forgets what no write rests on, so that a retry reads it afresh.
    pub fn drop_unused(&mut self, failure: &Failure) {
        let may_have_written =
            matches!(failure.code, Code::OutcomeUnknown | Code::InProgress | Code::Unavailable);
        match self.pending() {
            Some(writes) if writes.made > 0 || may_have_written => return,
            Some(_) => drop(self.writes.pop()),
            None => {}
        }
        let last = self.writes.last().map(|writes| &writes.step);
        let kept = self.replies.keys().position(|name| Some(name) == last).map_or(0, |at| at + 1);
        self.replies = std::mem::take(&mut self.replies).into_iter().take(kept).collect();
    }

    pub fn has_effects(&self) -> bool {
        self.writes.iter().any(|writes| writes.made > 0)
    }

    /// Adds to a failure which steps and items took effect.
    pub fn tell(&self, failure: &mut Failure) {
        let (whole, partial): (Vec<_>, Vec<_>) =
            self.writes.iter().partition(|writes| writes.made == writes.requests.len());
        let done: Vec<_> = whole.iter().map(|writes| &writes.step).collect();
        let mut members = Map::from_iter([("done".into(), json!(done))]);
        let mut effects = Vec::from_iter(done.iter().map(|name| format!("`{name}`")));
        if let Some(Writes { step, requests, made }) = partial.into_iter().find(|it| it.made > 0) {
            let total = requests.len();
            let items = listed(requests.iter().take(*made).map(|it| &it.label), ITEMS_ROOM);
            effects.push(format!("the first {made} of the {total} items of `{step}` ({items})"));
            members.insert("partly_done".into(), json!({"step": step, "items": made, "of": total}));
        }
        if !effects.is_empty() {
            failure.message = format!(
                "The job stopped after {} took effect. The same call goes on from there, while \
                 other inputs start it over. {}",
                effects.join(", "),
                failure.message
            );
        }
        failure.effects = Some(Box::new(members));
    }
}
