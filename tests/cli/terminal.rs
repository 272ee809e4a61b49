//! Manners on the command line.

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
        scratch.run(&format!("{command} --help"), 0).says(&["Examples:"]);
    }
}

#[test]
fn completions_cover_the_flags() {
    Scratch::new().run("completions bash", 0).says(&["--runtime-path", "--read-only"]);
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
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = Scratch::with_example("shop");
    let mut inspect = scratch.command("inspect toolfold.yaml --format json");
    assert_eq!(Ran::from(inspect.stdout(writer).stderr(Stdio::piped()), 0).stderr, "");
}

#[test]
fn host_configuration_is_ready_to_paste() {
    let scratch = Scratch::with_example("shop");
    let served = scratch.run("config claude-code toolfold.yaml", 0).json();
    assert_eq!(served["mcpServers"]["shop"]["args"][0], "serve");
    assert_eq!(served["mcpServers"]["shop"]["env"]["SHOP_TOKEN"], "${SHOP_TOKEN}");

    scratch.run("generate toolfold.yaml --out server", 0);
    let compiled = scratch.run("config vscode server", 0).json();
    assert!(compiled["servers"]["shop"]["command"].as_str().unwrap().contains("shop-mcp"));
    let codex: toml_edit::DocumentMut =
        scratch.run("config codex server", 0).stdout.parse().unwrap();
    assert_eq!(codex["mcp_servers"]["shop"]["env_vars"][0].as_str(), Some("SHOP_TOKEN"));
}
