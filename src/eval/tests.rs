//! How an episode is scored, and how tasks are sampled.

use serde_json::{Value, json};

use super::episode::Trial;
use super::*;
use crate::model::{Conversation, Reply, ToolCall};
use crate::project::{Options, Project};

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/specs/shop/toolfold.yaml");

fn task(line: usize, gold: &str) -> Task {
    Task { line, query: "anything".into(), gold: gold.parse().unwrap(), also: Vec::new() }
}

/// What becomes of `task` when a model replies with these calls, a list of them each turn.
fn play(task: Task, turns: Value) -> Trial {
    let surface = Project::load(SHOP, &Options::default()).unwrap().surface;
    let (contenders, tasks) = ([Contender::new("shop", surface, &[])], [task]);
    let mut episode = Episode::all(&contenders, &tasks, 3).remove(0);
    for turn in turns.as_array().unwrap() {
        assert!(!episode.is_over());
        let calls = turn.as_array().unwrap().iter().map(|call| ToolCall {
            id: String::new(),
            tool: call[0].as_str().unwrap().into(),
            arguments: call[1].clone(),
        });
        episode.receive(Reply { calls: calls.collect(), ..Reply::default() });
    }
    assert!(episode.is_over());
    episode.trial
}

#[test]
fn arguments_decide_among_the_operations_of_an_action() {
    let call = json!([[["read_orders", {"action": "list", "customer_id": "7"}]]]);
    assert!(play(task(1, "GET /customers/{id}/orders"), call.clone()).right_operation);
    let trial = play(task(1, "GET /orders"), call.clone());
    assert!(trial.right_tool && !trial.right_operation && !trial.completed);

    let mut lenient = task(1, "GET /orders");
    lenient.also = vec!["GET /customers/{id}/orders".parse().unwrap()];
    assert!(play(lenient, call).right_operation);
}

#[test]
fn only_the_first_of_parallel_calls_is_the_choice() {
    let wrong = json!(["read_products", {"action": "list"}]);
    let right = json!(["read_orders", {"action": "list"}]);
    let trial = play(task(1, "GET /orders"), json!([[wrong, right]]));
    assert!(!trial.right_tool && !trial.completed);
}

#[test]
fn a_model_that_never_recovers_runs_out_of_turns() {
    let turns = json!([[["invented", {}]], [["read_orders", "{oops"]], [["continue_result", {"cursor": "x"}]]]);
    let trial = play(task(1, "GET /orders"), turns);
    assert_eq!((trial.turns, trial.right_tool), (3, false));
    assert_eq!(trial.choice.unwrap().tool, "invented");
}

#[test]
fn a_sample_is_evenly_spaced_and_of_the_size_asked_for() {
    let lines = |total: usize, size| {
        let tasks = (0..total).map(|line| task(line, "GET /orders")).collect();
        sample(tasks, size).iter().map(|it| it.line).collect::<Vec<_>>()
    };
    assert_eq!(lines(12, 4), [0, 3, 6, 9]);
    assert_eq!(lines(3, 10), [0, 1, 2]);
    for size in 1..=37 {
        assert_eq!(lines(37, size).len(), size);
    }
}
