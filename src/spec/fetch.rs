//! Downloads a document.

use std::error::Error as _;
use std::time::Duration;

use reqwest::header::ACCEPT;
use reqwest::redirect::Policy;
use url::Url;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::limits::MAX_BYTES;
use crate::document::{Document, Syntax};

const TIMEOUT: Duration = Duration::from_secs(120);
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
const FORMATS: &str = "application/json, application/yaml, */*;q=0.5";
const MAX_REDIRECTS: usize = 10;

/// The document, and the URL that it turned out to have. No redirect leads out of the folder `within`.
pub(super) fn document(url: &Url, within: Option<&Url>, syntax: Syntax) -> Result<(Url, Document)> {
    let name = name_of(url);
    // A thread of its own lets this block whether or not the caller is inside a runtime.
    let outcome = std::thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let mut builder = tokio::runtime::Builder::new_current_thread();
            let runtime = builder.enable_all().build().map_err(|e| e.to_string())?;
            runtime.block_on(download(url, within.cloned())).map_err(explain)
        });
        worker.join().unwrap_or_else(|_| Err("the download broke off".into()))
    });
    let (url, bytes) = outcome.map_err(|reason| {
        Diagnostic::error("unreadable-url", format!("cannot fetch `{name}`: {reason}"))
            .at(Location::file(&name))
            .remedy("check the URL; if it needs a login, download the spec and name the file")
    })?;
    Ok((url, Document::parse_as(name, bytes, syntax)?))
}

/// A URL without the parts that may hold a secret.
pub(super) fn name_of(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub(super) fn is_under(url: &Url, folder: &Url) -> bool {
    // A server may decode these before it resolves the dots between them.
    let hides_separator = |rest: &str| {
        let rest = rest.to_ascii_lowercase();
        rest.contains("%2f") || rest.contains("%5c")
    };
    let rest = url.path().strip_prefix(folder.path());
    url.origin() == folder.origin() && rest.is_some_and(|rest| !hides_separator(rest))
}

async fn download(url: &Url, within: Option<Url>) -> reqwest::Result<(Url, Vec<u8>)> {
    toolfold_runtime::tooling::install_cryptography();
    let redirects = Policy::custom(move |attempt| match &within {
        Some(folder) if !is_under(attempt.url(), folder) => {
            attempt.error("it leads out of the spec's folder, which needs `--allow-network`")
        }
        _ => Policy::limited(MAX_REDIRECTS).redirect(attempt),
    });
    let client = reqwest::Client::builder()
        .user_agent(concat!("toolfold/", env!("CARGO_PKG_VERSION")))
        .redirect(redirects)
        .referer(false)
        .connect_timeout(IDLE_TIMEOUT)
        .read_timeout(IDLE_TIMEOUT)
        .timeout(TIMEOUT)
        .build()?;
    let mut response = client.get(url.clone()).header(ACCEPT, FORMATS).send().await?;
    response.error_for_status_ref()?;
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok((response.url().clone(), bytes))
}

fn explain(error: reqwest::Error) -> String {
    if let Some(status) = error.status() {
        return format!("the server answered {status}");
    }
    let error = error.without_url();
    let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    cause.map_or_else(|| error.to_string(), ToString::to_string)
}
