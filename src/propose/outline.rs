//! What there is to know of each operation in order to lay out tools, as plain data.

use itertools::Itertools;
use toolfold_runtime::surface::{Effect, Endpoint};

use crate::infer::{Chances, is_plural, singular};
use crate::map::{Action, Placement, Settings};
use crate::text::prose::capitalise;

/// An outline has one for each operation.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub operation: Endpoint,
    /// The part of the API, as its users call it, in snake case: `issues`.
    pub area: String,
    /// What it acts on, as a sentence would have it: `comments`.
    pub subject: String,
    /// A name that explains itself anywhere: `list_issue_comments`. Rows that share one are one
    /// action, so they must have one access, and no call may fit two of them.
    pub action: String,
    /// The enum argument that picks this row among those of its action, and the value that does.
    pub case: Option<(String, String)>,
    /// One line, where neither the name nor the spec's summary will do.
    pub description: Option<String>,
    pub effect: Effect,
    /// Why a person should confirm the effect. With a doubt, the map states the effect.
    pub doubt: Option<String>,
    /// In proportion to how often people ask for it.
    pub weight: f64,
    pub needs: Chances,
    /// Other words by which it is searched for.
    pub keywords: Vec<String>,
}

impl Row {
    pub(super) fn verb(&self) -> &str {
        self.action.split('_').next().unwrap_or_default()
    }

    /// The action's name in a tool about its area: `list_comments`.
    pub(crate) fn short_name(&self) -> String {
        let area: Vec<String> = self.area.split('_').map(singular).collect();
        let mut words: Vec<&str> = self.action.split('_').collect();
        let is_area = |run: &[&str]| run.iter().map(|word| singular(word)).eq(area.iter().cloned());
        // Only straight after the verb: `list_pinned_issues` cannot do without its noun.
        let next = words.get(area.len() + 1).copied();
        // `delete_orders` must not pass for the `delete` of one.
        let is_of_many = self.effect > Effect::Create && next.is_none() && is_plural(&self.action);
        if words.get(1..=area.len()).is_some_and(is_area) && next != Some("as") && !is_of_many {
            words.drain(1..=area.len());
        }
        if let [_, _, .., "for" | "in" | "of", noun] = words[..]
            && matches!(&area[..], [area] if noun.starts_with(area))
        {
            words.truncate(words.len() - 2);
        }
        words.join("_")
    }

    fn placement(&self) -> Placement {
        let (review, case) = (self.doubt.clone(), self.case.clone().map(|(_, value)| value));
        let effect = review.is_some().then_some(self.effect);
        let settings = Settings { effect, ..Settings::default() };
        Placement { case, settings, review, ..Placement::of(self.operation.clone()) }
    }
}

/// An area or noun as a sentence would have it. What has no plural is `billing data`.
pub(super) fn topic(name: &str) -> String {
    let is_noun = name.split('_').any(is_plural) || name.ends_with("data");
    let ending = if name == "search" { " results" } else { " data" };
    name.replace('_', " ") + if is_noun { "" } else { ending }
}

/// The action that `rows` make together, as `on_demand` holds it. The first row speaks for all.
pub(crate) fn action(rows: &[&Row]) -> Action {
    let Some(lead) = rows.first() else { return Action::default() };
    let rows = rows.iter().sorted_by_key(|row| row.case.as_ref().map(|(_, value)| value));
    let cases = rows.clone().filter_map(|row| Some(&row.case.as_ref()?.1)).join(", ");
    let cases = || format!("{}: {cases}", capitalise(&lead.action.replace('_', " ")));
    Action {
        name: lead.action.clone(),
        // One case's summary would pass for that of them all.
        description: lead.description.clone().or_else(|| lead.case.is_some().then(cases)),
        area: Some(lead.area.clone()),
        keywords: lead.keywords.clone(),
        by: lead.case.as_ref().map(|(by, _)| by.clone()),
        placements: rows.map(|row| row.placement()).collect(),
        ..Action::default()
    }
}
