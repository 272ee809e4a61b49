//! The policy on every way in, confirmation in both eras, and the audit log.

use serde_json::{Value, json};

use crate::support::{Api, Client, Depot, assert_error, modern};

const FLAGS: &str = "--policy policy.yaml --audit audit.jsonl";
const GATED: &str = "confirm: {effect: delete}";

fn set_rules(depot: &Depot, rules: &[&str]) {
    let text = format!("version: 1\ndefault: allow\nrules: [{{{}}}]\n", rules.join("}, {"));
    depot.scratch.write("policy.yaml", text);
}

fn governed(rules: &[&str]) -> Depot {
    let depot = Depot::new();
    set_rules(&depot, rules);
    depot
}

fn names(tools: &Value) -> Vec<&str> {
    let tools = tools.as_array().unwrap().iter();
    tools.map(|tool| tool["name"].as_str().unwrap()).collect()
}

fn delete(id: &str) -> Value {
    json!({"name": "delete_orders", "arguments": {"action": "delete", "id": id}})
}

fn audit(depot: &Depot) -> Vec<Value> {
    let log = depot.scratch.read("audit.jsonl");
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_denial_holds_on_every_way_in() {
    let depot = governed(&["deny: {tool: delete_orders, action: delete}, reason: ask Operations"]);
    let mut host = depot.host(FLAGS);
    for (tool, arguments) in [
        ("delete_orders", json!({"action": "delete", "id": "o1"})),
        ("dropOrder", json!({"id": "o1"})),
        ("call_delete", json!({"action": "delete_orders.delete", "arguments": {"id": "o1"}})),
        ("call_delete", json!({"action": "delete_orders.drop", "id": "o1"})),
    ] {
        let answer = host.call(tool, arguments);
        assert_error(
            &answer,
            "forbidden",
            &["delete_orders.delete", "ask Operations", "will not help"],
        );
        assert_eq!(answer["retryable"], false);
    }
    assert!(depot.requests().is_empty());
}

#[test]
fn rules_see_arguments_after_normalisation_defaults_and_pins() {
    let depot = governed(&[
        "deny: {arguments: {amount: {above: 100}}}",
        "deny: {arguments: {priority: normal, channel: agent, address.city: Oslo}}",
    ]);
    let mut host = depot.host(FLAGS);
    let refund = |amount| json!({"action": "refund", "id": "o1", "amount": amount});
    assert_error(&host.call("delete_orders", refund("500")), "forbidden", &["`amount`"]);
    let order = json!({"sku": "a", "address": r#"{"city": "Oslo"}"#});
    assert_error(&host.call("write_orders", order), "forbidden", &[]);
    host.call("delete_orders", refund("100"));
    assert_eq!(depot.requests(), ["POST /orders/o1/refund"]);
}

#[test]
fn a_new_rule_holds_for_replays_and_continuations() {
    let depot = Depot::before(Api::always(200, json!(vec!["x".repeat(100); 500])));
    set_rules(&depot, &[GATED]);
    let mut host = depot.host(FLAGS);
    let rest = host.call("write_orders", json!({"sku": "a"}))["more"]["next"].take();
    assert!(host.follow(&rest)["data"].is_array());
    set_rules(&depot, &["deny: {arguments: {sku: a}}"]);
    assert_error(&host.follow(&rest), "forbidden", &[]);
    assert_error(&host.call("write_orders", json!({"sku": "a"})), "forbidden", &[]);
}

#[test]
fn a_dry_run_of_a_continuation_does_not_skip_a_confirmation() {
    let depot = Depot::before(Api::always(200, json!(vec!["x".repeat(100); 5000])));
    set_rules(&depot, &[GATED]);
    let call = |words: &str, status| {
        let flags = format!("--base-url {} --state state.db {FLAGS}", depot.api.url);
        depot.scratch.run(&format!("call toolfold.yaml {words} {flags}"), status).json()
    };
    let first = call("read_orders action=list", 0);
    let cursor = first["more"]["next"]["arguments"]["cursor"].as_str().unwrap();
    let rest = format!("continue_result cursor={cursor} --dry-run");
    assert!(call(&rest, 0)["data"].is_array());
    set_rules(&depot, &["confirm: {effect: read}"]);
    assert_error(&call(&rest, 1), "confirmation_required", &[]);
}

#[test]
fn a_denied_action_is_not_named_by_its_dispatcher() {
    let depot = governed(&[GATED]);
    depot.scratch.edit("toolfold.yaml", "area: bins}", "area: bins, named: true}");
    depot.scratch.edit("toolfold.yaml", "  get_bin:\n", "  get_bin:\n    named: true\n");
    let named = || {
        let tools = depot.host(FLAGS).tools().to_string();
        ["list_bins", "get_bin"].map(|name| tools.contains(name))
    };
    assert_eq!(named(), [true, true]);
    set_rules(&depot, &["deny: {action: get_bin}"]);
    assert_eq!(named(), [true, false]);
}

#[test]
fn a_faulty_policy_allows_nothing() {
    let depot = governed(&[GATED]);
    let mut host = depot.host(FLAGS);
    let mut list = || host.call("read_orders", json!({"action": "list"}));
    set_rules(&depot, &["deny: {tool: delete_order}"]);
    assert_error(&list(), "forbidden", &["policy file is faulty"]);
    let start = format!("serve toolfold.yaml --base-url {} {FLAGS}", depot.api.url);
    depot.scratch.run(&start, 2).says(&["policy.yaml", "line 3", "`delete_orders`"]);
    std::fs::remove_file(depot.scratch.path("policy.yaml")).unwrap();
    assert_error(&list(), "forbidden", &[]);
    set_rules(&depot, &[GATED]);
    list();
    assert_eq!(depot.requests(), ["GET /orders"]);
}

#[test]
fn read_only_leaves_no_trace_of_writes() {
    let depot = Depot::new();
    let mut host = depot.host("--read-only");
    let tools = host.tools();
    assert_eq!(names(&tools), ["read_orders", "list_capabilities", "call_read", "continue_result"]);
    for gone in ["write_orders", "delete_orders", "call_write", "call_delete"] {
        assert!(!tools.to_string().contains(gone), "{gone} is in {tools}");
    }
    let hits = host.call("list_capabilities", json!({"query": "remove a bin"}));
    assert!(hits["data"].as_array().unwrap().iter().all(|hit| hit["effect"] == "read"));
    assert_eq!(host.call("list_capabilities", json!({"action": "remove_bin"})).get("data"), None);
    assert_error(&host.call("dropOrder", json!({"id": "o1"})), "forbidden", &["read-only"]);
}

#[test]
fn a_denied_action_leaves_its_tool_and_the_host_is_told() {
    let depot = governed(&[GATED]);
    let mut host = depot.host(FLAGS);
    assert!(host.tools()[2].to_string().contains("refund("));
    set_rules(&depot, &["deny: {action: refund}"]);
    assert_eq!(host.receive()["method"], "notifications/tools/list_changed");
    let tool = host.tools()[2].take();
    assert_eq!(tool["inputSchema"]["properties"]["action"]["enum"], json!(["delete"]));
    assert!(
        !tool.to_string().contains("refund(") && !tool.to_string().contains("amount"),
        "{tool}"
    );
    let slip = host.call("delete_orders", json!({"action": "delete", "id": "o1", "amount": 5}));
    assert_error(&slip, "invalid_arguments", &["`amount` is not an argument of this action."]);
}

#[test]
fn a_gated_delete_is_stopped_for_a_client_that_confirms_nothing() {
    let depot = governed(&[GATED]);
    let answer = depot.host(FLAGS).call("delete_orders", delete("o1")["arguments"].take());
    assert_error(&answer, "confirmation_required", &["cannot ask"]);
    let reply = depot.spawn(FLAGS).request("tools/call", modern(delete("o1"), json!({})));
    assert_eq!(reply["result"]["structuredContent"]["error"], "confirmation_required");
    assert!(depot.requests().is_empty());
}

#[test]
fn a_gated_delete_is_stopped_for_a_client_that_ignores_annotations() {
    let depot = governed(&[GATED]);
    let mut host = depot.host(FLAGS);
    for (tool, arguments) in [
        ("dropOrder", json!({"id": "o1"})),
        (
            "call_delete",
            json!({"action": "delete_orders.delete", "id": "o1", "repeat_token": "yes"}),
        ),
        ("delete_orders", json!({"action": "delete", "id": "o1", "confirm": true})),
    ] {
        assert!(host.call(tool, arguments).get("error").is_some());
    }
    assert!(depot.requests().is_empty());
}

fn accept() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

#[test]
fn a_legacy_client_is_asked_and_only_a_yes_goes_through() {
    let depot = governed(&[GATED]);
    let mut host = depot.spawn(FLAGS);
    host.initialize(json!({"elicitation": {}}));
    for (answer, error) in [
        (json!({"action": "decline"}), json!("forbidden")),
        (json!({"action": "cancel"}), json!("confirmation_required")),
        (json!({"action": "accept", "content": {}}), json!("confirmation_required")),
        (accept(), Value::Null),
    ] {
        assert!(depot.requests().is_empty());
        host.begin("tools/call", delete("o1"));
        let question = host.receive();
        let wording = question["params"]["message"].as_str().unwrap();
        assert!(wording.contains("id: \"o1\"") && !wording.contains("t-secret"), "{wording}");
        host.send(json!({"id": question["id"], "result": answer}));
        assert_eq!(host.receive()["result"]["structuredContent"]["error"], error);
    }
    assert_eq!(depot.requests().len(), 1);
}

/// Makes a modern call, bringing an answer to the question in `asked` if there is one.
fn answering(host: &mut Client, mut call: Value, asked: Option<(&Value, Value)>) -> Value {
    if let Some((asked, answer)) = asked {
        call["requestState"] = asked["requestState"].clone();
        call["inputResponses"] = json!({"confirm": answer});
    }
    host.request("tools/call", modern(call, json!({"elicitation": {"form": {}}})))["result"].take()
}

#[test]
fn a_modern_confirmation_is_bound_to_its_call_and_good_once_in_any_process() {
    let depot = governed(&[GATED]);
    let (mut one, mut other) = (depot.spawn(FLAGS), depot.spawn(FLAGS));
    let asked = answering(&mut one, delete("o1"), None);
    assert_eq!(asked["inputRequests"]["confirm"]["method"], "elicitation/create");
    let invented = json!({"requestState": "99999999999.nonce.c2lnbmVk"});
    for (call, state) in [(delete("o2"), &asked), (delete("o1"), &invented)] {
        assert_eq!(
            answering(&mut one, call, Some((state, accept())))["resultType"],
            "input_required"
        );
    }
    assert!(depot.requests().is_empty());
    assert_eq!(answering(&mut other, delete("o1"), Some((&asked, accept())))["isError"], false);
    assert_eq!(
        answering(&mut one, delete("o1"), Some((&asked, accept())))["resultType"],
        "input_required"
    );
    assert_eq!(depot.requests().len(), 1);
}

#[test]
fn a_gated_delete_is_stopped_for_a_modern_client_that_declines() {
    let depot = governed(&[GATED]);
    let mut host = depot.spawn(FLAGS);
    let asked = answering(&mut host, delete("o1"), None);
    let result = answering(&mut host, delete("o1"), Some((&asked, json!({"action": "decline"}))));
    assert_error(&result["structuredContent"], "forbidden", &["declined"]);
    assert!(depot.requests().is_empty());
}

#[test]
fn the_audit_log_has_a_line_for_each_call_and_no_values() {
    let depot = governed(&["deny: {action: delete}"]);
    let mut host = depot.host(&format!("{FLAGS} --run-id r1"));
    for _ in 0..2 {
        host.call("write_orders", json!({"sku": "private"}));
    }
    host.call("dropOrder", json!({"id": "private"}));
    host.call("read_orders", json!({"action": "private"}));
    host.request("tools/call", json!({"name": "private"}));
    depot.host(FLAGS).call("list_capabilities", json!({"query": "private"}));
    let lines = audit(&depot);
    let facts = lines
        .iter()
        .map(|it| json!([it["tool"], it["action"], it["decision"], it["outcome"], it["replayed"]]));
    assert_eq!(
        facts.collect::<Value>(),
        json!([
            ["write_orders", "write_orders.create", "allow", "ok", false],
            ["read_orders", "read_orders.get", "allow", "ok", false],
            ["write_orders", "write_orders.create", "allow", "ok", true],
            ["dropOrder", "delete_orders.delete", "deny", "forbidden", false],
            ["read_orders", null, "none", "invalid_arguments", false],
            ["", null, "none", "unknown_tool", false],
            ["list_capabilities", null, "allow", "ok", false],
        ])
    );
    assert_eq!((&lines[0]["version"], &lines[0]["run"]), (&json!(1), &json!("r1")));
    assert!(lines[0]["time"].as_str().unwrap().ends_with('Z') && lines[6]["run"] != "r1");
    assert!(!depot.scratch.read("audit.jsonl").contains("private"));
}

#[test]
fn a_modern_host_that_listens_is_told_of_a_changed_list() {
    let depot = governed(&[GATED]);
    let mut host = depot.spawn(FLAGS);
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    host.begin("subscriptions/listen", modern(wanted, json!({})));
    assert_eq!(host.receive()["method"], "notifications/subscriptions/acknowledged");
    let listed = host.request("tools/list", modern(json!({}), json!({})));
    assert_eq!(listed["result"]["cacheScope"], "private");
    set_rules(&depot, &["deny: {action: refund}"]);
    assert_eq!(host.receive()["method"], "notifications/tools/list_changed");
}
