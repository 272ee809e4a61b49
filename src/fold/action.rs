//! Folds actions and the tools that hold them, and checks that each is unambiguous.

use std::fmt::Display;

use rayon::prelude::*;
use toolfold_runtime::surface::{Access, Action, Argument, Effect, INPUTS, Job};
use toolfold_runtime::tooling::jq::Program;

use super::draft::Draft;
use super::job;
use super::names::{self, RESERVED};
use super::operation::{self, FoldedOperation};
use crate::api;
use crate::diagnostic::Diagnostic;
use crate::infer;
use crate::map::{self, Layers, Origin, Placement};
use crate::text::prose;

const SUMMARY_CHARS: usize = 120;
/// Fewer than this are not worth handing to another thread.
const ACTIONS_AT_ONCE: usize = 32;

pub(super) struct FoldedTool<'a> {
    pub plan: &'a map::Tool,
    pub actions: Vec<FoldedAction<'a>>,
}

pub(super) struct FoldedAction<'a> {
    pub plan: &'a map::Action,
    pub operations: Vec<FoldedOperation<'a>>,
    pub job: Option<Job>,
    /// The operations of a job's steps.
    pub steps: Vec<FoldedOperation<'a>>,
    /// What is wrong with it as a whole.
    pub own_problems: Vec<Diagnostic>,
}

/// None for an operation that the spec lacks, which is reported when all are accounted for.
pub(super) fn fold_placement<'a>(
    draft: &Draft<'a>,
    placement: &Placement,
    layers: Layers,
) -> Option<FoldedOperation<'a>> {
    let source = draft.api.operation(&placement.endpoint)?;
    let mut folded = operation::fold(draft, source, layers);
    let locked = draft.lock.operations.get(&source.endpoint);
    let is_read = locked.is_some_and(|it| it.effect == Effect::Read);
    if is_read && layers.find(|set| set.effect).is_none() {
        let suspected = Some(draft.inferred_effect(source)).filter(|it| *it != Effect::Read);
        folded.problems.extend(suspected.map(|effect| stale_read(placement, effect)));
        folded.operation.suspected = suspected;
    }
    folded.operation.case.clone_from(&placement.case);
    Some(folded)
}

fn check(plan: &map::Action, placed: &[(&Placement, FoldedOperation<'_>)]) -> Vec<Diagnostic> {
    let members = placed.iter().map(|(at, it)| (&at.endpoint, it.operation.effect, &at.origin));
    let mut problems = mixed_effects(&format!("the action `{}`", plan.name), members.collect());
    problems.extend(ties(plan, placed));
    problems.extend(faulty_result(plan).filter(|_| !placed.is_empty()));
    if let Some(by) = plan.by.as_deref().filter(|by| RESERVED.contains(by)) {
        let message = format!("the server keeps the name `{by}` for an argument of its own");
        let problem = Diagnostic::error("duplicate-argument", message).at(&plan.origin);
        problems.push(problem.remedy("give `by` another name"));
    }
    problems
}

fn faulty_result(plan: &map::Action) -> Option<Diagnostic> {
    let fault = Program::compile(plan.result.as_ref()?, &[INPUTS]).err()?;
    let message = format!("the `result` of `{}` is not valid jq: {fault}", plan.name);
    let problem = Diagnostic::error("invalid-expression", message).at(&plan.origin.child("result"));
    Some(problem.remedy("correct it; `.` is the reply, and `$inputs` holds the call's arguments"))
}

fn stale_read(Placement { endpoint, origin, .. }: &Placement, effect: Effect) -> Diagnostic {
    let message =
        format!("`{endpoint}` is locked as a read, but the spec's wording now suggests `{effect}`");
    Diagnostic::warning("stale-read", message).at(origin).remedy(
        "state its `effect` in the map; until then `--read-only` and the policy take it for a write",
    )
}

/// An error for each member whose effect is not that of most others.
fn mixed_effects<T: Display>(whole: &str, members: Vec<(T, Effect, &Origin)>) -> Vec<Diagnostic> {
    let count = |access| members.iter().filter(|member| member.1.access() == access).count();
    let commonest = Access::ALL.into_iter().rev().max_by_key(|it| count(*it));
    let (usual, others): (Vec<_>, Vec<_>) =
        members.iter().partition(|member| Some(member.1.access()) == commonest);
    let error = |(name, effect, origin): &(T, Effect, &Origin)| {
        let (usual, usual_effect, _) = usual.first()?;
        let message = format!(
            "{whole} mixes effects: `{name}` is `{effect}` and `{usual}` is `{usual_effect}`"
        );
        let remedy = format!(
            "move `{name}` among others of its effect, or correct its `effect`; \
             only `create` and `update` go together"
        );
        Some(Diagnostic::error("mixed-effects", message).at(*origin).remedy(remedy))
    };
    others.into_iter().filter_map(error).collect()
}

fn ties(plan: &map::Action, placed: &[(&Placement, FoldedOperation<'_>)]) -> Vec<Diagnostic> {
    let tie = |(at, (placement, folded)): (usize, &(&Placement, FoldedOperation<'_>))| {
        let (earlier, _) = placed.iter().take(at).find(|(earlier, other)| {
            earlier.case == placement.case
                && may_tie(&folded.operation.arguments, &other.operation.arguments)
        })?;
        let message = format!(
            "a call to `{}` could mean `{}` or `{}`, as their required arguments do not tell them apart",
            plan.name, earlier.endpoint, placement.endpoint
        );
        let remedy = "choose between them with `by` and `cases`, or give each an action of its own";
        let problem = Diagnostic::error("ambiguous-action", message).at(&placement.origin);
        Some(problem.remedy(remedy))
    };
    placed.iter().enumerate().filter_map(tie).collect()
}

/// Whether both demand equally many arguments, and a valid call to one has all that the other demands.
pub(super) fn may_tie(one: &[Argument], other: &[Argument]) -> bool {
    let demanded = |all: &[Argument]| all.iter().filter(|it| it.is_demanded()).count();
    let covers = |taker: &[Argument], giver: &[Argument]| {
        let is_taken =
            |given: &Argument| taker.iter().any(|it| it.is_open() && it.name == given.name);
        giver.iter().filter(|given| given.is_demanded()).all(is_taken)
    };
    demanded(one) == demanded(other) && (covers(one, other) || covers(other, one))
}

/// The part of the API that an action belongs to: as the map says, else by tag, else by path.
pub(super) fn area(plan: &map::Action, source: Option<&api::Operation>) -> String {
    let tag = || Some(infer::snake(source?.tags.first()?)).filter(|tag| !tag.is_empty());
    let noun = || Some(infer::plural(names::nouns(source?).first()?));
    let stated = plan.area.as_deref().map(prose::line);
    stated.or_else(tag).or_else(noun).unwrap_or_else(|| "general".into())
}

impl<'a> FoldedTool<'a> {
    pub(super) fn of(draft: &Draft<'a>, plan: &'a map::Tool, layers: Layers) -> Self {
        let layers = Layers { tool: Some(plan), ..layers };
        Self { plan, actions: FoldedAction::all(draft, &plan.actions, layers) }
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = Diagnostic> {
        let known = self.actions.iter().filter(|action| !action.operations.is_empty());
        let members = known.map(|it| (&it.plan.name, it.effect(), &it.plan.origin));
        let own = mixed_effects(&format!("the tool `{}`", self.plan.name), members.collect());
        self.actions.iter().flat_map(FoldedAction::problems).chain(own)
    }
}

impl<'a> FoldedAction<'a> {
    pub(super) fn all(draft: &Draft<'a>, plans: &'a [map::Action], layers: Layers) -> Vec<Self> {
        let plans = plans.par_iter().with_min_len(ACTIONS_AT_ONCE);
        plans.map(|plan| Self::of(draft, plan, layers)).collect()
    }

    pub(super) fn of(draft: &Draft<'a>, plan: &'a map::Action, layers: Layers) -> Self {
        if plan.is_job() {
            return job::fold(draft, plan, layers);
        }
        let fold_one = |it| Some((it, fold_placement(draft, it, layers.at(plan, it))?));
        let placed: Vec<_> = plan.placements.iter().filter_map(fold_one).collect();
        let own_problems = check(plan, &placed);
        let operations = placed.into_iter().map(|(_, folded)| folded).collect();
        Self { own_problems, ..Self::plain(plan, operations) }
    }

    pub(super) fn plain(plan: &'a map::Action, operations: Vec<FoldedOperation<'a>>) -> Self {
        Self { plan, operations, job: None, steps: Vec::new(), own_problems: Vec::new() }
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = Diagnostic> {
        self.sent().iter().flat_map(|it| &it.problems).chain(&self.own_problems).cloned()
    }

    /// Those of its operations that are the API's.
    pub(super) fn sent(&self) -> &[FoldedOperation<'a>] {
        if self.job.is_some() { &self.steps } else { &self.operations }
    }

    pub(super) fn effect(&self) -> Effect {
        let effects = self.operations.iter().map(|folded| folded.operation.effect);
        effects.max().unwrap_or(Effect::Read)
    }

    pub(super) fn area(&self) -> String {
        area(self.plan, self.operations.first().map(|folded| folded.source))
    }

    /// What the spec says that the first operation does.
    pub(super) fn spec_summary(&self) -> String {
        let first = self.operations.iter().take(1).map(|folded| &folded.operation);
        let text = first.flat_map(|it| [&it.summary, &it.description]).find(|it| !it.is_empty());
        let sentences = || text.into_iter().flat_map(|it| prose::split(it));
        // One word before the first sentence is a label, such as a price tier.
        let said = sentences().take(2).find(|it| it.contains(' ') || *it == "Deprecated.");
        prose::cut(said.or(sentences().next()).unwrap_or_default(), SUMMARY_CHARS)
    }

    pub(super) fn into_action(self) -> Action {
        let mut summary =
            (self.plan.description.as_deref()).map_or_else(|| self.spec_summary(), prose::line);
        if summary.is_empty() {
            summary = prose::capitalise(&self.plan.name.replace('_', " "));
        }
        Action {
            name: self.plan.name.clone(),
            summary,
            effect: self.effect(),
            area: self.area(),
            named: self.plan.named,
            keywords: self.plan.keywords.iter().map(|it| prose::line(it)).collect(),
            by: self.plan.by.clone(),
            aliases: Vec::new(),
            operations: self.operations.into_iter().map(|folded| folded.operation).collect(),
            job: self.job,
        }
    }
}
