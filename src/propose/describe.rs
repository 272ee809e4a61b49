//! Turns shelves of actions into tools: their names, and what they say of themselves.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use toolfold_runtime::surface::{Access, Builtin};

use super::layout::{Group, Shelf};
use super::merge::Action;
use super::names::Namer;
use super::outline::{SEARCH, Survey};
use super::vocabulary::{ABBREVIATIONS, distinct, gerund, many, one};
use crate::fold::service_name;
use crate::infer::{snake, words};
use crate::map::Tool;
use crate::text::prose::{capitalise, list};

const MAX_TOOL_NAME: usize = 40;
/// How many nouns or verbs one sentence lists.
const MAX_LISTED: usize = 5;
/// The fields that tell most about a record, for a model that must choose `fields`.
const TELLING_FIELDS: [&str; 10] = [
    "id", "number", "name", "title", "status", "state", "email", "total", "amount", "text",
];

/// One tool for each shelf. `has_more` is whether other actions are on demand.
pub(super) fn tools(survey: &Survey<'_>, shelves: &[Shelf<'_>], has_more: bool) -> Vec<Tool> {
    let mut taken = HashSet::new();
    let mut cards: Vec<Card<'_>> = shelves
        .iter()
        .map(|shelf| Card::of(survey, shelf))
        .collect();
    for index in 0..cards.len() {
        let name = (cards.get(index)).map(|card| card.choose_name(survey, shelves, &taken));
        if let (Some(card), Some(name)) = (cards.get_mut(index), name) {
            taken.insert(name.clone());
            card.name = name;
        }
    }
    let mut order: Vec<&Card<'_>> = cards.iter().collect();
    order.sort_by_key(|card| {
        let lead = |card: &Card<'_>| card.subjects.first().map(|subject| subject.noun.clone());
        (
            card.shelf.access == Access::Delete,
            cards.iter().position(|other| lead(other) == lead(card)),
            card.shelf.access,
        )
    });
    let tools = order.into_iter().map(|card| Tool {
        name: card.name.clone(),
        description: Some(card.description()),
        not_for: card.not_for(&cards, has_more),
        returns: Some(card.returns()),
        actions: card.actions(),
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

/// A resource that a tool is about.
struct Subject<'s> {
    group: &'s Group<'s>,
    /// Plural, in snake case.
    noun: String,
    /// The same in prose, spelled out.
    label: String,
    /// Its own actions and its children's.
    actions: Vec<&'s Action<'s>>,
}

impl<'s> Subject<'s> {
    fn of(survey: &Survey<'_>, shelf: &'s Shelf<'s>, group: &'s Group<'s>) -> Self {
        let mut actions: Vec<_> = shelf
            .actions()
            .filter(|action| action.deed.trail.starts_with(group.family))
            .collect();
        actions.sort_by(|a, b| b.lead.importance.total_cmp(&a.lead.importance));
        let essential = survey.resources.essential(group.family).join("_");
        let noun = full_noun(survey, group.family, essential);
        let is_counted = survey.resources.is_thing(group.family)
            || actions.iter().any(|action| {
                action
                    .lead
                    .route
                    .steps
                    .get(group.family.len().saturating_sub(1))
                    .is_some_and(|step| step.is_plural())
            });
        let label = ABBREVIATIONS
            .iter()
            .find(|(short, _)| *short == noun)
            .map_or(noun.as_str(), |(_, long)| long);
        let number = |noun: &str| {
            if is_counted {
                many(noun)
            } else {
                noun.to_owned()
            }
        };
        Self {
            group,
            label: number(label).replace('_', " "),
            noun: number(&noun),
            actions,
        }
    }

    fn is_search(&self) -> bool {
        self.group.family == [SEARCH]
    }

    /// The verbs that act on the subject itself.
    fn verbs(&self) -> Vec<&str> {
        let own = self
            .actions
            .iter()
            .filter(|action| self.part(action).is_none());
        let verbs = own
            .flat_map(|action| action.deed.verb.split("_or_"))
            .filter_map(|verb| verb.rsplit('_').next());
        distinct(verbs).into_iter().take(MAX_LISTED).collect()
    }

    /// The things below the subject that its actions reach.
    fn parts(&self) -> Vec<String> {
        let parts = self
            .actions
            .iter()
            .flat_map(|action| match (&action.by, self.is_search()) {
                (Some(_), true) => action
                    .members
                    .iter()
                    .filter_map(|(case, _)| case.as_deref())
                    .map(|case| many(case).replace("codes", "code"))
                    .collect(),
                _ => Vec::from_iter(self.part(action)),
            });
        distinct(parts.map(|part| part.replace('_', " ")))
            .into_iter()
            .take(MAX_LISTED + 2)
            .collect()
    }

    fn part(&self, action: &Action<'_>) -> Option<String> {
        let depth = self.group.family.len();
        if action.deed.trail.len() == depth {
            let rest = super::vocabulary::noun_phrase(&action.deed.rest);
            return (!rest.is_empty()).then(|| rest.join("_"));
        }
        let steps = action.lead.route.steps.iter().filter(|step| {
            action
                .deed
                .trail
                .iter()
                .skip(depth)
                .any(|noun| *noun == step.noun)
        });
        let step = steps
            .clone()
            .find(|step| step.is_identified || step.is_plural())
            .or(steps.clone().next_back())?;
        Some(if step.is_identified {
            many(&step.noun)
        } else {
            step.spelling.clone()
        })
    }
}

/// `pull_request` for `pull`, where the summaries nearly always say so.
fn full_noun(survey: &Survey<'_>, family: &[String], noun: String) -> String {
    let mut mentions = 0;
    let mut followers: HashMap<String, usize> = HashMap::new();
    for outline in survey
        .outlines
        .iter()
        .filter(|outline| outline.deed.trail == family)
        .take(20)
    {
        let summary = words(&outline.operation.summary);
        if let Some(at) = summary.iter().position(|word| one(word) == noun) {
            mentions += 1;
            if let Some(next) = summary
                .get(at + 1)
                .filter(|word| word.is_ascii() && !super::vocabulary::PREPOSITIONS.has(word))
            {
                *followers.entry(one(next)).or_default() += 1;
            }
        }
    }
    let usual = followers.into_iter().find(|(word, count)| {
        *count >= 3
            && count * 4 >= mentions * 3
            && !matches!(word.as_str(), "object" | "resource" | "instance")
    });
    usual.map_or_else(|| noun.clone(), |(word, _)| format!("{noun}_{word}"))
}

impl<'s> Card<'s> {
    fn of(survey: &Survey<'_>, shelf: &'s Shelf<'s>) -> Self {
        let subjects = shelf
            .subjects()
            .into_iter()
            .map(|group| Subject::of(survey, shelf, group));
        Self {
            shelf,
            name: String::new(),
            subjects: subjects.collect(),
        }
    }

    fn choose_name(
        &self,
        survey: &Survey<'_>,
        shelves: &[Shelf<'_>],
        taken: &HashSet<String>,
    ) -> String {
        let access = self.shelf.access.as_str();
        let nouns: Vec<&str> = self
            .subjects
            .iter()
            .map(|subject| subject.noun.as_str())
            .collect();
        let service = snake(&service_name(survey.api));
        let peers = || {
            shelves
                .iter()
                .filter(|shelf| shelf.access == self.shelf.access)
        };
        let tag = self
            .subjects
            .first()
            .and_then(|subject| subject.group.tag())
            .filter(|tag| {
                let bears = |group: &Group<'_>| group.tag() == Some(tag);
                self.shelf.groups.iter().all(bears)
                    && peers()
                        .filter(|shelf| shelf.groups.iter().any(bears))
                        .count()
                        == 1
            });
        let mut topics = Vec::new();
        match nouns.as_slice() {
            [only] => topics.push((*only).to_owned()),
            several => {
                topics.extend(tag.map(snake).filter(|tag| {
                    !matches!(tag.as_str(), "" | "default") && !tag.contains(char::is_numeric)
                }));
                topics.extend((several.len() == 2).then(|| several.join("_and_")));
                topics.extend((peers().count() == 1).then(|| format!("{service}_records")));
                topics.extend((several.len() <= 3).then(|| several.join("_")));
                topics.extend(several.first().map(|lead| format!("{lead}_and_others")));
            }
        }
        topics.extend(
            self.subjects
                .first()
                .map(|subject| many(&subject.group.family.join("_"))),
        );
        let search = matches!(self.subjects.as_slice(), [only] if only.is_search())
            .then(|| [format!("search_{service}"), "search_all".to_owned()]);
        let named = topics
            .into_iter()
            .chain(["records".to_owned()])
            .map(|topic| format!("{access}_{topic}"));
        let numbered = (2..).map(|number| format!("{access}_records_{number}"));
        let mut names = search.into_iter().flatten().chain(named).chain(numbered);
        names
            .find(|name| {
                name.len() <= MAX_TOOL_NAME && !name.ends_with('_') && !taken.contains(name)
            })
            .unwrap_or_default()
    }

    fn actions(&self) -> Vec<crate::map::Action> {
        let mut namer = Namer::default();
        let mut named = Vec::new();
        for subject in &self.subjects {
            let depth = subject.group.family.len();
            let implied = if self.subjects.len() == 1 {
                depth
            } else {
                depth.saturating_sub(1)
            };
            let start = named.len();
            named.extend(
                subject
                    .actions
                    .iter()
                    .map(|action| (*action, namer.resident(action, implied))),
            );
            // Each resource's actions stand together, in the order of its best.
            let place = |action: &Action<'_>| {
                let part = |action: &Action<'_>| action.deed.trail.get(depth).cloned();
                (
                    action.deed.trail.len() > depth,
                    subject
                        .actions
                        .iter()
                        .position(|other| part(other) == part(action)),
                )
            };
            if let Some(own) = named.get_mut(start..) {
                own.sort_by_cached_key(|(action, _)| place(action));
            }
        }
        named
            .into_iter()
            .map(|(action, name)| action.named(name))
            .collect()
    }

    fn description(&self) -> String {
        let mut clauses: IndexMap<Vec<&str>, Vec<&str>> = IndexMap::new();
        for subject in self
            .subjects
            .iter()
            .filter(|subject| !subject.is_search())
            .take(3 * MAX_LISTED)
        {
            let verbs = match (self.shelf.access, subject.verbs()) {
                (Access::Read, verbs)
                    if verbs.iter().any(|verb| matches!(*verb, "list" | "search")) =>
                {
                    vec!["find", "read"]
                }
                (Access::Read, _) => vec!["read"],
                (_, verbs) => verbs,
            };
            clauses.entry(verbs).or_default().push(&subject.label);
        }
        let only_parts = clauses.shift_remove(&Vec::new());
        let mut said: Vec<String> = clauses
            .iter()
            .map(|(verbs, labels)| format!("{} {}", list(verbs), list(labels)))
            .collect();
        for subject in self.subjects.iter().take(MAX_LISTED) {
            let parts = list(&subject.parts());
            let verb = match self.shelf.access {
                Access::Read => "read",
                Access::Write => "add or change",
                Access::Delete => "remove",
            };
            let is_said = only_parts
                .as_ref()
                .is_none_or(|labels| !labels.contains(&subject.label.as_str()));
            match (
                subject.is_search(),
                self.subjects.len() == 1 && is_said,
                said.last_mut(),
            ) {
                (true, ..) => said.push(format!(
                    "search for {}",
                    if parts.is_empty() { "anything" } else { &parts }
                )),
                _ if parts.is_empty() => {}
                (_, true, Some(last)) if self.shelf.access == Access::Read => {
                    last.push_str(&format!(", with their {parts}"))
                }
                (_, true, Some(_)) => said.push(format!("{verb} their {parts}")),
                _ if is_said && self.shelf.access == Access::Read => {}
                _ => said.push(format!("{verb} the {parts} of {}", subject.label)),
            }
        }
        format!("{}.", capitalise(&said.join("; ")))
    }

    /// The tools most easily taken for this one, each with what it is for.
    fn not_for(&self, cards: &[Card<'_>], has_more: bool) -> IndexMap<String, String> {
        let others = || cards.iter().rev().filter(|other| other.name != self.name);
        let nearest = |same_access: bool| {
            let candidates =
                others().filter(|other| (other.shelf.access == self.shelf.access) == same_access);
            candidates
                .map(|other| (self.likeness(other), other))
                .max_by_key(|(likeness, _)| *likeness)
        };
        let (counterpart, peer) = (nearest(false), nearest(true));
        let confusable = [counterpart, peer]
            .into_iter()
            .flatten()
            .filter(|(likeness, _)| *likeness > 0);
        let mut chosen: Vec<&Card<'_>> = confusable.map(|(_, other)| other).collect();
        if chosen.is_empty() && !has_more {
            chosen.extend(peer.or(counterpart).map(|(_, other)| other));
        }
        let mut clauses: IndexMap<String, String> = chosen
            .into_iter()
            .map(|other| (other.name.clone(), other.purpose(self)))
            .collect();
        if has_more && clauses.len() < 2 {
            clauses.insert(
                Builtin::Search.name().to_owned(),
                "anything not listed here".to_owned(),
            );
        }
        clauses
    }

    /// How easily a model would take `other` for this tool.
    fn likeness(&self, other: &Self) -> usize {
        let shared = other
            .subjects
            .iter()
            .filter(|subject| self.is_about(subject))
            .count();
        if self.shelf.access != other.shelf.access {
            // Deletes are mistaken for changes more often than for reads.
            let is_adjacent =
                self.shelf.access == Access::Write || other.shelf.access == Access::Write;
            return shared
                * (1 + usize::from(is_adjacent)
                    + usize::from(other.shelf.access == Access::Delete));
        }
        let nouns = |card: &Self| -> HashSet<String> {
            let actions = card.shelf.actions().flat_map(|action| &action.members);
            actions
                .flat_map(|(_, outline)| outline.route.nouns())
                .collect()
        };
        let pairs = self.subjects.iter().take(3).flat_map(|own| {
            other
                .subjects
                .iter()
                .take(3)
                .map(move |theirs| (own.group, theirs.group))
        });
        let references = pairs.map(|(own, theirs)| {
            usize::from(own.refers_to(theirs)) + usize::from(theirs.refers_to(own))
        });
        nouns(self).intersection(&nouns(other)).count() + references.sum::<usize>()
    }

    fn is_about(&self, subject: &Subject<'_>) -> bool {
        self.subjects
            .iter()
            .any(|own| own.group.family == subject.group.family)
    }

    /// What this tool is for, told to one who is looking at `asker`.
    fn purpose(&self, asker: &Self) -> String {
        let shared: Vec<_> = self
            .subjects
            .iter()
            .filter(|subject| asker.is_about(subject))
            .collect();
        let subjects: Vec<_> = if shared.is_empty() {
            self.subjects.iter().take(3).collect()
        } else {
            shared.into_iter().take(3).collect()
        };
        let labels: Vec<&str> = subjects
            .iter()
            .map(|subject| subject.label.as_str())
            .collect();
        let labels = list(&labels).replace(" and ", " or ");
        match self.shelf.access {
            _ if subjects.iter().all(|subject| subject.is_search()) => {
                "searching by keyword".to_owned()
            }
            access if access == asker.shelf.access => labels,
            Access::Read => format!("reading {labels}"),
            Access::Write => format!("changing {labels}"),
            Access::Delete => {
                let verbs = distinct(
                    subjects
                        .iter()
                        .flat_map(|subject| subject.verbs())
                        .filter(|verb| *verb != "create")
                        .map(gerund),
                );
                let verbs = if verbs.is_empty() {
                    "removing from".to_owned()
                } else {
                    verbs.into_iter().take(2).collect::<Vec<_>>().join(" or ")
                };
                format!("{verbs} {labels}")
            }
        }
    }

    fn returns(&self) -> String {
        match (self.shelf.access, self.subjects.as_slice()) {
            (Access::Read, [only]) if only.is_search() => "a page of matches".to_owned(),
            (Access::Read, [only]) => {
                let own = only
                    .actions
                    .iter()
                    .filter(|action| only.part(action).is_none());
                let fields: Vec<&String> = own
                    .flat_map(|action| &action.lead.operation.response.fields)
                    .collect();
                let telling: Vec<&str> = TELLING_FIELDS
                    .into_iter()
                    .filter(|name| fields.iter().any(|field| field == name))
                    .take(4)
                    .collect();
                match telling.len() {
                    0 | 1 => "one record or a list".to_owned(),
                    _ => format!(
                        "{} ({}, …), singly or as a list",
                        only.label,
                        telling.join(", ")
                    ),
                }
            }
            (Access::Read, _) => "one record or a list".to_owned(),
            (Access::Write, _) => "the new or changed record".to_owned(),
            (Access::Delete, _) => "a confirmation".to_owned(),
        }
    }
}
