use serde_json::{Value, json};

use super::Secrets;
use crate::model::reply::Reply;

fn scrubbed(secrets: &Secrets, status: u16, label: &str, body: impl Into<Vec<u8>>) -> Reply {
    let headers = vec![("content-type".into(), label.into())];
    secrets.scrub_reply(Reply { status, headers, body: body.into().into() })
}

fn json_after(secrets: &Secrets, status: u16, body: impl ToString) -> Value {
    let reply = scrubbed(secrets, status, "application/json", body.to_string());
    serde_json::from_slice(&reply.body).unwrap()
}

fn with(add: impl FnOnce(&mut Secrets)) -> Secrets {
    let mut secrets = Secrets::default();
    add(&mut secrets);
    secrets
}

#[test]
fn a_secret_is_found_however_a_url_escapes_it() {
    let secrets = with(|it| it.add("Zk9q/Lm3xT+7f3a91c2="));
    for echo in [
        "Zk9q%2fLm3xT%2b7f3a91c2%3d",
        "Zk9q/Lm3xT%2B7f3a91c2%3D",
        "Zk9q%252FLm3xT%252B7f3a91c2%253D",
    ] {
        let masked = json_after(&secrets, 200, json!({"url": format!("/a?key={echo}")}));
        assert_eq!(masked["url"], "/a?key=REDACTED");
    }
}

#[test]
fn data_that_resembles_a_secret_is_left_alone() {
    let uuid = "0b9c1f52-7d3e-4a61-9f20-5c8e7a41d6b3";
    let secrets = with(|it| {
        ["123456", "postgres", "true", "team-42", "administrator", "my-company"]
            .iter()
            .for_each(|password| it.add(password));
        it.add_fixed("X-Tier", "enterprise-plus");
        it.add_fixed("X-Company-Id", uuid);
        it.add_header("sid=0123456789abcdef; theme=high-contrast");
        it.add_pin(["owner", "OWNER"], "acme");
        it.add_pin(["projectKey", "PROJECT_KEY"], "web-shop-2");
    });
    let data = json!({
        "id": 9_123_456, "zip": "123456", "n": [123_456, 0.123_456], "engine": "postgres",
        "has_token": true, "slug": "team-421", "tier": "enterprise-plus", "company": uuid,
        "theme": "high-contrast", "token": "acme", "role": "administrator", "site": "my-company-eu",
        "full_name": "acme/web-shop-2",
    });
    assert_eq!(json_after(&secrets, 200, &data), data);
}

#[test]
fn a_weak_secret_is_masked_where_it_is_labelled_and_in_errors() {
    let secrets = with(|it| it.add("123456"));
    let echo = json!({"password": 123_456, "dsn": "host=a password=123456", "n": 123_456});
    let masked = json!({"password": "REDACTED", "dsn": "host=a password=REDACTED", "n": 123_456});
    assert_eq!(json_after(&secrets, 200, echo), masked);
    let error = json!(["123456 is wrong", 123_456, 9_123_456, 0.123_456]);
    let masked = json!(["REDACTED is wrong", "REDACTED", 9_123_456, 0.123_456]);
    assert_eq!(json_after(&secrets, 401, error), masked);
}

#[test]
fn a_real_secret_is_masked_in_any_escape_and_charset() {
    let secrets = with(|it| {
        it.add("pä55<word>");
        it.add_fixed("X-Odd", "k7f3a91c2e");
    });
    let body = r#"{"k7f3a91c2e": ["p\u00e455\u003cword\u003e", "/botk7f3a91c2e/send"]}"#;
    assert_eq!(
        json_after(&secrets, 200, body),
        json!({"REDACTED": ["REDACTED", "/botREDACTED/send"]})
    );
    let wide: Vec<u8> = "é pä55<word>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let reply = scrubbed(&secrets, 200, "text/plain; charset=utf-16le", wide);
    assert_eq!(crate::result::text(&reply).unwrap(), "é REDACTED");
    let log = scrubbed(&secrets, 200, "text/plain", "[info] \"sent k7f3a91c2e\n[info] pä55<word>");
    assert_eq!(log.body, "[info] \"sent REDACTED\n[info] REDACTED");
}

#[test]
fn a_pin_is_masked_in_errors_and_in_data_only_if_it_is_a_credential() {
    let secrets = with(|it| {
        it.add_pin(["owner", "OWNER"], "acme");
        it.add_pin(["token", "BOT_TOKEN"], "12:AAH-x9");
    });
    let echo = json!(["/repos/acme/acme-site", "12:AAH-x9"]);
    assert_eq!(json_after(&secrets, 200, &echo), json!(["/repos/acme/acme-site", "REDACTED"]));
    assert_eq!(json_after(&secrets, 404, &echo), json!(["/repos/REDACTED/acme-site", "REDACTED"]));
    assert_eq!(secrets.scrub("Cannot POST /bot12:AAH-x9/send"), "Cannot POST /botREDACTED/send");
}

#[test]
fn a_word_or_a_long_number_is_masked_wherever_it_stands_alone() {
    for secret in ["correcthorse", "Sunshine", "804417263"] {
        let secrets = with(|it| it.add(secret));
        let branch = format!("{secret}-eu");
        let echo =
            json!({"key": secret, "seen": format!("called with {secret}"), "branch": branch});
        let masked = json!({"key": "REDACTED", "seen": "called with REDACTED", "branch": branch});
        assert_eq!(json_after(&secrets, 200, echo), masked);
    }
    let secrets = with(|it| {
        it.add("hunter");
        it.add_password("reporting", "reporting");
    });
    let echo = json!({"key": "hunter", "project_key": "hunter", "login": "reporting"});
    let masked = json!({"key": "REDACTED", "project_key": "hunter", "login": "reporting"});
    assert_eq!(json_after(&secrets, 200, echo), masked);
}
