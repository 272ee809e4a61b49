//! Reads YAML 1.2 in one pass over the parser's events, noting places as it goes.
//!
//! Working below `serde` keeps what a deserializer would lose or refuse: the spelling of keys,
//! duplicates, and integers past 64 bits.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Map, Number, Value};
use serde_saphyr::granit_parser::{ErrorKind, Event, Options, Parser, ScanError, Span, StrInput};

use super::limits::{Limit, MAX_COPIES, MAX_DEPTH, MAX_VALUES, MAX_WARNINGS, Size};
use super::marks::Mark;
use super::{Problem, Tree};
use crate::diagnostic::Diagnostic;

pub(super) fn parse(text: &str) -> Result<Tree, Problem> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    options.block_scalar_eof_without_line_feed = true;
    let builder = Builder {
        parser: Parser::new_from_str_with_options(text, options),
        anchors: HashMap::new(),
        values: 0,
        copies: 0,
        warnings: Vec::new(),
    };
    builder.stream().map_err(|mut problem| {
        let fault = pasting_fault(text, problem.offset);
        if let ("syntax", Some(remedy)) = (problem.diagnostic.rule, fault) {
            problem.diagnostic.remedy = Some(remedy.into());
        }
        problem
    })
}

/// What text brings along from a web page or a chat, and the parser's message does not name.
fn pasting_fault(text: &str, offset: usize) -> Option<&'static str> {
    let mut nearby = text.get(..offset)?.lines().rev().take(2);
    if text.trim_start().starts_with("```") {
        Some("remove the Markdown fence around the document")
    } else if nearby.any(|line| line.contains('\u{A0}')) {
        Some("replace the no-break space (U+00A0) on this line or the one before with a plain one")
    } else {
        None
    }
}

/// What an unquoted scalar means, unless it is text.
///
/// Numbers are spelled as in JSON, give or take a sign, a bare point or a radix, so `012` and
/// `1_000` stay text, as do `on`, `NO` and dates.
pub(super) fn plain_scalar(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ => number(text).map(Value::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    let in_radix = |digits, radix| u64::from_str_radix(digits, radix).ok().map(Number::from);
    match text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes() {
        [b'0', b'x', ..] => in_radix(text.strip_prefix("0x")?, 16),
        [b'0', b'o', ..] => in_radix(text.strip_prefix("0o")?, 8),
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9' | b'.', ..] => (text.parse::<u64>().ok().map(Number::from))
            .or_else(|| text.parse::<i64>().ok().map(Number::from))
            .or_else(|| Number::from_f64(text.parse().ok()?)),
        _ => None,
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, (Value, Size)>,
    values: usize,
    copies: usize,
    warnings: Vec<Problem>,
}

/// An event and the bytes that it covers.
type Step<'a> = (Event<'a>, Range<usize>);

impl<'a> Builder<'a> {
    fn stream(mut self) -> Result<Tree, Problem> {
        let (mut root, mut marks) = (Value::Null, Mark::new(0..0, Vec::new()));
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                step if !step.0.is_node() => {}
                step if root.is_null() => (root, marks) = self.node(step, 0)?,
                (Event::Scalar { value, .. }, _) if plain_scalar(&value) == Some(Value::Null) => {}
                (_, range) => {
                    let warning = Diagnostic::warning("syntax", "a second YAML document starts")
                        .remedy("only the first was read; give each a file of its own");
                    self.warnings.push(Problem::new(range.start, warning));
                    break;
                }
            }
        }
        Ok(Tree { root, marks, warnings: self.warnings })
    }

    fn next(&mut self) -> Result<Step<'a>, Problem> {
        let step = self.parser.next_event();
        let step = step.ok_or_else(|| syntax_error(usize::MAX, "it ends too early"))?;
        let (event, Span { start, end, .. }) = step.map_err(|error| scan_error(&error))?;
        Ok((event, start.byte_offset().unwrap_or(0)..end.byte_offset().unwrap_or(0)))
    }

    fn node(&mut self, (event, range): Step<'a>, depth: usize) -> Result<(Value, Mark), Problem> {
        let (offset, anchor) = (range.start, event.anchor_id());
        self.values += 1;
        within(self.values, MAX_VALUES, Limit::Values, offset)?;
        let (value, children) = match event {
            Event::Scalar { value, style, tag, .. } => {
                let is_text = match &tag {
                    Some(tag) => tag.is_yaml_core_schema_tag("str"),
                    None => !style.is_plain(),
                };
                let typed = (!is_text).then(|| plain_scalar(&value)).flatten();
                (typed.unwrap_or_else(|| value.into()), Vec::new())
            }
            Event::SequenceStart { .. } => self.sequence(offset, depth + 1)?,
            Event::MappingStart { .. } => self.mapping(offset, depth + 1)?,
            Event::Alias { anchor_id, .. } => (self.alias(anchor_id, offset, depth)?, Vec::new()),
            _ => return Err(syntax_error(offset, "a value is missing")),
        };
        if let Some(anchor) = anchor {
            self.remember(anchor, &value, offset)?;
        }
        Ok((value, Mark::new(range, children)))
    }

    fn sequence(&mut self, offset: usize, depth: usize) -> Result<Collection, Problem> {
        within(depth, MAX_DEPTH, Limit::Depth, offset)?;
        let (mut items, mut marks) = (Vec::new(), Vec::new());
        loop {
            let step = self.next()?;
            if matches!(step.0, Event::SequenceEnd { .. }) {
                return Ok((Value::Array(items), marks));
            }
            let (item, mark) = self.node(step, depth)?;
            marks.push((items.len().to_string(), mark));
            items.push(item);
        }
    }

    fn mapping(&mut self, offset: usize, depth: usize) -> Result<Collection, Problem> {
        within(depth, MAX_DEPTH, Limit::Depth, offset)?;
        let (mut members, mut marks, mut merged) = (Map::new(), Vec::new(), Vec::new());
        loop {
            let step = self.next()?;
            if matches!(step.0, Event::MappingEnd { .. }) {
                return Ok((Value::Object(merge(merged, members)), marks));
            }
            let start = step.1.start;
            let merges = matches!(step.0.scalar(), Some(("<<", style)) if style.is_plain());
            let key = self.key(step, depth)?;
            let step = self.next()?;
            let (value, mut mark) = self.node(step, depth)?;
            match value {
                Value::Object(_) if merges => merged.push(value),
                Value::Array(sources) if merges => merged.extend(sources),
                value => {
                    if members.insert(key.clone(), value).is_some()
                        && self.warnings.len() < MAX_WARNINGS
                    {
                        self.warnings.push(Problem::duplicate_key(start, &key));
                    }
                    mark.start = start;
                    marks.push((key, mark));
                }
            }
        }
    }

    /// A key is text as it was typed, be it `200`, `1.10` or `null`.
    fn key(&mut self, step: Step<'a>, depth: usize) -> Result<String, Problem> {
        let typed = match step.0.scalar() {
            Some((text, _)) if step.0.anchor_id().is_none() => return Ok(text.to_owned()),
            scalar => scalar.map(|(text, _)| text.to_owned()),
        };
        let (value, mark) = self.node(step, depth)?;
        match (typed, value) {
            (Some(key), _) | (None, Value::String(key)) => Ok(key),
            (None, Value::Array(_) | Value::Object(_)) => {
                let error = Diagnostic::error("syntax", "a key is a list or a mapping, not text")
                    .remedy("put quotes around text that starts with `{` or `[`");
                Err(Problem::new(mark.start, error))
            }
            (None, scalar) => Ok(scalar.to_string()),
        }
    }

    fn remember(&mut self, anchor: usize, value: &Value, offset: usize) -> Result<(), Problem> {
        let size = Size::of(value);
        // The kept copy is memory too, and anchors within anchors keep a value many times.
        self.values += size.weight;
        within(self.values, MAX_VALUES, Limit::Values, offset)?;
        self.anchors.insert(anchor, (value.clone(), size));
        Ok(())
    }

    fn alias(&mut self, anchor: usize, offset: usize, depth: usize) -> Result<Value, Problem> {
        let Some((value, size)) = self.anchors.get(&anchor) else {
            let error = Diagnostic::error("syntax", "an alias stands inside its own anchor")
                .remedy("write a recursive schema with `$ref`");
            return Err(Problem::new(offset, error));
        };
        self.copies += size.weight;
        within(self.copies, MAX_COPIES, Limit::Aliases, offset)?;
        within(depth + size.depth, MAX_DEPTH, Limit::Depth, offset)?;
        Ok(value.clone())
    }
}

/// A list or a mapping, with the places of its children.
type Collection = (Value, Vec<(String, Mark)>);

/// A mapping's own keys win over merged ones, and earlier sources over later.
fn merge(sources: Vec<Value>, own: Map<String, Value>) -> Map<String, Value> {
    if sources.is_empty() {
        return own;
    }
    let mut members = Map::new();
    for source in sources {
        let Value::Object(source) = source else { continue };
        for (key, value) in source {
            members.entry(key).or_insert(value);
        }
    }
    members.extend(own);
    members
}

fn within(amount: usize, most: usize, limit: Limit, offset: usize) -> Result<(), Problem> {
    if amount > most {
        return Err(Problem::new(offset, limit.error()));
    }
    Ok(())
}

fn scan_error(error: &ScanError) -> Problem {
    let offset = error.marker().byte_offset().unwrap_or(0);
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => Problem::new(offset, Limit::Depth.error()),
        _ => syntax_error(offset, &error.info()),
    }
}

fn syntax_error(offset: usize, reason: &str) -> Problem {
    let error = Diagnostic::error("syntax", format!("this is not valid YAML: {reason}")).remedy(
        "indent with spaces, and put quotes around text that holds `: ` or starts with `*`, \
         or holds `{` inside `[…]`",
    );
    Problem::new(offset, error)
}
