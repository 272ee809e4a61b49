//! Stands in for a model by matching words. It is quick and free, and understands nothing.
//!
//! It reads only what a model is sent. Each signature in the listing is ranked as
//! `list_capabilities` ranks operations, and a negative clause hands its words to the neighbour
//! that it names. Where the best match is doubtful and more is on demand, it searches first.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::{Value, json};
use toolfold_runtime::Call;
use toolfold_runtime::surface::{Action, Builtin, Effect, Endpoint, Operation, Tool};
use toolfold_runtime::tooling::Ranker;

use super::{Contender, Episode};
use crate::fold::NEGATIVE_CLAUSE;
use crate::infer;
use crate::model::{Conversation, Reply, ToolCall};
use crate::text::prose;

/// Plays each episode up to its first choice.
pub(crate) fn play(episodes: &mut [Episode<'_>]) {
    for group in episodes.chunk_by_mut(|a, b| std::ptr::eq(a.contender, b.contender)) {
        if let Some(reader) = group.first().map(|it| Reader::new(it.contender)) {
            group.iter_mut().for_each(|episode| reader.play(episode));
        }
    }
}

struct Reader<'a> {
    contender: &'a Contender,
    /// In the ranker's order.
    options: Vec<Candidate<'a>>,
    ranker: Ranker,
}

/// One call that the listing offers.
struct Candidate<'a> {
    tool: &'a Tool,
    /// None for a competitor's tool.
    target: Option<(&'a Action, &'a Operation)>,
}

impl<'a> Reader<'a> {
    fn new(contender: &'a Contender) -> Self {
        let mut options = Vec::new();
        for tool in &contender.tools {
            for action in &tool.actions {
                let targets = action.operations.iter().map(|it| Some((action, it)));
                options.extend(targets.map(|target| Candidate { tool, target }));
            }
            if contender.is_competitor(tool.name()) {
                options.push(Candidate { tool, target: None });
            }
        }
        let openings = contender.tools.iter().map(opening);
        let referrals: Vec<_> = openings.flat_map(prose::split).filter_map(referral).collect();
        let ranker = Ranker::new(options.iter().map(|option| option.as_listed(&referrals)));
        Self { contender, options, ranker }
    }

    fn play(&self, episode: &mut Episode<'_>) {
        let query = &episode.task.query;
        let best = self.ranker.best(query).and_then(|at| self.options.get(at));
        let mut choice = best.map(|best| self.call(best.tool.name(), best.endpoint()));
        if !self.contender.surface.on_demand.is_empty()
            && !best.is_some_and(|best| self.plainly_fits(best, query))
        {
            let search = Call::new(Builtin::Search.name(), json!({"query": query}));
            episode.receive(reply(Some(search)));
            choice = first_hit(episode).map(|hit| self.call("", Some(&hit))).or(choice);
        }
        if !episode.is_over() {
            episode.receive(reply(choice));
            episode.end();
        }
    }

    /// Whether the request says all of the option's name, and names no area that the option lacks.
    fn plainly_fits(&self, option: &Candidate<'_>, query: &str) -> bool {
        let asked = word_set(query);
        let arguments = option.target.iter().flat_map(|(_, it)| required(it)).join(" ");
        let said = word_set(&format!("{} {arguments}", option.name()));
        let mut areas = (self.contender.surface.on_demand.iter()).map(|it| word_set(&it.area));
        word_set(option.name()).is_subset(&asked)
            && areas.all(|area| !area.is_subset(&asked) || area.is_subset(&said))
    }

    /// The call of an operation, with a placeholder for each argument that selects it.
    fn call(&self, tool: &str, endpoint: Option<&Endpoint>) -> Call {
        let Some(route) = endpoint.and_then(|it| self.contender.route(it)) else {
            return Call::new(tool, json!({}));
        };
        let operation = self.contender.operation(&route.operation);
        let required = operation.into_iter().flat_map(required);
        route.call(required.map(|name| (name.to_owned(), json!("1"))).collect())
    }
}

impl Candidate<'_> {
    fn endpoint(&self) -> Option<&Endpoint> {
        self.target.map(|(_, operation)| &operation.endpoint)
    }

    fn name(&self) -> &str {
        self.target.map_or(self.tool.name(), |(it, _)| &it.name)
    }

    /// This option with nothing of the spec in it but what the listing shows.
    fn as_listed(&self, referrals: &[(&str, &str)]) -> Action {
        let listing = &self.tool.listing;
        let own = prose::split(opening(self.tool)).filter(|it| referral(it).is_none());
        let referred = referrals.iter().filter(|(to, _)| *to == listing.name);
        let mut prose = own.chain(referred.map(|(_, purpose)| *purpose));
        let summary = match self.signature() {
            Some(line) => line.split_once("): ").map_or(self.name(), |(_, text)| text),
            None => prose.next().unwrap_or_default(),
        };
        let mut operation = self.target.map_or_else(|| self.guess(), |(_, it)| it.clone());
        operation.endpoint = self.endpoint_as_named(operation.case.as_deref());
        (operation.id, operation.deprecated) = (None, false);
        operation.summary = summary.to_owned();
        operation.description = prose.join(" ");
        let properties = &listing.input_schema["properties"];
        (operation.arguments).retain(|it| properties.get(&it.name).is_some());
        for argument in &mut operation.arguments {
            argument.schema = properties[&argument.name].clone();
            let description = argument.schema["description"].as_str();
            argument.description = description.unwrap_or_default().to_owned();
        }
        Action {
            name: format!("{} {}", listing.name, self.name()),
            summary: String::new(),
            effect: operation.effect,
            area: String::new(),
            named: false,
            keywords: Vec::new(),
            by: None,
            aliases: Vec::new(),
            operations: vec![operation],
            job: None,
        }
    }

    fn signature(&self) -> Option<&str> {
        let start = format!("{}(", self.name());
        let mut lines = self.tool.listing.description.lines().skip(1);
        lines.find(|line| line.starts_with(&start))
    }

    /// The ranker learns from a path what a call is about, which here only names can tell.
    fn endpoint_as_named(&self, case: Option<&str>) -> Endpoint {
        let mut words = infer::words(self.name());
        if words.len() == 1 && self.name() != self.tool.name() {
            words.extend(infer::words(self.tool.name()).into_iter().skip(1));
        }
        let nouns = words.iter().skip(1).map(String::as_str).chain(case).join("/");
        let is_one =
            !words.last().is_some_and(|word| infer::is_plural(word)) || self.name() == "get";
        let path = format!("/{nouns}{}", if is_one { "/{id}" } else { "" });
        Endpoint { method: String::new(), path }
    }

    /// A competitor's tool as an operation.
    fn guess(&self) -> Operation {
        let words = infer::words(self.name());
        let verb = words.iter().find_map(|word| infer::Verb::named(word));
        let effect = verb.map_or(Effect::Read, |verb| verb.effect);
        Operation::new(self.endpoint_as_named(None), effect)
    }
}

fn required(operation: &Operation) -> impl Iterator<Item = &str> {
    let demanded = operation.arguments.iter().filter(|it| it.is_demanded());
    demanded.map(|argument| argument.name.as_str())
}

/// A description without its signatures.
fn opening(tool: &Tool) -> &str {
    let description = &tool.listing.description;
    let first = description.lines().next();
    (first.filter(|_| !tool.actions.is_empty())).unwrap_or(description)
}

/// The tool that a sentence of a negative clause points to, and what for.
fn referral(sentence: &str) -> Option<(&str, &str)> {
    let sentence = sentence.trim().trim_end_matches('.');
    let (purpose, tool) = match sentence.strip_prefix(NEGATIVE_CLAUSE) {
        Some(rest) => rest.rsplit_once("; use ")?,
        None => sentence.strip_prefix("For")?.rsplit_once(", use ")?,
    };
    Some((tool, purpose))
}

fn word_set(text: &str) -> HashSet<String> {
    let words = infer::words(text).into_iter();
    words.map(|word| infer::singular(&word)).collect()
}

fn first_hit(episode: &Episode<'_>) -> Option<Endpoint> {
    let answer = episode.exchanges.last()?.answers.first()?;
    let found: Value = serde_json::from_str(&answer.text).ok()?;
    found["data"][0]["operation"].as_str()?.parse().ok()
}

fn reply(call: Option<Call>) -> Reply {
    let call = call.map(|Call { tool, arguments, .. }| ToolCall {
        id: String::new(),
        tool,
        arguments: arguments.into(),
    });
    Reply { calls: call.into_iter().collect(), ..Reply::default() }
}
