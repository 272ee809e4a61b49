//! How a value is laid out in a path, a query, a header, a cookie or a form.

use openapiv3::{CookieStyle, HeaderStyle, PathStyle, QueryStyle};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toolfold_runtime::surface::{Place, Style, Wire};

use super::node::Node;

/// Reads the keys that a parameter shares with the `encoding` of a form field.
pub(super) fn read_style(node: &Node<'_>, wire: &mut Wire) {
    if let Some(name) = node.text("style") {
        wire.style = style(wire.place, &name);
        if wire.style.is_none() {
            let message = format!("`{name}` is no style for the {}", wire.place.label());
            node.warn("style", message, "the default style is used");
        }
    }
    wire.explode = node.flag("explode").or(wire.explode);
    wire.allow_reserved = ["allowReserved", "x-multi-segment", "x-ms-skip-url-encoding"]
        .iter()
        .any(|key| node.is(key));
}

fn style(place: Place, name: &str) -> Option<Style> {
    fn parse<T: DeserializeOwned>(name: &str) -> Option<T> {
        T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(name)).ok()
    }
    Some(match place {
        Place::Path => match parse(name)? {
            PathStyle::Simple => Style::Simple,
            PathStyle::Label => Style::Label,
            PathStyle::Matrix => Style::Matrix,
        },
        Place::Header => parse(name).map(|HeaderStyle::Simple| Style::Simple)?,
        Place::Cookie if name == "cookie" => Style::Cookie,
        Place::Cookie => parse(name).map(|CookieStyle::Form| Style::Form)?,
        _ => match parse(name)? {
            QueryStyle::Form => Style::Form,
            QueryStyle::SpaceDelimited => Style::SpaceDelimited,
            QueryStyle::PipeDelimited => Style::PipeDelimited,
            QueryStyle::DeepObject => Style::DeepObject,
        },
    })
}

/// Swagger joins an array with commas unless it is told otherwise.
pub(super) fn read_collection_format(node: &Node<'_>, wire: &mut Wire) {
    let format = node.prose("collectionFormat");
    wire.style = match format.as_str() {
        "ssv" => Some(Style::SpaceDelimited),
        "tsv" => Some(Style::TabDelimited),
        "pipes" => Some(Style::PipeDelimited),
        _ => None,
    };
    wire.explode = Some(format == "multi");
}
