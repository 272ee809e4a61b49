//! Holds conversations with a language model: from the cache, over HTTP, or through a batch service.

pub(crate) mod batch;
mod cache;
mod client;
mod conversation;
mod providers;

use std::cell::Cell;

use futures_util::{TryStreamExt, stream};
use ring::digest::{SHA256, digest};
use serde_json::{Map, Value};
use toolfold_runtime::tooling::hex;
use url::Url;

pub(crate) use cache::Cache;
pub(crate) use client::{Client, Limits};
pub(crate) use conversation::{Answer, Billed, Conversation, Exchange, Prompt, Reply, ToolCall};
pub(crate) use providers::Provider;

use crate::diagnostic::{Diagnostic, Result};
use client::Delivery;

pub(crate) struct Model {
    pub provider: Provider,
    pub name: String,
    pub base_url: Url,
    /// Further fields of every request. Null takes one out.
    pub parameters: Map<String, Value>,
}

struct Request {
    /// A digest of all that decides the answer.
    id: String,
    body: Value,
}

impl Model {
    /// Takes each conversation as far as the cache has answers.
    pub(crate) fn replay(&self, conversations: &mut [impl Conversation], cache: &Cache) {
        for conversation in conversations {
            self.catch_up(conversation, cache);
        }
    }

    /// Takes every conversation to its end, and tells `progress` how many have ended.
    pub(crate) fn converse(
        &self,
        conversations: &mut [impl Conversation],
        cache: &Cache,
        client: &Client<'_>,
        progress: impl Fn(usize),
    ) -> Result<()> {
        let done = Cell::new(conversations.iter().filter(|it| it.prompt().is_none()).count());
        let open = conversations.iter_mut().filter(|it| it.prompt().is_some());
        let each = async |conversation| {
            self.finish(conversation, cache, client).await?;
            done.set(done.get() + 1);
            progress(done.get());
            Ok(())
        };
        let all =
            stream::iter(open.map(Ok)).try_for_each_concurrent(client.limits.concurrency, each);
        let runtime = (tokio::runtime::Builder::new_current_thread().enable_all()).build();
        let runtime = runtime.map_err(|why| failure(format!("cannot start: {why}")))?;
        runtime.block_on(all)
    }

    /// Takes one conversation on until it has nothing to ask.
    pub(crate) async fn finish(
        &self,
        conversation: &mut impl Conversation,
        cache: &Cache,
        client: &Client<'_>,
    ) -> Result<()> {
        while let Some(request) = self.catch_up(conversation, cache) {
            match client.send(&request.body).await? {
                Delivery::Answered(body) => cache.keep(&request.id, body)?,
                Delivery::Refused(reason) => conversation.abandon(reason, None),
            }
        }
        Ok(())
    }

    /// Replays cached turns, and returns the first request that has no answer yet.
    fn catch_up(&self, conversation: &mut impl Conversation, cache: &Cache) -> Option<Request> {
        loop {
            let request = self.request(conversation)?;
            match cache.answer(&request.id).and_then(|body| self.reply(&body)) {
                Some(Reply { cut_off: Some(why), billed, .. }) => {
                    conversation.abandon(format!("the reply was cut off ({why})"), billed);
                }
                Some(reply) => conversation.receive(reply),
                None => return Some(request),
            }
        }
    }

    /// None for a conversation that is over.
    fn request(&self, conversation: &impl Conversation) -> Option<Request> {
        let mut body = (self.provider.format().request)(&self.name, &conversation.prompt()?);
        if let Some(fields) = body.as_object_mut() {
            fields.extend(self.parameters.clone());
            // Providers refuse an empty list of tools.
            fields.retain(|_, value| {
                !value.is_null() && !value.as_array().is_some_and(Vec::is_empty)
            });
        }
        let asked = format!("{} {body}{}", self.address(), conversation.salt());
        let hash = digest(&SHA256, asked.as_bytes());
        Some(Request { id: hex(hash.as_ref().iter().take(20)), body })
    }

    /// All of the model that decides its answers.
    pub(crate) fn identity(&self) -> Value {
        serde_json::json!([self.address(), self.name, self.parameters])
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        (self.provider.format().reply)(body)
    }

    fn url(&self) -> Url {
        let (mut url, path) = (self.base_url.clone(), self.provider.format().path);
        let base = self.base_url.path().trim_end_matches('/');
        let base = base.strip_suffix(path).unwrap_or(base);
        url.set_path(&format!("{}{path}", if base.is_empty() { "/v1" } else { base }));
        url
    }

    /// The URL without the parts that may hold a secret.
    fn address(&self) -> String {
        let url = self.url();
        format!("{}{}", url.origin().ascii_serialization(), url.path())
    }
}

fn failure(message: String) -> Diagnostic {
    Diagnostic::error("provider", message)
}
