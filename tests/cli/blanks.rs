//! What is sent is what was asked: no blank widens or voids a write, and no decimal is rounded.

use serde_json::{Value, json};

use crate::support::{Api, Client, Scratch, assert_error};

const SPEC: &str = "
openapi: 3.1.0
info: {title: Shop, version: '1'}
x-body: &body
  content:
    application/json:
      schema:
        properties:
          title: {type: string}
          assignee_id: {type: integer}
          amount: {type: [number, 'null']}
          filter: {properties: {above: {type: number}}}
          where: {type: [string, object]}
paths:
  /items:
    post: {requestBody: *body}
    delete:
      parameters:
        - {name: status, in: query, schema: {enum: [done, open]}}
        - {name: project_id, in: query, schema: {type: integer}}
        - {name: q, in: query, schema: {type: string}}
        - {name: ids, in: query, schema: {type: array}}
        - {name: notice, in: query, content: {application/json: {schema: {type: object}}}}
        - {name: force, in: query, schema: {type: boolean}}
  /items/delete: {post: {requestBody: *body}}
  /runs: {post: {requestBody: {content: {application/json: {schema: {}}}}}}
  /items/{id}: {patch: {requestBody: *body}}
  /items/{id}/close: {post: {requestBody: *body}}
  /notes: {delete: {}}
  /notes/{id}: {delete: {}}
  /shares/{id}: {delete: {parameters: [{name: code, in: query}, {name: request_id, in: query}]}}
";

const MAP: &str = "
version: 1
spec: spec.yaml
defaults: {arguments: {id: {name: id}}}
tools:
  delete_items: {actions: {purge: DELETE /items}}
  delete_others:
    actions:
      matching: POST /items/delete
      share: DELETE /shares/{id}
      notes: [DELETE /notes, 'DELETE /notes/{id}']
  write_items:
    actions:
      create: POST /items
      run: {operation: POST /runs, effect: create}
      update: PATCH /items/{id}
      close: {operation: 'POST /items/{id}/close', effect: update}
";

fn shop() -> (Scratch, Api, Client) {
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({})));
    scratch.write("spec.yaml", SPEC).write("toolfold.yaml", MAP);
    let host = scratch.serve("toolfold.yaml", &api.url);
    (scratch, api, host)
}

/// The call as a host makes it that gives every listed argument.
fn filled(host: &mut Client, mut arguments: Value) -> Value {
    let tools = host.tools();
    let tool = tools.as_array().unwrap().iter().find(|it| it["name"] == "delete_items").unwrap();
    for name in tool["inputSchema"]["properties"].as_object().unwrap().keys() {
        arguments[name] = arguments[name].take();
    }
    arguments
}

#[test]
fn a_blank_filter_never_widens_a_delete() {
    let (_scratch, api, mut host) = shop();
    for (tool, arguments) in [
        ("delete_items", json!({"status": ""})),
        ("delete_items", json!({"projectId": null})),
        ("delete_items", json!({"q": ""})),
        ("delete_items", json!({"status": "done", "project_id": null})),
        ("delete_items", json!({"Status": "done", "project_id": ""})),
        ("delete_items", filled(&mut host, json!({"force": true}))),
        ("delete_others", json!({"action": "matching", "filter": r#"{"above": null}"#})),
        ("delete_others", json!({"action": "notes", "id": ""})),
        ("delete_others", json!({"action": "share", "id": "ann", "code": ""})),
    ] {
        let answer = host.call(tool, arguments);
        assert_error(&answer, "invalid_arguments", &["A blank is no filter"]);
        assert_eq!(answer.get("next"), None);
    }
    assert!(api.seen().is_empty());

    let all_given = filled(&mut host, json!({"status": "done"}));
    assert!(host.call("delete_items", all_given)["not_sent"].to_string().contains("`project_id`"));
    assert_eq!(host.call("delete_items", json!({"force": null})), json!({"data": {}}));
    let targets: Vec<_> = api.seen().into_iter().map(|it| it.target).collect();
    assert_eq!(targets, ["/items?status=done", "/items"]);
    let empty_text = filled(&mut host, json!({"status": "done", "q": ""}));
    assert!(!host.call("delete_items", empty_text)["not_sent"].to_string().contains("`q`"));
    assert_eq!(api.seen().pop().unwrap().target, "/items?status=done&q=");
    let empty_list = filled(&mut host, json!({"status": "done", "ids": []}));
    assert!(host.call("delete_items", empty_list)["not_sent"].to_string().contains("`ids`"));
    let untraced = json!({"action": "share", "id": "ann", "request_id": null});
    assert_eq!(host.call("delete_others", untraced)["data"], json!({}));
    let notice = json!({"status": "done", "notice": {"text": "Bye", "links": []}});
    assert_eq!(host.call("delete_items", notice)["data"], json!({}));
}

#[test]
fn json_text_is_read_where_an_object_fits_too_unless_a_write_may_store_it() {
    let (_scratch, api, mut host) = shop();
    let text = r#"{"kind": "a"}"#;
    host.call("delete_others", json!({"action": "matching", "where": text}));
    host.call("write_items", json!({"action": "create", "where": text}));
    let sent: Vec<_> = api.seen().iter().map(|it| it.json()["where"].take()).collect();
    assert_eq!(sent, [json!({"kind": "a"}), json!(text)]);
    host.call("write_items", json!({"action": "run", "body": text}));
    assert_eq!(api.seen()[2].json(), json!({"kind": "a"}));
}

#[test]
fn an_update_never_drops_a_blank_in_silence() {
    let (_scratch, api, mut host) = shop();
    let mut write = |action: &str, mut arguments: Value| {
        (arguments["action"], arguments["id"]) = (json!(action), json!("1"));
        host.call("write_items", arguments)
    };
    let refused = write("update", json!({"assignee_id": null}));
    assert_error(&refused, "invalid_arguments", &["no blank for `assignee_id`"]);
    let partly = write("update", json!({"assignee_id": null, "title": "a"}));
    assert_eq!(partly["not_sent"], "Blank, and so without effect on this call: `assignee_id`.");
    assert_eq!(write("update", json!({"amount": null, "title": ""})), json!({"data": {}}));
    assert!(write("close", json!({"title": null}))["not_sent"].is_string());
    let bodies: Vec<_> = api.seen().into_iter().map(|it| it.body).collect();
    assert_eq!(bodies, [&br#"{"title":"a"}"#[..], br#"{"title":"","amount":null}"#, b""]);
    assert_eq!(write("update", json!({"title": r#"{"text": null}"#})), json!({"data": {}}));
}

#[test]
fn a_long_decimal_is_sent_whole_or_refused() {
    const LONG: &str = "1234567890.123456789012";
    let (scratch, api, mut host) = shop();
    let slip = host.call("write_items", json!({"action": "create", "title": "a", "Amount": LONG}));
    host.follow(&slip["next"]);

    let arguments = |title| format!(r#"{{"action":"create","title":"{title}","amount":{LONG}}}"#);
    let params = format!(r#"{{"name":"write_items","arguments":{}}}"#, arguments("b"));
    let line = format!(r#"{{"jsonrpc":"2.0","id":"raw","method":"tools/call","params":{params}}}"#);
    std::io::Write::write_all(host.child.stdin.as_mut().unwrap(), (line + "\n").as_bytes())
        .unwrap();
    assert_eq!(host.receive()["id"], "raw");
    let flags = format!("--base-url {} --state state.db", api.url);
    scratch.run(&format!("call toolfold.yaml write_items {} {flags}", arguments("c")), 0);

    for filter in [json!({"above": LONG}), json!(format!(r#"{{"above": {LONG}}}"#))] {
        let answer = host.call("write_items", json!({"action": "create", "filter": filter}));
        assert_error(&answer, "invalid_arguments", &["would lose digits"]);
    }
    let bodies: Vec<_> = api.seen().into_iter().map(|it| it.body).collect();
    let body = |title| format!(r#"{{"title":"{title}","amount":{LONG}}}"#).into_bytes();
    assert_eq!(bodies, ["a", "b", "c"].map(body));
}

#[test]
fn a_blank_beside_a_dispatchers_arguments_counts_like_one_inside() {
    let (scratch, api, _) = shop();
    let actions = "{purge: DELETE /items, update: 'PATCH /items/{id}'}";
    scratch.write("more.yaml", format!("version: 1\nspec: spec.yaml\non_demand: {actions}\n"));
    let mut host = scratch.serve("more.yaml", &api.url);
    let answer = host.call("call_delete", json!({"action": "purge", "status": ""}));
    assert_error(&answer, "invalid_arguments", &["A blank is no filter"]);
    let call = json!({"action": "update", "item_id": 1, "amount": null, "repeat_token": null});
    host.call("call_write", call);
    assert_eq!(Value::from_iter(api.seen().iter().map(|it| it.json())), json!([{"amount": null}]));
}
