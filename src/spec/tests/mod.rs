mod bodies;
mod limits;
mod operations;
mod overlays;
mod random;
mod references;
mod schemas;

use serde_json::{Value, json};

use super::*;
use crate::api::Input;

fn read_text(text: &str) -> Result<(Api, Vec<Diagnostic>)> {
    read(Source::Stdin(text.into()), &[], &Permissions::default())
}

/// A spec of one operation, `POST /things`, and the schemas beside it.
fn one_operation(version: &str, operation: Value, schemas: Value) -> String {
    let paths = json!({"/things": {"post": operation}});
    json!({"openapi": version, "paths": paths, "components": {"schemas": schemas}}).to_string()
}

fn with_body(media_type: &str, schema: Value, schemas: Value) -> String {
    let body = json!({"required": true, "content": {media_type: {"schema": schema}}});
    one_operation("3.0.3", json!({"requestBody": body}), schemas)
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn input<'a>(api: &'a Api, key: &str) -> &'a Input {
    let mut inputs = api.operations.iter().flat_map(|it| &it.inputs);
    inputs.find(|it| it.wire.key() == key).expect(key)
}

/// The inputs of the first operation, with a star on those that are required.
fn signature(api: &Api) -> String {
    let mark = |it: &Input| it.wire.key() + if it.required { "*" } else { "" };
    let marked: Vec<_> = api.operations[0].inputs.iter().map(mark).collect();
    marked.join(" ")
}

/// Each warning as its rule and its line.
fn places(warnings: &[Diagnostic]) -> Vec<(&str, usize)> {
    let line = |it: &Diagnostic| it.location.as_ref().unwrap().line.unwrap();
    let mut places: Vec<_> = warnings.iter().map(|it| (it.rule, line(it))).collect();
    places.sort_by_key(|(rule, line)| (*line, *rule));
    places
}

fn validator(api: &Api, schema: &Value) -> jsonschema::Validator {
    let whole = json!({"allOf": [schema], "$defs": api.schemas});
    jsonschema::draft202012::new(&whole).unwrap_or_else(|error| panic!("{error} in {whole}"))
}
