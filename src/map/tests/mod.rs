//! The map and the lock, from text to model and back.

mod faults;
mod random;
mod schema;

use serde_json::json;
use toolfold_runtime::surface::{Effect, KeySlot, Place};

use super::*;
use crate::document::Document;

pub use random::arbitrary;

fn document(text: &str) -> Document {
    Document::parse("toolfold.yaml", text.as_bytes()).unwrap_or_else(|why| panic!("{why}\n{text}"))
}

pub fn parse(text: &str) -> Map {
    read(document(text)).unwrap_or_else(|why| panic!("{why}\n{text}")).0
}

fn with_preamble(body: &str) -> Map {
    parse(&format!("version: 1\nspec: shop.yaml\n{body}"))
}

#[test]
fn reads_each_form_of_an_action() {
    let map = with_preamble(
        r#"
on_demand:
  get: GET /orders/{id}
  list: [GET /orders, "GET /customers/{id}/orders"]
  export: {by: format, cases: {csv: GET /orders.csv, pdf: {operation: GET /orders.pdf, max_bytes: 9}}}
  cancel:
    operation: POST /orders/{id}/cancel
    effect: delete
    window: 10m
    idempotency_key: header:Idempotency-Key
    arguments: {"query:force": {pin: false}, owner: {pin_env: OWNER}, why: {enum: [a, 1]}}
"#,
    );
    let placed: Vec<_> = (map.placements())
        .map(|placed| (placed.endpoint.to_string(), placed.case.as_deref()))
        .collect();
    let expected = [
        ("GET /orders/{id}", None),
        ("GET /orders", None),
        ("GET /customers/{id}/orders", None),
        ("GET /orders.csv", Some("csv")),
        ("GET /orders.pdf", Some("pdf")),
        ("POST /orders/{id}/cancel", None),
    ];
    assert_eq!(placed, expected.map(|(endpoint, case)| (endpoint.to_owned(), case)));
    assert_eq!(map.on_demand[2].by.as_deref(), Some("format"));
    assert_eq!(map.on_demand[2].placements[1].settings.max_bytes, Some(9));

    let cancel = &map.on_demand[3].settings;
    let slot = KeySlot { place: Place::Header, name: "Idempotency-Key".into() };
    assert_eq!((cancel.effect, cancel.done_window), (Some(Effect::Delete), Some(600)));
    assert_eq!(cancel.idempotency_key, Some(slot));
    assert_eq!(cancel.arguments["query:force"].pin, Some(json!(false)));
    assert_eq!(cancel.arguments["owner"].pin_env, Some("OWNER".into()));
    assert_eq!(cancel.arguments["why"].values, Some(vec![json!("a"), json!(1)]));
}

#[test]
fn reads_loose_spellings_as_the_tidy_ones() {
    for (loose, tidy) in [
        ("on_demand: {a: get   /x}", "on_demand: {a: GET /x}"),
        ("on_demand: {a: {operations: GET /x}}", "on_demand: {a: GET /x}"),
        ("on_demand:\ntools: []\nexclude:\nname:", ""),
        ("overlays: fix.yaml", "overlays: [fix.yaml]"),
        ("operation_aliases: Yes", "operation_aliases: true"),
        ("budget: {tokens: 5_000, tools: '12'}", ""),
        ("defaults: {effect: READ, window: 2 hours}", "defaults: {effect: read, window: 7200}"),
        ("defaults:\n  fields: id, a.b", "defaults: {fields: [id, a.b]}"),
        ("headers: {X-Version: 1.10}", "headers: {X-Version: '1.10'}"),
        ("exclude: {/admin/*: x, 'tag: a': y}", "exclude: {'* /admin/*': x, 'tag:a': y}"),
        ("exclude: [post /a]", "exclude: {POST /a: excluded by the map}"),
        ("exclude:\n- POST /a: why", "exclude: {POST /a: why}"),
        ("x-shared: &s {max_bytes: 5}\ndefaults: {<<: *s}", "defaults: {max_bytes: 5}"),
    ] {
        assert_eq!(with_preamble(loose), with_preamble(tidy), "{loose}");
    }
}

#[test]
fn tells_a_map_from_a_spec() {
    for (text, expected) in [
        ("spec: a.yaml", true),
        ("version: 1\nsepc: a.yaml\ntools: {}", true),
        ("openapi: 3.1.0\nspec: a.yaml", false),
        ("kind: Pod\nspec: {containers: []}", false),
        ("name: left-pad\nversion: 1", false),
        ("[]", false),
    ] {
        assert_eq!(is_map(&document(text)), expected, "{text}");
    }
}

#[test]
fn any_map_is_read_back_as_it_was_written() {
    for seed in 0..150 {
        let map = arbitrary(seed);
        let text = write(&map);
        assert_eq!(parse(&text), map, "seed {seed}:\n{text}");
    }
}

#[test]
fn a_doubt_becomes_a_comment_that_cannot_add_keys() {
    let mut map = with_preamble("on_demand: {logout: GET /logout}");
    let plain = map.clone();
    map.on_demand[0].placements[0].review = Some("it may write\nname: evil".into());
    let text = write(&map);
    assert!(
        text.ends_with("  # review: it may write name: evil\n  logout: GET /logout\n"),
        "{text}"
    );
    assert_eq!(parse(&text), plain);
}

#[test]
fn an_action_that_leaves_its_tool_keeps_its_pin_over_the_tools_default() {
    let mut map = with_preamble(
        "tools: {a: {arguments: {'query:x': {default: 1}}, actions: {b: {operation: GET /b, arguments: {x: {pin: 2}}}}}}",
    );
    map.move_action((Some("a"), "b"), (None, "b")).unwrap();
    let merged = &map.on_demand[0].settings.arguments["query:x"];
    assert_eq!((&merged.pin, &merged.default), (&Some(json!(2)), &None));
}

#[test]
fn a_lock_has_a_line_for_each_operation_and_is_read_back() {
    let arguments =
        [("path:id", "order_id"), ("query:page", "page"), ("query:a=b", "a_b"), ("body", "body")];
    let locked = Locked {
        id: Some("get\n\"order\"".into()),
        alias: None,
        effect: Effect::Read,
        arguments: arguments.map(|(key, name)| (key.into(), name.into())).into(),
        confined: [].into(),
    };
    let lock = Lock {
        name: Some("shop".into()),
        operations: [("GET /orders/{id}".parse().unwrap(), locked)].into(),
        ..Lock::default()
    };
    let text = lock.render();
    let line = r#"    "GET /orders/{id}": {"id":"get\n\"order\"","effect":"read","arguments":["body","path:id=order_id","query:a=b=a_b","query:page"]}"#;
    assert!(text.lines().any(|each| each == line), "{text}");
    assert_eq!(Lock::parse(&document(&text)).unwrap(), lock);
}

#[test]
fn a_newer_or_damaged_lock_is_refused() {
    for (text, rule) in [
        (r#"{"version": 2}"#, "unsupported-version"),
        ("", "invalid-lock"),
        (r#"{"version": 1, "operations": {"GET /a": {}}}"#, "invalid-lock"),
    ] {
        let error = Lock::parse(&document(text)).unwrap_err();
        assert_eq!(error.diagnostics()[0].rule, rule, "{text}");
    }
}
