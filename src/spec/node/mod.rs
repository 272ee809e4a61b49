//! A cursor over a spec that knows where it is, sees through references and forgives wrong types.

mod reference;

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::files::{File, Files};
use crate::diagnostic::{Diagnostic, Location};
use crate::document;
use crate::document::limits::{Limit, MAX_DEPTH};

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub value: &'a Value,
    pub file: &'a File,
    pub files: &'a Files,
    trail: Option<Rc<Trail<'a>>>,
    /// The reference that led here, if it has keys of its own to lay over this node's.
    referrer: Option<Rc<Node<'a>>>,
}

/// The way down from the root of a file, last step first.
struct Trail<'a> {
    step: Step<'a>,
    above: Option<Rc<Trail<'a>>>,
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
    Pointer(String),
}

/// Moving about.
impl<'a> Node<'a> {
    pub(super) fn root(files: &'a Files) -> Self {
        let file = &files.main;
        Self { value: &file.document.root, file, files, trail: None, referrer: None }
    }

    /// The value at a JSON pointer in any file of the same spec.
    fn jump(&self, file: &'a File, pointer: &str) -> Option<Self> {
        let value = file.document.at(pointer)?;
        let top = Self { file, ..Self::root(self.files) };
        Some(top.below(Step::Pointer(pointer.to_owned()), value))
    }

    /// A member, through its reference if it is one. Null counts as absent.
    pub(super) fn get(&self, key: &str) -> Option<Self> {
        let node = self.raw(key)?;
        let node = if node.reference().is_some() { node.followed()? } else { node };
        (!node.value.is_null()).then_some(node)
    }

    /// A member as it is written.
    pub(super) fn raw(&self, key: &str) -> Option<Self> {
        let laid_over = self.referrer.as_ref().filter(|_| key != "$ref");
        laid_over.and_then(|node| node.raw(key)).or_else(|| {
            let (key, value) = document::member(self.value, key)?;
            Some(self.below(Step::Key(key), value))
        })
    }

    /// The place to report a fault in a member: that member, if it is there.
    pub(super) fn at(&self, key: &str) -> Self {
        self.raw(key).unwrap_or_else(|| self.clone())
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|node| !node.value.is_null())
    }

    /// The members of an object as they are written.
    pub(super) fn members(&self) -> Vec<(&'a str, Self)> {
        let own = self.value.as_object().into_iter().flat_map(Map::iter);
        let own = own.map(|(key, value)| (key.as_str(), self.below(Step::Key(key), value)));
        let own = own.take_while(|(key, _)| self.files.spend_on(key));
        let Some(referrer) = &self.referrer else {
            return own.collect();
        };
        let laid_over = referrer.members().into_iter();
        let all = own.chain(laid_over.filter(|(key, _)| *key != "$ref"));
        all.collect::<IndexMap<_, _>>().into_iter().collect()
    }

    /// The keys of [`Self::members`].
    pub(super) fn keys(&self) -> Vec<&'a str> {
        if self.referrer.is_some() {
            return self.members().into_iter().map(|(key, _)| key).collect();
        }
        let own = self.value.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        own.take_while(|key| self.files.spend_on(key)).collect()
    }

    /// The members of the object under `key`, as they are written.
    pub(super) fn entries(&self, key: &str) -> Vec<(&'a str, Self)> {
        let Some(node) = self.get(key) else { return Vec::new() };
        // Some writers cannot tell an empty object from an empty list.
        if !node.is_object() && node.value.as_array().is_none_or(|items| !items.is_empty()) {
            node.mistyped(key, "an object", "it was ignored");
        }
        node.members()
    }

    /// The named things of one kind: under Swagger's key, and under that of `components`.
    pub(super) fn components(&self, swagger: &str, openapi: &str) -> Vec<(&'a str, Self)> {
        let mut named = self.entries(swagger);
        named.extend(self.get("components").iter().flat_map(|it| it.entries(openapi)));
        named
    }

    /// The items of a list as they are written. Anything else is a list of one.
    pub(super) fn items(&self) -> Vec<Self> {
        let Value::Array(items) = self.value else {
            return vec![self.clone()];
        };
        (items.iter().enumerate())
            .map(|(index, item)| self.below(Step::Index(index), item))
            .take_while(|_| self.files.spend(1))
            .collect()
    }

    /// An item of a list, or else a member, as it is written.
    pub(super) fn child(&self, step: &str) -> Option<Self> {
        let Value::Array(items) = self.value else { return self.raw(step) };
        let index = step.parse().ok()?;
        Some(self.below(Step::Index(index), items.get(index)?))
    }

    /// The items of the list under `key`, through their references.
    pub(super) fn list(&self, key: &str) -> Vec<Self> {
        let items = self.get(key).map(|list| list.items()).unwrap_or_default();
        items.iter().filter_map(Self::followed).collect()
    }

    /// This node, with the keys beside a reference to it laid over its own.
    fn under(mut self, referrer: Self) -> Self {
        let has_siblings = referrer.value.as_object().is_some_and(|keys| keys.len() > 1);
        self.referrer = if has_siblings { Some(Rc::new(referrer)) } else { referrer.referrer };
        self
    }

    /// This node as it is written, whatever reference led here.
    pub(super) fn alone(&self) -> Self {
        Self { referrer: None, ..self.clone() }
    }

    fn below(&self, step: Step<'a>, value: &'a Value) -> Self {
        let trail = Some(Rc::new(Trail { step, above: self.trail.clone() }));
        Self { value, trail, referrer: None, ..*self }
    }
}

/// Reading values.
impl<'a> Node<'a> {
    pub(super) fn is_object(&self) -> bool {
        self.value.is_object()
    }

    pub(super) fn as_str(&self) -> Option<&'a str> {
        self.value.as_str()
    }

    /// Any scalar, as it was typed.
    pub(super) fn as_text(&self) -> Option<String> {
        match self.value {
            Value::String(text) => (self.files.spend_on(text)).then(|| text.clone()),
            Value::Number(_) | Value::Bool(_) => self.file.document.spelling(&self.pointer()),
            _ => None,
        }
    }

    /// A boolean, however it is spelled.
    pub(super) fn as_flag(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value {
            return Some(*flag);
        }
        match self.as_text()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.get(key)?.as_text()
    }

    /// As [`Self::text`], where an empty text counts as absent.
    pub(super) fn stated(&self, key: &str) -> Option<String> {
        self.text(key).filter(|text| !text.is_empty())
    }

    /// The `default` of a schema or a server's variable, or else the first of its `enum`.
    pub(super) fn suggested_value(&self) -> Option<String> {
        self.text("default").or_else(|| self.texts("enum").into_iter().next())
    }

    pub(super) fn prose(&self, key: &str) -> String {
        self.text(key).unwrap_or_default()
    }

    pub(super) fn texts(&self, key: &str) -> Vec<String> {
        self.list(key).iter().filter_map(Self::as_text).collect()
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        let node = self.get(key)?;
        let flag = node.as_flag();
        if !node.value.is_boolean() {
            let reading =
                flag.map_or("it was ignored".into(), |flag| format!("it was read as {flag}"));
            node.mistyped(key, "true or false, without quotes", &reading);
        }
        flag
    }

    pub(super) fn is(&self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }
}

/// Saying where.
impl Node<'_> {
    /// The same for every way of reaching one value.
    pub(super) fn identity(&self) -> usize {
        std::ptr::from_ref(self.value).addr()
    }

    pub(super) fn pointer(&self) -> String {
        let upward = std::iter::successors(self.trail.as_deref(), |trail| trail.above.as_deref());
        let steps: Vec<&Step<'_>> = upward.map(|trail| &trail.step).collect();
        let spelled = steps.iter().rev().map(|step| match step {
            Step::Key(key) => document::child("", key),
            Step::Index(index) => format!("/{index}"),
            Step::Pointer(whole) => whole.clone(),
        });
        spelled.take_while(|step| self.files.spend_on(step)).collect()
    }

    pub(super) fn location(&self) -> Location {
        self.file.document.locate(&self.pointer())
    }

    pub(super) fn warn(&self, rule: &'static str, message: impl Into<String>, reading: &str) {
        self.note(Diagnostic::warning(rule, message).remedy(reading));
    }

    pub(super) fn mistyped(&self, key: &str, expected: &str, reading: &str) {
        self.warn("wrong-type", format!("`{key}` should be {expected}"), reading);
    }

    /// Reports a problem here, unless it has a line of its own.
    pub(super) fn note(&self, diagnostic: Diagnostic) {
        let own = (diagnostic.location.clone()).filter(|place| place.line.is_some());
        self.files.report(diagnostic, self.identity(), || own.unwrap_or_else(|| self.location()));
    }

    /// Whether a walk through references may go on at this depth. If not, the spec is refused.
    pub(super) fn may_descend(&self, depth: usize) -> bool {
        if depth > MAX_DEPTH {
            self.note(Limit::Chain.error());
        }
        self.files.spend(1)
    }
}
