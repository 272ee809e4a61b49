//! Streamable HTTP, spoken by hand so that every status and header shows.

mod identity;
mod transport;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Answer, Api, Ran, Scratch};
use crate::writes::{eventually, till};

const ANN: &str = "Bearer anns-static-token";
const BOB: &str = "Bearer bobs-static-token";
const TOKENS: &str = "
version: 1
tokens:
  - {subject: ann, token: anns-static-token}
  - {subject: bob, sha256: f700a1bd70c78a43bb6428b50de1487bdbc746a77633d07686e916c4d56c2d2a}
";

type Headers<'a> = &'a [(&'a str, &'a str)];

struct Server {
    child: Child,
    address: String,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

fn command(scratch: &Scratch, api: &Api, flags: &str) -> Command {
    scratch.write("tokens.yaml", TOKENS);
    let mut command = scratch.server("toolfold.yaml", &api.url);
    command.args(["--http", "0"]).args(flags.split_whitespace());
    command.env("TILL_TOKEN", "the-servers-own");
    command
}

fn plain_api() -> Api {
    Api::always(200, json!({"id": "c1"}))
}

impl Server {
    fn start(scratch: &Scratch, api: &Api, flags: &str) -> Self {
        Self::spawn(&mut command(scratch, api, flags))
    }

    fn spawn(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        let address = log.by_ref().map(Result::unwrap).find_map(|line| {
            eprintln!("{line}");
            Some(line.strip_prefix("Listening on http://")?.strip_suffix("/mcp")?.to_owned())
        });
        std::thread::spawn(move || log.count());
        let address = address.expect("the server to listen");
        Self { child, address }
    }

    /// HTTP/1.0 spares us chunks: a body ends with its connection.
    fn begin(&self, line: &str, headers: Headers, body: &str) -> TcpStream {
        let mut head = format!("{line} HTTP/1.0\r\ncontent-length: {}\r\n", body.len());
        let usual = [
            ("host", self.address.as_str()),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|given| given.0 != *name));
        for (name, value) in usual.chain(headers) {
            head += &format!("{name}: {value}\r\n");
        }
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
        stream
    }

    fn get(&self, path: &str, headers: Headers) -> Response {
        self.begin(&format!("GET {path}"), headers, "").into()
    }

    fn post(&self, headers: Headers, method: &str, params: Value) -> TcpStream {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.begin("POST /mcp", headers, &message.to_string())
    }

    /// Starts a call of the modern era.
    fn begin_call(&self, headers: Headers, tool: &str, arguments: Value) -> TcpStream {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let era = [
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", tool),
        ];
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        self.post(&[&era, headers].concat(), "tools/call", params)
    }

    fn read(&self, headers: Headers) -> Response {
        self.begin_call(headers, "read_till", json!({"action": "list"})).into()
    }

    fn begin_charge(&self, headers: Headers) -> TcpStream {
        self.begin_call(headers, "write_till", json!({"action": "charge", "amount": 5}))
    }

    fn charge(&self, headers: Headers) -> Response {
        self.begin_charge(headers).into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl From<TcpStream> for Response {
    fn from(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        // A refusal that leaves the request unread may end in a reset.
        let _ = stream.read_to_string(&mut text);
        let (head, body) = text.split_once("\r\n\r\n").expect("a response");
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }
}

impl Response {
    fn header(&self, name: &str) -> &str {
        let mut lines = self.head.lines();
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// The one message in the body, whether that is JSON or a stream of events.
    #[track_caller]
    fn json(&self) -> Value {
        let message = self.body.lines().find_map(|line| {
            serde_json::from_str(line.trim_start_matches("data:")).ok().filter(Value::is_object)
        });
        message.unwrap_or_else(|| panic!("no JSON in {}", self.body))
    }

    #[track_caller]
    fn envelope(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.json()["result"]["structuredContent"].take()
    }
}
