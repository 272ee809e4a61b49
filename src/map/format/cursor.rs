//! A cursor over a map's tree, which reports what does not fit and carries on.

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::Value;

use super::origin::Origin;
use crate::diagnostic::{Diagnostic, Location};
use crate::document::{Document, child};
use crate::text::prose::nearest;

pub const QUOTE_COMMAS: &str =
    "inside `{…}` or `[…]` a comma ends a value, so quote text that has one";

/// One value of the map. Each accessor reports a value of the wrong kind and returns nothing.
#[derive(Clone)]
pub struct Cursor<'a> {
    document: &'a Arc<Document>,
    problems: &'a RefCell<Vec<Diagnostic>>,
    pointer: String,
    /// The key that leads here; for an item, that of its list.
    pub key: &'a str,
    pub value: &'a Value,
}

impl<'a> Cursor<'a> {
    pub fn root(document: &'a Arc<Document>, problems: &'a RefCell<Vec<Diagnostic>>) -> Self {
        Self { document, problems, pointer: String::new(), key: "", value: &document.root }
    }

    pub fn origin(&self) -> Origin {
        Origin::new(self.document, &self.pointer)
    }

    /// What a message calls this value.
    pub fn subject(&self) -> String {
        if self.pointer.is_empty() { "the map".into() } else { format!("`{}`", self.key) }
    }

    pub fn error(&self, rule: &'static str, message: impl Into<String>, remedy: impl Into<String>) {
        let error = Diagnostic::error(rule, message).at(&self.origin()).remedy(remedy);
        self.problems.borrow_mut().push(error);
    }

    /// Reports that this value is not what is `wanted`.
    pub fn mismatch<T>(&self, wanted: &str) -> Option<T> {
        let found = match self.value {
            Value::Null => "no value".into(),
            Value::Array(_) => "a list".into(),
            Value::Object(_) => "keys and values".into(),
            Value::String(text) => format!("`{text}`"),
            scalar => format!("`{scalar}`"),
        };
        let message = format!("{} cannot take {found}", self.subject());
        self.error("invalid-value", message, format!("write {wanted}"));
        None
    }

    /// None, without complaint, for a key that has nothing after it.
    pub fn given(&self) -> Option<&Self> {
        (!self.value.is_null()).then_some(self)
    }

    pub fn is_empty(&self) -> bool {
        match self.value {
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            scalar => scalar.is_null(),
        }
    }

    /// The value under a key, for a complaint about how it goes with others.
    pub fn get(&self, key: &'a str) -> Option<Self> {
        Some(self.descend(key, key, self.value.get(key)?))
    }

    /// The members of a mapping with keys of the user's choosing. An empty value has none.
    pub fn entries(&self, wanted: &str) -> Vec<Self> {
        if !self.is_mapping() {
            self.mismatch::<()>(wanted);
        }
        self.children()
    }

    /// The items of a list. A lone value stands for a list of one.
    pub fn items(&self) -> Vec<Self> {
        match self.value {
            Value::Array(items) => (items.iter().enumerate())
                .map(|(index, item)| self.descend(&index.to_string(), self.key, item))
                .collect(),
            _ => Vec::from_iter(self.given().cloned()),
        }
    }

    /// Reads a mapping with fixed keys, then reports those that `read` did not ask for.
    pub fn members<T>(&self, read: impl FnOnce(&mut Members) -> Option<T>) -> Option<T> {
        let mut members = Members { owner: self, unread: self.children(), known: Vec::new() };
        let result = read(&mut members);
        let known = || members.known.join(", ");
        for unknown in &members.unread {
            let remedy = match nearest(unknown.key, &members.known) {
                Some(key) => format!("did you mean `{key}`?"),
                None if unknown.value.is_null() => QUOTE_COMMAS.into(),
                None => format!("check its indentation; the keys here are {}", known()),
            };
            unknown.error("unknown-key", format!("unknown key `{}`", unknown.key), remedy);
        }
        if !self.is_mapping() {
            return self.mismatch(&format!("`key: value` beneath it; the keys are {}", known()));
        }
        result
    }

    /// A scalar as it was typed, so that `1.10` keeps its zero.
    pub fn text(&self) -> Option<String> {
        let wanted = "text, in quotes if it holds `: ` or starts with `{` or `[`";
        self.scalar().or_else(|| self.mismatch(wanted))
    }

    /// A scalar that `parse` accepts.
    pub fn parsed<T>(&self, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        self.scalar().and_then(|text| parse(text.trim())).or_else(|| self.mismatch(wanted))
    }

    pub fn rest_of_line(&self) -> String {
        let Location { line, column, .. } = self.document.locate(&self.pointer);
        let [line, column] = [line, column].map(|number| number.unwrap_or(1).saturating_sub(1));
        self.document.text.lines().nth(line).unwrap_or_default().chars().skip(column).collect()
    }

    fn scalar(&self) -> Option<String> {
        self.value.as_str().map(str::to_owned).or_else(|| self.document.spelling(&self.pointer))
    }

    fn is_mapping(&self) -> bool {
        self.value.is_object() || self.is_empty()
    }

    pub fn children(&self) -> Vec<Self> {
        let members = self.value.as_object().into_iter().flatten();
        members.map(|(key, value)| self.descend(key, key, value)).collect()
    }

    fn descend(&self, segment: &str, key: &'a str, value: &'a Value) -> Self {
        Self { pointer: child(&self.pointer, segment), key, value, ..*self }
    }
}

/// A mapping with fixed keys. The keys that are asked for are the valid ones.
pub struct Members<'a> {
    pub owner: &'a Cursor<'a>,
    pub unread: Vec<Cursor<'a>>,
    known: Vec<&'static str>,
}

impl<'a> Members<'a> {
    pub fn take(&mut self, key: &'static str) -> Option<Cursor<'a>> {
        self.known.push(key);
        let index = self.unread.iter().position(|member| member.key == key)?;
        Some(self.unread.remove(index))
    }

    /// Whether `key` is missing through another fault, such as a typo, that has its own message.
    pub fn explain_lack_of(&self, key: &'static str) -> bool {
        !self.owner.is_mapping() || self.unread.iter().any(|it| nearest(it.key, [key]).is_some())
    }
}
