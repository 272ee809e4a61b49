//! The protocol's own service, and the sessions that clients before 2026-07-28 open with it.
//!
//! A session belongs to the caller who opened it, and its id names the process that holds it.
//! Any other replica answers without the session, losing only the means to ask for confirmation.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use http::{HeaderValue, StatusCode};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use tokio_util::sync::CancellationToken;

use super::refusal::Refusal;
use crate::call::pipeline::Engine;
use crate::common::ids::random_id;
use crate::common::lock;
use crate::transport::mcp::Handler;

const SESSION_ID: &str = "mcp-session-id";
const IDLE_LIFETIME: Duration = Duration::from_secs(8 * 60 * 60);
/// How long an answer is kept for a client whose stream broke.
const RESUMABLE_FOR: Duration = Duration::from_secs(5);

pub(super) struct Sessions {
    process: String,
    most: usize,
    known: Mutex<HashMap<String, Session>>,
    manager: Arc<LocalSessionManager>,
    with_sessions: StreamableHttpService<Handler, LocalSessionManager>,
    without: StreamableHttpService<Handler, NeverSessionManager>,
}

struct Session {
    owner: String,
    used: Instant,
}

impl Sessions {
    /// Cancelling `streams` ends every session and stream.
    pub fn new(most: NonZeroU32, engine: &Arc<Engine>, streams: &CancellationToken) -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = Some(IDLE_LIFETIME);
        manager.session_config.completed_cache_ttl = RESUMABLE_FOR;
        let manager = Arc::new(manager);
        // Hosts, origins and sizes have been checked by now.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX)
            .with_json_response(true)
            .with_cancellation_token(streams.clone());
        let handler = Handler::new(engine.clone());
        let handler = move || Ok(handler.clone());
        let stateless = config.clone().with_legacy_session_mode(false);
        Self {
            process: random_id(),
            most: most.get() as usize,
            known: Mutex::default(),
            without: StreamableHttpService::new(handler.clone(), Arc::default(), stateless),
            with_sessions: StreamableHttpService::new(handler, manager.clone(), config),
            manager,
        }
    }

    pub async fn count(&self) -> usize {
        self.manager.sessions.read().await.len()
    }

    pub async fn handle(&self, owner: &str, mut request: Request) -> Result<Response, Refusal> {
        if let Some(given) = request.headers_mut().remove(SESSION_ID) {
            let parts = given.to_str().ok().and_then(|id| id.split_once('.'));
            match parts.filter(|(process, _)| process.len() == self.process.len()) {
                Some((process, _)) if process != self.process => {
                    return Ok(self.without.handle(request).await.map(Body::new));
                }
                Some((_, id)) if self.touch(id, owner) => set_id(request.headers_mut(), id),
                // A later protocol has no sessions, so an id means nothing to it.
                _ if request.headers().contains_key("mcp-method") => {
                    return Ok(self.without.handle(request).await.map(Body::new));
                }
                _ => {
                    let description = "There is no such session. Initialize a new one.";
                    return Err(Refusal::invalid(StatusCode::NOT_FOUND, description));
                }
            }
        }
        let mut response = self.with_sessions.handle(request).await.map(Body::new);
        if let Some(opened) = response.headers_mut().remove(SESSION_ID)
            && let Ok(id) = opened.to_str()
        {
            self.register(id, owner).await;
            set_id(response.headers_mut(), &format!("{}.{id}", self.process));
        }
        Ok(response)
    }

    /// Whether `owner` has this session.
    fn touch(&self, id: &str, owner: &str) -> bool {
        let mut known = lock(&self.known);
        let session = known.get_mut(id).filter(|session| session.owner == owner);
        session.map(|session| session.used = Instant::now()).is_some()
    }

    async fn register(&self, id: &str, owner: &str) {
        let evicted = {
            let open = self.manager.sessions.read().await;
            let mut known = lock(&self.known);
            if known.len() >= self.most {
                known.retain(|id, _| open.contains_key(id.as_str()));
            }
            let evicted = (known.len() >= self.most).then(|| evict(&mut known)).flatten();
            let (owner, used) = (owner.to_owned(), Instant::now());
            known.insert(id.to_owned(), Session { owner, used });
            evicted
        };
        if let Some(id) = evicted {
            let _ = self.manager.close_session(&id.into()).await;
        }
    }
}

/// Removes the stalest session of whoever has the most, so that nobody can push others out.
fn evict(known: &mut HashMap<String, Session>) -> Option<String> {
    let mut counts = HashMap::<&str, usize>::new();
    for session in known.values() {
        *counts.entry(&session.owner).or_default() += 1;
    }
    let rank = |session: &Session| (counts.get(&*session.owner), std::cmp::Reverse(session.used));
    let id = known.iter().max_by_key(|(_, session)| rank(session))?.0.clone();
    known.remove(&id);
    Some(id)
}

fn set_id(headers: &mut http::HeaderMap, id: &str) {
    if let Ok(id) = HeaderValue::try_from(id) {
        headers.insert(SESSION_ID, id);
    }
}
