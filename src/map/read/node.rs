//! A cursor over a map's tree, which reports what does not fit and carries on.

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::Value;
use toolfold_runtime::tooling::nearest;

use crate::diagnostic::{Diagnostic, Location};
use crate::document::{Document, child};
use crate::map::Origin;

const QUOTE_COMMAS: &str = "inside `{…}` or `[…]` a comma ends a value, so quote text that has one";
/// Room for the keys of an action, which has the most.
const MOST_KEYS: usize = 22;

/// One value of the map. Each accessor reports a value of the wrong kind and returns nothing.
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Arc<Document>,
    problems: &'a RefCell<Vec<Diagnostic>>,
    pointer: String,
    /// The key that leads here; for an item, that of its list.
    pub key: &'a str,
    pub value: &'a Value,
}

impl<'a> Node<'a> {
    pub fn root(document: &'a Arc<Document>, problems: &'a RefCell<Vec<Diagnostic>>) -> Self {
        Self { document, problems, pointer: String::new(), key: "the map", value: &document.root }
    }

    pub fn origin(&self) -> Origin {
        Origin::new(self.document, &self.pointer)
    }

    pub fn report(&self, problem: Diagnostic) {
        self.problems.borrow_mut().push(problem.at(self.origin()));
    }

    pub fn error(&self, rule: &'static str, message: impl Into<String>, remedy: impl Into<String>) {
        self.report(Diagnostic::error(rule, message).remedy(remedy));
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
        let message = format!("`{}` cannot take {found}", self.key);
        self.error("invalid-value", message, format!("write {wanted}"));
        None
    }

    /// The members of a mapping with keys of the user's choosing. An empty value has none.
    pub fn entries(&self, wanted: &str) -> Vec<Self> {
        match self.value {
            Value::Object(members) => {
                (members.iter()).map(|(key, value)| self.descend(key, key, value)).collect()
            }
            Value::Null => Vec::new(),
            Value::Array(items) if items.is_empty() => Vec::new(),
            _ => self.mismatch(wanted).unwrap_or_default(),
        }
    }

    /// The items of a list. A lone value stands for a list of one.
    pub fn items(&self) -> Vec<Self> {
        match self.value {
            Value::Array(items) => (items.iter().enumerate())
                .map(|(index, item)| self.descend(&index.to_string(), self.key, item))
                .collect(),
            Value::Null => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    /// Reads a mapping with fixed keys, then reports those that `read` did not ask for.
    pub fn fields<T>(&self, wanted: &str, read: impl FnOnce(&mut Fields<'a>) -> T) -> T {
        let mut fields =
            Fields { unread: self.entries(wanted), known: Vec::with_capacity(MOST_KEYS) };
        let result = read(&mut fields);
        fields.report_unknown();
        result
    }

    /// A scalar as it was typed, so that `1.10` keeps its zero.
    pub fn text(&self) -> Option<String> {
        match self.value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => self.document.spelling(&self.pointer),
            _ => self.mismatch("text, in quotes if it holds `: ` or starts with `{` or `[`"),
        }
    }

    pub fn texts(&self) -> Vec<String> {
        self.items().iter().filter_map(Self::text).collect()
    }

    /// Any value, where null must be spelled out so that a forgotten value is not taken for one.
    pub fn literal(&self) -> Option<Value> {
        if self.value.is_null() && !self.rest_of_line().contains("null") {
            return self.mismatch("a value, or `null` if that is meant");
        }
        Some(self.value.clone())
    }

    /// A scalar that `parse` accepts.
    pub fn parsed<T>(&self, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let text = match self.value {
            Value::Null | Value::Array(_) | Value::Object(_) => None,
            _ => self.text(),
        };
        (text.and_then(|text| parse(text.trim()))).or_else(|| self.mismatch(wanted))
    }

    pub fn flag(&self) -> Option<bool> {
        self.parsed("`true` or `false`", |word| match &*word.to_lowercase() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    pub fn count(&self) -> Option<usize> {
        self.parsed("a whole number above zero", |digits| {
            let digits = digits.strip_suffix(".0").unwrap_or(digits).replace('_', "");
            digits.parse().ok().filter(|count| *count > 0)
        })
    }

    /// One of a few words, in any case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        self.parsed(&format!("one of: {}", words.join(", ")), |given| {
            let (_, chosen) =
                (choices.iter()).find(|(word, _)| word.eq_ignore_ascii_case(given))?;
            Some(*chosen)
        })
    }

    fn rest_of_line(&self) -> String {
        let Location { line, column, .. } = self.document.locate(&self.pointer);
        let [line, column] = [line, column].map(|number| number.unwrap_or(1).saturating_sub(1));
        self.document.text.lines().nth(line).unwrap_or_default().chars().skip(column).collect()
    }

    fn descend(&self, segment: &str, key: &'a str, value: &'a Value) -> Self {
        Self { pointer: child(&self.pointer, segment), key, value, ..*self }
    }
}

/// A mapping with fixed keys. The keys that are asked for are the valid ones.
pub struct Fields<'a> {
    unread: Vec<Node<'a>>,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// The value of `key`, even an empty one.
    pub fn take(&mut self, key: &'static str) -> Option<Node<'a>> {
        self.known.push(key);
        let index = self.unread.iter().position(|node| node.key == key)?;
        Some(self.unread.remove(index))
    }

    /// The value of `key`, where an empty one counts as absent.
    pub fn get(&mut self, key: &'static str) -> Option<Node<'a>> {
        self.take(key).filter(|node| !node.value.is_null())
    }

    pub fn text(&mut self, key: &'static str) -> Option<String> {
        self.get(key)?.text()
    }

    pub fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.take(key)?.flag()
    }

    /// What `read` makes of each member of the mapping under `key`.
    pub fn each<T, C: FromIterator<T>>(
        &mut self,
        key: &'static str,
        wanted: &str,
        read: impl FnMut(&Node<'a>) -> Option<T>,
    ) -> C {
        let entries = self.get(key).map(|node| node.entries(wanted));
        entries.iter().flatten().filter_map(read).collect()
    }

    /// Whether an unread key looks like a slip for `key`, which is then reported just once.
    pub fn has_slip_for(&self, key: &'static str) -> bool {
        (self.unread.iter()).any(|node| nearest(node.key, [key]).is_some())
    }

    pub fn ignore(&mut self, ignored: impl Fn(&str) -> bool) {
        self.unread.retain(|node| !ignored(node.key));
    }

    fn report_unknown(&self) {
        for node in &self.unread {
            let remedy = match nearest(node.key, &self.known) {
                Some(key) => format!("did you mean `{key}`?"),
                None if node.value.is_null() => QUOTE_COMMAS.into(),
                None => {
                    format!("check its indentation; the keys here are {}", self.known.join(", "))
                }
            };
            node.error("unknown-key", format!("unknown key `{}`", node.key), remedy);
        }
    }
}

/// The text of an entry such as `write_orders: changing an order`.
pub fn explanation(node: &Node) -> Option<String> {
    if node.value.is_null() {
        let message = format!("`{}` has no text after it", node.key);
        node.error("invalid-value", message, format!("add some; {QUOTE_COMMAS}"));
        return None;
    }
    node.text()
}
