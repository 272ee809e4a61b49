//! Who may call what, decided in the server because a host may ignore every hint.
//!
//! A call runs if it is allowed and not denied, whatever the order of the rules. A `confirm` rule
//! grants nothing: it only adds a question to a call that would run.

mod condition;
mod confirm;
mod file;
mod listing;
mod rules;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value};

pub(crate) use confirm::{Consent, Decision, Proposal, Question};
pub(crate) use file::PolicyFile;
use rules::{Facts, Policy, Ruling, Values};

use crate::model::catalog::{Catalog, Entry, Target};
use crate::model::surface::Operation;
use crate::{Caller, Code, Effect, Failure};

/// The policy that is in force at one moment.
#[derive(Clone, Default)]
pub(crate) enum Standing {
    #[default]
    Unrestricted,
    Rules(Arc<Policy>),
    /// The file cannot be read or understood, so nothing is allowed.
    Broken(Arc<str>),
}

/// What one caller may do.
#[derive(Clone)]
pub(crate) struct Grants<'c> {
    pub catalog: &'c Catalog,
    caller: Option<&'c Caller>,
    standing: Standing,
    read_only: bool,
    /// The caller's scopes with all that they include.
    scopes: BTreeSet<String>,
    /// The tool that the call names, which may not be the action's own.
    via: Option<&'c str>,
}

/// What a call that is allowed still needs.
pub(crate) enum Clearance {
    Free,
    /// A person's consent, perhaps for a stated reason.
    Confirm(Option<String>),
}

impl<'c> Grants<'c> {
    pub fn unrestricted(catalog: &'c Catalog) -> Self {
        Self {
            catalog,
            caller: None,
            standing: Standing::Unrestricted,
            read_only: false,
            scopes: BTreeSet::new(),
            via: None,
        }
    }

    pub fn new(
        catalog: &'c Catalog,
        caller: &'c Caller,
        standing: Standing,
        read_only: bool,
    ) -> Self {
        let grants =
            Self { caller: Some(caller), standing, read_only, ..Self::unrestricted(catalog) };
        grants.with_scopes(caller.scopes.iter().flatten())
    }

    pub fn via(self, tool: &'c str) -> Self {
        Self { via: Some(tool), ..self }
    }

    fn with_scopes<'s>(mut self, more: impl IntoIterator<Item = &'s String>) -> Self {
        if let Standing::Rules(policy) = &self.standing {
            self.scopes.extend(policy.implied_by(more));
        }
        self
    }

    pub fn is_unrestricted(&self) -> bool {
        !self.read_only && matches!(self.standing, Standing::Unrestricted)
    }

    /// Whether some call of this action could be allowed.
    pub fn shows(&self, entry: &Entry) -> bool {
        match self.standing {
            Standing::Unrestricted => !self.read_only || entry.effect == Effect::Read,
            _ => (entry.outline().iter()).any(|(endpoint, effect)| {
                self.judge(entry, endpoint, *effect, Values::Best).is_ok()
            }),
        }
    }

    /// Whether some call of the action's operation at `index` could be allowed.
    pub fn shows_part(&self, entry: &Entry, index: usize) -> bool {
        self.is_unrestricted()
            || (entry.outline().get(index)).is_some_and(|(endpoint, effect)| {
                self.judge(entry, endpoint, *effect, Values::Best).is_ok()
            })
    }

    pub fn shows_operation(&self, target: &Target) -> bool {
        self.clear(target, None).is_ok()
    }

    /// Whether every call of an operation is allowed, and needs no confirmation.
    pub fn is_free(&self, Target { entry, operation, .. }: &Target) -> bool {
        let endpoint = operation.endpoint.to_string();
        matches!(
            self.judge(entry, &endpoint, effect_of(operation), Values::Worst),
            Ok(Clearance::Free)
        )
    }

    /// Decides on a call with these resolved arguments; without them, on the best case.
    pub fn clear(
        &self,
        target: &Target,
        arguments: Option<&Map<String, Value>>,
    ) -> Result<Clearance, Failure> {
        if self.is_unrestricted() {
            return Ok(Clearance::Free);
        }
        let (entry, operation) = (target.entry, target.operation);
        let endpoint = operation.endpoint.to_string();
        let arguments = arguments.map_or(Values::Best, |given| Values::Given(given, operation));
        (self.judge(entry, &endpoint, effect_of(operation), arguments)).map_err(|why| {
            let name = self.catalog.full_name(entry);
            let message = format!(
                "`{name}` is not granted: {why} Nothing was sent. Retrying will not help, with \
                 this tool or another; tell the user."
            );
            Failure::new(Code::Forbidden, message)
        })
    }

    /// The fewest and narrowest further scopes that would let a call through, if any would.
    #[cfg(feature = "http")]
    pub fn missing_scopes(
        &self,
        target: &Target,
        arguments: Option<&Map<String, Value>>,
    ) -> Vec<String> {
        let (Standing::Rules(policy), Some(_)) =
            (&self.standing, self.caller.and_then(|it| it.scopes.as_ref()))
        else {
            return Vec::new();
        };
        let passes =
            |more: &[String]| self.clone().with_scopes(more).clear(target, arguments).is_ok();
        let mut wanted = policy.granting_scopes();
        if passes(&[]) || !passes(&wanted) {
            return Vec::new();
        }
        wanted.sort_by_key(|scope| std::cmp::Reverse(policy.implied_by([scope]).len()));
        for scope in wanted.clone() {
            let fewer: Vec<_> = wanted.iter().filter(|it| **it != scope).cloned().collect();
            if passes(&fewer) {
                wanted = fewer;
            }
        }
        wanted.sort();
        wanted
    }

    /// The error is the reason for the refusal, as a sentence.
    fn judge(
        &self,
        entry: &Entry,
        endpoint: &str,
        effect: Effect,
        arguments: Values,
    ) -> Result<Clearance, String> {
        if self.read_only && entry.effect.max(effect) != Effect::Read {
            return Err(format!("this server is read-only, and the action would {effect}."));
        }
        let policy = match &self.standing {
            Standing::Unrestricted => return Ok(Clearance::Free),
            Standing::Rules(policy) => policy,
            Standing::Broken(_) => {
                return Err("the policy file is faulty, and the operator must mend it.".into());
            }
        };
        let facts = Facts {
            caller: self.caller,
            scopes: &self.scopes,
            tool: self.catalog.home_of(entry),
            via: self.via,
            aliases: if entry.may_have_aliases() { &entry.action().aliases } else { &[] },
            action: [&entry.name, &self.catalog.full_name(entry)],
            endpoint,
            effect,
            arguments,
        };
        match policy.rule_on(&facts) {
            Ruling::Allow => Ok(Clearance::Free),
            Ruling::Confirm(reason) => Ok(Clearance::Confirm(reason.map(str::to_owned))),
            Ruling::Deny(why) => Err(why),
        }
    }
}

fn effect_of(operation: &Operation) -> Effect {
    operation.suspected.unwrap_or(operation.effect)
}

impl Standing {
    /// Every scope that can grant something.
    #[cfg(feature = "http")]
    pub fn scopes(&self) -> Vec<String> {
        match self {
            Self::Rules(policy) => policy.granting_scopes(),
            _ => Vec::new(),
        }
    }
}
