//! Reads the policy file, and reads it again whenever it has changed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::rules::{Matcher, Policy};
use crate::common::lock;
use crate::common::suggest::by_likeness;
use crate::common::text_file::read;
use crate::model::catalog::{Catalog, Entry};
use crate::model::surface::Builtin;

const VERSION: u32 = 1;

/// The rules, or what is wrong with the file, under which nothing is allowed.
pub(crate) type Loaded = Result<Arc<Policy>, String>;

pub(crate) struct PolicyFile {
    path: PathBuf,
    /// The text as last read, and what came of it.
    last: Mutex<(Result<String, String>, Loaded)>,
}

impl PolicyFile {
    /// A server does not start on a faulty policy.
    pub fn open(path: &Path, catalog: &Catalog) -> Result<Self, String> {
        let text = read(path);
        let policy = load(path, text.clone(), catalog)?;
        Ok(Self { path: path.to_owned(), last: Mutex::new((text, Ok(policy))) })
    }

    /// Compares the text itself, as two edits can share a size and a timestamp.
    pub fn current(&self, catalog: &Catalog) -> Loaded {
        let text = read(&self.path);
        let (last_text, policy) = &mut *lock(&self.last);
        if *last_text != text {
            *policy = load(&self.path, text.clone(), catalog);
            *last_text = text;
            match policy {
                Ok(_) => tracing::info!(path = %self.path.display(), "policy reloaded"),
                Err(fault) => tracing::error!("every call is refused: {fault}"),
            }
        }
        policy.clone()
    }
}

fn load(path: &Path, text: Result<String, String>, catalog: &Catalog) -> Loaded {
    let policy = text.and_then(|text| parse(&text, catalog));
    policy.map(Arc::new).map_err(|fault| format!("policy {}: {fault}", path.display()))
}

pub(super) fn parse(text: &str, catalog: &Catalog) -> Result<Policy, String> {
    #[derive(Deserialize)]
    struct Head {
        version: Option<u32>,
    }
    let version =
        from_yaml::<Option<Head>>(text)?.and_then(|head| head.version).ok_or_else(|| {
            format!("must begin with `version: {VERSION}` and `default: allow` or `default: deny`")
        })?;
    if version != VERSION {
        return Err(format!("has version {version}, but this server reads only version {VERSION}"));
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
    let dispatcher = |entry: &Entry| Builtin::Dispatch(entry.effect.access()).name();
    let tools = |entry: &Entry| vec![catalog.home_of(entry).to_owned(), dispatcher(entry).into()];
    let actions = |entry: &Entry| vec![entry.name.to_string(), catalog.full_name(entry)];
    let endpoints = |entry: &Entry| match entry.is_job() {
        true => entry.action().operations_and_steps().map(|it| it.endpoint.to_string()).collect(),
        false => entry.outline().into_iter().map(|(it, _)| it.into_owned()).collect(),
    };
    let kinds: [(_, _, &NamesOf); 3] = [
        ("tool with actions", &matcher.tool, &tools),
        ("action", &matcher.action, &actions),
        ("operation", &matcher.operation, &endpoints),
    ];
    let mut reached: Vec<&Entry> = catalog.entries.iter().collect();
    for (kind, patterns, names_of) in kinds.into_iter().filter(|(_, it, _)| !it.is_empty()) {
        let names: Vec<String> = reached.iter().flat_map(|it| names_of(it)).collect();
        if let Some(pattern) = patterns.first_unmatched(&names) {
            return Err(unknown(kind, &pattern, names));
        }
        reached.retain(|entry| names_of(entry).iter().any(|name| patterns.admit(name)));
    }
    let arguments = |entry: &&Entry| -> Vec<String> {
        let action = entry.action_uncached();
        let all = action.operations_and_steps().flat_map(|it| &it.arguments);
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
    let nearest = by_likeness(written, known).first().map(|it| format!("; the nearest is `{it}`"));
    format!("`{written}` names no {kind} that this rule covers{}", nearest.unwrap_or_default())
}
