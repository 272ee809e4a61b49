//! The other operations that an API may take a request for, as it takes `DELETE /notes/{id}` with
//! the id `all` for `DELETE /notes/all`.

use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use wildmatch::WildMatchPattern;

use crate::Request;
use crate::common::json::text;
use crate::common::template::{fill, path_and_query};
use crate::model::catalog::{Catalog, Target};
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

/// Every endpoint of the API, served or not, listed at the first call.
#[derive(Default)]
pub(crate) struct Routes(OnceLock<Vec<Route>>);

impl Routes {
    /// The operations that `request` fits because of its values, and not whatever they are.
    pub fn lookalikes<'c>(&self, own: &Target<'c>, request: &Request) -> Vec<Lookalike<'c>> {
        let (catalog, operation) = (own.catalog, own.operation);
        let Some(path) = request::path_of(operation, request) else { return Vec::new() };
        let sent = Sent { operation, request, decoded: caseless(&decoded(&decoded(&path))), path };
        let routes = self.0.get_or_init(|| Route::all(catalog));
        let held = Letters::of(&sent.decoded);
        let found = routes.iter().filter(|route| held.include(route.letters)).filter_map(|route| {
            let is_exact = sent.fits(route)?;
            Some(Lookalike { target: route.target(catalog), is_exact })
        });
        found.collect()
    }
}

struct Route {
    method: String,
    template: String,
    /// What a path must hold to fit, however it is read. These rule out nearly all routes.
    words: Vec<String>,
    letters: Letters,
    /// The places of its action and of its operation in that, if it is served.
    served: Option<(usize, usize)>,
}

impl Route {
    fn all(catalog: &Catalog) -> Vec<Self> {
        let unserved = catalog.service.unserved.iter();
        let served = catalog.entries.iter().flat_map(|entry| {
            let endpoints = entry.endpoints().enumerate();
            endpoints.map(|(at, (method, path))| Self::new(method, path, Some((entry.index, at))))
        });
        unserved.map(|it| Self::new(&it.method, &it.path, None)).chain(served).collect()
    }

    fn new(method: &str, template: &str, served: Option<(usize, usize)>) -> Self {
        let segments = path_and_query(template).0.rsplit('/');
        // A lenient reading may drop what follows these.
        let stems = segments.filter_map(|segment| segment.split(['.', ';']).next());
        let is_word =
            |stem: &&str| stem.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
        let words: Vec<String> = stems.filter(is_word).map(str::to_ascii_lowercase).collect();
        let letters = Letters::of(&words.concat());
        Self { method: method.into(), template: template.into(), words, letters, served }
    }

    fn target<'c>(&self, catalog: &'c Catalog) -> Option<Target<'c>> {
        let (action, operation) = self.served?;
        Target::new(catalog, catalog.entries.get(action)?, operation)
    }
}

/// The small letters in a text, a bit for each. Every call compares them for every route, which
/// is far quicker than a search for words.
#[derive(Clone, Copy)]
struct Letters(u32);

impl Letters {
    fn of(text: &str) -> Self {
        let letters = text.bytes().filter(u8::is_ascii_lowercase);
        Self(letters.fold(0, |set, letter| set | 1 << (letter - b'a')))
    }

    fn include(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

struct Sent<'a> {
    operation: &'a Operation,
    request: &'a Request,
    path: String,
    decoded: String,
}

impl Sent<'_> {
    /// Whether the request fits another endpoint exactly, if it may fit it at all.
    fn fits(&self, route: &Route) -> Option<bool> {
        let (own, method) = (&self.operation.endpoint, route.method.as_str());
        let is_routed =
            [&own.method, "*"].contains(&method) || own.method == "HEAD" && method == "GET";
        let has_words = || route.words.iter().all(|word| self.decoded.contains(word));
        if !is_routed || route.template == own.path || !has_words() {
            return None;
        }
        let (path, query) = path_and_query(&route.template);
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
        let marked = fill(template, |name| if spans(name) { MANY } else { ONE });
        // With no suffix in the path, the `{format}` of `{id}{format}` tells nothing apart.
        let mut marks: Vec<char> = marked.chars().collect();
        if !self.decoded.contains('.') {
            marks.dedup_by(|next, first| *next == ONE && [ONE, MANY].contains(first));
        }
        marks.into_iter().collect()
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
            caseless(name.trim().trim_end_matches('.'))
        };
        let mut segments: Vec<String> = segments.map(tidy).filter(|it| !it.is_empty()).collect();
        if let Some(last) = segments.last_mut().filter(|_| self.drops_suffix) {
            last.truncate(last.rfind('.').unwrap_or(last.len()));
        }
        segments.pop_if(|last| last.is_empty());
        segments
    }
}

/// By way of capitals, as some servers take `ſ` for `s`.
fn caseless(text: &str) -> String {
    text.to_uppercase().to_lowercase()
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
