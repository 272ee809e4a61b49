//! Reads the policy file, and reads it again whenever it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;

use super::Standing;
use super::rules::{Matcher, Policy};
use crate::common::suggest::by_likeness;
use crate::common::text_file::read;
use crate::model::catalog::{Catalog, Entry};
use crate::model::surface::Builtin;

const VERSION: u32 = 1;

pub(crate) struct PolicyFile {
    path: PathBuf,
    last: Mutex<Reading>,
}

struct Reading {
    text: Result<String, String>,
    standing: Standing,
}

impl PolicyFile {
    /// A server does not start on a faulty policy.
    pub fn open(path: &Path, catalog: &Catalog) -> Result<Self, String> {
        let reading = Reading::of(path, read(path), catalog);
        if let Standing::Broken(fault) = &reading.standing {
            return Err(fault.to_string());
        }
        Ok(Self { path: path.to_owned(), last: Mutex::new(reading) })
    }

    /// Compares the text itself, as two edits can share a size and a timestamp.
    pub fn current(&self, catalog: &Catalog) -> Standing {
        let text = read(&self.path);
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if last.text != text {
            *last = Reading::of(&self.path, text, catalog);
            match &last.standing {
                Standing::Broken(fault) => tracing::error!("every call is refused: {fault}"),
                _ => tracing::info!(path = %self.path.display(), "policy reloaded"),
            }
        }
        last.standing.clone()
    }
}

impl Reading {
    fn of(path: &Path, text: Result<String, String>, catalog: &Catalog) -> Self {
        let standing = match text.clone().and_then(|text| parse(&text, catalog)) {
            Ok(policy) => Standing::Rules(Arc::new(policy)),
            Err(fault) => Standing::Broken(format!("policy {}: {fault}", path.display()).into()),
        };
        Self { text, standing }
    }
}

pub(super) fn parse(text: &str, catalog: &Catalog) -> Result<Policy, String> {
    #[derive(Deserialize)]
    struct Head {
        version: Option<u32>,
    }
    match from_yaml::<Option<Head>>(text)?.and_then(|head| head.version) {
        Some(VERSION) => {}
        Some(other) => {
            return Err(format!(
                "has version {other}, but this server reads only version {VERSION}"
            ));
        }
        None => {
            return Err(format!(
                "must begin with `version: {VERSION}` and `default: allow` or `default: deny`"
            ));
        }
    }
    let policy: Policy = from_yaml(text)?;
    for rule in &policy.rules {
        let line = rule.referenced.line();
        (std::iter::once(&rule.value.when).chain(&rule.value.unless))
            .try_for_each(|matcher| check_names(matcher, catalog))
            .map_err(|fault| format!("line {line}: {fault}"))?;
    }
    Ok(policy)
}

fn from_yaml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
    };
    // Pasted from a page, a no-break space would join a value, and a `deny` of it would stop nothing.
    serde_saphyr::from_str_with_options(&text.replace('\u{a0}', " "), options)
        .map_err(|error| error.to_string())
}

/// A misspelt name in a `deny` rule would let through the very call that it is meant to stop.
fn check_names(matcher: &Matcher, catalog: &Catalog) -> Result<(), String> {
    let tools = |entry: &Entry| {
        vec![
            catalog.home_of(entry).to_owned(),
            Builtin::Dispatch(entry.effect.access()).name().to_owned(),
        ]
    };
    let actions = |entry: &Entry| vec![entry.name.to_string(), catalog.full_name(entry)];
    let endpoints =
        |entry: &Entry| entry.outline().into_iter().map(|(it, _)| it.into_owned()).collect();
    let kinds: [(_, _, &NamesOf); 3] = [
        ("tool with actions", &matcher.tool, &tools),
        ("action", &matcher.action, &actions),
        ("operation", &matcher.operation, &endpoints),
    ];
    let mut reached: Vec<&Entry> = catalog.entries.iter().collect();
    for (kind, patterns, names_of) in kinds.into_iter().filter(|(_, it, _)| !it.0.0.is_empty()) {
        let names: Vec<String> = reached.iter().flat_map(|it| names_of(it)).collect();
        if let Some(pattern) =
            (patterns.0.0.iter()).find(|it| !names.iter().any(|name| it.matches(name)))
        {
            return Err(unknown(kind, &pattern.to_string(), names));
        }
        reached.retain(|entry| names_of(entry).iter().any(|name| patterns.admit(name)));
    }
    let arguments = |entry: &&Entry| -> Vec<String> {
        let action = entry.glimpse();
        let all = action.operations.iter().flat_map(|it| &it.arguments);
        all.map(|argument| argument.name.clone()).collect()
    };
    for path in matcher.arguments.keys() {
        let begins = |name: String| {
            (path.strip_prefix(&name)).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        if !reached.iter().flat_map(arguments).any(begins) {
            return Err(unknown("argument", path, reached.iter().flat_map(arguments).collect()));
        }
    }
    Ok(())
}

type NamesOf<'a> = dyn Fn(&Entry) -> Vec<String> + 'a;

fn unknown(kind: &str, written: &str, known: Vec<String>) -> String {
    match by_likeness(written, known).first() {
        Some(nearest) => {
            format!("`{written}` names no {kind} that this rule covers; the nearest is `{nearest}`")
        }
        None => format!("`{written}` names no {kind} that this rule covers"),
    }
}
