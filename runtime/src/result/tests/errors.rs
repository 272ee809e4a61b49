//! Failures keep the API's status and explanation, and nothing else.

use std::time::Duration;

use serde_json::json;

use super::{operation, reply};
use crate::Code;
use crate::result::{explanation, failure};

#[test]
fn explanations_are_found_in_the_common_shapes() {
    let cases = [
        (
            r#"{"type":"https://x/p","title":"Bad","detail":"Too many.","status":422}"#,
            "Bad; Too many",
        ),
        (
            r#"{"message":"Validation Failed","errors":[{"field":"title","code":"missing"}]}"#,
            "Validation Failed; title: missing",
        ),
        (
            r#"{"error":{"message":"No such card","param":"card","code":"gone"}}"#,
            "card: No such card (gone)",
        ),
        (
            r#"{"detail":[{"loc":["body","n"],"msg":"required","type":"missing"}]}"#,
            "body.n: required (missing)",
        ),
        (r#"{"errors":[{"detail":"too short","source":{"pointer":"/name"}}]}"#, "/name: too short"),
        (r#"{"errorMessages":[],"errors":{"summary":"is required"}}"#, "summary: is required"),
        (
            r#"{"email":["is taken","is long"],"name":["is blank"]}"#,
            "email: is taken, is long; name: is blank",
        ),
        (
            r#"{"error":{"message":"Bad","details":[{"@type":"x/y","fieldViolations":[{"field":"n","description":"too big"}]}]}}"#,
            "Bad; n: too big",
        ),
        (r#"{"error":"invalid_grant","error_description":"expired"}"#, "invalid_grant; expired"),
        (r#"{"message":"Boom\n    at run (/app/a.js:1:2)","stack":"x","path":"/a"}"#, "Boom"),
        (
            "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f()\nKeyError: 'a'",
            "KeyError: 'a'",
        ),
        (
            "<html><title>Down</title><style>p{}</style><h1>Down</h1><p>Back at 10:00 &amp; later</p>",
            "Down – Back at 10:00 & later",
        ),
        (
            "<pre>Error: no<br> &nbsp; at f (/app/a.js:1:2)<br> &nbsp; at g (/app/b.js:3:4)</pre>",
            "Error: no",
        ),
        ("<Error><Code>NoSuchKey</Code><Message>No key</Message></Error>", "NoSuchKey – No key"),
        (
            r#"{"message":"Failed","data":{"depth":{"code":"max","message":"too deep"}},"request_id":"r"}"#,
            "Failed; data: depth: too deep (max)",
        ),
        (
            r#"{"title":["is long"],"name":["is blank"],"stack_name":["is taken"],"message":"Bad"}"#,
            "Bad; title: is long; name: is blank; stack_name: is taken",
        ),
        (r#"{"code":"E7","why":"closed","url":"/docs"}"#, "E7; why: closed"),
        (r#"{"code":21211,"message":"Bad number","status":400}"#, "Bad number (21211)"),
        (
            r#"{"resourceType":"OperationOutcome","issue":[{"code":"invalid","diagnostics":"No date"}]}"#,
            "resourceType: OperationOutcome; issue: invalid; diagnostics: No date",
        ),
        ("<fault><faultstring><![CDATA[No account]]></faultstring></fault>", "No account"),
        (r#"<rsp><err code="1" msg="No photo"/></rsp>"#, "No photo"),
        ("plain\r\n\u{1b}words", "plain words"),
    ];
    for (body, expected) in cases {
        assert_eq!(explanation(&reply(400, &[], body)).as_deref(), Some(expected));
    }
    assert_eq!(explanation(&reply(400, &[], "{}")), None);
    for header in [
        ("x-error-message", "Too late"),
        ("www-authenticate", r#"Bearer error="invalid_token", error_description="Too late""#),
    ] {
        assert_eq!(explanation(&reply(401, &[header], "")).as_deref(), Some("Too late"));
    }
}

#[test]
fn a_status_gives_the_code_and_any_body_stays_short() {
    let table = [
        (400, Code::Rejected),
        (401, Code::Unauthenticated),
        (403, Code::Forbidden),
        (404, Code::NotFound),
        (409, Code::Conflict),
        (429, Code::RateLimited),
        (500, Code::Unavailable),
        (307, Code::Rejected),
    ];
    for (status, code) in table {
        for body in [
            "é ".repeat(50_000),
            "<p>x</p>".repeat(50_000),
            json!({"message": "x".repeat(9999)}).to_string(),
        ] {
            let failure = failure(&operation(json!({})), &reply(status, &[], body)).unwrap();
            assert_eq!(failure.code, code);
            assert!(
                failure.message.contains(&status.to_string())
                    && failure.message.chars().count() < 1000
            );
        }
    }
}

#[test]
fn forbidden_names_the_permission() {
    let scoped =
        operation(json!({"security": [[{"credential": "oauth", "scopes": ["read:things"]}]]}));
    let message =
        |headers: &[(&str, &str)]| failure(&scoped, &reply(403, headers, "")).unwrap().message;
    assert_eq!(
        message(&[]),
        "The API answered 403 Forbidden. It needs the permission read:things. Repeating the call will not help."
    );
    assert!(
        message(&[("www-authenticate", r#"Bearer error="insufficient_scope", scope="admin""#)])
            .contains("permission admin.")
    );
    assert!(message(&[("x-accepted-oauth-scopes", "repo")]).contains("permission repo."));
}

#[test]
fn a_rate_limit_says_how_long_to_wait() {
    let date = ("date", "Tue, 01 Jan 2030 00:00:00 GMT");
    let cases = [
        ("retry-after", "90"),
        ("retry-after", "Tue, 01 Jan 2030 00:01:30 GMT"),
        ("retry-after-ms", "90000"),
        ("x-ratelimit-reset", "1893456090"),
        ("x-ratelimit-reset", "1893456090000"),
        ("ratelimit-reset", "90"),
        ("x-ratelimit-reset", "2030-01-01T00:01:30Z"),
        ("x-ratelimit-reset-requests", "1m30s"),
        ("ratelimit", "\"day\";r=0;t=90"),
    ];
    let read = |status, headers: &[(&str, &str)]| {
        failure(&operation(json!({})), &reply(status, headers, "")).unwrap()
    };
    for header in cases {
        assert_eq!(
            read(429, &[date, header]).retry_after,
            Some(Duration::from_secs(90)),
            "{header:?}"
        );
    }
    for nonsense in ["soon", "-1", "1e400", "NaN", "0-0-0T0:0Z", ""] {
        assert_eq!(read(429, &[("retry-after", nonsense)]).retry_after, None, "{nonsense}");
    }
    assert_eq!(read(403, &[("x-ratelimit-remaining", "0")]).code, Code::RateLimited);
}

#[test]
fn the_wait_is_that_of_the_limit_that_is_spent() {
    let cases = [
        "x-ratelimit-remaining-requests: 4|x-ratelimit-reset-requests: 9m|x-ratelimit-remaining-tokens: 0|x-ratelimit-reset-tokens: 50s",
        "a-ratelimit-in-remaining: 0|a-ratelimit-in-reset: 2|a-ratelimit-out-remaining: 0|a-ratelimit-out-reset: 50",
        "ratelimit-limit-a: 10|ratelimit-remaining-a: 9|ratelimit-reset-a: 900|ratelimit-limit-b: 9000|ratelimit-remaining-b: 40|ratelimit-reset-b: 50",
        r#"ratelimit: "burst";r=40;t=1, "minute";r=0;t=50, "day";r=7;t=900"#,
        r#"ratelimit: "burst";r=40;t=1|ratelimit: "minute";r=0;t=50"#,
        "ratelimit: limit=10, remaining=0, reset=50",
        "x-ratelimit-remaining: 1, 0|x-ratelimit-reset: 1, 50",
    ];
    let wait = |headers: &[(&str, &str)], body: &str| {
        failure(&operation(json!({})), &reply(429, headers, body)).unwrap().retry_after
    };
    for case in cases {
        let headers: Vec<_> = case.split('|').filter_map(|line| line.split_once(": ")).collect();
        assert_eq!(wait(&headers, ""), Some(Duration::from_secs(50)), "{case}");
    }
    for body in [r#"{"parameters":{"retry_after":50}}"#, r#"{"details":[{"retryDelay":"50s"}]}"#] {
        assert_eq!(wait(&[], body), Some(Duration::from_secs(50)), "{body}");
    }
}

#[test]
fn a_failure_inside_a_success_is_found_and_a_record_of_one_is_not() {
    let code = |changes, body: &str| {
        failure(&operation(changes), &reply(200, &[], body)).map(|it| it.code)
    };
    assert_eq!(
        code(json!({}), r#"{"ok":false,"error":"channel_not_found"}"#),
        Some(Code::NotFound)
    );
    assert_eq!(
        code(json!({}), r#"{"ok":false,"error":"not_authed"}"#),
        Some(Code::Unauthenticated)
    );
    assert_eq!(
        code(json!({}), r#"{"success":false,"errors":[{"message":"no"}]}"#),
        Some(Code::Rejected)
    );
    assert_eq!(code(json!({"effect": "create"}), r#"{"ok":false}"#), Some(Code::Rejected));
    for failed_write in [
        r#"{"Success":false,"ErrorMessage":"no"}"#,
        r#"{"stat":"fail"}"#,
        "<?xml version='1.0'?><Error><Code>Odd</Code></Error>",
    ] {
        assert_eq!(
            code(json!({"effect": "create"}), failed_write),
            Some(Code::Rejected),
            "{failed_write}"
        );
    }
    let write = || json!({"effect": "create"});
    let with_id = r#"{"ok":false,"id":"req_81","error":"channel_not_found"}"#;
    assert_eq!(code(write(), with_id), Some(Code::NotFound));
    let declined = r#"{"id":7,"success":false,"errorMessage":"declined"}"#;
    assert_eq!(code(write(), declined), Some(Code::Rejected));
    assert_eq!(code(write(), r#"{"id":7,"success":false,"error":null}"#), None);
    let flag = json!({"name": "ok", "wire": {"place": "body", "name": "ok"}, "schema": {}});
    assert_eq!(code(json!({"effect": "update", "arguments": [flag]}), with_id), None);
    for only_an_error in [
        r#"{"data":{"createNote":null},"errors":[{"message":"no"}]}"#,
        r#"{"error":["no funds"],"result":{}}"#,
        r#"{"errcode":40001,"errmsg":"no"}"#,
        r#"{"Fault":{"Error":[{"Message":"no"}]}}"#,
        r#"{"error":"no such sku"}"#,
        r#"{"data":null,"errors":[{"message":"no"}]}"#,
        r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"no"}}"#,
    ] {
        assert_eq!(code(json!({}), only_an_error), Some(Code::Rejected), "{only_an_error}");
    }
    for result in [
        r#"{"ok":true}"#,
        r#"{"errcode":0,"errmsg":"ok"}"#,
        r#"{"error":[],"result":{}}"#,
        r#"{"errors":[{"line":3}]}"#,
        r#"{"data":{"a":1},"errors":[{"message":"no b"}]}"#,
        r#"{"status":"failed","error":"timed out"}"#,
        r#"{"error":0,"message":"done"}"#,
        r#"{"error":"none"}"#,
        r#"{"error":{"code":"ok","message":""}}"#,
        r#"{"id":1,"success":false,"error":"timed out"}"#,
        r#"{"ok":false,"checks":[]}"#,
        "[false]",
    ] {
        assert_eq!(code(json!({}), result), None, "{result}");
    }
    assert_eq!(code(json!({"result": {"failure": "never"}}), r#"{"ok":false,"error":"x"}"#), None);

    let rule = json!({"result": {"failure": {"when": {"field": "meta.rc", "equals": 7, "message": "meta.why"}}}});
    assert_eq!(code(rule.clone(), r#"{"meta":{"rc":0}}"#), None);
    let failure =
        failure(&operation(rule), &reply(200, &[], r#"{"meta":{"rc":7,"why":"Closed"}}"#));
    assert_eq!(failure.unwrap().message, "The API answered 200 but reported a failure: Closed.");
}
