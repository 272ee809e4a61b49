//! The ledger as a host meets it, across processes.

use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Client, Scratch, repository};

/// A folder with the spec and the map of a small payments API.
pub fn till() -> Scratch {
    let scratch = Scratch::new();
    for file in ["openapi.yaml", "toolfold.yaml"] {
        scratch.write(file, std::fs::read(repository("interop/deployment").join(file)).unwrap());
    }
    scratch
}

/// An API that answers nothing until the sender is dropped.
pub fn held_api() -> (Api, Sender<()>) {
    let (release, released) = channel();
    let released = Mutex::new(released);
    let api = Api::start(move |_| {
        let _ = released.lock().unwrap().recv();
        Some(Answer::json(200, &json!({"id": "c1"})))
    });
    (api, release)
}

fn charge(client: &mut Client) -> Value {
    client.call("write_till", json!({"action": "charge", "amount": 5}))
}

/// Starts a charge, and returns the id of the request once the API has it.
fn begin_charge(client: &mut Client, api: &Api) -> u64 {
    let call = json!({"name": "write_till", "arguments": {"action": "charge", "amount": 5}});
    let id = client.begin("tools/call", call);
    eventually(|| !api.seen().is_empty());
    id
}

#[test]
fn a_retry_is_replayed_by_any_process_and_a_repeat_is_sent_once() {
    let (scratch, api) = (till(), Api::always(201, json!({"id": "c1"})));
    let first = charge(&mut scratch.serve("toolfold.yaml", &api.url));
    let mut later = scratch.serve("toolfold.yaml", &api.url);
    let retry = charge(&mut later);
    assert_eq!((&retry["data"], &retry["replayed"]), (&first["data"], &json!(true)));
    assert_eq!(api.writes(), 1);

    assert_eq!(later.follow(&retry["repeat"]), first);
    assert_eq!(later.follow(&retry["repeat"])["replayed"], true);
    assert_eq!(api.writes(), 2);
}

#[test]
fn the_key_follows_the_request_and_not_the_map() {
    let (scratch, api) = (till(), Api::always(201, json!({"id": "c1"})));
    let is_replayed = |base_url: &str, token: &str, arguments: Value| {
        let mut server = scratch.server("toolfold.yaml", base_url);
        let envelope = Client::start(server.env("TILL_TOKEN", token)).call("write_till", arguments);
        assert_eq!(envelope["data"]["id"], "c1", "{envelope}");
        envelope["replayed"] == true
    };
    let plain = json!({"action": "charge", "amount": 5});
    assert!(!is_replayed(&api.url, "account-a", plain.clone()));
    assert!(!is_replayed(&api.url, "account-b", plain.clone()));
    assert!(!is_replayed(&format!("{}/v2", api.url), "account-a", plain));

    let renamed = r#"/charges, arguments: {"body:amount": {name: cents}},"#;
    scratch.edit("toolfold.yaml", "/charges,", renamed);
    assert!(is_replayed(&api.url, "account-a", json!({"action": "charge", "cents": 5.0})));
    scratch.edit("toolfold.yaml", ", with: {amount: $inputs.charge}", "");
    scratch.edit("toolfold.yaml", "name: cents", "pin: 5");
    assert!(is_replayed(&api.url, "account-a", json!({"action": "charge"})));
    scratch.edit("toolfold.yaml", "pin: 5", "pin: 6");
    assert!(!is_replayed(&api.url, "account-a", json!({"action": "charge"})));
}

#[test]
fn a_program_may_give_its_own_key() {
    let (scratch, api) = (till(), Api::always(201, json!({"id": "c1"})));
    let mut client = scratch.serve("toolfold.yaml", &api.url);
    let mut call = |key: &str, amount: u8| {
        let arguments = json!({"action": "charge", "amount": amount});
        let call = json!({"name": "write_till", "arguments": arguments, "_meta": {"toolfold/idempotency-key": key}});
        client.request("tools/call", call)["result"]["structuredContent"].take()
    };
    call("a", 5);
    call("b", 5);
    assert_eq!(call("a", 5)["replayed"], true);
    assert_eq!(call("a", 6)["error"], "conflict");
    assert_eq!(api.writes(), 2);
}

#[test]
fn cancelling_and_closing_stdin_do_not_lose_an_outcome() {
    let (scratch, (api, release)) = (till(), held_api());
    let mut leaving = scratch.serve("toolfold.yaml", &api.url);
    let id = begin_charge(&mut leaving, &api);
    leaving.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    drop(leaving.child.stdin.take());

    let mut staying = scratch.serve("toolfold.yaml", &api.url);
    drop(release);
    assert_eq!(charge(&mut staying)["replayed"], true);
    assert!(leaving.child.wait().unwrap().success());
    assert_eq!(api.writes(), 1);
}

#[test]
fn a_kill_leaves_the_outcome_unknown_until_an_operator_resolves_it() {
    let (scratch, (api, release)) = (till(), held_api());
    let mut doomed =
        Client::start(scratch.server("toolfold.yaml", &api.url).args(["--timeout", "3"]));
    begin_charge(&mut doomed, &api);
    drop((doomed, release));

    let mut client = scratch.serve("toolfold.yaml", &api.url);
    let unknown = charge(&mut client);
    assert_eq!(unknown["error"], "outcome_unknown");
    assert_eq!(unknown["next"], json!({"tool": "read_till", "arguments": {"action": "list"}}));

    let listing = scratch.run("ledger list --unknown --format json --state state.db", 0).json();
    let id = listing["entries"][0]["id"].as_str().unwrap();
    scratch.run(&format!("ledger resolve {id} not-done --state state.db"), 0);
    assert_eq!(charge(&mut client), json!({"data": {"id": "c1"}}));
    assert_eq!(api.writes(), 2);
    scratch.run("ledger --state typo.db", 2).says(&["no ledger", "typo.db"]);
}

/// Waits for something that another thread or process brings about.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}
