//! What a key depends on, and what it does not.

use super::*;
use crate::Caller;
use crate::model::surface::Binding;

fn key(case: &Case) -> String {
    case.intent().key()
}

fn key_of(value: &str) -> String {
    let value: Value = serde_json::from_str(value).unwrap();
    key(&case("POST /charges", "create", json!({"value": value})))
}

fn with_header(name: &str) -> Case {
    charge(1).with(|case| drop(case.request.headers.insert(name.into(), "x".into())))
}

#[test]
fn the_key_of_a_write_never_changes() {
    assert_eq!(
        key_of(r#"{"b": [1.50, null], "a": "é\n"}"#),
        "01b4192b520d45835e4f841295655b9615890f6a"
    );
}

#[test]
fn spelling_makes_no_difference() {
    assert_eq!(
        key_of(r#"{"a": 1, "b": {"c": 2, "d": 3}}"#),
        key_of(r#"{"b": {"d": 3, "c": 2}, "a": 1}"#)
    );
    for (left, right) in
        [("240", "240.0"), ("240", "2.4e2"), ("0", "-0.0"), ("1e18", "1000000000000000000")]
    {
        assert_eq!(key_of(left), key_of(right), "{left} and {right}");
    }
}

#[test]
fn values_do() {
    for (left, right) in [
        ("9007199254740993", "9007199254740992"),
        ("0.1", "0.10000000000000002"),
        ("1", r#""1""#),
        ("[1, 2]", "[2, 1]"),
        ("[1, 2]", "[12]"),
        ("null", r#""""#),
    ] {
        assert_ne!(key_of(left), key_of(right), "{left} and {right}");
    }
}

#[test]
fn it_depends_on_operation_base_url_caller_account_pins_and_headers() {
    let pinned = |amount| {
        charge(amount)
            .with(|case| case.operation.arguments[0].binding = Binding::Pin(json!(amount)))
    };
    let account = |name| charge(1).with(|case| case.owner = Owner::new(&Caller::default(), name));
    let keys = [
        charge(1),
        case("POST /refunds", "create", json!({"amount": 1})),
        case("PUT /charges", "create", json!({"amount": 1})),
        charge(1).with(|case| case.base_url = "http://staging.test"),
        charge(1).with(|case| case.owner = owner("bob")),
        account("first"),
        account("second"),
        pinned(2),
        pinned(3),
        with_header("X-Tenant"),
    ];
    let distinct: std::collections::HashSet<_> = keys.iter().map(key).collect();
    assert_eq!(distinct.len(), keys.len());
}

#[test]
fn it_survives_a_renewed_token_a_renamed_argument_and_a_repeat_token() {
    let renamed = case("POST /charges", "create", json!({"cents": 1}))
        .with(|case| case.operation.arguments[0].wire.name = "amount".into());
    let caller = Caller {
        subject: "ann".into(),
        scopes: Some(vec!["more".into()]),
        api_token: Some("renewed".into()),
        ..Caller::default()
    };
    for same in [
        renamed,
        charge(1).with(|case| case.owner = Owner::new(&caller, "")),
        charge(1).with(|case| case.base_url = "http://shop.test/"),
        charge(1).repeating("anything"),
        with_header("Authorization"),
        with_header("X-Request-Id"),
    ] {
        assert_eq!(key(&same), key(&charge(1)));
    }
}

#[tokio::test]
async fn a_programs_own_key_says_which_writes_are_the_same() {
    let keyed = |case: Case, key| case.with(|case| case.explicit_key = Some(key));
    let close = keyed(set_status("o1", "closed"), "a");
    let steps = [
        (&close, "done"),
        (&keyed(close.clone(), "b"), "done"),
        (&set_status("o1", "open"), "done"),
        (&close, "replayed"),
        (&keyed(charge(1), "a"), "conflict"),
        (&keyed(delete("o1"), "a"), "conflict"),
        (&keyed(charge(1), "a").with(|case| case.owner = owner("bob")), "done"),
    ];
    Fixture::new([]).await.check(&steps).await;
}
