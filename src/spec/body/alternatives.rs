//! Joins the media types of one body into one set of inputs. Each call then picks its own.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Place};

use super::uploads::holds_files;
use crate::api::Input;

/// A body in one media type or several, with its inputs.
pub(in crate::spec) struct BodyInputs {
    pub body: Body,
    pub inputs: Vec<Input>,
}

impl BodyInputs {
    /// Takes in another media type, if that makes a further request possible.
    pub(super) fn join(&mut self, Self { mut body, inputs }: Self) {
        if body.format == BodyFormat::Binary
            && let Some(known) = self.binary()
        {
            known.media_type += &format!(", {}", body.media_type);
            return;
        }
        let is_wider = |known: &Input, input: &Input| {
            known.schema != input.schema && (is_upload(&input.schema) || body.is_json_patch())
        };
        let adds = |input| {
            self.inputs.iter().find(|it| is_same(it, input)).is_none_or(|it| is_wider(it, input))
        };
        let additions: Vec<bool> = inputs.iter().map(adds).collect();
        if !additions.contains(&true) && !body.is_merge_patch() {
            return;
        }
        let takes = |all: &[Input]| all.iter().map(|it| (it.wire.key(), it.required)).collect();
        if self.body.alternatives.is_empty() {
            self.body.takes = takes(&self.inputs);
        }
        body.takes = takes(&inputs);
        for known in &mut self.inputs {
            known.required &= body.takes.get(&known.wire.key()) == Some(&true);
        }
        for (input, is_addition) in inputs.into_iter().zip(additions) {
            self.add(input, is_addition, body.format);
        }
        self.body.alternatives.push(body);
    }

    fn add(&mut self, mut input: Input, is_addition: bool, format: BodyFormat) {
        let Some(known) = self.inputs.iter_mut().find(|it| is_same(it, &input)) else {
            if input.wire.place == Place::WholeBody {
                let told = format!("In place of the body's other fields. {}", &*input.description);
                input.description = told.trim_end().into();
            }
            self.inputs.push(Input { required: false, ..input });
            return;
        };
        // JSON has no use for a style.
        if self.body.format == BodyFormat::Json && format != BodyFormat::Json {
            known.wire = input.wire;
        }
        if is_addition {
            known.schema = either(known.schema.take(), input.schema);
        }
    }

    fn binary(&mut self) -> Option<&mut Body> {
        if self.body.format == BodyFormat::Binary {
            return Some(&mut self.body);
        }
        self.body.alternatives.iter_mut().find(|it| it.format == BodyFormat::Binary)
    }
}

fn is_same(one: &Input, other: &Input) -> bool {
    one.wire.place == other.wire.place && one.wire.name == other.wire.name
}

fn is_upload(schema: &Value) -> bool {
    schema.get("items").unwrap_or(schema)["format"] == "binary"
}

/// Where one schema serves every media type, its file is an upload and nothing else.
fn either(known: Value, mut other: Value) -> Value {
    if !holds_files(&known) || known["contentEncoding"].is_string() {
        return json!({"anyOf": [known, other]});
    }
    if crate::spec::schema::is_type(&known, "null") {
        other["type"] = json!([other["type"], "null"]);
    }
    other
}
