//! `toolfold eval` without a model, and what its tests share.

mod live;
mod providers;

use serde_json::{Value, json};

use crate::support::{Scratch, repository};

fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values.into_iter().map(|it| format!("{it}\n")).collect()
}

fn shop_with_tasks(tasks: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with_example("shop");
    let task = |(query, gold): &(&str, &str)| json!({"query": query, "gold": [gold]});
    scratch.write("tasks.jsonl", lines(tasks.iter().map(task)));
    scratch
}

#[test]
fn with_no_model_it_checks_wording_and_shows_no_accuracy() {
    let scratch = Scratch::with_example("shop");
    let ran = scratch.run("eval toolfold.yaml tasks.jsonl --misses", 0);
    ran.says(&[
        "Check of wording: 120 tasks",
        " of 120",
        "predicts no model",
        "unfolded",
        "Expected",
    ]);
    assert!(!ran.stdout.contains("Valid arguments") && !ran.stdout.contains('%'));
    assert!(!scratch.path(".toolfold").exists());
}

#[test]
fn the_proxy_finds_on_demand_actions_and_pays_for_the_search() {
    let scratch = shop_with_tasks(&[("Download invoice 7 as PDF", "GET /invoices/{id}.pdf")]);
    let report = scratch.run("eval openapi.yaml tasks.jsonl --max-tokens 900 --format json", 0);
    let folded = &report.json()["surfaces"][0];
    let trial = &folded["trials"][0];
    assert_eq!(trial["choice"]["tool"], "call_read");
    assert_eq!((&trial["right_operation"], &trial["turns"]), (&json!(true), &json!(2)));
    assert!(trial["tokens"].as_u64() > folded["listing_tokens"].as_u64().map(|it| 2 * it + 200));
}

/// The worked example of docs/evaluation.md.
#[test]
fn a_terse_tool_goes_from_never_chosen_to_chosen() {
    let scratch = Scratch::new();
    for file in ["openapi.yaml", "toolfold.yaml", "tasks.jsonl"] {
        let path = repository("examples/never-chosen").join(file);
        scratch.write(file, std::fs::read(path).unwrap());
    }
    let command = "eval toolfold.yaml tasks.jsonl --no-unfolded --min-accuracy 90%";
    let before = scratch.run(&format!("{command} --apply"), 1);
    let after = scratch.run(command, 0);
    before.says(&["was chosen for 0 of its 4 tasks"]);
    let page = std::fs::read_to_string(repository("docs/evaluation.md")).unwrap();
    let page = page.replace('\r', "");
    for ran in [before, after] {
        let (_, diagnosis) = ran.stdout.split_once("\nTool  ").unwrap();
        assert!(page.contains(diagnosis), "the page lacks:\n{diagnosis}");
    }
}

#[test]
fn a_competitor_takes_tasks_and_keeps_clear_of_our_names() {
    let scratch =
        shop_with_tasks(&[("Where is the courier van right now?", "GET /shipments/{id}")]);
    let tools = json!({"result": {"tools": [
        {"name": "read_orders", "description": "Shows where a courier van is right now."},
    ]}});
    scratch.write("fleet.json", tools.to_string());
    let ran = scratch.run("eval toolfold.yaml tasks.jsonl --competitor fleet.json", 0);
    ran.says(&["fleet_read_orders, of another server, took 1", "description:"]);
    assert!(!ran.stdout.contains("not_for"));

    scratch.write("fleet.json", "{}");
    let ran = scratch.run("eval toolfold.yaml tasks.jsonl --competitor fleet.json", 2);
    ran.says(&["invalid-tool-list", "fleet.json"]);
}

#[test]
fn two_maps_are_compared_and_a_drop_fails_the_gate() {
    let scratch = shop_with_tasks(&[("Search products for mugs", "GET /products/search")]);
    scratch.write("new.yaml", scratch.read("toolfold.yaml"));
    scratch.edit("new.yaml", "      search: GET /products/search\n", "");
    let ran = scratch.run("eval new.yaml tasks.jsonl --against toolfold.yaml --max-drop 0", 1);
    ran.says(&[
        "unreachable-task",
        "Against toolfold.yaml: 0 matched only here, 1 only there",
        "low-accuracy",
    ]);
    scratch.run("eval toolfold.yaml tasks.jsonl --against new.yaml --max-drop 0", 0);
}

#[test]
fn faulty_tasks_are_reported_together_with_their_lines() {
    let scratch = shop_with_tasks(&[("a", "GET /order/{id}"), ("", "GET /orders")]);
    scratch.write("tasks.jsonl", scratch.read("tasks.jsonl") + "\n{\"query\": \"b\"}\n");
    scratch.run("eval toolfold.yaml tasks.jsonl", 2).says(&[
        "tasks.jsonl:1",
        "did you mean `GET /orders/{id}`?",
        "tasks.jsonl:2",
        "tasks.jsonl:4",
        "missing field `gold`",
    ]);
    scratch.write("tasks.jsonl", "");
    scratch.run("eval toolfold.yaml tasks.jsonl", 2).says(&["empty"]);
}

#[test]
fn the_cases_of_a_merged_action_can_be_found_by_their_words() {
    let scratch = shop_with_tasks(&[("Which records are top sellers?", "GET /products")]);
    let map = "version: 1\nspec: openapi.yaml\ntools:\n  read_records:\n    actions:\n      \
        list: {by: kind, cases: {top_sellers: GET /products, sales: GET /orders, people: GET /customers}}\n";
    scratch.write("cases.yaml", map);
    let listing = scratch.run("inspect cases.yaml --format json", 0);
    listing.says(&["): top sellers, sales, people"]);
    scratch.run("eval cases.yaml tasks.jsonl --min-accuracy 1", 0);
}

#[test]
fn the_html_review_shows_an_evaluation_as_text() {
    let scratch = shop_with_tasks(&[("<img src=x> Search products", "POST /charges")]);
    let report = scratch.run("eval toolfold.yaml tasks.jsonl --format json", 0);
    scratch.write("report.json", report.stdout);
    let page = scratch.run("review toolfold.yaml --format html --eval report.json", 0);
    page.says(&["Check of wording", "read_products took 1", "&lt;img src=x&gt;"]);
    assert!(!page.stdout.contains("<img"));
    let plain = scratch.run("review toolfold.yaml --format html", 0);
    assert!(!plain.stdout.contains("Tool selection"));
    let wrong = scratch.run("review toolfold.yaml --format html --eval openapi.yaml", 2);
    wrong.says(&["invalid-report"]);
}
