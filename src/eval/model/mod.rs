//! Plays episodes with a real model: from the cache, over HTTP, or through a batch service.

mod anthropic;
pub(crate) mod batch;
mod cache;
mod client;
mod openai;

use std::cell::Cell;

use futures_util::{TryStreamExt, stream};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use toolfold_runtime::tooling::hex;
use url::Url;

pub(crate) use cache::Cache;
pub(crate) use client::{Client, Limits};

use super::episode::{Episode, Reply};
use crate::diagnostic::{Diagnostic, Result};
use client::Delivery;

/// What a call costs to write, roughly.
const OUTPUT_TOKENS: usize = 60;

/// The format that an endpoint speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Provider {
    /// Chat Completions, from OpenAI or any compatible server
    #[default]
    Openai,
    /// Anthropic's Messages API
    Anthropic,
}

impl Provider {
    pub(crate) fn default_url(self) -> &'static str {
        match self {
            Self::Openai => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
        }
    }

    pub(crate) fn key_variable(self) -> &'static str {
        match self {
            Self::Openai => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    fn path(self) -> &'static str {
        match self {
            Self::Openai => "/chat/completions",
            Self::Anthropic => "/messages",
        }
    }

    /// None for a body that is no answer in this format.
    fn reply(self, body: &Value) -> Option<Reply> {
        match self {
            Self::Openai => openai::reply(body),
            Self::Anthropic => anthropic::reply(body),
        }
    }
}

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

/// What the open episodes will take if each needs just one more turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Estimate {
    pub requests: usize,
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl Estimate {
    pub(crate) fn of(episodes: &[Episode<'_>]) -> Self {
        let open = || episodes.iter().filter(|episode| !episode.is_over());
        Self {
            requests: open().count(),
            input_tokens: open().map(|episode| episode.prompt_tokens).sum(),
            output_tokens: open().count() * OUTPUT_TOKENS,
        }
    }
}

impl Model {
    /// Takes each episode as far as the cache has answers.
    pub(crate) fn replay(&self, episodes: &mut [Episode<'_>], cache: &Cache) {
        for episode in episodes {
            self.catch_up(episode, cache);
        }
    }

    /// Plays every episode to its end, and tells `progress` how many have been.
    pub(crate) fn play(
        &self,
        episodes: &mut [Episode<'_>],
        cache: &Cache,
        client: &Client<'_>,
        progress: impl Fn(usize),
    ) -> Result<()> {
        let done = Cell::new(episodes.iter().filter(|it| it.is_over()).count());
        let (done, progress) = (&done, &progress);
        let open = episodes.iter_mut().filter(|episode| !episode.is_over());
        let all = stream::iter(open.map(Ok)).try_for_each_concurrent(
            client.limits.concurrency,
            |episode| async move {
                self.finish(episode, cache, client).await?;
                done.set(done.get() + 1);
                progress(done.get());
                Ok(())
            },
        );
        let runtime = (tokio::runtime::Builder::new_current_thread().enable_all()).build();
        let runtime = runtime.map_err(|why| failure(format!("cannot start: {why}")))?;
        runtime.block_on(all)
    }

    async fn finish(
        &self,
        episode: &mut Episode<'_>,
        cache: &Cache,
        client: &Client<'_>,
    ) -> Result<()> {
        while let Some(request) = self.catch_up(episode, cache) {
            match client.send(&request.body).await? {
                Delivery::Answered(body, reply) => {
                    cache.keep(&request.id, body)?;
                    episode.hear(reply);
                }
                Delivery::Refused(reason) => episode.refuse(reason),
            }
        }
        Ok(())
    }

    /// Replays cached turns, and returns the first request that has no answer yet.
    fn catch_up(&self, episode: &mut Episode<'_>, cache: &Cache) -> Option<Request> {
        while !episode.is_over() {
            let request = self.request(episode);
            let cached = cache.answer(&request.id);
            match cached.and_then(|body| self.provider.reply(&body)) {
                Some(reply) => episode.hear(reply),
                None => return Some(request),
            }
        }
        None
    }

    fn request(&self, episode: &Episode<'_>) -> Request {
        let mut body = match self.provider {
            Provider::Openai => openai::request(&self.name, episode),
            Provider::Anthropic => anthropic::request(&self.name, episode),
        };
        if let Some(fields) = body.as_object_mut() {
            fields.extend(self.parameters.clone());
            fields.retain(|_, value| !value.is_null());
        }
        let hash = digest(&SHA256, format!("{} {body}", self.address()).as_bytes());
        Request { id: hex(hash.as_ref().iter().take(20)), body }
    }

    fn url(&self) -> Url {
        let mut url = self.base_url.clone();
        let base = self.base_url.path().trim_end_matches('/');
        let base = match base.strip_suffix(self.provider.path()).unwrap_or(base) {
            "" => "/v1",
            base => base,
        };
        url.set_path(&format!("{base}{}", self.provider.path()));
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
