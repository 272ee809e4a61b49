//! Generating again: only what changed is touched, and nothing of the user's is lost.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const GENERATE: &str = "generate toolfold.yaml --out server";
const CHECK: &str = "generate toolfold.yaml --out server --check";

fn generated() -> Scratch {
    let scratch = Scratch::with_example("notes");
    scratch.run(GENERATE, 0);
    scratch
}

fn add_a_parameter(scratch: &Scratch) {
    let added = "- {name: limit, in: query, schema: {type: integer}}\n        - {name: archived";
    scratch.edit("openapi.yaml", "- {name: archived", added);
}

#[test]
fn one_new_parameter_changes_a_few_lines_of_three_files() {
    let scratch = generated();
    let before = scratch.snapshot("server");
    let written = || fs::metadata(scratch.path("server/src/main.rs")).unwrap().modified().unwrap();
    let first_written = written();
    add_a_parameter(&scratch);
    scratch.run(CHECK, 1).says(&["outdated"]);
    assert_eq!(scratch.snapshot("server"), before);

    scratch.run(GENERATE, 0);
    let mut changed = scratch.snapshot("server");
    changed.retain(|path, content| before[path] != *content);
    let paths = [
        ".toolfold.json",
        "schemas/actions/read_notes.json",
        "schemas/tools/read_notes.json",
        "src/tools/read_notes.rs",
    ];
    assert_eq!(changed.keys().collect::<Vec<_>>(), paths);
    for (path, content) in &changed {
        assert!(content.lines().count() - before[path].lines().count() <= 10, "{path}");
    }
    assert_eq!(written(), first_written);
}

#[test]
fn stale_files_go_and_the_users_stay() {
    let scratch = generated();
    scratch.write("server/src/hooks.rs", "// mine").write("server/src/tools/mine.txt", "mine");
    scratch.edit("server/Cargo.toml", "[dependencies]\n", "[dependencies]\nitoa = \"1\" # mine\n");
    scratch.edit("toolfold.yaml", "read_notes", "look_up");
    scratch.run(&format!("{GENERATE} --runtime-version 0.1"), 0);

    for stale in ["src/tools/read_notes.rs", "schemas/actions/read_notes.json", "runtime"] {
        assert!(!scratch.path("server").join(stale).exists(), "{stale}");
    }
    assert_eq!(scratch.read("server/src/hooks.rs"), "// mine");
    assert_eq!(scratch.read("server/src/tools/mine.txt"), "mine");
    let manifest = scratch.read("server/Cargo.toml");
    assert!(manifest.contains("itoa = \"1\" # mine") && manifest.contains("{ version = \"0.1\""));
    scratch.run(CHECK, 0);
}

#[test]
fn a_crate_keeps_the_features_that_it_has() {
    let scratch = generated();
    scratch.edit("server/Cargo.toml", r#"["http", "keyring"]"#, r#"["http", "postgres"]"#);
    scratch.run(&format!("{GENERATE} --name other"), 0);
    assert!(scratch.read("server/Cargo.toml").contains(r#"default = ["http", "postgres"]"#));
}

#[test]
fn schemas_with_a_file_for_each_action_are_still_read() {
    let scratch = generated();
    let read = |path: &str| -> Value {
        serde_json::from_str(&scratch.read(&format!("server/{path}"))).unwrap()
    };
    let mut index = read("schemas/index.json");
    index["version"] = json!(1);
    for tool in index["tools"].as_array_mut().unwrap() {
        for listed in tool["actions"].as_array_mut().unwrap() {
            let (path, name) = listed.as_str().unwrap().split_once('#').unwrap();
            let own = path.replace(".json", &format!("/{name}.json"));
            scratch.write(&format!("server/{own}"), read(path)[name].to_string());
            *listed = json!(own);
        }
    }
    scratch.write("server/schemas/index.json", index.to_string());
    scratch.run("diff server toolfold.yaml", 0).says(&["No changes"]);
}

#[test]
fn an_edited_file_stops_the_run_until_forced() {
    let scratch = generated();
    scratch.edit("server/src/tools/read_notes.rs", "/// List notes", "/// Mine");
    add_a_parameter(&scratch);
    let before = scratch.snapshot("");
    scratch.run(GENERATE, 2).says(&["read_notes.rs", "edited by hand", "--force"]);
    scratch.run(CHECK, 1);
    assert_eq!(scratch.snapshot(""), before);
    scratch.run(&format!("{GENERATE} --force"), 0);
    scratch.run(CHECK, 0);
}

#[test]
fn line_endings_that_git_changed_are_no_edit() {
    let scratch = generated();
    for (path, content) in scratch.snapshot("") {
        scratch.write(&path, content.replace('\n', "\r\n"));
    }
    scratch.run(CHECK, 0);
}

#[test]
fn a_run_that_was_cut_short_is_completed() {
    let scratch = generated();
    let record = |scratch: &Scratch| -> Value {
        serde_json::from_str(&scratch.read("server/.toolfold.json")).unwrap()
    };
    let (old_files, old_record) = (scratch.snapshot("server"), record(&scratch));
    scratch.edit("toolfold.yaml", "read_notes", "look_up");
    scratch.run(GENERATE, 0);

    // The state halfway: the change announced, every other file as it was, and one half written.
    let mut announced = record(&scratch);
    for (path, fingerprint) in old_record["files"].as_object().unwrap() {
        announced["unfinished"][path] = json!([fingerprint]);
    }
    for (path, content) in old_files.iter().step_by(2) {
        scratch.write(&format!("server/{path}"), content);
    }
    scratch.write("server/.toolfold.json", announced.to_string());
    scratch.write("server/src/tools/.toolfold-tmp1", "pub en");
    scratch.write("server/schemas/actions/.toolfold-tmp2/get.json", "{");

    scratch.edit("toolfold.yaml", "look_up", "read_notes");
    scratch.run(GENERATE, 0);
    assert_eq!(scratch.snapshot("server"), old_files);
}

#[test]
fn a_spec_goes_by_the_map_that_its_first_run_saved() {
    let scratch = Scratch::with_example("notes");
    scratch.run("generate openapi.yaml --out server", 0);
    scratch.edit("server/toolfold.yaml", "read_notes", "look_up");
    scratch.run("generate openapi.yaml --out server", 0);
    assert!(scratch.path("server/src/tools/look_up.rs").exists());

    scratch.write("other.yaml", scratch.read("openapi.yaml"));
    scratch.run("generate other.yaml --out server", 2).says(&["../openapi.yaml"]);
}

#[test]
fn a_record_cannot_reach_outside_the_crate_or_be_of_a_later_format() {
    let scratch = generated();
    scratch.edit("server/.toolfold.json", "\"README.md\"", "\"../openapi.yaml\"");
    scratch.run(&format!("{GENERATE} --force"), 2).says(&["outside the crate"]);
    scratch.edit("server/.toolfold.json", "\"version\": 1", "\"version\": 99");
    scratch.run(GENERATE, 2).says(&["upgrade toolfold"]);
}
