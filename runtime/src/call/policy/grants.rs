//! What one caller may do, under the policy of one moment.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::file::Loaded;
use super::rules::{Facts, Permission, Values};
use crate::model::call::Arguments;
use crate::model::catalog::{Catalog, Entry, Target};
use crate::{Caller, Code, Effect, Failure};

#[derive(Clone)]
pub(crate) struct Grants<'c> {
    pub catalog: &'c Catalog,
    caller: &'c Caller,
    policy: Option<Loaded>,
    read_only: bool,
    /// The caller's scopes with all that they include.
    scopes: BTreeSet<String>,
    /// The tool that the call names, which may not be the action's own.
    via: Option<&'c str>,
    /// The inputs of the job whose steps are judged.
    inputs: Option<&'c Arguments>,
}

impl<'c> Grants<'c> {
    pub fn new(
        catalog: &'c Catalog,
        caller: &'c Caller,
        policy: Option<Loaded>,
        read_only: bool,
    ) -> Self {
        let scopes = BTreeSet::new();
        let grants = Self { catalog, caller, policy, read_only, scopes, via: None, inputs: None };
        grants.with_scopes(caller.scopes.as_deref().unwrap_or_default())
    }

    pub fn via(self, tool: &'c str) -> Self {
        Self { via: Some(tool), ..self }
    }

    pub fn with_inputs(self, inputs: &'c Arguments) -> Self {
        Self { inputs: Some(inputs), ..self }
    }

    fn with_scopes(mut self, more: &[String]) -> Self {
        if let Some(Ok(policy)) = &self.policy {
            self.scopes.extend(policy.implied_by(more));
        }
        self
    }

    pub fn is_unrestricted(&self) -> bool {
        !self.read_only && self.policy.is_none()
    }

    /// Whether some call of this action could be allowed.
    pub fn shows(&self, entry: &Entry) -> bool {
        if self.policy.is_none() {
            return !self.read_only || entry.effect == Effect::Read;
        }
        entry.outline().iter().any(|part| self.may_allow(entry, part))
            && (!entry.is_job() || self.shows_steps(entry))
    }

    /// Whether each step that a job always runs could be allowed.
    fn shows_steps(&self, job: &Entry) -> bool {
        let steps = job.action().steps().iter().enumerate();
        let certain = steps.filter(|(_, step)| step.condition.is_none());
        let mut targets = certain.filter_map(|(at, _)| Target::new(self.catalog, job, 0)?.step(at));
        targets.all(|step| self.shows_operation(&step))
    }

    /// Whether some call of the action's operation at `index` could be allowed.
    pub fn shows_part(&self, entry: &Entry, index: usize) -> bool {
        self.is_unrestricted()
            || entry.outline().get(index).is_some_and(|part| self.may_allow(entry, part))
    }

    pub fn shows_operation(&self, target: &Target) -> bool {
        self.judge_operation(target, Values::Best).is_ok()
    }

    /// Whether every call of an operation is allowed, and needs no confirmation.
    pub fn is_free(&self, target: &Target) -> bool {
        matches!(self.judge_operation(target, Values::Worst), Ok(Permission::Free))
    }

    /// Decides on a call with these resolved arguments; without them, on the best case.
    pub fn check(&self, target: &Target, given: Option<&Arguments>) -> Result<Permission, Failure> {
        let values = given.map_or(Values::Best, |given| Values::Given(given, target.operation));
        self.decide(target, values)
    }

    /// Decides on a step whose arguments will only be known once others have run.
    pub fn check_unforeseen(&self, target: &Target) -> Result<Permission, Failure> {
        self.decide(target, Values::Unforeseen)
    }

    fn decide(&self, target: &Target, values: Values) -> Result<Permission, Failure> {
        self.judge_operation(target, values).map_err(|why| {
            let name = match target.job {
                Some(_) => target.operation.endpoint.to_string(),
                None => self.catalog.full_name(target.entry),
            };
            let message = format!(
                "`{name}` is not granted: {why} Nothing was sent. Retrying will not help, with \
                 this tool or another; tell the user."
            );
            Failure::new(Code::Forbidden, message)
        })
    }

    /// The fewest and narrowest further scopes that would let a call through, if any would.
    #[cfg(feature = "http")]
    pub fn missing_scopes(&self, target: &Target, arguments: Option<&Arguments>) -> Vec<String> {
        let (Some(Ok(policy)), Some(_)) = (&self.policy, &self.caller.scopes) else {
            return Vec::new();
        };
        let passes =
            |more: &[String]| self.clone().with_scopes(more).check(target, arguments).is_ok();
        let mut wanted = policy.granting_scopes();
        if passes(&[]) || !passes(&wanted) {
            return Vec::new();
        }
        let breadth = |scope: &String| policy.implied_by(std::slice::from_ref(scope)).len();
        wanted.sort_by_key(|scope| std::cmp::Reverse(breadth(scope)));
        for scope in wanted.clone() {
            let fewer: Vec<_> = wanted.iter().filter(|it| **it != scope).cloned().collect();
            if passes(&fewer) {
                wanted = fewer;
            }
        }
        wanted.sort();
        wanted
    }

    fn may_allow(&self, entry: &Entry, (endpoint, effect): &(Cow<str>, Effect)) -> bool {
        self.judge(entry, endpoint, *effect, Values::Best, false).is_ok()
    }

    fn judge_operation(&self, target: &Target, values: Values) -> Result<Permission, String> {
        if self.is_unrestricted() {
            return Ok(Permission::Free);
        }
        let operation = target.operation;
        let effect = operation.suspected.unwrap_or(operation.effect);
        let endpoint = &operation.endpoint.to_string();
        let own = |is_granted| self.judge(target.entry, endpoint, effect, values, is_granted);
        let Some(job) = target.job else { return own(false) };

        // A step is both its operation and part of its job. Either name may grant it, and each may
        // restrict it. Rules about the job may speak of its inputs.
        let mut known = self.inputs.cloned().unwrap_or_default();
        let with_inputs = match values {
            Values::Given(given, _) => {
                known.extend(given.clone());
                Values::Given(&known, operation)
            }
            unknown => unknown,
        };
        let as_part = |is_granted| self.judge(job, endpoint, effect, with_inputs, is_granted);
        let is_placed = target.entry.index != job.index;
        let as_own = if is_placed { own(as_part(false).is_ok())? } else { Permission::Free };
        match (as_own, as_part(is_placed)?) {
            (Permission::Free, permission) | (permission, _) => Ok(permission),
        }
    }

    /// The error is the reason for the refusal, as a sentence.
    fn judge(
        &self,
        entry: &Entry,
        endpoint: &str,
        effect: Effect,
        arguments: Values,
        is_granted: bool,
    ) -> Result<Permission, String> {
        if self.read_only && entry.effect.max(effect) != Effect::Read {
            return Err(format!("this server is read-only, and the action would {effect}."));
        }
        match &self.policy {
            None => Ok(Permission::Free),
            Some(Err(_)) => Err("the policy file is faulty, and the operator must mend it.".into()),
            Some(Ok(policy)) => policy.judge(&Facts {
                caller: self.caller,
                scopes: &self.scopes,
                tool: self.catalog.home_of(entry),
                via: self.via,
                aliases: if entry.may_have_aliases { &entry.action().aliases } else { &[] },
                action: [&entry.name, &self.catalog.full_name(entry)],
                endpoint,
                effect,
                arguments,
                is_granted,
            }),
        }
    }
}
