use super::*;

/// A body of schemas `S0` to `S<levels>`, each made from a reference to the next.
fn tower(levels: usize, storey: impl Fn(Value) -> Value) -> Result<Api> {
    let storeys =
        (0..levels).map(|level| (format!("S{level}"), storey(named(&format!("S{}", level + 1)))));
    let top = (format!("S{levels}"), json!({"properties": {"last": {}}}));
    let spec = with_body("application/json", named("S0"), storeys.chain([top]).collect());
    read_text(&spec).map(|(api, _)| api)
}

#[track_caller]
fn assert_refused(outcome: Result<Api>, words: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(error.diagnostics()[0].rule, "limit");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn shared_schemas_stay_shared() {
    let wide = tower(50, |next| json!({"properties": {"a": next, "b": next}})).unwrap();
    assert_eq!(wide.schemas.len(), 49);
    let diamonds = tower(50, |next| json!({"allOf": [next, next]})).unwrap();
    assert_eq!(signature(&diamonds), "body:last");
}

#[test]
fn unions_that_multiply_are_refused() {
    let padding = "x".repeat(50_000);
    assert_refused(
        tower(40, |next| json!({"description": padding, "oneOf": [next, next]})),
        "multiply",
    );
}

#[test]
fn the_places_of_warnings_count_toward_the_limit() {
    let strays = Value::from_iter((0..400).map(|n| (format!("k{n}"), json!({}))));
    let paths = json!({format!("/{}", "a".repeat(640_000)): strays, "/b": {"get": {}}});
    let spec = json!({"openapi": "3.1.0", "paths": paths}).to_string();
    assert!(read_text(&spec).unwrap_err().diagnostics().iter().any(|it| it.rule == "limit"));
}

#[test]
fn what_would_stall_the_validator_is_refused() {
    let nested = |next: Value| match next["$ref"].as_str() {
        Some(name) if name.ends_with("/S1") => json!({"properties": {"list": {"items": next}}}),
        _ => json!({"allOf": [next, next]}),
    };
    tower(8, nested).unwrap();
    assert_refused(tower(40, nested), "multiply");
}

#[test]
fn definitions_deeper_than_any_value_are_not_kept() {
    let api = tower(1000, |next| json!({"properties": {"next": next}})).unwrap();
    assert_eq!(api.schemas.len(), 128);
}

#[test]
fn endless_chains_are_refused() {
    assert_refused(tower(200, |next| next), "references within references");
    assert_refused(tower(200, |next| json!({"allOf": [next]})), "references within references");
    assert_refused(tower(200, |next| json!({"anyOf": [next]})), "references within references");
}

#[test]
fn deep_schemas_are_stored_shallow() {
    let deep =
        (0..55).fold(json!({"type": "integer"}), |inner, _| json!({"properties": {"a": inner}}));
    let api = from_text(&with_body("application/json", deep, json!({})));
    let schema = &input(&api, "body:a").schema;
    assert!(crate::document::limits::Size::of(schema).depth < 40);
    let value = |leaf| (1..55).fold(leaf, |inner, _| json!({"a": inner}));
    assert!(validator(&api, schema).is_valid(&value(json!(1))));
    assert!(!validator(&api, schema).is_valid(&value(json!("one"))));
}
