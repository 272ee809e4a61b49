//! The Model Context Protocol, in both its eras, over an [`Engine`].

mod consent;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    Implementation, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ServerCapabilities, ServerConfig, SubscriptionFilter, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use crate::call::pipeline::{Answer, CallOptions, Engine, Progress, Stop, error_envelope};
use crate::call::policy::Consent;
use crate::common::suggest::nearest;
use crate::common::words::clip;
use crate::model::surface::Listing;
use crate::result::MediaKind;
use crate::state::ledger;
use crate::{Call, Caller};

/// How long a host may keep a tool list that only a restart can change.
const FIXED_LIST_TTL: Duration = Duration::from_secs(300);
/// How often the policy file is looked at for the sake of hosts that keep the tool list.
const POLICY_POLL: Duration = Duration::from_secs(2);
/// A client that has stopped listening must not hold up a job.
const PROGRESS_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Handler {
    engine: Arc<Engine>,
    local: Arc<Caller>,
}

impl Handler {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { engine, local: Arc::new(Caller::local()) }
    }

    /// A request that came over HTTP is never taken for the local user's.
    fn caller(&self, extensions: &rmcp::model::Extensions) -> Result<Arc<Caller>, ErrorData> {
        let Some(parts) = extensions.get::<http::request::Parts>() else {
            return Ok(Arc::clone(&self.local));
        };
        let verified = parts.extensions.get::<Caller>().cloned().map(Arc::new);
        verified.ok_or_else(|| ErrorData::internal_error("the caller was not identified", None))
    }

    fn unknown_tool(&self, caller: &Caller, name: &str) -> ErrorData {
        let listings = self.engine.grants(caller).listings();
        let meant = nearest(name, listings.iter().map(|it| it.name.as_str()));
        let hint = meant.map_or_else(String::new, |it| format!("; did you mean `{it}`?"));
        ErrorData::invalid_params(format!("there is no tool `{}`{hint}", clip(name, 128)), None)
    }

    /// Returns true once the caller's tool list is not `known`, and false if `is_over` comes first.
    async fn list_changed(
        &self,
        caller: &Caller,
        known: &mut Vec<Listing>,
        is_over: impl Fn() -> bool,
    ) -> bool {
        while !is_over() {
            tokio::time::sleep(POLICY_POLL).await;
            let current = self.engine.grants(caller).listings();
            if current != *known {
                *known = current;
                return true;
            }
        }
        false
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let service = &self.engine.catalog.service;
        let tools = ServerCapabilities::builder().enable_tools();
        let capabilities = match self.engine.has_policy() {
            true => tools.enable_tool_list_changed().build(),
            false => tools.build(),
        };
        let identity =
            Implementation::new(&service.name, &service.version).with_title(&service.title);
        let mut config = ServerConfig::new(capabilities).with_server_info(identity);
        config.instructions = service.instructions.clone();
        config
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let caller = self.caller(&context.extensions)?;
        let listings = self.engine.grants(&caller).listings();
        let (ttl, scope) = match self.engine.has_policy() {
            true => (POLICY_POLL, CacheScope::Private),
            false => (FIXED_LIST_TTL, CacheScope::Public),
        };
        let list = ListToolsResult::with_all_items(listings.into_iter().map(tool).collect());
        Ok(list.with_ttl_ms(ttl.as_secs() * 1000).with_cache_scope(scope))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = self.caller(&context.extensions)?;
        let call = Call {
            tool: request.name.to_string(),
            arguments: request.arguments.take().unwrap_or_default(),
        };
        let may_ask = self.engine.has_policy();
        let consent = if may_ask { consent::of(&request, &context) } else { Consent::Unobtainable };
        let (key, cancel) = (idempotency_key(&context)?, context.ct.clone());
        let progress = progress(&context);
        let options = CallOptions { consent, key, cancel, progress, ..CallOptions::default() };
        let again =
            (may_ask && consent::is_legacy(&context)).then(|| (call.clone(), options.clone()));
        let run = |call, options| {
            self.engine.run(self.engine.context(Arc::clone(&caller)), call, options)
        };
        let result = match (run(call, options).await, again) {
            (Err(Stop::Ask(question)), Some((call, options))) => {
                // Boxed, or every call's task would have room for it.
                let consent = Box::pin(consent::ask_now(question, &context)).await;
                run(call, CallOptions { consent, ..options }).await
            }
            (result, _) => result,
        };
        let internal = |message| Err(ErrorData::internal_error(message, None));
        match result {
            Ok(answer) => Ok(success(answer).into()),
            Err(Stop::Failed(failure)) => {
                Ok(CallToolResult::structured_error(error_envelope(&failure)).into())
            }
            Err(Stop::Ask(_)) if consent::is_legacy(&context) => {
                internal("the call changed while it was being confirmed; nothing was sent")
            }
            Err(Stop::Ask(question)) => Ok(consent::ask_later(question).into()),
            Err(Stop::UnknownTool) => Err(self.unknown_tool(&caller, &request.name)),
            Err(Stop::Cancelled) => internal("the call was cancelled"),
            Err(Stop::Fault) => internal("the server failed; its log has the cause"),
        }
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let caller = self.caller(&context.extensions).ok();
        let Some(caller) = caller.filter(|_| self.engine.has_policy()) else { return };
        let (handler, peer) = (self.clone(), context.peer);
        let mut known = self.engine.grants(&caller).listings();
        tokio::spawn(async move {
            while handler.list_changed(&caller, &mut known, || peer.is_transport_closed()).await {
                let _ = peer.notify_tool_list_changed().await;
            }
        });
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.engine.has_policy().then(|| requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let request = subscription.request_context();
        let caller = self.caller(&request.extensions)?;
        let mut known = self.engine.grants(&caller).listings();
        while self.list_changed(&caller, &mut known, || request.ct.is_cancelled()).await {
            let _ = subscription.sink().notify_tool_list_changed().await;
        }
        Ok(())
    }
}

fn idempotency_key(context: &RequestContext<RoleServer>) -> Result<Option<String>, ErrorData> {
    match context.meta.get(ledger::META_KEY) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(key)) if !key.is_empty() => Ok(Some(key.clone())),
        Some(_) => {
            let message = format!("`{}` must be a string that is not empty", ledger::META_KEY);
            Err(ErrorData::invalid_params(message, None))
        }
    }
}

/// Progress notifications, for a request that brings a token.
fn progress(context: &RequestContext<RoleServer>) -> Progress {
    let Some(token) = context.meta.get_progress_token() else { return Progress::default() };
    let (peer, steps) = (context.peer.clone(), AtomicU32::new(1));
    Progress::to(move |message| {
        let step = steps.fetch_add(1, Ordering::Relaxed);
        let mut notification = ProgressNotificationParam::new(token.clone(), step.into());
        notification.message = Some(message);
        let peer = peer.clone();
        Box::pin(async move {
            let _ = tokio::time::timeout(PROGRESS_WAIT, peer.notify_progress(notification)).await;
        })
    })
}

fn tool(listing: Listing) -> Tool {
    let hints = listing.annotations;
    let annotations = ToolAnnotations::new()
        .read_only(hints.read_only_hint)
        .destructive(hints.destructive_hint)
        .idempotent(hints.idempotent_hint)
        .open_world(hints.open_world_hint);
    let schema = match listing.input_schema {
        Value::Object(schema) => schema,
        _ => Default::default(),
    };
    Tool::new(listing.name, listing.description, schema)
        .with_title(listing.title)
        .with_annotations(annotations)
}

fn success(answer: Answer) -> CallToolResult {
    let media = answer.media.map(|media| match media.kind {
        MediaKind::Image => ContentBlock::image(media.base64, media.media_type),
        MediaKind::Audio => ContentBlock::audio(media.base64, media.media_type),
    });
    let content = std::iter::once(ContentBlock::text(answer.text)).chain(media);
    let mut result = CallToolResult::success(content.collect());
    result.structured_content = Some(answer.envelope);
    result
}
