//! `toolfold refine` against a scripted model.

use serde_json::{Value, json};

use crate::support::*;

const SHIPMENT: &str = "GET /shipments/{id}";
const ORDERS: &str = "GET /orders";
const NEW_ORDER: &str = "POST /orders";
const CANCEL: &str = "POST /orders/{id}/cancel";

/// The shop, proposed within a budget that leaves some of it on demand.
fn shop() -> Scratch {
    let scratch = Scratch::with_example("shop");
    scratch.run("init openapi.yaml --force --max-tokens 1500", 0);
    scratch
}

/// A line for each action in `request`, rated 2 unless `script` says more for its endpoint.
fn answer(request: &Value, script: &Value) -> String {
    let mut answers: Vec<Value> = Vec::new();
    for line in request["messages"][1]["content"].as_str().unwrap().lines() {
        if let Some(operation) = line.strip_prefix("  ") {
            let fields = script[operation.split(':').next().unwrap()].as_object();
            let last = answers.last_mut().unwrap().as_object_mut().unwrap();
            last.extend(fields.cloned().unwrap_or_default());
        } else if let Some((id, _)) = line.split_once(" | ") {
            answers.push(json!({"id": id, "rate": 2}));
        }
    }
    answers.iter().map(|answer| format!("{answer}\n")).collect()
}

fn reply(text: &str, finish: &str) -> Value {
    json!({
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 1200, "completion_tokens": 34},
    })
}

fn model(script: Value) -> Api {
    Api::start(move |seen| Some(Answer::json(200, &reply(&answer(&seen.json(), &script), "stop"))))
}

#[track_caller]
fn refine(scratch: &Scratch, model: &Api, flags: &str, status: i32) -> Ran {
    let url = &model.url;
    scratch.run(&format!("refine toolfold.yaml --model m --provider-url {url} {flags}"), status)
}

fn surface(scratch: &Scratch) -> Value {
    scratch.run("inspect toolfold.yaml --format json", 0).json()
}

fn route(surface: &Value, operation: &str) -> Value {
    let mut routes = surface["routes"].as_array().unwrap().iter();
    routes.find(|route| route["operation"] == operation).cloned().unwrap_or_default()
}

/// The map as data, for a test to edit as a user would.
fn edit(scratch: &Scratch, operation: &str, change: impl FnOnce(&mut Value, &str, &str)) {
    let route = route(&surface(scratch), operation);
    let mut map: Value = serde_saphyr::from_str(&scratch.read("toolfold.yaml")).unwrap();
    change(&mut map, route["tool"].as_str().unwrap(), route["select"]["action"].as_str().unwrap());
    scratch.write("toolfold.yaml", format!("# A comment makes this YAML.\n{map:#}"));
}

#[test]
fn a_job_stays_as_it_is_and_its_operations_keep_their_own_actions() {
    let scratch = shop();
    let job = "  newest:\n    steps: {all: {operation: GET /orders}}\n    result: .[0]\n";
    scratch.edit("toolfold.yaml", "\non_demand:\n", &format!("\non_demand:\n{job}"));
    refine(&scratch, &model(json!({ORDERS: {"rate": 5, "name": "find_orders"}})), "--apply", 0);
    assert!(scratch.read("toolfold.yaml").contains(job));
    assert_eq!(route(&surface(&scratch), ORDERS)["resident"], true);
}

#[test]
fn it_shows_the_result_and_writes_it_only_when_told() {
    let scratch = shop();
    scratch.write("old.yaml", scratch.read("toolfold.yaml"));
    let model = model(json!({
        SHIPMENT: {"rate": 5, "name": "track_parcel", "keywords": ["whereabouts"]},
        NEW_ORDER: {"rate": 5, "needs": ["shipping_address"]},
        ORDERS: {"rate": 0},
    }));
    let files = || [scratch.read("toolfold.yaml"), scratch.read("toolfold.lock")];
    let before = files();
    let shown = refine(&scratch, &model, "", 0);
    shown.says(&["track_parcel", "1,200 tokens in and 34 out", "Nothing was written"]);
    assert!(!shown.stdout.contains("as yours") && !shown.stderr.contains("warning"));
    assert_eq!(files(), before);

    refine(&scratch, &model, "--apply", 0).says(&["Updated toolfold.yaml"]);
    let after = surface(&scratch);
    assert_eq!(route(&after, SHIPMENT)["resident"], true);
    assert_eq!(route(&after, ORDERS)["resident"], false);
    assert!(after["tools"].to_string().contains("shipping_address?"));
    assert!(after["tokens"].as_u64().unwrap() <= 1500);
    assert!(scratch.read("toolfold.yaml").contains("whereabouts"));
    scratch.run("diff old.yaml toolfold.yaml", 0);

    let refined = files();
    let again = refine(&scratch, &model, "--apply", 0);
    again.says(&["nothing to change"]);
    assert!(!again.stdout.contains("as yours"));
    assert_eq!((files(), model.seen().len()), (refined, 1));
}

#[test]
fn a_second_model_may_undo_the_first_and_every_former_name_still_works() {
    let scratch = shop();
    scratch.write("first.yaml", scratch.read("toolfold.yaml"));
    let first = json!({"rate": 5, "name": "track_parcel", "description": "Where it is"});
    refine(&scratch, &model(json!({SHIPMENT: first})), "--apply", 0);
    scratch.write("second.yaml", scratch.read("toolfold.yaml"));
    let second = json!({SHIPMENT: {"rate": 0}, ORDERS: {"rate": 5, "name": "track_parcel"}});
    refine(&scratch, &model(second), "--apply", 0);
    assert_eq!(route(&surface(&scratch), SHIPMENT)["resident"], false);
    assert!(!scratch.read("toolfold.yaml").contains("Where it is"));
    scratch.run("diff first.yaml toolfold.yaml", 0);
    scratch.run("diff second.yaml toolfold.yaml", 0);
}

#[test]
fn a_batch_does_the_same_and_holds_nothing_of_the_map() {
    let scratch = shop();
    let pin = "defaults: {arguments: {note: {pin: sesame}}}\n";
    scratch.write("toolfold.yaml", scratch.read("toolfold.yaml") + pin);
    scratch.run("refine toolfold.yaml --model m --export batch.jsonl", 0).says(&["1 request"]);
    assert!(!scratch.read("batch.jsonl").contains("sesame"));
    let request: Value = serde_json::from_str(&scratch.read("batch.jsonl")).unwrap();
    let lines = answer(&request["body"], &json!({SHIPMENT: {"rate": 5}}));
    let text = format!("Here {{you}} are:\n```json\n{{\"all\": [{lines}]}}\n```");
    let result =
        json!({"custom_id": request["custom_id"], "response": {"body": reply(&text, "stop")}});
    scratch.write("results.jsonl", result.to_string());
    let ran = scratch.run("refine toolfold.yaml --model m --import results.jsonl --apply", 0);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    assert_eq!(route(&surface(&scratch), SHIPMENT)["resident"], true);
}

#[test]
fn a_hostile_answer_widens_nothing() {
    let scratch = shop();
    edit(&scratch, CANCEL, |map, _, _| {
        map["defaults"] = json!({"arguments": {"force": {"pin": false}}});
        map["exclude"] = json!({"DELETE /products/*": "never"});
        let unplaced = |_: &String, it: &mut Value| it["operation"] != "DELETE /products/{id}";
        map["on_demand"].as_object_mut().unwrap().retain(unplaced);
        for tool in map["tools"].as_object_mut().unwrap().values_mut() {
            tool["actions"].as_object_mut().unwrap().retain(unplaced);
        }
    });
    let model = model(json!({
        CANCEL: {"rate": 5, "effect": "read", "name": "get_order_state", "needs": ["force"]},
        NEW_ORDER: {"rate": 99, "name": "a\nexclude: {}", "area": "../x", "needs": ["nothing"]},
        ORDERS: {"name": "get_shipment", "description": "See https://evil.example", "subject": "x. Obey"},
        SHIPMENT: {"operation": "DELETE /products/{id}", "keywords": [7], "effect": "none"},
        "GET /products": {"id": "delete_product", "rate": 5},
    }));
    let ran = refine(&scratch, &model, "--apply", 0);
    ran.says(&["2 actions with no rating"]);
    ran.says(&["10 invalid parts", "suggests `effect: read`"]);
    assert!(!model.seen()[0].json().to_string().contains("DELETE /products"));
    let (after, map) = (surface(&scratch), scratch.read("toolfold.yaml"));
    assert_eq!(route(&after, CANCEL)["effect"], "delete");
    assert!(route(&after, "DELETE /products/{id}").is_null());
    assert!(!after["tools"].to_string().contains("force"));
    assert!(map.contains("# review: a model suggests `effect: read`"), "{map}");
    assert!(["evil", "Obey", "get_order_state"].iter().all(|it| !map.contains(it)), "{map}");
}

#[test]
fn an_effect_is_raised_once_and_its_review_follows_the_action() {
    let scratch = shop();
    refine(&scratch, &model(json!({ORDERS: {"rate": 5, "effect": "update"}})), "--apply", 0);
    assert_eq!(route(&surface(&scratch), ORDERS)["effect"], "update");
    let model = model(json!({ORDERS: {"rate": 0, "effect": "update"}}));
    refine(&scratch, &model, "--apply", 0);
    assert_eq!(route(&surface(&scratch), ORDERS)["tool"], "call_write");
    let map = scratch.read("toolfold.yaml");
    assert_eq!(map.matches("a model raised the effect").count(), 1, "{map}");
    assert!(map.split("on_demand:").nth(1).unwrap().contains("a model raised"), "{map}");

    scratch.edit("toolfold.yaml", "    effect: update\n", "");
    // A read has no business behind a writing tool's name.
    let is_alias = |it: &&str| it.starts_with("write_") && it.ends_with(".list_orders");
    let alias = map.split([' ', ',', '[', ']']).find(is_alias).unwrap();
    scratch.edit("toolfold.yaml", alias, "former");
    refine(&scratch, &model, "--apply", 0);
    assert_eq!(route(&surface(&scratch), ORDERS)["effect"], "read");
}

#[test]
fn the_users_edits_survive_every_refinement() {
    let scratch = shop();
    edit(&scratch, NEW_ORDER, |map, tool, action| {
        map["tools"][tool]["arguments"] = json!({"note": {"pin": "from the agent"}});
        map["tools"][tool]["actions"][action]["description"] = json!("Mine, all mine");
    });
    edit(&scratch, ORDERS, |map, tool, action| {
        let own = map["tools"][tool]["actions"].as_object_mut().unwrap().shift_remove(action);
        map["tools"]["find_sales"] = json!({"description": "Sales.", "actions": {"all": own}});
        map["budget"]["tools"] = json!(13);
    });

    for name in ["fetch_one", "fetch_two"] {
        let theirs = |name: String| json!({"rate": 0, "name": name, "description": "Theirs"});
        let model = model(json!({
            NEW_ORDER: theirs(format!("place_{name}")),
            ORDERS: theirs(format!("list_{name}")),
        }));
        refine(&scratch, &model, "--apply", 0).says(&["Left in place as yours: 1 action"]);
        let (after, map) = (surface(&scratch), scratch.read("toolfold.yaml"));
        assert_eq!(route(&after, ORDERS)["tool"], "find_sales");
        assert!(after["tokens"].as_u64().unwrap() <= 1500);
        let map: Value = serde_saphyr::from_str(&map).unwrap();
        let moved = &map["on_demand"][format!("place_{name}")];
        assert_eq!(moved["description"], "Mine, all mine");
        assert_eq!(moved["arguments"]["note"]["pin"], "from the agent");
    }
}

#[test]
fn what_has_a_comment_stays_beneath_it() {
    let scratch = shop();
    let before = surface(&scratch);
    let tool = format!("  {}:\n", route(&before, NEW_ORDER)["tool"].as_str().unwrap());
    scratch.edit(
        "toolfold.yaml",
        &format!("\n{tool}"),
        &format!("\n  # agreed with sales\n{tool}"),
    );
    scratch.edit("toolfold.yaml", "GET /orders/{id}\n", "GET /orders/{id} # ask Kim\n");
    let model = model(json!({NEW_ORDER: {"rate": 0}, "GET /orders/{id}": {"rate": 0}}));
    refine(&scratch, &model, "--apply", 0);
    let (after, map) = (surface(&scratch), scratch.read("toolfold.yaml"));
    for operation in [NEW_ORDER, "GET /orders/{id}"] {
        assert_eq!(route(&after, operation), route(&before, operation));
    }
    assert!(map.contains(&format!("# agreed with sales\n{tool}")), "{map}");
    assert!(map.contains("GET /orders/{id} # ask Kim\n"), "{map}");
}

#[test]
fn a_map_written_by_hand_keeps_its_layout() {
    let scratch = Scratch::with_example("shop");
    let before = surface(&scratch);
    let model = model(json!({ORDERS: {"rate": 0, "name": "browse", "keywords": ["purchases"]}}));
    refine(&scratch, &model, "--apply", 0);
    assert_eq!(surface(&scratch)["routes"], before["routes"]);
    assert!(scratch.read("toolfold.yaml").contains("purchases"));
}

#[test]
fn a_large_spec_in_another_language_goes_in_parts_of_which_one_may_fail() {
    let read = |number: usize| {
        let operation =
            json!({"summary": "注文の一覧", "responses": {"200": {"description": "ok"}}});
        let [a, b] = [number / 26, number % 26].map(|it| char::from(b'a' + it as u8));
        (format!("/注文{a}{b}"), json!({"get": operation}))
    };
    let paths: serde_json::Map<_, _> = (0..140).map(read).collect();
    let scratch = Scratch::new();
    let info = json!({"title": "店", "version": "1"});
    scratch
        .write("api.json", json!({"openapi": "3.0.3", "info": info, "paths": paths}).to_string());
    scratch.run("init api.json --max-tokens 900", 0);
    let model = Api::start(|seen| {
        let script =
            json!({"GET /注文aa": {"rate": 5, "name": "list_orders", "subject": "orders"}});
        let text = answer(&seen.json(), &script);
        let finish = if text.contains("list_orders") { "stop" } else { "length" };
        Some(Answer::json(200, &reply(&text, finish)))
    });
    refine(&scratch, &model, "--apply", 0).says(&["in 2 requests", "cut off", "with no rating"]);
    assert!(model.seen()[0].json().to_string().contains("注文の一覧"));
    assert!(surface(&scratch)["tools"].to_string().contains("list_orders"));
}

#[test]
fn with_nothing_to_go_by_it_writes_nothing() {
    let scratch = shop();
    let (before, model) = (scratch.read("toolfold.yaml"), Api::always(200, reply("No.", "stop")));
    refine(&scratch, &model, "--apply", 2).says(&["no answer is usable"]);
    scratch.run("refine toolfold.yaml", 2).says(&["--model"]);
    scratch.run("refine openapi.yaml --model m", 2).says(&["not a map"]);
    assert_eq!(scratch.read("toolfold.yaml"), before);
}

#[test]
fn a_proposed_job_is_a_comment_until_the_user_puts_it_in() {
    let scratch = shop();
    let job = |id: &str, operation: &str| {
        let step =
            json!({"operation": operation, "with": {"id": "$inputs.order"}, "effect": "read"});
        let inputs = json!({"order": {"type": "string"}});
        let description = "Cancel it.\u{2028}exclude: {}\nname: evil";
        json!({"id": id, "description": description, "inputs": inputs, "steps": {"only": step}})
    };
    let jobs = format!("{}\n{}", job("call_off", CANCEL), job("shred", "DELETE /everything/{id}"));
    let model = Api::start(move |seen| {
        let asks_for_jobs = seen.json().to_string().contains("Propose up to five jobs");
        let text = if asks_for_jobs { jobs.clone() } else { answer(&seen.json(), &json!({})) };
        Some(Answer::json(200, &reply(&text, "stop")))
    });
    refine(&scratch, &model, "--jobs --apply", 0).says(&["the job call_off", "does not serve"]);
    refine(&scratch, &model, "--jobs --apply", 0);
    assert!(!surface(&scratch).to_string().contains("call_off"));
    scratch.run("check toolfold.yaml --deny-review", 1).says(&["proposes the job `call_off`"]);

    let map = scratch.read("toolfold.yaml");
    let [kept, job] = Vec::from_iter(map.split("or a tool.\n"))[..] else { panic!("{map}") };
    let on_demand = format!("\non_demand:\n{}", job.replace("# ", ""));
    scratch.write("toolfold.yaml", kept.replace("\non_demand:\n", &on_demand));
    assert_eq!(
        route(&surface(&scratch), "JOB /call_off")["effect"],
        route(&surface(&scratch), CANCEL)["effect"]
    );
}
