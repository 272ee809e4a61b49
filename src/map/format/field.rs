//! How a field of a struct stands in its mapping.

use serde_json::{Value, json};

use super::cursor::{Cursor, Members};
use super::form::Form;
use super::keys::Keys;
use super::origin::Origin;
use crate::map::yaml::Entry;

/// One field's share of each method of [`Keys`].
pub trait Field<T> {
    fn take(&self, key: &'static str, members: &mut Members) -> Option<T>;

    fn entries(&self, _key: &str, _value: &T) -> Vec<Entry> {
        Vec::new()
    }

    fn describe(&self, _key: &str, _about: &str, _object: &mut Value) {}

    fn fill(&self, _value: &mut T, _other: &T) {}
}

/// The type of a key that may be left out: `V` itself, unset at its default, or an `Option` of it.
pub trait Optional<V>: From<V> + Default + PartialEq + Clone {
    fn given(&self) -> Option<&V>;
}

impl<V: Default + PartialEq + Clone> Optional<V> for V {
    fn given(&self) -> Option<&V> {
        (*self != V::default()).then_some(self)
    }
}

impl<V: PartialEq + Clone> Optional<V> for Option<V> {
    fn given(&self) -> Option<&V> {
        self.as_ref()
    }
}

/// A form alone makes a key that may be left out.
impl<F: Form, T: Optional<F::Value>> Field<T> for F {
    fn take(&self, key: &'static str, members: &mut Members) -> Option<T> {
        let read = members.take(key).and_then(|cursor| self.read(&cursor));
        Some(read.map(T::from).unwrap_or_default())
    }

    fn entries(&self, key: &str, value: &T) -> Vec<Entry> {
        Vec::from_iter(value.given().map(|value| Entry::new(key, self.write(value))))
    }

    fn describe(&self, key: &str, about: &str, object: &mut Value) {
        add_property(object, key, about, self.schema());
    }

    fn fill(&self, value: &mut T, other: &T) {
        if value.given().is_none() {
            value.clone_from(other);
        }
    }
}

/// A key that must have a value, with the remedy for one that has none.
pub struct Required<F>(pub F, pub &'static str);

impl<F: Form> Field<F::Value> for Required<F> {
    fn take(&self, key: &'static str, members: &mut Members) -> Option<F::Value> {
        let given = members.take(key).filter(|cursor| !cursor.is_empty());
        if given.is_none() && !members.explain_lack_of(key) {
            let message = format!("{} has no {key}", members.owner.subject());
            members.owner.error("missing-key", message, self.1);
        }
        self.0.read(&given?)
    }

    fn entries(&self, key: &str, value: &F::Value) -> Vec<Entry> {
        vec![Entry::new(key, self.0.write(value))]
    }

    fn describe(&self, key: &str, about: &str, object: &mut Value) {
        add_property(object, key, about, self.0.schema());
        let others = object["required"].as_array().into_iter().flatten().cloned();
        object["required"] = others.chain([json!(key)]).collect();
    }
}

/// A key with a default, which is written even if it has that value.
pub struct Always<F: Form>(pub F, pub F::Value);

impl<F: Form<Value: Clone>> Field<F::Value> for Always<F> {
    fn take(&self, key: &'static str, members: &mut Members) -> Option<F::Value> {
        let read = members.take(key).and_then(|cursor| self.0.read(cursor.given()?));
        Some(read.unwrap_or_else(|| self.1.clone()))
    }

    fn entries(&self, key: &str, value: &F::Value) -> Vec<Entry> {
        vec![Entry::new(key, self.0.write(value))]
    }

    fn describe(&self, key: &str, about: &str, object: &mut Value) {
        add_property(object, key, about, self.0.schema());
        object["properties"][key]["default"] = self.0.write(&self.1).to_value();
    }
}

/// A struct whose keys stand among those of its owner.
pub struct Flattened;

impl<T: Keys> Field<T> for Flattened {
    fn take(&self, _: &'static str, members: &mut Members) -> Option<T> {
        T::take(members)
    }

    fn entries(&self, _: &str, value: &T) -> Vec<Entry> {
        value.entries()
    }

    fn describe(&self, _: &str, _: &str, object: &mut Value) {
        T::describe(object);
    }
}

/// A field that is no key, but follows from where the mapping stands.
pub struct Implied<T>(pub fn(&Cursor) -> Option<T>);

pub const ORIGIN: Implied<Origin> = Implied(|cursor| Some(cursor.origin()));

impl<T> Field<T> for Implied<T> {
    fn take(&self, _: &'static str, members: &mut Members) -> Option<T> {
        self.0(members.owner)
    }
}

fn add_property(object: &mut Value, key: &str, about: &str, mut schema: Value) {
    schema["description"] = about.into();
    object["properties"][key] = schema;
}
