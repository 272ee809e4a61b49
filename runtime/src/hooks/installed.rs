//! A crate's hooks as the pipeline runs them: without their types, and unable to take it down.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::custom::Handler;
use super::{Context, Hooks};
use crate::catalog::{Catalog, Entry};
use crate::{Code, Failure, Request};

#[derive(Default)]
pub(crate) struct Installed {
    hooks: Option<Box<dyn Erased>>,
    /// By the index of the tool's entry.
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
        Ok(Self { hooks: Some(Box::new(Typed { hooks, ids })), handlers })
    }

    pub async fn request(
        &self,
        entry: &Entry,
        request: &mut Request,
        context: &Context,
    ) -> Result<(), Failure> {
        let Some(hooks) = &self.hooks else {
            return Ok(());
        };
        let ran = caught(hooks.request(entry.index, request, context)).await;
        ran.unwrap_or_else(|| Err(broke(Code::Rejected, "before anything was sent")))
    }

    pub async fn result(
        &self,
        entry: &Entry,
        data: &mut Value,
        context: &Context,
    ) -> Result<(), Failure> {
        let Some(hooks) = &self.hooks else {
            return Ok(());
        };
        let ran = caught(hooks.result(entry.index, data, context)).await;
        ran.unwrap_or_else(|| Err(broke(Code::Rejected, "on the API's reply")))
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
        ran.unwrap_or_else(|| Err(broke(Code::OutcomeUnknown, "while this tool ran")))
    }
}

/// None after a panic, whose message has gone to standard error and is not for the model.
async fn caught<T>(work: impl Future<Output = T>) -> Option<T> {
    AssertUnwindSafe(work).catch_unwind().await.ok()
}

fn broke(code: Code, when: &str) -> Failure {
    let message = format!(
        "The server's own code failed {when}. Retrying will not help; the operator can \
         find the cause in its log."
    );
    Failure::new(code, message)
}

type Running<'a> = BoxFuture<'a, Result<(), Failure>>;

trait Erased: Send + Sync {
    fn request<'a>(
        &'a self,
        entry: usize,
        request: &'a mut Request,
        context: &'a Context,
    ) -> Running<'a>;
    fn result<'a>(&'a self, entry: usize, data: &'a mut Value, context: &'a Context)
    -> Running<'a>;
}

struct Typed<H: Hooks> {
    hooks: H,
    ids: Vec<H::Action>,
}

impl<H: Hooks> Erased for Typed<H> {
    fn request<'a>(
        &'a self,
        entry: usize,
        request: &'a mut Request,
        context: &'a Context,
    ) -> Running<'a> {
        Box::pin(async move {
            match self.ids.get(entry) {
                Some(id) => self.hooks.request(*id, request, context).await,
                None => Ok(()),
            }
        })
    }

    fn result<'a>(
        &'a self,
        entry: usize,
        data: &'a mut Value,
        context: &'a Context,
    ) -> Running<'a> {
        Box::pin(async move {
            match self.ids.get(entry) {
                Some(id) => self.hooks.result(*id, data, context).await,
                None => Ok(()),
            }
        })
    }
}
