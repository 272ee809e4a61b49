//! Hosts and origins, limits, sessions, probes and shutdown.

use super::*;
use crate::writes::held_api;

impl Server {
    fn open_session(&self, token: &str) -> String {
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        let response = Response::from(self.post(&[("authorization", token)], "initialize", hello));
        let session = response.header("mcp-session-id");
        let headers = [("authorization", token), ("mcp-session-id", session)];
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string();
        assert_eq!(Response::from(self.begin("POST /mcp", &headers, &ready)).status, 202);
        session.into()
    }

    fn charge_in(&self, session: &str, token: &str) -> Response {
        let headers = [
            ("authorization", token),
            ("mcp-session-id", session),
            ("mcp-protocol-version", "2025-11-25"),
        ];
        let call = json!({"name": "write_till", "arguments": {"action": "charge", "amount": 5}});
        self.post(&headers, "tools/call", call).into()
    }
}

#[test]
fn it_does_not_listen_beyond_loopback_for_anyone() {
    let ran = till().run("serve toolfold.yaml --http 0.0.0.0:0 --state state.db", 2);
    ran.says(&["--issuer", "--tokens", "--allow-unauthenticated"]);
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let (scratch, api) = (till(), plain_api());
    let server =
        Server::start(&scratch, &api, "--allow-host *.team.test --allow-origin https://app.test");
    for (header, status) in [
        (("host", "localhost:1"), 200),
        (("host", "MCP.team.test"), 200),
        (("host", "other.test"), 403),
        (("host", "other.test@localhost"), 403),
        (("origin", "http://localhost:3000"), 200),
        (("origin", "https://app.test"), 200),
        (("origin", "https://app.test:8443"), 403),
        (("origin", "null"), 403),
    ] {
        assert_eq!(server.read(&[header]).status, status, "{header:?}");
    }
    assert_eq!(api.seen().len(), 4);

    let preflight =
        |origin| Response::from(server.begin("OPTIONS /mcp", &[("origin", origin)], ""));
    for (origin, allowed) in
        [("https://app.test", "https://app.test"), ("http://localhost:3000", "")]
    {
        assert_eq!(preflight(origin).header("access-control-allow-origin"), allowed);
    }
}

#[test]
fn size_and_rate_are_limited_for_each_caller() {
    let (scratch, api) = (till(), plain_api());
    let server =
        Server::start(&scratch, &api, "--tokens tokens.yaml --rate-limit 1 --max-body-bytes 500");
    let large = server.begin("POST /mcp", &[("authorization", ANN)], &" ".repeat(501));
    assert_eq!(Response::from(large).status, 413);

    let limited = server.read(&[("authorization", ANN)]);
    assert_eq!(limited.status, 429);
    assert!((1..=60).contains(&limited.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(server.read(&[("authorization", BOB)]).status, 200);
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn a_write_keeps_its_slot_and_its_outcome_when_the_client_leaves() {
    let (scratch, (api, release)) = (till(), held_api());
    let server = Server::start(&scratch, &api, "--max-concurrency 1");
    let call = server.begin_charge(&[]);
    eventually(|| api.seen().len() == 1);
    assert_eq!(server.read(&[]).status, 503);
    assert_eq!(server.get("/healthz", &[]).status, 200);

    drop((call, release));
    let mut retry = None;
    eventually(|| retry.insert(server.charge(&[])).status == 200);
    assert_eq!(retry.unwrap().envelope()["replayed"], true);
    assert_eq!(api.writes(), 1);
}

#[cfg(unix)]
#[test]
fn a_shutdown_lets_a_write_finish() {
    let (scratch, (api, release)) = (till(), held_api());
    let mut server = Server::start(&scratch, &api, "");
    let call = server.begin_charge(&[]);
    eventually(|| api.seen().len() == 1);
    Ran::from(Command::new("sh").args(["-c", &format!("kill {}", server.child.id())]), 0);
    eventually(|| TcpStream::connect(&server.address).is_err());

    drop(release);
    assert_eq!(Response::from(call).envelope(), json!({"data": {"id": "c1"}}));
    assert!(server.child.wait().unwrap().success());
    scratch.run("ledger --state state.db", 0).says(&["done"]);
}

#[test]
fn a_session_is_its_callers_and_any_replica_can_serve_it() {
    let (scratch, api) = (till(), plain_api());
    let [first, second] = [(); 2].map(|()| Server::start(&scratch, &api, "--tokens tokens.yaml"));
    let session = first.open_session(ANN);
    assert_eq!(first.charge_in(&session, BOB).status, 404);
    assert_eq!(first.charge_in("invented", ANN).status, 404);
    assert_eq!(first.charge_in(&session, ANN).envelope(), json!({"data": {"id": "c1"}}));
    assert_eq!(second.charge_in(&session, ANN).envelope()["replayed"], true);
    assert_eq!(api.writes(), 1);
}

#[test]
fn too_many_sessions_cost_whoever_has_most() {
    let (scratch, api) = (till(), plain_api());
    let server = Server::start(&scratch, &api, "--tokens tokens.yaml --max-sessions 3");
    let sessions = [ANN, BOB, BOB, BOB].map(|token| (server.open_session(token), token));
    let statuses = sessions.map(|(session, token)| server.charge_in(&session, token).status);
    assert_eq!(statuses, [200, 404, 200, 200]);
}

#[test]
fn without_its_ledger_a_server_is_alive_and_reads_but_is_not_ready() {
    let (scratch, api) = (till(), plain_api());
    scratch.write("state.db", "not a database ".repeat(100));
    let server = Server::start(&scratch, &api, "");
    let probe = |path| server.get(path, &[("host", "any.test")]).status;
    assert_eq!([probe("/healthz"), probe("/readyz")], [200, 503]);
    assert_eq!(server.read(&[]).envelope()["data"]["id"], "c1");
    assert_eq!(server.charge(&[]).envelope()["error"], "unavailable");

    std::fs::remove_file(scratch.path("state.db")).unwrap();
    assert_eq!(probe("/readyz"), 200);
}

#[test]
fn metrics_count_calls_under_known_names_only() {
    let (scratch, api) = (till(), plain_api());
    let server = Server::start(&scratch, &api, "--tokens tokens.yaml");
    let ann = [("authorization", ANN)];
    server.charge(&ann);
    server.charge(&ann);
    let _ = Response::from(server.begin_call(&ann, "invented", json!({})));
    assert_eq!([server.read(&[]).status, server.get("/metrics", &[]).status], [401; 2]);

    let metrics = server.get("/metrics", &ann).body;
    for line in [
        r#"tool="write_till",action="write_till.charge",decision="allow",outcome="ok",replayed="true"} 1"#,
        r#"toolfold_call_duration_seconds_count{effect="create"} 2"#,
        r#"toolfold_http_responses_total{status="401"} 1"#,
    ] {
        assert!(metrics.contains(line), "{line} is not in:\n{metrics}");
    }
    assert!(!metrics.contains("invented"), "{metrics}");
}
