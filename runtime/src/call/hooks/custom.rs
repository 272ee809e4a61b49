//! Hand-written tools, which join the catalog as actions like any other.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::Context;
use crate::common::media;
use crate::model::catalog::Catalog;
use crate::model::surface::{
    Action, Argument, Body, Builtin, Endpoint, FIELDS, Hints, Listing, Operation, Place,
    REPEAT_TOKEN, Repeats, Wire,
};
use crate::{Effect, Failure, Request};

pub(super) type Handler =
    Box<dyn Fn(Request, Context) -> BoxFuture<'static, Result<Value, Failure>> + Send + Sync>;

/// A hand-written tool. Its calls pass validation, policy and the ledger, and its results are cut
/// to size, like those of a generated one.
///
/// ```
/// use toolfold_runtime::serde_json::json;
/// use toolfold_runtime::{CustomTool, Effect};
///
/// let tool = CustomTool::new("whoami", Effect::Read, "Says who is calling.", |_, context| async move {
///     Ok(json!({"subject": context.caller().subject}))
/// });
/// ```
pub struct CustomTool {
    listing: Listing,
    effect: Effect,
    handler: Handler,
}

impl CustomTool {
    /// A tool whose `handler` returns the result's `data`. It takes no arguments until it is given
    /// an [`input_schema`](Self::input_schema).
    ///
    /// For a write, a failure tells the ledger that nothing was changed and that the call may be
    /// tried again, unless its code is [`OutcomeUnknown`](crate::Code::OutcomeUnknown).
    pub fn new<F>(
        name: impl Into<String>,
        effect: Effect,
        description: impl Into<String>,
        handler: impl Fn(Request, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, Failure>> + Send + 'static,
    {
        let name = name.into();
        let listing = Listing {
            title: name.replace('_', " "),
            name,
            description: description.into(),
            input_schema: json!({"type": "object", "properties": {}}),
            annotations: Hints {
                read_only_hint: effect == Effect::Read,
                destructive_hint: effect.is_destructive(),
                idempotent_hint: effect == Effect::Read,
                open_world_hint: true,
            },
        };
        let handler: Handler = Box::new(move |request, context| handler(request, context).boxed());
        Self { listing, effect, handler }
    }

    /// The name that a host shows to people.
    #[must_use]
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.listing.title = title.into();
        self
    }

    /// The JSON Schema of an object whose `properties` are the tool's arguments.
    #[must_use]
    pub fn input_schema(mut self, schema: Value) -> Self {
        self.listing.input_schema = schema;
        self
    }

    /// Declares that a repeat is harmless, so that the ledger always lets one through.
    #[must_use]
    pub fn convergent(mut self) -> Self {
        self.listing.annotations.idempotent_hint = true;
        self
    }

    /// Adds the tool's one action at the end of the catalog.
    pub(super) fn install(self, catalog: &mut Catalog) -> Result<Handler, String> {
        let name = &self.listing.name;
        (self.check(catalog)).map_err(|fault| format!("the hand-written tool `{name}` {fault}"))?;
        let action = Action {
            name: name.clone(),
            summary: self.listing.description.clone(),
            effect: self.effect,
            area: String::new(),
            named: false,
            keywords: Vec::new(),
            by: None,
            aliases: Vec::new(),
            operations: vec![self.operation()],
            job: None,
        };
        catalog.add_tool(self.listing, [action.into()]);
        Ok(self.handler)
    }

    fn check(&self, catalog: &Catalog) -> Result<(), &'static str> {
        let (name, schema) = (&self.listing.name, &self.listing.input_schema);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=64).contains(&name.len()) || !name.bytes().all(is_plain) {
            Err("needs a name of 1 to 64 letters, digits, `_` and `-`")
        } else if catalog.tool(name).is_some()
            || catalog.named(name).is_some()
            || Builtin::named(name).is_some()
        {
            Err("has the name of another tool or action")
        } else if schema["type"] != "object" {
            Err("needs an input schema of type `object`")
        } else if [FIELDS, REPEAT_TOKEN].iter().any(|it| schema["properties"].get(it).is_some()) {
            Err("cannot declare `fields` or `repeat_token`, which the server handles")
        } else if schema.to_string().contains("\"$ref\":\"") {
            Err("cannot use `$ref`, which many hosts reject; write the schema out")
        } else {
            Ok(())
        }
    }

    fn operation(&self) -> Operation {
        let Listing { name, input_schema: schema, .. } = &self.listing;
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let properties = schema["properties"].as_object().into_iter().flatten();
        let arguments = properties.map(|(name, schema)| Argument {
            name: name.clone(),
            wire: Wire { place: Place::Body, name: name.clone(), ..Wire::default() },
            required: required.iter().any(|it| it == name),
            description: schema["description"].as_str().unwrap_or("").into(),
            schema: schema.clone(),
            ..Argument::default()
        });
        let endpoint = Endpoint { method: "TOOL".into(), path: format!("/{name}") };
        Operation {
            summary: self.listing.title.clone(),
            description: self.listing.description.clone(),
            arguments: arguments.collect(),
            body: Some(Body {
                media_type: media::JSON.into(),
                required: true,
                constraint: Some(schema.clone()),
                ..Body::default()
            }),
            repeats: Repeats {
                convergent: self.listing.annotations.idempotent_hint,
                ..Repeats::default()
            },
            ..Operation::new(endpoint, self.effect)
        }
    }
}

impl std::fmt::Debug for CustomTool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("CustomTool").field("name", &self.listing.name)).finish_non_exhaustive()
    }
}
