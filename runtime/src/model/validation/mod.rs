//! JSON Schema validators, each compiled when a call first needs it.

mod flaws;
mod leniency;

use jsonschema::{Draft, Validator};
use serde_json::{Map, Number, Value, json};

use flaws::EXACT_INTEGER;
pub(crate) use flaws::{Fault, Flaw, TOO_LARGE, dotted};

use crate::common::subschemas::each_subschema;
use crate::model::catalog::{LazyValidator, Target};
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Body, Place, reference};

impl Target<'_> {
    /// Checks a value for one of the operation's arguments.
    pub fn argument_flaws(&self, argument: &Argument, value: &Value) -> Vec<Flaw> {
        let (place, schema) = (argument.wire.place, &argument.schema);
        // In a body, `""` is how some APIs unset a date.
        if value == "" && !place.is_in_body() && leniency::excludes_empty(schema) {
            return vec![Flaw { at: String::new(), fault: Fault::Other("it is empty".into()) }];
        }
        if is_plainly_valid(schema, value) {
            return Vec::new();
        }
        let is_patch = place.is_in_body() && self.operation.bodies().any(Body::is_merge_patch);
        if is_patch && value.is_null() && place == Place::Body {
            return Vec::new();
        }
        let set = is_patch.then(|| leniency::without_nulls(value));
        let mut flaws = self.flaws(schema, place, set.as_ref().unwrap_or(value));
        let is_partial = is_patch || place.is_in_body() && self.operation.merge.is_some();
        flaws.retain(|flaw| !(is_partial && leniency::is_left_unchanged(flaw, value)));
        flaws
    }

    /// As `argument_flaws`, for a value in which no name may stand for an id.
    pub fn flaws_with_ids(&self, argument: &Argument, value: &Value) -> Vec<Flaw> {
        let Some(schema) = &argument.id_schema else { return self.argument_flaws(argument, value) };
        let mut flaws = self.flaws(schema, argument.wire.place, value);
        flaws.retain(|flaw| !leniency::is_left_unchanged(flaw, value));
        flaws
    }

    /// Checks the assembled object against the constraint of `body`, one of the operation's.
    pub fn body_flaws(&self, body: &Body, object: &Value) -> Vec<Flaw> {
        let Some(rule) = &body.constraint else { return Vec::new() };
        let mut flaws = self.flaws(rule, Place::WholeBody, object);
        let is_partial = self.operation.merge.is_some() || body.is_merge_patch();
        flaws.retain(|flaw| !(is_partial && leniency::is_left_unchanged(flaw, object)));
        flaws
    }

    fn flaws(&self, schema: &Value, place: Place, value: &Value) -> Vec<Flaw> {
        let uncached = LazyValidator::new();
        let lazy = self.job.unwrap_or(self.entry).validator_of(schema).unwrap_or(&uncached);
        match lazy.get_or_init(|| compile(&self.catalog.schemas, schema, place).map(Box::new)) {
            Some(validator) => flaws::find(validator, value),
            None => Vec::new(),
        }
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
        let validator = compile(&Schemas::lazy(looped), schema, Place::Body);
        validator.map_or(0, |validator| flaws::find(&validator, value).len())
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
