//! Edits to YAML text, each in the style of its surroundings. No comment of the user's is lost.

use std::collections::HashSet;

use serde_json::Value;

use super::syntax::{Kind, Member, Span, Syntax, Written};
use crate::map::yaml::{self, Context, Entry, Node};

pub const REVIEW: &str = "review:";

pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// A member in its surroundings.
pub struct Slot<'a> {
    pub member: &'a Member,
    parent: &'a Written,
    /// An offset in the line above which its comments go, as brackets have no room for them.
    comments_at: usize,
}

impl<'a> Slot<'a> {
    pub fn new(parent: &'a Written, member: &'a Member, outer: Option<&Slot>) -> Self {
        let comments_at = match parent.is_flow {
            true => outer.map_or(parent.span.start, |outer| outer.comments_at),
            false => member.head.start,
        };
        Self { member, parent, comments_at }
    }
}

/// Replacements of parts of a text. Where two overlap, the text of both goes.
pub struct Edit<'a> {
    text: &'a str,
    syntax: &'a Syntax,
    /// JSON stays JSON: in quotes, and without comments.
    is_json: bool,
    splices: Vec<(Span, String)>,
}

impl<'a> Edit<'a> {
    pub fn new(text: &'a str, syntax: &'a Syntax) -> Self {
        Self { text, syntax, is_json: is_json(text), splices: Vec::new() }
    }

    pub fn finish(mut self) -> Option<String> {
        self.splices.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut edited, mut copied, ending) = (String::new(), 0, line_ending(self.text));
        for (span, replacement) in &self.splices {
            edited += self.text.get(copied..span.start.max(copied))?;
            edited += &replacement.replace('\n', ending);
            copied = span.end.max(copied);
        }
        Some(edited + self.text.get(copied..)?)
    }

    /// Runs `edits`, and takes them back if they give up.
    pub fn attempt(&mut self, edits: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let before = self.splices.len();
        edits(self).or_else(|| {
            self.splices.truncate(before);
            None
        })
    }

    /// Another edit, which writes out each alias whose anchor this one touches, if there are any.
    pub fn detach_aliases(&self, root: &Value) -> Option<Self> {
        let mut detaching = Self { splices: Vec::new(), ..*self };
        for alias in &self.syntax.aliases {
            let (anchor, pointer) = &alias.anchor;
            let reach = self.line_start(anchor.start)..=self.line_end(anchor.end);
            let touches = |span: &Span| span.start <= *reach.end() && span.end > *reach.start();
            if self.splices.iter().any(|(span, _)| touches(span)) {
                detaching.splice(alias.span.clone(), yaml::flow(root.pointer(pointer)?));
            }
        }
        (!detaching.splices.is_empty()).then_some(detaching)
    }

    /// Puts comments above a member.
    pub fn note(&mut self, slot: &Slot, notes: impl IntoIterator<Item = impl AsRef<str>>) {
        let start = self.line_start(slot.comments_at);
        let lead = self.slice(start..slot.comments_at);
        let indent = lead.len() - lead.trim_start().len();
        let lines: String =
            (notes.into_iter()).map(|note| yaml::comment(note.as_ref(), indent)).collect();
        if !self.is_json && !lines.is_empty() {
            self.splice(start..start, lines);
        }
    }

    pub fn rename(&mut self, slot: &Slot, key: &str) {
        self.splice(slot.member.head.clone(), self.key(slot, key));
    }

    pub fn replace(&mut self, slot: &Slot, new: &Node) {
        let Member { head, value, .. } = slot.member;
        if let (Kind::Word, Node::Inline(new)) = (value.kind, new) {
            let was_quoted = self.slice(value.span.clone()).starts_with(['"', '\'']);
            let spelled = match new {
                Value::String(text) if was_quoted => yaml::quoted(text),
                Value::String(text) if !slot.parent.is_flow => yaml::scalar(text, Context::Block),
                other => self.flow(other),
            };
            return self.splice(value.span.clone(), spelled);
        }
        let is_item = slot.parent.kind == Kind::List;
        let (column, end) = (self.column(head.start), self.line_end(value.span.end));
        let (span, replacement) = if slot.parent.is_flow {
            let colon = if is_item { "" } else { ": " };
            (head.end..value.span.end, format!("{colon}{}", self.flow(&new.to_value())))
        } else if is_item {
            (head.start..end, yaml::list_item(new, column).trim_start().to_owned())
        } else {
            (head.end..end, format!(":{}", yaml::after_key(new, column, head.len())))
        };
        self.note(slot, self.comments_in(span.clone()));
        self.splice(span, replacement);
    }

    /// Adds an entry after a member, or before one that is the first.
    pub fn insert(&mut self, slot: &Slot, after: bool, entry: &Entry) -> Option<()> {
        let Span { start, end } = slot.member.span();
        let column = self.column(start);
        if slot.parent.is_flow {
            let gap =
                if self.opens_line(start) { format!(",\n{:column$}", "") } else { ", ".into() };
            let spelled =
                format!("{}: {}", self.key(slot, &entry.key), self.flow(&entry.value.to_value()));
            self.note(slot, entry.all_comments());
            match after {
                true => self.splice(end..end, gap + &spelled),
                false => self.splice(start..start, spelled + &gap),
            }
            return Some(());
        }
        let top = || self.comments_above(start).last().map_or(start, |it| it.start);
        let at = match (after, self.opens_line(start)) {
            (true, _) => self.line_end(end),
            (false, true) => self.line_start(top()),
            (false, false) => return None,
        };
        self.splice(at..at, yaml::block(std::slice::from_ref(entry), column));
        Some(())
    }

    /// Removes members, each with the comments that the writer gives it, unless none would be left.
    pub fn remove(&mut self, parent: &Written, gone: Vec<(Slot, &[String])>) -> Option<()> {
        let starts: HashSet<usize> = gone.iter().map(|(slot, _)| slot.member.head.start).collect();
        let last_kept = (parent.members.iter()).rfind(|it| !starts.contains(&it.head.start))?;
        for (slot, standard) in gone {
            let Span { start, end } = slot.member.span();
            if !parent.is_flow && self.opens_line(start) {
                self.remove_lines(&slot, standard);
                continue;
            }
            // It takes along the comma after it or, at the end, the one before.
            let index = parent.members.partition_point(|it| it.head.start < start);
            let span = match start < last_kept.head.start {
                true => start..parent.members.get(index + 1)?.head.start,
                false => parent.members.get(index.checked_sub(1)?)?.span().end..end,
            };
            self.note(&slot, self.comments_in(span.clone()));
            self.splice(span, String::new());
        }
        Some(())
    }

    fn remove_lines(&mut self, slot: &Slot, standard: &[String]) {
        let Span { start, end } = slot.member.span();
        let lines = self.line_start(start)..self.line_end(end);
        let is_users =
            |text: &str| !text.starts_with(REVIEW) && !standard.iter().any(|it| it == text);

        let (mut top, mut had_comments) = (lines.start, false);
        for comment in self.comments_above(start) {
            top = self.line_start(comment.start);
            match is_users(self.comment_text(&comment)) {
                true => had_comments = true,
                false => self.splice(top..self.line_end(comment.end), String::new()),
            }
        }
        let within = self.comments_in(lines.clone()).into_iter();
        let mut kept: Vec<String> = within.filter(|it| is_users(it)).map(str::to_owned).collect();
        if had_comments || !kept.is_empty() {
            let name = if slot.member.key.is_empty() { "an operation" } else { &slot.member.key };
            kept.push(format!("{REVIEW} {name} was here, and the comment above may be about it"));
        } else if self.is_blank(top.saturating_sub(1)) && self.is_blank(lines.end) {
            self.splice(self.line_start(top.saturating_sub(1))..top, String::new());
        }
        self.note(slot, kept);
        self.splice(lines, String::new());
    }

    /// The comments right above a member and on its lines, in order.
    pub fn comments_on(&self, member: &Member) -> Vec<Span> {
        let Span { start, end } = member.span();
        let within = self.syntax.comments(start..self.line_end(end)).iter().cloned();
        self.comments_above(start).into_iter().rev().chain(within).collect()
    }

    /// The comments on the lines right above `offset`, the nearest first.
    fn comments_above(&self, offset: usize) -> Vec<Span> {
        let above = |offset: usize| {
            let end = self.line_start(offset);
            let line = self.line_start(end.checked_sub(1)?)..end;
            (self.syntax.comments(line).first()).filter(|it| self.opens_line(it.start)).cloned()
        };
        std::iter::successors(above(offset), |comment| above(comment.start)).collect()
    }

    fn comments_in(&self, span: Span) -> Vec<&'a str> {
        self.syntax.comments(span).iter().map(|comment| self.comment_text(comment)).collect()
    }

    pub fn comment_text(&self, comment: &Span) -> &'a str {
        self.slice(comment.start + 1..comment.end).trim()
    }

    fn key(&self, slot: &Slot, key: &str) -> String {
        match (self.is_json, slot.parent.is_flow) {
            (true, _) => yaml::quoted(key),
            (false, true) => yaml::scalar(key, Context::Flow),
            (false, false) => yaml::scalar(key, Context::Key),
        }
    }

    fn flow(&self, value: &Value) -> String {
        if self.is_json { value.to_string() } else { yaml::flow(value) }
    }

    fn splice(&mut self, span: Span, replacement: String) {
        self.splices.push((span, replacement));
    }

    fn slice(&self, span: Span) -> &'a str {
        self.text.get(span).unwrap_or_default()
    }

    fn line_start(&self, offset: usize) -> usize {
        self.slice(0..offset).rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// Just past the end of the line.
    fn line_end(&self, offset: usize) -> usize {
        let end = self.text.len();
        self.slice(offset..end).find('\n').map_or(end, |newline| offset + newline + 1)
    }

    fn column(&self, offset: usize) -> usize {
        offset - self.line_start(offset)
    }

    fn opens_line(&self, offset: usize) -> bool {
        self.slice(self.line_start(offset)..offset).trim().is_empty()
    }

    fn is_blank(&self, offset: usize) -> bool {
        self.slice(self.line_start(offset)..self.line_end(offset)).trim().is_empty()
    }
}
