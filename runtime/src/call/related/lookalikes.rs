//! The other operations that an API may take a request for, as it takes `DELETE /notes/{id}` with
//! the id `all` for `DELETE /notes/all`.

use percent_encoding::percent_decode_str;
use wildmatch::WildMatchPattern;

use crate::Request;
use crate::common::json::text;
use crate::common::template::{fill, path_and_query};
use crate::model::catalog::Target;
use crate::model::surface::{Operation, Place};
use crate::request;

/// Stand for a variable, and for one whose value may span segments.
const ONE: char = '\u{1}';
const MANY: char = '\u{2}';

pub(crate) struct Lookalike<'c> {
    /// None for an operation that is not served.
    pub target: Option<Target<'c>>,
    /// Whether even a strict router would match it.
    pub is_exact: bool,
}

/// The operations that `request` fits because of its values, and not whatever they are.
pub(crate) fn lookalikes<'c>(own: &Target<'c>, request: &Request) -> Vec<Lookalike<'c>> {
    let (catalog, operation) = (own.catalog, own.operation);
    let Some(path) = request::path_of(operation, request) else { return Vec::new() };
    let sent = Sent { operation, request, decoded: decoded(&decoded(&path)).to_lowercase(), path };
    let mut found = Vec::new();
    for endpoint in &catalog.service.unserved {
        let fit = sent.fits(&endpoint.method, &endpoint.path);
        found.extend(fit.map(|is_exact| Lookalike { target: None, is_exact }));
    }
    for entry in &catalog.entries {
        for (index, (method, template)) in entry.endpoints().enumerate() {
            let fit = sent.fits(method, template);
            let target = || Target::new(catalog, entry, index);
            found.extend(fit.map(|is_exact| Lookalike { target: target(), is_exact }));
        }
    }
    found
}

struct Sent<'a> {
    operation: &'a Operation,
    request: &'a Request,
    path: String,
    decoded: String,
}

impl Sent<'_> {
    /// Whether the request fits another endpoint exactly, if it may fit it at all.
    fn fits(&self, method: &str, template: &str) -> Option<bool> {
        let own = &self.operation.endpoint;
        let is_routed =
            [&own.method, "*"].contains(&method) || own.method == "HEAD" && method == "GET";
        let (path, query) = path_and_query(is_routed.then_some(template)?);
        if !self.has_words_of(path) {
            return None;
        }
        let (own_path, own_query) = path_and_query(&own.path);
        let mut pairs = (query.split('&'))
            .filter(|pair| !pair.is_empty() && !own_query.split('&').any(|own| own == *pair))
            .peekable();
        let is_picked_by_query = pairs.peek().is_some();
        if !pairs.all(|pair| self.has_pair(pair)) {
            return None;
        }
        let (other, own) = (self.marked(path), self.marked(own_path));
        let reading = Reading::ALL.into_iter().position(|reading| {
            let pattern = reading.segments(&other);
            matches(&pattern, &reading.segments(&self.path))
                && (is_picked_by_query || !matches(&pattern, &reading.segments(&own)))
        });
        reading.map(|at| at == 0)
    }

    /// Rules out nearly all endpoints, and allocates nothing.
    fn has_words_of(&self, template: &str) -> bool {
        let is_word = |it: &&str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_alphanumeric());
        template.rsplit('/').filter(is_word).all(|word| {
            let mut pieces = self.decoded.as_bytes().windows(word.len());
            pieces.any(|piece| piece.eq_ignore_ascii_case(word.as_bytes()))
        })
    }

    fn has_pair(&self, pair: &str) -> bool {
        let (name, wanted) = pair.split_once('=').unwrap_or((pair, ""));
        let arguments = self.operation.arguments.iter();
        let named = arguments.filter(|it| it.wire.place == Place::Query && it.wire.name == name);
        named.filter_map(|it| self.request.arguments.get(&it.name)).any(|value| {
            wanted.is_empty() || wanted.starts_with('{') || text(value).eq_ignore_ascii_case(wanted)
        })
    }

    /// A template with a mark in place of each variable.
    fn marked(&self, template: &str) -> String {
        let spans = |name: &str| {
            let mut wires = self.operation.arguments.iter().map(|it| &it.wire);
            name.contains(['+', '*']) || wires.any(|it| it.name == name && it.allow_reserved)
        };
        fill(template, |name| if spans(name) { MANY } else { ONE })
    }
}

/// One way in which servers and proxies read a path.
#[derive(Clone, Copy)]
struct Reading {
    /// Ignores case, padding, `;parameters` and empty segments.
    is_lenient: bool,
    /// Decodes before it splits, so that an escaped `/` or `?` counts.
    decodes_first: bool,
    /// Takes a last `.json` for the format of the reply.
    drops_suffix: bool,
}

impl Reading {
    /// The strict one first.
    const ALL: [Self; 5] = [
        Self { is_lenient: false, decodes_first: false, drops_suffix: false },
        Self { is_lenient: true, decodes_first: false, drops_suffix: false },
        Self { is_lenient: true, decodes_first: false, drops_suffix: true },
        Self { is_lenient: true, decodes_first: true, drops_suffix: false },
        Self { is_lenient: true, decodes_first: true, drops_suffix: true },
    ];

    fn segments(self, path: &str) -> Vec<String> {
        let path = if self.decodes_first { decoded(&decoded(path)) } else { path.to_owned() };
        let path = path.split(['?', '#', '\0']).next().unwrap_or_default();
        let segments = path.split(['/', '\\']).map(decoded);
        if !self.is_lenient {
            return segments.collect();
        }
        let tidy = |segment: String| {
            let name = segment.split(';').next().unwrap_or_default();
            name.trim().trim_end_matches('.').to_uppercase().to_lowercase()
        };
        let mut segments: Vec<String> = segments.map(tidy).filter(|it| !it.is_empty()).collect();
        if let Some(last) = segments.last_mut().filter(|_| self.drops_suffix) {
            last.truncate(last.rfind('.').unwrap_or(last.len()));
        }
        segments.pop_if(|last| last.is_empty());
        segments
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Whether segments fit a pattern's. The first variable that may span segments takes the surplus.
fn matches(pattern: &[String], segments: &[String]) -> bool {
    let Some(surplus) = segments.len().checked_sub(pattern.len()) else { return false };
    let spanning = pattern.iter().position(|it| it.contains(MANY));
    let mut rest = segments.iter().map(String::as_str);
    (surplus == 0 || spanning.is_some())
        && pattern.iter().enumerate().all(|(at, wanted)| {
            let count = if Some(at) == spanning { 1 + surplus } else { 1 };
            let taken = Vec::from_iter(rest.by_ref().take(count)).join("/");
            // A variable is one character and any more.
            let wanted = wanted.replace([ONE, MANY], "\u{1}\u{2}");
            WildMatchPattern::<MANY, ONE>::new(&wanted).matches(&taken)
        })
}
