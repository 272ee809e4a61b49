//! Joins the media types of one body into one set of inputs. Each call then picks its own.

use serde_json::{Value, json};
use toolfold_runtime::surface::{Body, BodyFormat, Place};

use super::parts::holds_files;
use crate::api::Input;

/// A body in one media type or several, with its inputs.
pub(super) struct Offer {
    pub body: Body,
    pub inputs: Vec<Input>,
}

impl Offer {
    /// Takes in another media type, if that makes a further request possible.
    pub(super) fn join(&mut self, Self { mut body, inputs }: Self) {
        if body.format == BodyFormat::Binary
            && let Some(known) = self.binary()
        {
            known.media_type += &format!(", {}", body.media_type);
            return;
        }
        let is_news = |input: &Input| match self.position(input).and_then(|at| self.inputs.get(at))
        {
            Some(known) => {
                known.schema != input.schema && (is_upload(&input.schema) || body.is_json_patch())
            }
            None => true,
        };
        let news: Vec<bool> = inputs.iter().map(is_news).collect();
        if !news.contains(&true) && !body.is_merge_patch() {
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
        for (input, is_news) in inputs.into_iter().zip(news) {
            self.add(input, is_news, body.format);
        }
        self.body.alternatives.push(body);
    }

    fn add(&mut self, mut input: Input, is_news: bool, format: BodyFormat) {
        let Some(known) = self.position(&input).and_then(|at| self.inputs.get_mut(at)) else {
            if input.wire.place == Place::WholeBody {
                let told = format!("In place of the body's other fields. {}", input.description);
                input.description = told.trim_end().to_owned();
            }
            self.inputs.push(Input { required: false, ..input });
            return;
        };
        // JSON has no use for a style.
        if self.body.format == BodyFormat::Json && format != BodyFormat::Json {
            known.wire = input.wire;
        }
        if is_news {
            known.schema = either(known.schema.take(), input.schema);
        }
    }

    fn position(&self, input: &Input) -> Option<usize> {
        let Input { wire, .. } = input;
        self.inputs.iter().position(|it| it.wire.place == wire.place && it.wire.name == wire.name)
    }

    fn binary(&mut self) -> Option<&mut Body> {
        if self.body.format == BodyFormat::Binary {
            return Some(&mut self.body);
        }
        self.body.alternatives.iter_mut().find(|it| it.format == BodyFormat::Binary)
    }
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
