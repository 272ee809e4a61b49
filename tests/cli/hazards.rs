//! What a merge, a lookup or a step must not make of a reply that is odd or partial.

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch, assert_error};

const SPEC: &str = "
openapi: 3.1.0
info: {title: Shop, version: '1'}
x-page: &page {name: page, in: query, description: Zero-based index, schema: {type: integer}}
x-body: &body {content: {application/json: {schema: {properties: {text: {}, label: {type: integer}}}}}}
paths:
  /items:
    get: {parameters: [*page]}
    post: {requestBody: *body}
    patch: {parameters: [*page]}
    delete: {parameters: [{name: tag, in: query}, {name: limit, in: query}, {name: _token, in: query}]}
  /items/{id}:
    get: {}
    put:
      requestBody:
        content: {application/json: {schema: {properties: {title: {}, due_date: {}, notes: {}, auth: {properties: {user: {type: string}}}}}}}
  /labels:
    get: {responses: {200: {content: {application/json: {schema: {items: {properties: {id: {}, name: {}}}}}}}}}
  /notes: {post: {requestBody: *body}}
";

const MAP: &str = "
version: 1
spec: spec.yaml
defaults: {arguments: {id: {name: id}, label: {lookup: {operation: GET /labels}}}}
tools:
  read:
    actions:
      list: GET /items
      get: {operation: 'GET /items/{id}', decode: [content]}
      labels: GET /labels
  write:
    actions:
      note: POST /notes
      put: {operation: 'PUT /items/{id}', merge: 'GET /items/{id}'}
      copy:
        steps:
          all: {operation: GET /labels, all_pages: true}
          add: {operation: POST /items, with: {text: '$steps.all[0].name'}}
      both:
        inputs: {label: {}}
        steps:
          add: {operation: POST /items}
          note: {operation: POST /notes, with: {label: $inputs.label}}
on_demand:
  purge:
    steps:
      all: {operation: GET /labels}
      drop: {operation: DELETE /items, with: {tag: '$steps.all[0].name'}}
";

const TOKEN: &str = "sk_live_abcdef123456";

/// A server whose API gives `read` the target of each GET, and accepts each write.
fn shop(read: impl Fn(&str) -> Answer + Send + Sync + 'static) -> (Scratch, Api, Client) {
    let api = Api::start(move |seen| {
        let accepted = || Answer::json(202, &json!({"id": 1})).with("location", "/items/1");
        Some(if seen.method == "GET" { read(&seen.target) } else { accepted() })
    });
    let scratch = Scratch::new();
    scratch.write("spec.yaml", SPEC).write("toolfold.yaml", MAP);
    let host = Client::start(scratch.server("toolfold.yaml", &api.url).env("SHOP_TOKEN", TOKEN));
    (scratch, api, host)
}

fn answering(body: impl ToString) -> (Scratch, Api, Client) {
    let body = body.to_string();
    shop(move |_| Answer::new(200, "application/json", body.clone()))
}

#[test]
fn decoded_text_shows_no_credential() {
    let (_scratch, _api, mut host) =
        answering(json!({"content": "VD1za19saXZlX2FiY2RlZjEyMzQ1Ng=="}));
    assert_eq!(
        host.call("read", json!({"action": "get", "id": "1"}))["data"]["content"],
        "T=REDACTED"
    );
}

#[test]
fn a_step_writes_nothing_from_a_reply_that_is_empty_masked_or_partial() {
    let partial = json!({"value": [{"id": 1, "name": "bug"}], "@odata.nextLink": "http://127.0.0.1/labels?$skiptoken=2"});
    for (reply, tool, arguments, said) in [
        (json!([]), "call_delete", json!({"action": "purge"}), "without the filter `tag`"),
        (json!([{"name": TOKEN}]), "write", json!({"action": "copy"}), "holds a secret"),
        (partial.clone(), "write", json!({"action": "copy"}), "more pages"),
        (partial, "write", json!({"action": "note", "label": "bug"}), "more pages"),
    ] {
        let (_scratch, api, mut host) = answering(reply);
        assert_error(&host.call(tool, arguments), "rejected", &[said]);
        assert_eq!(api.writes(), 0);
    }
}

#[test]
fn a_wrong_name_stops_a_job_before_its_first_write_and_a_202_is_handed_on() {
    let (_scratch, api, mut host) = answering(json!([{"id": 1, "name": "bug"}]));
    assert_error(
        &host.call("write", json!({"action": "both", "label": "bgu"})),
        "not_found",
        &["bug"],
    );
    assert_eq!(api.writes(), 0);
    let accepted = host.call("write", json!({"action": "both", "label": "bug"}));
    assert_eq!(accepted["next"]["arguments"], json!({"action": "get", "id": "1"}));
}

#[test]
fn a_merge_keeps_what_is_returned_elsewhere_and_refuses_what_is_distorted() {
    let auth = json!({"type": "bearer", "token": "t"});
    let change = || json!({"action": "put", "id": "1", "auth": auth});
    let (_scratch, api, mut host) = answering(json!({
        "title": "a", "dueDate": "May", "details": {"notes": "n"}, "auth": {"type": "basic", "user": "u"},
    }));
    host.call("write", change());
    assert_eq!(
        api.seen()[1].json(),
        json!({"title": "a", "due_date": "May", "notes": "n", "auth": auth})
    );

    let (_scratch, api, mut host) = answering(json!({"auth": {"password": "$2b$12$abc"}}));
    let put = |auth| json!({"action": "put", "id": "1", "auth": auth});
    assert_error(&host.call("write", put(json!({"user": "u"}))), "invalid_arguments", &["hashed"]);
    host.call("write", put(json!({"password": "new"})));
    assert_eq!(api.seen()[2].json(), json!({"auth": {"password": "new"}}));

    for (title, said) in [("\"********\"", "masked"), ("[100000000000000000001]", "more digits")] {
        let (_scratch, api, mut host) = answering(format!("{{\"title\": {title}}}"));
        assert_error(&host.call("write", change()), "invalid_arguments", &["`title`", said]);
        assert_eq!(api.writes(), 0);
    }
}

#[test]
fn a_null_removes_a_member_from_a_merge_unless_the_host_fills_in_every_argument() {
    let (scratch, api, mut host) = answering(json!({"auth": {"user": "u", "realm": "r"}}));
    let mut call = json!({"action": "put", "id": "1", "auth": {"user": null}});
    assert_eq!(host.call("write", call.clone()).get("not_sent"), None);
    assert_eq!(api.seen()[1].json(), json!({"auth": {"realm": "r"}}));

    let rule = "{version: 1, default: allow, rules: [{deny: {action: put, arguments: {auth.user: root}}}]}";
    scratch.write("policy.yaml", rule);
    let mut command = scratch.server("toolfold.yaml", &api.url);
    let refused =
        Client::start(command.args(["--policy", "policy.yaml"])).call("write", call.clone());
    assert_error(&refused, "invalid_arguments", &["cannot remove"]);

    let (_scratch, empty, mut other) = answering(json!({"title": "t"}));
    other.call("write", json!({"action": "put", "id": "1", "auth": {"user": null, "realm": "r"}}));
    assert_eq!(empty.seen()[1].json()["auth"], json!({"realm": "r"}));

    for name in host.tools()[1]["inputSchema"]["properties"].as_object().unwrap().keys() {
        call[name] = call[name].take();
    }
    host.call("write", call);
    assert_eq!(api.seen()[4].json()["auth"], json!({"user": "u", "realm": "r"}));
}

#[test]
fn all_pages_counts_from_zero_and_finds_items_under_their_ids() {
    for is_keyed in [false, true] {
        let (_scratch, _api, mut host) = shop(move |target| {
            let page: usize = target.split_once("page=").map_or(0, |(_, it)| it.parse().unwrap());
            let items = (0..25).skip(page * 10).take(10).map(|id| json!({"id": id}));
            let items: Value = match is_keyed {
                true => items.map(|it| (it["id"].to_string(), it)).collect(),
                false => items.collect(),
            };
            Answer::json(200, &json!({"items": items, "total": 25}))
        });
        let count = json!({"action": "list", "all_pages": true, "jq": ".items | length"});
        assert_eq!(host.call("read", count), json!({"data": 25}));
    }
}

#[test]
fn a_write_that_stops_after_a_page_offers_the_next_unless_it_has_moved() {
    let page = Answer::json(200, &json!({"data": [{"id": 1}], "total": 2}))
        .with("next-page", "/items?_token=t");
    let (scratch, api) = (Scratch::new(), Api::start(move |_| Some(page.clone())));
    let map = "{version: 1, spec: spec.yaml, tools: {drop: {actions: {all: DELETE /items}}}}";
    scratch.write("spec.yaml", SPEC).write("toolfold.yaml", map);
    let mut host = scratch.serve("toolfold.yaml", &api.url);
    let first = host.call("drop", json!({"tag": "old"}));
    host.follow(&first["more"]["next"]);
    assert_eq!(api.seen()[1].target, "/items?tag=old&_token=t");

    let api = Api::always(200, json!({"data": [{"id": 1}], "total": 2}));
    scratch.edit("toolfold.yaml", "drop: {actions: {all: DELETE", "set: {actions: {all: PATCH");
    let more = scratch.serve("toolfold.yaml", &api.url).call("set", json!({}))["more"].take();
    assert!(more["next"].is_null() && more["note"].to_string().contains("may skip"), "{more}");
}

#[test]
fn a_field_that_a_lookup_or_a_step_loses_fails_diff() {
    let (scratch, ..) = answering("{}");
    scratch.write("old/spec.yaml", SPEC).write("old/toolfold.yaml", MAP);
    scratch.edit("spec.yaml", "name: {}", "title: {}");
    let changes = scratch.run("diff old/toolfold.yaml toolfold.yaml --format json", 1).json();
    let lost = changes["changes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["rule"] == "named-field-removed");
    let mut actions = Vec::from_iter(lost.map(|it| it["action"].as_str().unwrap()));
    actions.sort();
    assert_eq!(actions, ["copy", "labels", "purge"]);
}
