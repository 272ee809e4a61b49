//! Writes the chosen tools: their names, what they say of themselves, and what they are not for.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use toolfold_runtime::surface::{Access, Builtin};

use super::select::{Resident, Selection};
use crate::infer::{Lexicon, Verb, singular};
use crate::map::{Action, Settings, Tool};
use crate::text::prose::{capitalise, either, list};

const MAX_TOOL_NAME: usize = 40;
/// How many subjects a description names.
const MAX_SUBJECTS: usize = 5;
const MAX_VERBS: usize = 3;
/// Verbs whose object is the thing itself, and no part of it.
static TRANSITIVE: Lexicon = Lexicon::new(
    "cancel create delete merge post publish refund revoke run send start stop update upload",
);

/// `has_more` is whether other actions are on demand.
pub(super) fn write(selection: &Selection<'_>, has_more: bool) -> Vec<Tool> {
    let mut plans: Vec<Plan<'_>> = Vec::new();
    for (&(access, _), contents) in &selection.tools {
        let residents = contents.residents.as_slice();
        let areas: IndexSet<&str> = residents.iter().map(|it| &*it.candidate.lead.area).collect();
        let area = areas
            .first()
            .copied()
            .filter(|area| areas.len() == 1 && access.as_str().len() + area.len() < MAX_TOOL_NAME);
        let is_alone = selection.tools.keys().filter(|(other, _)| *other == access).count() == 1;
        let topic = area.unwrap_or(if is_alone { "records" } else { "other_records" });
        let mut name = format!("{}_{topic}", access.as_str());
        while plans.iter().any(|plan| plan.name == name) {
            name = name.replacen('_', "_more_", 1);
        }
        plans.push(Plan { name, access, area, residents });
    }
    // Each area's tools stand together, and the general ones come last.
    let areas: IndexSet<_> = plans.iter().filter_map(|plan| plan.area).collect();
    plans.sort_by_key(|plan| {
        (plan.area.and_then(|area| areas.get_index_of(area)).unwrap_or(usize::MAX), plan.access)
    });
    let tools = plans.iter().map(|plan| Tool {
        name: plan.name.clone(),
        description: Some(plan.description()),
        not_for: plan.not_for(&plans, has_more),
        actions: plan.actions(has_more),
        ..Tool::default()
    });
    tools.collect()
}

struct Plan<'a> {
    name: String,
    access: Access,
    /// The one area that it is about, unless it is a general tool.
    area: Option<&'a str>,
    /// The most wanted first.
    residents: &'a [Resident<'a>],
}

impl Plan<'_> {
    fn description(&self) -> String {
        let verbs = self.verbs();
        // An area that is no thing itself, such as `billing`, heads the things in it.
        let area = self.area.map(|area| area.replace('_', " "));
        let mut subjects = Vec::from_iter(self.subjects());
        let is_listed = |area: &String| subjects.iter().any(|it| it.starts_with(area));
        let heading = area.filter(|area| !is_listed(area)).map(|area| format!(" in {area}"));
        // A bare `list` is taken to be about the first.
        subjects
            .sort_by_key(|subject| self.area.is_none_or(|area| subject.replace(' ', "_") != area));
        if subjects.len() > MAX_SUBJECTS + 1 {
            subjects.splice(MAX_SUBJECTS.., ["more"]);
        }
        format!("{verbs} {}{}.", list(&subjects), heading.unwrap_or_default())
    }

    /// The verbs of its most wanted actions: `Create, update or merge`.
    fn verbs(&self) -> String {
        let names = self.residents.iter().map(|it| it.candidate.action.name.split('_'));
        let verbs = names.filter_map(|mut words| words.find(|word| Verb::named(word).is_some()));
        let verbs: IndexSet<&str> = verbs.collect();
        let is_http_delete = |it: &Resident<'_>| it.candidate.lead.operation.method == "DELETE";
        let rest = match self.access {
            Access::Read => return "Find and read".to_owned(),
            Access::Delete if self.residents.iter().all(is_http_delete) => {
                return "Delete or remove".to_owned();
            }
            Access::Write => "otherwise act on",
            Access::Delete => "otherwise act irreversibly on",
        };
        let plain = verbs.iter().copied().filter(|verb| TRANSITIVE.has(verb)).take(MAX_VERBS);
        let plain: Vec<&str> = plain.collect();
        let rest = if plain.is_empty() { rest.trim_start_matches("otherwise ") } else { rest };
        let rest = (plain.is_empty() || plain.len() < verbs.len()).then_some(rest);
        capitalise(&either(plain.into_iter().chain(rest).map(str::to_owned)))
    }

    fn subjects(&self) -> IndexSet<&str> {
        self.residents.iter().map(|it| it.candidate.lead.subject.as_str()).collect()
    }

    /// The tool most easily taken for this one: one that has the same actions for another area,
    /// or else one that does something else to the same things.
    fn not_for(&self, all: &[Self], has_more: bool) -> IndexMap<String, String> {
        let (subjects, names) = (self.subjects(), self.short_names());
        let likeness = |other: &&Self| {
            let shared = other.subjects().intersection(&subjects).count();
            match (other.access == self.access, other.area == self.area) {
                (true, _) if self.area.is_none() => (2, shared),
                (true, _) if other.area.is_some() && shared > 0 => {
                    (2, shared + other.short_names().intersection(&names).count())
                }
                (false, is_same_area) if shared > 0 => {
                    let is_adjacent = [self.access, other.access].contains(&Access::Write);
                    (1, shared * (1 + usize::from(is_adjacent) + 2 * usize::from(is_same_area)))
                }
                (true, _) => (0, usize::from(other.area.is_none())),
                _ => (0, 0),
            }
        };
        let nearest = all.iter().rev().filter(|it| it.name != self.name).max_by_key(likeness);
        let nearest = nearest.filter(|other| !has_more || likeness(other).0 > 0);
        let mut clauses =
            IndexMap::from_iter(nearest.map(|other| (other.name.clone(), other.purpose(self))));
        if has_more && (self.area.is_none() || clauses.is_empty()) {
            clauses.insert(Builtin::Search.name().into(), "anything not listed".into());
        }
        clauses
    }

    /// What this tool is for, told to one who is looking at `asker`.
    fn purpose(&self, asker: &Self) -> String {
        let (own, theirs) = (self.subjects(), asker.subjects());
        let is_telling = |it: &&&str| theirs.contains(**it) == (self.access != asker.access);
        let telling = own.iter().filter(is_telling).take(2).map(|subject| (*subject).to_owned());
        let topic = match (self.area, either(telling)) {
            (Some(area), _) => {
                let area = area.replace('_', " ");
                let subject = own.iter().find(|subject| subject.starts_with(&area));
                subject.map_or_else(
                    || either(own.iter().take(2).map(|it| (*it).to_owned())),
                    |it| (*it).to_owned(),
                )
            }
            (None, telling) if telling.is_empty() => "other records".to_owned(),
            (None, telling) => telling,
        };
        match self.access {
            access if access == asker.access && asker.touches(&topic) => {
                format!("other actions on {topic}")
            }
            access if access == asker.access => topic,
            Access::Read => format!("reading {topic}"),
            Access::Write => format!("changing {topic}"),
            Access::Delete => format!("irreversible actions on {topic}"),
        }
    }

    /// Whether it has actions of its own on `topic`.
    fn touches(&self, topic: &str) -> bool {
        let noun = singular(topic.trim_end_matches(" data")).replace(' ', "_");
        let mut leads = self.residents.iter().map(|it| it.candidate.lead);
        leads.any(|lead| lead.subject == topic || lead.action.contains(&noun))
    }

    fn short_names(&self) -> HashSet<String> {
        self.residents.iter().map(|it| it.candidate.lead.short_name()).collect()
    }

    /// The actions, with those on one subject together.
    fn actions(&self, has_more: bool) -> Vec<Action> {
        let mut taken: HashSet<String> =
            self.residents.iter().map(|it| it.candidate.action.name.clone()).collect();
        let subjects = self.subjects();
        let mut actions = Vec::new();
        for Resident { candidate, listed } in self.residents {
            let short = self.area.map(|_| candidate.lead.short_name());
            let listed = listed.as_ref().map(|all| all.iter().map(|it| it.key.clone()).collect());
            let action = candidate.action.clone();
            let action = Action {
                name: short.filter(|name| taken.insert(name.clone())).unwrap_or(action.name),
                description: candidate.lead.description.clone(),
                // Only the search has use for an area.
                area: action.area.filter(|_| has_more),
                settings: Settings { listed, ..action.settings },
                ..action
            };
            actions.push((subjects.get_index_of(&*candidate.lead.subject), action));
        }
        actions.sort_by_key(|(subject, _)| *subject);
        actions.into_iter().map(|(_, action)| action).collect()
    }
}
