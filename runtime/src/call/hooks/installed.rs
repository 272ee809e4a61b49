//! A crate's hooks as the pipeline runs them: without their types, and unable to take it down.

use std::any::type_name;
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::custom::Handler;
use super::{Context, Hooks, Unchanged};
use crate::model::catalog::{Catalog, Entry};
use crate::result::Compact;
use crate::{Code, Failure, Request};

#[derive(Default)]
pub(crate) struct Installed {
    /// Both by the index of the catalog's entry.
    hooks: Vec<Box<dyn ActionHooks>>,
    handlers: BTreeMap<usize, Handler>,
}

impl Installed {
    /// `ids` name the catalog's entries, in their order. Hand-written tools are added after them.
    pub fn new<H: Hooks>(
        hooks: H,
        ids: Vec<H::Action>,
        catalog: &mut Catalog,
    ) -> Result<Self, String> {
        let handlers = (hooks.tools().into_iter())
            .map(|tool| Ok((catalog.entries.len(), tool.install(catalog)?)))
            .collect::<Result<_, String>>()?;
        let hooks = Arc::new(hooks);
        let bind =
            |action| Box::new(Bound { hooks: hooks.clone(), action }) as Box<dyn ActionHooks>;
        Ok(Self { hooks: ids.into_iter().map(bind).collect(), handlers })
    }

    pub async fn request(
        &self,
        entry: &Entry,
        request: &mut Request,
        context: &Context,
    ) -> Result<(), Failure> {
        let Some(hooks) = self.hooks.get(entry.index) else { return Ok(()) };
        let ran = caught(hooks.request(request, context)).await;
        ran.unwrap_or_else(|| Err(panicked(Code::Rejected, "before anything was sent")))
    }

    pub async fn result(
        &self,
        entry: &Entry,
        data: &mut Compact,
        context: &Context,
    ) -> Result<(), Failure> {
        // A tree takes many times the memory of its text, so only a hook that exists gets one.
        let hooks = self.hooks.get(entry.index).filter(|hooks| hooks.has_result(context));
        let Some(hooks) = hooks else { return Ok(()) };
        let mut tree = data.value();
        let ran = caught(hooks.result(&mut tree, context)).await;
        *data = Compact::of(&tree);
        ran.unwrap_or_else(|| Err(panicked(Code::Rejected, "on the API's reply")))
    }

    pub fn is_hand_written(&self, entry: &Entry) -> bool {
        self.handlers.contains_key(&entry.index)
    }

    /// Runs a hand-written tool. A panic leaves its outcome unknown.
    pub async fn run_tool(
        &self,
        entry: &Entry,
        request: Request,
        context: Context,
    ) -> Result<Value, Failure> {
        let ran = match self.handlers.get(&entry.index) {
            Some(handler) => caught(async { handler(request, context).await }).await,
            None => None,
        };
        ran.unwrap_or_else(|| Err(panicked(Code::OutcomeUnknown, "while this tool ran")))
    }
}

/// None after a panic, whose message has gone to standard error and is not for the model.
async fn caught<T>(work: impl Future<Output = T>) -> Option<T> {
    AssertUnwindSafe(work).catch_unwind().await.ok()
}

fn panicked(code: Code, when: &str) -> Failure {
    let message = format!(
        "The server's own code failed {when}. Retrying will not help; the operator can \
         find the cause in its log."
    );
    Failure::new(code, message)
}

type Running<'a> = BoxFuture<'a, Result<(), Failure>>;

/// The hooks of one action.
trait ActionHooks: Send + Sync {
    fn request<'a>(&'a self, request: &'a mut Request, context: &'a Context) -> Running<'a>;
    fn result<'a>(&'a self, data: &'a mut Value, context: &'a Context) -> Running<'a>;
    fn has_result(&self, context: &Context) -> bool;
}

struct Bound<H: Hooks> {
    hooks: Arc<H>,
    action: H::Action,
}

impl<H: Hooks> ActionHooks for Bound<H> {
    fn request<'a>(&'a self, request: &'a mut Request, context: &'a Context) -> Running<'a> {
        Box::pin(async move { self.hooks.request(self.action, request, context).await })
    }

    fn result<'a>(&'a self, data: &'a mut Value, context: &'a Context) -> Running<'a> {
        Box::pin(async move { self.hooks.result(self.action, data, context).await })
    }

    /// The trait's own `result` is known by the type of its future. It is not called for that.
    fn has_result(&self, context: &Context) -> bool {
        fn returned<F>(_: impl FnOnce() -> F) -> &'static str {
            type_name::<F>()
        }
        let data = &mut Value::Null;
        returned(|| self.hooks.result(self.action, data, context)) != type_name::<Unchanged>()
    }
}
