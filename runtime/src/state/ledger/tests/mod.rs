//! The ledger against a real store, with a scripted API.

mod accounts;
mod keys;
mod operator;
mod outcomes;
mod repeats;

use std::collections::VecDeque;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::*;
use crate::model::reply::{Delivery, Reply};
use crate::model::surface::{KeySlot, Operation, Place};
use crate::state::store::Owner;
use crate::state::store::tests::{Scratch, owner};
use crate::{Code, Failure, Request};

const TIMEOUT: Duration = Duration::from_secs(30);
const MINUTE: Duration = Duration::from_secs(60);

/// All that an [`Intent`] borrows.
#[derive(Clone)]
struct Case {
    owner: Owner,
    account: &'static str,
    base_url: &'static str,
    operation: Operation,
    request: Request,
    token: Option<String>,
    explicit_key: Option<&'static str>,
    job: &'static str,
}

/// A write whose argument `id` goes in the path, and whose others go in the body.
fn case(endpoint: &str, effect: &str, arguments: Value) -> Case {
    let arguments = arguments.as_object().unwrap().clone();
    let declare = |name: &String| {
        let place = if name == "id" { "path" } else { "body" };
        json!({"name": name, "wire": {"place": place, "name": name}, "schema": {}})
    };
    let declared: Vec<Value> = arguments.keys().map(declare).collect();
    let operation = json!({"endpoint": endpoint, "effect": effect, "arguments": declared});
    Case {
        owner: owner("ann"),
        account: "",
        base_url: "http://shop.test",
        operation: serde_json::from_value(operation).unwrap(),
        request: Request { arguments, ..Request::default() },
        token: None,
        explicit_key: None,
        job: "",
    }
}

fn charge(amount: u32) -> Case {
    case("POST /charges", "create", json!({"amount": amount}))
}

fn payout(amount: u32) -> Case {
    let (place, name) = (Place::Header, "Idempotency-Key".into());
    charge(amount)
        .with(|case| case.operation.repeats.idempotency_key = Some(KeySlot { place, name }))
}

fn set_status(order: &str, status: &str) -> Case {
    case("PATCH /orders/{id}", "update", json!({"id": order, "status": status}))
}

fn delete(order: &str) -> Case {
    case("DELETE /orders/{id}", "delete", json!({"id": order}))
        .with(|case| case.operation.repeats.convergent = true)
}

impl Case {
    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    fn repeating(&self, token: &str) -> Self {
        self.with(|case| case.token = Some(token.into()))
    }

    fn intent(&self) -> Intent<'_> {
        Intent {
            owner: &self.owner,
            account: self.account,
            base_url: self.base_url,
            operation: &self.operation,
            request: &self.request,
            arguments: &self.request.arguments,
            repeat_token: self.token.as_deref(),
            explicit_key: self.explicit_key,
            job: self.job,
            step: None,
        }
    }
}

/// An API that answers from a script, and then with the number of the request.
struct Fixture {
    scratch: Scratch,
    script: Mutex<VecDeque<Delivery>>,
    /// The idempotency key of each request that was sent.
    seen: Mutex<Vec<Option<String>>>,
}

impl Fixture {
    async fn new(script: impl IntoIterator<Item = Delivery>) -> Self {
        Self {
            scratch: Scratch::new().await,
            script: Mutex::new(script.into_iter().collect()),
            seen: Mutex::default(),
        }
    }

    fn server(&self, timeout: Duration) -> Ledger {
        Ledger::new(self.scratch.store(), "shop", timeout)
    }

    /// Asks a server that has just started, so that nothing can rest on a process's memory.
    async fn ask(&self, case: &Case) -> Verdict {
        let send = async |key| self.answer(key);
        self.server(TIMEOUT).write(case.intent(), send, &no_item).await
    }

    /// Sends, and is killed before the answer comes.
    async fn die_sending(&self, case: &Case) {
        let (server, sent) = (self.server(TIMEOUT), tokio::sync::Notify::new());
        let send = async |key| {
            self.seen.lock().unwrap().push(key);
            sent.notify_one();
            std::future::pending().await
        };
        tokio::select! {
            verdict = server.write(case.intent(), send, &no_item) => panic!("nothing was sent: {verdict:?}"),
            () = sent.notified() => {}
        }
    }

    fn answer(&self, key: Option<String>) -> Delivery {
        self.seen.lock().unwrap().push(key);
        let scripted = self.script.lock().unwrap().pop_front();
        scripted.unwrap_or_else(|| Delivery::Done(reply(self.sent())))
    }

    fn sent(&self) -> usize {
        self.seen.lock().unwrap().len()
    }

    /// Asks for each write in turn, and checks the kind of its verdict.
    async fn check(&self, steps: &[(&Case, &str)]) {
        for (index, (case, expected)) in steps.iter().enumerate() {
            assert_eq!(kind(&self.ask(case).await), *expected, "step {index}");
        }
    }
}

/// For an API that has no read of what a write made.
fn no_item(_: &Reply) -> Item {
    Item::default()
}

fn reply(number: usize) -> Reply {
    Reply {
        status: 201,
        headers: vec![("content-type".into(), "application/json".into())],
        body: json!({"number": number}).to_string().into(),
    }
}

fn refused(status: u16) -> Delivery {
    let failure = Failure::new(Code::Rejected, "The API said no.");
    Delivery::Refused { status, failure }
}

fn unclear() -> Delivery {
    Delivery::Unclear(Failure::new(Code::Unavailable, "The connection was reset."))
}

fn not_sent() -> Delivery {
    Delivery::NotSent(Failure::new(Code::Unavailable, "No connection."))
}

fn kind(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Done(_) => "done".into(),
        Verdict::Replayed { .. } => "replayed".into(),
        other => json!(failure(other).code).as_str().unwrap().into(),
    }
}

fn failure(verdict: &Verdict) -> &Failure {
    match verdict {
        Verdict::PossibleDuplicate { failure, .. }
        | Verdict::Unknown { failure, .. }
        | Verdict::Failed(failure) => failure,
        other => panic!("no failure in {other:?}"),
    }
}

fn token(verdict: &Verdict) -> &str {
    match verdict {
        Verdict::Replayed { token, .. }
        | Verdict::PossibleDuplicate { token, .. }
        | Verdict::Unknown { token, .. } => token,
        other => panic!("no token in {other:?}"),
    }
}
