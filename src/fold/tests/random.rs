//! Any spec gives a sound surface or a diagnostic, never a panic.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::fold::{names::RESERVED, unfolded};
use crate::lint::lint;
use crate::spec::{Permissions, Source};

const NAMES: [&str; 18] = [
    "id",
    "ID",
    "ids[]",
    "action",
    "fields",
    "arguments",
    "name",
    "q",
    "token",
    "Authorization",
    "status",
    "page",
    "名前",
    "",
    "-",
    "a.b{c}",
    "Idempotency-Key",
    "a_name_that_goes_on_and_on_far_beyond_what_any_host_would_accept_as_a_key",
];
const PROSE: [&str; 6] =
    ["", "<p>é", "One of a, b.", "[x](", "\u{0}\u{202e}。。", "Authorization: \"`"];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn some<T>(rng: &mut Rng, most: usize, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let child = |rng: &mut Rng| schema(rng, depth - 1);
    match rng.usize(..if depth == 0 { 6 } else { 10 }) {
        0 => {
            json!({"$ref": pick(rng, &["#/components/schemas/A", "#/components/schemas/B", "#/nowhere"])})
        }
        1 => {
            json!({"type": pick(rng, &["string", "integer", "array", "object", "file"]), "description": pick(rng, &PROSE)})
        }
        2 => json!({"enum": [pick(rng, &NAMES), rng.u8(..3), null]}),
        3 => json!({"type": ["string", "null"], "format": pick(rng, &["binary", "date"])}),
        4 => json!({"const": rng.bool()}),
        5 => json!(rng.bool()),
        6 => json!({"type": "array", "items": child(rng)}),
        7 => json!({pick(rng, &["oneOf", "anyOf", "allOf"]): some(rng, 3, child)}),
        _ => {
            let fields = some(rng, 5, |rng| (pick(rng, &NAMES), child(rng)));
            json!({"properties": Value::from_iter(fields), "required": [pick(rng, &NAMES)]})
        }
    }
}

fn spec(rng: &mut Rng) -> Value {
    let parameter = |rng: &mut Rng| {
        let place = pick(rng, &["query", "header", "path", "cookie"]);
        json!({"name": pick(rng, &NAMES), "in": place, "required": rng.bool(), "description": pick(rng, &PROSE), "schema": schema(rng, 2)})
    };
    let path = |rng: &mut Rng| {
        let segments = some(rng, 3, |rng| {
            pick(rng, &["orders", "{id}", "{name}", "s", "v1", "é", "a.b:c", "{"])
        });
        let content = json!({pick(rng, &["application/json", "multipart/form-data"]): {"schema": schema(rng, 3)}});
        let operation = json!({"summary": pick(rng, &PROSE), "parameters": some(rng, 4, parameter), "requestBody": {"content": content}});
        (
            format!("/{}", segments.join("/")),
            json!({pick(rng, &["get", "post", "put", "delete"]): operation}),
        )
    };
    let key = json!({"type": "apiKey", "in": "header", "name": pick(rng, &NAMES), "description": pick(rng, &PROSE)});
    json!({
        "openapi": "3.1.0",
        "info": {"title": pick(rng, &NAMES)},
        "paths": Value::from_iter(some(rng, 6, path)),
        "components": {"schemas": {"A": schema(rng, 3), "B": schema(rng, 3)}, "securitySchemes": {"key": key}},
    })
}

#[test]
fn any_spec_gives_a_portable_surface_or_a_diagnostic() {
    let mut surfaces = 0;
    for seed in 0..300 {
        let source = Source::Stdin(spec(&mut Rng::with_seed(seed)).to_string().into());
        let Ok((api, _)) = spec::read(source, &[], &Permissions::default()) else {
            continue;
        };
        let map = crate::propose::propose(&api, map::Budget::default()).unwrap();
        let folded = fold(&api, &map, &Lock::default())
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let findings = lint(&folded.surface, &map, None);
        assert!(!findings.iter().any(|finding| finding.is_error()), "seed {seed}: {findings:?}");
        assert_eq!(fold(&api, &map, &folded.lock).unwrap().surface, folded.surface, "seed {seed}");
        for operation in unfolded(&api).actions().flat_map(|(_, action)| &action.operations) {
            let mut taken = HashSet::from(RESERVED);
            let mut names = operation.arguments.iter().map(|argument| argument.name.as_str());
            assert!(
                names.all(|name| map::names::is_argument_name(name) && taken.insert(name)),
                "seed {seed}"
            );
        }
        surfaces += 1;
    }
    assert!(surfaces > 200, "only {surfaces} specs were read");
}
