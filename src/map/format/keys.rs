//! Mappings with fixed keys.

use serde_json::{Value, json};

use super::cursor::{Cursor, Members};
use super::form::Custom;
use crate::map::yaml::{Entry, Node};

/// A struct whose fields are the keys of a mapping. [`keys!`] implements it.
pub trait Keys: Sized {
    const NAME: &str;

    /// Its form where it is the value of a key.
    const FORM: Custom<Self> = Custom {
        read: Self::read,
        write: |it| Node::fitted(Node::Mapping(it.entries()).to_value()),
        schema: Self::schema,
    };

    /// Takes its keys out of `members`. None if one that it needs is missing or faulty.
    fn take(members: &mut Members) -> Option<Self>;

    /// An entry for each key that is set.
    fn entries(&self) -> Vec<Entry>;

    /// Adds its keys to the JSON Schema of an object.
    fn describe(object: &mut Value);

    /// Gives each key that is unset the value that it has in `other`.
    fn fill(&mut self, other: &Self);

    fn read(cursor: &Cursor) -> Option<Self> {
        cursor.members(Self::take)
    }

    /// Just the value, if only one key is set. That key must be one that is always written.
    fn shortest(&self) -> Node {
        match <[Entry; 1]>::try_from(self.entries()) {
            Ok([only]) => only.value,
            Err(entries) => Node::Mapping(entries),
        }
    }

    fn schema() -> Value {
        let mut object =
            json!({"title": Self::NAME, "type": "object", "additionalProperties": false});
        Self::describe(&mut object);
        object
    }
}

/// Declares a struct and derives [`Keys`] for it or, after `impl`, only derives that.
///
/// What follows `as` is a [`Field`](super::Field), which most often is just a form. Keys are written
/// in the order of the fields, and have their names unless `#[key = "…"]` gives another.
macro_rules! keys {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $(
            $(#[doc = $doc:literal])*
            $(#[key = $key:literal])?
            pub $field:ident: $type:ty as $form:expr,
        )*
    }) => {
        $(#[$meta])* $visibility struct $name { $($(#[doc = $doc])* pub $field: $type,)* }
        keys! { impl $name { $($(#[doc = $doc])* $(#[key = $key])? $field: $type as $form,)* } }
    };
    (impl $name:ident {
        $(
            $(#[doc = $doc:literal])*
            $(#[key = $key:literal])?
            $field:ident: $type:ty as $form:expr,
        )*
    }) => {
        const _: () = {
            use $crate::map::format::{Field, Keys, Members};

            impl Keys for $name {
                const NAME: &str = stringify!($name);

                fn take(members: &mut Members) -> Option<Self> {
                    $(let $field = Field::take(&$form, keys!(@key $field $($key)?), members);)*
                    Some(Self { $($field: $field?,)* })
                }

                fn entries(&self) -> Vec<$crate::map::yaml::Entry> {
                    let mut all = Vec::new();
                    $(all.extend(Field::entries(&$form, keys!(@key $field $($key)?), &self.$field));)*
                    all
                }

                fn describe(object: &mut serde_json::Value) {
                    $(let (key, about) = (keys!(@key $field $($key)?), concat!($($doc),*).trim());
                    Field::<$type>::describe(&$form, key, about, object);)*
                }

                fn fill(&mut self, other: &Self) {
                    $(Field::fill(&$form, &mut self.$field, &other.$field);)*
                }
            }
        };
    };
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
}
pub(crate) use keys;
