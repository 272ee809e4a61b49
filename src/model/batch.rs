//! The files of the providers' batch services. A batch takes each conversation one turn further.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cache, Conversation, Model, Provider, Request};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::files::{self, lines};

/// A line of results from either service.
#[derive(Deserialize)]
struct Line {
    custom_id: String,
    #[serde(default, alias = "result")]
    response: Value,
}

/// Writes the requests that have no answer yet, and says how many.
pub(crate) fn export(model: &Model, all: &[impl Conversation], path: &Path) -> Result<usize> {
    let mut seen = HashSet::new();
    let requests = all.iter().filter_map(|it| model.request(it));
    let lines = (requests.filter(|request| seen.insert(request.id.clone())))
        .map(|request| format!("{}\n", line(model.provider, request)));
    files::write_atomic(path, lines.collect::<String>())?;
    Ok(seen.len())
}

fn line(provider: Provider, Request { id, body }: Request) -> Value {
    match provider {
        Provider::Openai | Provider::OpenaiResponses => {
            let url = format!("/v1{}", provider.path());
            json!({"custom_id": id, "method": "POST", "url": url, "body": body})
        }
        Provider::Anthropic => json!({"custom_id": id, "params": body}),
    }
}

/// Takes a service's results into the cache. Requests that failed stay open, with a warning.
pub(crate) fn import(model: &Model, path: &Path, cache: &Cache) -> Result<Vec<Diagnostic>> {
    let (mut answers, mut found) = (Vec::new(), Vec::new());
    lines::read(path, |location, line: Result<Line, _>| match line {
        Ok(line) => match answer(model.provider, &line.response) {
            Some(body) => answers.push((line.custom_id, body.clone())),
            None => found.push(unanswered().at(location)),
        },
        Err(reason) => found.push(malformed(&reason).at(location)),
    })?;
    found.sort_by_key(|problem| !problem.is_error());
    found.truncate(lines::MAX_PROBLEMS);
    let warnings = Error::check(found)?;
    for (request, body) in answers {
        if cache.answer(&request).as_ref() != Some(&body) {
            cache.keep(&request, body)?;
        }
    }
    Ok(warnings)
}

fn answer(provider: Provider, response: &Value) -> Option<&Value> {
    let body = match provider {
        Provider::Openai | Provider::OpenaiResponses => &response["body"],
        Provider::Anthropic => &response["message"],
    };
    provider.reply(body).map(|_| body)
}

fn unanswered() -> Diagnostic {
    Diagnostic::warning("failed-request", "this line holds no answer of the model")
        .remedy("check --provider; --export writes the request again")
}

fn malformed(reason: &str) -> Diagnostic {
    Diagnostic::error("invalid-batch", format!("this is no result: {reason}"))
        .remedy("import the results file as the batch service wrote it")
}
