//! Path templates, filled so that no value can reach another endpoint.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::input::{Input, invalid};
use super::style;
use crate::common::template::{Piece, bare_name, path_and_query, pieces};
use crate::model::surface::{Operation, Place};
use crate::{Effect, Failure};

/// What the literal text of a template cannot keep. Its own `%` escapes stand.
const LITERAL: &AsciiSet = &CONTROLS.add(b' ').add(b'\\').add(b'"').add(b'<').add(b'>');

/// Returns the path, and the pairs of a `?query` in the template.
pub(super) fn expand(
    operation: &Operation,
    inputs: &[Input],
) -> Result<(String, Vec<String>), Failure> {
    let (path, query) = path_and_query(&operation.endpoint.path);
    let mut filled = String::with_capacity(path.len());
    let mut segments = segments(path.strip_prefix('/').unwrap_or(path)).peekable();
    while let Some(segment) = segments.next() {
        filled.push('/');
        if segments.peek().is_some() || !is_meant_empty(segment, operation, inputs) {
            push_segment(&mut filled, segment, inputs)?;
        }
    }
    let pairs = (query.split('&')).filter_map(|pair| fill_pair(pair, inputs)).collect();
    Ok((filled, pairs))
}

/// Splits at the slashes outside braces.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    let mut in_braces = false;
    path.split(move |c| {
        in_braces = c == '{' || (in_braces && c != '}');
        c == '/' && !in_braces
    })
}

/// Whether a last segment is a variable whose blank value means something: the top folder to a
/// read, or what its description says. A delete might take it for everything.
fn is_meant_empty(segment: &str, operation: &Operation, inputs: &[Input]) -> bool {
    let [Piece::Variable(name)] = Vec::from_iter(pieces(segment))[..] else { return false };
    let Some(Input { argument, value, .. }) = find(inputs, Place::Path, name) else { return false };
    let is_default = || {
        let mut sentences = argument.description.split(". ").map(str::to_lowercase);
        argument.schema["default"] == ""
            || sentences.any(|it| it.starts_with("defaults to") && it.contains("empty"))
    };
    match (operation.suspected.unwrap_or(operation.effect), value.as_str()) {
        (Effect::Delete, _) => false,
        (Effect::Read, Some("" | "/")) if argument.wire.allow_reserved => true,
        (_, text) => text == Some("") && is_default(),
    }
}

fn push_segment(path: &mut String, segment: &str, inputs: &[Input]) -> Result<(), Failure> {
    let start = path.len();
    let mut last = None;
    for piece in pieces(segment) {
        match piece {
            Piece::Literal(text) => path.extend(utf8_percent_encode(text, LITERAL)),
            Piece::Variable(name) => {
                let input = find(inputs, Place::Path, name)
                    .ok_or_else(|| invalid(&format!("The path needs a value for `{name}`.")))?;
                let mut value = style::path(input.wire(), &input.value);
                // Between quotes, as a key stands in OData, a quote is doubled.
                if path.ends_with('\'') {
                    value = value.replace("%27", "%27%27");
                }
                if value.is_empty() {
                    return Err(input.invalid("is part of the path, so it cannot be empty"));
                }
                if names_parent(&value) {
                    return Err(input.invalid(DOTS));
                }
                path.push_str(&value);
                last = Some(input);
            }
        }
    }
    let (Some(input), filled) = (last, &path[start..]) else { return Ok(()) };
    if filled.split('/').any(str::is_empty) {
        return Err(input.invalid(SLASHES));
    }
    if names_parent(filled) || filled.split('/').any(is_dots) {
        return Err(input.invalid(DOTS));
    }
    Ok(())
}

const SLASHES: &str = "is part of the path, so it cannot start or end with `/`, or hold `//`";
const DOTS: &str = "is part of the path, so it cannot be `.` or `..`, or hold them between slashes";

/// Whether text names a parent folder even to a server or proxy that decodes before it routes.
fn names_parent(escaped: &str) -> bool {
    let decoded = percent_decode_str(escaped).decode_utf8_lossy();
    (decoded.split(['/', '\\'])).any(|step| step.split(';').next() == Some(".."))
}

fn is_dots(segment: &str) -> bool {
    matches!(&*percent_decode_str(segment).decode_utf8_lossy(), "." | "..")
}

/// A pair of the template's query, unless a parameter takes its place or its variable has no value.
fn fill_pair(pair: &str, inputs: &[Input]) -> Option<String> {
    let name = pair.split('=').next()?;
    if pair.is_empty() || find(inputs, Place::Query, name).is_some() {
        return None;
    }
    pieces(pair)
        .map(|piece| match piece {
            Piece::Literal(text) => Some(utf8_percent_encode(text, LITERAL).to_string()),
            Piece::Variable(name) => {
                let input = find(inputs, Place::Path, name)?;
                Some(style::path(input.wire(), &input.value))
            }
        })
        .collect()
}

fn find<'a>(inputs: &'a [Input], place: Place, name: &str) -> Option<&'a Input<'a>> {
    let named = |name: &str| {
        let fits = |input: &&Input| input.wire().place == place && input.wire().name == name;
        inputs.iter().filter(fits).find(|input| !input.value.is_null())
    };
    named(name).or_else(|| named(bare_name(name)))
}
