//! One path, read as nouns and perhaps a closing command.

use super::vocabulary::{PREPOSITIONS, many, one};
use crate::api::Operation;
use crate::infer::{Lexicon, Segment, Verb, is_plural, segments, snake, words};

/// Leading segments that every path of an API might carry.
static MOUNTS: Lexicon = Lexicon::new("api apis rest rpc");
static EXTENSIONS: Lexicon = Lexicon::new(
    "atom csv diff html ics jpg json md patch pdf png rss svg tar tsv txt xlsx xml yaml yml zip",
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
#[derive(Clone, Debug, PartialEq, Eq)]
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
    pub fn new(spelling: String) -> Self {
        Self { noun: one(&spelling), spelling, is_identified: false, is_foreign: false }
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
    /// Whether the path names nothing, so that its one step comes from the prose.
    pub is_bare: bool,
    /// Whether the prose names nothing either, so that a command must stand alone.
    pub is_nameless: bool,
    /// Whether the path picks the caller, as `/me` does.
    pub is_own: bool,
    /// Whether some path picks one of what this path ends in.
    pub has_items: bool,
    /// How many parameters the path ends in.
    pub keys: usize,
    /// What the last of those is, if not the thing's own key: `/cards/{filter}`, `/by-name/{name}`.
    pub view: Option<String>,
}

impl Route {
    /// Reads every literal as a noun, verbs included.
    pub fn of(operation: &Operation) -> Self {
        let (mut edition, mut rest) = split_edition(&operation.endpoint.path);
        if let Some((path, switch)) =
            rest.strip_suffix("=true").and_then(|rest| rest.rsplit_once(['?', '&']))
        {
            edition.push(snake(switch));
            rest = path;
        }
        let mut route = Self { edition, ..Self::default() };
        let mut parts = segments(rest);
        let follows = |mark: char, text: &str| rest.contains(&format!("{mark}{text}"));
        if let [_, .., Segment::Literal(last)] = parts.as_slice()
            && (FORMATS.has(last) || EXTENSIONS.has(last) && follows('.', last))
        {
            route.format = Some((*last).to_owned());
            parts.pop();
        }
        if let Some(Segment::Literal(last)) = parts.last() {
            route.is_dotted = ['.', ':', '='].into_iter().any(|mark| follows(mark, last));
        }
        let is_joint = |pair: &[Segment<'_>]| matches!(pair, [Segment::Literal(text), Segment::Parameter(_)] if PREPOSITIONS.has(text));
        if let Some(at) = parts.windows(2).position(is_joint) {
            parts.remove(at);
        }
        if let [_, .., Segment::Parameter(name)] = parts.as_slice()
            && VIEWS.has(&snake(name))
        {
            route.view = Some(snake(name));
            route.keys += 1;
            parts.pop();
        }
        let keys = parts.iter().rev().take_while(|it| matches!(it, Segment::Parameter(_))).count();
        let before_keys = parts.len() - keys;
        let is_said_to_be_key =
            |key: &str| snake(&operation.summary).ends_with(&format!("_by_{key}"));
        let is_key = |it: &String| {
            keys == 1 && (it.starts_with("by_") || it.ends_with("_id"))
                || keys > 0 && is_said_to_be_key(it)
        };
        if let Some([.., Segment::Literal(_), Segment::Literal(key)]) = parts.get(..before_keys)
            && let Some(key) = Some(snake(key)).filter(is_key)
        {
            route.view = Some(key.trim_start_matches("by_").to_owned());
            parts.remove(before_keys - 1);
        }
        route.keys += keys;
        let spelled = spellings(operation);
        for part in parts {
            match part {
                Segment::Literal(text) if !text.is_ascii() && !snake(text).is_empty() => {
                    let noun = snake(text);
                    route.steps.push(Step {
                        is_foreign: true,
                        noun: noun.clone(),
                        ..Step::new(noun)
                    });
                    route.steps.truncate(MAX_STEPS);
                }
                Segment::Literal(text) if is_sample_id(text) => route.identify(),
                Segment::Literal(text) => route.push(&snake(text), &spelled),
                Segment::Parameter(_) => route.identify(),
            }
        }
        // Beside `/users/{name}`, a bare `/user` is the caller.
        let first = route.steps.first();
        route.is_own |= first.is_some_and(|it| it.spelling == "user" && !it.is_identified);
        route
    }

    pub fn nouns(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.noun.clone()).collect()
    }

    /// Whether its one step is a known verb with an object, as in `/sendMessage`.
    pub fn is_method(&self) -> bool {
        let [step] = self.steps.as_slice() else { return false };
        step.spelling.split_once('_').is_some_and(|(verb, _)| Verb::named(verb).is_some())
    }

    fn push(&mut self, noun: &str, spelled: &[String]) {
        if ONESELF.has(noun) {
            if self.steps.is_empty() {
                self.steps.push(Step::new("user".to_owned()));
            }
            self.identify();
            self.is_own = true;
        } else if !noun.is_empty() && !is_version(noun) && self.steps.len() < MAX_STEPS {
            let noun = noun.strip_suffix("_service").unwrap_or(noun);
            self.steps.push(Step::new(unfused(noun, spelled)));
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

/// Specs that are made from recorded requests have values where parameters belong.
fn is_sample_id(segment: &str) -> bool {
    segment.len() >= 16 && segment.bytes().filter(u8::is_ascii_digit).count() * 3 >= segment.len()
}

/// Whether a segment in snake case is like `v2`, `v1beta1` or `2010_04_01`.
pub(super) fn is_version(segment: &str) -> bool {
    let number = segment.strip_prefix('v').unwrap_or(segment);
    let rest = number.trim_matches(|c: char| c.is_ascii_digit() || c == '_');
    number.starts_with(|c: char| c.is_ascii_digit())
        && matches!(rest, "" | "alpha" | "beta" | "preview")
}

/// Words in which the operation may show where a run-together noun divides.
fn spellings(operation: &Operation) -> Vec<String> {
    let texts = operation.id.iter().chain(&operation.response.entity).chain([&operation.summary]);
    texts.flat_map(|text| words(text).into_iter().take(16)).collect()
}

/// `config_maps` for `configmaps`, if the operation spells it so elsewhere.
fn unfused(noun: &str, spelled: &[String]) -> String {
    // `lookup` stays one verb, though prose has "look up".
    if Verb::named(noun).is_some() {
        return noun.to_owned();
    }
    let opens = |run: &&[String]| {
        run.first().is_some_and(|first| first.len() > 2 && noun.starts_with(first))
            && run.iter().all(|word| word.len() > 1)
    };
    let mut runs = (2..=5).flat_map(|length| spelled.windows(length)).filter(opens);
    match runs.find(|run| one(&run.concat()) == one(noun)) {
        Some(run) if is_plural(noun) => many(&run.join("_")),
        Some(run) => one(&run.join("_")),
        None => noun.to_owned(),
    }
}
