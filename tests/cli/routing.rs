//! The ways in which a call reaches an operation, and those that lead on from a failure.

use serde_json::{Value, json};

use crate::support::{Answer, Api, Depot, assert_error};

#[track_caller]
fn check_routes(cases: &[(&str, Value, &str)]) {
    let depot = Depot::new();
    let mut host = depot.host("");
    for (tool, arguments, request) in cases {
        let answer = host.call(tool, arguments.clone());
        assert!(answer.get("data").is_some(), "{tool} {arguments}: {answer}");
        assert_eq!(depot.requests().last().unwrap(), request);
    }
}

#[test]
fn an_action_picks_its_operation_by_arguments_or_by_case() {
    check_routes(&[
        ("read_orders", json!({"action": "list", "customer_id": ""}), "GET /orders"),
        ("read_orders", json!({"action": "list", "customer_id": "c1"}), "GET /customers/c1/orders"),
        ("read_orders", json!({"action": "export", "format": "pdf"}), "GET /orders.pdf"),
        ("write_orders", json!({"sku": "a"}), "POST /orders"),
    ]);
}

#[test]
fn a_dispatcher_runs_any_action_of_its_effect() {
    check_routes(&[
        (
            "call_read",
            json!({"action": "list_bins", "arguments": {"site": "a"}}),
            "GET /sites/a/bins",
        ),
        (
            "call_read",
            json!({"action": "list_bins", "arguments": r#"{"site": "b"}"#}),
            "GET /sites/b/bins",
        ),
        (
            "call_read",
            json!({"action": "list_bins", "site": "c", "fields": ["id"]}),
            "GET /sites/c/bins",
        ),
        (
            "call_read",
            json!({"action": "read_orders.get", "arguments": {"id": "o1"}}),
            "GET /orders/o1",
        ),
        (
            "call_read",
            json!({"action": "download_stock", "arguments": {"format": "csv"}}),
            "GET /stock.csv",
        ),
        ("call_read", json!({"action": "download_stock:pdf"}), "GET /stock.pdf"),
    ]);
}

#[test]
fn former_names_work_and_are_not_listed() {
    check_routes(&[
        ("read_orders", json!({"action": "fetch", "id": "o1"}), "GET /orders/o1"),
        ("orders", json!({"action": "get", "id": "o2"}), "GET /orders/o2"),
        ("listCustomerOrders", json!({"customer_id": "c1"}), "GET /customers/c1/orders"),
        (
            "call_read",
            json!({"action": "show_bin", "arguments": {"site": "a", "id": "b"}}),
            "GET /sites/a/bins/b",
        ),
    ]);
    let listing = Depot::new().host("").tools().to_string();
    assert!(!listing.contains("fetch") && !listing.contains("listCustomerOrders"));
}

#[test]
fn no_name_lets_a_reading_tool_delete() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let bin = json!({"action": "remove_bin", "arguments": {"site": "a", "id": "b"}});
    let answer = host.call("call_read", bin.clone());
    assert_eq!(answer["next"], json!({"tool": "call_delete", "arguments": bin}));
    let answer = host.call("read_orders", json!({"action": "delete", "id": "o1"}));
    assert_eq!(answer["next"]["tool"], "delete_orders");
    assert!(depot.requests().is_empty());
}

#[test]
fn a_wrong_action_or_case_is_corrected() {
    let depot = Depot::new();
    let mut host = depot.host("");
    for (tool, arguments, valid) in [
        ("read_orders", json!({"action": "lsit"}), "export"),
        ("read_orders", json!({"action": "export", "format": "PDF"}), "csv, pdf"),
        ("call_read", json!({"action": "list_bin", "arguments": {"site": "a"}}), "list_bins"),
    ] {
        let answer = host.call(tool, arguments);
        assert_error(&answer, "invalid_arguments", &[valid]);
        host.follow(&answer["next"]);
    }
    assert_eq!(depot.requests(), ["GET /orders", "GET /orders.pdf", "GET /sites/a/bins"]);
}

#[test]
fn an_action_under_another_key_or_given_as_its_endpoint_is_corrected() {
    let depot = Depot::new();
    let mut host = depot.host("");
    for (tool, arguments) in [
        ("read_orders", json!({"operation": "list"})),
        ("call_read", json!({"operation": "list_bins", "arguments": {"site": "a"}})),
        ("call_read", json!({"operation": "GET /sites/{site}/bins", "arguments": {"site": "b"}})),
        ("call_read", json!({"action": "GET /sites/{site}/bins", "site": "c"})),
    ] {
        let answer = host.call(tool, arguments);
        assert_error(&answer, "invalid_arguments", &["Did you mean"]);
        host.follow(&answer["next"]);
    }
    let bins = ["GET /sites/a/bins", "GET /sites/b/bins", "GET /sites/c/bins"];
    assert_eq!(depot.requests(), [&["GET /orders"], &bins[..]].concat());
}

#[test]
fn an_unfolded_tool_needs_no_selector() {
    let depot = Depot::new();
    let surface = depot.scratch.run("inspect openapi.yaml --unfolded --format json", 0).json();
    let mut routes = surface["routes"].as_array().unwrap().iter();
    let route = routes.find(|it| it["operation"] == "GET /orders").unwrap();
    assert_eq!(route["select"], json!({}));
    let mut host = depot.scratch.serve("openapi.yaml --unfolded", &depot.api.url);
    host.call(route["tool"].as_str().unwrap(), json!({}));
    assert_eq!(depot.requests(), ["GET /orders"]);
}

#[test]
fn not_found_offers_the_sibling_list_with_what_is_known() {
    let depot = Depot::before(Api::always(404, json!({"message": "no such thing"})));
    let bin = json!({"action": "remove_bin", "arguments": {"site": "a", "id": "b"}});
    let answer = depot.host("").call("call_delete", bin);
    assert_error(&answer, "not_found", &["no such thing"]);
    let list = json!({"action": "list_bins", "arguments": {"site": "a"}});
    assert_eq!(answer["next"], json!({"tool": "call_read", "arguments": list}));
}

#[test]
fn an_unknown_outcome_offers_the_read_that_would_tell() {
    let depot = Depot::before(Api::start(|_| None));
    let refund = json!({"action": "refund", "id": "o1", "amount": 5});
    let answer = depot.host("").call("delete_orders", refund);
    assert_error(&answer, "outcome_unknown", &[]);
    assert_eq!(answer["next"]["arguments"], json!({"action": "get", "id": "o1"}));
}

#[test]
fn a_repeat_too_long_to_show_still_gives_its_token() {
    let depot = Depot::before(Api::start(|_| Some(Answer::json(500, &json!({})))));
    let mut host = depot.host("");
    let mut order = json!({"action": "create", "sku": "a", "note": "n".repeat(5000)});
    let answer = host.call("write_orders", order.clone());
    assert_error(&answer, "outcome_unknown", &["repeat_token"]);
    order["repeat_token"] = json!(answer["message"].as_str().unwrap().rsplit('"').nth(1));
    host.call("write_orders", order);
    assert_eq!(depot.requests().len(), 2);
}
