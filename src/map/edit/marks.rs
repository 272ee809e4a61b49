//! The `# review:` comments that a map still has.

use super::splice::REVIEW;
use super::syntax::Syntax;
use crate::diagnostic::Location;
use crate::map::{Map, Placement};

impl Map {
    /// What each mark says, with its place unless the map was proposed in memory.
    pub fn review_marks(&self) -> Vec<(String, Option<Location>)> {
        let Some(document) = self.origin.document() else {
            let doubt = |it: &Placement| Some(format!("{}: {}", it.endpoint, it.review.as_ref()?));
            return self.placements().filter_map(doubt).map(|said| (said, None)).collect();
        };
        let text = &document.text;
        let syntax = Syntax::parse(text);
        let comments = syntax.iter().flat_map(|syntax| syntax.comments(0..text.len()));
        let marks = comments.filter_map(|span| {
            let said =
                text.get(span.clone())?.trim_start_matches(['#', ' ']).strip_prefix(REVIEW)?;
            let line = Some(text.get(..span.end)?.lines().count());
            Some((
                said.trim().to_owned(),
                Some(Location { line, ..Location::file(&document.name) }),
            ))
        });
        marks.collect()
    }
}
