//! Request bodies: their media types, and the layout of those in XML.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Argument, is_default};
use crate::common::media::essence;

/// The request body. Its content comes from the arguments placed in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// For a file, each type that it may have, between commas.
    pub media_type: String,
    pub format: BodyFormat,
    /// Whether a body is sent even when no argument goes into it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// A schema that the assembled object must also meet, such as the branches of a `oneOf`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraint: Option<Value>,
    /// The layout of an XML body. The first node is the root.
    #[serde(default, skip_serializing_if = "is_default")]
    pub xml: Vec<XmlNode>,
    /// The body in further media types, for the calls that this one cannot carry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alternatives: Vec<Body>,
    /// Where there are alternatives, the key of each input that this one takes, and whether it
    /// must be given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub takes: BTreeMap<String, bool>,
}

impl Body {
    pub fn with_alternatives(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.alternatives)
    }

    /// Whether a request with this body has a place for the argument.
    pub fn carries(&self, argument: &Argument) -> bool {
        let wire = &argument.wire;
        !wire.place.is_in_body() || self.takes.is_empty() || self.takes.contains_key(&wire.key())
    }

    /// Whether it is a list of changes (RFC 6902).
    pub fn is_json_patch(&self) -> bool {
        essence(&self.media_type).ends_with("json-patch+json")
    }

    /// Whether it holds only what changes, with a null for what goes (RFC 7396).
    pub fn is_merge_patch(&self) -> bool {
        essence(&self.media_type).ends_with("merge-patch+json")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BodyFormat {
    #[default]
    Json,
    Form,
    Multipart,
    Xml,
    Text,
    Binary,
}

/// How one value is written in XML. Nodes refer to each other by their place in [`Body::xml`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct XmlNode {
    #[serde(skip_serializing_if = "is_default")]
    pub kind: XmlKind,
    /// Left out for the name of the property.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub prefix: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    /// The properties, in the order in which they are written.
    #[serde(skip_serializing_if = "is_default")]
    pub members: Vec<(String, usize)>,
    #[serde(skip_serializing_if = "is_default")]
    pub items: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum XmlKind {
    /// An element, or for a list one for each item.
    #[default]
    Element,
    /// An element, even around a list.
    Wrapper,
    Attribute,
    /// No element of its own: its text, members or items go into the one around it.
    Content,
}
