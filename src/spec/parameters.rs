//! Turns parameters into inputs, and holds them to the path that they belong to.

use heck::ToSnakeCase;
use indexmap::IndexMap;
use serde_json::json;
use toolfold_runtime::surface::{Place, Wire};

use super::dialect::Dialect;
use super::node::Node;
use super::style::{read_collection_format, read_style};
use super::template::{self, Variable};
use super::{Reader, media, schema};
use crate::api::Input;

const RULE: &str = "parameter";
/// Stands for a missing `in`; no declared parameter has this place.
const UNPLACED: Place = Place::ExtraFields;
/// Headers that follow from the request itself.
const DERIVED_HEADERS: [&str; 4] = ["accept", "content-type", "content-length", "host"];

pub(super) struct Parameter<'a> {
    /// Swagger's `formData` is [`Place::Body`], and its `body` is [`Place::WholeBody`].
    pub place: Place,
    pub name: String,
    pub node: Node<'a>,
}

/// Those of a path item and an operation together, by place and name.
pub(super) struct Parameters<'a>(IndexMap<(Place, String), Parameter<'a>>);

impl<'a> Parameters<'a> {
    pub(super) fn of(item: &Node<'a>, operation: &Node<'a>) -> Self {
        let mut all = declared(item);
        all.extend(declared(operation));
        Self(all)
    }

    pub(super) fn at(&self, place: Place) -> impl Iterator<Item = &Parameter<'a>> {
        self.0.values().filter(move |it| it.place == place)
    }

    /// The value that a header parameter suggests, by its name in lower case.
    pub(super) fn header_value(&self, name: &str) -> Option<String> {
        let node = &self.find(Place::Header, name)?.node;
        let schema = node.get("schema").unwrap_or_else(|| node.clone());
        let only = || schema.texts("enum").into_iter().next();
        schema.text("default").or_else(only)
    }

    fn find(&self, place: Place, name: &str) -> Option<&Parameter<'a>> {
        self.0.get(&(place, name.to_owned()))
    }
}

fn declared<'a>(owner: &Node<'a>) -> IndexMap<(Place, String), Parameter<'a>> {
    let mut found = IndexMap::new();
    for parameter in owner.list("parameters").into_iter().filter_map(identify) {
        let name = match parameter.place {
            Place::Header => parameter.name.to_ascii_lowercase(),
            Place::WholeBody | Place::QueryString => String::new(),
            _ => parameter.name.clone(),
        };
        if let Some(earlier) = found.insert((parameter.place, name), parameter) {
            let message = format!("the parameter `{}` is given twice", earlier.name);
            earlier.node.warn(RULE, message, "the last one counts");
        }
    }
    found
}

fn identify(node: Node<'_>) -> Option<Parameter<'_>> {
    let name = node.prose("name");
    let place = match node.prose("in").to_ascii_lowercase().as_str() {
        "path" => Place::Path,
        "query" => Place::Query,
        "querystring" => Place::QueryString,
        "header" => Place::Header,
        "cookie" => Place::Cookie,
        "formdata" | "form" => Place::Body,
        "body" => Place::WholeBody,
        _ if name.is_empty() => Place::Query,
        _ => {
            let message = format!("the parameter `{name}` has no known place under `in`");
            node.warn(RULE, message, "it goes into the path if that names it, or else the query");
            UNPLACED
        }
    };
    if name.is_empty() && !matches!(place, Place::WholeBody | Place::QueryString) {
        node.warn(RULE, "a parameter has no name", "it was left out");
        return None;
    }
    Some(Parameter { place, name, node })
}

impl<'a> Reader<'a> {
    /// The variables of the path in their order, then the other parameters outside the body.
    pub(super) fn parameter_inputs(
        &mut self,
        path: &str,
        parameters: &Parameters<'a>,
        operation: &Node<'a>,
    ) -> Vec<Input> {
        let mut inputs = IndexMap::new();
        let mut used = std::collections::HashSet::new();
        for variable in template::of_path(path) {
            if variable.in_query && parameters.find(Place::Query, variable.name).is_some() {
                continue;
            }
            let parameter = declaration(&variable, parameters);
            used.extend(parameter.map(|it| it.node.identity()));
            let mut input = self.path_input(&variable, parameter, operation);
            let braced = format!("{{{}}}", variable.spelling);
            let start = path.split_inclusive(&braced).next().unwrap_or(path);
            let is_last = !self.continued.contains(start);
            input.wire.allow_reserved |= variable.spans || is_path_itself(&input, is_last);
            inputs.entry(input.wire.key()).or_insert(input);
        }
        for parameter in parameters.0.values() {
            let Parameter { name, node, .. } = parameter;
            let place = match parameter.place {
                _ if used.contains(&node.identity()) => continue,
                Place::Body | Place::WholeBody => continue,
                Place::Header if !is_settable_header(name, node) => continue,
                Place::Path => {
                    let message = format!("the path has no `{{{name}}}` for this parameter");
                    node.warn("path-parameter", message, "it was left out");
                    continue;
                }
                UNPLACED => Place::Query,
                place => place,
            };
            let input = self.input(place, parameter);
            inputs.entry(input.wire.key()).or_insert(input);
        }
        inputs.into_values().collect()
    }

    fn path_input(
        &mut self,
        variable: &Variable<'_>,
        parameter: Option<&Parameter<'a>>,
        operation: &Node<'a>,
    ) -> Input {
        let mut input = match parameter {
            Some(parameter) => self.input(Place::Path, parameter),
            None => {
                let message = format!("the path parameter `{}` is not declared", variable.name);
                operation.warn("path-parameter", message, "it was read as a required string");
                schema::input(Wire::default(), json!({"type": "string"}))
            }
        };
        if let Some(Parameter { node, .. }) = parameter.filter(|_| !input.required) {
            let message = "a path parameter should have `required: true`";
            node.warn("path-parameter", message, "it was read as required");
        }
        input.required = true;
        input.wire.place = Place::Path;
        input.wire.name = variable.name.to_owned();
        input
    }

    pub(super) fn input(&mut self, place: Place, parameter: &Parameter<'a>) -> Input {
        let Parameter { name, node, .. } = parameter;
        let content = (node.entries("content").into_iter())
            .min_by_key(|(media_type, _)| media::rank(media_type));
        let schema = match (&content, node.raw("schema")) {
            (Some((_, media)), _) => {
                (self.schemas).input(media.followed().and_then(|it| it.raw("schema")))
            }
            (None, Some(schema)) => self.schemas.input(Some(schema)),
            (None, None) => self.schemas.of_parameter(node),
        };
        let mut wire = Wire {
            place,
            name: if place == Place::QueryString { String::new() } else { name.clone() },
            ..Wire::default()
        };
        match content {
            Some((media_type, _)) => wire.media_type = Some(media_type.to_owned()),
            None if self.dialect == Dialect::Swagger2 || node.has("collectionFormat") => {
                if schema::is_type(&schema, "array") {
                    read_collection_format(node, &mut wire);
                }
                read_style(node, &mut wire);
            }
            None => read_style(node, &mut wire),
        }
        let mut input = schema::input(wire, schema);
        input.required = node.is("required");
        input.deprecated |= node.is("deprecated");
        if let Some(description) = node.text("description").filter(|text| !text.is_empty()) {
            input.description = description;
        }
        input
    }
}

/// The parameter behind a variable, though its case or its place may have been mistyped.
fn declaration<'p, 'a>(
    variable: &Variable<'_>,
    parameters: &'p Parameters<'a>,
) -> Option<&'p Parameter<'a>> {
    (parameters.find(Place::Path, variable.spelling))
        .or_else(|| parameters.find(Place::Path, variable.name))
        .or_else(|| parameters.find(UNPLACED, variable.name))
        .or_else(|| {
            let name = variable.name.to_snake_case();
            let near = (parameters.at(Place::Path))
                .find(|it| it.node.allows(0) && it.name.to_snake_case() == name)?;
            let message = format!("the path spells `{}` as `{}`", near.name, variable.name);
            near.node.warn("path-parameter", message, "they were read as one");
            Some(near)
        })
}

fn is_settable_header(name: &str, node: &Node<'_>) -> bool {
    if reqwest::header::HeaderName::try_from(name).is_err() {
        node.warn(RULE, format!("`{name}` cannot name a header"), "it was left out");
        return false;
    }
    !DERIVED_HEADERS.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Whether a variable is a path itself, unless the API wants that as one segment. Where paths go
/// on after it, a slash could lead to another endpoint, so its name is not enough.
fn is_path_itself(input: &Input, is_last: bool) -> bool {
    let name = input.wire.name.to_snake_case();
    let mentions = |hint: &str| input.description.to_lowercase().contains(hint);
    let is_file = name.ends_with("filepath")
        || matches!(name.rsplit('_').next(), Some("path" | "logpath" | "subpath"));
    // RPC gateways turn `{name=shelves/*}` into `{name}` with the pattern `shelves/[^/]+`.
    let pattern = input.schema["pattern"].as_str().unwrap_or_default();
    let has_segments = pattern.contains("/[^/]") || pattern.contains("[^/]+/");
    (is_file && is_last || has_segments) && !["encoded", "escaped", "%2f"].into_iter().any(mentions)
}
