//! Manners on the command line.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use crate::support::*;

#[test]
fn every_command_has_examples_in_its_help() {
    let scratch = Scratch::new();
    scratch.run("--version", 0).says(&[env!("CARGO_PKG_VERSION")]);
    let help = scratch.run("--help", 0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"generate"));
    for command in commands.iter().filter(|command| **command != "help") {
        let help = scratch.run(&format!("{command} -h"), 0);
        help.says(&["Examples:", &format!("  toolfold {command} ")]);
        for section in help.stdout.split("\n\n") {
            let is_arguments = section.starts_with("Arguments:");
            assert!(is_arguments || !section.contains("\n  <"), "{command}:\n{section}");
            let is_source = section.starts_with("Reading the source:");
            assert!(!is_source || section.ends_with("refer to URLs"), "{command}:\n{section}");
        }
        assert_eq!(help.stdout.contains("--issuer"), ["serve", "login"].contains(command));
        let row = format!("`{command}");
        assert!(std::fs::read_to_string(repository("docs/commands.md")).unwrap().contains(&row));
    }
    scratch.run("ledger resolve --help", 0).says(&["Examples:"]);
}

#[test]
fn completions_cover_the_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Scratch::new().run(&format!("completions {shell}"), 0);
        script.says(&["runtime-path", "read-only", "version"]);
        assert!(!script.stdout.contains("traced-server"), "{shell}");
    }
}

#[test]
fn colour_follows_the_environment() {
    let scratch = Scratch::with_example("notes");
    let mut inspect = scratch.command("inspect toolfold.yaml");
    assert!(!Ran::from(inspect.env("CLICOLOR_FORCE", "1"), 0).stdout.contains('\x1b'));
    assert!(Ran::from(inspect.env_remove("NO_COLOR"), 0).stdout.contains('\x1b'));
}

#[test]
fn a_spec_cannot_steer_the_terminal_and_json_loses_nothing() {
    const MARKS: [char; 4] = ['\u{1b}', '\u{9b}', '\u{202e}', '\u{e0041}'];
    let path = format!("/notes{}", String::from_iter(&MARKS[2..]));
    let reason = format!("why{}\nerror: forged", String::from_iter(MARKS));
    let spec = json!({"openapi": "3.1.0", "info": {}, "paths": {&path: {"get": {}, "post": {}}}});
    let map = json!({
        "version": 1,
        "spec": "spec.json",
        "tools": {"read_notes": {"actions": {"list": format!("GET {path}")}}},
        "exclude": {"POST *": reason, format!("PUT /{reason}"): "unused"},
    });
    let scratch = Scratch::new();
    scratch.write("spec.json", spec.to_string()).write("map.json", map.to_string());
    for words in ["inspect --full", "check", "review", "review --format markdown"] {
        let Ran { stdout, stderr } = scratch.run(&format!("{words} map.json"), 0);
        let printed = stdout + &stderr;
        assert!(!printed.contains(MARKS) && !printed.contains("\nerror: forged"), "{printed}");
    }
    assert!(!scratch.run("review map.json --format html", 0).stdout.contains(MARKS));
    let data = scratch.run("inspect map.json --format json", 0);
    assert!(!data.stdout.contains(MARKS));
    assert_eq!(data.json()["routes"][0]["operation"], format!("GET {path}"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (scratch, api) = (Scratch::with_example("notes"), Api::always(200, json!({})));
    let server = format!("--base-url {} --state state.db", api.url);
    for words in [
        "--help",
        "init openapi.yaml --map new.yaml",
        "inspect toolfold.yaml --format json",
        "check toolfold.yaml",
        "generate toolfold.yaml --out server",
        "config cursor toolfold.yaml",
        "sync toolfold.yaml",
        "diff server toolfold.yaml",
        "review toolfold.yaml --format html",
        "eval toolfold.yaml tasks.jsonl",
        "trace toolfold.yaml",
        &format!("call toolfold.yaml write_notes action=create title=a --audit log {server}"),
        "usage toolfold.yaml log --min-runs 1",
        "ledger --state state.db",
        "schema",
        "completions zsh",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(scratch.command(words).stdout(writer).stderr(Stdio::piped()), 0);
        assert!(ran.stderr.is_empty() || words.starts_with("config"), "{words}: {}", ran.stderr);
    }
}

#[test]
fn a_server_whose_host_stops_listening_ends_quietly() {
    let (scratch, api) = (Scratch::with_example("notes"), Api::always(200, json!({})));
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }});
    let (input, mut host) = std::io::pipe().unwrap();
    writeln!(host, "{hello}").unwrap();
    let (reader, output) = std::io::pipe().unwrap();
    drop(reader);
    // The input stays open, so only the closed output can end the server.
    let mut server = scratch.server("toolfold.yaml", &api.url);
    assert_eq!(Ran::from(server.stdin(input).stdout(output), 0).stderr, "");
}

#[test]
fn init_never_writes_over_its_spec_and_quotes_the_next_command() {
    let scratch = Scratch::with_example("notes");
    let before = scratch.snapshot(".");
    for map in ["./openapi.yaml", "map.lock"] {
        scratch.run(&format!("init openapi.yaml --force --map {map}"), 2).says(&["a file each"]);
    }
    assert_eq!(scratch.snapshot("."), before);

    let ran = Ran::from(scratch.command("init openapi.yaml --map").arg("my map.yaml"), 0);
    assert!(ran.stdout.replace('"', "'").contains("generate 'my map.yaml' --out"));
}

#[test]
fn host_configuration_is_ready_to_paste() {
    let scratch = Scratch::with_example("shop");
    let served = scratch.run("config claude-code toolfold.yaml", 0).json();
    assert_eq!(served["mcpServers"]["shop"]["args"][0], "serve");
    assert_eq!(served["mcpServers"]["shop"]["env"]["SHOP_TOKEN"], "${SHOP_TOKEN:-}");

    scratch.run("generate toolfold.yaml --out server", 0);
    let compiled = scratch.run("config vscode server", 0).json();
    assert!(compiled["servers"]["shop"]["command"].as_str().unwrap().contains("shop-mcp"));
    let codex: toml_edit::DocumentMut =
        scratch.run("config codex server", 0).stdout.parse().unwrap();
    assert_eq!(codex["mcp_servers"]["shop"]["env_vars"][0].as_str(), Some("SHOP_TOKEN"));
}

#[test]
fn a_host_is_sent_to_where_cargo_builds() {
    let scratch = Scratch::with_example("notes");
    scratch.run("generate toolfold.yaml --out server", 0);
    let mut config = scratch.command("config cursor server");
    let ran = Ran::from(config.env("CARGO_TARGET_DIR", scratch.path("builds")), 0);
    ran.says(&["Build it first"]);
    let command = ran.json()["mcpServers"]["notes"]["command"].take();
    assert!(Path::new(command.as_str().unwrap()).starts_with(scratch.path("builds/release")));
}

#[cfg(unix)]
#[test]
fn a_linked_map_is_served_by_the_link_that_finds_its_spec() {
    let scratch = Scratch::with_example("notes");
    scratch.write("elsewhere/map.yaml", scratch.read("toolfold.yaml"));
    std::os::unix::fs::symlink("elsewhere/map.yaml", scratch.path("link.yaml")).unwrap();
    let config = scratch.run("config cursor link.yaml", 0).json();
    let map = config["mcpServers"]["notes"]["args"][1].as_str().unwrap();
    Ran::from(scratch.command("inspect").arg(map), 0);
}
