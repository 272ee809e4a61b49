//! An API on loopback that plays one operation, counts what it changes, and can lose a reply.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};
use toolfold_runtime::surface::{Effect, Operation, Place, Repeats};
use toolfold_runtime::tooling::template;
use wildmatch::WildMatch;

use super::sample;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEADERS: usize = 200;

pub(super) struct StandIn {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

/// A request as it arrived, and the answer to it.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Exchange {
    pub method: String,
    pub target: String,
    pub headers: IndexMap<String, String>,
    pub body: String,
    pub status: u16,
    pub reply: Value,
}

struct State {
    effect: Effect,
    repeats: Repeats,
    loses_reply: bool,
    /// The path of each read that comes before the request, with the reply to it.
    prior_reads: Vec<(WildMatch, Value)>,
    /// Whether every request is the call's own, as in a job.
    is_job: bool,
    /// The reads that came before the request.
    prior_exchanges: Vec<Exchange>,
    exchanges: Vec<Exchange>,
    /// One entry for each change that was made.
    changes: HashSet<String>,
}

impl StandIn {
    /// With `loses_reply`, it carries out the first request and then hangs up.
    pub(super) fn start(operation: &Operation, loses_reply: bool) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let state = Arc::new(Mutex::new(State {
            effect: operation.effect,
            repeats: operation.repeats.clone(),
            loses_reply,
            prior_reads: sample::prior_replies(operation)
                .map(|(read, reply)| (WildMatch::new(&template::fill(&read.path, |_| "*")), reply))
                .collect(),
            is_job: operation.endpoint.is_job(),
            prior_exchanges: Vec::new(),
            exchanges: Vec::new(),
            changes: HashSet::new(),
        }));
        let shared = Arc::downgrade(&state);
        thread::Builder::new().spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(state) = shared.upgrade() else { break };
                // A broken connection is the server's to report.
                let _ = serve(stream, &state);
            }
        })?;
        Ok(Self { address, state })
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(super) fn exchanges(&self) -> Vec<Exchange> {
        let state = lock(&self.state);
        state.prior_exchanges.iter().chain(&state.exchanges).cloned().collect()
    }

    /// How often the request itself came.
    pub(super) fn requests(&self) -> usize {
        lock(&self.state).exchanges.len()
    }

    pub(super) fn side_effects(&self) -> usize {
        lock(&self.state).changes.len()
    }
}

impl State {
    fn prior_reply(&self, request: &Exchange) -> Option<Exchange> {
        let path = request.target.split('?').next().filter(|_| request.method == "GET")?;
        let (_, reply) = self.prior_reads.iter().find(|(read, _)| read.matches(path))?;
        Some(Exchange { status: 200, reply: reply.clone(), ..request.clone() })
    }

    fn carry_out(&mut self, mut exchange: Exchange) -> Exchange {
        let path = |it: &Exchange| it.target.split('?').next().map(str::to_owned);
        let is_other =
            |first: &Exchange| first.method != exchange.method || path(first) != path(&exchange);
        if !self.is_job && self.exchanges.first().is_some_and(is_other) {
            // The read by which the server sees that an item is still there.
            return Exchange { status: 200, reply: json!({"name": "Example"}), ..exchange };
        }
        let is_new = self.effect != Effect::Read && self.changes.insert(self.identity(&exchange));
        (exchange.status, exchange.reply) = match self.effect {
            _ if self.is_job => (200, json!({"id": "1", "name": "Example"})),
            Effect::Create => (201, json!({"id": self.changes.len().to_string()})),
            Effect::Delete if is_new || !self.repeats.convergent => (200, json!({"deleted": true})),
            Effect::Delete => (404, json!({"message": "Not found"})),
            Effect::Read | Effect::Update => (200, json!({"id": "1", "name": "Example"})),
        };
        self.exchanges.push(exchange.clone());
        exchange
    }

    /// What two requests must share for the API to take them for one.
    fn identity(&self, request: &Exchange) -> String {
        let content = || format!("{} {}", request.target, request.body);
        let shared = match &self.repeats.idempotency_key {
            _ if self.repeats.convergent => Some(request.target.clone()),
            Some(slot) if slot.place == Place::Header => {
                request.headers.get(&slot.name.to_lowercase()).cloned()
            }
            Some(slot) => Some(content()).filter(|content| content.contains(&slot.name)),
            None => None,
        };
        shared.unwrap_or_else(|| format!("request {}", self.exchanges.len()))
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    stream.set_read_timeout(Some(TIMEOUT))?;
    let request = read(&stream)?;
    let mut state = lock(state);
    let prior = state.prior_reply(&request);
    state.prior_exchanges.extend(prior.clone());
    let is_lost = prior.is_none() && std::mem::take(&mut state.loses_reply);
    let Exchange { status, reply, .. } = prior.unwrap_or_else(|| state.carry_out(request));
    if is_lost {
        return Ok(());
    }
    let body = reply.to_string();
    let framing = format!("content-length: {}\r\nconnection: close", body.len());
    let head = format!("HTTP/1.1 {status} \r\ncontent-type: application/json\r\n{framing}");
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}

fn read(stream: &TcpStream) -> io::Result<Exchange> {
    let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
    while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    if request.parse(&head).map_err(io::Error::other)?.is_partial() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let headers: IndexMap<_, _> =
        request.headers.iter().map(|it| (it.name.to_lowercase(), text(it.value))).collect();
    let length = headers.get("content-length").and_then(|it| it.parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body)?;
    Ok(Exchange {
        method: request.method.unwrap_or_default().to_owned(),
        target: request.path.unwrap_or_default().to_owned(),
        headers,
        body: text(&body),
        ..Exchange::default()
    })
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
