//! Who is let in, and which credential the API gets.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ring::hmac;
use ring::signature::{Ed25519KeyPair, KeyPair};

use super::*;

const AUDIENCE: &str = "https://mcp.test/mcp";
const METADATA: &str =
    r#"resource_metadata="https://mcp.test/.well-known/oauth-protected-resource/mcp""#;

/// An authorization server whose keys are known by the byte that they are made from.
struct Issuer {
    api: Api,
    /// While there is none, the issuer is down.
    published: Arc<Mutex<Option<u8>>>,
}

fn key(seed: u8) -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap()
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

impl Issuer {
    fn start() -> Self {
        let published = Arc::new(Mutex::new(Some(1)));
        let current = published.clone();
        let api = Api::start(move |request| {
            let seed = (*current.lock().unwrap())?;
            let url = format!("http://{}", request.header("host")?);
            let body = match request.target.as_str() {
                "/.well-known/oauth-authorization-server" => {
                    json!({"issuer": url, "jwks_uri": format!("{url}/keys"), "token_endpoint": format!("{url}/token")})
                }
                "/keys" => json!({"keys": [
                    {"kty": "unheard of"},
                    {"kty": "oct", "kid": "1", "k": BASE64.encode([7; 32])},
                    {"kty": "OKP", "crv": "Ed25519", "kid": seed.to_string(), "x": BASE64.encode(key(seed).public_key())},
                ]}),
                "/token" if seed == 1 => json!({"access_token": "exchanged", "expires_in": 600}),
                _ => return Some(Answer::json(400, &json!({"error": "invalid_grant"}))),
            };
            Some(Answer::json(200, &body))
        });
        Self { api, published }
    }

    fn flags(&self) -> String {
        format!("--issuer {} --audience {AUDIENCE} ", self.api.url)
    }

    /// A good token with these claims changed, or removed where they are null.
    fn token(&self, seed: u8, changes: Value) -> String {
        let header = json!({"alg": "EdDSA", "kid": seed.to_string()});
        self.signed(header, changes, |text| key(seed).sign(text).as_ref().to_vec())
    }

    fn signed(&self, header: Value, changes: Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
        let good = json!({"iss": self.api.url, "aud": AUDIENCE, "sub": "ann", "exp": now() + 600});
        let mut claims = good.as_object().unwrap().clone();
        claims.extend(changes.as_object().unwrap().clone());
        claims.retain(|_, value| !value.is_null());
        let text = [header, claims.into()].map(|part| BASE64.encode(part.to_string())).join(".");
        format!("Bearer {text}.{}", BASE64.encode(sign(text.as_bytes())))
    }
}

fn credentials_seen(api: &Api) -> Vec<String> {
    let seen = api.seen();
    seen.iter().map(|request| request.header("authorization").unwrap().into()).collect()
}

#[test]
fn the_challenge_leads_to_the_issuer() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let server = Server::start(&scratch, &api, &issuer.flags());
    let refused = server.read(&[("host", "mcp.test")]);
    assert_eq!(refused.status, 401);
    assert_eq!(refused.header("www-authenticate"), format!("Bearer {METADATA}"));
    for suffix in ["", "/mcp"] {
        let metadata =
            server.get(&format!("/.well-known/oauth-protected-resource{suffix}"), &[]).json();
        assert_eq!(metadata["resource"], AUDIENCE);
        assert_eq!(metadata["authorization_servers"], json!([issuer.api.url]));
    }
}

#[test]
fn a_cognito_access_token_names_its_audience_as_its_client() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let server = Server::start(&scratch, &api, &issuer.flags());
    let token = issuer.token(1, json!({"aud": null, "token_use": "access", "client_id": AUDIENCE}));
    assert_eq!(server.read(&[("authorization", &token)]).status, 200);
}

#[test]
fn a_token_must_be_right_in_every_respect() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let server = Server::start(&scratch, &api, &issuer.flags());
    let wrong_claims = [
        json!({"aud": "https://other.test"}),
        json!({"aud": []}),
        json!({"aud": null}),
        json!({"iss": "https://other.test"}),
        json!({"iss": null}),
        json!({"exp": now() - 2}),
        json!({"exp": 0}),
        json!({"exp": null}),
        json!({"nbf": now() + 600}),
        json!({"sub": null}),
        json!({"cnf": {"jkt": "a key"}}),
        json!({"nonce": "of an ID token"}),
        json!({"aud": null, "client_id": AUDIENCE}),
        json!({"aud": null, "token_use": "access", "client_id": "another app"}),
    ];
    let with_secret = |text: &[u8]| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &[7; 32]), text).as_ref().to_vec()
    };
    let wrong_signatures = [
        issuer.signed(json!({"alg": "none"}), json!({}), |_| Vec::new()),
        issuer.signed(json!({"alg": "HS256", "kid": "1"}), json!({}), with_secret),
        issuer.signed(json!({"alg": "EdDSA", "kid": "1"}), json!({}), |text| {
            key(2).sign(text).as_ref().to_vec()
        }),
        issuer.token(2, json!({})),
        "Bearer nonsense".into(),
    ];
    for token in wrong_claims.map(|claims| issuer.token(1, claims)).iter().chain(&wrong_signatures)
    {
        let refused = server.read(&[("authorization", token)]);
        assert_eq!(refused.status, 401, "{token}");
        assert!(refused.header("www-authenticate").contains(r#"error="invalid_token""#));
    }

    let good = issuer.token(1, json!({"aud": ["https://other.test", AUDIENCE]}));
    assert_eq!(server.read(&[("authorization", &good)]).status, 200);
    assert_eq!(credentials_seen(&api), ["Bearer the-servers-own"]);
}

#[test]
fn keys_are_cached_and_follow_a_rotation() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let server = Server::start(&scratch, &api, &issuer.flags());
    let status = |seed, id: u8| {
        server.read(&[("authorization", &issuer.token(seed, json!({"jti": id})))]).status
    };
    assert_eq!(status(1, 1), 200);
    *issuer.published.lock().unwrap() = Some(2);
    assert_eq!([status(2, 2), status(1, 3)], [200, 401]);
    *issuer.published.lock().unwrap() = None;
    assert_eq!([status(2, 4), status(3, 5), status(2, 6)], [200, 503, 200]);
}

#[test]
fn entries_belong_to_the_subject_and_not_to_the_token() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let server = Server::start(&scratch, &api, &(issuer.flags() + "--tokens tokens.yaml"));
    let tokens = [json!({}), json!({"jti": "renewed"}), json!({"sub": "bob"})]
        .map(|claims| issuer.token(1, claims));
    let is_replayed =
        |token| server.charge(&[("authorization", token)]).envelope()["replayed"] == true;
    assert_eq!(
        [&tokens[0], &tokens[1], &tokens[2], ANN].map(is_replayed),
        [false, true, false, false]
    );
}

#[test]
fn a_missing_scope_is_asked_for() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let rules = "[allow: {scope: read, effect: read}, allow: {scope: write}]";
    scratch.write("policy.yaml", format!("version: 1\ndefault: deny\nrules: {rules}"));
    let server = Server::start(&scratch, &api, &(issuer.flags() + "--policy policy.yaml"));
    let refused =
        server.charge(&[("authorization", &issuer.token(1, json!({"scope": "read profile"})))]);
    assert_eq!(refused.status, 403);
    let challenge = format!(r#"Bearer error="insufficient_scope", scope="read write", {METADATA}"#);
    assert_eq!(refused.header("www-authenticate"), challenge);

    let allowed = server.charge(&[("authorization", &issuer.token(1, json!({"scp": ["write"]})))]);
    assert_eq!(allowed.envelope()["data"]["id"], "c1");
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn static_tokens_follow_their_file_and_fail_closed() {
    let (scratch, api) = (till(), plain_api());
    let server = Server::start(&scratch, &api, "--tokens tokens.yaml");
    let statuses = || [ANN, BOB].map(|token| server.read(&[("authorization", token)]).status);
    assert_eq!(statuses(), [200, 200]);
    scratch.edit("tokens.yaml", "anns-static-token", "anns-second-token");
    eventually(|| statuses() == [401, 200]);
    scratch.edit("tokens.yaml", "token: anns", "anns");
    eventually(|| statuses() == [503, 503]);

    let ran = scratch.run("serve toolfold.yaml --http 0 --tokens tokens.yaml --state state.db", 2);
    ran.says(&["tokens.yaml: line 4"]);
    assert!(!ran.stderr.contains("second-token"), "{}", ran.stderr);
}

#[test]
fn a_header_gives_each_caller_their_own_credential() {
    let (scratch, api) = (till(), plain_api());
    let server = Server::start(&scratch, &api, "--api-token-header x-api-token");
    for token in ["anns-key", "bobs-key", "anns-key"] {
        assert_eq!(server.charge(&[("x-api-token", token)]).status, 200);
    }
    assert_eq!(server.charge(&[]).status, 400);
    assert_eq!(server.charge(&[("authorization", ANN), ("x-api-token", ANN)]).status, 403);
    assert_eq!(credentials_seen(&api), ["Bearer anns-key", "Bearer bobs-key", "Bearer anns-key"]);
    assert_eq!(api.writes(), 2);
    Ran::from(&mut command(&scratch, &api, "--api-token-header Authorization"), 2).says(&["never"]);
}

#[test]
fn an_exchange_gives_each_caller_their_own_credential() {
    let (scratch, api, issuer) = (till(), plain_api(), Issuer::start());
    let mut command = command(&scratch, &api, &(issuer.flags() + "--exchange-audience till"));
    command.env("TOOLFOLD_EXCHANGE_CLIENT_ID", "mcp").env("TOOLFOLD_EXCHANGE_CLIENT_SECRET", "s");
    let (server, token) = (Server::spawn(&mut command), issuer.token(1, json!({})));
    for _ in 0..2 {
        assert_eq!(server.read(&[("authorization", &token)]).status, 200);
    }
    let mut asked = issuer.api.seen();
    asked.retain(|request| request.target == "/token");
    assert_eq!(asked.len(), 1);
    assert_eq!(asked[0].header("authorization"), Some("Basic bWNwOnM="));
    let form = String::from_utf8_lossy(&asked[0].body);
    assert!(
        form.contains(&token.replace("Bearer ", "subject_token="))
            && form.contains("audience=till")
    );

    *issuer.published.lock().unwrap() = Some(2);
    assert_eq!(server.read(&[("authorization", &issuer.token(2, json!({})))]).status, 403);
    assert_eq!(credentials_seen(&api), ["Bearer exchanged"; 2]);
}

#[test]
fn without_tokens_entries_belong_to_the_api_account() {
    let (scratch, api) = (till(), plain_api());
    let is_replayed = |account| {
        let mut command = super::command(&scratch, &api, "");
        let server = Server::spawn(command.env("TILL_HEADERS", format!("X-Account: {account}")));
        server.charge(&[]).envelope()["replayed"] == true
    };
    assert_eq!(["a", "b", "a"].map(is_replayed), [false, false, true]);
}
