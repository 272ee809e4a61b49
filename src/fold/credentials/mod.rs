//! The credentials of an API, and which of them each operation sends.

mod inputs;
mod scheme;
mod variables;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use itertools::Itertools;
use toolfold_runtime::surface::{Credential, HeaderSource, Place, Requirement};

use crate::api::{Api, Input, Operation};
use crate::map::Lock;
use inputs::CommonNames;
use scheme::Scheme;

/// A spec that asks for credentials less often than once in so many operations has left them out.
const SELDOM: usize = 10;

pub(super) struct Credentials {
    /// In the order of preference.
    schemes: Vec<Scheme>,
    common_names: CommonNames,
    /// What an operation takes, where the spec asks for credentials nowhere or hardly anywhere.
    assumed: Vec<Vec<Requirement>>,
    /// Whether that is only a guess, so that an operation may do without it.
    assumes_bearer: bool,
    /// Whether some operation does ask, so that an empty `security` is meant.
    is_asked_for: bool,
    /// The schemes that some operation sends.
    used: HashSet<String>,
}

impl Credentials {
    pub(super) fn of(api: &Api, lock: &Lock) -> Self {
        let asking = api.operations.iter().filter(|it| !it.security.is_empty()).count();
        let mut credentials = Self {
            schemes: api.security_schemes.iter().map(Scheme::declared).collect(),
            common_names: CommonNames::of(api),
            assumed: Vec::new(),
            assumes_bearer: false,
            is_asked_for: asking > 0,
            used: HashSet::new(),
        };
        for operation in &api.operations {
            for input in &operation.inputs {
                if credentials.common_names.is_credential(operation, input)
                    && credentials.carrying(input).is_none()
                {
                    credentials.schemes.push(Scheme::parameter(input));
                }
            }
        }
        // Once a lock has the assumed token, servers rely on it, whatever else turns up.
        let bearer = Scheme::bearer();
        let is_locked = lock.credentials.contains_key(&bearer.name);
        if credentials.schemes.is_empty() || is_locked && api.security_schemes.is_empty() {
            credentials.assumes_bearer = true;
            credentials.schemes.push(bearer);
        }
        credentials.schemes.sort_by(|a, b| (a.rank(), &a.name).cmp(&(b.rank(), &b.name)));
        variables::choose_stems(&mut credentials.schemes, api);
        if asking * SELDOM < api.operations.len() {
            let declared = credentials.schemes.iter().filter(|scheme| !scheme.is_parameter);
            credentials.assumed = declared.map(|scheme| vec![scheme.requirement()]).collect();
        }
        let security = |it: &Operation| credentials.security(it, &it.inputs.iter().collect_vec());
        let sent = api.operations.iter().flat_map(security).flatten();
        credentials.used = sent.map(|requirement| requirement.credential).collect();
        credentials
    }

    fn carrying(&self, input: &Input) -> Option<&Scheme> {
        self.schemes.iter().find(|scheme| scheme.travels_as(&input.wire))
    }

    fn schemes_of(&self, together: &[Requirement]) -> impl Iterator<Item = &Scheme> {
        together.iter().filter_map(|asked| Some(&self.schemes[self.position(asked)?]))
    }

    fn position(&self, asked: &Requirement) -> Option<usize> {
        self.schemes.iter().position(|scheme| scheme.name == asked.credential)
    }

    /// The credential that takes the place of `input`.
    pub(super) fn supplier(&self, operation: &Operation, input: &Input) -> Option<&Scheme> {
        self.carrying(input).filter(|scheme| {
            let mut asked = operation.security.iter().flatten();
            input.wire.place == Place::Header
                || self.common_names.is_credential(operation, input)
                || input.required && asked.any(|asked| asked.credential == scheme.name)
                || input.required && operation.security.is_empty() && !scheme.is_parameter
        })
    }

    /// The alternatives for `operation`, best first, given the inputs that no argument fills.
    pub(super) fn security(
        &self,
        source: &Operation,
        unfilled: &[&Input],
    ) -> Vec<Vec<Requirement>> {
        let declared = self.declared(source);
        let parameters: Vec<(&Scheme, bool)> = (unfilled.iter())
            .filter_map(|input| Some((self.supplier(source, input)?, input.required)))
            .filter(|(scheme, _)| !scheme.is_extra)
            .collect();
        let completed = |alternative: &[Requirement]| {
            let mut all = alternative.to_vec();
            for (scheme, is_required) in &parameters {
                let replaces = |sent: &Scheme| {
                    sent.slot() == scheme.slot()
                        || !is_required && sent.variable() == scheme.variable()
                };
                if !self.schemes_of(&all).any(replaces) {
                    all.push(scheme.requirement());
                }
            }
            all
        };
        let mut alternatives = declared.iter().map(|it| completed(it)).collect_vec();
        if declared.is_empty() || self.assumes_bearer {
            alternatives.push(completed(&[]));
        }
        alternatives.extend(declared);
        // One that reads the same variables as a better one would never win, but `login` may
        // prefer its scopes.
        let variables = |together: &Vec<Requirement>| -> (BTreeSet<_>, BTreeSet<_>) {
            let read = self.schemes_of(together).map(|it| (it.variable(), it.is_oauth()));
            (read.collect(), together.iter().flat_map(|it| it.scopes.clone()).collect())
        };
        alternatives.into_iter().filter(|it| !it.is_empty()).unique_by(variables).collect()
    }

    fn declared(&self, operation: &Operation) -> Vec<Vec<Requirement>> {
        let is_main =
            |it: &&Requirement| self.position(it).is_some_and(|at| !self.schemes[at].is_extra);
        let is_silent = !operation.states_security && operation.server.is_none();
        let assumed = self.assumed.iter().filter(|_| is_silent || !self.is_asked_for);
        (operation.security.iter().chain(assumed))
            .map(|together| together.iter().filter(is_main).cloned().collect_vec())
            .filter(|together| !together.is_empty())
            .sorted_by_key(|together| together.iter().filter_map(|it| self.position(it)).max())
            .collect()
    }

    /// The credentials and the optional headers, with their variables. `stems` is the lock's.
    pub(super) fn name(
        &self,
        env_prefix: &str,
        stems: &mut BTreeMap<String, String>,
    ) -> (Vec<Credential>, BTreeMap<String, HeaderSource>) {
        let is_kept =
            |scheme: &&Scheme| self.used.contains(&scheme.name) || scheme.extra_header().is_some();
        let mut kept: Vec<Scheme> = self.schemes.iter().filter(is_kept).cloned().collect();
        variables::keep_locked_stems(&mut kept, stems);
        *stems = kept.iter().map(|scheme| (scheme.name.clone(), scheme.stem.clone())).collect();
        let headers = kept.iter().filter_map(|scheme| {
            let variable = format!("{env_prefix}_{}", scheme.variable());
            Some((scheme.extra_header()?.to_owned(), HeaderSource::Env(variable)))
        });
        let main = kept.iter().filter(|scheme| !scheme.is_extra);
        (main.map(|scheme| scheme.credential(env_prefix)).collect(), headers.collect())
    }
}
