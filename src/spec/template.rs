//! The variables of a path template, in the notations that specs borrow from their routers.

use toolfold_runtime::tooling::template::{bare_name, path_and_query, variables};

pub(super) struct Variable<'a> {
    /// All that is between the braces.
    pub spelling: &'a str,
    pub name: &'a str,
    /// Whether the notation says that a value has several segments.
    pub spans: bool,
    /// Whether it stands after a `?`.
    pub in_query: bool,
}

pub(super) fn of_path(template: &str) -> Vec<Variable<'_>> {
    let (path, query) = path_and_query(template);
    let in_path = variables(path).map(|spelling| (spelling, false));
    let all = in_path.chain(variables(query).map(|spelling| (spelling, true)));
    all.map(|(spelling, in_query)| {
        let (marked, pattern) = spelling.split_once(['=', ':']).unwrap_or((spelling, ""));
        let name = bare_name(spelling);
        let open_pattern = matches!(pattern, "path" | "**" | ".*" | ".+")
            || pattern.contains("*/")
            || pattern.contains("/*");
        Variable { spelling, name, spans: name != marked || open_pattern, in_query }
    })
    .collect()
}

/// Each start of a path that ends in a variable, and after which the path has a further segment.
pub(super) fn continued_starts(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.trim_end_matches('/').match_indices("}/");
    ends.filter_map(|(at, _)| path.get(..=at))
}
