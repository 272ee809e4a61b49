//! Proposes `lookup`, `merge`, `encode` and `decode`, where the spec leaves no doubt.

mod base64;
mod lookup;
mod merge;

use toolfold_runtime::surface::{Effect, Endpoint, Place};

use super::exclude;
use crate::api::{Api, Input, Operation};
use crate::infer;
use crate::map::{Action, ArgumentSettings, Encoding, Settings};

/// Whether the map serves an operation, so that a setting may name it.
pub(crate) type IsServed<'a> = &'a dyn Fn(&Operation) -> bool;

/// Adds them to a new action.
pub(super) fn add_to(action: &mut Action, api: &Api, is_served: IsServed) {
    let is_alone = action.placements.len() == 1;
    for placement in &mut action.placements {
        let Some(operation) = api.operation(&placement.endpoint) else { continue };
        let own = if is_alone { &mut action.settings } else { &mut placement.settings };
        own.inherit(&settings(api, operation, is_served));
    }
}

pub(crate) fn settings(api: &Api, operation: &Operation, is_served: IsServed) -> Settings {
    let reads = Reads { api, is_served };
    let mut settings = merge::settings(&reads, operation).unwrap_or_default();
    let depth = base64::depth(api, operation);
    settings.decode = Some(base64::in_reply(api, operation, depth)).filter(|it| !it.is_empty());
    for input in &operation.inputs {
        // A bare name would also reach its namesake in another place.
        let mut namesakes = operation.inputs.iter().filter(|it| it.wire.name == input.wire.name);
        let is_clear = namesakes.nth(1).is_none() && !input.wire.name.is_empty();
        let key = if is_clear { input.wire.name.clone() } else { input.wire.key() };
        for path in base64::in_input(api, input, depth) {
            let encoded = ArgumentSettings { encode: Some(Encoding::Base64), ..Default::default() };
            settings.arguments.insert(format!("{key}{path}"), encoded);
        }
        if let lookup @ Some(_) = lookup::of(&reads, operation, input) {
            settings.arguments.insert(key, ArgumentSettings { lookup, ..Default::default() });
        }
    }
    settings
}

/// The operations that a setting may read.
struct Reads<'a> {
    api: &'a Api,
    is_served: IsServed<'a>,
}

impl<'a> Reads<'a> {
    /// The read at `path`, if a call of `caller` always has all that it requires.
    fn at(&self, path: &str, caller: &Operation) -> Option<&'a Operation> {
        let read = self.api.operation(&Endpoint { path: path.into(), method: "GET".into() })?;
        let is_given = |input: &Input| {
            let is_same = |it: &Input| it.required && it.wire.key() == input.wire.key();
            input.wire.place == Place::Path || caller.inputs.iter().any(is_same)
        };
        let is_usable = read.inputs.iter().filter(|it| it.required).all(is_given)
            && !read.deprecated
            && infer::effect(read) == Effect::Read
            && exclude::reason(read).is_none()
            && (self.is_served)(read);
        is_usable.then_some(read)
    }
}
