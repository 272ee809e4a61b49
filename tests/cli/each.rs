//! `each`: one action for several items in one call.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch, Seen, assert_error};

const SPEC: &str = r#"
openapi: 3.1.0
info: {title: Desk, version: "1"}
paths:
  /tickets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {}
    delete: {}
  /tickets/{id}/notes:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    post:
      requestBody:
        content:
          application/json: {schema: {required: [text], properties: {text: {type: string}, by: {}, dueDate: {type: [number, "null"]}}}}
    delete: {parameters: [{name: by, in: query}]}
  /prices:
    get: {parameters: [{name: each, in: query, schema: {type: integer}}]}
"#;

const MAP: &str = "
version: 1
spec: desk.yaml
tools:
  read_tickets:
    actions: {get: {operation: 'GET /tickets/{id}', arguments: {id: {name: id}}}}
  write_notes:
    actions:
      add: {operation: 'POST /tickets/{id}/notes', arguments: {id: {name: id}, by: {pin: desk}}}
on_demand:
  clear: {operation: 'DELETE /tickets/{id}/notes', arguments: {id: {name: id}}}
  drop: {operation: 'DELETE /tickets/{id}', arguments: {id: {name: id}}}
  prices: GET /prices
  move:
    inputs: {to: {type: integer}}
    steps:
      note: {operation: 'POST /tickets/{id}/notes', with: {id: 1, text: Moved}}
      drop: {operation: 'DELETE /tickets/{id}', with: {id: $inputs.to}}
";

fn desk() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("desk.yaml", SPEC).write("toolfold.yaml", MAP);
    scratch
}

fn command(scratch: &Scratch, api: &Api, flags: &str) -> std::process::Command {
    let mut command = scratch.server("toolfold.yaml", &api.url);
    command.args(flags.split_whitespace());
    command
}

fn serve(scratch: &Scratch, api: &Api, flags: &str) -> Client {
    Client::start(&mut command(scratch, api, flags))
}

fn set_rule(scratch: &Scratch, rule: &str) {
    scratch.write("policy.yaml", format!("version: 1\ndefault: allow\nrules: [{{{rule}}}]\n"));
}

/// Answers with the path, but has no ticket 404.
fn echo(request: &Seen) -> Option<Answer> {
    let status = if request.target.contains("404") { 404 } else { 200 };
    Some(Answer::json(status, &json!({"at": request.target, "size": 1})))
}

fn targets(api: &Api) -> Vec<String> {
    api.seen().into_iter().map(|request| request.target).collect()
}

fn ids(ids: impl IntoIterator<Item = u32>) -> Value {
    ids.into_iter().map(|id| json!({"id": id})).collect()
}

fn add(each: Value) -> Value {
    json!({"action": "add", "text": "Hello", "each": each})
}

#[test]
fn items_are_laid_over_the_call_and_pinned_and_audited_in_turn() {
    let (scratch, api) = (desk(), Api::start(echo));
    let mut host = serve(&scratch, &api, "--audit audit.jsonl");
    let answer = host.call("write_notes", add(json!([{"id": 1}, {"id": 2, "text": "Bye"}])));
    assert_eq!(answer["data"][1], json!({"data": {"at": "/tickets/2/notes", "size": 1}}));
    let bodies: Value = api.seen().iter().map(Seen::json).collect();
    assert_eq!(bodies, json!([{"text": "Hello", "by": "desk"}, {"text": "Bye", "by": "desk"}]));
    let log = scratch.read("audit.jsonl");
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let lines: Value = lines.map(|it| json!([it["nested"], it["action"], it["outcome"]])).collect();
    let line = |nested| json!([nested, "write_notes.add", "ok"]);
    assert_eq!(lines, json!([line(true), line(true), line(false)]));
}

#[test]
fn a_mistake_in_any_item_sends_none() {
    let (scratch, api) = (desk(), Api::start(echo));
    let mut host = serve(&scratch, &api, "");
    for wrong in [json!({"id": "x"}), json!({"id": 2, "by": "me"}), json!({"id": 2, "txet": "Hi"})]
    {
        let answer = host.call("write_notes", add(json!([{"id": 1}, wrong])));
        assert_error(&answer, "invalid_arguments", &["In item 2", "Nothing was sent"]);
        assert_eq!(answer["next"], Value::Null);
    }
    for each in [json!([]), json!(""), Value::Null, json!([1, 2]), json!({"id": 1}), ids(0..51)] {
        let answer = host.call("call_delete", json!({"action": "clear", "id": 1, "each": each}));
        assert_error(&answer, "invalid_arguments", &["1 to 50 objects"]);
    }
    let large = json!({"action": "add", "text": "x".repeat(100_000), "each": ids(0..50)});
    assert_error(&host.call("write_notes", large), "invalid_arguments", &["over 4 MiB"]);
    let blank = json!({"action": "clear", "id": 1, "each": [{"by": "ann"}, {"by": ""}]});
    assert_error(&host.call("call_delete", blank), "invalid_arguments", &["In item 2", "blank"]);
    assert!(api.seen().is_empty());
}

#[test]
fn an_item_keeps_its_null_and_its_digits_even_in_a_string() {
    let (scratch, api) = (desk(), Api::start(echo));
    let each = r#"[{"id": 1, "due_date": null}, {"id": 2, "due_date": 1234567890.123456789012}]"#;
    let mut call = add(each.into());
    call["dueDate"] = json!(7);
    serve(&scratch, &api, "").call("write_notes", call);
    let seen = api.seen();
    assert_eq!(seen[0].json().get("dueDate"), Some(&Value::Null));
    assert!(String::from_utf8_lossy(&seen[1].body).contains(":1234567890.123456789012"));
}

#[test]
fn a_retry_goes_on_past_the_items_that_are_done() {
    let sent = Mutex::new(HashSet::new());
    let api = Api::start(move |request| {
        let is_first = sent.lock().unwrap().insert((request.target.clone(), request.body.clone()));
        let is_third = request.target.ends_with("/3") || request.body.contains(&b'C');
        Some(match (is_third, is_first) {
            (true, true) => Answer::json(409, &json!({"message": "Locked"})),
            (false, false) => Answer::json(404, &json!({})),
            _ => Answer::json(200, &json!({})),
        })
    });
    let scratch = desk();
    let mut host = serve(&scratch, &api, "");
    let notes = ["A", "B", "C"].map(|text| json!({"id": 9, "text": text}));
    for (tool, call, code) in [
        ("call_delete", json!({"action": "drop", "each": ids(1..=3)}), "not_found"),
        ("write_notes", add(json!(notes)), "possible_duplicate"),
    ] {
        assert_eq!(host.call(tool, call.clone())["items_done"], json!([1, 2]));
        let again = host.call(tool, call);
        assert_error(&again, code, &[]);
        assert_eq!(again["items_done"].as_array().unwrap().last(), Some(&json!(3)), "{again}");
    }
    assert_eq!(targets(&api).iter().filter(|it| it.ends_with("notes")).count(), 4);
}

#[test]
fn no_item_passes_for_a_retry_in_silence() {
    let (scratch, api) = (desk(), Api::start(echo));
    let mut host = serve(&scratch, &api, "");
    let twice = host.call("write_notes", add(json!([{"id": 1}, {"id": 2}, {"id": "1"}])));
    assert_error(&twice, "invalid_arguments", &["In item 3", "same as an earlier item"]);
    host.call("write_notes", add(ids([1])));
    let answer = host.call("write_notes", add(ids([2, 1])));
    assert!(answer["note"].as_str().unwrap().ends_with("not sent again: 2."), "{answer}");
    assert_eq!(api.writes(), 2);
}

#[test]
fn a_job_that_stops_halfway_stops_the_call() {
    let (scratch, api) = (desk(), Api::start(echo));
    let each = json!([{"to": 404}, {"to": 2}]);
    let answer =
        serve(&scratch, &api, "").call("call_delete", json!({"action": "move", "each": each}));
    assert_error(&answer, "not_found", &["not tried: 2."]);
    assert_eq!((&answer["done"], api.writes()), (&json!(["note"]), 2));
}

#[test]
fn a_write_stops_at_a_failure_and_its_retry_repeats_nothing() {
    let is_locked = AtomicBool::new(true);
    let api = Api::start(move |request| {
        match request.target.contains("/2/") && is_locked.swap(false, Ordering::SeqCst) {
            true => Some(Answer::json(409, &json!({"message": "Locked"}))),
            false => echo(request),
        }
    });
    let scratch = desk();
    let mut host = serve(&scratch, &api, "");
    let stopped = host.call("write_notes", add(ids(1..=3)));
    assert_error(
        &stopped,
        "conflict",
        &["succeeded: 1.", "not tried: 3.", "item 2 of 3", "Locked"],
    );
    assert_eq!(stopped["items_done"], json!([1]));
    let again = host.call("write_notes", add(ids(1..=3)));
    assert_eq!(again["data"][0]["replayed"], true, "{again}");
    assert_eq!(targets(&api), [1, 2, 2, 3].map(|id| format!("/tickets/{id}/notes")));
}

#[test]
fn a_lost_reply_offers_to_repeat_that_item_alone() {
    let api = Api::start(|request| echo(request).filter(|_| !request.target.contains("/2/")));
    let scratch = desk();
    let answer = serve(&scratch, &api, "").call("write_notes", add(ids(1..=3)));
    assert_error(&answer, "outcome_unknown", &["item 2 of 3"]);
    let repeat = &answer["repeat"]["arguments"];
    assert_eq!((&repeat["id"], &repeat["each"]), (&json!(2), &Value::Null));
    assert_eq!(api.writes(), 2);
}

#[test]
fn a_programs_key_covers_every_item() {
    let (scratch, api) = (desk(), Api::start(echo));
    let mut host = serve(&scratch, &api, "");
    let meta = json!({"toolfold/idempotency-key": "row-17"});
    let call = json!({"name": "write_notes", "arguments": add(ids([1, 1, 2])), "_meta": meta});
    for _ in 0..2 {
        assert_ne!(host.request("tools/call", call.clone())["result"]["isError"], true);
        assert_eq!(api.writes(), 3);
    }
    let other = json!({"name": "write_notes", "arguments": add(ids([2])), "_meta": meta});
    assert_eq!(
        host.request("tools/call", other)["result"]["structuredContent"]["error"],
        "conflict"
    );
}

#[test]
fn a_read_shapes_each_result_and_goes_on_past_what_does_not_exist() {
    let (scratch, api) = (desk(), Api::start(echo));
    let call = json!({"action": "get", "jq": ".at", "each": ids([1, 404, 3]).to_string()});
    let data = serve(&scratch, &api, "").call("read_tickets", call)["data"].take();
    assert_eq!((&data[0]["data"], &data[2]["data"]), (&json!("/tickets/1"), &json!("/tickets/3")));
    assert_eq!(data[1]["error"], "not_found");
}

#[test]
fn a_dispatcher_takes_it_at_either_level_and_an_actions_own_keeps_its_name() {
    let (scratch, api) = (desk(), Api::start(echo));
    let mut host = serve(&scratch, &api, "");
    host.call("call_delete", json!({"action": "clear", "arguments": {"each": ids([1])}}));
    host.call("call_delete", json!({"action": "clear", "each": ids([2])}));
    host.call("call_read", json!({"action": "prices", "each": 3}));
    host.call("call_read", json!({"action": "prices", "_each": [{"each": 4}]}));
    let sent = ["/tickets/1/notes", "/tickets/2/notes", "/prices?each=3", "/prices?each=4"];
    assert_eq!(targets(&api), sent);
}

#[test]
fn the_policy_judges_each_item_and_a_person_is_asked_about_one_at_a_time() {
    let (scratch, api) = (desk(), Api::start(echo));
    set_rule(&scratch, "deny: {arguments: {id: 2}}");
    let mut host = Client::spawn(&mut command(&scratch, &api, "--policy policy.yaml"));
    host.initialize(json!({"elicitation": {}}));
    assert_error(&host.call("write_notes", add(ids(1..=3))), "forbidden", &["item 2 of 3"]);
    set_rule(&scratch, "confirm: {effect: create}");
    let answer = host.call("write_notes", add(ids(4..=5)));
    assert_error(&answer, "confirmation_required", &["item 1 of 2", "calls of their own"]);
    assert_eq!(answer["next"]["arguments"], json!({"action": "add", "text": "Hello", "id": 4}));
    assert_eq!(targets(&api), ["/tickets/1/notes"]);
}

#[test]
fn the_rest_of_a_cut_result_is_judged_for_every_item() {
    let (scratch, api) = (desk(), Api::always(200, json!({"text": "x".repeat(900)})));
    set_rule(&scratch, "deny: {arguments: {id: 9}}");
    let mut host = serve(&scratch, &api, "--policy policy.yaml --max-result-bytes 2000");
    let first = host.call("read_tickets", json!({"action": "get", "each": ids(1..=4)}));
    assert_eq!(first["more"]["total"], 4);
    assert!(host.follow(&first["more"]["next"])["data"][0]["data"]["text"].is_string());
    set_rule(&scratch, "deny: {arguments: {id: 4}}, reason: sealed");
    assert_error(&host.follow(&first["more"]["next"]), "forbidden", &["sealed"]);
}
