//! What a call may give, looked up by the names that paging parameters have.

use serde_json::{Map, Value};

use super::names::{POSITIONS, SIZES, has};
use super::nested::Member;
use crate::Request;
use crate::common::json::{self, text};
use crate::common::only;
use crate::common::words::plain_name;
use crate::model::surface::{Argument, Operation, Place};

/// The open arguments, with the paging members of an object in place of the object.
pub(super) struct Inputs<'a>(Vec<Input<'a>>);

struct Input<'a> {
    argument: &'a Argument,
    /// The API's name for it, in its plain form.
    name: String,
    given: Option<&'a Value>,
}

impl<'a> Inputs<'a> {
    pub fn new(operation: &'a Operation, members: &'a [Member], request: &'a Request) -> Self {
        let holders = members.iter().filter_map(|member| member.argument.name.split('.').next());
        let outer = (operation.arguments.iter())
            .filter(|it| it.is_open() && holders.clone().all(|holder| holder != it.name))
            .map(|argument| (argument, request.arguments.get(&argument.name)));
        let inner = members.iter().map(|member| (&member.argument, member.given.as_ref()));
        let inputs = outer.chain(inner).map(|(argument, given)| Input {
            argument,
            name: plain_name(&argument.wire.name),
            given: given.filter(|value| !value.is_null()),
        });
        let mut inputs = Self(inputs.collect());
        // A `max` may be a filter, and as a size could end the paging early. With no paging it cannot.
        if !inputs.have_any(&POSITIONS) && !inputs.have_any(&[SIZES, "min"]) {
            let maximum = inputs.0.iter_mut().filter(|input| input.name == "max");
            maximum.for_each(|input| input.name = "limit".into());
        }
        inputs
    }

    pub fn find(&self, test: impl Fn(&Argument) -> bool) -> Option<&'a Argument> {
        self.0.iter().map(|input| input.argument).find(|argument| test(argument))
    }

    /// The argument with the earliest of these names, or else such a member of one.
    pub fn named(&self, names: &str) -> Option<&'a Argument> {
        let rank = |input: &Input| names.split(' ').position(|name| name == input.name);
        let inputs = self.0.iter().filter(|it| it.argument.wire.place != Place::Path);
        let ranked = inputs.filter_map(|it| Some((rank(it)?, it.argument)));
        Some(ranked.min_by_key(|(rank, it)| (it.name.matches('.').count(), *rank))?.1)
    }

    /// The one argument whose description names a field such as `next_token`.
    pub fn described_with(&self, field: &str) -> Option<&'a Argument> {
        field.strip_prefix("next").filter(|rest| !rest.is_empty())?;
        let takes_it = |Input { argument, name, .. }: &&Input| {
            let mut said = argument.description.split(|c: char| !c.is_alphanumeric() && c != '_');
            let is_other = has(SIZES, name) || has("filter order q query search sort", name);
            !is_other && said.any(|word| plain_name(word) == field)
        };
        Some(only(self.0.iter().filter(takes_it))?.argument)
    }

    pub fn have_any(&self, kinds: &[&str]) -> bool {
        kinds.iter().any(|names| self.named(names).is_some())
    }

    pub fn given(&self, argument: &Argument) -> Option<&'a Value> {
        self.0.iter().find(|input| input.argument.name == argument.name)?.given
    }

    /// Whether the call asks for a certain place in the list.
    pub fn are_positioned(&self) -> bool {
        let arguments = POSITIONS.map(|names| self.named(names));
        arguments.into_iter().flatten().any(|argument| self.given(argument).is_some())
    }

    pub fn has_value(&self, argument: &Argument, value: &Value) -> bool {
        self.given(argument).is_some_and(|given| text(given) == text(value))
    }

    /// Sets an argument to a value in its own type, unless it has that value already.
    pub fn change(&self, argument: &Argument, value: &Value) -> Option<Map<String, Value>> {
        if self.has_value(argument, value) {
            return None;
        }
        let parsed = || {
            let text = value.as_str().filter(|it| it.len() < 64);
            text.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_else(|| value.clone())
        };
        let typed = kinds(argument).find_map(|kind| match kind {
            "integer" | "number" => Some(parsed()).filter(Value::is_number),
            "boolean" => Some(parsed()).filter(Value::is_boolean),
            "string" => (!json::is_nested(value)).then(|| text(value).into()),
            _ => json::is_nested(value).then(|| value.clone()),
        });
        let value = typed.or_else(|| kind(argument).is_empty().then(|| value.clone()))?;
        Some(Map::from_iter([(argument.name.clone(), value)]))
    }
}

/// The JSON type of an argument, looking past a null alternative.
pub(super) fn kind(argument: &Argument) -> &str {
    kinds(argument).next().unwrap_or_default()
}

fn kinds(argument: &Argument) -> impl Iterator<Item = &str> {
    let schema = &argument.schema;
    let types = std::iter::once(schema).chain(json::branches(schema)).flat_map(json::types);
    types.filter(|name| *name != "null")
}
