//! What jq makes of a result: the map's `result`, and then the caller's own program.

use std::borrow::Cow;

use serde_json::Value;

use super::{Invocation, Outcome, Prepared, Stop};
use crate::common::english::Lexicon;
use crate::common::jq::worker::{self, Fault};
use crate::common::jq::{Program, one_or_list};
use crate::model::surface::INPUTS;
use crate::result::Compact;
use crate::{Code, Effect, Failure};

const LENGTH_OF_TEXT: &str = "The data is text, and no list. `split(\"\\n\")` gives its lines, and \
    `. | length` counts its characters.";

impl Invocation<'_> {
    /// Finds a mistake in the caller's program without any data.
    pub(super) async fn check_program(&self, prepared: &Prepared<'_>) -> Result<(), Stop> {
        if let Some(program) = &prepared.checked.extras.jq {
            self.run_program(program, None).await?;
        }
        Ok(())
    }

    pub(super) async fn reshape(
        &self,
        prepared: &Prepared<'_>,
        Outcome { content, remarks }: &mut Outcome,
    ) -> Result<(), Stop> {
        let Prepared { target, checked, .. } = prepared;
        let rules = &target.operation.result;
        if let Some(expression) = rules.expression.as_ref().filter(|_| !self.options.whole) {
            let data = evaluate(expression, prepared, content.data.value())?;
            content.derive(Compact::of(&data), rules);
        }
        if let Some(program) = &checked.extras.jq {
            if program.trim() == "length" && content.data.text().starts_with('"') {
                return Err(Failure::invalid(LENGTH_OF_TEXT).into());
            }
            let input = match starts_on_a_list(program) {
                true => content.as_items(rules).ok_or_else(|| no_list(&content.data))?,
                false => Cow::Borrowed(&content.data),
            };
            let output = self.run_program(program, Some(&input)).await?;
            if output == "null" && starts_on_an_absent_member(program, &input) {
                let note =
                    format!("`jq` found nothing in its input, which is {}.", input.outline());
                remarks.entry("note").or_insert(note.into());
            }
            content.derive(Compact::parse(&output).ok_or(Stop::Fault)?, rules);
            content.is_chosen = true;
        }
        Ok(())
    }

    async fn run_program(&self, program: &str, data: Option<&Compact>) -> Result<String, Stop> {
        let running = Box::pin(worker::run(program, data.map(Compact::text)));
        let ran = self.options.cancel.run_until_cancelled(running).await.ok_or(Stop::Cancelled)?;
        Ok(ran.map_err(|fault| match (fault, data) {
            (Fault::Program(why), None) => Failure::invalid(format!("`jq` failed: {why}.")),
            (Fault::Program(why), Some(data)) => {
                Failure::invalid(format!("`jq` failed: {why}. Its input is {}.", data.outline()))
            }
            (Fault::Start(error), _) => {
                let message = format!("This server cannot run `jq` ({error}). Call without it.");
                Failure::new(Code::Rejected, message)
            }
        })?)
    }
}

/// Whether a program opens as one for a list does. Of a page, `length` would count the members.
fn starts_on_a_list(program: &str) -> bool {
    static FILTERS: Lexicon =
        Lexicon::new("group_by length map max_by min_by reverse sort_by unique_by");
    let start = program.trim_start_matches(|c: char| c.is_whitespace() || "[(".contains(c));
    let mut names = start.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let index = start.strip_prefix(".[");
    index.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || "]:-".contains(c)))
        || names.next().is_some_and(|name| FILTERS.has(name))
}

/// Whether a program opens as `.title` does, of data with no `title`. The API may wrap its records.
fn starts_on_an_absent_member(program: &str, data: &Compact) -> bool {
    let path = program.trim_start().strip_prefix('.').unwrap_or_default();
    let name = path.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
    name.is_some_and(|name| !name.is_empty() && !data.has_member(name))
}

fn no_list(data: &Compact) -> Failure {
    Failure::invalid(format!(
        "`jq` opens as for a list, but its input is {}. Name the list, as in `.items | length`; \
         an API may leave an empty one out. For the object itself, open with `. |`.",
        data.outline()
    ))
}

fn evaluate(expression: &str, prepared: &Prepared, reply: Value) -> Result<Value, Failure> {
    let inputs = vec![prepared.checked.given.clone().into()];
    let outputs = Program::compile(expression, &[INPUTS]).and_then(|it| it.run(reply, inputs));
    outputs.map(one_or_list).map_err(|why| {
        let done = match prepared.target.operation.effect {
            Effect::Read => "The API answered",
            _ => "The write took effect",
        };
        Failure::new(Code::Rejected, format!("{done}, but the action's `result` failed: {why}."))
    })
}
