//! What only the HTTP transport asks of an engine.

use super::Engine;
use crate::call::arguments::{self, Author};
use crate::call::audit::Record;
use crate::call::routing::{self, Destination};
use crate::{Call, Caller, Code};

impl Engine {
    /// Every scope that the policy gives a meaning.
    pub fn scopes(&self) -> Vec<String> {
        let policy = self.policy.as_ref().and_then(|file| file.current(&self.catalog).ok());
        policy.map(|policy| policy.granting_scopes()).unwrap_or_default()
    }

    /// The scopes that would let a denied call through; none if it is allowed, or beyond help.
    /// A call that lacks some is recorded as denied, since a challenge ends it.
    pub fn missing_scopes(&self, caller: &Caller, call: &Call) -> Vec<String> {
        if !self.has_policy() {
            return Vec::new();
        }
        let grants = self.grants(caller).via(&call.tool);
        let items = match routing::route(&grants, call.clone()) {
            Ok(Destination::Action(picked)) => vec![picked],
            Ok(Destination::Each(items)) => items,
            _ => Vec::new(),
        };
        for (target, given) in items.into_iter().flat_map(|it| it.choose(&self.catalog)) {
            let checked =
                arguments::check(&target, given, Author::Caller, &|entry| grants.shows(entry));
            let resolved = checked.and_then(|it| arguments::bind(target.operation, it.given));
            let missing = grants.missing_scopes(&target, resolved.as_ref().ok());
            if !missing.is_empty() {
                let mut record = Record::open(caller, &call.tool);
                record.concerns(&target);
                (record.decision, record.outcome) = ("deny", Code::Forbidden.as_str());
                self.report(&record);
                return missing;
            }
        }
        Vec::new()
    }

    /// Has `observer` told of every call from now on. Only the first one is kept.
    pub fn observe(&self, observer: impl Fn(&Record) + Send + Sync + 'static) {
        let _ = self.observer.set(Box::new(observer));
    }

    /// Whether every kind of call can be served.
    pub async fn ready(&self) -> Result<(), String> {
        if let Some(file) = &self.policy {
            file.current(&self.catalog)?;
        }
        self.store.check().await.map_err(|error| error.to_string())
    }
}
