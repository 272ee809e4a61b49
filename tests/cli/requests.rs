//! A spec's inputs reach the API as it describes them, and its replies come back whole.

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch};

const SPEC: &str = r#"
openapi: 3.1.0
info: {title: Depot, version: "1"}
security: [{key: []}]
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: key}
paths:
  /files:
    get:
      parameters:
        - {name: "page[number]", in: query, schema: {type: integer}}
        - {name: want, in: query, style: deepObject, schema: {type: object}}
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                file: {type: string, format: binary}
                copies: {type: integer}
"#;

const MAP: &str = "
version: 1
spec: depot.yaml
tools:
  read_files: {description: Read files., actions: {list: GET /files}}
  write_files: {description: Add files., actions: {upload: POST /files}}
on_demand:
  copy:
    steps:
      read: {operation: GET /files}
      add: {operation: POST /files, with: {file: $steps.read.content}}
";

fn depot() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("depot.yaml", SPEC).write("toolfold.yaml", MAP);
    scratch
}

#[test]
fn a_local_file_is_sent_again_only_when_it_has_changed() {
    let (scratch, api) = (depot(), Api::always(201, json!({"id": 1})));
    scratch.write("out/a.bin", b"\xff\0one");
    let mut client =
        Client::start(scratch.server("toolfold.yaml", &api.url).args(["--upload-dir", "out"]));
    let mut upload = |path: &str| {
        client
            .call("write_files", json!({"action": "upload", "file": {"path": path}, "copies": 2.0}))
    };

    assert_eq!(upload("a.bin"), json!({"data": {"id": 1}}));
    assert_eq!(upload("a.bin")["replayed"], true);
    scratch.write("out/a.bin", b"\xff\0two");
    assert_eq!(upload("a.bin"), json!({"data": {"id": 1}}));
    assert_eq!(upload("../depot.yaml")["error"], "invalid_arguments");

    let seen = api.seen();
    assert_eq!(seen.len(), 2);
    for part in [&b"\r\n\r\n\xff\0two\r\n"[..], b"filename=\"a.bin\"", b"\r\n\r\n2\r\n"] {
        assert!(seen[1].body.windows(part.len()).any(|window| window == part));
    }
}

#[test]
fn a_string_is_the_files_text_unless_it_spells_an_upload() {
    let (scratch, api) = (depot(), Api::always(201, json!({})));
    let mut client = scratch.serve("toolfold.yaml", &api.url);
    let other_json = r#"{"text": "a", "lang": "en"}"#;
    for (file, content) in
        [(r#"{"text": "a,b", "filename": "t.csv"}"#, "a,b"), (other_json, other_json)]
    {
        client.call("write_files", json!({"action": "upload", "file": file}));
        let sent = String::from_utf8(api.seen().pop().unwrap().body).unwrap();
        assert!(sent.contains(&format!("\r\n\r\n{content}\r\n")), "{sent}");
    }
}

#[test]
fn a_step_uploads_text_that_spells_an_upload_as_it_is() {
    let content = r#"{"path": "a.bin"}"#;
    let (scratch, api) = (depot(), Api::always(200, json!({"content": content})));
    scratch.serve("toolfold.yaml", &api.url).call("call_write", json!({"action": "copy"}));
    assert!(String::from_utf8_lossy(&api.seen()[1].body).contains(content));
}

#[test]
fn next_leads_through_every_row_across_restarts_and_shows_no_key() {
    let rows = |page: u64| (0..1500).map(move |row| json!({"id": page * 1500 + row, "note": "é"}));
    let api = Api::start(move |request| {
        let is_last = request.target.contains("number%5D=2");
        let body =
            json!({"asked": request.target, "files": rows(is_last.into()).collect::<Vec<_>>()});
        let link = "</files?page%5Bnumber%5D=2&key=hunter2000>; rel=";
        Some(
            Answer::json(200, &body)
                .with("link", &format!("{link}{}", if is_last { "last" } else { "next" })),
        )
    });
    let scratch = depot();
    let variable = "DEPOT_API_KEY";
    let mut call =
        json!({"tool": "read_files", "arguments": {"action": "list", "want": {"kind": "a&b"}}});
    let mut got: Vec<Value> = Vec::new();
    while !call.is_null() {
        let mut client =
            Client::start(scratch.server("toolfold.yaml", &api.url).env(variable, "hunter2000"));
        let page = client.follow(&call);
        let text = page.to_string();
        assert!(text.len() <= 20_000 && !text.contains("hunter2000"));
        got.extend(page["data"]["files"].as_array().unwrap().clone());
        call = page["more"]["next"].clone();
    }

    assert_eq!(got, rows(0).chain(rows(1)).collect::<Vec<_>>());
    let targets: Vec<_> = api.seen().into_iter().map(|request| request.target).collect();
    let rest = "want%5Bkind%5D=a%26b&key=hunter2000";
    assert_eq!(targets, [format!("/files?{rest}"), format!("/files?page%5Bnumber%5D=2&{rest}")]);
}
