//! Tells a client that asked for it how a long call is getting on.

use std::sync::Arc;

use futures_util::future::BoxFuture;

type Listener = dyn Fn(String) -> BoxFuture<'static, ()> + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Progress(Option<Arc<Listener>>);

impl Progress {
    pub fn to(listener: impl Fn(String) -> BoxFuture<'static, ()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Each report counts as one more step.
    pub async fn report(&self, message: String) {
        if let Some(listener) = &self.0 {
            listener(message).await;
        }
    }
}
