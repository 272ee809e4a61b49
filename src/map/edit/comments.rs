//! The comments of a map, by the tool or action that they stand above or within.

use std::collections::{HashMap, HashSet};

use super::splice::{Edit, REVIEW};
use super::syntax::{Member, Span, Syntax, Written};

/// By tool, or none for on demand, and by action, or none for the tool's own.
#[derive(Default)]
pub struct Comments(HashMap<(Option<String>, Option<String>), Said>);

#[derive(Clone, Default)]
pub struct Said {
    /// What follows each `# review:`.
    pub reviews: Vec<String>,
    /// Whether there is any other comment.
    pub is_users: bool,
}

impl Comments {
    pub(super) fn of(text: &str, syntax: &Syntax) -> Self {
        let (edit, mut comments) = (Edit::new(text, syntax), Self::default());
        let mut seen: HashSet<Span> = HashSet::new();
        let mut add = |tool: Option<&Member>, action: Option<&Member>| {
            let key = [tool, action].map(|member| member.map(|it| it.key.clone()));
            let said = comments.0.entry(key.into()).or_default();
            let spans = action.or(tool).map(|member| edit.comments_on(member)).unwrap_or_default();
            for span in spans.into_iter().filter(|span| seen.insert(span.clone())) {
                match edit.said(&span).strip_prefix(REVIEW) {
                    Some(review) => said.reviews.push(review.trim().to_owned()),
                    None => said.is_users = true,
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

    pub fn on_tool(&self, tool: &str) -> Said {
        self.0.get(&(Some(tool.into()), None)).cloned().unwrap_or_default()
    }

    pub fn on_action(&self, tool: Option<&str>, action: &str) -> Said {
        self.0.get(&(tool.map(Into::into), Some(action.into()))).cloned().unwrap_or_default()
    }
}

fn members<'a>(mapping: &'a Written, key: &'a str) -> impl Iterator<Item = &'a Member> {
    let section = mapping.members.iter().filter(move |member| member.key == key);
    section.flat_map(|section| &section.value.members)
}
