//! The opening of a description: what a tool does, what it is not for, and what comes back.

use itertools::Itertools;
use toolfold_runtime::surface::{Builtin, Effect};

use crate::fold::action::FoldedTool;
use crate::fold::names;
use crate::infer;
use crate::text::prose;

/// How the sentence that rules out a tool's neighbours begins.
pub(crate) const NEGATIVE_CLAUSE: &str = "Do NOT use";
const MAX_SUBJECTS: usize = 4;
const MAX_NEIGHBOURS: usize = 2;

/// A tool as the others see it.
pub(in crate::fold) struct Neighbour<'a> {
    name: &'a str,
    effects: Vec<Effect>,
    /// What it acts on, in the plural.
    subjects: Vec<String>,
}

impl<'a> Neighbour<'a> {
    pub(super) fn new(FoldedTool { plan, actions }: &FoldedTool<'a>) -> Self {
        let sources = actions.iter().filter_map(|action| action.operations.first());
        let subjects = sources.filter_map(|folded| subject(folded.source)).unique();
        let has = |effect: &Effect| actions.iter().any(|action| action.effect() == *effect);
        Self {
            name: &plan.name,
            effects: Effect::ALL.into_iter().filter(has).collect(),
            subjects: subjects.take(MAX_SUBJECTS).collect(),
        }
    }

    /// Such as `create and update orders`, or `creating and updating orders`.
    fn purpose(&self, verb: impl Fn(Effect) -> String) -> String {
        let verbs: Vec<String> = self.effects.iter().copied().map(verb).collect();
        let subjects =
            if self.subjects.is_empty() { "records".into() } else { prose::list(&self.subjects) };
        format!("{} {subjects}", prose::list(&verbs))
    }

    fn likely_confusions(&self, all: &[Self], fallback: Builtin) -> Vec<(&'a str, String)> {
        let mut others: Vec<&Self> = all.iter().filter(|other| other.name != self.name).collect();
        others.sort_by_key(|other| std::cmp::Reverse(self.likeness(other)));
        let alike = others.iter().take_while(|other| self.likeness(other).0 > 0).count();
        others.truncate(alike.clamp(1, MAX_NEIGHBOURS));
        let gerund = |effect: Effect| infer::gerund(effect.as_str());
        match (others.is_empty(), fallback) {
            (false, _) => others.iter().map(|other| (other.name, other.purpose(gerund))).collect(),
            (true, Builtin::Continue) => vec![(fallback.name(), "the rest of a cut result".into())],
            (true, _) => vec![(fallback.name(), "anything not listed below".into())],
        }
    }

    fn likeness(&self, other: &Self) -> (usize, bool) {
        let shared = self.subjects.iter().filter(|subject| other.subjects.contains(subject));
        let access = |tool: &Self| tool.effects.first().map(|effect| effect.access());
        (shared.count(), access(self) == access(other))
    }
}

/// The last collection in a path, as `cancel` is not what `/orders/{id}/cancel` acts on.
fn subject(source: &crate::api::Operation) -> Option<String> {
    let path = infer::snake(&source.endpoint.path);
    let nouns: Vec<String> = names::nouns(source).iter().map(|noun| infer::plural(noun)).collect();
    let collection = nouns.iter().rfind(|plural| path.contains(*plural));
    collection.or(nouns.first()).map(|noun| noun.replace('_', " "))
}

pub fn opening(folded: &FoldedTool, neighbours: &[Neighbour], fallback: Builtin) -> String {
    let tool = folded.plan;
    let own = || Neighbour::new(folded);
    let does = (tool.description.as_deref().map(prose::line))
        .unwrap_or_else(|| prose::capitalise(&own().purpose(|effect| effect.to_string())));
    let mut not_for: Vec<(&str, String)> =
        tool.not_for.iter().map(|(name, purpose)| (name.as_str(), prose::line(purpose))).collect();
    if not_for.is_empty() && !does.contains(NEGATIVE_CLAUSE) {
        not_for = own().likely_confusions(neighbours, fallback);
    }
    let returns = tool.returns.as_deref().map(prose::line).unwrap_or_default();
    let returns = match returns.as_str() {
        text if text.is_empty() || text.starts_with("Returns ") => returns,
        text => format!("Returns {text}"),
    };
    let parts = [does, negative_clause(&not_for), returns];
    prose::line(&parts.map(|part| prose::sentence(&part)).join(" "))
}

pub(super) fn negative_clause(not_for: &[(&str, String)]) -> String {
    let purposes = not_for.iter().map(|(name, purpose)| (name, purpose.trim_end_matches('.')));
    let mut sentences = purposes.enumerate().map(|(at, (name, purpose))| match at {
        0 => format!("{NEGATIVE_CLAUSE} for {purpose}; use {name}."),
        _ => format!("For {purpose}, use {name}."),
    });
    sentences.join(" ")
}
