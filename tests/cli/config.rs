//! `toolfold config --write` adds a server to a host's file, and loses nothing that is there.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const SPEC: &str = "
openapi: 3.1.0
info: {title: Pets, version: '1'}
security: [{key: []}]
components: {securitySchemes: {key: {type: http, scheme: bearer}}}
paths:
  /pets:
    get: {operationId: listPets, responses: {'200': {description: ok}}}
    post: {operationId: createPet, responses: {'201': {description: ok}}}
";

fn pets() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("openapi.yaml", SPEC);
    scratch
}

fn entry(scratch: &Scratch, file: &str) -> Value {
    serde_json::from_str::<Value>(&scratch.read(file)).unwrap()["mcpServers"]["pets"].clone()
}

#[test]
fn what_is_written_starts_a_server_that_sends_no_unexpanded_credential() {
    let (scratch, api) = (pets(), Api::always(200, json!([])));
    let words = format!("config cursor openapi.yaml --write --read-only --base-url {}", api.url);
    scratch.run(&words, 0).says(&["Added pets", "PETS_TOKEN"]);
    let entry = entry(&scratch, ".cursor/mcp.json");
    assert_eq!(entry["env"], json!({"PETS_TOKEN": "${env:PETS_TOKEN}"}));

    let mut server = Command::new(entry["command"].as_str().unwrap());
    server.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    server.env("TOOLFOLD_STATE", scratch.path("state.db")).env("NO_PROXY", "127.0.0.1");
    for token in ["${env:PETS_TOKEN}", "${user_config.pets_token}", "", "${real}"] {
        let mut client = Client::start(server.env("PETS_TOKEN", token));
        let tools = client.tools();
        assert!(!tools.to_string().contains("create"), "{tools}");
        client.call(tools[0]["name"].as_str().unwrap(), json!({}));
    }
    let seen = api.seen();
    let sent: Vec<_> = seen.iter().filter_map(|request| request.header("authorization")).collect();
    assert_eq!(sent, ["Bearer ${real}"]);
}

#[test]
fn all_else_in_a_file_stays_and_a_second_run_changes_nothing() {
    let json = "{\n\t// Mine.\n\t\"servers\": {\n\t\t\"other\": {\"command\":   \"x\"}, /* too */\n\t},\n\t\"n\": 1.50,\n}\n";
    let toml =
        "# Mine.\nmodel   = 'x' # too\n\n[mcp_servers.other]\ncommand = 'x'\n\n[z]\nn = 1.50\n";
    let inline = "mcp_servers = { other = { command = 'x' }}\n";
    let cases = [("vscode", json), ("codex", toml), ("codex", inline)];
    let scratch = pets();
    for (host, text) in
        cases.into_iter().chain([("vscode", ""), ("vscode", "// Only.\n"), ("codex", "")])
    {
        for before in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            scratch.write("file", &before);
            let words = format!("config {host} openapi.yaml --write --file file");
            scratch.run(&words, 0).says(&["Added pets"]);
            let after = scratch.read("file");
            let mut rest = after.chars();
            assert!(before.chars().all(|c| rest.any(|kept| kept == c)), "{before}\n{after}");
            assert_eq!(after.starts_with('\u{feff}'), before.starts_with('\u{feff}'));
            if before.contains('\r') {
                assert!(!after.replace("\r\n", "").contains('\n'), "{after:?}");
            }
            scratch.run(&words, 0).says(&["already"]);
            assert_eq!(scratch.read("file"), after);
        }
    }
}

#[test]
fn what_the_user_put_in_the_entry_outlives_an_update() {
    let scratch = pets();
    let earlier = json!({
        "command": "/old/toolfold",
        "args": ["serve", "--read-only", "old.yaml", "--timeout", "5", "--base-url", "http://old.invalid"],
        "env": {"PETS_TOKEN": "secret", "MINE": "1"},
        "disabled": true,
    });
    scratch.write("file", json!({"mcpServers": {"pets": earlier}}).to_string());
    let words = "openapi.yaml --write --file file --base-url http://new.invalid";
    let ran = scratch.run(&format!("config claude-desktop {words}"), 0);
    ran.says(&["Updated pets", "keeps --read-only, --timeout"]);
    let now = entry(&scratch, "file");
    let flags = ["--base-url=http://new.invalid", "--read-only", "--timeout", "5"];
    assert_eq!(now["args"].as_array().unwrap()[2..], flags);
    assert_eq!([&now["env"], &now["disabled"]], [&earlier["env"], &earlier["disabled"]]);
    assert_ne!(now["command"], earlier["command"]);
    let updated = scratch.read("file");
    scratch.run("config claude-desktop openapi.yaml --write --file file", 0).says(&["already"]);
    assert_eq!(scratch.read("file"), updated);

    let toml = "[mcp_servers.pets]\ncommand = 'toolfold' # Why.\nargs = ['serve', 'x', '--read-only']\nenv = {PETS_TOKEN = 'secret'}\n";
    scratch.write("file", toml).run(&format!("config codex {words}"), 0);
    let after = scratch.read("file");
    for kept in ["# Why.", "\"--read-only\"", "env = {PETS_TOKEN = 'secret'}"] {
        assert!(after.contains(kept) && !after.contains("env_vars"), "{after}");
    }
}

#[test]
fn a_broken_file_or_a_foreign_server_is_left_alone() {
    let scratch = pets();
    for (host, text, said) in [
        ("cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", "file:2:9"),
        ("cursor", "[]", "not an object"),
        ("cursor", r#"{"mcpServers": []}"#, "`mcpServers` is not an object"),
        ("cursor", r#"{"mcpServers": {}, "mcpServers": {}}"#, "twice"),
        ("cursor", r#"{"mcpServers": {"pets": {"url": "x"}}}"#, "--name"),
        ("cursor", r#"{"mcpServers": {"pets": {"command": "toolfold", "args": ["-x"]}}}"#, "-x"),
        ("codex", "a = 1\nb = = 2", "file:2:5"),
        ("codex", "mcp_servers = 1", "not a table"),
        ("codex", "[mcp_servers.pets]\ncommand = 'docker'", "another program"),
    ] {
        scratch.write("file", text);
        scratch.run(&format!("config {host} openapi.yaml --write --file file"), 2).says(&[said]);
        assert_eq!(scratch.read("file"), text);
    }
    scratch.run("config codex openapi.yaml --write --file file --name mine", 0);
    assert!(scratch.read("file").contains("'docker'\n\n[mcp_servers.mine]"));
    scratch
        .run("config codex openapi.yaml --base-url https://a:b@x.invalid", 2)
        .says(&["credential"]);
}
