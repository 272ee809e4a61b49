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
  /books:
    get:
      parameters:
        - {name: offset, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer, maximum: 100}}
        - {name: orderby.id, in: query}
        - {name: orderby.year, in: query}
    delete:
      parameters:
        - {name: rating, in: query, schema: {type: integer}}
        - {name: rating__operator, in: query}
        - {name: title, in: query}
        - {name: title__match, in: query}
  /books/{slug}/: {get: {}}
  /books/{id}{format}: {get: {parameters: [{name: format, in: path, schema: {enum: [.json]}}]}}
  /people/{id}:
    parameters: [{name: fields, in: query}, {name: locale, in: query}]
    get: {responses: {200: {content: {application/json: {schema: {properties: {name: {}}}}}}}}
    put:
      requestBody:
        content: {application/json: {schema: {properties: {name: {type: string}, wage: {type: string}}}}}
  /posts/{id}:
    parameters:
      - {name: reply_fields, in: query}
      - {name: include, in: query}
      - {name: with_custom_fields, in: query, schema: {type: boolean}}
      - {name: view, in: query, schema: {enum: [VIEW_BASIC, VIEW_FULL]}}
      - {name: id, in: path, description: 'Must not be quoted, escaped, or URL-encoded.'}
    get: {responses: {200: {content: {application/json: {schema: {properties: {text: {}}}}}}}}
    put: {requestBody: {content: {application/json: {schema: {properties: {text: {}}}}}}}
  /entries/{id}:
    x-entry: &entry {properties: {title: {type: string}, url: {}}, additionalProperties: true}
    get:
      responses:
        200: {content: {application/json: {schema: {properties: {id: {}, title: {}, url: {}, entry: *entry}}}}}
    put: {requestBody: {content: {application/json: {schema: *entry}}}}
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
  /events:
    get:
      parameters:
        - {name: filter, in: query, description: Must stay the same with a `next_token`.}
        - {name: from, in: query, description: The `next_token` of an earlier call.}
  /state/{key}:
    parameters: [{name: key, in: path, description: Its key. Defaults to the empty string.}]
    put: {}
    delete: {}
  /Customers('{code}'): {get: {}}
  /regions:
    post:
      requestBody:
        content: {text/xml: {schema: {properties: {Region: {properties: {Name: {type: string}}}}}}}
  /batch:
    post:
      requestBody: {content: {"multipart/mixed;boundary=b": {schema: {type: string}}}}
  /{space}/pods:
    patch:
      requestBody:
        content:
          application/merge-patch+json: {schema: {type: object}}
          application/strategic-merge-patch+json: {schema: {type: object}}
    delete:
      parameters: [{name: dryRun, in: query}, {name: grace, in: query}]
      requestBody: {content: {application/json: {schema: {properties: {dryRun: {}, grace: {}}}}}}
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
  books: GET /books
  weed: DELETE /books
  book: GET /books/{slug}/
  book_as: GET /books/{id}{format}
  person: GET /people/{id}
  edit: {operation: 'PUT /people/{id}', merge: 'GET /people/{id}'}
  post: GET /posts/{id}
  revise: {operation: 'PUT /posts/{id}', merge: 'GET /posts/{id}'}
  entry: GET /entries/{id}
  retitle: {operation: 'PUT /entries/{id}', merge: 'GET /entries/{id}'}
  project: GET /projects/{id}
  tag: {operation: 'PUT /blobs/{id}', arguments: {x-meta-site: {pin: north}}}
  events: GET /events
  set: PUT /state/{key}
  unset: DELETE /state/{key}
  customer: GET /Customers('{code}')
  region: POST /regions
  batch: POST /batch
  patch: PATCH /{space}/pods
  evict: DELETE /{space}/pods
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
fn a_relative_link_leads_on_without_a_size_that_no_call_may_give() {
    let page = json!({"_items": [1], "_links": {"next": {"href": "books?offset=250&limit=250"}}});
    let answer = call(&Api::always(200, page), "call_read", json!({"action": "books"}));
    assert_eq!(answer["more"]["next"]["arguments"]["arguments"], json!({"offset": 250}));
}

#[test]
fn sort_keys_keep_the_order_of_the_call() {
    let api = Api::always(200, json!([]));
    call(
        &api,
        "call_read",
        json!({"action": "books", "orderby_year": "desc", "orderby_id": "asc"}),
    );
    assert_eq!(api.seen()[0].target, "/books?orderby.year=desc&orderby.id=asc");
}

#[test]
fn a_merge_reads_the_whole_object_whatever_reply_the_write_asks_for() {
    let api = Api::always(200, json!({"name": "Ann"}));
    let edit = json!({"person_id": "a", "wage": "9", "include_fields": "id", "locale": "de"});
    call(&api, "call_write", json!({"action": "edit", "arguments": edit}));
    let targets = Vec::from_iter(api.seen().into_iter().map(|it| it.target));
    assert_eq!(targets, ["/people/a?locale=de", "/people/a?fields=id&locale=de"]);
}

#[test]
fn a_merge_asks_for_the_full_view() {
    let api = Api::always(200, json!({"text": "Hello"}));
    let edit = json!({
        "post_id": "a", "text": "Bye", "include": "id",
        "reply_fields": "id", "view": "VIEW_BASIC", "with_custom_fields": true,
    });
    call(&api, "call_write", json!({"action": "revise", "arguments": edit}));
    assert_eq!(api.seen()[0].target, "/posts/a?with_custom_fields=true&view=VIEW_FULL");
}

#[test]
fn a_merge_takes_the_object_from_the_member_that_is_named_for_it() {
    let entry = json!({"title": "Old", "url": "u", "note": "keep"});
    let api = Api::always(200, json!({"id": 1, "title": "Old", "url": "u", "entry": entry}));
    call(&api, "call_write", json!({"action": "retitle", "entry_id": "1", "title": "New"}));
    assert_eq!(api.seen()[1].json(), json!({"title": "New", "url": "u", "note": "keep"}));
}

#[test]
fn a_merge_does_not_guess_which_key_of_a_record_the_write_takes() {
    let api = Api::always(200, json!({"name": {"id": "7", "number": 250}}));
    let answer = call(&api, "call_write", json!({"action": "edit", "person_id": "a", "wage": "9"}));
    assert_error(&answer, "invalid_arguments", &["`name` cannot be left", "`id` or its `number`"]);
    assert_eq!(api.writes(), 0);
}

#[test]
fn a_twin_with_a_format_suffix_is_no_other_operation() {
    let answer =
        call(&Api::always(200, json!(1)), "call_read", json!({"action": "book", "slug": "ab"}));
    assert_eq!(answer, json!({"data": 1}));
}

#[test]
fn a_merge_sends_back_what_is_undeclared_but_not_what_describes_the_reply() {
    let api =
        Api::always(200, json!({"name": "Ann", "_rev": "1", "_links": {}, "_updated": "May"}));
    call(&api, "call_write", json!({"action": "edit", "person_id": "a", "wage": "9"}));
    assert_eq!(api.seen()[1].json(), json!({"name": "Ann", "wage": "9", "_rev": "1"}));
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
fn an_operator_without_its_value_does_not_widen_a_delete() {
    let api = Api::always(200, json!({}));
    let weed = |filter| call(&api, "call_delete", json!({"action": "weed", "arguments": filter}));
    for (filter, operand) in [
        (json!({"rating_operator": "lt"}), "without `rating`"),
        (json!({"rating_operator": "lt", "title": "Emma"}), "without `rating`"),
        (json!({"title_match": "starts"}), "without `title`"),
    ] {
        assert_error(&weed(filter), "invalid_arguments", &[operand]);
    }
    weed(json!({"rating_operator": "lt", "rating": 0}));
    weed(json!({"rating_operator": "is_null"}));
    weed(json!({"title_match": "Em*"}));
    let queries =
        ["rating=0&rating__operator=lt", "rating__operator=is_null", "title__match=Em%2A"];
    let targets = Vec::from_iter(api.seen().into_iter().map(|it| it.target));
    assert_eq!(targets, queries.map(|query| format!("/books?{query}")));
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
fn a_value_that_must_not_be_encoded_is_taken_literally() {
    let api = Api::always(200, json!({}));
    call(&api, "call_read", json!({"action": "post", "post_id": "a%20b"}));
    assert_eq!(api.seen()[0].target, "/posts/a%2520b");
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
fn a_cursor_goes_to_the_argument_whose_description_names_it() {
    let api = Api::always(200, json!({"events": [1], "next_token": "t"}));
    let answer = call(&api, "call_read", json!({"action": "events"}));
    assert_eq!(answer["more"]["next"]["arguments"]["arguments"], json!({"from": "t"}));
}

#[test]
fn a_last_segment_that_is_empty_by_default_may_be_so_except_in_a_delete() {
    let api = Api::always(200, json!({}));
    call(&api, "call_write", json!({"action": "set", "key": ""}));
    let answer = call(&api, "call_delete", json!({"action": "unset", "key": ""}));
    assert_error(&answer, "invalid_arguments", &["cannot be empty"]);
    assert_eq!(Vec::from_iter(api.seen().into_iter().map(|it| it.target)), ["/state/"]);
}

#[test]
fn a_quote_does_not_end_a_quoted_key() {
    let api = Api::always(200, json!({}));
    for code in ["O'Neil", "O''Neil"] {
        call(&api, "call_read", json!({"action": "customer", "code": code}));
        assert_eq!(api.seen().pop().unwrap().target, "/Customers('O%27%27Neil')");
    }
}

#[test]
fn the_only_object_in_a_nameless_xml_body_is_its_root() {
    let api = Api::always(200, json!({}));
    call(&api, "call_write", json!({"action": "region", "region": {"Name": "eu"}}));
    assert!(api.seen()[0].body.ends_with(b"?><Region><Name>eu</Name></Region>"));
}

#[test]
fn parts_with_a_declared_boundary_may_be_given_as_text() {
    let api = Api::always(200, json!({}));
    call(&api, "call_write", json!({"action": "batch", "body": "--b--"}));
    let sent = api.seen().pop().unwrap();
    assert_eq!(sent.header("content-type"), Some("multipart/mixed;boundary=b"));
    assert_eq!(sent.body, b"--b--");
}

#[test]
fn the_patch_that_keeps_the_rest_of_a_list_is_preferred() {
    let api = Api::always(200, json!({}));
    call(&api, "call_write", json!({"action": "patch", "space": "a", "body": {"size": 2}}));
    assert_eq!(
        api.seen()[0].header("content-type"),
        Some("application/strategic-merge-patch+json")
    );
}

#[test]
fn the_options_of_a_delete_are_not_split_between_query_and_body() {
    let api = Api::always(200, json!({}));
    let evict = |key: &str| json!({"action": "evict", "space": "a", "grace": 0, key: "All"});
    let split = call(&api, "call_delete", evict("query_dry_run"));
    assert_error(&split, "invalid_arguments", &["give it as `dry_run`"]);
    assert_eq!(call(&api, "call_delete", evict("dry_run")), json!({"data": {}}));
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
