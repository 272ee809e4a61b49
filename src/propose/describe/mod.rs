//! Turns shelves of actions into tools: their names, and what they say of themselves.

mod neighbours;
mod prose;
mod subject;

use std::collections::HashSet;

use toolfold_runtime::surface::Access;

use super::affinity::Affinity;
use super::layout::Layout;
use super::merge::Action;
use super::names::Namer;
use super::outline::Survey;
use super::shelf::{Group, Shelf};
use super::vocabulary::many;
use crate::infer::snake;
use crate::map::{self, Tool};
use crate::text::prose::list;
use subject::Subject;

const MAX_TOOL_NAME: usize = 40;

/// One tool for each shelf. `has_more` is whether other actions are on demand.
pub(super) fn tools<'s>(layout: &Layout<'s>, shelves: &[Shelf<'s>], has_more: bool) -> Vec<Tool> {
    let Layout { survey, affinity } = layout;
    let mut taken = HashSet::new();
    let mut cards: Vec<Card<'_>> = Vec::new();
    for shelf in shelves {
        let subjects = shelf.subjects().into_iter().map(|group| Subject::of(survey, shelf, group));
        let mut card = Card { shelf, name: String::new(), subjects: subjects.collect() };
        card.name = card
            .names(shelves, affinity, has_more)
            .find(|name| name.len() <= MAX_TOOL_NAME && !taken.contains(name))
            .unwrap_or_default();
        taken.insert(card.name.clone());
        cards.push(card);
    }
    // Each resource's read tool is followed by its write tool; deletes come last.
    let leads: Vec<_> = cards.iter().map(Card::lead).collect();
    cards.sort_by_key(|card| {
        let access = card.shelf.access;
        (access == Access::Delete, leads.iter().position(|lead| *lead == card.lead()), access)
    });
    let tools = cards.iter().map(|card| Tool {
        name: card.name.clone(),
        description: Some(prose::description(card)),
        not_for: neighbours::not_for(card, &cards, affinity, has_more),
        returns: Some(prose::returns(card)),
        actions: card.actions(survey),
        ..Tool::default()
    });
    tools.collect()
}

/// A tool in the making.
struct Card<'s> {
    shelf: &'s Shelf<'s>,
    name: String,
    subjects: Vec<Subject<'s>>,
}

impl<'s> Card<'s> {
    fn lead(&self) -> Option<&'s [String]> {
        self.subjects.first().map(|subject| subject.group.family)
    }

    /// Names for the tool, the best first, without end.
    fn names(
        &self,
        shelves: &[Shelf<'_>],
        affinity: &Affinity<'_>,
        has_more: bool,
    ) -> impl Iterator<Item = String> + use<> {
        let access = self.shelf.access.as_str();
        let is_search = matches!(self.subjects.as_slice(), [only] if only.group.is_search());
        let topics = self
            .topics(shelves, affinity, has_more)
            .into_iter()
            .chain((2..).map(|number| format!("records_{number}")));
        let search = is_search.then(|| "search".to_owned());
        search.into_iter().chain(topics.map(move |topic| format!("{access}_{topic}")))
    }

    fn topics(
        &self,
        shelves: &[Shelf<'_>],
        affinity: &Affinity<'_>,
        has_more: bool,
    ) -> Vec<String> {
        let peers: Vec<&Shelf<'_>> =
            shelves.iter().filter(|shelf| shelf.access == self.shelf.access).collect();
        let named = self.subjects.iter().filter(|subject| !subject.group.is_search());
        let nouns: Vec<&str> = named.map(|subject| subject.noun.as_str()).collect();
        let lead = nouns.first().map(|noun| (*noun).to_owned());
        // A lone action that refers to the lead needs no mention, if no other tool could have it.
        let is_led = self.subjects.split_first().is_some_and(|(lead, others)| {
            others.iter().all(|other| {
                other.actions.len() == 1
                    && lead.actions.len() > 2
                    && affinity.refers(other.group.family, lead.group.family)
            })
        });
        let are_words = nouns.iter().all(|noun| !noun.contains('_'));
        let can_list = nouns.len() == 2 || nouns.len() == 3 && are_words;
        let topics = [
            lead.clone().filter(|_| nouns.len() == 1 || is_led && !has_more),
            self.own_tag(&peers, affinity).filter(|_| nouns.len() > 1),
            can_list.then(|| snake(&list(&nouns))),
            can_list.then(|| nouns.join("_")),
            self.lead().filter(|_| nouns.len() == 1).map(|family| many(&family.join("_"))),
            (peers.len() == 1).then(|| "records".to_owned()),
            lead.map(|lead| format!("{lead}_and_more")),
        ];
        topics.into_iter().flatten().collect()
    }

    /// The tag of everything in the tool, if none of its `peers` has that too.
    fn own_tag(&self, peers: &[&Shelf<'_>], affinity: &Affinity<'_>) -> Option<String> {
        let tag = affinity.tag(self.lead()?)?;
        let bears = |group: &Group<'_>| affinity.tag(group.family) == Some(tag);
        let bearers = peers.iter().filter(|shelf| shelf.groups.iter().any(bears)).count();
        let name = snake(tag);
        let is_telling =
            !matches!(name.as_str(), "" | "default") && !name.contains(char::is_numeric);
        (self.shelf.groups.iter().all(bears) && bearers == 1 && is_telling).then_some(name)
    }

    fn actions(&self, survey: &Survey<'_>) -> Vec<map::Action> {
        let mut namer = Namer::default();
        let mut actions = Vec::new();
        for subject in &self.subjects {
            let depth = subject.group.family.len();
            let implied = |action: &Action<'_>| match self.subjects.len() {
                1 => depth,
                _ => action.deed.trail.len() - survey.resources.essential(&action.deed.trail).len(),
            };
            // The most important get the plainest names; then those of each part stand together.
            let mut named: Vec<_> = subject
                .actions
                .iter()
                .map(|action| (*action, namer.resident(action, implied(action))))
                .collect();
            named.sort_by_cached_key(|(action, _)| {
                let part = action.deed.trail.get(depth);
                (
                    part.is_some(),
                    subject.actions.iter().position(|other| other.deed.trail.get(depth) == part),
                )
            });
            actions.extend(named.into_iter().map(|(action, name)| action.resident(name)));
        }
        actions
    }
}
