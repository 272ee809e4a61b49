//! Finds the read that returns what a write replaces.

use itertools::{Itertools, chain};
use toolfold_runtime::surface::{BodyFormat, Effect, Place};
use toolfold_runtime::tooling::template;

use super::Reads;
use crate::api::{Input, Operation};
use crate::fold::{OF_THE_CALL, fields, narrows_reply, object_in_reply};
use crate::infer::{self, Lexicon, words};
use crate::map::{PriorRead, Settings};

/// The names of a field by which a write proves that it knows the present state.
static VERSIONS: Lexicon = Lexicon::new("etag rev revision sha");
/// What a spec says of a PUT that keeps what is left out.
static PARTIAL: Lexicon = Lexicon::new("partial partially unchanged");

pub(super) fn settings(reads: &Reads, write: &Operation) -> Option<Settings> {
    let (api, endpoint) = (reads.api, &write.endpoint);
    let is_post = endpoint.method == "POST" && endpoint.path.ends_with('}');
    if endpoint.method != "PUT" && !is_post || write.body.as_ref()?.format != BodyFormat::Json {
        return None;
    }
    // The read may have other names for the same parameters.
    let shape = |path: &str| template::fill(path, |_| "{}");
    let (start, own) = (endpoint.path.split('{').next()?, shape(&endpoint.path));
    let paths = api.operations.iter().map(|it| &it.endpoint.path);
    let alike = paths.filter(|it| it.starts_with(start) && shape(it) == own);
    let read = chain([&endpoint.path], alike).find_map(|path| reads.at(path, write))?;
    let (_, returned) = object_in_reply(api, write, read);
    let body = write.inputs.iter().filter(|it| it.wire.place == Place::Body);
    let (kept, own): (Vec<&Input>, Vec<_>) =
        body.partition(|it| returned.contains_key(&*it.wire.name));
    let is_a_list = read.response.schema.as_ref()?.get("items").is_some()
        || read.response.is_list && !endpoint.path.ends_with('}');
    let has_parts =
        |it: &Input| it.schema.get("items").is_none() && fields(&it.schema, &api.schemas).len() > 1;
    let is_partial =
        [&write.summary, &write.description].iter().any(|it| PARTIAL.has_any(&words(it)));
    let is_whole = kept.len() > 1 || kept.iter().any(|it| has_parts(it));
    let replaces = kept.len() >= own.len() && is_whole && !is_partial;
    let needs_version = kept.iter().any(|it| it.required && VERSIONS.has(&it.wire.name));
    let is_whole_read =
        !is_a_list && !read.inputs.iter().any(|it| it.required && narrows_reply(it));
    let overwrites = || match infer::effect(write).effect {
        // A POST mostly changes only what it is given, unless it takes just what the read returns.
        effect if is_post => {
            effect == Effect::Update && own.is_empty() && kept.len() == returned.len()
        }
        effect => effect != Effect::Delete,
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
