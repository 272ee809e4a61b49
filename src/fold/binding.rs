//! Applies what the map says about an operation's arguments.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Argument, Binding, Definitions, Place};
use toolfold_runtime::tooling::one_or_many;

use super::names::{Namer, RESERVED};
use super::schema;
use crate::api::Operation;
use crate::diagnostic::Diagnostic;
use crate::map::ArgumentSettings;
use crate::text::prose;

/// Gives the map's names to the arguments that have one, and moves others out of their way.
pub(super) fn rename(
    source: &Operation,
    arguments: &mut [Argument],
    settings: &[Vec<&ArgumentSettings>],
    by: Option<&str>,
) -> Vec<Diagnostic> {
    let mut namer = Namer::new(source);
    if let Some(by) = by {
        namer.claim(by);
    }
    let (mut others, mut problems) = (Vec::new(), Vec::new());
    for (argument, settings) in arguments.iter_mut().zip(settings) {
        let stated = settings.iter().find_map(|set| Some((set.name.as_ref()?, &set.origin)));
        let Some((name, origin)) = stated else {
            others.push(argument);
            continue;
        };
        if !namer.claim(name) {
            let message = if RESERVED.contains(&name.as_str()) {
                format!("the server keeps the name `{name}` for an argument of its own")
            } else {
                format!("`{}` would have two arguments named `{name}`", source.endpoint)
            };
            let problem = Diagnostic::error("duplicate-argument", message).at(origin);
            problems.push(problem.remedy(format!("give `{}` another name", argument.wire.key())));
        }
        argument.name.clone_from(name);
    }
    others.retain(|argument| !namer.claim(&argument.name));
    for argument in others {
        argument.name = namer.instead_of(&argument.name, &argument.wire);
    }
    problems
}

/// One argument, with the means to say what is wrong with its settings.
pub(super) struct Binder<'a> {
    pub source: &'a Operation,
    pub definitions: &'a Definitions,
    pub argument: &'a mut Argument,
    pub problems: &'a mut Vec<Diagnostic>,
}

impl Binder<'_> {
    /// Applies `settings`, of which the first to speak of a thing decides it. Its value is up to
    /// `deciding`, which may spell its name in other ways.
    pub(super) fn apply(&mut self, settings: &[&ArgumentSettings], deciding: &[&ArgumentSettings]) {
        if let Some(description) = settings.iter().find_map(|set| set.description.as_ref()) {
            self.argument.description = prose::line(description);
        }
        if let Some(slashes) = settings.iter().find_map(|set| set.slashes)
            && self.argument.wire.place == Place::Path
        {
            self.argument.wire.allow_reserved = slashes;
        }
        let assumed = self.argument.schema.get("default").filter(|it| !it.is_null()).cloned();
        let narrowing = deciding.iter().find_map(|set| Some((set.values.as_ref()?, set)));
        if let Some((values, set)) = narrowing {
            self.narrow(values, set);
        }
        if let Some(set) = deciding.iter().find(|set| set.binds()) {
            self.bind(set);
        }
        // Left out, it would come to a value that the enum rules out. A patch leaves it as it is.
        let is_patched =
            self.source.endpoint.method == "PATCH" && self.argument.wire.place == Place::Body;
        if let (Some(assumed), Some((values, _))) = (assumed, narrowing) {
            let is_allowed = values.contains(&assumed)
                || one_or_many(&assumed).iter().all(|it| values.contains(it));
            self.argument.required |=
                self.argument.binding == Binding::Open && !is_allowed && !is_patched;
        }
    }

    fn narrow(&mut self, values: &[Value], set: &ArgumentSettings) {
        let is_list =
            self.argument.schema.get("items").is_some() && !values.iter().any(Value::is_array);
        let whole = self.argument.schema.clone();
        let narrowed = if is_list { whole.get("items").unwrap_or(&whole) } else { &whole };
        for value in values {
            self.check("enum value", value, narrowed, set);
        }
        let mut narrowed = narrowed.as_object().cloned().unwrap_or_default();
        narrowed.insert("enum".into(), json!(values));
        narrowed.retain(|keyword, value| keyword != "default" || values.contains(value));
        match self.argument.schema.get_mut("items") {
            Some(items) if is_list => *items = narrowed.into(),
            _ => self.argument.schema = narrowed.into(),
        }
    }

    fn bind(&mut self, set: &ArgumentSettings) {
        let binding = match (&set.pin_env, set.pin.as_ref().or(set.default.as_ref())) {
            (Some(variable), _) => Binding::PinEnv(variable.clone()),
            // A default that the model cannot change is a pin.
            (None, Some(value)) if set.withholds() => Binding::Pin(value.clone()),
            (None, Some(value)) => Binding::Default(value.clone()),
            (None, None) if set.withholds() => Binding::Hidden,
            (None, None) => Binding::Open,
        };
        let schema = self.argument.schema.clone();
        if let Binding::Pin(value) | Binding::Default(value) = &binding {
            self.check(if set.withholds() { "pin" } else { "default" }, value, &schema, set);
        } else if binding == Binding::Hidden && self.argument.required {
            let (key, endpoint) = (self.argument.wire.key(), &self.source.endpoint);
            let message = format!("`{endpoint}` requires `{key}`, which is hidden");
            let problem = Diagnostic::error("hidden-required", message).at(&set.origin);
            self.problems.push(problem.remedy("give it a value with `pin` or `pin_env` instead"));
        }
        self.argument.binding = binding;
    }

    fn check(&mut self, what: &str, value: &Value, schema: &Value, set: &ArgumentSettings) {
        let Some(fault) = schema::fault(value, schema, self.definitions) else { return };
        let (key, endpoint) = (self.argument.wire.key(), &self.source.endpoint);
        let message = format!("the {what} {value} does not suit `{key}` of `{endpoint}`: {fault}");
        let remedy = match schema::fault(&value.to_string().into(), schema, self.definitions) {
            None => "put it in quotes, as the API wants a string",
            Some(_) => "give a value that the spec allows, or mend the spec with an overlay",
        };
        let problem = Diagnostic::error("invalid-value", message).at(&set.origin);
        self.problems.push(problem.remedy(remedy));
    }
}
