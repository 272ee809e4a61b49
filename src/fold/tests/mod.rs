//! Folding, from a spec and a map as people write them.

mod credentials;
mod listings;
mod names;
mod random;
mod repeats;
mod settings;

use toolfold_runtime::surface::{Operation, Surface};

use super::{Folded, fold};
use crate::api::Api;
use crate::diagnostic::Result;
use crate::document::Document;
use crate::map::{self, Lock, Map};
use crate::spec;

const SPEC_HEAD: &str = "openapi: 3.1.0\ninfo: {title: Acme REST API v2, version: '1'}\n";
const MAP_HEAD: &str = "version: 1\nspec: acme.yaml\n";

pub(crate) fn read_map(text: &str) -> Map {
    map::read(Document::parse("toolfold.yaml", text.as_bytes()).unwrap()).unwrap().0
}

pub(crate) fn fold_text(spec: &str, map: &str) -> Result<Folded> {
    fold(&spec::from_text(spec), &read_map(map), &Lock::default())
}

fn api(body: &str) -> Api {
    spec::from_text(&format!("{SPEC_HEAD}{body}"))
}

/// Folds a spec and a map that are given without their heads.
fn folded(spec: &str, map: &str) -> Result<Folded> {
    fold_text(&format!("{SPEC_HEAD}{spec}"), &format!("{MAP_HEAD}{map}"))
}

fn operation<'a>(surface: &'a Surface, endpoint: &str) -> &'a Operation {
    let mut operations = surface.actions().flat_map(|(_, action)| &action.operations);
    operations.find(|operation| operation.endpoint.to_string() == endpoint).unwrap()
}

/// An operation's arguments as sorted `place:name=argument`.
fn names(surface: &Surface, endpoint: &str) -> String {
    let arguments = operation(surface, endpoint).arguments.iter();
    let mut names: Vec<_> =
        arguments.map(|argument| format!("{}={}", argument.wire.key(), argument.name)).collect();
    names.sort();
    names.join(" ")
}
