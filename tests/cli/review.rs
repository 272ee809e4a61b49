//! `diff` and `review`, on files, crates and commits.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

fn git(scratch: &Scratch, words: &str) {
    let mut command = Command::new("git");
    command
        .current_dir(scratch.path(""))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", scratch.path("none"));
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    Ran::from(command.args(words.split(' ')), 0);
}

/// A map in one folder, and in another its spec, which has a part in a third.
fn committed_project() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("api/spec.yaml", "openapi: 3.1.0\ninfo: {title: Shop}\npaths: {/orders: {get: {parameters: [$ref: parts/state.yaml]}}}")
        .write("api/parts/state.yaml", "{in: query, name: state, schema: {enum: [open, closed]}}")
        .write("agent/toolfold.yaml", "version: 1\nspec: ../api/spec.yaml\ntools: {look: {actions: {list: GET /orders}}}");
    scratch.run("generate agent/toolfold.yaml --out agent/server", 0);
    ["init -q", "add .", "commit -qm first"].iter().for_each(|words| git(&scratch, words));
    scratch
}

fn breaking(report: &Value) -> Vec<&Value> {
    let changes = report["changes"].as_array().unwrap().iter();
    changes
        .filter(|change| change["severity"] == "breaking")
        .map(|change| &change["rule"])
        .collect()
}

#[test]
fn a_commit_is_read_with_its_own_spec() {
    let scratch = committed_project();
    scratch.run("diff agent/toolfold.yaml", 0).says(&["No changes"]);
    scratch.edit("api/parts/state.yaml", "open, closed", "open");
    for sides in [
        "agent/toolfold.yaml",
        "api/spec.yaml",
        "HEAD:agent/toolfold.yaml agent/toolfold.yaml",
        "HEAD:./agent/server agent/toolfold.yaml",
        "agent/server agent/toolfold.yaml",
    ] {
        let report = scratch.run(&format!("diff {sides} --format json"), 1).json();
        assert_eq!(breaking(&report), ["enum-narrowed"], "{sides}");
    }
    let mut from_within = scratch.command("diff HEAD:toolfold.yaml toolfold.yaml");
    Ran::from(from_within.current_dir(scratch.path("agent")), 1)
        .says(&["no longer takes", "look.list"]);
}

#[test]
fn what_git_lacks_is_named_as_the_user_named_it() {
    let scratch = committed_project();
    scratch
        .run("diff nowhere:agent/toolfold.yaml agent/toolfold.yaml", 2)
        .says(&["no commit `nowhere`"]);
    scratch
        .run("diff -- --all:agent/toolfold.yaml agent/toolfold.yaml", 2)
        .says(&["no commit `--all`"]);
    scratch.write("agent/new.yaml", scratch.read("agent/toolfold.yaml"));
    scratch
        .run("diff agent/new.yaml", 2)
        .says(&["`HEAD` has no `agent/new.yaml`", "toolfold review"]);

    scratch.edit("agent/toolfold.yaml", "actions", "actoins");
    git(&scratch, "commit -qam typo");
    scratch
        .run("diff HEAD:agent/toolfold.yaml agent/new.yaml", 2)
        .says(&["--> HEAD:agent/toolfold.yaml:3"]);
}

#[test]
fn the_first_consolidation_has_every_format() {
    let scratch = Scratch::with_example("shop");
    for format in ["text", "markdown", "html"] {
        let review = scratch.run(&format!("review toolfold.yaml --format {format}"), 0);
        review.says(&["34 operations", "read_orders", "list_events", "{id}.pdf"]);
    }
    let report = scratch.run("review toolfold.yaml --format json", 0).json();
    let listed = scratch.run("inspect toolfold.yaml --format json", 0).json();
    assert_eq!(
        (&report["before"]["tools"], &report["after"]["tokens"]),
        (&json!(34), &listed["tokens"])
    );
    assert_eq!(report["tools"][0]["description"], listed["tools"][0]["description"]);
}
