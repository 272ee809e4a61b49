//! Habits of real APIs and of their specs, which a call must get right unaided.

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch, assert_error};

const SPEC: &str = r#"
openapi: 3.1.0
info: {title: Desk, version: "1"}
paths:
  /todos:
    get:
      parameters:
        - name: filter
          in: query
          content:
            application/json:
              schema: {properties: {limit: {type: integer}, skip: {type: integer}, where: {type: object}}}
    post:
      requestBody: {content: {application/json: {schema: {properties: {isDone: {type: boolean}}}}}}
    put:
      requestBody:
        content: {application/json: {schema: {properties: {search: {type: string}, seen: {type: boolean}}}}}
  /projects/{id}:
    get:
      parameters:
        - {name: id, in: path, description: The URL-encoded path., schema: {type: string}}
        - {name: cursor, in: query, schema: {type: string}}
  /blobs/{id}:
    put:
      parameters:
        - {name: x-meta-site, in: header}
        - {name: x-meta, in: header, x-ms-header-collection-prefix: x-meta-, schema: {type: string}}
      responses: {200: {headers: {x-meta: {x-ms-header-collection-prefix: x-meta-}}}}
  /imports:
    post:
      requestBody:
        content: {multipart/form-data: {schema: {properties: {file: {type: string, format: text/csv}}}}}
"#;

const MAP: &str = "
version: 1
spec: desk.yaml
on_demand:
  list: GET /todos
  add: POST /todos
  mark: PUT /todos
  project: GET /projects/{id}
  tag: {operation: 'PUT /blobs/{id}', arguments: {x-meta-site: {pin: north}}}
  import: POST /imports
";

fn desk(base_url: &str) -> (Client, Scratch) {
    let scratch = Scratch::new();
    scratch.write("desk.yaml", SPEC).write("toolfold.yaml", MAP);
    (scratch.serve("toolfold.yaml", base_url), scratch)
}

fn call(api: &Api, tool: &str, arguments: Value) -> Value {
    desk(&api.url).0.call(tool, arguments)
}

#[test]
fn a_filter_with_a_limit_and_an_offset_is_paged() {
    let api = Api::always(200, json!([1, 2]));
    let answer = call(&api, "call_read", json!({"action": "list", "filter": {"limit": 2}}));
    let next = &answer["more"]["next"]["arguments"]["arguments"];
    assert_eq!(next["filter"], json!({"limit": 2, "skip": 2}));
}

#[test]
fn a_filter_that_names_a_field_as_the_listing_does_is_corrected() {
    let api = Api::always(200, json!([]));
    let filter = |field: &str| json!({"where": {"and": [{field: true}, {"due_on": 1}], "tags": {"is_done": 1}}});
    let answer = call(&api, "call_read", json!({"action": "list", "filter": filter("is_done")}));
    assert_error(&answer, "invalid_arguments", &["did you mean `isDone`"]);
    assert_eq!(answer["next"]["arguments"]["arguments"]["filter"], filter("isDone"));
    assert!(api.seen().is_empty());
}

#[test]
fn a_blank_search_does_not_widen_an_update() {
    let api = Api::always(200, json!({}));
    let answer = call(&api, "call_write", json!({"action": "mark", "search": "", "seen": true}));
    assert_error(&answer, "invalid_arguments", &["A blank is no filter"]);
}

#[test]
fn a_value_that_the_spec_asks_to_have_encoded_is_encoded_once() {
    let api = Api::always(200, json!({}));
    for id in ["a/b.c", "a%2Fb%2Ec", "5%", "a%252Fb"] {
        call(&api, "call_read", json!({"action": "project", "project_id": id}));
    }
    call(&api, "call_write", json!({"action": "tag", "blob_id": "a%2Fb"}));
    let ids = api.seen().into_iter().map(|it| it.target.rsplit('/').next().unwrap().to_owned());
    assert_eq!(Vec::from_iter(ids), ["a%2Fb.c", "a%2Fb.c", "5%25", "a%252Fb", "a%252Fb"]);
}

#[test]
fn the_next_page_of_an_encoded_value_is_of_the_same_item() {
    let api = Api::always(200, json!({"rows": [1], "next_cursor": "c"}));
    let first = json!({"action": "project", "project_id": "a%252Fb", "all_pages": true});
    call(&api, "call_read", first);
    assert_eq!(api.seen()[1].target, "/projects/a%252Fb?cursor=c");
}

#[test]
fn a_collection_of_headers_is_sent_and_shown() {
    let api = Api::start(|_| Some(Answer::json(200, &json!({})).with("x-meta-team", "web")));
    let tag = |meta| json!({"action": "tag", "blob_id": "b", "meta": meta});
    let answer = call(&api, "call_write", tag(json!({"owner": "ann"})));
    assert_eq!(api.seen()[0].header("x-meta-owner"), Some("ann"));
    assert_eq!(answer["headers"], json!({"x-meta-team": "web"}));
    let broken = call(&api, "call_write", tag(json!({"a: b\r\nc": "d"})));
    assert_error(&broken, "invalid_arguments", &["no header may have"]);
    let pinned = call(&api, "call_write", tag(json!({"Site": "south"})));
    assert_error(&pinned, "invalid_arguments", &["the server sets it"]);
}

#[test]
fn a_part_whose_format_is_a_media_type_is_a_file() {
    let api = Api::always(201, json!({}));
    call(&api, "call_write", json!({"action": "import", "file": "a,b"}));
    assert!(String::from_utf8_lossy(&api.seen()[0].body).contains("filename="));
}

#[test]
fn a_signature_in_the_base_url_is_a_secret() {
    let api = Api::start(|request| Some(Answer::json(200, &json!({"asked": request.target}))));
    let base_url = format!("{}?site=acme2024prod&sig=k7Qp2x+W9zL%2Fm", api.url);
    let (mut host, scratch) = desk(&base_url);
    let answer = host.call("call_read", json!({"action": "list"}));
    assert_eq!(answer["data"]["asked"], "/todos?site=acme2024prod&sig=REDACTED");
    let dry_run =
        format!("call toolfold.yaml call_read action=list --dry-run --base-url {base_url}");
    assert!(scratch.run(&dry_run, 0).stdout.contains("?site=acme2024prod&sig=REDACTED"));
}
