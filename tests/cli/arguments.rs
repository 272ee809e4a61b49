//! What the server makes of the arguments of a call.

use serde_json::{Value, json};

use crate::support::{Api, Client, Depot, Scratch, assert_error};

fn create(host: &mut Client, mut arguments: Value) -> Value {
    arguments["action"] = json!("create");
    host.call("write_orders", arguments)
}

#[track_caller]
fn check_body(given: Value, mut sent: Value) {
    let depot = Depot::new();
    let answer = create(&mut depot.host(""), given);
    assert!(answer.get("data").is_some(), "{answer}");
    (sent["priority"], sent["channel"]) = (json!("normal"), json!("agent"));
    assert_eq!(depot.api.seen()[0].json(), sent);
}

#[track_caller]
fn refused(tool: &str, arguments: Value, phrases: &[&str]) -> Value {
    let depot = Depot::new();
    let answer = depot.host("").call(tool, arguments);
    assert_error(&answer, "invalid_arguments", phrases);
    assert!(depot.requests().is_empty());
    answer
}

#[test]
fn values_in_strings_are_read_at_any_depth() {
    check_body(
        json!({"sku": 7, "count": "2", "gift": "true", "address": r#"{"city": "Oslo", "floor": "3"}"#}),
        json!({"sku": "7", "count": 2, "gift": true, "address": {"city": "Oslo", "floor": 3}}),
    );
}

#[test]
fn strings_cannot_nest_a_value_deeper_than_json_may() {
    let nest = |inner: Value| {
        let address = (0..100).fold(inner, |inner, _| json!({"city": "a", "forward_to": inner}));
        Value::from(address.to_string())
    };
    let address = nest(nest(json!({"city": "a"})));
    refused("write_orders", json!({"sku": "a", "address": address}), &["must be an object"]);
}

#[test]
fn fields_are_bounded() {
    refused("read_orders", json!({"action": "list", "fields": vec!["id"; 501]}), &["up to 500"]);
}

#[test]
fn valid_values_are_never_touched() {
    let given = json!({"sku": "{}", "note": "", "due": null, "price": 2.5, "count": i64::MAX});
    check_body(given.clone(), given);
}

#[test]
fn filler_is_dropped_where_it_cannot_be_a_value() {
    check_body(
        json!({"sku": "a", "note": null, "count": "", "priority": null, "status": "", "tags": [],
               "fields": null, "repeat_token": "", "address": {"city": "Oslo", "floor": null}}),
        json!({"sku": "a", "address": {"city": "Oslo"}}),
    );
}

#[test]
fn a_whole_float_is_sent_as_the_integer_that_is_wanted() {
    check_body(json!({"sku": "a", "count": 2.0}), json!({"sku": "a", "count": 2}));
}

#[test]
fn all_problems_are_reported_at_once() {
    let arguments =
        json!({"action": "create", "count": "many", "colour": "red", "address": {"floor": 1}});
    let phrases = [
        "`sku` is required",
        "`count` must be an integer",
        "`colour`",
        "`address.city` is required",
    ];
    assert_eq!(refused("write_orders", arguments, &phrases).get("next"), None);
}

#[test]
fn evident_corrections_make_a_call_that_runs() {
    let depot = Depot::new();
    let mut host = depot.host("");
    let slips = json!({"action": "list", "Status": "shiped", "pgae": "2", "tags": "new"});
    let answer = host.call("read_orders", slips);
    assert_error(&answer, "invalid_arguments", &["open, shipped, closed", "did you mean `page`"]);
    host.follow(&answer["next"]);
    assert_eq!(depot.requests(), ["GET /orders?status=shipped&page=2&tags=new"]);
}

#[test]
fn a_misspelt_field_inside_a_value_is_corrected_and_any_other_is_sent() {
    let address = |floor: &str| json!({"city": "a", "forward_to": {"city": "b", floor: 2}});
    let call = json!({"action": "create", "sku": "a", "address": address("flor")});
    let said = "`address.forward_to` has no field `flor`; did you mean `floor`?";
    let answer = refused("write_orders", call, &[said]);
    assert_eq!(answer["next"]["arguments"]["address"], address("floor"));
    let undeclared = json!({"sku": "a", "address": address("stairs")});
    check_body(undeclared.clone(), undeclared);
}

#[test]
fn a_value_for_another_action_is_an_error_and_is_not_corrected_away() {
    let arguments = json!({"action": "get", "id": "o1", "status": "open"});
    let answer =
        refused("read_orders", arguments, &["`status` is not an argument", "belongs to list"]);
    assert_eq!(answer.get("next"), None);
}

#[test]
fn numbers_that_lost_digits_are_refused() {
    let huge: Value = serde_json::from_str("123456789012345678901234567").unwrap();
    for name in ["count", "price"] {
        refused(
            "write_orders",
            json!({"action": "create", "sku": "a", name: huge}),
            &["too large"],
        );
    }
    let depot = Depot::new();
    let digits = "123456789012345678901234567";
    depot.host("").call("read_orders", json!({"action": "list", "page": digits}));
    assert_eq!(depot.requests(), [format!("GET /orders?page={digits}")]);
}

#[test]
fn pins_are_sent_and_out_of_reach() {
    let depot = Depot::new();
    depot.host("").call("delete_orders", json!({"action": "delete", "id": "o1"}));
    assert_eq!(depot.requests(), ["DELETE /orders/o1?force=false&tenant=t-secret"]);
    refused(
        "delete_orders",
        json!({"action": "delete", "id": "o1", "force": true}),
        &["set by the server"],
    );
    for key in ["channel", "Channel", "price"] {
        refused(
            "write_orders",
            json!({"action": "create", "sku": "a", "extra": {key: 1}}),
            &["cannot hold"],
        );
    }
}

#[test]
fn a_pin_whose_variable_is_not_set_stops_the_call() {
    let depot = Depot::new();
    let mut host = depot.scratch.serve("toolfold.yaml", &depot.api.url);
    let answer = host.call("delete_orders", json!({"action": "delete", "id": "o1"}));
    assert_error(&answer, "rejected", &["DEPOT_TENANT"]);
    assert!(depot.requests().is_empty());
}

#[test]
fn a_body_must_meet_one_of_its_forms() {
    let arguments = json!({"action": "arrange_handover", "arguments": {"via": "courier"}});
    refused("call_write", arguments, &["`address` is required"]);
}

#[test]
fn errors_stay_short_whatever_the_call_holds() {
    let mut arguments = json!({"action": "create", "count": "\u{1}é".repeat(9000)});
    for number in 0..500 {
        arguments[format!("{number}{}", "\"".repeat(200))] = json!(1);
    }
    refused("write_orders", arguments, &["Nothing was sent"]);
    let too_long_to_correct = json!({"action": "create", "SKU": "a", "note": "n".repeat(5000)});
    let answer = refused("write_orders", too_long_to_correct, &["did you mean `sku`"]);
    assert_eq!(answer.get("next"), None);
}

fn any_value(random: &mut fastrand::Rng, depth: u8) -> Value {
    const TEXTS: [&str; 8] = ["", "2", "1e999", "true", "shiped", "[1", r#"{"city":5}"#, "é/~"];
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => Value::Null,
        1 => json!(random.choice([0.5, -2.0, 1e300])),
        2 => json!(random.i64(..)),
        3 => json!(random.choice(TEXTS)),
        4 => json!([any_value(random, depth - 1)]),
        _ => any_object(random, depth - 1),
    }
}

fn any_object(random: &mut fastrand::Rng, depth: u8) -> Value {
    const NAMES: &str = "sku SKU count status page tags address city floor forward_to extra via \
                         locker fields arguments a/b~";
    let names: Vec<_> = NAMES.split(' ').collect();
    (0..random.u8(..3))
        .map(|_| (names[random.usize(..names.len())], any_value(random, depth)))
        .collect()
}

#[test]
fn any_arguments_get_an_answer_and_a_corrected_call_is_valid() {
    let depot = Depot::new();
    let (mut host, mut random, mut corrected) = (depot.host(""), fastrand::Rng::with_seed(5), 0);
    let actions =
        [("read_orders", "list"), ("write_orders", "create"), ("call_write", "arrange_handover")];
    for (tool, action) in actions.into_iter().cycle().take(600) {
        let mut arguments = any_object(&mut random, 3);
        arguments["action"] = json!(action);
        let answer = host.call(tool, arguments);
        if answer["error"] == "invalid_arguments" && answer["next"].is_object() {
            assert_ne!(host.follow(&answer["next"])["error"], "invalid_arguments", "{answer}");
            corrected += 1;
        }
    }
    assert!(corrected > 0);
}

#[test]
fn a_long_decimal_keeps_its_digits_where_it_travels_as_text() {
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({})));
    let ts = json!({"name": "ts", "in": "query", "schema": {"type": "number"}});
    let spec = json!({"openapi": "3.1.0", "paths": {"/chat": {"get": {"parameters": [ts]}}}});
    scratch.write("spec.json", spec.to_string());
    let route = &scratch.run("inspect spec.json --format json", 0).json()["routes"][0];
    let arguments = json!({"action": route["select"]["action"], "ts": "1678901234.567890"});
    let mut host = scratch.serve("spec.json", &api.url);
    host.call(route["tool"].as_str().unwrap(), arguments);
    assert_eq!(api.seen()[0].target, "/chat?ts=1678901234.567890");
}

#[test]
fn an_apis_own_fields_and_the_default_of_a_required_argument_are_named() {
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({})));
    let mode = json!({"name": "mode", "in": "query", "required": true, "schema": {"default": "a"}});
    let schema = json!({"properties": {"fields": {"type": "array"}}});
    let body = json!({"content": {"application/json": {"schema": schema}}});
    let post = json!({"parameters": [mode], "requestBody": body});
    let spec = json!({"openapi": "3.1.0", "paths": {"/forms": {"post": post}}});
    scratch.write("spec.json", spec.to_string());
    let mut host = scratch.serve("spec.json", &api.url);
    let answer = host.call("write_forms", json!({"action": "create"}));
    assert_error(&answer, "invalid_arguments", &["the usual value is \"a\""]);
    let answer =
        host.call("write_forms", json!({"action": "create", "mode": "a", "fields": ["x"]}));
    assert_error(&answer, "invalid_arguments", &["The API's `fields` is called `form_fields`"]);
    host.follow(&answer["next"]);
    assert_eq!(api.seen()[0].json(), json!({"fields": ["x"]}));
}

#[test]
fn a_required_argument_says_that_null_will_do() {
    let schema = json!({"required": ["at"], "properties": {"at": {"type": ["string", "null"]}}});
    let body = json!({"required": true, "content": {"application/json": {"schema": schema}}});
    let spec = json!({"openapi": "3.1.0", "paths": {"/runs": {"post": {"requestBody": body}}}});
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({})));
    scratch.write("spec.json", spec.to_string());
    let answer =
        scratch.serve("spec.json", &api.url).call("write_runs", json!({"action": "create"}));
    assert_error(&answer, "invalid_arguments", &["`at` is required (string or null)"]);
}

#[test]
fn the_apis_own_name_is_taken_where_it_stands_for_one_argument() {
    let (scratch, api) = (Scratch::new(), Api::always(200, json!({})));
    let input = |name, place| json!({"name": name, "in": place, "required": place == "path"});
    let inputs = [("id", "path"), ("pageSize", "query"), ("v", "query"), ("v", "header")];
    let get = json!({"parameters": inputs.map(|(name, place)| input(name, place))});
    let spec = json!({"openapi": "3.1.0", "paths": {"/orders/{id}": {"get": get}}});
    scratch.write("spec.json", spec.to_string());
    scratch.write(
        "toolfold.yaml",
        "version: 1\nspec: spec.json\non_demand:\n  get:\n    operation: GET /orders/{id}\n    \
         arguments: {'query:v': {name: view}, 'header:v': {name: version, pin: '2'}}\n",
    );
    let mut host = scratch.serve("toolfold.yaml", &api.url);
    host.call("call_read", json!({"action": "get", "id": "o1", "pageSize": 5}));
    for unclear in [json!({"order_id": "o1", "id": "o2"}), json!({"order_id": "o1", "v": "3"})] {
        let answer = host.call("call_read", json!({"action": "get", "arguments": unclear}));
        assert_error(&answer, "invalid_arguments", &[]);
    }
    let sent: Vec<_> = api.seen().into_iter().map(|request| request.target).collect();
    assert_eq!(sent, ["/orders/o1?pageSize=5"]);
}
