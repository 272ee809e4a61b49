//! Evaluates the expressions of a job. Inputs and replies are only ever the values of variables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::api::MASK;
use crate::call::arguments::narrows;
use crate::common::jq::{Program, one_or_list};
use crate::common::json::text;
use crate::common::words::clip;
use crate::model::surface::{Given, INPUTS, ITEM, JOB_VARIABLES, STEPS, Step};
use crate::{Code, Effect, Failure};

/// The most requests that one step may make with `for_each`.
const MOST_ITEMS: usize = 500;
const LABEL_BYTES: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub inputs: &'a Map<String, Value>,
    pub replies: &'a Map<String, Value>,
}

/// One request of a step.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Planned {
    pub arguments: Map<String, Value>,
    /// What messages call its item.
    pub label: String,
}

impl Scope<'_> {
    /// The requests that a step comes to, or none if its `if` skips it.
    pub fn plan(self, step: &Step) -> Result<Option<Vec<Planned>>, Failure> {
        let (per_item, whole) = match step.condition.as_deref() {
            Some(condition) if mentions(condition, ITEM) => (Some(condition), None),
            condition => (None, condition),
        };
        if !whole.map_or(Ok(true), |it| self.holds("if", it, Value::Null))? {
            return Ok(None);
        }
        let mut items =
            step.for_each.as_ref().map_or(Ok(vec![Value::Null]), |it| self.items(it))?;
        if let Some(condition) = per_item {
            let mut verdicts = self.each("if", condition, &Value::Null, &items)?.into_iter();
            items.retain(|_| verdicts.next().is_some_and(|outputs| is_true(&outputs)));
        }
        if items.len() > MOST_ITEMS {
            let count = items.len();
            return Err(Failure::invalid(format!(
                "It has {count} items, and the limit is {MOST_ITEMS}, so none was sent. Ask for \
                 fewer at a time."
            )));
        }
        let arguments = self.members(&step.with, &items)?;
        if step.operation.effect != Effect::Read {
            self.check_filters(step, &items)?;
            self.check_unmasked(step, &arguments)?;
        }
        let arguments = arguments.into_iter().zip(&items);
        Ok(Some(arguments.map(|(arguments, it)| Planned { arguments, label: label(it) }).collect()))
    }

    /// A filter that a reply failed to supply would widen the write to all items.
    fn check_filters(self, step: &Step, items: &[Value]) -> Result<(), Failure> {
        let operation = &step.operation;
        let filters = operation
            .arguments
            .iter()
            .filter(|it| operation.effect != Effect::Create && narrows(operation, it));
        for filter in filters {
            let expressions = step.with.get(&filter.name).into_iter().flat_map(Given::expressions);
            for expression in expressions.filter(|it| mentions(it, STEPS) || mentions(it, ITEM)) {
                if self.values(&Given::Jq(expression.into()), items)?.contains(&None) {
                    let message = format!(
                        "It was not sent: `{expression}` gave nothing, and without the filter `{}` \
                         it could change every item.",
                        filter.name
                    );
                    return Err(Failure::new(Code::Rejected, message));
                }
            }
        }
        Ok(())
    }

    /// What stands for a secret in a reply must not be written in its place.
    fn check_unmasked(self, step: &Step, arguments: &[Map<String, Value>]) -> Result<(), Failure> {
        let has_mask = |value: Value| value.to_string().contains(MASK);
        if has_mask(json!(arguments)) && !has_mask(json!([self.inputs, step.with])) {
            let message = "It was not sent: what it would copy holds a secret, which the server does not repeat.";
            return Err(Failure::new(Code::Rejected, message));
        }
        Ok(())
    }

    pub fn holds(self, key: &str, expression: &str, input: Value) -> Result<bool, Failure> {
        Ok(is_true(&self.outputs(key, expression, &input)?))
    }

    pub fn outputs(
        self,
        key: &str,
        expression: &str,
        input: &Value,
    ) -> Result<Vec<Value>, Failure> {
        Ok(self.each(key, expression, input, &[Value::Null])?.pop().unwrap_or_default())
    }

    /// A lone list stands for its items, and a lone null for none.
    fn items(self, expression: &str) -> Result<Vec<Value>, Failure> {
        Ok(match one_or_list(self.outputs("for_each", expression, &Value::Null)?) {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            only => vec![only],
        })
    }

    /// An object for each item. An expression that gives null leaves its member out.
    fn members(
        self,
        members: &BTreeMap<String, Given>,
        items: &[Value],
    ) -> Result<Vec<Map<String, Value>>, Failure> {
        let mut objects = vec![Map::new(); items.len()];
        for (name, given) in members {
            for (object, value) in objects.iter_mut().zip(self.values(given, items)?) {
                object.extend(value.map(|value| (name.clone(), value)));
            }
        }
        Ok(objects)
    }

    /// A value, or none, for each item.
    fn values(self, given: &Given, items: &[Value]) -> Result<Vec<Option<Value>>, Failure> {
        Ok(match given {
            Given::Literal(value) => vec![Some(value.clone()); items.len()],
            Given::Jq(expression) => (self.each("with", expression, &Value::Null, items)?)
                .into_iter()
                .map(|outputs| (!outputs.is_empty()).then(|| one_or_list(outputs)))
                .map(|value| value.filter(|it| !it.is_null()))
                .collect(),
            Given::Object(members) => {
                self.members(members, items)?.into_iter().map(|it| Some(it.into())).collect()
            }
            Given::List(parts) => {
                let mut lists = vec![Vec::new(); items.len()];
                for part in parts {
                    let values = self.values(part, items)?;
                    lists.iter_mut().zip(values).for_each(|(list, value)| list.extend(value));
                }
                lists.into_iter().map(|list| Some(list.into())).collect()
            }
        })
    }

    /// The outputs for each item, from one run, so that large replies are converted once.
    fn each(
        self,
        key: &str,
        expression: &str,
        input: &Value,
        items: &[Value],
    ) -> Result<Vec<Vec<Value>>, Failure> {
        let if_used = |name, value: &Map<String, Value>| match mentions(expression, name) {
            true => value.clone().into(),
            false => Value::Null,
        };
        let variables =
            vec![if_used(INPUTS, self.inputs), if_used(STEPS, self.replies), items.into()];
        let source = format!("${ITEM}[] as ${ITEM} | [{expression}\n]");
        let outputs = Program::compile(&source, &JOB_VARIABLES)
            .and_then(|program| program.run(input.clone(), variables))
            .map_err(|why| Failure::new(Code::Rejected, format!("Its `{key}` failed: {why}.")))?;
        Ok(outputs
            .into_iter()
            .map(|list| serde_json::from_value(list).unwrap_or_default())
            .collect())
    }
}

/// Whether the inputs alone decide the requests of a step.
pub(super) fn is_foreseeable(step: &Step) -> bool {
    let stated = [&step.condition, &step.for_each].into_iter().flatten().map(String::as_str);
    stated.chain(step.with.values().flat_map(Given::expressions)).all(|it| !mentions(it, STEPS))
}

/// Whether the inputs alone rule a step out.
pub(super) fn is_ruled_out(step: &Step, scope: Scope) -> bool {
    let condition =
        step.condition.as_ref().filter(|it| !mentions(it, STEPS) && !mentions(it, ITEM));
    condition.is_some_and(|it| scope.holds("if", it, Value::Null) == Ok(false))
}

fn mentions(expression: &str, variable: &str) -> bool {
    expression.contains(&format!("${variable}"))
}

fn is_true(outputs: &[Value]) -> bool {
    outputs.iter().any(|it| !matches!(it, Value::Null | Value::Bool(false)))
}

fn label(item: &Value) -> String {
    let name = ["number", "id", "key", "name"].iter().find_map(|key| item.get(key));
    clip(&text(name.unwrap_or(item)), LABEL_BYTES)
}
