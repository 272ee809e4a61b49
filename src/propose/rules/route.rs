//! One path, read as nouns and perhaps a closing command.

use toolfold_runtime::surface::Place;

use super::clues::input_names;
use super::vocabulary::one;
use crate::api::Operation;
use crate::infer::Segment::{self, Literal, Parameter};
use crate::infer::{Lexicon, Verb, segments, snake};

/// Leading segments that every path of an API might carry.
static MOUNTS: Lexicon = Lexicon::new("api apis rest rpc");
static EXTENSIONS: Lexicon = Lexicon::new(
    "atom csv diff html ics jpg json jsp md patch pdf php png rss svg tar tsv txt xlsx xml yaml yml zip",
);
/// Formats that are formats even as a segment of their own.
static FORMATS: Lexicon = Lexicon::new("csv json pdf xml");
/// Parameters that identify nothing.
static VIEWS: Lexicon = Lexicon::new("field filter format");
/// Segments that stand for an identifier.
static ONESELF: Lexicon = Lexicon::new("me myself self");

/// Paths deeper than this are known by their start.
const MAX_STEPS: usize = 12;

/// A noun of a path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Step {
    /// Singular, in snake case.
    pub noun: String,
    /// The noun in the number that the path gives it.
    pub spelling: String,
    /// Whether the path goes on to pick one of them.
    pub is_identified: bool,
    /// Whether it was transliterated, so that English cannot tell or change its number.
    pub is_foreign: bool,
}

impl Step {
    pub fn new(spelling: &str) -> Self {
        Self { noun: one(spelling), spelling: spelling.to_owned(), ..Self::default() }
    }

    pub fn is_plural(&self) -> bool {
        self.noun != self.spelling
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    /// What sets the path apart without naming a resource: its version, group or switches.
    pub edition: Vec<String>,
    pub steps: Vec<Step>,
    /// A file extension.
    pub format: Option<String>,
    /// The words of a segment that says what to do, the verb first.
    pub command: Vec<String>,
    /// The whole path, if it is one such segment: `send_message`.
    pub method: Option<String>,
    /// Whether the last segment follows a dot or a colon, as a method of an RPC API does.
    pub is_dotted: bool,
    /// Whether the path picks the caller, as `/me` does.
    pub is_own: bool,
    /// Whether some path picks one of what this path ends in.
    pub has_items: bool,
    /// Whether some path goes on from what this path ends in.
    pub is_parent: bool,
    /// Whether some GET has the same nouns.
    pub is_fetched: bool,
    /// How many parameters the path ends in.
    pub keys: usize,
    /// What the last of those is, if not the thing's own key: `/cards/{filter}`, `/by-name/{name}`.
    pub view: Option<String>,
}

impl Route {
    /// Reads every literal as a noun, verbs included.
    pub fn of(operation: &Operation) -> Self {
        let (mut edition, mut rest) = split_edition(&operation.endpoint.path);
        let switched = rest.strip_suffix("=true").and_then(|rest| rest.rsplit_once(['?', '&']));
        if let Some((path, switch)) = switched {
            edition.push(snake(switch));
            rest = path;
        }
        let mut route = Self { edition, ..Self::default() };
        let mut parts = segments(rest);
        let follows = |mark: char, text: &str| rest.contains(&format!("{mark}{text}"));
        if let [_, .., Literal(last)] = parts.as_slice()
            && (FORMATS.has(last) || EXTENSIONS.has(last) && follows('.', last))
        {
            route.format = Some((*last).to_owned());
            parts.pop();
        }
        let last = parts.last().and_then(|last| last.literal());
        route.is_dotted = last.is_some_and(|it| ".:=".chars().any(|mark| follows(mark, it)));
        if let Some((at, key)) = stated_key(&parts, operation) {
            route.view = Some(key.trim_start_matches("by_").to_owned());
            parts.remove(at);
        }
        if let [_, .., Parameter(name)] = parts.as_slice()
            && VIEWS.has(&snake(name))
        {
            route.view = Some(snake(name));
            route.keys += 1;
            parts.pop();
        }
        route.keys += parts.iter().rev().take_while(|it| it.literal().is_none()).count();
        for part in parts.into_iter().filter(|part| *part != Literal("by")) {
            match part {
                Literal(text) => route.push(&snake(text), !text.is_ascii()),
                Parameter(_) => route.identify(),
            }
        }
        // Beside `/users/{name}`, a bare `/user` is the caller.
        let is_bare_user = |step: &Step| step.spelling == "user" && !step.is_identified;
        let takes_one = input_names(operation, Place::Query).any(|it| it.starts_with("user"));
        route.is_own |= route.steps.first().is_some_and(is_bare_user) && !takes_one;
        route
    }

    pub fn nouns(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.noun.clone()).collect()
    }

    pub fn picks_one(&self) -> bool {
        self.steps.last().is_some_and(|last| last.is_identified)
    }

    /// Whether its one step is a known verb with an object, as in `/sendMessage`.
    pub fn is_method(&self) -> bool {
        let [step] = self.steps.as_slice() else { return false };
        step.spelling.split_once('_').is_some_and(|(verb, _)| Verb::named(verb).is_some())
    }

    fn push(&mut self, word: &str, is_foreign: bool) {
        if ONESELF.has(word) {
            self.steps.extend(self.steps.is_empty().then(|| Step::new("user")));
            self.identify();
            self.is_own = true;
        } else if !word.is_empty() && !is_version(word) && self.steps.len() < MAX_STEPS {
            // `log_out` is one verb.
            let fused = Some(word.replace('_', "")).filter(|word| Verb::named(word).is_some());
            let spelling = fused.unwrap_or_else(|| word.trim_end_matches("_service").to_owned());
            let noun = if is_foreign { spelling.clone() } else { one(&spelling) };
            self.steps.push(Step { noun, spelling, is_identified: false, is_foreign });
        }
    }

    fn identify(&mut self) {
        if let Some(step) = self.steps.last_mut() {
            step.is_identified = true;
        }
    }
}

/// Parts a template after its version, or else after its mount point.
fn split_edition(template: &str) -> (Vec<String>, &str) {
    let parts: Vec<&str> = template.split_inclusive('/').collect();
    let fixed = parts.iter().take(5).take_while(|part| !part.contains('{'));
    let fixed: Vec<String> = fixed.map(|part| snake(part)).collect();
    let mounts = || fixed.iter().take_while(|part| part.is_empty() || MOUNTS.has(part)).count();
    let count = fixed.iter().position(|part| is_version(part)).map_or_else(mounts, |at| at + 1);
    let start = || parts.iter().take(count);
    let labels = start().filter_map(|part| part.split('.').next()).map(snake);
    let labels = labels.filter(|label| !label.is_empty() && !MOUNTS.has(label));
    let length = start().map(|part| part.len()).sum();
    (labels.collect(), template.get(length..).unwrap_or_default())
}

/// The segment between a noun and its parameter that says which key that is, and that key.
fn stated_key(parts: &[Segment<'_>], operation: &Operation) -> Option<(usize, String)> {
    (1..).zip(parts.windows(3)).find_map(|(at, run)| {
        let [Literal(_), Literal(text), Parameter(name)] = run else { return None };
        let key = snake(if *text == "by" { name } else { text });
        let is_id = at + 2 == parts.len() && key.ends_with("_id");
        let is_said = || snake(&operation.summary).ends_with(&format!("_by_{key}"));
        (*text == "by" || key.starts_with("by_") || is_id || is_said()).then_some((at, key))
    })
}

/// Whether a segment in snake case is like `v2`, `v1beta1` or `2010_04_01`.
pub(super) fn is_version(segment: &str) -> bool {
    let number = segment.strip_prefix('v').unwrap_or(segment);
    let rest = number.trim_matches(|c: char| c.is_ascii_digit() || c == '_');
    number.starts_with(|c: char| c.is_ascii_digit())
        && matches!(rest, "" | "alpha" | "beta" | "preview")
}
