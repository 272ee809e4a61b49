//! A real server in a process of its own, cut off from the user's credentials, ledger and hosts.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use toolfold_runtime::Call;
use toolfold_runtime::surface::{Binding, CredentialKind, Listing, Operation, Surface};

use super::stand_in::StandIn;
use super::{cannot, sample};
use crate::diagnostic::Result;

const TIMEOUT: Duration = Duration::from_secs(120);
const SURFACE_FILE: &str = "surface.json";
/// What a process needs of its environment to start at all.
const INHERITED: [&str; 4] = ["PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

pub(super) struct Sandbox {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

/// A fresh server, with an empty ledger and an API of its own.
pub(super) struct Server {
    pub api: StandIn,
    pub listings: Vec<Listing>,
    process: Child,
    messages: Receiver<String>,
    last_id: u64,
    _ledger: TempDir,
}

impl Sandbox {
    pub(super) fn new(surface: &Surface) -> Result<Self> {
        let mut surface = surface.clone();
        let mut variables = stand_in_credentials(&mut surface);
        variables.extend(stand_in_pins(&surface));
        let stored = TempDir::new().and_then(|folder| {
            fs::write(folder.path().join(SURFACE_FILE), serde_json::to_vec(&surface)?)?;
            Ok(Self { folder, variables })
        });
        Ok(stored.map_err(|why| cannot("write a temporary file", why))?)
    }

    pub(super) fn start(&self, operation: &Operation, loses_reply: bool) -> Result<Server> {
        let spawned = self.spawn(operation, loses_reply);
        let mut server = spawned.map_err(|why| cannot("start the server", why))?;
        let client = json!({"name": "toolfold-trace", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        server.request("initialize", hello)?;
        server.send(json!({"method": "notifications/initialized"}))?;
        let tools = server.request("tools/list", json!({}))?["tools"].take();
        server.listings = serde_json::from_value(tools).map_err(|why| cannot("list tools", why))?;
        Ok(server)
    }

    /// Runs this program again, with the hidden command that serves a stored surface.
    fn spawn(&self, operation: &Operation, loses_reply: bool) -> io::Result<Server> {
        let (api, ledger) = (StandIn::start(operation, loses_reply)?, TempDir::new()?);
        let mut process = Command::new(env::current_exe()?)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(self.variables.iter().cloned())
            .env("NO_PROXY", "127.0.0.1")
            .arg("traced-server")
            .arg(self.folder.path().join(SURFACE_FILE))
            .args(["--log", "error", "--base-url", &api.url, "--state"])
            .arg(ledger.path().join("state.db"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, messages) = mpsc::channel();
        let mut lines = BufReader::new(output).lines().map_while(io::Result::ok);
        thread::Builder::new().spawn(move || lines.try_for_each(|line| sender.send(line)))?;
        Ok(Server { api, listings: Vec::new(), process, messages, last_id: 0, _ledger: ledger })
    }
}

impl Server {
    pub(super) fn listing(&self, tool: &str) -> Result<&Listing> {
        let found = self.listings.iter().find(|listing| listing.name == tool);
        Ok(found.ok_or_else(|| cannot("follow this call", "no host lists that tool"))?)
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<Value> {
        self.request("tools/call", json!({"name": call.tool, "arguments": call.arguments}))
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}))?;
        let unanswered =
            |why: &dyn std::fmt::Display| cannot(&format!("get {method} answered"), why);
        loop {
            let line = (self.messages.recv_timeout(TIMEOUT)).map_err(|why| unanswered(&why))?;
            let message: Value = serde_json::from_str(&line).map_err(|why| unanswered(&why))?;
            if message["id"] == self.last_id {
                let result = message.get("result").cloned();
                return Ok(result.ok_or_else(|| unanswered(&message["error"]))?);
            }
        }
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = json!("2.0");
        let input = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe.into());
        let sent = input.and_then(|input| input.write_all(format!("{message}\n").as_bytes()));
        Ok(sent.map_err(|why| cannot("write to the server", why))?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Gives each credential a placeholder, and leaves the server no URL to fetch a token from.
fn stand_in_credentials(surface: &mut Surface) -> Vec<(String, String)> {
    let mut names = Vec::new();
    for credential in &mut surface.service.credentials {
        match &mut credential.kind {
            CredentialKind::Key { env, .. } => names.push(env.clone()),
            CredentialKind::Basic { username_env, password_env } => {
                names.extend([username_env.clone(), password_env.clone()])
            }
            CredentialKind::OAuth2 { token_env, token_url, refresh_url, .. } => {
                (*token_url, *refresh_url) = (None, None);
                names.push(token_env.clone());
            }
        }
    }
    let placeholder = |name: String| (name.clone(), format!("stand-in-for-{name}"));
    names.into_iter().map(placeholder).collect()
}

fn stand_in_pins(surface: &Surface) -> impl Iterator<Item = (String, String)> {
    let operations = surface.operations();
    operations.flat_map(|it| &it.arguments).filter_map(|argument| {
        let Binding::PinEnv(name) = &argument.binding else {
            return None;
        };
        let value = sample::value(&argument.schema, &surface.definitions);
        Some((name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    })
}
