//! Rules about names and descriptions, by which a model chooses a tool.

use std::collections::BTreeSet;

use toolfold_runtime::surface::{Builtin, Effect, Surface, Tool};

use super::Listed;
use crate::diagnostic::Diagnostic;
use crate::fold::NEGATIVE_CLAUSE;
use crate::infer::{self, Lexicon};
use crate::map;
use crate::text::prose;

/// Words that would suit any tool.
static VAGUE: Lexicon = Lexicon::new(
    "a action all an and any api by call data deal do does endpoint etc for general handle helper in info \
    information it kind manage management misc more of on operation or other perform process related resource \
    stuff the their them thing this to tool use used utility various with work",
);
/// Verbs that tools of one effect use for the same thing.
static VERBS: Lexicon = Lexicon::new(
    "add browse change create delete edit fetch find get list look lookup manage modify query read remove \
    search show up update view write",
);
static JARGON: Lexicon = Lexicon::new(
    "acct cfg controller crud ctrl cust del dto handler impl lst mgr misc op proc qry svc tbl txn upd using usr util",
);
const MAX_NAME_WORDS: usize = 6;

pub(super) fn check_tool(tool: &Listed<'_>, surface: &Surface, map: &map::Map) -> Vec<Diagnostic> {
    let mut findings = Vec::from_iter(jargon("tool", tool.name));
    if let Some(plan) = tool.plan {
        findings.extend(vague_description(plan));
        findings.extend(missing_clause(plan, map));
        findings.extend(dangling_clauses(plan, surface));
        let of_action = |it: &map::Action| Some(jargon("action", &it.name)?.at(&it.origin));
        findings.extend(plan.actions.iter().filter_map(of_action));
    }
    findings
}

fn vague_description(plan: &map::Tool) -> Option<Diagnostic> {
    let is_short =
        |text: &str| text.is_ascii() && text.len() < 40 && text.split_whitespace().count() <= 3;
    let fault = match plan.description.as_deref() {
        None => "has no description of its own",
        Some(text) if is_short(text) => "is described in three words or fewer",
        Some(text) if specific_words(text).is_subset(&specific_words(&plan.name)) => {
            "has a description that says no more than its name"
        }
        Some(_) => return None,
    };
    let remedy = "say under `description` what a user gets done with it, and to which things";
    let message = format!("`{}` {fault}", plan.name);
    Some(Diagnostic::warning("vague-description", message).remedy(remedy))
}

fn missing_clause(plan: &map::Tool, map: &map::Map) -> Option<Diagnostic> {
    let map::Tool { name, description, not_for, .. } = plan;
    if !not_for.is_empty() || description.as_ref().is_some_and(|it| it.contains(NEGATIVE_CLAUSE)) {
        return None;
    }
    let other = &map.tools.iter().find(|other| other.name != *name)?.name;
    let message =
        format!("`{name}` does not say what it is not for, so its negative clause is a guess");
    let remedy = format!(
        "name the tools most easily mistaken for it, as in `not_for: {{{other}: what that is for}}`"
    );
    Some(Diagnostic::warning("missing-negative-clause", message).remedy(remedy))
}

fn dangling_clauses(plan: &map::Tool, surface: &Surface) -> Vec<Diagnostic> {
    let own = &plan.name;
    let others = || surface.tools.iter().map(Tool::name).filter(|name| name != own);
    let clause = plan.description.as_ref().and_then(|text| text.split_once(NEGATIVE_CLAUSE));
    let after_use = clause.into_iter().flat_map(|(_, clause)| clause.split(" use ").skip(1));
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_';
    let words = after_use.filter_map(|rest| rest.split(is_gap).find(|word| !word.is_empty()));
    let named = plan.not_for.keys().map(String::as_str).chain(words.filter(|it| it.contains('_')));
    let dangling = named.filter(|name| others().all(|other| other != *name));
    let finding = |name: &str| {
        let message =
            format!("`{own}` sends the model to `{name}`, which is not another listed tool");
        let remedy = match prose::nearest(name, others()) {
            _ if Builtin::named(name).is_some() => {
                "this built-in tool has nothing to do here; name another".to_owned()
            }
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "name a listed tool, or remove the entry".to_owned(),
        };
        Diagnostic::error("dangling-negative-clause", message).remedy(remedy)
    };
    dangling.map(finding).collect()
}

fn jargon(kind: &str, name: &str) -> Option<Diagnostic> {
    let words = infer::words(name);
    let is_serial = |word: &&String| word.trim_start_matches('v').parse::<u8>().is_ok();
    let meaningless = words.iter().find(|it| JARGON.has(it)).or(words.last().filter(is_serial));
    let fault = if name != infer::snake(name) {
        "is not in snake case".to_owned()
    } else if let Some(word) = meaningless {
        format!("holds `{word}`, which means nothing to a model")
    } else if words.len() > MAX_NAME_WORDS {
        format!("is {} words long", words.len())
    } else {
        return None;
    };
    let finding = Diagnostic::warning("jargon-name", format!("the {kind} name `{name}` {fault}"));
    Some(finding.remedy("use a verb and a noun that a user would say, such as `list_comments`; keep the old name under `aliases`"))
}

/// Pairs of tools with one effect that a model has no way to choose between.
pub(super) fn overlaps(listed: &[Listed<'_>]) -> Vec<Diagnostic> {
    let tools: Vec<ToolWords<'_>> = listed.iter().filter_map(ToolWords::of).collect();
    let overlap = |(at, tool): (usize, &ToolWords<'_>)| {
        let (earlier, fault) = (tools.iter().take(at))
            .find_map(|earlier| Some((earlier, earlier.shared_with(tool)?)))?;
        let message = format!("`{}` and `{}` {fault}", earlier.plan.name, tool.plan.name);
        let finding = Diagnostic::warning("overlapping-tools", message).at(&tool.plan.origin);
        Some(finding.remedy("fold them into one tool, or say how they differ and name each under the other's `not_for`"))
    };
    tools.iter().enumerate().filter_map(overlap).collect()
}

struct ToolWords<'a> {
    plan: &'a map::Tool,
    effect: Effect,
    named: BTreeSet<String>,
    described: BTreeSet<String>,
}

impl<'a> ToolWords<'a> {
    fn of(listed: &Listed<'a>) -> Option<Self> {
        let plan = listed.plan?;
        let nouns =
            |text: &str| specific_words(text).into_iter().filter(|word| !VERBS.has(word)).collect();
        Some(Self {
            plan,
            effect: listed.tool.actions.iter().map(|action| action.effect).max()?,
            named: nouns(&plan.name),
            described: nouns(plan.description.as_deref().unwrap_or_default()),
        })
    }

    fn shared_with(&self, other: &Self) -> Option<&'static str> {
        if self.effect != other.effect {
            return None;
        }
        let shared = self.described.intersection(&other.described).count();
        let are_told_apart = self.plan.not_for.contains_key(&other.plan.name)
            && other.plan.not_for.contains_key(&self.plan.name);
        if shared > 0 && shared * 4 >= self.described.union(&other.described).count() * 3 {
            Some("are described in nearly the same words")
        } else if self.named == other.named && !are_told_apart {
            Some("are named for the same thing and have the same effect")
        } else {
            None
        }
    }
}

fn specific_words(text: &str) -> BTreeSet<String> {
    let words = infer::words(text).into_iter().filter(|word| !VAGUE.has(word));
    words.map(|word| infer::singular(&word)).filter(|word| !VAGUE.has(word)).collect()
}
