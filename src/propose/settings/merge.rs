//! Finds the read that returns what a write replaces.

use itertools::{Itertools, chain};
use toolfold_runtime::surface::{BodyFormat, Effect, Place};
use toolfold_runtime::tooling::template;

use super::Reads;
use crate::api::{Input, Operation};
use crate::fold::{OF_THE_CALL, fields, narrows_reply, object_in_reply, takes_a_batch};
use crate::infer::{self, Lexicon, words};
use crate::map::{PriorRead, Settings};

/// The names of a field by which a write proves that it knows the present state.
static VERSIONS: Lexicon = Lexicon::new("etag rev revision sha");
/// What a spec says of a PUT that keeps what is left out.
static PARTIAL: Lexicon = Lexicon::new("partial partially unchanged");

pub(super) fn settings(reads: &Reads, write: &Operation) -> Option<Settings> {
    let (api, endpoint) = (reads.api, &write.endpoint);
    let posts_to_item = endpoint.method == "POST" && endpoint.path.ends_with('}');
    let takes_json = write.body.as_ref()?.format == BodyFormat::Json;
    if endpoint.method != "PUT" && !posts_to_item || !takes_json {
        return None;
    }
    // The read may have other names for the same parameters.
    let shape = |path: &str| template::fill(path, |_| "{}");
    let (start, shaped) = (endpoint.path.split('{').next()?, shape(&endpoint.path));
    let paths = api.operations.iter().map(|it| &it.endpoint.path);
    let alike = paths.filter(|it| it.starts_with(start) && shape(it) == shaped);
    let read = chain([&endpoint.path], alike).find_map(|path| reads.at(path, write))?;
    let (within, returned) = object_in_reply(api, write, read);
    let body = write.inputs.iter().filter(|it| it.wire.place == Place::Body);
    let (kept, own): (Vec<&Input>, Vec<_>) =
        body.partition(|it| returned.contains_key(&*it.wire.name));
    let reply = read.response.schema.as_ref()?;
    let object = within.and_then(|it| fields(reply, &api.reply_schemas).get(it).copied());
    let is_a_list = object.unwrap_or(reply).get("items").is_some()
        || read.response.is_list && !endpoint.path.ends_with('}');
    let has_parts =
        |it: &Input| it.schema.get("items").is_none() && fields(&it.schema, &api.schemas).len() > 1;
    let said = [&write.summary, &write.description].map(|it| words(it)).concat();
    let is_partial = PARTIAL.has_any(&said) || posts_to_item && said.iter().any(|it| it == "only");
    let is_whole = kept.len() > 1 || kept.iter().any(|it| has_parts(it));
    let replaces = kept.len() >= own.len() && is_whole && !is_partial;
    let needs_version = kept.iter().any(|it| it.required && VERSIONS.has(&it.wire.name));
    let is_whole_read =
        !is_a_list && !read.inputs.iter().any(|it| it.required && narrows_reply(it));
    let overwrites = || match infer::effect(write) {
        effect if takes_a_batch(api, write, effect) => false,
        // A POST mostly changes only what it is given, unless it takes just what the read returns.
        Effect::Update if posts_to_item => own.is_empty() && kept.len() == returned.len(),
        effect => !posts_to_item && effect != Effect::Delete,
    };
    if !is_whole_read || !(replaces || needs_version) || !overwrites() {
        return None;
    }

    // The read may ask where the object is in its own word: `ref`, "a commit, branch or tag".
    let mut merge = PriorRead::from(read.endpoint.clone());
    for query in read.inputs.iter().filter(|it| it.wire.place == Place::Query) {
        let said = words(&query.description);
        let named = own.iter().filter(|it| it.is_text() && said.contains(&it.wire.name));
        if let (Ok(only), true) = (named.exactly_one(), query.is_text()) {
            let source = format!("{OF_THE_CALL}{}", only.wire.name);
            merge.with.insert(query.wire.name.clone(), source.into());
        }
    }
    // With a fresh version, the API no longer refuses a repeat, and would record it as a change.
    let convergent = needs_version.then_some(false);
    Some(Settings { merge: Some(merge), convergent, ..Settings::default() })
}
