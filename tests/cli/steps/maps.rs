//! What the commands make of a map with jobs.

use serde_json::json;

use super::desk;

const CLOSE: &str = "write_tickets action=close_with_note ticket=2 text=Bye";

#[test]
fn each_mistake_is_found_with_its_line() {
    for (old, new, line, said) in [
        ("text: $inputs.text", "text: $inputs.txet", 26, "no input `txet`"),
        ("text: $inputs.text", "txet: $inputs.text", 26, "did you mean `text`"),
        ("text: $inputs.text", "text: $steps.close.id", 26, "no earlier step `close`"),
        ("text: $inputs.text", "text: $item", 26, "no variable `$item`"),
        ("text: $inputs.text", "text: a, author: me", 26, "pins or hides"),
        (", text: $inputs.text", "", 24, "does not give `body:text`"),
        ("if: $inputs.close", "if: $inputs.close ==", 29, "not valid jq"),
        ("if: $inputs.close", "until: .id", 29, "is not a read"),
        ("$inputs.ticket, state: closed", "$inputs.ticket, state: shut", 30, "does not suit"),
        ("text: {type: string}", "text: {type: words}", 21, "schema of `text`"),
        ("$steps.close | map", "$steps.closed | map", 41, "did you mean `close`"),
        ("map(.id)", "map(.id)\nexclude: {\"POST */state\": people only}", 28, "excludes"),
        ("\"GET /tickets/{id}\",", "\"GET /tickets/{id}\", effect: delete,", 11, "not a read"),
    ] {
        let scratch = desk();
        scratch.edit("toolfold.yaml", old, new);
        scratch.run("inspect toolfold.yaml", 2).says(&[said, &format!("toolfold.yaml:{line}:")]);
    }
}

#[test]
fn a_job_has_the_gravest_effect_and_its_steps_count_as_placed() {
    let scratch = desk();
    scratch.edit(
        "toolfold.yaml",
        "    result:",
        "        effect: delete\n    effect: read\n    result:",
    );
    let ran = scratch.run("inspect toolfold.yaml --format json", 0);
    assert!(!ran.stderr.contains("unplaced"), "{}", ran.stderr);
    let surface = ran.json();
    let routes = surface["routes"].as_array().unwrap();
    assert!(routes.iter().all(|route| route["operation"] != "POST /tickets/{id}/state"));
    let job = routes.last().unwrap();
    assert_eq!((&job["tool"], &job["effect"]), (&json!("call_delete"), &json!("delete")));
    assert_eq!(job["steps"], json!({"all": "GET /tickets", "close": "POST /tickets/{id}/state"}));
    assert_eq!(surface["tools"][0]["annotations"]["readOnlyHint"], true);
}

#[test]
fn sync_follows_a_step_that_moved_and_keeps_one_that_broke() {
    let scratch = desk();
    scratch.run("sync toolfold.yaml", 0);
    assert_eq!(scratch.read("toolfold.yaml"), include_str!("toolfold.yaml"));
    scratch.edit("openapi.yaml", "/tickets/{id}/state", "/tickets/{ticket}/state");
    scratch.run("sync toolfold.yaml", 0);
    let shown = scratch.run(&format!("call toolfold.yaml {CLOSE} --dry-run"), 0);
    shown.says(&["/tickets/2/notes", "/tickets/2/state"]);

    let synced = scratch.read("toolfold.yaml");
    scratch.edit("openapi.yaml", "required: [text]", "required: [text, due]");
    scratch.run("sync toolfold.yaml", 2).says(&["toolfold.yaml:", "does not give `body:due`"]);
    scratch.write(
        "openapi.yaml",
        scratch.read("openapi.yaml").split("  /tickets/{ticket}").next().unwrap(),
    );
    scratch.run("sync toolfold.yaml", 2).says(&["no operation `POST /tickets/{ticket}/state`"]);
    assert_eq!(scratch.read("toolfold.yaml"), synced);
}

#[test]
fn a_field_that_a_step_reads_and_the_reply_lacks_is_a_finding() {
    let scratch = desk();
    scratch.edit(
        "toolfold.yaml",
        "\"closed\"}\n",
        "\"closed\"}\n        result: $steps.ticket.state\n",
    );
    assert!(!scratch.run("check toolfold.yaml", 0).stdout.contains("`state`"));
    scratch.edit("openapi.yaml", "integer}, state:", "integer}, status:");
    scratch.run("inspect toolfold.yaml", 0).says(&["toolfold.yaml:12:", "`state`"]);
}

#[test]
fn the_other_commands_show_the_steps() {
    let scratch = desk();
    let step = "POST /tickets/{id}/state";
    scratch.run("inspect toolfold.yaml --full", 0).says(&[step, "5 resident, 0 on demand"]);
    scratch.run("review toolfold.yaml --format markdown", 0).says(&[step]);
    scratch.run(&format!("trace toolfold.yaml {CLOSE}"), 0).says(&["/tickets/2/state"]);
    scratch.run("call toolfold.yaml list_capabilities query=close", 0).says(&["close_all"]);
    let shown = scratch.run("call toolfold.yaml call_write action=close_all --dry-run", 0).json();
    assert_eq!(shown["data"]["steps"][1]["with"]["ticket_id"], json!({"jq": "$item.id"}));

    scratch.write("old.yaml", scratch.read("toolfold.yaml"));
    scratch.edit("toolfold.yaml", "$item.id, state: closed", "$item.id, state: open");
    scratch.run("diff old.yaml toolfold.yaml", 0).says(&["the step `close` is given other values"]);
}
