//! Turns a full schema into one that every host accepts: no references, no lists of types,
//! no combinators but a nested `anyOf`, and only strings in an `enum`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use toolfold_runtime::surface::{Definitions, reference};
use toolfold_runtime::tooling::each_subschema;

use super::detail::Detail;
use super::gist::{Known, shortened};
use super::union::{into_schema, union};
use crate::infer::Field;
use crate::text::prose;

pub(super) type Schema = Map<String, Value>;

/// The most schemas that one argument visits, however its references branch and loop.
const FUEL: usize = 300;
/// The most arrays and unions that may enclose one another.
const MAX_NESTING: usize = 12;
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
const LITERAL_KEYWORDS: [&str; 3] = ["default", "minimum", "maximum"];

pub(super) struct Portable<'a> {
    definitions: &'a Definitions,
    detail: &'a Detail,
    fuel: usize,
    /// The fields that the spec's example of the body fills in.
    pub example: Option<&'a BTreeSet<String>>,
    /// Whether something was left out that a call may need.
    pub is_partial: bool,
}

/// A schema together with all that it includes through `$ref` and `allOf`.
struct Parts<'a>(Vec<&'a Value>);

/// How many objects, and how many schemas of any kind, enclose a schema.
#[derive(Clone, Copy, Default)]
struct Level {
    objects: usize,
    nesting: usize,
}

impl<'a> Portable<'a> {
    pub(super) fn new(definitions: &'a Definitions, detail: &'a Detail) -> Self {
        Self { definitions, detail, fuel: FUEL, example: None, is_partial: false }
    }

    /// The outline of `schema`, ready for [`union`] and then for [`finish`].
    pub(super) fn convert(&mut self, schema: &'a Value) -> Schema {
        self.fuel = FUEL;
        self.outline(schema, Level::default())
    }

    fn outline(&mut self, schema: &'a Value, level: Level) -> Schema {
        if self.fuel == 0 || level.nesting > MAX_NESTING {
            self.is_partial = true;
            return Schema::new();
        }
        self.fuel -= 1;
        let level = Level { nesting: level.nesting + 1, ..level };
        let parts = self.parts(schema);
        let is_specific =
            ["properties", "items", "enum"].iter().any(|keyword| parts.get(keyword).is_some());
        let branches = parts.get("oneOf").or(parts.get("anyOf")).filter(|_| !is_specific);
        let branches = branches.and_then(Value::as_array).into_iter().flatten();
        // An untyped branch mostly only says what else is required, and has nothing to show.
        let outlines = branches.filter(|it| !is_blank(it)).map(|it| self.outline(it, level));
        let united = union(outlines.filter(|outline| !outline.is_empty()).collect());
        if !united.is_empty() {
            return united;
        }
        union(parts.types().into_iter().map(|kind| self.typed(kind, &parts, level)).collect())
    }

    fn parts(&self, schema: &'a Value) -> Parts<'a> {
        let mut parts = vec![schema];
        let mut next = 0;
        while let Some(&part) = parts.get(next).filter(|_| parts.len() < FUEL) {
            let referred = reference(part).and_then(|name| self.definitions.get(name));
            let included = part["allOf"].as_array().into_iter().flatten();
            parts.extend(referred.into_iter().chain(included).filter(|it| it.is_object()));
            next += 1;
        }
        Parts(parts)
    }

    fn typed(&mut self, kind: &str, parts: &Parts<'a>, level: Level) -> Schema {
        let mut schema = Schema::from_iter([("type".into(), kind.into())]);
        let format = parts.get("format").and_then(Value::as_str);
        match (kind, format) {
            ("object", _) => self.add_fields(&mut schema, parts, level),
            ("array", _) => {
                let items = parts.get("items").map(|items| self.outline(items, level));
                schema.insert("items".into(), items.unwrap_or_default().into());
            }
            ("string", Some("binary")) if level.objects == 0 => return upload(),
            ("string", Some(format)) => schema.extend(portable_format(format)),
            _ => {}
        }
        let values: Vec<&Value> =
            parts.values().filter(|value| is_of_type(value, kind) && *value != "").collect();
        if !values.is_empty() {
            schema.insert("enum".into(), json!(values));
        }
        for keyword in LITERAL_KEYWORDS.into_iter().filter(|_| self.detail.is_literal) {
            let literal = parts.get(keyword).filter(|value| !value.is_null());
            schema.extend(literal.map(|value| (keyword.into(), value.clone())));
        }
        schema
    }

    /// Adds the required fields of an object, and the most needed of the others.
    fn add_fields(&mut self, schema: &mut Schema, parts: &Parts<'a>, level: Level) {
        let required: Vec<&Value> =
            parts.all("required").filter_map(Value::as_array).flatten().collect();
        let (mut shown, mut demanded, mut room) = (Schema::new(), Vec::new(), self.detail.fields);
        let mut fields: Vec<_> =
            parts.all("properties").filter_map(Value::as_object).flatten().collect();
        if fields.len() > room && level.objects < self.detail.depth {
            let siblings: Vec<&str> = fields.iter().map(|(name, _)| name.as_str()).collect();
            fields.sort_by_cached_key(|(name, schema)| {
                let description = schema["description"].as_str().unwrap_or_default();
                let field =
                    Field { name, schema, description, siblings: &siblings, example: self.example };
                Reverse((field.score() * 1000.0) as i32)
            });
        }
        for (name, field) in fields {
            let is_required = required.iter().any(|required| *required == name);
            if shown.contains_key(name) {
                continue;
            }
            // No call works without the required fields, so they show one level deeper.
            let depth = self.detail.depth + usize::from(is_required && !self.detail.is_starved);
            if level.objects >= depth || self.fuel == 0 || !is_required && room == 0 {
                self.is_partial = true;
                continue;
            }
            if is_required {
                demanded.push(name);
            } else {
                room -= 1;
            }
            let mut outline = self.outline(field, Level { objects: level.objects + 1, ..level });
            describe(&mut outline, &self.field_note(name, field));
            shown.insert(name.clone(), outline.into());
        }
        if !shown.is_empty() {
            schema.insert("properties".into(), shown.into());
        }
        if !demanded.is_empty() {
            schema.insert("required".into(), json!(demanded));
        }
    }

    fn field_note(&self, name: &str, field: &'a Value) -> String {
        let chars = self.detail.field_note_chars;
        let text = self.parts(field).get("description").and_then(Value::as_str);
        let Some(text) = text.filter(|_| chars > 0) else { return String::new() };
        let opening = prose::sentences(text, 200);
        if self.detail.is_literal {
            return opening;
        }
        shortened(&Known::default().gist_of_value(name, field, &opening, false), chars)
    }
}

/// Makes an outline fit to list, with `note` at the head of its description, and says whether
/// that leaves out some values.
pub(super) fn finish(outline: Schema, note: &str, detail: &Detail) -> (Schema, bool) {
    let mut outline = outline.into();
    let is_cut = settle_values(&mut outline, detail);
    let mut schema = into_schema(outline);
    describe(&mut schema, note);
    (schema, is_cut)
}

/// Puts each `enum` into words that is too long or not one of strings. True if any was too long.
fn settle_values(schema: &mut Value, detail: &Detail) -> bool {
    let mut is_cut = false;
    each_subschema(schema, |_, inner| is_cut |= settle_values(inner, detail));
    let Value::Object(schema) = schema else { return is_cut };
    let Some(Value::Array(values)) = schema.get("enum") else { return is_cut };
    let is_short = values.len() <= detail.max_values;
    if is_short && values.iter().all(Value::is_string) {
        return is_cut;
    }
    let spelled: Vec<String> =
        values.iter().map(|value| prose::line(&value.to_string().replace('"', ""))).collect();
    let note = match spelled.get(..3).filter(|_| !is_short) {
        _ if detail.is_starved || values.iter().any(Value::is_boolean) => String::new(),
        Some(first) => format!("E.g. {}", prose::cut(&first.join(", "), 60)),
        None => format!("One of {}", spelled.join(", ")),
    };
    schema.shift_remove("enum");
    describe(schema, &note);
    is_cut || !is_short
}

impl<'a> Parts<'a> {
    fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |part| part.get(keyword))
    }

    fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.all(keyword).next()
    }

    fn values(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        let listed = self.get("enum").and_then(Value::as_array);
        listed.into_iter().flatten().chain(self.get("const").filter(|_| listed.is_none()))
    }

    /// The types other than null that are declared, or else implied.
    fn types(&self) -> Vec<&'static str> {
        let declared = self.get("type");
        let is_meant = |kind: &&str| match declared {
            Some(Value::Array(kinds)) => kinds.iter().any(|declared| declared == kind),
            Some(declared) => declared == kind,
            None if *kind == "object" => {
                self.get("properties").or(self.get("additionalProperties")).is_some()
            }
            None if *kind == "array" => self.get("items").is_some(),
            None => (self.values().chain(self.get("default")))
                .any(|value| is_of_type(value, kind) && (*kind != "number" || value.is_f64())),
        };
        TYPES.into_iter().filter(is_meant).collect()
    }
}

/// Gemini knows only `date-time`, so other formats that matter are put into words.
fn portable_format(format: &str) -> Option<(String, Value)> {
    let (keyword, text) = match format {
        "date-time" => ("format", format),
        "date" => ("description", "YYYY-MM-DD"),
        "byte" => ("description", "Base64"),
        _ => return None,
    };
    Some((keyword.into(), text.into()))
}

fn is_of_type(value: &Value, kind: &str) -> bool {
    match kind {
        "string" => value.is_string(),
        "integer" => value.is_number() && !value.is_f64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        _ => false,
    }
}

/// Whether a branch only allows a value to be cleared.
fn is_blank(branch: &Value) -> bool {
    branch["type"] == "null" || branch["enum"] == json!([""])
}

/// Puts `note` before whatever the description says already.
fn describe(schema: &mut Schema, note: &str) {
    if note.is_empty() {
        return;
    }
    let own = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    let whole = if note.to_lowercase().contains(&own.to_lowercase()) {
        note.to_owned()
    } else {
        format!("{} {own}", prose::sentence(note))
    };
    schema.insert("description".into(), whole.into());
}

pub(super) fn upload() -> Schema {
    let fields = ["text", "base64", "path", "filename", "media_type"]
        .map(|name| (name.to_owned(), json!({"type": "string"})));
    Schema::from_iter([
        ("type".into(), "object".into()),
        ("description".into(), "A file: give one of text, base64 or path.".into()),
        ("properties".into(), Schema::from_iter(fields).into()),
    ])
}
