//! `toolfold call`.

use serde_json::json;

use crate::support::{Api, Ran, Scratch};

fn call(scratch: &Scratch, api: &Api, words: &str, status: i32) -> Ran {
    let words = format!("call toolfold.yaml {words} --base-url {} --state state.db", api.url);
    Ran::from(scratch.command(&words).env("SHOP_TOKEN", "secret-token"), status)
}

#[test]
fn values_take_their_types_and_a_repeat_is_replayed() {
    let (scratch, api) = (Scratch::with_example("shop"), Api::always(201, json!({"id": "o1"})));
    let words = r#"write_orders {"action":"create"} customer_id=007 items=[{"product_id":"9","quantity":2}]"#;
    assert_eq!(call(&scratch, &api, words, 0).json()["data"]["id"], "o1");
    assert_eq!(call(&scratch, &api, words, 0).json()["replayed"], true);
    let sent: Vec<_> =
        api.seen().iter().filter(|it| it.method == "POST").map(|it| it.json()).collect();
    assert_eq!(
        sent,
        [json!({"customer_id": "007", "items": [{"product_id": "9", "quantity": 2}]})]
    );
}

#[test]
fn a_dry_run_shows_the_request_without_its_secret_and_records_nothing() {
    let (scratch, api) = (Scratch::with_example("shop"), Api::always(200, json!({})));
    let ran = call(&scratch, &api, "write_orders action=charge order_id=7 amount=250 --dry-run", 0);
    let request = &ran.json()["data"];
    assert_eq!(request["url"], format!("{}/charges", api.url));
    assert_eq!(request["body"], r#"{"order_id":"7","amount":250}"#);
    assert!(
        request["headers"]["authorization"].is_string() && !ran.stdout.contains("secret-token")
    );
    assert!(api.seen().is_empty() && !scratch.path("state.db").exists());
}

#[test]
fn a_tool_error_exits_1_and_an_unknown_tool_2() {
    let (scratch, api) = (Scratch::with_example("shop"), Api::always(404, json!({})));
    let missing = call(&scratch, &api, "read_orders action=get order_id=7", 1);
    assert_eq!(missing.json()["error"], "not_found");
    call(&scratch, &api, "read_order", 2).says(&["did you mean `read_orders`?"]);
    call(&scratch, &api, "read_orders get", 2).says(&["name=value"]);
}
