//! Proposing a map for part of an API, and checking that it was reviewed.

use serde_json::{Value, json};

use crate::support::{Api, Scratch, assert_error};

const SPEC: &str = "openapi: 3.1.0
info: {title: Shop, version: '1'}
paths:
  /orders: {get: {tags: [orders]}, post: {tags: [orders]}}
  /orders/{id}: {delete: {tags: [orders]}}
  /orders/{id}/delete: {post: {tags: [orders]}}
  /admin/keys: {get: {tags: [admin]}}
";

fn shop() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("spec.yaml", SPEC);
    scratch
}

fn reached(scratch: &Scratch, source: &str) -> Vec<String> {
    let surface = scratch.run(&format!("inspect {source} --format json"), 0).json();
    let endpoint = |route: &Value| route["operation"].as_str().unwrap().to_owned();
    let mut all: Vec<_> = surface["routes"].as_array().unwrap().iter().map(endpoint).collect();
    all.sort();
    all
}

#[test]
fn operations_are_kept_or_left_out_by_tag_path_or_effect() {
    let scratch = shop();
    for (flags, kept) in [
        ("--only tag:Admin", &["GET /admin/keys"][..]),
        ("--only tag:admin --only effect:create", &["GET /admin/keys", "POST /orders"]),
        ("--exclude /admin/* --exclude effect:delete", &["GET /orders", "POST /orders"]),
        ("--only effect:read --exclude tag:admin --unfolded", &["GET /orders"]),
    ] {
        assert_eq!(reached(&scratch, &format!("spec.yaml {flags}")), kept, "{flags}");
    }
    let api = Api::always(200, json!({}));
    let mut host = scratch.serve("spec.yaml --only tag:admin", &api.url);
    let call = json!({"action": "GET /orders"});
    assert_error(&host.call("call_read", call), "invalid_arguments", &["no read action"]);
    assert!(
        scratch
            .run("config claude-code spec.yaml --only tag:admin", 0)
            .stdout
            .contains("--only=tag:admin")
    );
}

#[test]
fn sync_brings_back_nothing_that_was_left_out() {
    let scratch = shop();
    scratch.run("init spec.yaml --only tag:orders --exclude effect:delete", 0);
    let later =
        "  /carts: {get: {tags: [orders]}, delete: {tags: [orders]}}\n  /users: {get: {}}\n";
    scratch.write("spec.yaml", format!("{SPEC}{later}"));
    scratch.run("sync toolfold.yaml", 0);
    assert_eq!(reached(&scratch, "toolfold.yaml"), ["GET /carts", "GET /orders", "POST /orders"]);
}

#[test]
fn an_effect_stays_out_whatever_the_method_or_a_later_wording() {
    let scratch = shop();
    let later =
        |summary| format!("{SPEC}  /carts/{{id}}/close: {{post: {{summary: {summary}}}}}\n");
    let rest = ["GET /admin/keys", "GET /orders", "POST /orders"];
    scratch.run("init spec.yaml --exclude effect:delete", 0);
    for summary in ["Delete a cart", "Create a receipt"] {
        scratch.write("spec.yaml", later(summary) + "  /carts/{id}/delete: {post: {}}\n");
        scratch.run("sync toolfold.yaml", 0);
        assert_eq!(reached(&scratch, "toolfold.yaml"), rest, "{summary}");
    }
}

#[test]
fn an_effect_that_the_map_states_is_excluded_for_good() {
    let scratch = shop();
    let map = "version: 1\nspec: spec.yaml\nexclude: {'effect:delete': final}\non_demand:\n  \
               list: GET /orders\n  order: {operation: POST /orders, effect: delete}\n";
    scratch.write("toolfold.yaml", map);
    assert_eq!(reached(&scratch, "toolfold.yaml"), ["GET /orders"]);
    for _ in 0..2 {
        scratch.run("sync toolfold.yaml", 0);
        assert_eq!(reached(&scratch, "toolfold.yaml"), ["GET /admin/keys", "GET /orders"]);
    }
}

#[test]
fn a_pattern_that_cannot_hold_is_an_error() {
    let scratch = shop();
    scratch.run("init spec.yaml --only tag:order", 2).says(&["nearest are `tag:orders`"]);
    scratch.run("init spec.yaml --exclude /admn/*", 2).says(&["`/admin/keys`"]);
    scratch.run("init spec.yaml --exclude effect:write", 2).says(&["create, update"]);
    scratch.run("init spec.yaml --only tag:admin --exclude effect:read", 2).says(&["no operation"]);
    scratch.run("init spec.yaml", 0);
    scratch.run("inspect toolfold.yaml --exclude tag:admin", 2).says(&["under `exclude`"]);
}

#[test]
fn check_can_fail_on_review_marks() {
    let scratch = shop();
    let map = "version: 1\nspec: spec.yaml\nname: '# review: no mark'\non_demand:\n  # review: new\n  list: GET /orders\n";
    scratch.write("toolfold.yaml", map);
    scratch.run("check toolfold.yaml", 0);
    let ran = scratch.run("check toolfold.yaml --deny-review", 1);
    ran.says(&["error[review-mark]", "toolfold.yaml:5", "1 error"]);
    scratch.edit("toolfold.yaml", "  # review: new\n", "");
    scratch.run("check toolfold.yaml --deny-review", 0);
}
