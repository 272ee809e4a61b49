//! The read that polls the status URL of a request that the API has only accepted.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::steps::{SLOT, ranked};
use crate::call::arguments::{self, Author};
use crate::call::policy::Grants;
use crate::common::english::{Lexicon, words};
use crate::common::template::{Piece, bare_name, path_and_query, pieces};
use crate::model::catalog::{Extras, Target};
use crate::model::reply::Reply;
use crate::model::surface::Place;
use crate::{Call, Effect};

/// The endings of the headers that may hold the URL, the surest first.
const HEADERS: [&str; 3] = ["operation-location", "asyncoperation", "location"];
/// Words in the names of members that hold it, and of those that may.
static STATUS: Lexicon = Lexicon::new("job monitor operation poll polling progress status task");
static OWN_ADDRESS: Lexicon = Lexicon::new("href link links location self uri url");

/// `given` are the arguments of the accepted call, and `data` is what its caller sees of `reply`.
pub(crate) fn polling_read(
    grants: &Grants,
    base_url: &str,
    given: &Map<String, Value>,
    reply: &Reply,
    data: &Value,
) -> Option<Call> {
    let base = Url::parse(&format!("{}/", base_url.trim_end_matches('/'))).ok()?;
    let in_headers = HEADERS.iter().flat_map(|ending| {
        let named = reply.headers.iter().filter(move |(name, _)| name.ends_with(ending));
        named.map(|(_, url)| url.as_str())
    });
    let mut in_body = Vec::new();
    addresses(data, &[], &mut in_body);
    in_body.sort_by_key(|(is_sure, _)| !is_sure);
    let urls = in_headers.chain(in_body.into_iter().map(|(_, url)| url));
    let mut urls =
        urls.filter_map(|it| base.join(it).ok()).filter(|it| it.origin() == base.origin());
    urls.find_map(|url| {
        // Some APIs write a path from their base, and not from the host.
        let path = url.path().strip_prefix(base.path()).unwrap_or(url.path());
        let (read, mut values) = reader_of(grants, path.trim_matches('/'))?;
        values.extend(url.query_pairs().map(|(name, it)| (Place::Query, name.into(), it.into())));
        call(&read, values, given).filter(|_| grants.shows_operation(&read))
    })
}

/// Adds each URL that may tell the status, with whether its name says so.
fn addresses<'a>(value: &'a Value, name: &[String], found: &mut Vec<(bool, &'a str)>) {
    match value {
        Value::String(url) if url.starts_with('/') || url.contains("://") => {
            let is_sure = STATUS.has_any(name);
            let may_be = is_sure || name.iter().all(|word| OWN_ADDRESS.has(word));
            found.extend(may_be.then_some((is_sure, url.as_str())));
        }
        Value::Object(members) => {
            for (key, member) in members {
                addresses(member, &[name, &words(key)].concat(), found);
            }
        }
        _ => {}
    }
}

/// A parameter's place, its name in the API, and its value.
type Parameter = (Place, String, String);

/// The most particular read that has this path, and the parameters in it.
fn reader_of<'c>(grants: &Grants<'c>, path: &str) -> Option<(Target<'c>, Vec<Parameter>)> {
    let reads = ranked(grants.catalog, Effect::Read, |method, steps| {
        let literals = steps.iter().filter(|step| **step != SLOT);
        let may_fit = method == "GET" && literals.clone().all(|step| path.contains(step));
        may_fit.then(|| Reverse(literals.count()))
    });
    reads.into_iter().find_map(|(_, read)| {
        let (template, _) = path_and_query(&read.operation.endpoint.path);
        Some((read, parameters(template.trim_matches('/'), path)?))
    })
}

fn parameters(template: &str, mut path: &str) -> Option<Vec<Parameter>> {
    let (mut found, mut pieces) = (Vec::new(), pieces(template).peekable());
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::Literal(text) => path = path.strip_prefix(text)?,
            Piece::Variable(spelling) => {
                let end = match pieces.peek() {
                    Some(Piece::Literal(text)) => path.find(text)?,
                    _ => path.len(),
                };
                let value;
                (value, path) = path.split_at(end);
                if value.is_empty() || value.contains('/') && !spelling.contains(['+', '*']) {
                    return None;
                }
                let value = percent_decode_str(value).decode_utf8().ok()?;
                found.push((Place::Path, bare_name(spelling).into(), value.into()));
            }
        }
    }
    path.is_empty().then_some(found)
}

/// None unless the call would be valid, and would send all of `parameters`.
fn call(read: &Target, parameters: Vec<Parameter>, given: &Map<String, Value>) -> Option<Call> {
    let all = &read.operation.arguments;
    let demanded = all.iter().filter(|it| it.is_demanded());
    let mut values: Map<_, _> =
        demanded.filter_map(|it| Some((it.name.clone(), given.get(&it.name)?.clone()))).collect();
    for (place, name, value) in parameters {
        let argument = all.iter().find(|it| it.wire.place == place && it.wire.name == name)?;
        values.extend(argument.is_open().then(|| (argument.name.clone(), value.into())));
    }
    let checked = arguments::check(read, values, Author::Program, &|_| false).ok()?;
    Some(read.call(checked.given, &Extras::default()))
}
