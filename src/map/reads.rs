//! The settings that name another operation to read first.

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolfold_runtime::surface::Endpoint;

use super::actions::ENDPOINT;
use super::format::{Always, ByName, Custom, Flattened, Form, Keys, LITERAL, Required, TEXT, keys};
use super::yaml::Node;

keys! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct PriorRead {
        /// The read, as in `GET /orders/{id}`.
        pub operation: Endpoint as Required(ENDPOINT, "add one, as in `operation: GET /labels`"),
        /// Its inputs beyond those that it shares with the call: each a value, or `$inputs.NAME`.
        pub with: IndexMap<String, Value> as ByName(LITERAL, "each input with its value"),
    }
}

keys! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Lookup {
        pub read: PriorRead as Flattened,
        /// The field of a listed thing that holds its name.
        pub by: String as Always(TEXT, "name".to_owned()),
        /// The field that holds its id.
        pub value: String as Always(TEXT, "id".to_owned()),
    }
}

impl From<Endpoint> for PriorRead {
    fn from(operation: Endpoint) -> Self {
        Self { operation, with: IndexMap::new() }
    }
}

pub(super) const MERGE: Custom<PriorRead> = Custom {
    read: |cursor| match cursor.given()?.value {
        Value::Object(_) => PriorRead::read(cursor),
        _ => ENDPOINT.read(cursor).map(PriorRead::from),
    },
    write: |read| Node::fitted(read.shortest().to_value()),
    schema: || json!({"anyOf": [ENDPOINT.schema(), PriorRead::schema()]}),
};
