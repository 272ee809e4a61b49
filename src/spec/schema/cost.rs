//! Finds definitions that are small to store and ruinous to validate against.
//!
//! A reference under `properties` costs nothing until a value goes that deep. One under `allOf`
//! or `anyOf` is applied to the same value, so forty that each name the next twice never finish.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::index_in;
use crate::document::limits::{Limit, MAX_DEPTH};

/// Schemas that one definition may apply to one value.
const MAX_APPLIED: usize = 100_000;

/// The first definition that passes a limit.
pub(super) fn excess(definitions: &BTreeMap<usize, Value>) -> Option<(usize, Limit)> {
    let mut costs = Costs { definitions, known: HashMap::new() };
    (definitions.keys()).find_map(|index| Some((*index, costs.of_definition(*index, 0).err()?)))
}

struct Costs<'a> {
    definitions: &'a BTreeMap<usize, Value>,
    known: HashMap<usize, usize>,
}

impl Costs<'_> {
    fn of_definition(&mut self, index: usize, depth: usize) -> Result<usize, Limit> {
        if let Some(cost) = self.known.get(&index) {
            return Ok(*cost);
        }
        // The validator stops where a definition comes back to itself.
        self.known.insert(index, 0);
        let schema = self.definitions.get(&index).unwrap_or(&Value::Null);
        let cost = self.of_schema(schema, depth)?;
        self.known.insert(index, cost);
        Ok(cost)
    }

    fn of_schema(&mut self, schema: &Value, depth: usize) -> Result<usize, Limit> {
        if depth > MAX_DEPTH {
            return Err(Limit::Chain);
        }
        let listed = ["allOf", "anyOf"].into_iter().filter_map(|key| schema.get(key)?.as_array());
        let single = ["not", "if", "then", "else"].into_iter().filter_map(|key| schema.get(key));
        let mut cost = match schema.get("$ref").and_then(index_in) {
            Some(index) => self.of_definition(index, depth + 1)?,
            None => 1,
        };
        for part in listed.flatten().chain(single) {
            cost += self.of_schema(part, depth + 1)?;
            if cost > MAX_APPLIED {
                return Err(Limit::Expansion);
            }
        }
        Ok(cost)
    }
}
