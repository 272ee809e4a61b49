//! An MCP client over a child's standard streams, which shows messages exactly as they are sent.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub child: Child,
    messages: Receiver<String>,
    last_id: u64,
}

impl Client {
    /// Starts a server and opens a session of the legacy era.
    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize(json!({}));
        client
    }

    /// Starts a server and says nothing yet.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, messages) = channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|l| sender.send(l)));
        Self { child, messages, last_id: 0 }
    }

    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let hello = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": capabilities,
            "clientInfo": {"name": "test", "version": "1"},
        });
        let reply = self.request("initialize", hello);
        self.send(json!({"method": "notifications/initialized"}));
        reply
    }

    pub fn tools(&mut self) -> Value {
        self.request("tools/list", json!({}))["result"]["tools"].take()
    }

    /// Calls a tool and returns the envelope, of a success or of an error.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let envelope = reply["result"]["structuredContent"].take();
        assert!(envelope.is_object(), "no tool result: {reply}");
        assert_eq!(reply["result"]["isError"] == true, envelope.get("error").is_some());
        envelope
    }

    /// Makes a call that a result offered, such as `next` or `repeat`.
    #[track_caller]
    pub fn follow(&mut self, call: &Value) -> Value {
        self.call(call["tool"].as_str().expect("a call"), call["arguments"].clone())
    }

    /// Sends a request and returns the whole reply to it.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        loop {
            let message = self.receive();
            if message["id"] == id && message.get("method").is_none() {
                return message;
            }
        }
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let line = self.messages.recv_timeout(PATIENCE).expect("a message from the server");
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
