//! `toolfold usage`, on logs that a real server wrote.

use serde_json::json;

use crate::support::{Api, Scratch};

/// Twenty runs that list notes. One of them also reads a note, and five delete one.
fn used_notes() -> Scratch {
    let scratch = Scratch::with_example("notes");
    let map = "version: 1\nspec: openapi.yaml\ntools:\n  read_notes:  # mine\n    \
        not_for: {write_notes: editing}\n    actions:\n      list: GET /notes\n      \
        get: GET /notes/{id}\n  write_notes:\n    actions:\n      create: POST /notes\n      \
        update: PATCH /notes/{id}\non_demand:\n  delete_note: DELETE /notes/{id}\n";
    scratch.write("toolfold.yaml", map);
    let api = Api::always(200, json!({}));
    let calls = [
        ("read_notes action=list", 20),
        ("read_notes action=get note_id=1", 1),
        (r#"call_delete action=delete_note arguments={"note_id":1}"#, 5),
    ];
    let mut log = String::new();
    for (call, runs) in calls {
        let server =
            format!("--base-url {} --state state.db --audit one.jsonl --run-id RUN", api.url);
        scratch.write("one.jsonl", "");
        scratch.run(&format!("call toolfold.yaml {call} {server}"), 0);
        let line = scratch.read("one.jsonl");
        log.extend((0..runs).map(|run| line.replace("RUN", &run.to_string())));
    }
    scratch.write("audit.jsonl", log + "{\"torn");
    scratch
}

#[test]
fn rare_actions_go_on_demand_and_common_ones_come_in() {
    let scratch = used_notes();
    let before = scratch.read("toolfold.yaml");
    let shown = scratch.run("usage toolfold.yaml audit.jsonl", 0);
    shown.says(&["-  write_notes:", "audit.jsonl:27"]);
    assert_eq!(scratch.read("toolfold.yaml"), before);

    let made = scratch.run("usage toolfold.yaml audit.jsonl --apply --format json", 0).json();
    let moves = json!([
        {"from": "write_notes.create", "to": "create_note", "resident": false, "runs": 0},
        {"from": "write_notes.update", "to": "update_note", "resident": false, "runs": 0},
        {"from": "delete_note", "to": "delete_notes.delete_note", "resident": true, "runs": 5},
    ]);
    assert_eq!(made["moves"], moves, "an action used in exactly 5% of runs stays");
    assert!(scratch.read("toolfold.yaml").contains("# mine"));
    let old_call = "write_notes action=create title=a --base-url http://127.0.0.1 --dry-run";
    scratch.run(&format!("call toolfold.yaml {old_call} --state state.db"), 0);
    scratch.run("usage toolfold.yaml audit.jsonl", 0).says(&["nothing to move"]);
}

#[test]
fn the_budget_binds_and_thin_logs_are_refused() {
    let scratch = used_notes();
    let tight = scratch.run("usage toolfold.yaml audit.jsonl --max-tokens 100", 0);
    tight.says(&["no room for delete_note"]);
    scratch.run("usage toolfold.yaml audit.jsonl --min-runs 21", 2).says(&["20 runs"]);
    scratch.run("usage openapi.yaml audit.jsonl", 2).says(&["not-a-map"]);
}

#[test]
fn a_tools_setting_goes_with_the_action_that_has_the_input() {
    let scratch = used_notes();
    scratch.edit("toolfold.yaml", "# mine\n", "# mine\n    arguments: {id: {pin: 7}}\n");
    scratch.edit(
        "toolfold.yaml",
        "write_notes:\n",
        "write_notes:\n    arguments: {id: {pin: 8}}\n",
    );
    scratch.run("usage toolfold.yaml audit.jsonl --rare 10% --apply", 0);
    for (call, url) in
        [("read_notes action=get", "/7"), ("write_notes action=update title=a", "/8")]
    {
        let flags = "--base-url http://127.0.0.1 --state state.db --dry-run";
        scratch
            .run(&format!("call toolfold.yaml {call} {flags}"), 0)
            .says(&[&format!("/notes{url}")]);
    }
}
