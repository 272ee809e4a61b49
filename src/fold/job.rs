//! Folds a job: its inputs into an operation of its own, and each step against the spec.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use toolfold_runtime::surface::{
    self, Argument, Binding, Effect, Endpoint, Given, Operation, Paging, PagingStyle, Repeats,
    ResultRules, spelling,
};

use super::action::{FoldedAction, fold_placement};
use super::draft::Draft;
use super::operation::{FoldedOperation, Visibility};
use super::schema;
use super::settings::{inner_wire, names_input, split, valid_inputs};
use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::map::{self, Layers, Map, Origin, Placement, Settings};
use crate::text::prose;

pub(super) const BROKEN_STEP: &str = "broken-step";

/// Gives each step the settings that its operation has in its own action, so that a job is no way
/// round a pin.
pub(super) fn inherit_own_settings(map: &mut Cow<'_, Map>) {
    let steps = Layers::of_placements(map).filter(|(placement, _)| placement.step.is_some());
    let inherited: Vec<Settings> = steps.map(|(step, job)| own_settings(map, step, job)).collect();
    if inherited.is_empty() {
        return;
    }
    let steps = map.to_mut().placements_mut().filter(|placement| placement.step.is_some());
    steps.zip(inherited).for_each(|(step, own)| step.settings.inherit(&own));
}

fn own_settings(map: &Map, step: &Placement, job: Layers) -> Settings {
    let mut placed = Layers::of_placements(map);
    let own = placed.find(|(it, _)| it.step.is_none() && it.endpoint == step.endpoint);
    let mut settings = own.map(|(_, layers)| below_defaults(layers)).unwrap_or_default();
    // A mere default of that action must not lift a pin of the job.
    let confined = below_defaults(job).arguments.into_iter().filter(|(_, set)| set.withholds());
    let confined: HashSet<_> = confined.map(|(key, _)| spelling(split(&key).1)).collect();
    for (key, set) in &mut settings.arguments {
        if !set.withholds() && confined.contains(&spelling(split(key).1)) {
            (set.default, set.hide) = (None, None);
        }
    }
    settings
}

fn below_defaults(layers: Layers) -> Settings {
    Layers { defaults: None, ..layers }.in_one()
}

/// The operations that only steps reach.
pub(super) fn reached_only_by_steps(map: &Map) -> Vec<Endpoint> {
    let (steps, placed): (Vec<_>, Vec<_>) = map.placements().partition(|it| it.step.is_some());
    let is_placed = |step: &&Placement| placed.iter().any(|it| it.endpoint == step.endpoint);
    steps.into_iter().filter(|it| !is_placed(it)).map(|it| it.endpoint.clone()).collect()
}

pub fn fold<'a>(draft: &Draft<'a>, plan: &'a map::Action, layers: Layers) -> FoldedAction<'a> {
    let layers = Layers { action: Some(plan), ..layers };
    // The effect of a job is not that of each step, and rules and hooks know an operation's
    // arguments by the names that they have in its own action.
    let mut around = map::Action { settings: below_defaults(layers), ..map::Action::default() };
    around.settings.effect = None;
    around.settings.arguments.values_mut().for_each(|set| set.name = None);

    let (mut folded, mut steps) = (Vec::new(), Vec::new());
    for (step, placement) in plan.steps() {
        let layers = Layers { tool: None, ..layers }.at(&around, placement);
        let Some(mut own) = fold_placement(draft, placement, layers) else { continue };
        steps.push(fold_step(draft.api, step, &mut own));
        folded.push(own);
    }
    // A job that has lost a step has no known effect.
    let is_whole = folded.len() == plan.placements.len();
    let gravest = folded.iter().max_by_key(|it| it.operation.effect).filter(|_| is_whole);
    let shown = Visibility { listed: Some(true), is_described: true, ..Visibility::default() };
    let own = gravest.map(|gravest| FoldedOperation {
        source: gravest.source,
        operation: operation(plan, layers, &steps),
        visibilities: vec![shown; plan.inputs.len()],
        locked: gravest.locked.clone(),
        problems: Vec::new(),
    });
    let job = Some(surface::Job { steps, result: plan.result.clone() });
    FoldedAction { job, steps: folded, ..FoldedAction::plain(plan, Vec::from_iter(own)) }
}

/// The operation that a call of the job is checked, judged and recorded as.
fn operation(plan: &map::Action, layers: Layers, steps: &[surface::Step]) -> Operation {
    let name = layers.tool.map_or(plan.name.clone(), |tool| format!("{}.{}", tool.name, plan.name));
    let effects = steps.iter().map(|step| step.operation.effect);
    let effect = effects.chain(layers.find(|set| set.effect)).max().unwrap_or(Effect::Read);
    let suspected = steps.iter().filter_map(|step| step.operation.suspected).max();
    Operation {
        suspected: suspected.filter(|it| *it > effect),
        summary: plan.description.as_deref().map(prose::line).unwrap_or_default(),
        arguments: plan.inputs.iter().map(|(name, schema)| argument(name, schema)).collect(),
        repeats: Repeats {
            convergent: effect != Effect::Read && plan.settings.convergent == Some(true),
            done_window: layers.find(|set| set.done_window),
            ..Repeats::default()
        },
        result: ResultRules {
            // Those of its tool are about the API's replies, which a job's result need not resemble.
            fields: plan.settings.fields.clone().unwrap_or_default(),
            max_bytes: layers.find(|set| set.max_bytes),
            paging: Some(Paging { style: PagingStyle::None, ..Paging::default() }),
            ..ResultRules::default()
        },
        ..Operation::new(Endpoint::of_job(&name), effect)
    }
}

fn argument(name: &str, schema: &Value) -> Argument {
    let mut keywords = schema.as_object().cloned().unwrap_or_default();
    let description = keywords.shift_remove("description").unwrap_or_default();
    let default = keywords.shift_remove("default");
    Argument {
        name: name.into(),
        wire: inner_wire(name),
        required: default.is_none(),
        description: description.as_str().map(prose::line).unwrap_or_default(),
        schema: keywords.into(),
        id_schema: None,
        binding: default.filter(|it| !it.is_null()).map_or(Binding::Open, Binding::Default),
    }
}

/// Folds one step, and says how it does not fit its operation.
fn fold_step(api: &Api, step: &map::Step, folded: &mut FoldedOperation) -> surface::Step {
    let mut problems = Vec::new();
    let mut report = |origin: &Origin, fault: String, remedy: &str| {
        let message = format!("the step `{}` {fault}", step.name);
        problems.push(Diagnostic::error(BROKEN_STEP, message).at(origin).remedy(remedy));
    };
    let (operation, mut with) = (folded.operation.clone(), BTreeMap::new());
    for (key, value) in &step.with {
        let origin = step.origin.child("with").child(key);
        let argument = match named_argument(step, folded, key) {
            Ok(argument) => argument,
            Err((fault, remedy)) => {
                report(&origin, format!("gives `{key}`, which {fault}"), &remedy);
                continue;
            }
        };
        let given = map::given(value);
        if let Given::Literal(value) = &given
            && let Some(fault) = schema::fault(value, &argument.schema, &api.schemas)
        {
            let remedy = "give a value that the spec allows, in quotes if it is to be text";
            report(&origin, format!("gives `{key}` a value that does not suit: {fault}"), remedy);
        }
        if operation.encoded.contains(&argument.name)
            && given.expressions().iter().any(|it| it.trim_end().ends_with("@base64"))
        {
            let remedy = "give the text itself: the step has the `encode` of its operation";
            report(&origin, format!("would encode `{key}` twice"), remedy);
        }
        with.insert(argument.name.clone(), given);
    }
    // A key that is misspelt has its own error.
    let demanded = operation.arguments.iter().filter(|it| it.is_demanded());
    let is_understood = with.len() == step.with.len();
    for argument in demanded.filter(|it| is_understood && !with.contains_key(&it.name)) {
        let (key, endpoint) = (argument.wire.key(), &operation.endpoint);
        let fault = format!("does not give `{key}`, which `{endpoint}` requires");
        report(&step.origin, fault, "add it under `with`");
    }
    for (key, is_set) in [("all_pages", step.all_pages), ("until", step.until.is_some())] {
        if is_set && operation.effect != Effect::Read {
            let fault = format!("has `{key}`, but `{}` is not a read", operation.endpoint);
            report(&step.origin.child(key), fault, "remove it, or correct the step's `effect`");
        }
    }
    folded.problems.extend(problems);
    let map::Step { name, condition, for_each, all_pages, until, .. } = step.clone();
    surface::Step { name, with, condition, for_each, all_pages, until, operation }
}

/// The one argument that a key of `with` names, or else what is wrong with the key and the remedy.
fn named_argument<'a>(
    step: &map::Step,
    FoldedOperation { source, operation, .. }: &'a FoldedOperation<'_>,
    key: &str,
) -> Result<&'a Argument, (String, String)> {
    let has_own_key =
        |it: &Argument| it.wire.key() != key && step.with.contains_key(&it.wire.key());
    let named =
        operation.arguments.iter().filter(|it| names_input(key, &it.wire) && !has_own_key(it));
    let (open, confined): (Vec<_>, Vec<_>) = named.partition(|it| it.is_open());
    match open.as_slice() {
        [only] => Ok(only),
        [] if confined.is_empty() => {
            Err((format!("is no input of `{}`", source.endpoint), valid_inputs(key, &[*source])))
        }
        [] => {
            let remedy = "remove it from `with`; a pinned value is sent anyway";
            Err(("the map pins or hides".into(), remedy.into()))
        }
        several => {
            let keys = prose::either(several.iter().map(|it| format!("`{}`", it.wire.key())));
            Err((format!("`{}` has in several places", source.endpoint), format!("write {keys}")))
        }
    }
}
