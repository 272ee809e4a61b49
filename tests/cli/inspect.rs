//! `inspect` and `check`.

use serde_json::{Value, json};

use crate::support::Scratch;

const MAP: &str = "version: 1
spec: openapi.yaml
tools:
  read_orders:
    description: Find orders by their status or date.
    actions: {list: GET /orders}
exclude: {'* /*': not needed}
";

fn shop_with(map: &str) -> Scratch {
    let scratch = Scratch::with_example("shop");
    scratch.write("own.yaml", map);
    scratch
}

#[test]
fn the_shop_folds_to_under_half_with_no_map() {
    let scratch = Scratch::with_example("shop");
    let inspect =
        |flags: &str| scratch.run(&format!("inspect openapi.yaml --format json {flags}"), 0).json();
    let (folded, unfolded) = (inspect("--max-tools 12"), inspect("--unfolded"));
    let count = |surface: &Value, key: &str| surface[key].as_array().unwrap().len();
    assert_eq!((count(&folded, "routes"), count(&unfolded, "tools")), (34, 34));
    assert!(folded["routes"].as_array().unwrap().iter().all(|route| route["resident"] == true));
    assert!(count(&folded, "tools") <= 9);
    assert!(folded["tokens"].as_u64().unwrap() * 2 <= unfolded["tokens"].as_u64().unwrap());
}

#[test]
fn the_table_shows_costs_and_the_full_text_on_request() {
    let scratch = shop_with(MAP);
    scratch.run("inspect own.yaml", 0).says(&[
        "TOKENS",
        "read_orders",
        "1 resident, 0 on demand, 33 excluded",
    ]);
    scratch.run("inspect own.yaml --full", 0).says(&[
        "Do NOT use",
        "pending|paid",
        "list → GET /orders",
        "not needed",
    ]);
}

#[test]
fn each_provider_gets_the_listed_schema_in_its_own_shape() {
    let scratch = shop_with(MAP);
    let inspect =
        |format: &str| scratch.run(&format!("inspect own.yaml --format {format}"), 0).json();
    let schema = inspect("json")["tools"][0]["inputSchema"].take();
    assert_eq!(schema["properties"]["action"]["enum"], json!(["list"]));
    for (format, pointer) in [
        ("anthropic", "/0/input_schema"),
        ("openai", "/0/function/parameters"),
        ("openai-responses", "/0/parameters"),
        ("gemini", "/0/functionDeclarations/0/parameters"),
    ] {
        assert_eq!(inspect(format).pointer(pointer), Some(&schema), "{format}");
    }
}

#[test]
fn a_proposed_surface_lints_clean() {
    Scratch::with_example("shop")
        .run("check openapi.yaml --deny-warnings", 0)
        .says(&["0 errors, 0 warnings"]);
}

#[test]
fn errors_fail_a_check_and_warnings_do_on_request() {
    let vague = shop_with(&MAP.replace("Find orders by their status or date.", "Order stuff"));
    vague.run("check own.yaml", 0).says(&["vague-description", "own.yaml:4"]);
    vague.run("check own.yaml --deny-warnings", 1);
    vague.run("check own.yaml --deny-warnings --ignore vague-description", 0);

    let dangling =
        shop_with(&MAP.replace("    actions", "    not_for: {gone: refunds}\n    actions"));
    let finding = dangling.run("check own.yaml --format json", 1).json()["findings"][0].take();
    assert_eq!(
        (&finding["rule"], &finding["location"]["line"]),
        (&json!("dangling-negative-clause"), &json!(4))
    );
}
