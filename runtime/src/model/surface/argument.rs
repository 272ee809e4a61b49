//! Arguments: the model's name for an input, and its place in the request.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_default;
use crate::common::english::Lexicon;
use crate::common::words::plain_name;

/// One input of an operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// The name that the model uses, unique within the operation.
    pub name: String,
    pub wire: Wire,
    /// Whether the API needs a value, wherever it comes from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// Plain text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// JSON Schema 2020-12 for a value as a request may hold it. A file is a string of format
    /// `binary`, which stands for an upload in any of its forms.
    pub schema: Value,
    /// Where `schema` admits names, the one that holds once they have become ids.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id_schema: Option<Box<Value>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub binding: Binding,
}

impl Argument {
    /// Whether a call may give a value.
    pub fn is_open(&self) -> bool {
        matches!(self.binding, Binding::Open | Binding::Default(_))
    }

    /// Whether a call must give a value.
    pub fn is_demanded(&self) -> bool {
        self.required && self.binding == Binding::Open
    }
}

/// Who decides an argument's value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Binding {
    /// The call.
    #[default]
    Open,
    /// The call, or else this value.
    Default(Value),
    /// Nobody: it is never sent.
    Hidden,
    /// The map.
    Pin(Value),
    /// The operator, through this environment variable.
    PinEnv(String),
}

/// What a pin, hide or enum leaves to a property of its name inside another value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    pub name: String,
    /// Otherwise it holds only at the top of a free-form body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_depth: bool,
    pub allowed: Allowed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowed {
    Values(Vec<Value>),
    /// The value of this environment variable.
    Env(String),
}

/// One spelling for the names that a lenient API takes as one: `dry_run`, `dryRun` and `X-Dry-Run`.
pub fn spelling(name: &str) -> String {
    let name = name.trim().to_uppercase();
    let bare = name.strip_prefix("X-").filter(|rest| rest.len() > 1).unwrap_or(&name);
    let letters = (bare.char_indices())
        .filter(|&(at, letter)| at == 0 || !matches!(letter, '_' | '-' | '.' | ' ' | '[' | ']'));
    letters.flat_map(|(_, letter)| letter.to_lowercase()).collect()
}

/// Whether an input of this name picks items, wherever it is sent.
pub(crate) fn is_selector(name: &str) -> bool {
    static SELECTORS: Lexicon =
        Lexicon::new("conditions criteria filter filters ids q query selector where");
    SELECTORS.has(&plain_name(name))
}

/// Where and how a value travels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wire {
    pub place: Place,
    /// The API's name; empty for a place that holds one unnamed value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Left out for the place's own default: simple in paths and headers, otherwise form.
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: Option<Style>,
    /// Left out for the style's own default: true for form, cookie and deep object.
    #[serde(default, skip_serializing_if = "is_default")]
    pub explode: Option<bool>,
    /// Whether reserved characters go unescaped. In a path this frees only the slash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_reserved: bool,
    /// The media type of a `content` parameter or of a part, which takes the place of a style.
    #[serde(default, skip_serializing_if = "is_default")]
    pub media_type: Option<String>,
}

impl Wire {
    pub fn is_if_match(&self) -> bool {
        self.place == Place::Header && self.name.eq_ignore_ascii_case("if-match")
    }

    /// The input's identity within its operation: `query:page[size]`, or `body` for a whole body.
    pub fn key(&self) -> String {
        match self.place {
            Place::WholeBody | Place::ExtraFields | Place::QueryString => self.place.label().into(),
            place => format!("{}:{}", place.label(), self.name),
        }
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Path,
    #[default]
    Query,
    /// The whole query string as one value.
    QueryString,
    Header,
    Cookie,
    /// One property of an object body.
    Body,
    /// An object of further properties, for a body that takes names of the caller's choosing.
    ExtraFields,
    /// A body that is not an object with named properties.
    WholeBody,
}

impl Place {
    pub fn is_in_body(self) -> bool {
        matches!(self, Self::Body | Self::ExtraFields | Self::WholeBody)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::QueryString => "querystring",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Body | Self::WholeBody => "body",
            Self::ExtraFields => "body:*",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    Cookie,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    /// In headers, each member is one of its own: `meta-owner`.
    DeepObject,
}
