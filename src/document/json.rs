//! Reads JSON at full speed, and finds places in it only when asked.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::limits::{Limit, MAX_DEPTH, MAX_VALUES, MAX_WARNINGS};
use super::marks::Mark;
use super::{Problem, Tree, child};
use crate::diagnostic::Diagnostic;

pub(super) fn parse(text: &str) -> Result<Tree, Problem> {
    let mut builder = Builder::default();
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed = (builder.deserialize(&mut parser)).and_then(|root| parser.end().map(|()| root));
    let root = parsed.map_err(|error| {
        let diagnostic = (builder.exceeded).map_or_else(|| syntax_error(&error), Limit::error);
        Problem::new(offset_of(text, &error), diagnostic)
    })?;
    let start = text.len() - text.trim_start().len();
    let marks = Mark::unscanned(start, start..text.len());
    let warnings = builder.duplicates.iter().map(|(pointer, key)| {
        let (Ok(mark) | Err(mark)) = marks.find(text, &child(pointer, key));
        Problem::duplicate_key(mark.start, key)
    });
    Ok(Tree { root, warnings: warnings.collect(), marks })
}

fn syntax_error(error: &serde_json::Error) -> Diagnostic {
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    Diagnostic::error("syntax", format!("this is not valid JSON: {reason}"))
        .remedy("look for a missing comma, quote or bracket here or just before")
}

fn offset_of(text: &str, error: &serde_json::Error) -> usize {
    let earlier = (text.split_inclusive('\n')).take(error.line().saturating_sub(1));
    earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1)
}

/// Builds a [`Value`] as its own visitor would, but minds limits and duplicate keys.
#[derive(Default)]
struct Builder {
    depth: usize,
    values: usize,
    exceeded: Option<Limit>,
    /// The pointer to an object, which grows from its end as parsing unwinds, and the key.
    duplicates: Vec<(String, String)>,
    /// The members of the objects that are still open, so that each is allocated once.
    members: Vec<(String, Value)>,
}

impl Builder {
    fn within<E: de::Error>(&mut self, amount: usize, most: usize, limit: Limit) -> Result<(), E> {
        if amount > most {
            self.exceeded = Some(limit);
            return Err(E::custom("past a limit"));
        }
        Ok(())
    }

    fn prefix_duplicates(&mut self, since: usize, key: impl fmt::Display) {
        for (pointer, _) in self.duplicates.iter_mut().skip(since) {
            pointer.insert_str(0, &child("", &key.to_string()));
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        self.values += 1;
        self.within(self.values, MAX_VALUES, Limit::Values)?;
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        self.depth += 1;
        self.within(self.depth, MAX_DEPTH, Limit::Depth)?;
        let mut items = Vec::new();
        let mut since = self.duplicates.len();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            self.prefix_duplicates(since, items.len());
            since = self.duplicates.len();
            items.push(item);
        }
        self.depth -= 1;
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        self.depth += 1;
        self.within(self.depth, MAX_DEPTH, Limit::Depth)?;
        let first = self.members.len();
        while let Some(key) = access.next_key::<String>()? {
            let since = self.duplicates.len();
            let value = access.next_value_seed(&mut *self)?;
            self.prefix_duplicates(since, &key);
            self.members.push((key, value));
        }
        let mut members = Map::with_capacity(self.members.len() - first);
        for (key, value) in self.members.drain(first..) {
            match members.entry(key) {
                Entry::Vacant(place) => _ = place.insert(value),
                Entry::Occupied(mut first) => {
                    let is_told = self.duplicates.len() < MAX_WARNINGS;
                    self.duplicates.extend(is_told.then(|| (String::new(), first.key().clone())));
                    first.insert(value);
                }
            }
        }
        self.depth -= 1;
        Ok(Value::Object(members))
    }
}
