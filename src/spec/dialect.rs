//! Tells which version of OpenAPI a document claims, or that it is no spec at all.

use super::node::Node;
use crate::diagnostic::{Diagnostic, Result};

/// The spellings of every dialect are understood in all of them. The dialect decides only which
/// ones earn a warning, and the few defaults that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Swagger2,
    OpenApi30,
    /// 3.1 and later, whose schemas are JSON Schema 2020-12.
    OpenApi31,
}

impl Dialect {
    pub(super) fn of(root: &Node<'_>) -> Result<Self> {
        let Some(claim) = root.get("openapi").or_else(|| root.get("swagger")) else {
            return Self::guess(root);
        };
        let version = claim.as_text().unwrap_or_default();
        let mut numbers = version.trim().trim_start_matches('v').split('.');
        match (numbers.next(), numbers.next()) {
            (Some("2"), _) => Ok(Self::Swagger2),
            (Some("3"), None | Some("0")) => Ok(Self::OpenApi30),
            (Some("3"), Some("1" | "2")) => Ok(Self::OpenApi31),
            (Some("3"), _) => {
                let message = format!("OpenAPI {version} is newer than this toolfold");
                claim.warn("version", message, "it was read as 3.2");
                Ok(Self::OpenApi31)
            }
            _ => Err(Diagnostic::error("version", format!("version `{version}` is not supported"))
                .at(claim.location())
                .remedy("convert the spec to Swagger 2.0, or to OpenAPI 3.0, 3.1 or 3.2")
                .into()),
        }
    }

    fn guess(root: &Node<'_>) -> Result<Self> {
        if !root.get("paths").is_some_and(|paths| paths.is_object()) {
            return Err(not_a_spec(root).into());
        }
        let marks_of_swagger = ["definitions", "host", "basePath", "securityDefinitions"];
        let (dialect, remedy) = if marks_of_swagger.iter().any(|key| root.has(key)) {
            (Self::Swagger2, "it was read as `swagger: \"2.0\"`")
        } else {
            (Self::OpenApi30, "it was read as `openapi: 3.0.4`")
        };
        root.warn("version", "the spec does not state its version", remedy);
        Ok(dialect)
    }
}

fn not_a_spec(root: &Node<'_>) -> Diagnostic {
    let remedy = if root.has("overlay") {
        "this is an overlay: name it under `overlays` in the map"
    } else if root.has("asyncapi") {
        "this is AsyncAPI, which describes messages rather than HTTP calls"
    } else if root.has("item") || root.has("discoveryVersion") || root.has("swaggerVersion") {
        "convert this description to OpenAPI first"
    } else if root.as_str().is_some_and(|text| text.starts_with('<')) {
        "this is HTML or XML: look on the page for a link to the JSON or YAML behind it"
    } else {
        "a spec is JSON or YAML with `openapi` or `swagger` at its top level"
    };
    Diagnostic::error("not-a-spec", "this is not an OpenAPI description")
        .at(root.location())
        .remedy(remedy)
}
