//! Tests against loopback APIs that answer from a script.

use std::io::Write;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::*;
use crate::request::{Uploads, encode};
use crate::{Code, Request};

/// Gives each request the next answer, and the last from then on. An empty one hangs up.
struct Api {
    url: String,
    seen: Arc<Mutex<Vec<String>>>,
}

impl Api {
    async fn start(answers: &[Vec<u8>]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let api = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (answers, seen) = (answers.to_vec(), api.seen.clone());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(BufReader::new(stream), answers.clone(), seen.clone()));
            }
        });
        api
    }

    fn seen(&self) -> Vec<String> {
        self.seen.lock().unwrap().clone()
    }
}

async fn converse(
    mut stream: BufReader<TcpStream>,
    answers: Vec<Vec<u8>>,
    seen: Arc<Mutex<Vec<String>>>,
) -> Option<()> {
    loop {
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            stream.read_line(&mut request).await.ok().filter(|&read| read > 0)?;
        }
        let length =
            request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        (&mut stream).take(length.unwrap_or(0)).read_to_string(&mut request).await.ok()?;
        let answer = {
            let mut seen = seen.lock().unwrap();
            seen.push(request);
            answers.get(seen.len() - 1).or(answers.last())?
        };
        stream.write_all(answer).await.ok().filter(|()| !answer.is_empty())?;
    }
}

fn answer(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
    let head =
        format!("HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

fn ok() -> Vec<u8> {
    answer(200, &[], "{}")
}

fn token(name: &str, life: u32) -> Vec<u8> {
    answer(
        200,
        &[],
        json!({"access_token": name, "expires_in": life, "refresh_token": format!("after-{name}")})
            .to_string(),
    )
}

impl Default for Options {
    fn default() -> Self {
        let timeout = Duration::from_secs(30);
        Self {
            base_url: None,
            timeout,
            ca_file: None,
            proxy: None,
            max_reply_bytes: 16 << 20,
            login_words: None,
            read_only: false,
        }
    }
}

fn build(server: Value, options: Options, variables: &[(&str, &str)]) -> Result<Upstream, String> {
    let key = |name: &str, place: &str| json!({"name": name, "kind": "key", "env": name.to_uppercase(), "place": place, "wire_name": name});
    let service = json!({"name": "shop", "env_prefix": "SHOP", "server": server,
        "headers": {"x-version": {"value": "2030-01-01"}, "x-otp": {"env": "OTP"}},
        "credentials": [
            {"name": "bearer", "kind": "key", "env": "TOKEN", "place": "header", "wire_name": "Authorization", "prefix": "Bearer "},
            {"name": "basic", "kind": "basic", "username_env": "USER", "password_env": "PASSWORD"},
            key("key", "query"), key("sid", "cookie"), key("field", "body"),
            {"name": "oauth", "kind": "oauth2", "token_env": "ACCESS", "token_url_env": "TOKEN_URL",
                "client_id_env": "ID", "client_secret_env": "SECRET", "refresh_token_env": "REFRESH"},
        ],
    });
    let environment = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let unusable = Store::new(Some("none://"));
    Upstream::with_environment(
        &serde_json::from_value(service).unwrap(),
        options,
        unusable,
        Environment(environment),
    )
}

fn upstream(api: &Api, variables: &[(&str, &str)]) -> Upstream {
    build(json!({"url": api.url}), Options::default(), variables).unwrap()
}

fn operation(effect: &str) -> Operation {
    let ways: [&[&str]; 6] =
        [&[], &["key", "sid"], &["bearer"], &["basic"], &["field"], &["oauth"]];
    let security = ways.map(|way| {
        way.iter().map(|name| json!({"credential": name, "scopes": ["a", "b"]})).collect::<Vec<_>>()
    });
    let endpoint = if effect == "read" { "GET /things" } else { "POST /things" };
    serde_json::from_value(json!({"endpoint": endpoint, "effect": effect, "security": security}))
        .unwrap()
}

async fn send_as(upstream: &Upstream, operation: &Operation, caller: &Caller) -> Delivery {
    let encoded = encode(operation, &Request::default(), &Uploads::default()).unwrap();
    let is_repeatable = operation.effect == crate::Effect::Read || operation.repeats.convergent;
    upstream
        .send(operation, &encoded, caller, Sending { key: Some("key-1".into()), is_repeatable })
        .await
}

async fn send(upstream: &Upstream, effect: &str) -> Delivery {
    send_as(upstream, &operation(effect), &Caller::default()).await
}

fn kind(delivery: &Delivery) -> &'static str {
    match delivery {
        Delivery::Done(_) => "done",
        Delivery::Refused { .. } => "refused",
        Delivery::NotSent(_) => "not sent",
        Delivery::Unclear(_) => "unclear",
    }
}

fn failure(delivery: Delivery) -> Failure {
    match delivery {
        Delivery::Refused { failure, .. }
        | Delivery::NotSent(failure)
        | Delivery::Unclear(failure) => failure,
        Delivery::Done(reply) => panic!("{reply:?}"),
    }
}

#[tokio::test]
async fn a_write_is_sent_once_whatever_comes_back() {
    let cases = [
        (answer(201, &[], ""), "done"),
        (answer(303, &["location: /things/1"], ""), "done"),
        (answer(304, &[], ""), "refused"),
        (answer(422, &[], ""), "refused"),
        (answer(429, &["retry-after: 0"], ""), "refused"),
        (answer(200, &[], r#"{"ok":false}"#), "refused"),
        (answer(200, &[], r#"{"ok":false,"error":"invalid_name"}"#), "refused"),
        (answer(200, &[], r#"{"ok":false,"error":"internal_error"}"#), "unclear"),
        (answer(200, &[], r#"{"success":false,"code":503}"#), "unclear"),
        (answer(200, &[], r#"{"jsonrpc":"2.0","error":{"code":-32603}}"#), "unclear"),
        (answer(307, &["location: http://127.0.0.1:9/things"], ""), "refused"),
        (answer(303, &["location: /users/sign_in?to=things"], ""), "unclear"),
        (answer(302, &["location: /things/1"], ""), "unclear"),
        (answer(503, &[], ""), "unclear"),
        (Vec::new(), "unclear"),
        (b"nonsense\r\n\r\n".to_vec(), "unclear"),
    ];
    for (answer, expected) in cases {
        // The first write leaves a pooled connection, on which clients are tempted to resend.
        let api = Api::start(&[ok(), answer, ok()]).await;
        let upstream = upstream(&api, &[]);
        send(&upstream, "create").await;
        assert_eq!((kind(&send(&upstream, "create").await), api.seen().len()), (expected, 2));
    }
}

#[tokio::test]
async fn a_write_follows_a_307_or_308_whole_within_its_origin() {
    let hop = |status, to: &str| answer(status, &[&format!("location: {to}")], "");
    let api = Api::start(&[hop(307, "/things/"), hop(308, "/v2/things"), ok()]).await;
    assert_eq!(kind(&send(&upstream(&api, &[("FIELD", "f")]), "create").await), "done");
    let last = &api.seen()[2];
    assert!(last.starts_with("POST /v2/things ") && last.ends_with("field=f"), "{last}");
}

#[tokio::test]
async fn a_declared_redirect_is_a_success_that_names_its_place() {
    let api = Api::start(&[answer(302, &["location: /things/1"], "<p>Found</p>")]).await;
    let mut create = operation("create");
    create.result.redirects = vec![302];
    let delivery = send_as(&upstream(&api, &[]), &create, &Caller::default()).await;
    let Delivery::Done(reply) = delivery else { panic!("{delivery:?}") };
    assert_eq!((reply.header("location"), reply.body.len()), (Some("/things/1"), 0));
}

#[tokio::test]
async fn no_refusal_settles_an_unclear_attempt_before_it() {
    let mut put = operation("update");
    put.repeats.convergent = true;
    for status in [409, 412, 422] {
        let api = Api::start(&[Vec::new(), answer(status, &[], "")]).await;
        assert_eq!(kind(&send_as(&upstream(&api, &[]), &put, &Caller::default()).await), "unclear");
    }
}

#[tokio::test]
async fn only_a_connection_that_never_opened_counts_as_not_sent() {
    // Bound but not listening, so that no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let server = json!({"url": format!("http://{}", socket.local_addr().unwrap())});
    assert_eq!(
        kind(&send(&build(server.clone(), Options::default(), &[]).unwrap(), "create").await),
        "not sent"
    );

    let _silent = socket.listen(1).unwrap();
    let options = Options { timeout: Duration::from_secs(2), ..Options::default() };
    assert_eq!(kind(&send(&build(server, options, &[]).unwrap(), "create").await), "unclear");
}

#[tokio::test]
async fn reads_and_convergent_actions_are_retried_briefly() {
    let mut convergent = operation("delete");
    convergent.repeats.convergent = true;
    for operation in [operation("read"), convergent] {
        let api = Api::start(&[Vec::new(), answer(429, &["retry-after: 0"], ""), ok()]).await;
        let delivery = send_as(&upstream(&api, &[]), &operation, &Caller::default()).await;
        assert_eq!((kind(&delivery), api.seen().len()), ("done", 3));
    }
    for (answer, requests) in [
        (answer(502, &[], ""), 3),
        (answer(503, &["retry-after: 60"], ""), 1),
        (answer(404, &[], ""), 1),
    ] {
        let api = Api::start(&[answer]).await;
        failure(send(&upstream(&api, &[]), "read").await);
        assert_eq!(api.seen().len(), requests);
    }
}

#[tokio::test]
async fn the_first_alternative_that_is_fully_set_is_sent() {
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("KEY", "k&1"), ("SID", "s=="), ("TOKEN", "t")], "POST /things?key=k%261 "),
        (&[("KEY", "k"), ("SID", "s==")], "cookie: sid=s==\r\n"),
        (&[("KEY", "k"), ("TOKEN", "t\n")], "authorization: Bearer t\r\n"),
        (&[("TOKEN", "token t")], "authorization: token t\r\n"),
        (&[("TOKEN", ""), ("USER", "u"), ("PASSWORD", "")], "authorization: Basic dTo=\r\n"),
        (&[("FIELD", "f")], "\r\n\r\nfield=f"),
        (&[("SHOP_HEADERS", "X-A: 1\nX-Version: 2")], "x-version: 2\r\nx-a: 1\r\n"),
    ];
    for (variables, expected) in cases {
        let api = Api::start(&[ok()]).await;
        send(&upstream(&api, variables), "create").await;
        assert!(api.seen()[0].contains(expected), "{:?}", api.seen());
    }
}

#[tokio::test]
async fn a_callers_token_and_an_idempotency_key_go_in_their_places() {
    let api = Api::start(&[ok()]).await;
    let mut operation = operation("create");
    operation.repeats = serde_json::from_value(
        json!({"idempotency_key": {"place": "header", "name": "Idempotency-Key"}}),
    )
    .unwrap();
    let caller = Caller { api_token: Some("mine".into()), ..Caller::default() };
    send_as(&upstream(&api, &[("KEY", "k"), ("SID", "s")]), &operation, &caller).await;
    let request = &api.seen()[0];
    assert!(request.starts_with("POST /things ") && !request.contains("sid"));
    assert!(
        request.contains("authorization: Bearer mine\r\n")
            && request.contains("idempotency-key: key-1\r\n")
    );
}

#[tokio::test]
async fn a_401_names_the_variables() {
    let api = Api::start(&[answer(401, &[], "")]).await;
    let unset = failure(send(&upstream(&api, &[]), "read").await);
    assert!(unset.message.contains("must set TOKEN, or USER and PASSWORD"), "{unset}");
    assert!(!api.seen()[0].contains("authorization"));
    let wrong = failure(send(&upstream(&api, &[("TOKEN", "t")]), "read").await);
    assert!(
        wrong.code == Code::Unauthenticated && wrong.message.contains("must check TOKEN"),
        "{wrong}"
    );
}

#[tokio::test]
async fn a_refusal_says_if_the_spec_asks_for_no_credential() {
    for status in [401, 403] {
        let api = Api::start(&[answer(status, &[], "")]).await;
        let open = Operation { security: Vec::new(), ..operation("read") };
        let upstream = upstream(&api, &[("TOKEN", "t")]);
        let message = failure(send_as(&upstream, &open, &Caller::default()).await).message;
        assert!(message.contains("asks for no credential"), "{message}");
    }
}

#[tokio::test]
async fn echoed_secrets_are_masked() {
    let echo = r#"{"message":"s3/cret+1 s3\/cret+1 s3%2Fcret%2B1 other-secret 2030-01-01"}"#;
    let api =
        Api::start(&[answer(200, &["link: </?key=s3%2Fcret%2B1>"], echo), answer(400, &[], echo)])
            .await;
    let upstream =
        upstream(&api, &[("TOKEN", "s3/cret+1"), ("SHOP_HEADERS", r#"{"X-Odd":"other-secret"}"#)]);
    let encoded = encode(&operation("read"), &Request::default(), &Uploads::default()).unwrap();
    let preview = upstream.preview(&operation("read"), encoded, &Caller::default());
    let all = [
        format!("{:?}", send(&upstream, "read").await),
        format!("{:?}", send(&upstream, "read").await),
        format!("{preview:?}"),
    ];
    for said in all {
        assert!(
            !said.contains("cret") && said.contains("REDACTED") && said.contains("2030-01-01"),
            "{said}"
        );
    }
}

#[tokio::test]
async fn each_part_of_a_credential_is_masked_alone() {
    let echo = r#"["first-secret", "s:second-secret", "third-secret", "ann-1990", 1234567]"#;
    let api = Api::start(&[answer(200, &[], echo)]).await;
    let cookies = "Cookie: a=first-secret; user=ann-1990; n=1234567; b=s%3Asecond-secret";
    let variables = [("SHOP_HEADERS", cookies), ("TOKEN", r#"Token token="third-secret", v=2"#)];
    let Delivery::Done(reply) = send(&upstream(&api, &variables), "read").await else { panic!() };
    assert_eq!(reply.body, r#"["REDACTED", "REDACTED", "REDACTED", "ann-1990", 1234567]"#);
}

#[tokio::test]
async fn a_read_follows_redirects_and_credentials_stay_at_their_origin() {
    let other = Api::start(&[ok()]).await;
    let away = |query: &str| answer(302, &[&format!("location: {}/file{query}", other.url)], "");
    let api =
        Api::start(&[answer(301, &["location: /moved"], ""), away(""), away("?key=secret-key")])
            .await;
    let upstream =
        upstream(&api, &[("KEY", "secret-key"), ("SID", "secret-sid"), ("OTP", "secret-otp")]);

    assert_eq!(kind(&send(&upstream, "read").await), "done");
    assert!(
        api.seen()[1].starts_with("GET /moved?key=secret-key ")
            && api.seen()[1].contains("secret-sid")
    );
    assert!(failure(send(&upstream, "read").await).message.contains("not followed"));
    assert!(other.seen().len() == 1 && !other.seen()[0].contains("secret"), "{:?}", other.seen());

    let circle = Api::start(&[answer(302, &["location: /things"], "")]).await;
    assert!(
        failure(send(&self::upstream(&circle, &[]), "read").await).message.contains("more than 10")
    );
}

#[tokio::test]
async fn a_reply_past_the_limit_is_refused_but_a_write_still_succeeded() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        answer(200, &["content-encoding: gzip"], encoder.finish().unwrap())
    };
    let large = vec![b' '; 200_000];
    let api = Api::start(&[
        gzip(b"[1]"),
        gzip(&large),
        answer(200, &[], &large),
        gzip(&large),
        answer(307, &[], &large),
    ])
    .await;
    let options = Options { max_reply_bytes: 100_000, ..Options::default() };
    let upstream = build(json!({"url": api.url}), options, &[]).unwrap();
    assert!(matches!(send(&upstream, "read").await, Delivery::Done(reply) if reply.body == "[1]"));
    for _ in 0..2 {
        assert!(failure(send(&upstream, "read").await).message.contains("100000 bytes"));
    }
    assert_eq!(kind(&send(&upstream, "create").await), "done");
    assert_eq!(kind(&send(&upstream, "create").await), "refused");
}

#[tokio::test]
async fn calls_at_the_same_time_share_one_token_and_a_dead_one_is_replaced() {
    let issuer =
        Api::start(&[answer(401, &[], ""), token("token-1", 3600), token("token-2", 3600)]).await;
    let mut answers = vec![ok(); 8];
    answers.extend([answer(401, &[], ""), ok()]);
    let api = Api::start(&answers).await;
    let upstream =
        upstream(&api, &[("TOKEN_URL", &issuer.url), ("ID", "id"), ("SECRET", "secret-1")]);

    join_all((0..8).map(|_| send(&upstream, "read"))).await;
    let asked = issuer.seen();
    assert!(asked.len() == 2 && asked[0].contains("authorization: Basic aWQ6c2VjcmV0LTE="));
    assert!(
        asked[1].ends_with(
            "grant_type=client_credentials&scope=a+b&client_id=id&client_secret=secret-1"
        )
    );
    assert!(api.seen().iter().all(|request| request.contains("Bearer token-1")));

    assert!(failure(send(&upstream, "create").await).code.is_retryable());
    assert_eq!(kind(&send(&upstream, "create").await), "done");
    assert!(api.seen()[9].contains("Bearer token-2"));
}

#[tokio::test]
async fn a_refresh_token_is_rotated_and_its_refusal_sends_nothing() {
    let refusal =
        answer(400, &[], r#"{"error":"invalid_grant","error_description":"after-token-2"}"#);
    let issuer = Api::start(&[token("token-1", 0), token("token-2", 0), refusal]).await;
    let api = Api::start(&[ok()]).await;
    let upstream =
        upstream(&api, &[("TOKEN_URL", &issuer.url), ("ID", "id"), ("REFRESH", "refresh-0")]);
    for _ in 0..2 {
        assert_eq!(kind(&send(&upstream, "create").await), "done");
    }
    assert!(issuer.seen()[1].contains("refresh_token=after-token-1"));
    let Delivery::NotSent(failure) = send(&upstream, "create").await else { panic!() };
    assert!(
        failure.message.contains("invalid_grant; REDACTED") && failure.message.contains("REFRESH"),
        "{failure}"
    );
    assert_eq!(api.seen().len(), 2);
}

#[tokio::test]
async fn a_rotated_refresh_token_outlives_the_call_that_fetched_it() {
    let issuer = Api::start(&[token("token-1", 0), token("token-2", 0)]).await;
    let api = Api::start(&[ok()]).await;
    let upstream = upstream(&api, &[("TOKEN_URL", &issuer.url), ("REFRESH", "refresh-0")]);
    let spent = async {
        while issuer.seen().is_empty() {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        biased;
        () = spent => {}
        delivery = send(&upstream, "read") => panic!("not cancelled: {delivery:?}"),
    }
    assert_eq!(kind(&send(&upstream, "read").await), "done");
    assert!(issuer.seen()[1].contains("refresh_token=after-token-1"));
}

#[test]
fn the_account_follows_the_key_or_the_client() {
    let account = |variables: &[(&str, &str)]| {
        build(json!(null), Options::default(), variables).unwrap().account().to_owned()
    };
    let client = |id, secret| account(&[("TOKEN_URL", "/token"), ("ID", id), ("SECRET", secret)]);
    assert_ne!(account(&[("TOKEN", "a")]), account(&[("TOKEN", "b")]));
    assert_ne!(account(&[("ACCESS", "a")]), account(&[("ACCESS", "b")]));
    assert_ne!(client("a", "1"), client("b", "1"));
    assert_eq!(client("a", "1"), client("a", "2"));
}

#[test]
fn the_base_url_comes_from_the_override_or_the_filled_server() {
    let base = |server: Value, own: Value, base_url: Option<&str>| {
        let options = Options { base_url: base_url.map(Into::into), ..Options::default() };
        let mut operation = operation("read");
        operation.server = serde_json::from_value(own).unwrap();
        let upstream = build(server, options, &[("SHOP_SERVER_BASE_PATH", "v2")])?;
        upstream.base_url(&operation).map_err(|failure| failure.message)
    };
    let server = json!({"url": "https://{zone}.example/{basePath}/", "variables": {"zone": "eu", "basePath": "v1"}});
    assert_eq!(base(server.clone(), json!(null), None).unwrap(), "https://eu.example/v2");
    assert_eq!(
        base(server.clone(), json!({"url": "/files"}), None).unwrap(),
        "https://eu.example/files"
    );
    assert_eq!(
        base(server, json!({"url": "https://up.example"}), Some("HTTP://h:80/a/")).unwrap(),
        "http://h/a"
    );
    for server in [json!(null), json!({"url": "/api"}), json!({"url": "https://{zone}.example"})] {
        assert!(base(server, json!(null), None).unwrap_err().contains("--base-url"));
    }
    for bad in ["localhost:3000", "http://u:hunter2@h"] {
        let problem = base(json!(null), json!(null), Some(bad)).unwrap_err();
        assert!(problem.starts_with("--base-url") && !problem.contains("hunter2"));
    }
}
