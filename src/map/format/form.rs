//! The forms that a value may have.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::cursor::Cursor;
use crate::map::yaml::{Entry, Node};

/// How one kind of value is spelled in a map.
pub trait Form {
    type Value;

    /// Accepts what people type for such a value, and reports anything else.
    fn read(&self, cursor: &Cursor) -> Option<Self::Value>;

    fn write(&self, value: &Self::Value) -> Node;

    fn schema(&self) -> Value;
}

/// A form that is given as its three functions.
pub struct Custom<T> {
    pub read: fn(&Cursor) -> Option<T>,
    pub write: fn(&T) -> Node,
    pub schema: fn() -> Value,
}

impl<T> Form for Custom<T> {
    type Value = T;

    fn read(&self, cursor: &Cursor) -> Option<T> {
        (self.read)(cursor)
    }

    fn write(&self, value: &T) -> Node {
        (self.write)(value)
    }

    fn schema(&self) -> Value {
        (self.schema)()
    }
}

pub const TEXT: Custom<String> = Custom {
    read: |cursor| cursor.given()?.text(),
    write: |text| Node::Inline(json!(text)),
    schema: || json!({"type": "string"}),
};

pub const FLAG: Custom<bool> = Custom {
    read: |cursor| {
        cursor.parsed("`true` or `false`", |word| match &*word.to_lowercase() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    },
    write: |flag| Node::Inline(json!(flag)),
    schema: || json!({"type": "boolean"}),
};

pub const COUNT: Custom<usize> = Custom {
    read: |cursor| {
        cursor.parsed("a whole number above zero", |digits| {
            let digits = digits.strip_suffix(".0").unwrap_or(digits).replace('_', "");
            digits.parse().ok().filter(|count| *count > 0)
        })
    },
    write: |count| Node::Inline(json!(count)),
    schema: || json!({"type": "integer", "minimum": 1}),
};

/// Any value. Null must be spelled out, so that a forgotten value is not taken for one.
pub const LITERAL: Custom<Value> = Custom {
    read: |cursor| {
        if cursor.value.is_null() && !cursor.rest_of_line().contains("null") {
            return cursor.mismatch("a value, or `null` if that is meant");
        }
        Some(cursor.value.clone())
    },
    write: |value| Node::fitted(value.clone()),
    schema: || json!({}),
};

/// One of these variants of an enum, by its serialized name in any case.
pub struct Choice<T: 'static>(pub &'static [T]);

impl<T: Serialize + Copy> Form for Choice<T> {
    type Value = T;

    fn read(&self, cursor: &Cursor) -> Option<T> {
        let word = |choice: &T| json!(choice).as_str().unwrap_or_default().to_owned();
        let words: Vec<String> = self.0.iter().map(word).collect();
        cursor.parsed(&format!("one of: {}", words.join(", ")), |given| {
            self.0.iter().copied().find(|choice| word(choice).eq_ignore_ascii_case(given))
        })
    }

    fn write(&self, choice: &T) -> Node {
        Node::Inline(json!(choice))
    }

    fn schema(&self) -> Value {
        json!({"enum": self.0})
    }
}

/// A list, or a lone value that stands for a list of one.
pub struct List<F>(pub F);

impl<F: Form> Form for List<F> {
    type Value = Vec<F::Value>;

    fn read(&self, cursor: &Cursor) -> Option<Self::Value> {
        let read = |item: &Cursor| match item.value {
            Value::Null => item.mismatch("something in each item of the list"),
            _ => self.0.read(item),
        };
        Some(cursor.items().iter().filter_map(read).collect())
    }

    fn write(&self, items: &Self::Value) -> Node {
        Node::fitted(items.iter().map(|item| self.0.write(item).to_value()).collect())
    }

    fn schema(&self) -> Value {
        json!({"type": "array", "items": self.0.schema()})
    }
}

/// A mapping with keys of the user's choosing, and how to ask for one.
pub struct ByName<F>(pub F, pub &'static str);

impl<F: Form> Form for ByName<F> {
    type Value = IndexMap<String, F::Value>;

    fn read(&self, cursor: &Cursor) -> Option<Self::Value> {
        let read = |entry: &Cursor| Some((entry.key.to_owned(), self.0.read(entry)?));
        Some(cursor.entries(self.1).iter().filter_map(read).collect())
    }

    fn write(&self, values: &Self::Value) -> Node {
        let entries = values.iter().map(|(key, value)| Entry::new(key, self.0.write(value)));
        Node::Mapping(entries.collect())
    }

    fn schema(&self) -> Value {
        json!({"type": "object", "additionalProperties": self.0.schema()})
    }
}
