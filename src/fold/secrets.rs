//! Tells the inputs that are the server's business, not the model's: credentials and
//! idempotency keys.

use std::collections::HashMap;

use toolfold_runtime::surface::Place;

use crate::api::{Api, Input, Operation};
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
const MIN_WITNESSES: usize = 5;

/// The names that an API asks for all over the place, as it would for a credential.
pub(super) struct Pervasive(Vec<String>);

impl Pervasive {
    pub(super) fn of(api: &Api) -> Self {
        let mut counts: HashMap<String, (usize, bool)> = HashMap::new();
        for input in api.operations.iter().flat_map(|operation| &operation.inputs) {
            let Some(name) = suspect_name(input) else {
                continue;
            };
            let is_vouched = SURE.has(&name) || mentions(input, &CREDENTIAL_PHRASES);
            if is_vouched || input.description.is_empty() {
                let (count, any_vouched) = counts.entry(name).or_default();
                *count += 1;
                *any_vouched |= is_vouched;
            }
        }
        let total = api.operations.len();
        let names = counts.into_iter().filter(|&(_, (count, is_vouched))| {
            if is_vouched {
                count >= 2 && count * 2 > total
            } else {
                count >= MIN_WITNESSES && count * 10 >= total * 9
            }
        });
        Self(names.map(|(name, _)| name).collect())
    }

    /// Whether `input` proves who the caller is, and is neither a page token nor the subject.
    pub(super) fn is_credential(&self, operation: &Operation, input: &Input) -> bool {
        let Some(name) = suspect_name(input) else {
            return false;
        };
        let is_vouched = SURE.has(&name) || mentions(input, &CREDENTIAL_PHRASES);
        if !is_vouched && mentions(input, &PAGING_PHRASES) {
            return false;
        }
        match input.wire.place {
            Place::Header | Place::Cookie => is_vouched || name != "key" || self.0.contains(&name),
            _ if self.0.contains(&name) => !has_namesake_outside_the_body(operation, input),
            Place::Query => is_vouched && !is_about(operation, &name),
            _ => false,
        }
    }
}

/// The input's name in snake case, if a credential might go by it.
fn suspect_name(input: &Input) -> Option<String> {
    let place = input.wire.place;
    let lower = input.wire.name.to_ascii_lowercase();
    let is_candidate = matches!(place, Place::Header | Place::Cookie | Place::Query | Place::Body)
        && ["key", "token", "secret", "auth", "appid"].iter().any(|part| lower.contains(part))
        && input.schema.get("type").is_none_or(|kind| kind == "string");
    let snake = is_candidate.then(|| infer::snake(&input.wire.name))?;
    let name = snake.strip_prefix("x_").unwrap_or(&snake);
    // A header may carry its vendor's name first, as `X-Acme-Api-Key` does.
    let unbranded = name.split_once('_').map(|(_, rest)| rest);
    if let Some(rest) = unbranded.filter(|rest| place == Place::Header && SURE.has(rest)) {
        return Some(rest.to_owned());
    }
    (SURE.has(name) || DOUBTFUL.has(name)).then(|| name.to_owned())
}

fn mentions(input: &Input, phrases: &[&str]) -> bool {
    let description = input.description.to_lowercase();
    phrases.iter().any(|phrase| description.contains(phrase))
}

/// Where both the query and the body have a `key`, the one in the body is data.
fn has_namesake_outside_the_body(operation: &Operation, input: &Input) -> bool {
    let is_namesake = |other: &Input| {
        matches!(other.wire.place, Place::Query | Place::Header)
            && other.wire.name == input.wire.name
    };
    input.wire.place == Place::Body && operation.inputs.iter().any(is_namesake)
}

/// Whether the path names the very thing, as `/tokens/check?access_token=` does.
fn is_about(operation: &Operation, name: &str) -> bool {
    let thing = name.rsplit('_').next().unwrap_or(name);
    operation.endpoint.path.to_ascii_lowercase().contains(thing)
}

/// Whether `input` is the key by which the API recognises a repeated request.
pub(super) fn is_idempotency_key(input: &Input) -> bool {
    let name = input.wire.name.to_ascii_lowercase();
    let is_key = matches!(input.wire.place, Place::Header | Place::Query | Place::Body)
        && ["key", "token", "id"].iter().any(|end| name.ends_with(end))
        && input.schema.get("type").is_none_or(|kind| kind == "string");
    let is_of_the_request =
        name.contains("request") || name.starts_with("client") && name.ends_with("token");
    is_key && (name.contains("idempoten") || is_of_the_request && mentions(input, &["idempoten"]))
}
