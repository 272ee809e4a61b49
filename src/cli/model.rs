//! The flags that reach a language model, for any command that asks one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::term::{self, Progress};
use super::values::assignment;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Cache, Client, Conversation, Limits, Model, Prompt, Provider, batch};
use crate::project::web_address;
use crate::text::prose::counted;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "The model")]
pub struct ModelArgs {
    /// The language model to ask
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The format that its endpoint speaks
    #[arg(long, value_enum, default_value_t, requires = "model")]
    provider: Provider,
    /// The endpoint's base, such as http://127.0.0.1:8080/v1 [default: the provider's own]
    #[arg(long, value_name = "URL", requires = "model")]
    provider_url: Option<String>,
    /// The variable that holds the key [default, for the provider's own URL only:
    /// OPENAI_API_KEY or ANTHROPIC_API_KEY]
    #[arg(long, value_name = "VARIABLE", requires = "model")]
    key_env: Option<String>,
    /// A further field of each request, such as temperature=0 (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, requires = "model")]
    param: Vec<(String, String)>,
    /// How many requests may be open at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,
    /// The most requests a minute
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rate: Option<u32>,
    /// How often to ask again after a rate limit or a passing fault
    #[arg(long, value_name = "N", default_value_t = 6)]
    retries: u32,
    /// How long one answer may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Where answers are kept, so that a stopped run resumes
    #[arg(long, value_name = "FILE", default_value = ".toolfold/eval-cache.jsonl")]
    cache: PathBuf,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
    /// The price of a million input and output tokens, for the estimate
    #[arg(long, value_name = "IN,OUT", value_parser = price, requires = "model")]
    price: Option<(f64, f64)>,
    /// Print the estimate and stop
    #[arg(long, requires = "model")]
    pub estimate: bool,
    /// Send nothing, but write the open requests for the provider's batch service
    #[arg(long, value_name = "FILE", requires = "model")]
    export: Option<PathBuf>,
    /// Send nothing, but take answers from a batch service's results (repeatable)
    #[arg(long, value_name = "FILE", requires = "model")]
    import: Vec<PathBuf>,
}

impl ModelArgs {
    /// Whether the conversations are over, which an estimate or an export does not bring about.
    pub fn converse(&self, model: &Model, all: &mut [impl Conversation]) -> Result<bool> {
        let cache = self.cache(model)?;
        model.replay(all, &cache);
        if !self.announce(all)? {
            return Ok(false);
        }
        if all.iter().all(|it| it.prompt().is_none()) {
            return Ok(true);
        }
        let Some(client) = self.client(model)? else {
            return self.hand_over(model, all).map(|()| false);
        };
        let total = all.len();
        let progress = Progress::start(format!("asking {}", model.name));
        model.converse(all, &cache, &client, |done| progress.step(done, total)).map(|()| true)
    }

    /// None with `--no-cache`.
    pub fn cache_path(&self) -> Option<&Path> {
        (!self.no_cache).then_some(&self.cache)
    }

    /// With all that `--import` brings.
    pub fn cache(&self, model: &Model) -> Result<Cache> {
        let cache = self.cache_path().map_or(Ok(Cache::default()), Cache::open)?;
        for path in &self.import {
            term::diagnostics(&batch::import(model, path, &cache)?);
        }
        Ok(cache)
    }

    /// Prints the estimate, and says whether to go on.
    pub fn announce(&self, all: &[impl Conversation]) -> Result<bool> {
        let open: Vec<Prompt<'_>> = all.iter().filter_map(Conversation::prompt).collect();
        if self.estimate {
            term::out(self.describe(&open, all.len()))?;
        } else if !open.is_empty() {
            term::note(self.describe(&open, all.len()));
        }
        Ok(!self.estimate)
    }

    pub fn is_batch(&self) -> bool {
        self.export.is_some() || !self.import.is_empty()
    }

    /// None where a batch service is to answer.
    pub fn client<'a>(&self, model: &'a Model) -> Result<Option<Client<'a>>> {
        let limits = Limits {
            concurrency: self.concurrency.into(),
            per_minute: self.rate,
            retries: self.retries,
            timeout: Duration::from_secs(self.timeout.into()),
        };
        (!self.is_batch()).then(|| Client::new(model, self.key()?, limits)).transpose()
    }

    /// Writes the open requests for a batch service, or fails for want of `--export`.
    pub fn hand_over(&self, model: &Model, all: &[impl Conversation]) -> Result<()> {
        let Some(path) = &self.export else {
            let open = counted(all.iter().filter_map(Conversation::prompt).count(), "request");
            let message = format!("there is no answer yet to {open}");
            let remedy = "add --export for the next batch, and keep the other flags and the map as they were";
            return Err(Diagnostic::error("unfinished-batch", message).remedy(remedy).into());
        };
        let requests = counted(batch::export(model, all, path)?, "request");
        let path = path.display();
        term::note(format_args!("Wrote {requests} to {path}; pass the results to --import."));
        Ok(())
    }

    /// None without `--model`.
    pub fn model(&self) -> Result<Option<Model>> {
        let Some(name) = self.model.clone() else {
            return Ok(None);
        };
        // Parsed here, as clap would quote a URL that may hold a password.
        let url = self.provider_url.as_deref().unwrap_or(self.provider.format().default_url);
        let base_url = web_address(url).ok_or_else(|| {
            Diagnostic::error("provider", "--provider-url is no http or https URL")
                .remedy("write it as http://127.0.0.1:8080/v1")
        })?;
        let parameters = self.param.iter().map(|(name, text)| {
            let value = serde_json::from_str(text).unwrap_or_else(|_| Value::from(&**text));
            (name.clone(), value)
        });
        let parameters = parameters.collect();
        Ok(Some(Model { provider: self.provider, name, base_url, parameters }))
    }

    /// A provider's key goes to another URL only when it is named.
    fn key(&self) -> Result<Option<String>> {
        let usual = self.provider_url.is_none().then(|| self.provider.format().key_variable);
        let Some(variable) = self.key_env.as_deref().or(usual) else {
            return Ok(None);
        };
        let key = std::env::var(variable).unwrap_or_default();
        if key.trim().is_empty() {
            // What was given for a name may be the key itself.
            let named = if self.key_env.is_some() { "the variable of --key-env" } else { variable };
            let error = Diagnostic::error("missing-key", format!("{named} is not set"));
            return Err(error.remedy("set it, or name a local server with --provider-url").into());
        }
        Ok(Some(key.trim().to_owned()))
    }

    /// What the open conversations will take if each needs just one more turn.
    fn describe(&self, open: &[Prompt<'_>], total: usize) -> String {
        let input_tokens: usize = open.iter().map(|it| it.input_tokens).sum();
        let output_tokens: usize = open.iter().map(|it| it.output_tokens).sum();
        let cost = self.price.map_or("; --price gives the cost".into(), |(input, output)| {
            let cost = (input_tokens as f64 * input + output_tokens as f64 * output) / 1e6;
            format!(", costing about {cost:.2}")
        });
        format!(
            "Estimate: {} ({} cached), {input_tokens} tokens in and {output_tokens} out{cost}.\n\
             Any further turn takes as much again, and a model's reasoning comes on top.",
            counted(open.len(), "request"),
            total - open.len(),
        )
    }
}

fn price(text: &str) -> Result<(f64, f64), &'static str> {
    let amount = |text: &str| text.trim().parse().ok().filter(|it| (0.0..1e9).contains(it));
    (text.split_once(',').and_then(|(input, output)| amount(input).zip(amount(output))))
        .ok_or("give two prices, as in 3,15")
}
