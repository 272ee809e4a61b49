//! How a value is laid out in a path, a query, a header, a cookie or a form.

use toolfold_runtime::surface::{Place, Style, Wire};

use super::node::Node;

/// Reads the keys that a parameter shares with the `encoding` of a form field.
pub(super) fn read_style(node: &Node<'_>, wire: &mut Wire) {
    if let Some(name) = node.text("style") {
        wire.style = style(&name, wire.place);
        if wire.style.is_none() {
            let message = format!("`{name}` is no style for the {}", wire.place.label());
            node.warn("style", message, "the default style is used");
        }
    }
    wire.explode = node.flag("explode").or(wire.explode);
    let unescaped = ["allowReserved", "x-multi-segment", "x-ms-skip-url-encoding"];
    wire.allow_reserved = unescaped.iter().any(|key| node.is(key));
}

/// What the names start with, where a header stands for any number of them.
pub(super) fn header_prefix(node: &Node<'_>) -> Option<String> {
    node.text("x-ms-header-collection-prefix").filter(|prefix| prefix.ends_with('-'))
}

fn style(name: &str, place: Place) -> Option<Style> {
    Some(match (name, place) {
        ("simple", Place::Path | Place::Header) => Style::Simple,
        ("label", Place::Path) => Style::Label,
        ("matrix", Place::Path) => Style::Matrix,
        (_, Place::Path | Place::Header) => return None,
        ("form", _) => Style::Form,
        ("cookie", Place::Cookie) => Style::Cookie,
        (_, Place::Cookie) => return None,
        ("spaceDelimited", _) => Style::SpaceDelimited,
        ("pipeDelimited", _) => Style::PipeDelimited,
        ("deepObject", _) => Style::DeepObject,
        _ => return None,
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
