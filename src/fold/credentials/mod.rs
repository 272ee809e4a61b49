//! The credentials of an API, and which of them each operation sends.

mod scheme;
mod variables;

use std::collections::{BTreeMap, HashSet};

use toolfold_runtime::surface::{Credential, HeaderSource, Place, Requirement};

use super::secrets::Pervasive;
use crate::api::{Api, Input, Operation};
use scheme::Scheme;

pub(super) struct Credentials {
    /// In the order of preference.
    schemes: Vec<Scheme>,
    pervasive: Pervasive,
    /// What every operation takes, where the spec asks for credentials nowhere.
    assumed: Vec<Vec<Requirement>>,
    /// The schemes that some operation sends.
    used: HashSet<String>,
}

impl Credentials {
    pub(super) fn of(api: &Api) -> Self {
        let mut credentials = Self {
            schemes: api.security_schemes.iter().map(Scheme::declared).collect(),
            pervasive: Pervasive::of(api),
            assumed: Vec::new(),
            used: HashSet::new(),
        };
        credentials.adopt_parameters(api);
        if credentials.schemes.is_empty() {
            credentials.schemes.push(Scheme::bearer());
        }
        credentials.schemes.sort_by(|a, b| (a.rank(), &a.name).cmp(&(b.rank(), &b.name)));
        variables::choose_stems(&mut credentials.schemes, api);
        if api.operations.iter().all(|operation| operation.security.is_empty()) {
            let declared = credentials.schemes.iter().filter(|scheme| !scheme.is_parameter);
            credentials.assumed = declared.map(|scheme| vec![scheme.requirement()]).collect();
        }
        credentials.used = (api.operations.iter())
            .flat_map(|operation| {
                credentials.security(operation, &operation.inputs.iter().collect::<Vec<_>>())
            })
            .flatten()
            .map(|requirement| requirement.credential)
            .collect();
        credentials
    }

    /// Adds a scheme for each parameter that is really a credential.
    fn adopt_parameters(&mut self, api: &Api) {
        for operation in &api.operations {
            for input in &operation.inputs {
                if self.pervasive.is_credential(operation, input) && self.carrying(input).is_none()
                {
                    self.schemes.push(Scheme::parameter(input));
                }
            }
        }
    }

    fn carrying(&self, input: &Input) -> Option<&Scheme> {
        self.schemes.iter().find(|scheme| scheme.travels_as(&input.wire))
    }

    fn named(&self, name: &str) -> Option<&Scheme> {
        self.schemes.iter().find(|scheme| scheme.name == name)
    }

    /// Whether a credential takes the place of `input`.
    pub(super) fn supplies(&self, operation: &Operation, input: &Input) -> bool {
        self.supplier(operation, input).is_some()
    }

    fn supplier(&self, operation: &Operation, input: &Input) -> Option<&Scheme> {
        self.carrying(input).filter(|scheme| {
            let mut asked = operation.security.iter().flatten();
            input.wire.place == Place::Header
                || self.pervasive.is_credential(operation, input)
                || input.required && asked.any(|asked| asked.credential == scheme.name)
                || input.required && operation.security.is_empty() && !scheme.is_parameter
        })
    }

    /// The alternatives for `operation`, best first, given the inputs that no argument fills.
    pub(super) fn security(
        &self,
        operation: &Operation,
        unfilled: &[&Input],
    ) -> Vec<Vec<Requirement>> {
        let declared = self.declared(operation);
        let parameters: Vec<(&Scheme, bool)> = (unfilled.iter())
            .filter_map(|input| Some((self.supplier(operation, input)?, input.required)))
            .filter(|(scheme, _)| !scheme.is_extra)
            .collect();
        let completed = |alternative: &[Requirement]| {
            let mut all = alternative.to_vec();
            for (scheme, is_required) in &parameters {
                let is_sent =
                    (all.iter().filter_map(|sent| self.named(&sent.credential))).any(|sent| {
                        sent.slot() == scheme.slot()
                            || !is_required && sent.variable() == scheme.variable()
                    });
                if !is_sent {
                    all.push(scheme.requirement());
                }
            }
            all
        };
        let mut alternatives: Vec<_> =
            declared.iter().map(|declared| completed(declared)).collect();
        if declared.is_empty() {
            alternatives.push(completed(&[]));
        }
        alternatives.extend(declared);
        self.without_shadowed(alternatives)
    }

    fn declared(&self, operation: &Operation) -> Vec<Vec<Requirement>> {
        let is_main = |asked: &&Requirement| {
            self.named(&asked.credential).is_some_and(|scheme| !scheme.is_extra)
        };
        let mut alternatives: Vec<Vec<Requirement>> =
            (operation.security.iter().chain(&self.assumed))
                .map(|together| together.iter().filter(is_main).cloned().collect())
                .filter(|together: &Vec<_>| !together.is_empty())
                .collect();
        alternatives.sort_by_key(|together| {
            let place = |asked: &Requirement| {
                self.schemes.iter().position(|scheme| scheme.name == asked.credential)
            };
            together.iter().filter_map(place).max()
        });
        alternatives
    }

    /// Drops each alternative that reads the same variables as a better one, and so never wins.
    fn without_shadowed(&self, mut alternatives: Vec<Vec<Requirement>>) -> Vec<Vec<Requirement>> {
        let mut seen = HashSet::new();
        alternatives.retain(|together| {
            let schemes = together.iter().filter_map(|asked| self.named(&asked.credential));
            let mut sources: Vec<_> =
                schemes.map(|scheme| (scheme.variable(), scheme.is_oauth())).collect();
            sources.sort();
            sources.dedup();
            !sources.is_empty() && seen.insert(sources)
        });
        alternatives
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
