//! JSON Schema validators, each compiled when a call first needs it.

mod flaws;
mod leniency;

use std::sync::OnceLock;

use jsonschema::{Draft, Validator};
use serde_json::{Map, Number, Value, json};

use flaws::EXACT_INTEGER;
pub(crate) use flaws::{Fault, Flaw, TOO_LARGE, dotted};

use crate::common::subschemas::each_subschema;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Body, Operation, Place, reference};

/// None where the schema does not compile: a fault of the spec must not block a call.
type Lazy = OnceLock<Option<Box<Validator>>>;

/// The validators of one operation.
pub(crate) struct Validators {
    arguments: Vec<Lazy>,
    /// One for each of the body's media types.
    bodies: Vec<Lazy>,
    is_merge_patch: bool,
    /// Whether what a call leaves out of the body is taken from the object.
    is_merged: bool,
}

impl Validators {
    pub fn new(operation: &Operation) -> Self {
        let bodies = || operation.body.iter().flat_map(Body::with_alternatives);
        Self {
            arguments: operation.arguments.iter().map(|_| Lazy::new()).collect(),
            bodies: bodies().map(|_| Lazy::new()).collect(),
            is_merge_patch: bodies().any(Body::is_merge_patch),
            is_merged: operation.merge.is_some(),
        }
    }

    pub fn argument_flaws(
        &self,
        index: usize,
        schemas: &Schemas,
        argument: &Argument,
        value: &Value,
    ) -> Vec<Flaw> {
        let (place, schema) = (argument.wire.place, &argument.schema);
        // In a body, `""` is how some APIs unset a date.
        if value == "" && !place.is_in_body() && leniency::excludes_empty(schema) {
            return vec![Flaw { at: String::new(), fault: Fault::Other("it is empty".into()) }];
        }
        let Some(lazy) = self.arguments.get(index).filter(|_| !is_plainly_valid(schema, value))
        else {
            return Vec::new();
        };
        if !(self.is_merge_patch && place.is_in_body()) {
            let mut flaws = run(lazy, schemas, schema, place, value);
            if self.is_merged && place.is_in_body() {
                flaws.retain(|flaw| !leniency::is_left_unchanged(flaw, value));
            }
            return flaws;
        }
        if value.is_null() && place == Place::Body {
            return Vec::new();
        }
        let mut flaws = run(lazy, schemas, schema, place, &leniency::without_nulls(value));
        flaws.retain(|flaw| !leniency::is_left_unchanged(flaw, value));
        flaws
    }

    /// As `argument_flaws`, for a value in which no name may stand for an id.
    pub fn flaws_with_ids(
        &self,
        index: usize,
        schemas: &Schemas,
        argument: &Argument,
        value: &Value,
    ) -> Vec<Flaw> {
        let Some(schema) = &argument.id_schema else {
            return self.argument_flaws(index, schemas, argument, value);
        };
        let mut flaws = run(&Lazy::new(), schemas, schema, argument.wire.place, value);
        flaws.retain(|flaw| !leniency::is_left_unchanged(flaw, value));
        flaws
    }

    /// Checks the assembled object against the constraint of `body`, one of the operation's.
    pub fn body_flaws(
        &self,
        schemas: &Schemas,
        operation: &Operation,
        body: &Body,
        object: &Value,
    ) -> Vec<Flaw> {
        let mut bodies = operation.body.iter().flat_map(Body::with_alternatives).zip(&self.bodies);
        let lazy = bodies.find(|(it, _)| std::ptr::eq(*it, body)).map(|(_, lazy)| lazy);
        let Some((lazy, rule)) = lazy.zip(body.constraint.as_ref()) else { return Vec::new() };
        let mut flaws = run(lazy, schemas, rule, Place::WholeBody, object);
        let is_partial = self.is_merged || body.is_merge_patch();
        flaws.retain(|flaw| !(is_partial && leniency::is_left_unchanged(flaw, object)));
        flaws
    }
}

fn run(lazy: &Lazy, schemas: &Schemas, schema: &Value, place: Place, value: &Value) -> Vec<Flaw> {
    match lazy.get_or_init(|| compile(schemas, schema, place).map(Box::new)) {
        Some(validator) if !validator.is_valid(value) => flaws::read(validator.iter_errors(value)),
        _ => Vec::new(),
    }
}

/// Most arguments are bare scalars, and a server that meets only those never compiles a validator.
fn is_plainly_valid(schema: &Value, value: &Value) -> bool {
    let holds = |(keyword, rule): (&String, &Value)| match keyword.as_str() {
        "type" => match value {
            Value::String(_) => rule == "string",
            Value::Bool(_) => rule == "boolean",
            Value::Number(number) => rule == "number" || rule == "integer" && !number.is_f64(),
            _ => false,
        },
        "enum" => rule.as_array().is_some_and(|all| all.contains(value)),
        "format" | "default" | "description" | "title" | "examples" | "deprecated" => true,
        _ => false,
    };
    (schema.as_object()).is_some_and(|keywords| keywords.iter().all(holds))
}

fn compile(schemas: &Schemas, schema: &Value, place: Place) -> Option<Validator> {
    let mut schema = schema.clone();
    if place == Place::Body {
        leniency::widen_bare_object(&mut schema);
    }
    let build = |patterns| {
        jsonschema::options()
            .with_draft(Draft::Draft202012)
            .with_number_format(EXACT_INTEGER, |number: &Number| !number.is_f64())
            .should_validate_formats(true)
            .build(&bundle(schemas, &schema, patterns))
    };
    // Patterns in another language's syntax are the usual fault, and the rest is still of use.
    (build(Patterns::Kept).or_else(|_| build(Patterns::Dropped)))
        .inspect_err(|error| tracing::warn!("a schema is invalid and goes unchecked: {error}"))
        .ok()
}

#[derive(Clone, Copy, PartialEq)]
enum Patterns {
    Kept,
    Dropped,
}

/// The schema with just the definitions that it reaches.
fn bundle(schemas: &Schemas, schema: &Value, patterns: Patterns) -> Value {
    let (mut root, mut definitions, mut wanted) = (schema.clone(), Map::new(), Vec::new());
    adapt(&mut root, patterns, &mut wanted);
    while let Some(name) = wanted.pop() {
        if !definitions.contains_key(&name) {
            let mut definition = schemas.get(&name).cloned().unwrap_or(Value::Bool(true));
            leniency::widen_bare_object(&mut definition);
            adapt(&mut definition, patterns, &mut wanted);
            definitions.insert(name, definition);
        }
    }
    json!({"allOf": [root], "$defs": definitions})
}

/// Turns what a spec says into what a call must meet, and collects the references.
fn adapt(schema: &mut Value, patterns: Patterns, wanted: &mut Vec<String>) {
    if schema["format"] == "binary" && names_type(schema, "string") {
        *schema = upload_schema(names_type(schema, "null"));
        return;
    }
    wanted.extend(reference(schema).map(str::to_owned));
    let is_integer = names_type(schema, "integer") && !names_type(schema, "number");
    each_subschema(schema, |keyword, inner| {
        if matches!(keyword, "properties" | "items") {
            leniency::widen_bare_object(inner);
        }
        adapt(inner, patterns, wanted);
    });
    let Some(keywords) = schema.as_object_mut() else { return };
    // The API is the judge of formats, which specs use loosely.
    keywords.shift_remove("format");
    if is_integer {
        keywords.insert("format".into(), EXACT_INTEGER.into());
    }
    if patterns == Patterns::Dropped {
        keywords.shift_remove("pattern");
    }
    // The branches of real specs overlap, and a value that meets two is not the caller's fault.
    if !keywords.contains_key("anyOf")
        && let Some(branches) = keywords.shift_remove("oneOf")
    {
        keywords.insert("anyOf".into(), branches);
    }
}

fn names_type(schema: &Value, kind: &str) -> bool {
    crate::common::json::types(schema).any(|named| named == kind)
}

/// The schema of an upload in any of its forms.
fn upload_schema(is_nullable: bool) -> Value {
    let string = json!({"type": "string"});
    let types = ["string", "object"].into_iter().chain(is_nullable.then_some("null"));
    json!({
        "type": types.collect::<Value>(),
        "properties": {
            "text": string, "base64": string, "path": string,
            "filename": string, "media_type": string,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flaws(schema: &Value, value: &Value) -> usize {
        let looped = r##"{"Loop": {"$ref": "#/$defs/Loop"}}"##;
        run(&Lazy::new(), &Schemas::lazy(looped), schema, Place::Body, value).len()
    }

    #[test]
    fn a_faulty_schema_checks_what_it_can_and_blocks_nothing_else() {
        let foreign_pattern = json!({"maxLength": 2, "pattern": "(?<"});
        assert_eq!(flaws(&foreign_pattern, &json!("ab")), 0);
        assert_eq!(flaws(&foreign_pattern, &json!("abc")), 1);
        for schema in [
            json!({"minimum": "low"}),
            json!({"$ref": "#/$defs/Gone"}),
            json!({"$ref": "#/$defs/Loop"}),
        ] {
            assert_eq!(flaws(&schema, &json!(1)), 0, "{schema}");
        }
    }

    #[test]
    fn a_file_takes_every_form_of_an_upload() {
        let files = json!({"type": "array", "items": {"type": "string", "format": "binary"}});
        assert_eq!(flaws(&files, &json!(["text", {"base64": "AA=="}])), 0);
        assert_eq!(flaws(&files, &json!([7])), 1);
    }
}
