//! Makes one action of the operations that answer the same question.

use indexmap::IndexMap;
use toolfold_runtime::surface::Effect;

use super::command::SEARCH;
use super::deed::Deed;
use super::outline::{Outline, Survey};
use super::vocabulary::{distinct, many};
use crate::fold::Draft;
use crate::infer::snake;
use crate::map::{self, Placement, Settings};
use crate::text::prose::capitalise;

/// More alternatives than these make a signature that no one reads.
const MAX_ALTERNATIVES: usize = 4;
const MAX_CASES: usize = 12;
/// How many earlier actions an operation tries to join, which keeps merging linear.
const MAX_ATTEMPTS: usize = 4;

/// An action that has no name or place yet.
pub(super) struct Action<'s> {
    pub deed: Deed,
    /// The most important operation.
    pub lead: &'s Outline<'s>,
    /// Every operation, each with its case if there is a second enum.
    pub members: Vec<(Option<String>, &'s Outline<'s>)>,
    pub by: Option<String>,
    pub importance: f64,
}

impl<'s> Action<'s> {
    pub fn single(outline: &'s Outline<'s>) -> Self {
        Self {
            deed: outline.deed.clone(),
            lead: outline,
            members: vec![(None, outline)],
            by: None,
            importance: outline.importance,
        }
    }

    pub fn effect(&self) -> Effect {
        self.lead.inferred.effect
    }

    /// The action as a tool holds it.
    pub fn resident(&self, name: String) -> map::Action {
        let is_own = |(_, outline): &(_, &Outline<'_>)| {
            outline.route.steps.first().is_some_and(|root| root.spelling == "user")
                && !outline.operation.endpoint.path.contains('{')
        };
        // One operation's summary would pass for that of them all.
        let has_default =
            self.by.is_none() && self.members.len() > 1 && self.members.iter().any(is_own);
        map::Action {
            description: has_default.then(|| "Your own by default".to_owned()),
            ..self.named(name)
        }
    }

    /// The action as `on_demand` holds it.
    pub fn on_demand(&self, name: String) -> map::Action {
        let tag = self.lead.operation.tags.first().map(|tag| snake(tag));
        let root = || self.lead.route.steps.first().map(|step| step.spelling.clone());
        let cases: Vec<&str> =
            self.members.iter().filter_map(|(case, _)| case.as_deref()).collect();
        let in_words = || capitalise(&name.replace('_', " "));
        map::Action {
            area: tag.filter(|tag| !matches!(tag.as_str(), "" | "default")).or_else(root),
            description: self.by.is_some().then(|| format!("{}: {}", in_words(), cases.join(", "))),
            ..self.named(name.clone())
        }
    }

    fn named(&self, name: String) -> map::Action {
        let placements = self.members.iter().map(|(case, outline)| Placement {
            endpoint: outline.operation.endpoint.clone(),
            case: case.clone(),
            aliases: Vec::new(),
            settings: Settings {
                effect: outline.inferred.doubt.is_some().then_some(outline.inferred.effect),
                ..Settings::default()
            },
            review: outline.inferred.doubt.clone(),
            origin: map::Origin::default(),
        });
        map::Action {
            name,
            by: self.by.clone(),
            placements: placements.collect(),
            ..map::Action::default()
        }
    }
}

/// Every action, the most important first.
pub(super) fn actions<'s>(survey: &'s Survey<'s>, draft: &Draft<'_>) -> Vec<Action<'s>> {
    let mut variants: IndexMap<_, Vec<_>> = IndexMap::new();
    let mut plain = Vec::new();
    for outline in &survey.outlines {
        match Variant::of(outline, survey) {
            Some(Variant { question, case }) => {
                variants.entry(question).or_default().push((Some(case), outline))
            }
            None => plain.push(outline),
        }
    }
    let mut actions = Vec::new();
    for (question, members) in variants {
        match by_enum(question, &members, draft) {
            Some(action) => actions.push(action),
            None => plain.extend(members.into_iter().map(|(_, outline)| outline)),
        }
    }
    plain.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    actions.extend(by_arguments(plain, draft));
    actions.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    actions
}

/// An operation that may be one case of a wider question.
struct Variant {
    question: Question,
    case: String,
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    deed: Deed,
    /// Names for the enum, in case an argument has the first.
    by: [&'static str; 2],
    /// What else the cases must share.
    likeness: Vec<String>,
}

impl Variant {
    fn of(outline: &Outline<'_>, survey: &Survey<'_>) -> Option<Self> {
        if outline.inferred.effect != Effect::Read || outline.operation.deprecated {
            return None;
        }
        let (deed, route) = (&outline.deed, &outline.route);
        let path = &outline.operation.endpoint.path;
        if let Some(format) = &route.format {
            let likeness = vec![path.strip_suffix(format.as_str())?.to_owned()];
            let question = Question { deed: deed.clone(), by: ["format", "file_format"], likeness };
            return Some(Self { question, case: format.clone() });
        }
        let [.., parent, last] = route.steps.as_slice() else {
            return None;
        };
        let nouns = route.nouns();
        if parent.is_identified
            || last.is_identified
            || !deed.rest.is_empty()
            || !nouns.starts_with(&deed.trail)
        {
            return None;
        }
        let (_, trail) = nouns.split_last()?;
        let response = &outline.operation.response;
        let is_thing = survey.resources.is_thing(trail);
        let names_a_kind = !is_thing
            && !route.command.is_empty()
            && survey.resources.is_thing(std::slice::from_ref(&last.noun));
        let (by, likeness) = if parent.noun == SEARCH || names_a_kind {
            (["type", "kind"], Vec::new())
        } else if is_thing && response.is_list && !last.is_plural() && route.command.is_empty() {
            (["category", "selection"], response.entity.iter().cloned().collect())
        } else {
            return None;
        };
        let verb = route.command.first().map_or("list", |_| &deed.verb).to_owned();
        let deed =
            Deed { verb, trail: trail.to_vec(), object: many(&parent.noun), ..Deed::default() };
        let case = if parent.noun == SEARCH {
            snake(path.rsplit(['/', '.']).next()?)
        } else {
            last.spelling.clone()
        };
        (!case.is_empty()).then_some(Self { question: Question { deed, by, likeness }, case })
    }
}

fn by_enum<'s>(
    question: Question,
    members: &[(Option<String>, &'s Outline<'s>)],
    draft: &Draft<'_>,
) -> Option<Action<'s>> {
    let is_sound = (2..=MAX_CASES).contains(&members.len())
        && distinct(members.iter().map(|(case, _)| case)).len() == members.len();
    let (_, lead) = members.first().filter(|_| is_sound)?;
    let is_free = |name: &&str| {
        (members.iter()).all(|(_, outline)| {
            draft.arguments(outline.operation).iter().all(|argument| argument.name != *name)
        })
    };
    let by = question.by.into_iter().find(is_free)?;
    let mut members = members.to_vec();
    members.sort_by(|a, b| a.0.cmp(&b.0));
    let whole = Action::single(lead);
    // Together, the selections of a collection are how it is browsed.
    let importance = if by == "category" { whole.importance / 0.8 } else { whole.importance };
    Some(Action { deed: question.deed, members, by: Some(by.to_owned()), importance, ..whole })
}

/// Merges reads and creates only: a forgotten argument must not choose what is overwritten.
fn by_arguments<'s>(
    outlines: Vec<&'s Outline<'s>>,
    draft: &Draft<'_>,
) -> impl Iterator<Item = Action<'s>> {
    let mut questions: IndexMap<(&Deed, Effect), Vec<Action<'s>>> = IndexMap::new();
    for outline in outlines {
        let effect = outline.inferred.effect;
        let actions = questions.entry((&outline.deed, effect)).or_default();
        let is_first = actions.is_empty() || effect > Effect::Create;
        let joins = |action: &&mut Action<'s>| {
            effect <= Effect::Create
                && action.members.len() < MAX_ALTERNATIVES
                && are_alike(action.lead, outline)
                && (action.members.iter())
                    .all(|(_, member)| !draft.may_tie(member.operation, outline.operation))
        };
        match actions.iter_mut().take(MAX_ATTEMPTS).find(joins) {
            Some(action) => action.members.push((None, outline)),
            // A second way to ask the same thing adds little.
            None => actions.push(Action {
                importance: outline.importance * if is_first { 1.0 } else { 0.7 },
                ..Action::single(outline)
            }),
        }
    }
    questions.into_values().flatten()
}

/// Whether two operations with one deed also give the same kind of answer.
fn are_alike(a: &Outline<'_>, b: &Outline<'_>) -> bool {
    let (one, other) = (a.operation, b.operation);
    let are_both = |noun: &String| a.returns_a(noun) && b.returns_a(noun);
    let same_entity = match (&one.response.entity, &other.response.entity) {
        (Some(first), Some(second)) => first == second || a.deed.trail.last().is_some_and(are_both),
        _ => true,
    };
    same_entity
        && one.deprecated == other.deprecated
        && one.endpoint.method == other.endpoint.method
        && a.route.format == b.route.format
        && a.route.edition == b.route.edition
}
