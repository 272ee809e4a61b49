//! Tells the inputs that are really credentials, and so are no business of the model.

use std::collections::HashMap;

use itertools::Itertools;
use toolfold_runtime::surface::Place;

use crate::api::{Api, Input, Operation};
use crate::fold::repeats::is_idempotency_key;
use crate::infer::{self, Lexicon};

/// Names that hardly ever mean anything but a credential.
static SURE: Lexicon = Lexicon::new(
    "access_token api_key api_secret api_token apikey app_key auth_key auth_token authorization \
    authtoken bearer_token oauth_token ocp_apim_subscription_key private_token subscription_key",
);
/// Names that mean one only if the description or their presence everywhere says so.
static DOUBTFUL: Lexicon = Lexicon::new("access_key appid auth key secret token");
const CREDENTIAL_PHRASES: [&str; 7] = [
    "authenticat",
    "authoriz",
    "authoris",
    "access token",
    "api key",
    "api token",
    "application key",
];
const PAGING_PHRASES: [&str; 5] = ["page", "pagina", "cursor", "continu", "next"];
/// With fewer operations than this, being in all of them proves nothing.
const MIN_OPERATIONS: usize = 5;

/// The names that an API asks for all over the place, as it would for a credential.
pub(super) struct CommonNames {
    usual: Vec<String>,
    /// Headers of the API's own naming, in lower case.
    own: Vec<String>,
}

impl CommonNames {
    pub(super) fn of(api: &Api) -> Self {
        let mut counts: HashMap<String, (usize, bool)> = HashMap::new();
        for input in api.operations.iter().flat_map(|operation| &operation.inputs) {
            let Some((name, is_stated)) = candidate(input) else { continue };
            if is_stated || input.description.is_empty() {
                let (count, any_stated) = counts.entry(name).or_default();
                *count += 1;
                *any_stated |= is_stated;
            }
        }
        let total = api.operations.len();
        let names = counts.into_iter().filter(|&(_, (count, is_stated))| {
            if is_stated {
                count >= 2 && count * 2 > total
            } else {
                count >= MIN_OPERATIONS && count * 10 >= total * 9
            }
        });
        Self { usual: names.map(|(name, _)| name).collect(), own: own_headers(api) }
    }

    /// Whether `input` proves who the caller is, and is neither a page token nor the subject.
    pub(super) fn is_credential(&self, operation: &Operation, input: &Input) -> bool {
        let Some((name, is_stated)) = candidate(input) else {
            return token_header(input).is_some_and(|it| self.own.contains(&it));
        };
        if !is_stated && mentions(input, &PAGING_PHRASES) {
            return false;
        }
        match input.wire.place {
            Place::Header | Place::Cookie => {
                is_stated || name != "key" || self.usual.contains(&name)
            }
            _ if self.usual.contains(&name) => !is_also_outside_the_body(operation, input),
            Place::Query => is_stated && !is_about(operation, &name),
            _ => false,
        }
    }
}

/// The headers like `Acme-Dev-Token`, if most operations demand one and no scheme is declared.
fn own_headers(api: &Api) -> Vec<String> {
    if !api.security_schemes.is_empty() {
        return Vec::new();
    }
    let demands =
        api.operations.iter().map(|it| it.inputs.iter().filter_map(token_header).collect_vec());
    let demands = demands.filter(|names| !names.is_empty()).collect_vec();
    if demands.len() * 5 < api.operations.len() * 4 {
        return Vec::new();
    }
    let counts = demands.into_iter().flatten().counts().into_iter();
    counts.filter(|(_, count)| *count >= MIN_OPERATIONS).map(|(name, _)| name).collect()
}

/// The name in lower case of a required header that carries a token.
fn token_header(input: &Input) -> Option<String> {
    let is_demanded = input.wire.place == Place::Header && input.required && input.is_text();
    let name = is_demanded.then(|| input.wire.name.to_ascii_lowercase())?;
    (name.ends_with("token") && !is_idempotency_key(input)).then_some(name)
}

/// The input's name in snake case if a credential might go by it, and whether it is said to be one.
fn candidate(input: &Input) -> Option<(String, bool)> {
    let place = input.wire.place;
    let lower = input.wire.name.to_ascii_lowercase();
    let is_candidate = matches!(place, Place::Header | Place::Cookie | Place::Query | Place::Body)
        && ["key", "token", "secret", "auth", "appid"].iter().any(|part| lower.contains(part))
        && input.is_text()
        // This is how frameworks show an optional bearer token, which is assumed anyway.
        && !(lower == "authorization" && input.schema["type"].is_array());
    let snake = is_candidate.then(|| infer::snake(&input.wire.name))?;
    let name = snake.strip_prefix("x_").unwrap_or(&snake);
    // A header may carry its vendor's name first, as `X-Acme-Api-Key` does.
    let unbranded = name.split_once('_').map(|(_, rest)| rest);
    if let Some(rest) = unbranded.filter(|rest| place == Place::Header && SURE.has(rest)) {
        return Some((rest.to_owned(), true));
    }
    let is_stated = || SURE.has(name) || mentions(input, &CREDENTIAL_PHRASES);
    (SURE.has(name) || DOUBTFUL.has(name)).then(|| (name.to_owned(), is_stated()))
}

fn mentions(input: &Input, phrases: &[&str]) -> bool {
    let description = input.description.to_lowercase();
    phrases.iter().any(|phrase| description.contains(phrase))
}

/// Where both the query and the body have a `key`, the one in the body is data.
fn is_also_outside_the_body(operation: &Operation, input: &Input) -> bool {
    let is_same_name = |Input { wire, .. }: &Input| {
        matches!(wire.place, Place::Query | Place::Header) && wire.name == input.wire.name
    };
    input.wire.place == Place::Body && operation.inputs.iter().any(is_same_name)
}

/// Whether the path names the very thing, as `/tokens/check?access_token=` does.
fn is_about(operation: &Operation, name: &str) -> bool {
    let thing = name.rsplit('_').next().unwrap_or(name);
    operation.endpoint.path.to_ascii_lowercase().contains(thing)
}
