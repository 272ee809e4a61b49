//! An API on loopback that plays one operation, counts what it changes, and can lose a reply.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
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
    pub url: String,
    log: Arc<Mutex<Log>>,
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

#[derive(Clone, Default)]
pub(super) struct Log {
    /// The reads that came before the request.
    prior_reads: Vec<Exchange>,
    /// Each time that the request itself came.
    pub requests: Vec<Exchange>,
    /// One entry for each change that was made.
    pub changes: HashSet<String>,
}

impl StandIn {
    /// With `loses_reply`, it carries out the first request and then hangs up.
    pub(super) fn start(operation: &Operation, loses_reply: bool) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let api = Self { url: format!("http://{}", listener.local_addr()?), log: Arc::default() };
        let (operation, shared) = (operation.clone(), Arc::downgrade(&api.log));
        thread::Builder::new().spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(log) = shared.upgrade() else { break };
                // A broken connection is the server's to report.
                let _ = serve(stream, &operation, &log, loses_reply);
            }
        })?;
        Ok(api)
    }

    pub(super) fn log(&self) -> Log {
        lock(&self.log).clone()
    }
}

impl Exchange {
    /// The method and the path.
    fn route(&self) -> (&str, &str) {
        (&self.method, self.target.split('?').next().unwrap_or_default())
    }
}

impl Log {
    pub(super) fn exchanges(self) -> Vec<Exchange> {
        [self.prior_reads, self.requests].concat()
    }

    fn carry_out(&mut self, operation: &Operation, mut exchange: Exchange) -> Exchange {
        let Operation { effect, repeats, .. } = operation;
        // In a job, every request is the call's own.
        let is_job = operation.endpoint.is_job();
        if !is_job && self.requests.first().is_some_and(|first| first.route() != exchange.route()) {
            // The read by which the server sees that an item is still there.
            return Exchange { status: 200, reply: json!({"name": "Example"}), ..exchange };
        }
        let identity = identity(repeats, &exchange);
        let identity = identity.unwrap_or_else(|| format!("request {}", self.requests.len()));
        let is_new = *effect != Effect::Read && self.changes.insert(identity);
        (exchange.status, exchange.reply) = match effect {
            _ if is_job => (200, json!({"id": "1", "name": "Example"})),
            Effect::Create => (201, json!({"id": self.changes.len().to_string()})),
            Effect::Delete if is_new || !repeats.convergent => (200, json!({"deleted": true})),
            Effect::Delete => (404, json!({"message": "Not found"})),
            Effect::Read | Effect::Update => (200, json!({"id": "1", "name": "Example"})),
        };
        self.requests.push(exchange.clone());
        exchange
    }
}

/// What two requests must share for the API to take them for one, if it ever does.
fn identity(repeats: &Repeats, request: &Exchange) -> Option<String> {
    if repeats.convergent {
        return Some(request.target.clone());
    }
    let key = repeats.idempotency_key.as_ref()?;
    if key.place == Place::Header {
        return request.headers.get(&key.name.to_lowercase()).cloned();
    }
    let content = format!("{} {}", request.target, request.body);
    content.contains(&key.name).then_some(content)
}

fn prior_reply(operation: &Operation, request: &Exchange) -> Option<Exchange> {
    let ("GET", path) = request.route() else { return None };
    let (_, reply) = sample::prior_replies(operation)
        .find(|(read, _)| WildMatch::new(&template::fill(&read.path, |_| "*")).matches(path))?;
    Some(Exchange { status: 200, reply, ..request.clone() })
}

fn serve(
    mut stream: TcpStream,
    operation: &Operation,
    log: &Mutex<Log>,
    loses_reply: bool,
) -> io::Result<()> {
    stream.set_read_timeout(Some(TIMEOUT))?;
    let request = read(&stream)?;
    let mut log = lock(log);
    let prior = prior_reply(operation, &request);
    log.prior_reads.extend(prior.clone());
    let is_lost = loses_reply && prior.is_none() && log.requests.is_empty();
    let Exchange { status, reply, .. } = prior.unwrap_or_else(|| log.carry_out(operation, request));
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

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}
