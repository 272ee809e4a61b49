//! The arguments of `list_capabilities`, and the pages in which it answers.

use serde_json::{Map, Value, json};

use crate::common::json::is_filler;
use crate::common::words::{clip, listed};
use crate::model::surface::Builtin;
use crate::{Call, Failure};

/// About 1,500 tokens of JSON.
pub(super) const ANSWER_BYTES: usize = 5600;
/// The room that `more` takes.
pub(super) const FRAME_BYTES: usize = 300;
/// How many hits an answer has at least, where there are so many.
pub(super) const FEWEST_HITS: usize = 5;

#[derive(Clone, Default)]
pub(super) struct Inquiry {
    pub query: Option<String>,
    pub area: Option<String>,
    pub action: Option<String>,
    pub offset: usize,
}

impl Inquiry {
    pub fn read(arguments: Map<String, Value>) -> Result<Self, Failure> {
        let mut inquiry = Self::default();
        let mut problems = Vec::new();
        for (name, value) in arguments.into_iter().filter(|(_, value)| !is_filler(value)) {
            let text = value.as_str().map_or_else(|| value.to_string(), |it| clip(it.trim(), 1000));
            let words = Some(text.clone()).filter(|text| !text.is_empty());
            match (name.as_str(), text.trim_end_matches(".0").parse()) {
                ("query", _) => inquiry.query = words,
                ("area", _) => inquiry.area = words,
                ("action", _) => inquiry.action = words,
                ("offset", Ok(offset)) => inquiry.offset = offset,
                ("offset", _) => problems.push("`offset` must be a whole number from 0".into()),
                _ => problems.push(format!("there is no argument `{}`", clip(&name, 64))),
            }
        }
        if problems.is_empty() {
            return Ok(inquiry);
        }
        let takes = "This tool takes query, area, action and offset";
        Err(Failure::invalid(format!("{takes}: {}.", listed(problems, 1000))))
    }

    pub fn call(&self) -> Call {
        let texts = [("query", &self.query), ("area", &self.area), ("action", &self.action)];
        let given =
            (texts.into_iter()).filter_map(|(name, text)| Some((name, text.clone()?.into())));
        let offset = (self.offset > 0).then(|| ("offset", self.offset.into()));
        Call::of(Builtin::Search.name(), given.chain(offset))
    }

    /// An envelope with as many of the rows, which start at the offset, as an answer has room for.
    pub fn page(&self, rows: impl Iterator<Item = Value>, total: usize) -> Value {
        let mut spent = FRAME_BYTES;
        let fitting = rows.enumerate().take_while(|(place, row)| {
            spent += size(row);
            *place < FEWEST_HITS || spent <= ANSWER_BYTES
        });
        let data: Vec<_> = fitting.map(|(_, row)| row).collect();
        self.envelope(data.len(), data, total)
    }

    pub fn envelope(&self, shown: usize, data: Vec<Value>, total: usize) -> Value {
        let offset = self.offset.saturating_add(shown);
        if offset >= total {
            return json!({"data": data});
        }
        let next = Self { offset, ..self.clone() }.call();
        json!({"data": data, "more": {"shown": shown, "total": total, "next": next}})
    }
}

/// The bytes that a value takes in a list or an object, with its comma.
pub(super) fn size(value: &Value) -> usize {
    crate::common::json::size(value) + 1
}
