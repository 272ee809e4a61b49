//! The server as hosts of either protocol era meet it, and how it ends.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Depot, modern};

fn order() -> Value {
    json!({"name": "write_orders", "arguments": {"action": "create", "sku": "a"}})
}

#[test]
fn both_eras_list_exactly_what_inspect_shows() {
    let depot = Depot::new();
    let shown = depot.scratch.run("inspect toolfold.yaml --format json", 0).json();
    assert_eq!(depot.host("").tools(), shown["tools"]);
    let listed = &depot.spawn("").request("tools/list", modern(json!({}), json!({})))["result"];
    assert_eq!(listed["tools"], shown["tools"]);
    assert_eq!((&listed["ttlMs"], &listed["cacheScope"]), (&json!(300_000), &json!("public")));
}

#[test]
fn a_modern_client_calls_without_a_handshake() {
    let depot = Depot::new();
    let mut host = depot.spawn("");
    let found = host.request("server/discover", modern(json!({}), json!({})));
    assert!(found["result"]["capabilities"]["tools"].is_object(), "{found}");
    let result = &host.request("tools/call", modern(order(), json!({})))["result"];
    assert_eq!(result["resultType"], "complete");
    assert_eq!(result["structuredContent"], json!({"data": {"id": "o1"}}));
    assert_eq!(result["content"][0]["text"], result["structuredContent"].to_string());
}

#[test]
fn an_unknown_tool_is_a_protocol_error() {
    let reply = Depot::new().host("").request("tools/call", json!({"name": "read_order"}));
    assert_eq!(reply["error"]["code"], -32602);
    assert!(reply["error"]["message"].as_str().unwrap().contains("`read_orders`"));
}

#[test]
fn a_program_may_give_its_own_key() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let mut answers = [("one", "a"), ("two", "a"), ("two", "b")].into_iter().map(|(key, sku)| {
        let mut call = order();
        call["_meta"] = json!({"toolfold/idempotency-key": key});
        call["arguments"]["sku"] = json!(sku);
        host.request("tools/call", call)["result"]["structuredContent"].take()
    });
    assert_eq!(answers.nth(2).unwrap()["error"], "conflict");
    assert_eq!(depot.requests().len(), 2);
}

/// Starts a write, and returns once the API has it. The API answers when told to.
fn write_in_flight() -> (Depot, Client, Sender<()>) {
    let ((arrival, arrived), (release, released)): (_, (_, Receiver<()>)) = (channel(), channel());
    let released = Mutex::new(released);
    let depot = Depot::before(Api::start(move |request| {
        if request.method == "POST" {
            arrival.send(()).ok()?;
            released.lock().unwrap().recv().ok()?;
        }
        Some(Answer::json(201, &json!({"id": "late"})))
    }));
    let mut host = depot.host("--timeout 120");
    host.begin("tools/call", order());
    arrived.recv().unwrap();
    (depot, host, release)
}

#[track_caller]
fn assert_outcome_kept(depot: &Depot) {
    let answer = depot.host("").call("write_orders", order()["arguments"].take());
    assert_eq!((&answer["data"]["id"], &answer["replayed"]), (&json!("late"), &json!(true)));
    assert_eq!(depot.api.writes(), 1);
}

#[test]
fn a_cancelled_write_keeps_its_outcome() {
    let (depot, mut host, release) = write_in_flight();
    host.send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    host.request("ping", json!({}));
    release.send(()).unwrap();
    assert_outcome_kept(&depot);
}

#[test]
fn a_write_outlasts_closed_input() {
    let (depot, mut host, release) = write_in_flight();
    drop(host.child.stdin.take());
    // The protocol library gives up on unanswered calls after five seconds.
    std::thread::sleep(Duration::from_millis(5500));
    release.send(()).unwrap();
    assert!(host.child.wait().unwrap().success());
    assert_outcome_kept(&depot);
}

#[cfg(unix)]
#[test]
fn a_write_outlasts_a_request_to_terminate() {
    let (depot, mut host, release) = write_in_flight();
    let kill = format!("kill -TERM {}", host.child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    release.send(()).unwrap();
    assert!(host.child.wait().unwrap().success());
    assert_outcome_kept(&depot);
}

#[test]
fn a_bad_setting_stops_the_server_with_its_name() {
    let depot = Depot::new();
    for flags in [
        "--timeout 0",
        "--audit no/such/folder/log",
        "--upload-dir nowhere",
        "--max-result-bytes 1999",
        "--allow-origin localhost:3000",
        "--public-url mcp.test:8080/mcp",
    ] {
        let command = format!("serve toolfold.yaml --base-url {} {flags}", depot.api.url);
        depot.scratch.run(&command, 2).says(&[flags.split(' ').next().unwrap()]);
    }
}
