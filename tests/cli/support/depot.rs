//! A small API with a tuned map, which has one of everything that a call can meet.

use serde_json::{Value, json};

use super::{Api, Client, Scratch};

const SPEC: &str = include_str!("depot/openapi.yaml");
const MAP: &str = include_str!("depot/toolfold.yaml");

pub struct Depot {
    pub scratch: Scratch,
    pub api: Api,
}

impl Depot {
    pub fn new() -> Self {
        Self::before(Api::always(200, json!({"id": "o1"})))
    }

    pub fn before(api: Api) -> Self {
        let scratch = Scratch::new();
        scratch.write("openapi.yaml", SPEC);
        scratch.write("toolfold.yaml", MAP);
        Self { scratch, api }
    }

    /// Starts a server with these further flags, and says nothing to it yet.
    pub fn spawn(&self, flags: &str) -> Client {
        let mut command = self.scratch.server("toolfold.yaml", &self.api.url);
        command.env("DEPOT_TENANT", "t-secret");
        Client::spawn(command.args(flags.split_whitespace()))
    }

    pub fn host(&self, flags: &str) -> Client {
        let mut host = self.spawn(flags);
        host.initialize(json!({}));
        host
    }

    /// The method and target of each request that the API has seen.
    pub fn requests(&self) -> Vec<String> {
        let seen = self.api.seen().into_iter();
        seen.map(|it| format!("{} {}", it.method, it.target)).collect()
    }
}

/// Adds to a request's parameters what a client of the modern era sends with each.
pub fn modern(mut params: Value, capabilities: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientInfo"] = json!({"name": "test", "version": "1"});
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities;
    params
}

/// Checks an error's code, its length, and that its message has each phrase.
#[track_caller]
pub fn assert_error(answer: &Value, code: &str, phrases: &[&str]) {
    assert_eq!(answer["error"], code, "{answer}");
    assert!(answer.to_string().len() < 2000, "{answer}");
    let message = answer["message"].as_str().unwrap();
    for phrase in phrases {
        assert!(message.contains(phrase), "{phrase:?} is not in: {message}");
    }
}
