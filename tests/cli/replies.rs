//! What of a reply reaches the caller, by the spec's word and the operator's.

use serde_json::json;

use crate::support::{Answer, Api, Client, Scratch};

const SPEC: &str = r##"
openapi: 3.1.0
info: {title: Forge, version: "1"}
components:
  responses:
    Repository:
      description: A repository.
      headers: {X-Revision: {schema: {type: string}}}
paths:
  /{owner}/{name}:
    get:
      parameters:
        - {name: owner, in: path, required: true, schema: {type: string}}
        - {name: name, in: path, required: true, schema: {type: string}}
      responses: {"200": {$ref: "#/components/responses/Repository"}}
  /files:
    get:
      responses:
        "200":
          content:
            text/xml:
              schema:
                properties:
                  Contents: {type: array, items: {}}
                  Owners: {type: array, items: {}, xml: {wrapped: true}}
"##;

const MAP: &str = r#"
version: 1
spec: forge.yaml
tools:
  read_forge:
    description: Read the forge.
    actions:
      get:
        operation: "GET /{owner}/{name}"
        arguments: {owner: {pin_env: OWNER}, name: {name: name}}
      files: GET /files
"#;

#[test]
fn declared_headers_and_a_pinned_owner_are_shown_but_errors_do_not_echo_the_pin() {
    let api = Api::start(|request| {
        let status = if request.target.ends_with("/site") { 200 } else { 404 };
        let answer = Answer::json(status, &json!({"message": request.target}));
        Some(answer.with("x-revision", "7").with("etag", "v7").with("x-served-by", "a"))
    });
    let scratch = Scratch::new();
    scratch.write("forge.yaml", SPEC).write("toolfold.yaml", MAP);
    let mut host = Client::start(scratch.server("toolfold.yaml", &api.url).env("OWNER", "acme"));
    let mut get = |name| host.call("read_forge", json!({"action": "get", "name": name}));

    let headers = json!({"x-revision": "7", "etag": "v7"});
    assert_eq!(get("site"), json!({"data": {"message": "/acme/site"}, "headers": headers}));
    assert_eq!(get("gone")["message"], "The API answered 404 Not Found: /REDACTED/gone.");
}

#[test]
fn an_xml_list_of_one_item_is_a_list_by_the_specs_word() {
    let xml = "<Listing><Owners><item>a</item></Owners><Contents><Key>b</Key><Size>1</Size></Contents></Listing>";
    let api = Api::start(move |_| Some(Answer::new(200, "text/xml", xml)));
    let scratch = Scratch::new();
    scratch.write("forge.yaml", SPEC).write("toolfold.yaml", MAP);
    let mut host = Client::start(scratch.server("toolfold.yaml", &api.url).env("OWNER", "acme"));
    let call = json!({"action": "files", "jq": ".Listing | [.Owners.item, (.Contents | length)]"});
    assert_eq!(host.call("read_forge", call), json!({"data": ["a", 1]}));
}
