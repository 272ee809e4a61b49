//! The named schemas that arguments refer to, each parsed when it is first needed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::surface::{Definitions, reference};

type Unparsed = BTreeMap<String, (&'static RawValue, OnceLock<Option<Box<Value>>>)>;

pub(crate) struct Schemas {
    parsed: Definitions,
    json: &'static str,
    unparsed: OnceLock<Unparsed>,
}

impl From<Definitions> for Schemas {
    fn from(parsed: Definitions) -> Self {
        Self { parsed, ..Self::lazy("{}") }
    }
}

impl Schemas {
    pub fn lazy(json: &'static str) -> Self {
        Self { parsed: Definitions::new(), json, unparsed: OnceLock::new() }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.parsed.get(name).or_else(|| {
            let (raw, parsed) = self.unparsed.get_or_init(|| split(self.json)).get(name)?;
            (parsed.get_or_init(|| serde_json::from_str(raw.get()).ok())).as_deref()
        })
    }

    /// The schema that `schema` refers to, if it is a reference.
    pub fn referent(&self, schema: &Value) -> Option<&Value> {
        self.get(reference(schema)?)
    }
}

fn split(json: &'static str) -> Unparsed {
    let raw: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_else(|error| {
        tracing::error!("the generated schemas are damaged, so calls go unchecked: {error}");
        BTreeMap::new()
    });
    (raw.into_iter()).map(|(name, raw)| (name, (raw, OnceLock::new()))).collect()
}
