//! The paths that the server answers.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::{from_fn_with_state, map_response_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use futures_util::StreamExt;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use serde_json::{Value, json};

use super::identity::{Denial, Identity, Proof};
use super::limits::{Limits, Slot, busy};
use super::metrics::{self, Metrics};
use super::refusal::Refusal;
use super::sessions::Sessions;
use super::site::{self, METADATA_PATH, Site};
use crate::call::pipeline::Engine;
use crate::state::store::Owner;
use crate::transport::decimals;
use crate::{Call, Caller};

/// All that the routes share.
pub(super) struct Gateway {
    pub engine: Arc<Engine>,
    pub site: Arc<Site>,
    pub identity: Identity,
    pub limits: Limits,
    pub sessions: Sessions,
    pub metrics: Metrics,
}

type Shared = State<Arc<Gateway>>;

pub(super) fn all(gateway: &Arc<Gateway>) -> Router {
    let guard = from_fn_with_state(gateway.site.clone(), site::guard);
    let counted = map_response_with_state(gateway.clone(), count);
    Router::new()
        .route(METADATA_PATH, get(metadata))
        .route(&format!("{METADATA_PATH}/{{*path}}"), get(metadata))
        .route("/metrics", get(guarded_metrics))
        .layer(guard.clone())
        .route("/mcp", any(mcp).layer::<_, std::convert::Infallible>(guard).layer(counted))
        // Probes come under any name, and learn nothing.
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .with_state(gateway.clone())
}

pub(super) fn metrics_only(gateway: &Arc<Gateway>) -> Router {
    Router::new().route("/metrics", get(open_metrics)).with_state(gateway.clone())
}

async fn mcp(
    State(gateway): Shared,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    let (mut caller, proof) = gateway.authenticate(&head.headers).await?;
    let owner = Owner::new(&caller, "").id;
    match proof {
        Proof::None => gateway.limits.charge(&peer.ip().to_string())?,
        Proof::Static | Proof::Jwt => gateway.limits.charge(&owner)?,
    }

    let slot = gateway.limits.slot();
    let body = decimals::kept_in(gateway.limits.read(body, slot.as_ref()).await?);
    // Read as the protocol's service will read it, so that no call can pass for something else.
    let slot = match serde_json::from_slice(&body) {
        Ok(ClientJsonRpcMessage::Request(message)) => match message.request {
            ClientRequest::CallToolRequest(call) => {
                let slot = slot.ok_or_else(busy)?;
                let call = Call {
                    tool: call.params.name.into_owned(),
                    arguments: call.params.arguments.unwrap_or_default(),
                };
                if let Proof::Jwt = proof {
                    gateway.check_scopes(&caller, &call, &head.headers)?;
                }
                gateway.identity.add_api_token(&mut caller, &head.headers).await?;
                // The handler holds these for as long as it runs, even if the client leaves.
                head.extensions.insert(slot.clone());
                Some(slot)
            }
            ClientRequest::SubscriptionsListenRequest(_) => slot.ok_or_else(busy).map(|_| None)?,
            _ => Some(slot.ok_or_else(busy)?),
        },
        _ => None,
    };

    gateway.identity.remove_credentials(&mut head.headers);
    head.extensions.insert(caller);
    let request = Request::from_parts(head, body.into());
    let response = gateway.sessions.handle(&owner, request).await?;
    Ok(response.map(|body| holding(slot, body)))
}

/// Keeps the slot until a streamed answer has been sent.
fn holding(slot: Option<Slot>, body: Body) -> Body {
    if axum::body::HttpBody::size_hint(&body).exact().is_some() {
        return body;
    }
    Body::from_stream(body.into_data_stream().inspect(move |_| drop(slot.clone())))
}

async fn count(State(gateway): Shared, response: Response) -> Response {
    gateway.metrics.count_response(response.status());
    response
}

/// Protected-resource metadata, as RFC 9728 has it.
async fn metadata(State(gateway): Shared, headers: HeaderMap) -> Result<Json<Value>, StatusCode> {
    let (issuer, audience) = gateway.identity.authority().ok_or(StatusCode::NOT_FOUND)?;
    // Clients ask for a token for this resource, so an audience that is a URL keeps its spelling.
    let resource =
        (gateway.site.resource(&headers)).filter(|url| audience.parse().as_ref() != Ok(url));
    let mut metadata = json!({
        "resource": resource.as_ref().map_or(audience, url::Url::as_str),
        "resource_name": gateway.engine.catalog.service.title,
        "authorization_servers": [issuer],
        "bearer_methods_supported": ["header"],
    });
    let scopes = gateway.engine.scopes();
    if !scopes.is_empty() {
        metadata["scopes_supported"] = scopes.into();
    }
    Ok(Json(metadata))
}

async fn ready(State(gateway): Shared) -> (StatusCode, &'static str) {
    match gateway.engine.ready().await.and(gateway.identity.ready().await) {
        Ok(()) => (StatusCode::OK, "ready\n"),
        Err(reason) => {
            tracing::warn!("not ready: {reason}");
            (StatusCode::SERVICE_UNAVAILABLE, "not ready; the log says why\n")
        }
    }
}

async fn guarded_metrics(gateway: Shared, headers: HeaderMap) -> Result<Response, Refusal> {
    gateway.authenticate(&headers).await?;
    Ok(open_metrics(gateway).await)
}

async fn open_metrics(State(gateway): Shared) -> Response {
    let text = (gateway.metrics).render(gateway.limits.in_flight(), gateway.sessions.count().await);
    ([(CONTENT_TYPE, metrics::MEDIA_TYPE)], text).into_response()
}

impl Gateway {
    async fn authenticate(&self, headers: &HeaderMap) -> Result<(Caller, Proof), Refusal> {
        let refusal = |error, why| Refusal::new(StatusCode::UNAUTHORIZED, error, why);
        self.identity.authenticate(headers).await.map_err(|denial| match denial {
            // A request without a token gets a challenge without an error (RFC 6750, 3.1).
            Denial::NoToken => refusal("unauthorized", "This server needs a bearer token.")
                .challenge(&[], &self.metadata_url(headers)),
            Denial::BadToken(why) => {
                let parameters = [("error", "invalid_token"), ("error_description", why)];
                refusal("invalid_token", why).challenge(&parameters, &self.metadata_url(headers))
            }
            Denial::CannotTell(why) => {
                tracing::error!("a token could not be checked: {why}");
                Refusal::unavailable("Tokens cannot be checked just now.")
            }
        })
    }

    /// Asks for more scopes where the caller could get them. Any other denial is the pipeline's.
    fn check_scopes(
        &self,
        caller: &Caller,
        call: &Call,
        headers: &HeaderMap,
    ) -> Result<(), Refusal> {
        let missing = self.engine.missing_scopes(caller, call);
        if missing.is_empty() {
            return Ok(());
        }
        let description = format!(
            "This call needs the scope {}, which the token lacks. Retrying with it will not help.",
            missing.join(" and ")
        );
        // A client asks for exactly these, and would otherwise lose those that it has.
        let mut scopes = self.engine.scopes();
        scopes.retain(|scope| caller.scopes.iter().flatten().any(|held| held == scope));
        scopes.extend(missing);
        let refusal = Refusal::new(StatusCode::FORBIDDEN, "insufficient_scope", description);
        let parameters = [("error", "insufficient_scope"), ("scope", &scopes.join(" "))];
        Err(refusal.challenge(&parameters, &self.metadata_url(headers)))
    }

    fn metadata_url(&self, headers: &HeaderMap) -> String {
        (self.identity.authority()).map_or_else(String::new, |_| self.site.metadata_url(headers))
    }
}
