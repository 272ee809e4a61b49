//! Writes the chosen tools: their names, what they say of themselves, and what they are not for.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use toolfold_runtime::surface::{Access, Builtin};

use super::select::{Resident, Selection};
use crate::infer::{plural, singular};
use crate::map::{Action, Settings, Tool};
use crate::propose::outline::{Row, topic};
use crate::text::prose::{capitalise, either, list};

const MAX_TOOL_NAME: usize = 40;
/// How many topics a description names.
const MAX_TOPICS: usize = 5;
const MAX_VERBS: usize = 3;

/// `has_more` is whether other actions are on demand.
pub(super) fn write(selection: &Selection<'_>, has_more: bool) -> Vec<Tool> {
    let mut plans: Vec<Plan<'_>> = Vec::new();
    for (&(access, _), contents) in &selection.tools {
        let residents = contents.residents.as_slice();
        let area = residents.iter().map(|it| &*it.candidate.lead.area).all_equal_value().ok();
        let area = area.filter(|area| access.as_str().len() + area.len() < MAX_TOOL_NAME);
        let is_alone = selection.tools.keys().filter(|(other, _)| *other == access).count() == 1;
        let topic = area.unwrap_or(if is_alone { "records" } else { "other_records" });
        // A tool that only cancels deletes nothing.
        let verb = residents.iter().map(|it| it.candidate.lead.verb()).all_equal_value().ok();
        let is_final = |verb: &&str| matches!(*verb, "cancel" | "refund" | "revoke" | "transfer");
        let verb = verb.filter(is_final).filter(|_| access == Access::Delete && area.is_some());
        let mut name = format!("{}_{topic}", verb.unwrap_or(access.as_str()));
        while plans.iter().any(|plan| plan.name == name) {
            name = name.replacen('_', "_more_", 1);
        }
        plans.push(Plan { name, access, area, residents, subjects: subjects(residents) });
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

fn subjects(residents: &[Resident<'_>]) -> IndexSet<String> {
    let all: IndexSet<_> = residents.iter().map(|it| it.candidate.lead.subject.clone()).collect();
    // `order data` adds nothing to `orders`.
    let is_echo = |it: &str| it.strip_suffix(" data").is_some_and(|it| all.contains(&plural(it)));
    all.iter().filter(|it| !is_echo(it)).cloned().collect()
}

struct Plan<'a> {
    name: String,
    access: Access,
    /// The one area that it is about, unless it is a general tool.
    area: Option<&'a str>,
    /// The most wanted first.
    residents: &'a [Resident<'a>],
    subjects: IndexSet<String>,
}

impl Plan<'_> {
    fn description(&self) -> String {
        if self.access != Access::Read
            && let Ok(only) = self.leads().exactly_one()
        {
            return capitalise(&only.action.replace('_', " ")) + ".";
        }
        let some = |topics: IndexSet<String>| {
            let more = (topics.len() > MAX_TOPICS + 1).then(|| "more".to_owned());
            let shown = MAX_TOPICS + usize::from(more.is_none());
            list(&topics.into_iter().take(shown).chain(more).collect_vec())
        };
        let (verbs, areas) = (self.verbs(), some(self.topics()));
        let mut others = self.subjects.clone();
        others.retain(|subject| self.area.is_some() && !areas.ends_with(subject));
        match areas.ends_with("data") {
            _ if others.is_empty() => format!("{verbs} {areas}."),
            true => format!("{verbs} {areas}, such as {}.", some(others)),
            false => format!("{verbs} {areas} and related {}.", some(others)),
        }
    }

    /// What its most wanted actions do to the things of their areas: `Create, update or merge`.
    fn verbs(&self) -> String {
        let rest = match self.access {
            Access::Read => return "Find and read".to_owned(),
            Access::Write => "act on",
            _ if self.leads().all(|it| it.operation.method == "DELETE") => {
                return "Delete or remove".to_owned();
            }
            Access::Delete => "act irreversibly on",
        };
        let suits_all =
            |verb: &str| self.area.is_some() || matches!(verb, "create" | "delete" | "update");
        let plain = self.leads().filter(|it| it.short_name() == it.verb() && suits_all(it.verb()));
        let plain = plain.map(Row::verb).unique().take(MAX_VERBS).collect_vec();
        let rest = if plain.is_empty() { rest.to_owned() } else { format!("otherwise {rest}") };
        let rest = self.leads().any(|it| !plain.contains(&it.verb())).then_some(rest);
        capitalise(&either(plain.into_iter().map(str::to_owned).chain(rest)))
    }

    fn leads(&self) -> impl Iterator<Item = &Row> {
        self.residents.iter().map(|it| it.candidate.lead)
    }

    /// Its areas as a sentence would have them.
    fn topics(&self) -> IndexSet<String> {
        let said = |area: &String| self.subjects.get(&plural(area)).cloned().unwrap_or(topic(area));
        self.leads().map(|it| said(&it.area)).collect()
    }

    /// The tool most easily taken for this one: one that has the same subjects in another area,
    /// or else one that does something else to the same things.
    fn not_for(&self, all: &[Self], has_more: bool) -> IndexMap<String, String> {
        let likeness = |other: &&Self| {
            let shared = other.subjects.intersection(&self.subjects).count();
            let is_rival = other.area.is_some() && shared > 0;
            let is_adjacent = [self.access, other.access].contains(&Access::Write);
            match (other.access == self.access, other.area == self.area) {
                (true, _) if self.area.is_none() || is_rival => (2, shared),
                (false, is_same_area) if shared > 0 => {
                    (1, shared * (1 + usize::from(is_adjacent) + 2 * usize::from(is_same_area)))
                }
                (is_same_access, _) => (0, usize::from(is_same_access && other.area.is_none())),
            }
        };
        let nearest = all.iter().rev().filter(|it| it.name != self.name).max_by_key(likeness);
        let nearest = nearest.filter(|other| !has_more || likeness(other).0 > 0);
        let clause = nearest.map(|other| (other.name.clone(), other.purpose(self)));
        let needs_search = has_more && (self.area.is_none() || clause.is_none());
        let search = (Builtin::Search.name().into(), "anything not listed".into());
        clause.into_iter().chain(needs_search.then_some(search)).collect()
    }

    /// What this tool is for, told to one who is looking at `asker`.
    fn purpose(&self, asker: &Self) -> String {
        let (ours, theirs, is_peer) = (self.topics(), asker.topics(), self.access == asker.access);
        let topic = ours.iter().find(|it| theirs.contains(*it) != is_peer).or(ours.first());
        let is_named = |noun: String| asker.leads().any(|it| it.action.contains(&noun));
        let overlaps = is_peer && self.area.map(singular).is_some_and(is_named);
        let purpose = match (self.access, overlaps) {
            (Access::Read, true) => "other reads of ",
            (Access::Read, false) if is_peer => "",
            (Access::Read, false) => "reading ",
            (Access::Write, true) => "other changes to ",
            (Access::Write, false) => "changing ",
            (Access::Delete, _) => "irreversible actions on ",
        };
        format!("{purpose}{}", topic.map_or("records", String::as_str))
    }

    /// The actions, with those on one subject together.
    fn actions(&self, has_more: bool) -> Vec<Action> {
        let mut taken: HashSet<String> = self.leads().map(|it| it.action.clone()).collect();
        let actions = self.residents.iter().map(|Resident { candidate, listed }| {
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
            (self.subjects.get_index_of(&candidate.lead.subject), action)
        });
        actions.sorted_by_key(|(subject, _)| *subject).map(|(_, action)| action).collect()
    }
}
