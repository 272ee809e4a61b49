//! The places where a generated crate's own code joins in.

mod argument;
mod custom;
mod installed;
#[cfg(test)]
mod tests;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll};

use futures_util::future::BoxFuture;
use serde_json::Value;

pub use argument::Argument;
pub use custom::CustomTool;
pub(crate) use installed::Installed;

use crate::{Call, Caller, Failure, Request};

/// What a generated crate adds to its server. Every method may be left out.
///
/// ```
/// use toolfold_runtime::{Context, Failure, Hooks, Request};
///
/// #[derive(Clone, Copy)]
/// enum Action { ListOrders, CreateOrder }
///
/// struct Shop;
///
/// impl Hooks for Shop {
///     type Action = Action;
///
///     async fn request(
///         &self,
///         action: Action,
///         request: &mut Request,
///         context: &Context,
///     ) -> Result<(), Failure> {
///         if let Action::CreateOrder = action {
///             request.headers.insert("X-Placed-By".into(), context.caller().subject.clone());
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Hooks: Send + Sync + 'static {
    /// The generated enum of the server's actions.
    type Action: Copy + Send + Sync + 'static;

    /// Rewrites or refuses a valid request, before policy and the ledger see it.
    ///
    /// It runs again for every retry of a call, and must then make the same changes: the ledger
    /// takes a request that differs for a new write.
    fn request(
        &self,
        action: Self::Action,
        request: &mut Request,
        context: &Context,
    ) -> impl Future<Output = Result<(), Failure>> + Send {
        let _ = (action, request, context);
        async { Ok(()) }
    }

    /// Rewrites or withholds the whole data of a successful reply, fresh or replayed, before it is
    /// narrowed to `fields` and cut to size.
    ///
    /// Leave it out unless it does something: the `Value` of a large reply takes much memory.
    fn result(
        &self,
        action: Self::Action,
        data: &mut Value,
        context: &Context,
    ) -> impl Future<Output = Result<(), Failure>> + Send {
        let _ = (action, data, context);
        Unchanged
    }

    /// Hand-written tools to list beside the generated ones. It is called once, at start.
    fn tools(&self) -> Vec<CustomTool> {
        Vec::new()
    }
}

/// The future of a `result` hook that was left out.
struct Unchanged;

impl Future for Unchanged {
    type Output = Result<(), Failure>;

    fn poll(self: Pin<&mut Self>, _: &mut task::Context<'_>) -> Poll<Self::Output> {
        Poll::Ready(Ok(()))
    }
}

/// The call on whose behalf a hook or a hand-written tool runs.
#[derive(Clone)]
pub struct Context {
    pub(crate) server: Arc<dyn Server>,
    pub(crate) caller: Arc<Caller>,
    /// How many hooks lie between the client and this call.
    pub(crate) depth: u8,
    /// Set while a hand-written tool repeats a write on purpose, so that its own writes repeat too.
    pub(crate) repetition: Option<String>,
    /// How the ledger knows the job or the hand-written tool's call that is running, or empty.
    pub(crate) job: String,
    pub(crate) step: Option<String>,
}

impl Context {
    /// Who made the call.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The name of the step, if the request is one of a job.
    ///
    /// A step's hooks run for the action in which its operation is placed or, if only steps name
    /// that, for the job. They also run for the job itself, with its inputs and no step, and
    /// a header that is added then goes with every step.
    pub fn step(&self) -> Option<&str> {
        self.step.as_deref()
    }

    /// Calls a tool of this server as the same caller, through hooks, policy and the ledger.
    ///
    /// The answer is the object that a model would get, with the API's reply under `data`.
    pub async fn call(&self, call: Call) -> Result<Value, Failure> {
        Arc::clone(&self.server).call_from_hook(self, call, false).await
    }

    /// As [`call`](Self::call), but `data` is the API's whole reply: the map's `fields` and `result`
    /// do not apply, and nothing is abridged or cut.
    ///
    /// `more` is there only if the API has further pages, which `"all_pages": true` reads too.
    pub async fn call_whole(&self, call: Call) -> Result<Value, Failure> {
        Arc::clone(&self.server).call_from_hook(self, call, true).await
    }
}

/// The way back into the server that runs a hook.
pub(crate) trait Server: Send + Sync {
    fn call_from_hook(
        self: Arc<Self>,
        context: &Context,
        call: Call,
        whole: bool,
    ) -> BoxFuture<'static, Result<Value, Failure>>;
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Context").field("caller", &self.caller)).finish_non_exhaustive()
    }
}
