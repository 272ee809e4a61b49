//! A merge under hooks, on a server as a generated crate holds it.

use std::sync::Arc;

use axum::Json;
use axum::http::HeaderMap;
use axum::routing::get;
use clap::{Args, Command, FromArgMatches};
use serde_json::{Value, json};

use crate::call::hooks::Installed;
use crate::call::pipeline::{Engine, EngineArgs};
use crate::model::catalog::Catalog;
use crate::model::embedded;
use crate::{Call, Caller, Context, Effect, Failure, Hooks, Request};

static SERVER: embedded::Server<Effect> = embedded::Server {
    format: embedded::FORMAT,
    service: r#"{"name": "desk", "title": "Desk", "version": "1", "env_prefix": "DESK_SAMPLE"}"#,
    definitions: "{}",
    tools: &[embedded::Tool {
        listing: r#"{"name": "save", "title": "Save", "description": "", "inputSchema": {},
            "annotations": {"readOnlyHint": false, "destructiveHint": true,
                            "idempotentHint": true, "openWorldHint": true}}"#,
        actions: &[embedded::Action {
            id: Effect::Update,
            name: "save",
            effect: Effect::Update,
            operations: &["PUT /me"],
            aliased: false,
            definition: r#"{"name": "save", "summary": "", "effect": "update", "operations": [
                {"endpoint": "PUT /me", "effect": "update", "merge": {"read": {"operation": "GET /me"}},
                 "body": {"media_type": "application/json", "format": "json"}, "arguments": [
                    {"name": "name", "wire": {"place": "body", "name": "name"}, "schema": {}},
                    {"name": "card", "wire": {"place": "body", "name": "card"}, "schema": {}}]}]}"#,
        }],
    }],
    on_demand: &[embedded::Action {
        id: Effect::Read,
        name: "get",
        effect: Effect::Read,
        operations: &["GET /me"],
        aliased: false,
        definition: r#"{"name": "get", "summary": "", "effect": "read", "operations": [
            {"endpoint": "GET /me", "effect": "read"}]}"#,
    }],
};

struct Masking;

impl Hooks for Masking {
    type Action = Effect;

    async fn request(&self, _: Effect, request: &mut Request, _: &Context) -> Result<(), Failure> {
        request.headers.insert("x-card".into(), "4242".into());
        Ok(())
    }

    async fn result(&self, _: Effect, data: &mut Value, _: &Context) -> Result<(), Failure> {
        data["card"] = "hidden".into();
        Ok(())
    }
}

#[tokio::test]
async fn the_read_passes_the_request_hook_and_what_the_result_hook_hides_is_kept() {
    let read = async |headers: HeaderMap| {
        Json(json!({"name": "Ann", "card": headers["x-card"].to_str().unwrap()}))
    };
    let write = async |Json(body): Json<Value>| Json(json!({"saved": body}));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let folder = tempfile::TempDir::new().unwrap();
    let flags = EngineArgs::augment_args(Command::new("desk")).get_matches_from([
        "desk".to_owned(),
        format!("--base-url=http://{}", listener.local_addr().unwrap()),
        format!("--state={}", folder.path().join("state").display()),
    ]);
    let api = axum::Router::new().route("/me", get(read).put(write));
    tokio::spawn(axum::serve(listener, api).into_future());
    let mut catalog = Catalog::embedded(&SERVER).unwrap();
    let hooks = Installed::new(Masking, SERVER.ids(), &mut catalog).unwrap();
    let engine = Engine::new(catalog, hooks, &EngineArgs::from_arg_matches(&flags).unwrap());
    let server = engine.unwrap().context(Arc::new(Caller::local()));

    let answer = server.call(Call::new("save", json!({"name": "Bo"}))).await.unwrap();
    assert_eq!(answer["data"], json!({"saved": {"name": "Bo", "card": "4242"}, "card": "hidden"}));
}
