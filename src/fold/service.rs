//! The server's name, and all else that holds for every operation.

use toolfold_runtime::surface::{Server, Service};

use super::draft::Draft;
use crate::api::Api;
use crate::infer::Lexicon;
use crate::map::{Lock, Map};
use crate::text::prose;

/// Words that a title has because it is the title of an API.
static BOILERPLATE: Lexicon = Lexicon::new(
    "api apis docs documentation for http json official open openapi proto public reference rest \
    restful rpc spec specification swagger the web",
);
const MAX_NAME_WORDS: usize = 3;
const MAX_NAME_CHARS: usize = 40;

/// Describes the service, and records in `lock` what had to be decided for that.
pub(super) fn describe(draft: &Draft<'_>, map: &Map, lock: &mut Lock) -> Service {
    let api = draft.api;
    let locked_name = lock.name.get_or_insert_with(|| service_name(api));
    let name = map.name.as_ref().unwrap_or(locked_name).clone();
    let locked_prefix = lock.env_prefix.get_or_insert_with(|| env_prefix(&name));
    let env_prefix = map.env_prefix.as_ref().unwrap_or(locked_prefix).clone();
    let (credentials, mut headers) = draft.credentials.name(&env_prefix, &mut lock.credentials);
    headers.retain(|extra, _| !map.headers.keys().any(|own| own.eq_ignore_ascii_case(extra)));
    headers.extend(map.headers.clone());
    let own_server = map.base_url.clone().map(|url| Server { url, ..Server::default() });
    let title = prose::sentences(&api.title, 100);
    Service {
        title: if title.is_empty() { name.clone() } else { title },
        name,
        version: prose::line(&api.version),
        instructions: map.instructions.clone(),
        env_prefix,
        server: own_server.or_else(|| api.server.clone()),
        credentials,
        headers,
        unserved: Vec::new(),
    }
}

/// The API's title in kebab case, as in `github` for "GitHub v3 REST API", or else its domain.
pub(crate) fn service_name(api: &Api) -> String {
    let mut name = name_words(&api.title);
    if name.is_empty() {
        name = name_words(&domain(api).unwrap_or_default());
    }
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert_str(0, "api-");
    }
    name.truncate(MAX_NAME_CHARS);
    name.trim_end_matches('-').to_owned()
}

/// The first run of words that are neither boilerplate nor a version, joined by hyphens.
fn name_words(title: &str) -> String {
    let title = title.to_ascii_lowercase().replace("'s ", " ");
    let is_specific = |word: &&str| !BOILERPLATE.has(word) && !is_version(word);
    let words = (title.split('(').next().unwrap_or_default())
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .skip_while(|word| !is_specific(word))
        .take_while(is_specific);
    words.take(MAX_NAME_WORDS).collect::<Vec<_>>().join("-")
}

/// `example` for a server at `api.example.org`.
fn domain(api: &Api) -> Option<String> {
    let url = url::Url::parse(&api.server.as_ref()?.url).ok()?;
    url.domain()?.rsplit('.').nth(1).map(str::to_owned)
}

fn is_version(word: &str) -> bool {
    (word.strip_prefix('v').unwrap_or(word).bytes()).all(|byte| byte.is_ascii_digit())
}

fn env_prefix(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase()
}
