//! Turns parameters into inputs, and holds them to the path that they belong to.

use std::collections::HashSet;

use heck::ToSnakeCase;
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;
use toolfold_runtime::surface::{Place, Style};
use toolfold_runtime::tooling::template::{bare_name, path_and_query, variables};

use super::dialect::Dialect;
use super::media;
use super::node::Node;
use super::schema::{self, Schemas};
use super::style::{header_prefix, read_collection_format, read_style};
use crate::api::Input;

const RULE: &str = "parameter";
const PATH_RULE: &str = "path-parameter";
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
pub(super) struct Parameters<'a> {
    pub operation: Node<'a>,
    all: IndexMap<(Place, String), Parameter<'a>>,
}

impl<'a> Parameters<'a> {
    pub(super) fn of(item: &Node<'a>, operation: &Node<'a>) -> Self {
        let mut all = declared(item);
        all.extend(declared(operation));
        Self { operation: operation.clone(), all }
    }

    pub(super) fn at(&self, place: Place) -> impl Iterator<Item = &Parameter<'a>> {
        self.all.values().filter(move |it| it.place == place)
    }

    /// The value that a header parameter suggests, by its name in lower case.
    pub(super) fn header_value(&self, name: &str) -> Option<String> {
        let node = &self.find(Place::Header, name)?.node;
        node.get("schema").as_ref().unwrap_or(node).suggested_value()
    }

    /// The variables of the path in their order, then the other parameters outside the body.
    /// `continued` has the starts of paths that some path goes on from.
    pub(super) fn inputs(
        &self,
        schemas: &mut Schemas<'a>,
        path: &str,
        continued: &HashSet<&str>,
    ) -> Vec<Input> {
        let (mut inputs, mut used) = (Vec::new(), HashSet::new());
        let (before_query, query) = path_and_query(path);
        let is_unfilled = |spelling: &&str| self.find(Place::Query, bare_name(spelling)).is_none();
        for spelling in variables(before_query).chain(variables(query).filter(is_unfilled)) {
            let name = bare_name(spelling);
            let parameter = self.declaration(spelling, name);
            used.extend(parameter.map(|it| it.node.identity()));
            let mut input = match parameter {
                Some(parameter) => parameter.input(schemas, Place::Path),
                None => {
                    let message = format!("the path parameter `{name}` is not declared");
                    self.operation.warn(PATH_RULE, message, "it was read as a required string");
                    schema::input(Place::Path, "", json!({"type": "string"}))
                }
            };
            if let Some(Parameter { node, .. }) = parameter.filter(|_| !input.required) {
                let message = "a path parameter should have `required: true`";
                node.warn(PATH_RULE, message, "it was read as required");
            }
            (input.required, input.wire.name) = (true, name.to_owned());
            let braced = format!("{{{spelling}}}");
            let is_last = !continued.contains(path.split_inclusive(&braced).next().unwrap_or(path));
            input.wire.allow_reserved |=
                spans_segments(spelling) || is_path_itself(&input, is_last);
            inputs.push(input);
        }
        for parameter in self.all.values().filter(|it| !used.contains(&it.node.identity())) {
            let Parameter { name, node, place } = parameter;
            match *place {
                Place::Body | Place::WholeBody => {}
                Place::Header if !is_settable_header(name, node) => {}
                Place::Path => {
                    let message = format!("the path has no `{{{name}}}` for this parameter");
                    node.warn(PATH_RULE, message, "it was left out");
                }
                UNPLACED => inputs.push(parameter.input(schemas, Place::Query)),
                place => inputs.push(parameter.input(schemas, place)),
            }
        }
        inputs.into_iter().unique_by(|input| input.wire.key()).collect()
    }

    /// The parameter behind a variable, though its case or its place may have been mistyped.
    fn declaration(&self, spelling: &str, name: &str) -> Option<&Parameter<'a>> {
        let keys = [(Place::Path, spelling), (Place::Path, name), (UNPLACED, name)];
        keys.into_iter().find_map(|(place, name)| self.find(place, name)).or_else(|| {
            let snake = name.to_snake_case();
            let mut in_path = self.at(Place::Path).take_while(|it| it.node.files.spend(1));
            let near = in_path.find(|it| it.name.to_snake_case() == snake)?;
            let message = format!("the path spells `{}` as `{name}`", near.name);
            near.node.warn(PATH_RULE, message, "they were read as one");
            Some(near)
        })
    }

    fn find(&self, place: Place, name: &str) -> Option<&Parameter<'a>> {
        self.all.get(&(place, name.to_owned()))
    }
}

impl<'a> Parameter<'a> {
    pub(super) fn input(&self, schemas: &mut Schemas<'a>, place: Place) -> Input {
        let Self { name, node, .. } = self;
        let content = media::content(node).into_iter().next();
        let schema = match (&content, node.raw("schema")) {
            (Some((_, media)), _) => schemas.input(media::schema(media)),
            (None, None) => schemas.of_parameter(node),
            (None, schema) => schemas.input(schema),
        };
        let name = if place == Place::QueryString { "" } else { name };
        let mut input = schema::input(place, name, schema);
        if let Some((media_type, _)) = content {
            input.wire.media_type = Some(media_type.to_owned());
        } else {
            let is_swagger = schemas.dialect == Dialect::Swagger2 || node.has("collectionFormat");
            if is_swagger && schema::is_type(&input.schema, "array") {
                read_collection_format(node, &mut input.wire);
            }
            read_style(node, &mut input.wire);
        }
        if place == Place::Header && header_prefix(node) == Some(format!("{name}-")) {
            input.schema = json!({"type": "object", "additionalProperties": {"type": "string"}});
            input.wire.style = Some(Style::DeepObject);
        }
        input.required = node.is("required");
        input.deprecated |= node.is("deprecated");
        input.description = node.stated("description").map_or(input.description, Into::into);
        input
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

fn is_settable_header(name: &str, node: &Node<'_>) -> bool {
    if reqwest::header::HeaderName::try_from(name).is_err() {
        node.warn(RULE, format!("`{name}` cannot name a header"), "it was left out");
        return false;
    }
    !DERIVED_HEADERS.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Whether a variable's notation, which specs borrow from their routers, gives it several segments.
fn spans_segments(spelling: &str) -> bool {
    let (marked, pattern) = spelling.split_once(['=', ':']).unwrap_or((spelling, ""));
    marked != bare_name(spelling)
        || matches!(pattern, "path" | "**" | ".*" | ".+")
        || pattern.contains("*/")
        || pattern.contains("/*")
}

/// Whether a variable is a path itself, unless the API wants that as one segment. Where paths go
/// on after it, a slash could lead to another endpoint, so its name is not enough.
fn is_path_itself(input: &Input, is_last: bool) -> bool {
    let mentions = |hint: &str| input.description.to_lowercase().contains(hint);
    let is_file = input.wire.name.to_ascii_lowercase().contains("path") && {
        let name = format!("_{}", input.wire.name.to_snake_case());
        ["filepath", "_path", "_logpath", "_subpath"].iter().any(|end| name.ends_with(end))
    };
    // RPC gateways turn `{name=shelves/*}` into `{name}` with the pattern `shelves/[^/]+`.
    let pattern = input.schema["pattern"].as_str().unwrap_or_default();
    let has_segments = pattern.contains("/[^/]") || pattern.contains("[^/]+/");
    (is_file && is_last || has_segments) && !["encoded", "escaped", "%2f"].into_iter().any(mentions)
}
