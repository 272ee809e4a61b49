//! The parts of a path template, in REST and RPC styles alike.

use itertools::Either;
use toolfold_runtime::tooling::template::{Piece, pieces};

/// One part of a path template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segment<'a> {
    Literal(&'a str),
    /// The name between the braces.
    Parameter(&'a str),
}

impl<'a> Segment<'a> {
    pub(crate) fn literal(self) -> Option<&'a str> {
        if let Self::Literal(text) = self { Some(text) } else { None }
    }
}

/// Splits a template at slashes, dots and colons, and around its parameters.
///
/// A query or fragment tells operations on one path apart (`/#Action=ListQueues`), so its
/// values, or its bare keys, count as further segments.
pub(crate) fn segments(template: &str) -> Vec<Segment<'_>> {
    let parts = pieces(template).flat_map(|piece| match piece {
        Piece::Literal(text) => Either::Left(literals(text)),
        Piece::Variable(name) => Either::Right([Segment::Parameter(name)].into_iter()),
    });
    parts.collect()
}

fn literals(text: &str) -> impl Iterator<Item = Segment<'_>> {
    text.split(['/', '.', ':', '?', '#', '&', '(', ')'])
        .filter_map(|part| part.rsplit('=').next())
        .filter(|part| part.contains(char::is_alphanumeric))
        .map(Segment::Literal)
}
