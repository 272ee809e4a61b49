//! `login`, `logout` and `doctor`, against an issuer whose refresh tokens work once.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use url::Url;

use crate::support::{Answer, Api, Client, Ran, Scratch, Seen, assert_error};

const SPEC: &str = "
openapi: 3.1.0
info: {title: Shop, version: '1'}
components:
  securitySchemes:
    oauth: {type: openIdConnect, openIdConnectUrl: /.well-known/openid-configuration}
paths:
  /items:
    get: {security: [{oauth: [items]}, {oauth: [items.readonly]}]}
    post: {security: [{oauth: [items]}]}
  /me: {get: {security: [{oauth: ['read:me', 'write:me']}]}}
";

const MAP: &str = "
version: 1
spec: spec.yaml
tools:
  read_items: {actions: {list: GET /items}}
  write_items: {actions: {create: POST /items}}
on_demand: {me: GET /me}
";

#[derive(Default)]
struct Issuer {
    /// Counts the tokens issued. Only the last of each kind works.
    serial: u32,
    person: String,
    polls: u32,
    is_access_revoked: bool,
}

impl Issuer {
    fn answer(&mut self, seen: &Seen) -> Answer {
        let form: BTreeMap<String, String> =
            url::form_urlencoded::parse(&seen.body).into_owned().collect();
        let has = |name: &str, value: &str| form.get(name).is_some_and(|it| it == value);
        let bearer = format!("Bearer access-token-{}", self.serial);
        let is_known = seen.header("authorization") == Some(&bearer) && !self.is_access_revoked;
        let (status, body) = match seen.target.as_str() {
            "/.well-known/openid-configuration" => (
                200,
                json!({
                    "issuer": "shop", "authorization_endpoint": "/authorize", "token_endpoint": "/token",
                    "userinfo_endpoint": "/userinfo", "device_authorization_endpoint": "/device",
                }),
            ),
            "/device" => (
                200,
                json!({
                    "device_code": "d", "user_code": "WXYZ", "verification_uri": "https://shop.example/device",
                    "expires_in": 60, "interval": 0,
                }),
            ),
            "/token" if has("device_code", "d") && self.polls == 0 => {
                self.polls += 1;
                (200, json!({"error": "authorization_pending"}))
            }
            "/token"
                if has("code", "good") && form.contains_key("code_verifier")
                    || has("device_code", "d")
                    || has("refresh_token", &format!("refresh-token-{}", self.serial)) =>
            {
                (self.serial, self.is_access_revoked) = (self.serial + 1, false);
                let [access, refresh] =
                    ["access", "refresh"].map(|it| format!("{it}-token-{}", self.serial));
                (
                    200,
                    json!({"access_token": access, "refresh_token": refresh, "expires_in": "3600"}),
                )
            }
            "/token" => (400, json!({"error": "invalid_grant"})),
            _ if !is_known => (401, json!({"message": "who are you?"})),
            "/userinfo" => (200, json!({"sub": self.person})),
            _ => (200, json!({"id": 1, "echo": bearer})),
        };
        Answer::json(status, &body)
    }
}

struct Shop {
    scratch: Scratch,
    api: Api,
    issuer: Arc<Mutex<Issuer>>,
}

impl Shop {
    fn new() -> Self {
        let (scratch, issuer) = (Scratch::new(), Arc::<Mutex<Issuer>>::default());
        scratch.write("spec.yaml", SPEC).write("toolfold.yaml", MAP);
        let shared = issuer.clone();
        Self { scratch, issuer, api: Api::start(move |it| Some(shared.lock().unwrap().answer(it))) }
    }

    fn command(&self, verb: &str, flags: &str) -> Command {
        self.scratch.command(&format!("{verb} toolfold.yaml --base-url {} {flags}", self.api.url))
    }

    fn host(&self) -> Client {
        self.scratch.serve("toolfold.yaml", &self.api.url)
    }

    /// Plays the browser, which brings `answer` with STATE filled in. Returns what was asked for.
    fn log_in(&self, flags: &str, answer: &str, status: i32) -> (BTreeMap<String, String>, Ran) {
        let flags =
            format!("{flags} --no-keyring --no-browser --redirect-uri http://127.0.0.1:0/back");
        let mut login = self.command("login", &flags).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Url::parse(line.strip_prefix("  ")?).ok()).unwrap();
        let asked: BTreeMap<String, String> = address.query_pairs().into_owned().collect();
        let back = Url::parse(&asked["redirect_uri"]).unwrap().socket_addrs(|| None).unwrap();
        let _unused = TcpStream::connect(&*back).unwrap();
        for target in
            ["/favicon.ico".into(), format!("/back?{}", answer.replace("STATE", &asked["state"]))]
        {
            let mut browser = TcpStream::connect(&*back).unwrap();
            write!(browser, "GET {target} HTTP/1.1\r\nhost: x\r\n\r\n").unwrap();
            browser.read_to_end(&mut Vec::new()).unwrap();
        }
        let stderr = lines.collect::<Vec<_>>().join("\n");
        assert_eq!(login.wait().unwrap().code(), Some(status), "{stderr}");
        (asked, Ran { stdout: String::new(), stderr })
    }

    fn log_in_as(&self, person: &str) {
        self.issuer.lock().unwrap().person = person.into();
        self.log_in("--client-id app", "code=good&state=STATE", 0);
    }

    fn paste(&self, flags: &str, input: impl AsRef<[u8]>, status: i32) -> Ran {
        let file = std::fs::File::open(self.scratch.write("input", input).path("input")).unwrap();
        Ran::from(self.command("login", &format!("--no-keyring {flags}")).stdin(file), status)
    }
}

fn list(host: &mut Client) -> Value {
    host.call("read_items", json!({}))
}

#[test]
fn a_running_server_names_the_command_and_follows_a_login_and_a_logout() {
    let shop = Shop::new();
    let mut host = shop.host();
    let command = format!("toolfold.yaml --base-url {}`", shop.api.url);
    assert_error(&list(&mut host), "unauthenticated", &["`toolfold login ", &command]);
    shop.log_in_as("ann");
    assert_eq!(list(&mut host)["data"], json!({"id": 1, "echo": "Bearer REDACTED"}));
    #[cfg(unix)]
    for file in std::fs::read_dir(shop.scratch.path("logins")).unwrap() {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(file.unwrap().metadata().unwrap().mode() & 0o777, 0o600);
    }
    Ran::from(&mut shop.command("logout", ""), 0).says(&["Forgot"]);
    assert_error(&list(&mut host), "unauthenticated", &["No credential"]);
}

#[test]
fn the_scopes_are_those_of_the_surface_or_of_its_reads() {
    let shop = Shop::new();
    for (flags, scopes) in [
        ("", "items read:me write:me openid"),
        ("--read-only", "items.readonly read:me openid"),
        ("--scope mine", "mine openid"),
    ] {
        let (asked, _) =
            shop.log_in(&format!("--client-id app {flags}"), "code=good&state=STATE", 0);
        assert_eq!((&*asked["scope"], &*asked["code_challenge_method"]), (scopes, "S256"));
    }
}

#[test]
fn servers_and_restarts_share_one_grant() {
    let shop = Shop::new();
    shop.log_in_as("ann");
    let mut hosts = [shop.host(), shop.host(), shop.host()];
    for round in 1..=3 {
        std::thread::scope(|scope| {
            for host in &mut hosts {
                scope.spawn(|| assert_eq!(list(host)["data"]["id"], 1));
            }
        });
        let mut issuer = shop.issuer.lock().unwrap();
        assert_eq!(issuer.serial, round);
        issuer.is_access_revoked = true;
        hosts[0] = shop.host();
    }
    shop.issuer.lock().unwrap().serial = 99;
    assert_error(&list(&mut hosts[1]), "unauthenticated", &["invalid_grant", "sign in again"]);
    // The command that the error names needs no flags.
    shop.log_in("", "code=good&state=STATE", 0);
    assert_eq!(list(&mut hosts[1])["data"]["id"], 1);
}

#[test]
fn the_ledger_knows_an_account_whatever_its_token() {
    let shop = Shop::new();
    let mut host = shop.host();
    for (person, is_replayed) in [("ann", false), ("ann", true), ("bob", false)] {
        shop.log_in_as(person);
        let answer = host.call("write_items", json!({}));
        assert_eq!((&answer["data"]["id"], answer["replayed"] == true), (&json!(1), is_replayed));
    }
}

#[test]
fn a_login_that_goes_wrong_says_why_and_keeps_the_last() {
    let shop = Shop::new();
    Ran::from(&mut shop.command("login", ""), 2).says(&["--client-id", "/callback", "--paste"]);
    shop.log_in_as("ann");
    for (answer, said) in [
        ("code=good&state=forged", "wrong `state`"),
        ("code=good&state=STATE&iss=other", "another issuer"),
        ("error=access_denied&error_description=No%1b&state=STATE", "refused (access_denied: No )"),
        ("code=spent&state=STATE", "invalid_grant"),
    ] {
        shop.log_in("", answer, 2).1.says(&[said]);
    }
    let busy = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!("--redirect-uri http://{}/back", busy.local_addr().unwrap());
    Ran::from(&mut shop.command("login", &flags), 2).says(&["another program is using it"]);
    assert_eq!(list(&mut shop.host())["data"]["id"], 1);

    shop.scratch.edit("spec.yaml", "Url: /", "Url: http://shop.invalid/");
    Ran::from(&mut shop.command("login", ""), 2).says(&["is not HTTPS"]);
}

#[test]
fn the_device_flow_polls_until_consent_is_given() {
    let shop = Shop::new();
    Ran::from(&mut shop.command("login", "--client-id app --device --no-keyring"), 0)
        .says(&["WXYZ"]);
    assert_eq!(list(&mut shop.host())["data"]["id"], 1);
}

#[test]
fn a_pasted_key_goes_to_its_origin_alone_and_gives_way_to_a_variable() {
    let (shop, other) = (Shop::new(), Api::always(200, json!({})));
    let sent = |api: &Api| api.seen().last().unwrap().header("authorization").map(String::from);
    shop.paste("--paste", "\r\n", 2).says(&["left empty"]);
    shop.paste("--paste", "\u{feff} access-token-0\r\n", 0);
    assert_eq!(list(&mut shop.host())["data"]["id"], 1);

    list(&mut shop.scratch.serve("toolfold.yaml", &other.url));
    assert_eq!(sent(&other), None);
    let mut server = shop.scratch.server("toolfold.yaml", &shop.api.url);
    list(&mut Client::start(server.env("SHOP_TOKEN", "mine")));
    assert_eq!(sent(&shop.api).as_deref(), Some("Bearer mine"));

    let servers = format!("servers: [{{url: '{}'}}]\npaths:", shop.api.url);
    shop.scratch.edit("spec.yaml", "paths:", &servers);
    shop.scratch.edit(
        "spec.yaml",
        "  /me: {",
        &format!("  /me: {{servers: [{{url: '{}'}}], ", other.url),
    );
    shop.scratch.run("call toolfold.yaml call_read action=me --state state.db", 0);
    assert_eq!((other.seen().len(), sent(&other)), (2, None));
}

#[test]
fn a_damaged_login_stops_calls_and_shows_none_of_itself() {
    let shop = Shop::new();
    shop.paste("--paste", "access-token-0", 0);
    let files = shop.scratch.snapshot("logins");
    let (name, content) = files.iter().find(|(name, _)| name.ends_with(".json")).unwrap();
    shop.scratch.write(
        &format!("logins/{name}"),
        content.replace("\"grant\": null", "\"grant\": \"sesame\""),
    );
    let answer = list(&mut shop.host());
    assert_error(&answer, "unauthenticated", &["is damaged", "login"]);
    assert!(!answer.to_string().contains("sesame") && shop.api.seen().is_empty());
}

#[test]
fn doctor_makes_one_read_and_names_what_is_wrong() {
    let shop = Shop::new();
    let doctor = |flags, status| Ran::from(&mut shop.command("doctor", flags), status);
    doctor("--state state.db", 1).says(&["WRONG  credentials", "toolfold login"]);
    assert_eq!(Vec::from_iter(shop.api.seen().into_iter().map(|it| it.target)), ["/me"]);

    shop.log_in("--client-id app --read-only", "code=good&state=STATE", 0);
    doctor("--state state.db --read-only", 0).says(&["from the stored login", "GET /me succeeded"]);
    doctor("--state state.db", 1).says(&["WRONG  scope", "lacks items, write:me"]);
    doctor("--state spec.yaml --read-only", 1).says(&["WRONG  state file"]);
    shop.scratch.write(
        "spec.yaml",
        regex::Regex::new(r"oauth: \[.*?\]").unwrap().replace_all(SPEC, "oauth: []").as_ref(),
    );
    assert!(!doctor("--state state.db", 0).stdout.contains("scope"));

    let closed =
        format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    for (url, said) in [
        (Api::always(404, json!({})).url, "WRONG  URL"),
        (Api::start(|_| Some(Answer::new(200, "text/html", "<!DOCTYPE html>"))).url, "a web page"),
        (Api::always(403, json!({})).url, "WRONG  scope"),
        (closed, "WRONG  connection"),
    ] {
        shop.scratch
            .run(&format!("doctor toolfold.yaml --state state.db --base-url {url}"), 1)
            .says(&[said]);
    }
    shop.scratch
        .run("doctor toolfold.yaml --state state.db", 1)
        .says(&["WRONG  URL", "--base-url"]);
}
