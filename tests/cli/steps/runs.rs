//! A server runs jobs: once, under policy, and from where they stopped.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::desk;
use crate::support::*;

const NOTE: &str = "/tickets/2/notes";
const STATE: &str = "/tickets/2/state";

/// Five tickets on two pages, and a script of what goes wrong.
struct Desk {
    scratch: Scratch,
    api: Api,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    closed: BTreeSet<u64>,
    /// Each is met once, by the next request to its target. Status 0 drops the connection.
    faults: Vec<(&'static str, u16)>,
    /// The targets of the writes that took effect.
    written: Vec<String>,
}

impl State {
    fn answer(&mut self, seen: &Seen) -> Option<Answer> {
        if let Some(at) = self.faults.iter().position(|(target, _)| *target == seen.target) {
            let (_, status) = self.faults.remove(at);
            return (status > 0).then(|| Answer::json(status, &json!({"message": "locked"})));
        }
        let id = seen.target.split('/').nth(2).map_or(0, |id| id.parse().unwrap());
        if seen.method == "POST" {
            self.written.push(seen.target.clone());
            self.closed.extend(seen.target.ends_with("/state").then_some(id));
        }
        let ticket = |id| json!({"id": id, "state": if self.closed.contains(&id) { "closed" } else { "open" }});
        Some(match seen.target.as_str() {
            "/tickets" => Answer::json(200, &(1..=3).map(ticket).collect())
                .with("link", "</tickets?page=2>; rel=\"next\""),
            "/tickets?page=2" => Answer::json(200, &(4..=5).map(ticket).collect()),
            target if target.contains("/notes") => Answer::json(200, &json!({"id": 7})),
            _ => Answer::json(200, &ticket(id)),
        })
    }
}

impl Desk {
    fn new(faults: &[(&'static str, u16)]) -> Self {
        let state = Arc::new(Mutex::new(State { faults: faults.to_vec(), ..State::default() }));
        let shared = state.clone();
        Self {
            scratch: desk(),
            api: Api::start(move |it| shared.lock().unwrap().answer(it)),
            state,
        }
    }

    fn spawn(&self, flags: &str) -> Client {
        Client::spawn(
            self.scratch.server("toolfold.yaml", &self.api.url).args(flags.split_whitespace()),
        )
    }

    fn host(&self, flags: &str) -> Client {
        let mut host = self.spawn(flags);
        host.initialize(json!({}));
        host
    }

    fn governed(&self, default: &str, rules: &str) -> &'static str {
        self.scratch
            .write("policy.yaml", format!("version: 1\ndefault: {default}\nrules: [{rules}]"));
        "--policy policy.yaml --audit audit.jsonl"
    }

    fn written(&self) -> Vec<String> {
        self.state.lock().unwrap().written.clone()
    }
}

fn closing() -> Value {
    json!({"action": "close_with_note", "ticket": 2, "text": "$steps | halt"})
}

fn close(host: &mut Client) -> Value {
    host.call("write_tickets", closing())
}

fn close_all(host: &mut Client) -> Value {
    host.call("call_write", json!({"action": "close_all"}))
}

fn states(ids: &[u64]) -> Vec<String> {
    ids.iter().map(|id| format!("/tickets/{id}/state")).collect()
}

#[test]
fn steps_run_in_order_with_the_pins_of_their_operations() {
    let desk = Desk::new(&[]);
    let mut host = desk.host("");
    assert_eq!(close(&mut host), json!({"data": {"id": 2, "state": "closed"}}));
    let sent = json!({"text": "$steps | halt", "author": "desk", "tags": ["$5", 2]});
    assert_eq!(desk.api.seen()[0].json(), sent);
    let only_note = json!({"action": "close_with_note", "ticket": 3, "text": "a", "close": false});
    assert_eq!(host.call("write_tickets", only_note), json!({"data": {"id": 7}}));
    assert_eq!(desk.written(), [NOTE, STATE, "/tickets/3/notes"]);
}

#[test]
fn a_finished_job_is_replayed_only_while_its_writes_hold() {
    let desk = Desk::new(&[]);
    let mut host = desk.host("");
    let first = close(&mut host);
    let again = close(&mut desk.host(""));
    assert_eq!((&again["replayed"], &again["data"]), (&json!(true), &first["data"]));

    desk.state.lock().unwrap().faults.push(("/tickets/2/notes/7", 404));
    let doubted = close(&mut host);
    assert_error(&doubted, "possible_duplicate", &["`note`", "no longer there"]);
    assert_eq!(desk.written(), [NOTE, STATE]);
    assert_eq!(host.follow(&doubted["repeat"]), first);
    assert_eq!(host.follow(&doubted["repeat"])["replayed"], true);
    assert_eq!(desk.written(), [NOTE, STATE, NOTE, STATE]);
}

#[test]
fn a_failed_job_tells_what_is_done_and_resumes_or_starts_over() {
    let desk = Desk::new(&[(STATE, 409), (STATE, 409), (STATE, 409)]);
    let stopped = close(&mut desk.host(""));
    assert_error(&stopped, "conflict", &["locked", "step `close`"]);
    assert_eq!((&stopped["done"], stopped.get("repeat")), (&json!(["note"]), None));
    desk.scratch.run("ledger list --state state.db", 0).says(&["unfinished"]);

    let mut host = desk.host("");
    let stuck = close(&mut host);
    assert_eq!(desk.written(), [NOTE]);
    assert_eq!(host.follow(&stuck["repeat"])["done"], json!(["note"]));
    assert_eq!(close(&mut host)["data"]["state"], "closed");
    assert_eq!(desk.written(), [NOTE, NOTE, STATE]);
}

#[test]
fn a_resumed_job_is_no_success_if_an_earlier_write_is_gone() {
    let desk = Desk::new(&[(STATE, 409), ("/tickets/2/notes/7", 404)]);
    let mut host = desk.host("");
    assert_eq!(close(&mut host)["done"], json!(["note"]));
    let doubted = close(&mut host);
    assert_error(&doubted, "possible_duplicate", &["`note`", "no longer there"]);
    assert_eq!(desk.written(), [NOTE, STATE]);
    assert_eq!(host.follow(&doubted["repeat"])["data"]["state"], "closed");
    assert_eq!(desk.written(), [NOTE, STATE, NOTE, STATE]);
}

#[test]
fn an_unclear_step_is_sent_again_only_on_purpose() {
    let desk = Desk::new(&[(NOTE, 0)]);
    let mut host = desk.host("");
    assert_error(&close(&mut host), "outcome_unknown", &["step `note`"]);
    let unclear = close(&mut host);
    assert_eq!((&unclear["done"], desk.api.writes()), (&json!([]), 1));
    assert_eq!(host.follow(&unclear["repeat"])["data"]["state"], "closed");
    assert_eq!(desk.written(), [NOTE, STATE]);
}

#[test]
fn a_resumed_loop_keeps_its_items_and_waits_out_a_rate_limit() {
    let desk = Desk::new(&[("/tickets/4/state", 409), ("/tickets/5/state", 429)]);
    desk.state.lock().unwrap().closed.insert(1);
    let stopped = close_all(&mut desk.host(""));
    assert_error(&stopped, "conflict", &["(2, 3)", "item 3 of 4"]);
    assert_eq!(stopped["partly_done"], json!({"step": "close", "items": 2, "of": 4}));
    assert_eq!(close_all(&mut desk.host(""))["data"], json!([2, 3, 4, 5]));
    assert_eq!(desk.written(), states(&[2, 3, 4, 5]));
}

#[test]
fn a_job_that_wrote_nothing_reads_afresh() {
    let desk = Desk::new(&[("/tickets?page=2", 404), ("/tickets/1/state", 409)]);
    let mut host = desk.host("");
    assert_error(&close_all(&mut host), "rejected", &["could not be read to its end"]);
    assert_eq!(close_all(&mut host)["done"], json!([]));
    desk.state.lock().unwrap().closed.extend(1..=5);
    assert_eq!(close_all(&mut host), json!({"data": []}));
    desk.state.lock().unwrap().closed.remove(&4);
    assert_eq!(close_all(&mut host), json!({"data": [4]}));
}

#[test]
fn a_job_whose_server_was_killed_between_items_goes_on() {
    let desk = Desk::new(&[("/tickets/3/state", 429); 3]);
    let mut host = desk.host("");
    let arguments = json!({"action": "close_all"});
    let call = json!({"name": "call_write", "arguments": arguments, "_meta": {"progressToken": 1}});
    host.begin("tools/call", call);
    while host.receive()["params"]["message"] != "Waiting for the API's rate limit" {}
    drop(host);
    assert_eq!(close_all(&mut desk.host(""))["data"], json!([1, 2, 3, 4, 5]));
    assert_eq!(desk.written(), states(&[1, 2, 3, 4, 5]));
}

#[test]
fn overlapping_calls_make_each_write_once() {
    let desk = Desk::new(&[]);
    let hosts: Vec<_> = (0..4).map(|_| desk.host("")).collect();
    let calls = hosts.into_iter().map(|mut host| thread::spawn(move || close_all(&mut host)));
    for call in calls.collect::<Vec<_>>() {
        assert_eq!(call.join().unwrap()["data"], json!([1, 2, 3, 4, 5]));
    }
    assert_eq!(desk.written(), states(&[1, 2, 3, 4, 5]));
}

#[test]
fn too_many_items_are_refused_before_the_first() {
    let desk = Desk::new(&[]);
    desk.scratch.edit("toolfold.yaml", "$steps.all[]", "$steps.all[0] | limit(501; repeat(.))");
    assert_error(&close_all(&mut desk.host("")), "invalid_arguments", &["the limit is 500"]);
    assert_eq!(desk.api.writes(), 0);
}

#[test]
fn until_polls_within_the_timeout() {
    let desk = Desk::new(&[]);
    let wait = json!({"action": "await_closing", "ticket": 2});
    let late = desk.host("--timeout 1").call("read_tickets", wait.clone());
    assert_error(&late, "unavailable", &["did not hold within the limit of 1 s"]);

    let (mut host, polls) = (desk.host(""), desk.api.seen().len());
    host.begin("tools/call", json!({"name": "read_tickets", "arguments": wait}));
    while desk.api.seen().len() < polls + 2 {
        thread::sleep(Duration::from_millis(10));
    }
    desk.state.lock().unwrap().closed.insert(2);
    assert_eq!(host.receive()["result"]["structuredContent"]["data"]["state"], "closed");
}

#[test]
fn a_rule_about_any_step_stops_the_job_before_its_first() {
    for (default, rules) in [
        ("allow", "{deny: {operation: \"POST /tickets/{id}/state\"}}"),
        ("allow", "{deny: {arguments: {state: closed}}}"),
        ("allow", "{deny: {action: write_notes.add}}"),
        ("deny", "{allow: {effect: update}}"),
    ] {
        let desk = Desk::new(&[]);
        assert_error(&close(&mut desk.host(desk.governed(default, rules))), "forbidden", &[]);
        assert_eq!(desk.api.seen().len(), 0, "{rules}");
    }
}

#[test]
fn a_rule_about_values_that_were_read_stops_their_item() {
    let desk = Desk::new(&[]);
    let flags = desk.governed("allow", "{deny: {arguments: {ticket_id: 3}}}");
    assert_error(&close_all(&mut desk.host(flags)), "forbidden", &["first 2 of the 5"]);
    assert_eq!(desk.written(), states(&[1, 2]));
}

#[test]
fn a_grant_of_the_job_covers_its_steps_and_each_is_audited() {
    let desk = Desk::new(&[]);
    let flags = desk.governed("deny", "{allow: {action: close_with_note, arguments: {ticket: 2}}}");
    assert_eq!(close(&mut desk.host(flags))["data"]["state"], "closed");
    let log = desk.scratch.read("audit.jsonl");
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let told: Value = lines.map(|it| json!([it["step"], it["operation"], it["nested"]])).collect();
    let expected = json!([
        ["note", "POST /tickets/{id}/notes", true],
        ["close", "POST /tickets/{id}/state", true],
        [null, "JOB /write_tickets.close_with_note", false],
    ]);
    assert_eq!(told, expected);
}

#[test]
fn a_person_is_asked_once_before_the_first_write() {
    let desk = Desk::new(&[]);
    let flags = desk.governed("allow", "{confirm: {operation: \"POST */state\"}}");
    assert_error(&close(&mut desk.host(flags)), "confirmation_required", &[]);
    let mut host = desk.spawn(flags);
    host.initialize(json!({"elicitation": {}}));
    host.begin("tools/call", json!({"name": "call_write", "arguments": {"action": "close_all"}}));
    let question = host.receive();
    assert!(question["params"]["message"].as_str().unwrap().contains("POST /tickets/{id}/state"));
    assert_eq!(desk.api.writes(), 0);
    let yes = json!({"action": "accept", "content": {"confirm": true}});
    host.send(json!({"id": question["id"], "result": yes}));
    assert_eq!(host.receive()["result"]["structuredContent"]["data"], json!([1, 2, 3, 4, 5]));
}
