//! The comments of a map, by the tool or action that they stand above or within.

use std::collections::{HashMap, HashSet};

use super::splice::{Edit, REVIEW};
use super::syntax::{Member, Span, Syntax, Written};
use crate::diagnostic::Location;
use crate::map::{Map, Placement};

/// By tool, or none for on demand, and by action, or none for the tool's own.
#[derive(Default)]
pub struct Comments(HashMap<(Option<String>, Option<String>), Remarks>);

#[derive(Clone, Default)]
pub struct Remarks {
    /// What follows each `# review:`.
    pub reviews: Vec<String>,
    /// Whether there is any other comment.
    pub is_users: bool,
}

impl Comments {
    pub fn of(text: &str) -> Self {
        let Some(syntax) = Syntax::parse(text) else { return Self::default() };
        let (edit, mut comments) = (Edit::new(text, &syntax), Self::default());
        let mut seen: HashSet<Span> = HashSet::new();
        let mut add = |tool: Option<&Member>, action: Option<&Member>| {
            let key = [tool, action].map(|member| member.map(|it| it.key.clone()));
            let remarks = comments.0.entry(key.into()).or_default();
            let spans = action.or(tool).map(|member| edit.comments_on(member)).unwrap_or_default();
            for span in spans.into_iter().filter(|span| seen.insert(span.clone())) {
                match edit.comment_text(&span).strip_prefix(REVIEW) {
                    Some(review) => remarks.reviews.push(review.trim().to_owned()),
                    None => remarks.is_users = true,
                }
            }
        };
        for tool in members(&syntax.root, "tools") {
            members(&tool.value, "actions").for_each(|action| add(Some(tool), Some(action)));
            add(Some(tool), None);
        }
        members(&syntax.root, "on_demand").for_each(|action| add(None, Some(action)));
        comments
    }

    pub fn on_tool(&self, tool: &str) -> Remarks {
        self.0.get(&(Some(tool.into()), None)).cloned().unwrap_or_default()
    }

    pub fn on_action(&self, tool: Option<&str>, action: &str) -> Remarks {
        self.0.get(&(tool.map(Into::into), Some(action.into()))).cloned().unwrap_or_default()
    }
}

impl Map {
    /// What each `# review:` comment says, with its place unless the map was proposed in memory.
    pub fn review_marks(&self) -> Vec<(String, Option<Location>)> {
        let Some(document) = self.origin.document() else {
            let doubt = |it: &Placement| Some(format!("{}: {}", it.endpoint, it.review.as_ref()?));
            return self.placements().filter_map(doubt).map(|remark| (remark, None)).collect();
        };
        let text = &document.text;
        let syntax = Syntax::parse(text);
        let comments = syntax.iter().flat_map(|syntax| syntax.comments(0..text.len()));
        let marks = comments.filter_map(|span| {
            let remark =
                text.get(span.clone())?.trim_start_matches(['#', ' ']).strip_prefix(REVIEW)?;
            let line = Some(text.get(..span.end)?.lines().count());
            let location = Location { line, ..Location::file(&document.name) };
            Some((remark.trim().to_owned(), Some(location)))
        });
        marks.collect()
    }
}

fn members<'a>(mapping: &'a Written, key: &'a str) -> impl Iterator<Item = &'a Member> {
    let section = mapping.members.iter().filter(move |member| member.key == key);
    section.flat_map(|section| &section.value.members)
}
