//! What the map or the operator has decided: no value can overrule it, and no dry run shows it.

use serde_json::{Value, json};

use crate::support::{Api, Client, Depot, Ran, Scratch};

const SPEC: &str = r#"
openapi: 3.2.0
info: {title: Jobs, version: "1"}
paths:
  /json:
    post:
      parameters:
        - {name: sudo, in: query, schema: {type: string}}
        - {name: "page[size]", in: query, schema: {type: integer}}
        - {name: page, in: query, style: deepObject, schema: {type: object}}
      requestBody:
        content:
          application/json:
            schema:
              properties: {dry_run: {type: boolean}, amount: {type: integer}}
              additionalProperties: true
  /form:
    post:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              properties: {dry_run: {type: boolean}, labels: {type: object}}
            encoding: {labels: {style: form, explode: true}}
  /raw:
    post:
      parameters:
        - {name: dry_run, in: query, schema: {type: boolean}}
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, additionalProperties: {type: string}}
"#;

const MAP: &str = r#"
version: 1
spec: jobs.yaml
defaults:
  arguments:
    dry_run: {pin: true}
    sudo: {hide: true}
    "page[size]": {pin: 5}
tools:
  write_jobs:
    description: Add jobs.
    actions: {json: POST /json, form: POST /form, raw: POST /raw}
"#;

fn jobs(api: &Api) -> (Scratch, Client) {
    let scratch = Scratch::new();
    scratch.write("jobs.yaml", SPEC).write("toolfold.yaml", MAP);
    let client = scratch.serve("toolfold.yaml", &api.url);
    (scratch, client)
}

fn call(client: &mut Client, action: &str, argument: &str, value: &Value) -> Value {
    client.call("write_jobs", json!({"action": action, argument: value}))
}

#[test]
fn no_value_can_pose_as_another_argument() {
    let api = Api::always(201, json!({"id": 1}));
    let (_scratch, mut client) = jobs(&api);
    for (action, argument, value) in [
        ("json", "extra_fields", json!({"dry_run": false})),
        ("json", "extra_fields", json!({"dryRun": false})),
        ("json", "extra_fields", json!({"AMOUNT": 900})),
        ("json", "extra_fields", json!({"sudo": "root"})),
        ("json", "extra_fields", json!({"_method": "DELETE"})),
        ("json", "page", json!({"size": 500})),
        ("form", "labels", json!({"dry_run": false})),
        ("raw", "body", json!({"dry_run": "false"})),
    ] {
        let answer = call(&mut client, action, argument, &value);
        let message = answer["message"].as_str().unwrap_or_default();
        assert!(message.contains("cannot hold"), "{value}: {answer}");
    }
    assert!(api.seen().is_empty());
}

#[test]
fn other_names_are_free() {
    let api = Api::always(201, json!({"id": 1}));
    let (_scratch, mut client) = jobs(&api);
    for (action, argument, value) in [
        ("json", "extra_fields", json!({"_amount": 1, "page": 2})),
        ("json", "page", json!({"number": 2})),
        ("form", "labels", json!({"colour": "red"})),
        ("raw", "body", json!({"colour": "red"})),
    ] {
        let answer = call(&mut client, action, argument, &value);
        assert_eq!(answer, json!({"data": {"id": 1}}), "{value}");
    }
}

#[test]
fn a_dry_run_masks_a_pin_from_the_environment() {
    let depot = Depot::new();
    let words = "call toolfold.yaml delete_orders action=delete id=o1 --dry-run --state state.db";
    let mut command = depot.scratch.command(&format!("{words} --base-url {}", depot.api.url));
    let shown = Ran::from(command.env("DEPOT_TENANT", "t-secret"), 0).json();
    let url = format!("{}/orders/o1?force=false&tenant=REDACTED", depot.api.url);
    assert_eq!(shown["data"]["url"], url);
}

#[test]
fn a_pin_from_the_environment_is_sent_without_its_line_end() {
    let depot = Depot::new();
    let mut command = depot.scratch.server("toolfold.yaml", &depot.api.url);
    let mut host = Client::start(command.env("DEPOT_TENANT", "acme\r\n"));
    host.call("delete_orders", json!({"action": "delete", "id": "o1"}));
    assert_eq!(depot.requests(), ["DELETE /orders/o1?force=false&tenant=acme"]);
}
