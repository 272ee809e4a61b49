//! Templates of paths and server URLs, such as `/orders/{id}`.

/// One part of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text outside braces. A brace that is never closed is text too.
    Literal(&'a str),
    /// All that is between a pair of braces.
    Variable(&'a str),
}

/// The parts of a template, from left to right.
pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let braced = rest.split_once('{').and_then(|(text, it)| Some((text, it.split_once('}')?)));
        let piece;
        (piece, rest) = match braced {
            Some(("", (spelling, after))) => (Piece::Variable(spelling), after),
            Some((text, _)) => (Piece::Literal(text), &rest[text.len()..]),
            None if rest.is_empty() => return None,
            None => (Piece::Literal(rest), ""),
        };
        Some(piece)
    })
}

/// What stands between each pair of braces.
pub fn variables(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|piece| match piece {
        Piece::Variable(spelling) => Some(spelling),
        Piece::Literal(_) => None,
    })
}

/// The template with `value` of each variable in place of it and its braces.
pub fn fill<T: Into<String>>(template: &str, mut value: impl FnMut(&str) -> T) -> String {
    let texts = pieces(template).map(|piece| match piece {
        Piece::Literal(text) => text.to_owned(),
        Piece::Variable(spelling) => value(spelling).into(),
    });
    texts.collect()
}

/// A variable's name without the marks in `+path`, `path*`, `name=files/*` or `file:path`.
pub fn bare_name(spelling: &str) -> &str {
    spelling.split(['=', ':']).next().unwrap_or_default().trim_matches(['+', '*'])
}

/// The path and the literal query. A fragment only tells apart operations that share a path, and
/// the names in `{?a,b}` are parameters, so neither is part of them.
pub fn path_and_query(template: &str) -> (&str, &str) {
    let sent = template.split('#').next().unwrap_or_default();
    let (path, query) = sent.split_once('?').unwrap_or((sent, ""));
    path.strip_suffix('{').map_or((path, query), |path| (path, ""))
}

#[cfg(test)]
mod tests {
    use super::Piece::{Literal, Variable};
    use super::*;

    #[test]
    fn braces_enclose_variables() {
        let expected = [Literal("/a/"), Variable("x"), Variable("y=b/*"), Literal(":go/{open")];
        assert_eq!(Vec::from_iter(pieces("/a/{x}{y=b/*}:go/{open")), expected);
        assert_eq!(fill("/a/{+x}/{y:path}", |it| bare_name(it).to_uppercase()), "/a/X/Y");
    }

    #[test]
    fn only_a_literal_query_is_kept() {
        assert_eq!(path_and_query("/a?b={c}#d"), ("/a", "b={c}"));
        assert_eq!(path_and_query("/a{?b,c}"), ("/a", ""));
    }
}
