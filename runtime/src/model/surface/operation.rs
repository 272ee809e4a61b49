//! Operations: how one HTTP request is made, retried and read.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Argument, Body, Effect, Endpoint, Guard, Lookup, Merge, Place, PriorRead, Requirement, Server,
    is_default,
};

/// One endpoint of the API, with the map's choices applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub endpoint: Endpoint,
    pub effect: Effect,
    /// The effect that the spec's wording suggests for what was locked as a read. The policy goes
    /// by it, and the request is not repeated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suspected: Option<Effect>,
    /// The value of the action's `by` argument that picks this operation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub case: Option<String>,
    /// The spec's `operationId`, which only search reads.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: String,
    /// The opening sentences of the spec's description, as plain text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// Set where the operation does not use the service's server.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<Server>,
    /// Alternatives; each lists the credentials that go together.
    #[serde(default, skip_serializing_if = "is_default")]
    pub security: Vec<Vec<Requirement>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Vec<Argument>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub guards: Vec<Guard>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Option<Body>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lookups: Vec<Lookup>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub merge: Option<Box<Merge>>,
    /// The arguments, or dotted paths into them, that are given as text and sent as base64.
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoded: Vec<String>,
    /// The value of the `Accept` header.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accept: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeats: Repeats,
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: ResultRules,
}

impl Operation {
    /// One that takes nothing and says nothing about itself.
    pub fn new(endpoint: Endpoint, effect: Effect) -> Self {
        Self {
            endpoint,
            effect,
            suspected: None,
            case: None,
            id: None,
            summary: String::new(),
            description: String::new(),
            deprecated: false,
            server: None,
            security: Vec::new(),
            arguments: Vec::new(),
            guards: Vec::new(),
            body: None,
            lookups: Vec::new(),
            merge: None,
            encoded: Vec::new(),
            accept: None,
            repeats: Repeats::default(),
            result: ResultRules::default(),
        }
    }

    /// The arguments that a call must give.
    pub fn demanded(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|it| it.is_demanded())
    }

    /// The arguments that travel in one part of the request.
    pub fn placed(&self, place: Place) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(move |it| it.wire.place == place)
    }

    /// Its body in each media type.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.body.iter().flat_map(Body::with_alternatives)
    }

    /// The reads that a call may make before its own request.
    pub fn prior_reads(&self) -> impl Iterator<Item = &PriorRead> {
        self.lookups.iter().map(|it| &it.read).chain(self.merge.iter().map(|it| &it.read))
    }
}

/// What happens when a write is asked for again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repeats {
    /// Whether the API itself makes a repeat harmless, so that it always goes through.
    #[serde(skip_serializing_if = "is_default")]
    pub convergent: bool,
    /// Set where that was inferred. It then holds only for a call that gives plain values, and
    /// none of these arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub unless: Option<Vec<String>>,
    /// Whether it may only ask something, so that an earlier answer would be stale.
    #[serde(skip_serializing_if = "is_default")]
    pub may_be_question: bool,
    /// Where the API takes an idempotency key, which the server supplies.
    #[serde(skip_serializing_if = "is_default")]
    pub idempotency_key: Option<KeySlot>,
    /// Seconds for which the API knows such a key, if the map says.
    #[serde(skip_serializing_if = "is_default")]
    pub key_window: Option<u64>,
    /// Seconds for which a finished write is remembered, if not the default.
    #[serde(skip_serializing_if = "is_default")]
    pub done_window: Option<u64>,
    /// Seconds for which a write of unknown outcome is remembered, if not the default.
    #[serde(skip_serializing_if = "is_default")]
    pub unknown_window: Option<u64>,
}

/// The part of a request that carries an idempotency key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeySlot {
    pub place: Place,
    pub name: String,
}

/// How a reply is read. What is not set is recognised from the reply itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResultRules {
    /// The map's `result`: jq that makes the action's data of the reply.
    #[serde(skip_serializing_if = "is_default")]
    pub expression: Option<String>,
    /// The fields that come as base64 and are shown as text, as dotted paths.
    #[serde(skip_serializing_if = "is_default")]
    pub decode: Vec<String>,
    /// The fields to keep when a call names none, as dotted paths.
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_bytes: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub paging: Option<Paging>,
    #[serde(skip_serializing_if = "is_default")]
    pub failure: Option<FailureRule>,
    /// The 3xx statuses by which a write says that it succeeded.
    #[serde(skip_serializing_if = "is_default")]
    pub redirects: Vec<u16>,
    /// The headers that the spec declares for a success, in lower case. One that ends in `-` stands
    /// for all that start with it.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<String>,
    /// The elements of an XML reply that are items of a list, even where there is only one.
    #[serde(skip_serializing_if = "is_default")]
    pub xml_lists: Vec<String>,
}

impl ResultRules {
    /// The field that holds the list, if the map says.
    pub fn items(&self) -> Option<&str> {
        self.paging.as_ref()?.items.as_deref()
    }
}

/// How the API pages a list. Fields of the reply are dotted paths.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Paging {
    pub style: PagingStyle,
    /// The parameter, by the API's name, that asks for a later page.
    #[serde(skip_serializing_if = "is_default")]
    pub parameter: Option<String>,
    /// The field that holds the next cursor.
    #[serde(skip_serializing_if = "is_default")]
    pub next: Option<String>,
    /// The field that holds the list.
    #[serde(skip_serializing_if = "is_default")]
    pub items: Option<String>,
    /// The field that holds the size of the whole list.
    #[serde(skip_serializing_if = "is_default")]
    pub total: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PagingStyle {
    #[default]
    Auto,
    None,
    Cursor,
    Page,
    Offset,
}

/// How the API reports a failure inside a successful reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum FailureRule {
    /// It never does, whatever a reply looks like.
    Never,
    When {
        field: String,
        /// The value that means failure; without one, any value but null, false or empty does.
        #[serde(default, skip_serializing_if = "is_default")]
        equals: Option<Value>,
        /// The field that holds the explanation.
        #[serde(default, skip_serializing_if = "is_default")]
        message: Option<String>,
    },
}
