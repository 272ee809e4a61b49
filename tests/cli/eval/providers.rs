//! The provider clients, against loopback servers that follow the documented formats.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{lines, shop_with_tasks};
use crate::support::{Answer, Api, Ran, Scratch, Seen};

const KEY: &str = "sk-test-0123456789";
const TASKS: [(&str, &str); 6] = [
    ("right", "GET /orders/{id}"),
    ("wrong action", "GET /orders/{id}/events"),
    ("wrong tool", "POST /charges/{id}/refund"),
    ("corrects itself", "GET /products/{id}"),
    ("searches", "GET /shipments/{id}"),
    ("chats", "GET /customers"),
];

/// The scripted model's call on a task, after so many turns.
fn script(query: &str, turn: usize) -> Option<(&'static str, Value)> {
    Some(match (query, turn) {
        ("right" | "wrong action", 0) => ("read_orders", json!({"action": "get", "order_id": "7"})),
        ("wrong tool", 0) => ("read_billing", json!({"action": "get_charge", "charge_id": "7"})),
        ("corrects itself", 0) => ("read_products", json!({"action": "get"})),
        ("corrects itself", 1) => ("read_products", json!({"action": "get", "product_id": "7"})),
        ("searches", 0) => ("list_capabilities", json!({"query": "get a shipment"})),
        ("searches", 1) => {
            ("call_read", json!({"action": "track_shipment", "arguments": {"shipment_id": "7"}}))
        }
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Provider {
    OpenAi,
    Responses,
    Anthropic,
}
use Provider::{Anthropic, OpenAi, Responses};

impl Provider {
    fn serve(self, request: &Seen) -> Answer {
        let (path, header, credential) = match self {
            OpenAi => ("/v1/chat/completions", "authorization", format!("Bearer {KEY}")),
            Responses => ("/v1/responses", "authorization", format!("Bearer {KEY}")),
            Anthropic => ("/v1/messages", "x-api-key", KEY.to_owned()),
        };
        assert_eq!((&*request.method, &*request.target), ("POST", path));
        assert_eq!(request.header(header), Some(&*credential));
        assert_eq!(request.header("anthropic-version").is_some(), self == Anthropic);
        Answer::json(200, &self.complete(&request.json()))
    }

    fn complete(self, body: &Value) -> Value {
        assert_eq!(body["model"], "scripted");
        let messages =
            body[if self == Responses { "input" } else { "messages" }].as_array().unwrap();
        let query = messages.iter().find(|it| it["role"] == "user").unwrap();
        let turn = messages
            .iter()
            .filter(|it| it["role"] == "assistant" || it["type"] == "reasoning")
            .count();
        let call = script(query["content"].as_str().unwrap(), turn);
        let last = messages.last().unwrap();
        match self {
            OpenAi => {
                assert_eq!(body["tools"][0]["function"]["parameters"]["type"], "object");
                assert!(turn == 0 || last["role"] == "tool" && last["tool_call_id"] == "id-1");
                let calls = call.map(|(name, arguments)| {
                    let function = json!({"name": name, "arguments": arguments.to_string()});
                    json!([{"id": "id-1", "type": "function", "function": function}])
                });
                let message = json!({"role": "assistant", "content": null, "tool_calls": calls});
                let usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
                json!({"choices": [{"index": 0, "message": message}], "usage": usage})
            }
            Responses => {
                assert_eq!(
                    (&body["store"], &body["tools"][0]["strict"]),
                    (&json!(false), &json!(false))
                );
                assert!(
                    turn == 0
                        || last["type"] == "function_call_output" && last["call_id"] == "id-1"
                );
                let mut output =
                    vec![json!({"type": "reasoning", "id": "rs_1", "encrypted_content": "x"})];
                output.extend(call.map(|(name, arguments)| {
                    json!({"type": "function_call", "id": "fc_1", "call_id": "id-1", "name": name, "arguments": arguments.to_string()})
                }));
                let usage = json!({"input_tokens": 100, "output_tokens": 10});
                json!({"status": "completed", "error": null, "output": output, "usage": usage})
            }
            Anthropic => {
                assert!(body["max_tokens"].is_u64());
                assert_eq!(body["tools"][0]["input_schema"]["type"], "object");
                assert!(messages.iter().all(|it| it["role"] != "system"));
                assert!(turn == 0 || last["content"][0]["tool_use_id"] == "id-1");
                let mut content = vec![json!({"type": "text", "text": "On it."})];
                content.extend(call.map(|(name, input)| {
                    json!({"type": "tool_use", "id": "id-1", "name": name, "input": input})
                }));
                let usage =
                    json!({"input_tokens": 30, "cache_read_input_tokens": 70, "output_tokens": 10});
                json!({"type": "message", "role": "assistant", "content": content, "usage": usage})
            }
        }
    }

    fn error(self, status: u16, kind: &str, message: &str) -> Answer {
        let body = match self {
            OpenAi | Responses => {
                json!({"error": {"message": message, "type": kind, "param": null, "code": kind}})
            }
            Anthropic => json!({"type": "error", "error": {"type": kind, "message": message}}),
        };
        Answer::json(status, &body).with("retry-after", "0")
    }

    /// A server whose first answers are those that `fault` gives, by the number of the request.
    fn start(self, fault: impl Fn(usize) -> Option<Answer> + Send + Sync + 'static) -> Api {
        let count = AtomicUsize::new(0);
        Api::start(move |request| {
            fault(count.fetch_add(1, Ordering::SeqCst)).or_else(|| Some(self.serve(request)))
        })
    }

    #[track_caller]
    fn eval(self, scratch: &Scratch, api: &Api, flags: &str, status: i32) -> Ran {
        let provider = match self {
            OpenAi => "openai",
            Responses => "openai-responses",
            Anthropic => "anthropic",
        };
        let mut command = scratch.command(&format!(
            "eval toolfold.yaml tasks.jsonl --no-unfolded --model scripted --provider {provider} \
             --provider-url {}/v1 --key-env TEST_KEY {flags}",
            api.url
        ));
        let ran = Ran::from(command.env("TEST_KEY", KEY), status);
        assert!(!ran.stdout.contains(KEY) && !ran.stderr.contains(KEY));
        ran
    }
}

/// The shop, with one action on demand.
fn shop() -> Scratch {
    let scratch = shop_with_tasks(&TASKS);
    let action = "track_shipment: GET /shipments/{id}\n";
    scratch.edit("toolfold.yaml", &format!("      {action}"), "");
    let map = scratch.read("toolfold.yaml");
    scratch.write("toolfold.yaml", format!("{map}on_demand:\n  {action}"));
    scratch
}

#[track_caller]
fn assert_known_score(report: &Value) {
    let scores = &report["surfaces"][0];
    let share = |name: &str| [&scores[name]["count"], &scores[name]["of"]];
    assert_eq!(share("right_tool"), [4, 6]);
    assert_eq!(share("valid_arguments"), [4, 5]);
    assert_eq!(share("completed"), [3, 6]);
    assert_eq!(share("searched"), [1, 6]);
    let right = json!({"count": 3, "of": 6, "rate": 0.5, "low": 0.1876, "high": 0.8124});
    assert_eq!(scores["right_operation"], right);
    assert_eq!(scores["mean_turns"], 1.3333);
    assert_eq!(scores["billed"], json!({"input": 800, "output": 80}));
    let mut edits = report["advice"].as_array().unwrap().iter().map(|it| &it["edits"][0]);
    let clause = json!({
        "key": "not_for",
        "tool": "read_billing",
        "neighbour": "delete_or_refund",
        "purpose": "refunding a charge",
    });
    assert!(edits.any(|edit| *edit == clause), "{}", report["advice"]);
}

#[test]
fn a_scripted_model_gets_exactly_its_known_score() {
    for provider in [OpenAi, Responses, Anthropic] {
        let (scratch, api) = (shop(), provider.start(|_| None));
        let ran = provider.eval(&scratch, &api, "--format json --param temperature=0", 0);
        assert_known_score(&ran.json());
        ran.says(&["Estimate: 6 requests", "6 of 6 done"]);
        assert!(api.seen().iter().all(|it| it.json()["temperature"] == 0));

        provider.eval(&scratch, &api, "--param temperature=0 --min-accuracy 0.5", 0);
        provider.eval(&scratch, &api, "--param temperature=0 --min-accuracy 51%", 1);
        assert_eq!(api.seen().len(), 8, "later runs are answered from the cache");
    }
}

#[test]
fn rate_limits_and_overloads_are_waited_out() {
    for provider in [OpenAi, Responses, Anthropic] {
        let api = provider.start(move |number| match number {
            0 | 4 => Some(provider.error(429, "rate_limit_error", "Slow down")),
            1 => Some(provider.error(529, "overloaded_error", "Overloaded")),
            2 => Some(provider.error(500, "api_error", "Oops")),
            3 => Some(provider.error(200, "server_error", "Broke off")),
            _ => None,
        });
        assert_known_score(&provider.eval(&shop(), &api, "--format json --rate 6000", 0).json());
        assert_eq!(api.seen().len(), 13);
    }
}

#[test]
fn a_stopped_run_resumes_and_no_key_is_kept() {
    for provider in [OpenAi, Responses, Anthropic] {
        let refusal = provider.error(401, "authentication_error", &format!("Bad key {KEY}"));
        let (scratch, api) = (shop(), provider.start(move |n| (n == 4).then(|| refusal.clone())));
        let stopped = provider.eval(&scratch, &api, "--concurrency 1", 2);
        stopped.says(&["401: Bad key [key]"]);
        let cache = scratch.read(".toolfold/eval-cache.jsonl");
        assert!(!cache.contains(KEY));
        scratch.write(".toolfold/eval-cache.jsonl", cache + "\n{\"version\": 1, \"requ");

        let resumed = provider.eval(&scratch, &api, "--format json", 0);
        resumed.says(&["3 requests (3 cached)"]);
        assert_known_score(&resumed.json());
        assert_eq!(api.seen().len(), 9);
    }
}

#[test]
fn lasting_faults_stop_the_run_with_the_providers_words() {
    let cases = [
        (OpenAi, OpenAi.error(429, "insufficient_quota", "Out of credit"), "Out of credit", 1),
        (OpenAi, Answer::new(200, "text/html", "<p>Hello"), "gave no completion", 1),
        (Anthropic, Anthropic.error(404, "not_found_error", "model: x"), "404: model: x", 1),
        (Anthropic, Anthropic.error(529, "overloaded_error", "Overloaded"), "to resume", 3),
        (
            OpenAi,
            OpenAi.error(400, "invalid_request_error", "No"),
            "no task of folded was answered",
            6,
        ),
        (
            OpenAi,
            OpenAi.error(400, "invalid_request_error", "Use /v1/responses"),
            "openai-responses",
            1,
        ),
        (OpenAi, OpenAi.error(400, "budget_exceeded", "No"), "add credit", 1),
        (OpenAi, OpenAi.error(402, "unknown", "No"), "add credit", 1),
        (
            Anthropic,
            Anthropic.error(400, "invalid_request_error", "Your credit balance is too low"),
            "add credit",
            1,
        ),
        (
            Anthropic,
            Anthropic.error(400, "invalid_request_error", "You reached your API usage limits"),
            "add credit",
            1,
        ),
    ];
    for (provider, answer, words, requests) in cases {
        let api = provider.start(move |_| Some(answer.clone()));
        provider.eval(&shop(), &api, "--concurrency 1 --retries 2", 2).says(&[words]);
        assert_eq!(api.seen().len(), requests, "{words}");
    }
    let silent = Api::start(|_| None);
    OpenAi.eval(&shop(), &silent, "--retries 0", 2).says(&["cannot reach"]);
}

#[test]
fn a_refused_task_is_left_out_of_the_figures_but_not_of_the_gate() {
    let api = OpenAi.start(|n| (n == 1).then(|| OpenAi.error(400, "context_length", "Too long")));
    let ran = OpenAi.eval(&shop(), &api, "--concurrency 1 --min-accuracy 55%", 1);
    ran.says(&["60.0%", "leave out 1 task of folded", "400: Too long", "accuracy is 50.0%"]);
}

#[test]
fn a_reply_that_was_cut_off_is_no_miss() {
    let incomplete = json!({"reason": "max_output_tokens"});
    for (provider, body, why) in [
        (
            OpenAi,
            json!({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}),
            "length",
        ),
        (
            Responses,
            json!({"status": "incomplete", "incomplete_details": incomplete, "output": []}),
            "max_output_tokens",
        ),
        (Anthropic, json!({"content": [], "stop_reason": "max_tokens"}), "max_tokens"),
    ] {
        let (scratch, api) =
            (shop(), provider.start(move |n| (n == 0).then(|| Answer::json(200, &body))));
        provider.eval(&scratch, &api, "--concurrency 1", 0).says(&[&format!("cut off ({why})")]);
        let cached = provider.eval(&scratch, &api, "--format json", 0).json();
        assert_eq!(cached["surfaces"][0]["right_operation"]["of"], 5);
        assert!(cached["misses"].as_array().unwrap().iter().all(|miss| miss["line"] != 1));
    }
}

#[test]
fn refusals_of_the_other_map_do_not_open_the_gate() {
    let api = OpenAi.start(|n| (n >= 8).then(|| OpenAi.error(400, "context_length", "Too long")));
    let flags = "--concurrency 1 --against openapi.yaml --max-drop 2%";
    OpenAi.eval(&shop(), &api, flags, 2).says(&["no task of openapi.yaml was answered"]);
}

#[test]
fn another_file_is_not_taken_for_the_cache() {
    let (scratch, api) = (shop(), OpenAi.start(|_| None));
    scratch.write("mine.json", "{}");
    OpenAi.eval(&scratch, &api, "--cache mine.json", 2).says(&["invalid-cache"]);
    assert_eq!(scratch.read("mine.json"), "{}");
}

#[test]
fn an_estimate_sends_nothing() {
    let api = OpenAi.start(|_| None);
    let ran = OpenAi.eval(&shop(), &api, "--estimate --price 0,10000", 0);
    ran.says(&["6 requests", "360 out, costing about 3.60"]);
    assert!(api.seen().is_empty());
}

#[test]
fn the_providers_own_key_goes_to_no_other_url() {
    let api = Api::always(200, json!({"choices": [{"message": {"content": "Hello"}}]}));
    let scratch = shop();
    let words =
        format!("eval toolfold.yaml tasks.jsonl --sample 1 --model m --provider-url {}", api.url);
    Ran::from(scratch.command(&words).env("OPENAI_API_KEY", KEY), 0);
    assert_eq!(api.seen().len(), 2);
    assert!(api.seen().iter().all(|it| it.header("authorization").is_none()));
    scratch.run(&format!("{words} --no-cache --key-env UNSET_KEY"), 2).says(&["missing-key"]);
}

#[test]
fn batches_reach_the_same_score_a_turn_at_a_time() {
    for provider in [OpenAi, Responses, Anthropic] {
        let (scratch, api) = (shop(), provider.start(|_| None));
        let run_batch = || {
            let requests = scratch.read("requests.jsonl");
            let results = requests.lines().rev().map(|line| {
                let line: Value = serde_json::from_str(line).unwrap();
                let id = &line["custom_id"];
                match provider {
                    OpenAi | Responses => json!({"custom_id": id, "error": null, "response":
                        {"status_code": 200, "body": provider.complete(&line["body"])}}),
                    Anthropic => json!({"custom_id": id, "result":
                        {"type": "succeeded", "message": provider.complete(&line["params"])}}),
                }
            });
            let expired = json!({"custom_id": "x", "result": {"type": "expired"}});
            scratch.write("results.jsonl", lines(results.chain([expired])));
        };
        provider.eval(&scratch, &api, "--export requests.jsonl", 0).says(&["Wrote 6 requests"]);
        run_batch();
        provider.eval(&scratch, &api, "--import results.jsonl", 2).says(&["unfinished-batch"]);
        let second =
            provider.eval(&scratch, &api, "--import results.jsonl --export requests.jsonl", 0);
        second.says(&["Wrote 2 requests", "failed-request"]);
        run_batch();
        let last = provider.eval(&scratch, &api, "--import results.jsonl --format json", 0);
        assert_known_score(&last.json());
        assert!(api.seen().is_empty());
    }
}
