//! `toolfold features`: what the ranking sees of an API, for `ranking/fit.py`.

use serde_json::{Map, json};

use super::source::SourceArgs;
use super::term;
use crate::diagnostic::Result;
use crate::infer::InputUsage;
use crate::propose;

pub fn run(source: &SourceArgs) -> Result<()> {
    let project = source.options.load_quietly(&source.source)?;
    let usage = InputUsage::of(&project.api);
    let rows = propose::features(&project.api).into_iter().map(|(operation, features, names)| {
        let inputs = usage.features(operation).into_iter();
        let inputs: Map<_, _> = inputs.map(|(input, it)| (input.wire.key(), json!(it))).collect();
        json!({"operation": operation.endpoint, "features": features, "inputs": inputs, "names": names})
    });
    term::out(json!(rows.collect::<Vec<_>>()).to_string())
}
