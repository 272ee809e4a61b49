//! The files of the providers' batch services. A batch takes each conversation one turn further.

use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{Cache, Conversation, Model};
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
    let format = model.provider.format();
    let requests = all.iter().filter_map(|it| model.request(it)).unique_by(|it| it.id.clone());
    let lines = requests.map(|it| (format.batch_line)(it.id, format.path, it.body)).collect_vec();
    files::write_atomic(path, lines.iter().map(|line| format!("{line}\n")).join(""))?;
    Ok(lines.len())
}

/// Takes a service's results into the cache. Requests that failed stay open, with a warning.
pub(crate) fn import(model: &Model, path: &Path, cache: &Cache) -> Result<Vec<Diagnostic>> {
    let (mut answers, mut found) = (Vec::new(), Vec::new());
    lines::read(path, |location, line: Result<Line, _>| match line {
        Ok(line) => match &line.response[model.provider.format().batch_body] {
            body if model.reply(body).is_some() => answers.push((line.custom_id, body.clone())),
            _ => found.push(unanswered().at(location)),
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

fn unanswered() -> Diagnostic {
    Diagnostic::warning("failed-request", "this line holds no answer of the model")
        .remedy("check --provider; --export writes the request again")
}

fn malformed(reason: &str) -> Diagnostic {
    Diagnostic::error("invalid-batch", format!("this is no result: {reason}"))
        .remedy("import the results file as the batch service wrote it")
}
