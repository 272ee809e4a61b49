//! A credential lasts as long as its issuer means it to, and never reaches the model.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::{Answer, Api, Ran, Scratch};

const SPEC: &str = "
openapi: 3.1.0
info: {title: Shop, version: '1'}
security: [{oauth: []}]
components:
  securitySchemes:
    oauth:
      type: oauth2
      flows: {authorizationCode: {authorizationUrl: /authorize, tokenUrl: /token, scopes: {}}}
paths:
  /items: {get: {}, post: {}}
";

const MAP: &str = "
version: 1
spec: spec.yaml
tools:
  read_items: {actions: {list: GET /items}}
  write_items: {actions: {create: POST /items}}
";

fn shop() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("spec.yaml", SPEC).write("toolfold.yaml", MAP);
    scratch
}

/// One call by a process of its own.
fn call(
    scratch: &Scratch,
    api: &Api,
    tool: &str,
    (name, value): (&str, &str),
    status: i32,
) -> Value {
    let words = format!("call toolfold.yaml {tool} --base-url {} --state state.db", api.url);
    Ran::from(scratch.command(&words).env(name, value), status).json()
}

#[test]
fn processes_share_a_refresh_token_that_works_only_once() {
    let valid = Mutex::new(vec!["first-grant".to_owned(), "second-grant".to_owned()]);
    let api = Api::start(move |request| {
        if request.target != "/token" {
            return Some(Answer::json(200, &json!({})));
        }
        let (form, mut valid) = (String::from_utf8_lossy(&request.body), valid.lock().unwrap());
        let Some(token) = valid.iter_mut().find(|it| form.ends_with(&format!("={it}"))) else {
            return Some(Answer::json(400, &json!({"error": "invalid_grant"})));
        };
        *token += "-next";
        Some(Answer::json(200, &json!({"access_token": "access-1", "refresh_token": token})))
    });
    let scratch = shop();
    let with =
        |tool, token, status| call(&scratch, &api, tool, ("SHOP_REFRESH_TOKEN", token), status);

    with("write_items", "first-grant", 0);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| with("read_items", "first-grant", 0));
        }
    });
    assert_eq!(with("write_items", "first-grant", 0)["replayed"], true);
    assert_eq!(with("read_items", "unknown-grant", 1)["error"], "unauthenticated");
    with("read_items", "second-grant", 0);
    for file in ["state.db", "state.db-wal"] {
        let stored = std::fs::read(scratch.path(file)).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&stored).contains("-grant"), "{file}");
    }
}

#[test]
fn a_token_in_a_binary_reply_is_overwritten() {
    let api = Api::start(|_| {
        Some(Answer::new(200, "application/octet-stream", *b"\0\xff\0k7f3a91c2\0\xff\0"))
    });
    let data = call(&shop(), &api, "read_items", ("SHOP_TOKEN", "k7f3a91c2"), 0)["data"].take();
    // `Kioq` is `***`.
    assert_eq!(data["base64"], "AP8AKioqKioqKioqAP8A");
    assert!(data["note"].as_str().unwrap().contains("overwritten"));
}
