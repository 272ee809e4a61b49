//! One path, read as nouns and perhaps a closing command.

use toolfold_runtime::surface::Effect;

use super::vocabulary::{MANY, noun_phrase, one};
use crate::api::Operation;
use crate::infer::{Lexicon, Segment, Verb, Wording, is_plural, segments, snake};

/// Leading segments that every path of an API might carry.
static MOUNTS: Lexicon = Lexicon::new("api apis rest rpc");
static FORMATS: Lexicon = Lexicon::new(
    "atom csv diff html ics jpg json md patch pdf png rss svg tar tsv txt xlsx xml yaml yml zip",
);
/// Segments that stand for an identifier.
static ONESELF: Lexicon = Lexicon::new("me myself self");
/// Verbs that read, though they could be nouns.
static READING_COMMANDS: Lexicon = Lexicon::new("count download export info list query");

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
}

impl Step {
    pub fn new(spelling: String) -> Self {
        Self {
            noun: one(&spelling),
            spelling,
            is_identified: false,
        }
    }

    pub fn is_plural(&self) -> bool {
        self.noun != self.spelling
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    /// The version, and whatever stands before it.
    pub prefix: Vec<String>,
    pub steps: Vec<Step>,
    /// A file extension.
    pub format: Option<String>,
    /// The words of a segment that says what to do, the verb first.
    pub command: Vec<String>,
    /// Whether the last segment follows a dot or a colon, as a method of an RPC API does.
    is_dotted: bool,
}

/// What else the API does with the last step of a path.
#[derive(Clone, Copy)]
pub(super) struct Company {
    /// Some path picks one of them.
    pub has_items: bool,
    /// Some other operation reads it.
    pub is_read: bool,
}

impl Route {
    /// Reads every literal as a noun; [`Self::find_command`] then takes back the verb.
    pub fn of(operation: &Operation) -> Self {
        let (prefix, rest) = split_prefix(&operation.endpoint.path);
        let mut route = Self {
            prefix,
            ..Self::default()
        };
        let mut parts = segments(rest);
        if let [_, .., Segment::Literal(last)] = parts.as_slice() {
            let is_extension = rest.ends_with(&format!(".{last}"));
            if FORMATS.has(last)
                && (is_extension || matches!(*last, "json" | "xml" | "csv" | "pdf"))
            {
                route.format = Some((*last).to_owned());
                parts.pop();
            }
        }
        if let Some(Segment::Literal(last)) = parts.last() {
            route.is_dotted = ['.', ':', '=']
                .iter()
                .any(|mark| rest.contains(&format!("{mark}{last}")));
        }
        let spelled = spellings(operation);
        for part in parts {
            route.push(part, &spelled);
        }
        route
    }

    fn push(&mut self, part: Segment<'_>, spelled: &[String]) {
        let noun = match part {
            Segment::Literal(text) => snake(text),
            Segment::Parameter(_) => return self.identify(),
        };
        if ONESELF.has(&noun) {
            if self.steps.is_empty() {
                self.steps.push(Step::new("user".to_owned()));
            }
            self.identify();
        } else if !noun.is_empty() && !is_version(&noun) && self.steps.len() < MAX_STEPS {
            let noun = noun
                .strip_suffix("_service")
                .map_or_else(|| unfused(&noun, spelled), str::to_owned);
            self.steps.push(Step::new(noun));
        }
    }

    fn identify(&mut self) {
        if let Some(step) = self.steps.last_mut() {
            step.is_identified = true;
        }
    }

    /// Moves the last step into `command`, if it is a verb.
    pub fn find_command(
        &mut self,
        operation: &Operation,
        wording: &Wording,
        effect: Effect,
        company: Company,
    ) {
        let Some(last) = self.steps.last() else {
            return;
        };
        let mut words: Vec<String> = last.spelling.split('_').map(str::to_owned).collect();
        let verb_at = [
            words.iter().position(|word| !MANY.has(word)),
            words.len().checked_sub(1),
        ];
        let is_command = |at: &usize| {
            let word = words.get(*at).map_or("", String::as_str);
            let is_stated = wording.prose.as_ref().is_some_and(|verb| verb.word == word);
            let may_be_verb = !last.is_identified && !company.has_items;
            match Verb::named(word) {
                Some(verb) if !verb.is_also_noun() => {
                    (effect == Effect::Read) == (verb.effect == Effect::Read)
                        || may_be_verb
                            && effect != Effect::Read
                            && operation.endpoint.method != "DELETE"
                }
                Some(_) if effect == Effect::Read => {
                    may_be_verb
                        && READING_COMMANDS.has(word)
                        && (words.len() == 1 || *at == 0 && is_stated || self.is_dotted)
                        || *at == 0 && word == "list" && words.len() > 1 && may_be_verb
                }
                Some(_) => {
                    let is_only_clue = wording.prose.is_none()
                        && !last.is_plural()
                        && operation.endpoint.method != "DELETE";
                    may_be_verb && (is_stated || self.is_dotted || is_only_clue)
                }
                None => false,
            }
        };
        let unknown_verb = || {
            let is_posted = operation.endpoint.method == "POST" && effect != Effect::Read;
            let is_one_word = words.len() == 1 && !last.is_plural() && !last.is_identified;
            let is_unexplained =
                wording.prose.is_none() && wording.id.is_none() && self.steps.len() > 1;
            let opens_summary = snake(&operation.summary)
                .split('_')
                .next()
                .is_some_and(|first| one(first) == last.noun);
            (is_posted
                && is_one_word
                && !company.has_items
                && !company.is_read
                && (self.is_dotted || is_unexplained || opens_summary))
                .then_some(0)
        };
        let Some(at) = verb_at
            .into_iter()
            .flatten()
            .find(is_command)
            .or_else(unknown_verb)
        else {
            return;
        };
        let verb = words.remove(at);
        words.insert(0, verb);
        self.command = words;
        self.steps.pop();
    }

    /// Gives a path without nouns the object of its command, or of its summary.
    pub fn find_subject(&mut self, operation: &Operation) {
        if !self.steps.is_empty() {
            return;
        }
        let object = noun_phrase(self.command.get(1..).unwrap_or_default());
        let noun = if object.is_empty() {
            stated_object(operation)
        } else {
            self.command.retain(|word| !object.contains(word));
            object.join("_")
        };
        self.steps.push(Step::new(noun));
    }

    pub fn nouns(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.noun.clone()).collect()
    }
}

fn stated_object(operation: &Operation) -> String {
    let texts = [
        operation.summary.as_str(),
        operation.id.as_deref().unwrap_or_default(),
    ];
    let stated = texts.into_iter().find_map(|text| {
        let words: Vec<String> = snake(text).split('_').map(str::to_owned).collect();
        Verb::in_prose(words.first()?)
            .and(noun_phrase(words.get(1..)?).pop())
            .or_else(|| {
                words
                    .iter()
                    .any(|word| word == "a")
                    .then(|| words.last().cloned())?
            })
    });
    let tagged = || {
        operation
            .tags
            .first()
            .map(|tag| snake(tag))
            .filter(|tag| !tag.is_empty())
    };
    stated
        .or_else(tagged)
        .unwrap_or_else(|| "record".to_owned())
}

/// Parts a template after its version, or else after its mount point.
fn split_prefix(template: &str) -> (Vec<String>, &str) {
    let parts: Vec<&str> = template.split_inclusive('/').collect();
    let bare = |part: &&str| snake(part);
    let fixed = parts.iter().take_while(|part| !part.contains('{'));
    let version = fixed.map(bare).take(5).position(|part| is_version(&part));
    let mounts = || {
        parts
            .iter()
            .map(bare)
            .take_while(|part| part.is_empty() || MOUNTS.has(part))
            .count()
    };
    let prefix = parts
        .get(..version.map_or_else(mounts, |at| at + 1))
        .unwrap_or_default();
    let length = prefix.iter().map(|part| part.len()).sum();
    let labels = prefix
        .iter()
        .filter_map(|part| part.split('.').next())
        .map(snake);
    let labels = labels.filter(|label| !label.is_empty() && !MOUNTS.has(label));
    (labels.collect(), template.get(length..).unwrap_or_default())
}

/// Whether a segment in snake case is like `v2`, `v1beta1` or `2010_04_01`.
fn is_version(segment: &str) -> bool {
    let number = segment.strip_prefix('v').unwrap_or(segment);
    let rest = number.trim_matches(|c: char| c.is_ascii_digit() || c == '_');
    number.starts_with(|c: char| c.is_ascii_digit())
        && matches!(rest, "" | "alpha" | "beta" | "preview")
}

/// The words of the identifier and of the reply's schema, which may show where a noun divides.
fn spellings(operation: &Operation) -> Vec<String> {
    let names = operation.id.iter().chain(&operation.response.entity);
    let names: Vec<String> = names.map(|name| snake(name)).collect();
    names
        .iter()
        .flat_map(|name| name.split('_'))
        .take(40)
        .map(str::to_owned)
        .collect()
}

/// `config_maps` for `configmaps`, if the operation spells it so elsewhere.
fn unfused(noun: &str, spelled: &[String]) -> String {
    let wanted = one(noun);
    let split = (2..=5)
        .flat_map(|length| spelled.windows(length))
        .find(|run| {
            run.first()
                .is_some_and(|first| first.len() > 1 && noun.starts_with(first))
                && one(&run.concat()) == wanted
        });
    match split {
        Some(run) if is_plural(noun) => super::vocabulary::many(&run.join("_")),
        Some(run) => one(&run.join("_")),
        None => noun.to_owned(),
    }
}
