//! Security schemes, and which of them an operation asks for.

use openapiv3::{APIKeyLocation, SecurityScheme as Declared};
use serde_json::json;
use toolfold_runtime::surface::{Place, Requirement};

use super::Reader;
use super::node::Node;
use crate::api::{SchemeKind, SecurityScheme};

const RULE: &str = "security";

/// Sorted by name.
pub(super) fn schemes(root: &Node<'_>) -> Vec<SecurityScheme> {
    let mut declared = root.entries("securityDefinitions");
    if let Some(components) = root.get("components") {
        declared.extend(components.entries("securitySchemes"));
    }
    let schemes = declared.iter().filter_map(|(name, node)| {
        let node = node.followed()?;
        let kind = kind(&node);
        if kind.is_none() {
            let message = format!("the security scheme `{name}` is not of a kind that can be used");
            node.warn(RULE, message, "send its credential as a fixed header instead");
        }
        Some(SecurityScheme {
            name: (*name).to_owned(),
            description: node.prose("description"),
            kind: kind?,
        })
    });
    let mut schemes: Vec<_> = schemes.collect();
    schemes.sort_by(|left, right| left.name.cmp(&right.name));
    schemes.dedup_by(|left, right| left.name == right.name);
    schemes
}

fn kind(node: &Node<'_>) -> Option<SchemeKind> {
    Some(match as_openapi3(node)? {
        Declared::APIKey { location, name, .. } => SchemeKind::ApiKey {
            place: match location {
                APIKeyLocation::Query => Place::Query,
                APIKeyLocation::Header => Place::Header,
                APIKeyLocation::Cookie => Place::Cookie,
            },
            name,
        },
        Declared::HTTP { scheme, .. } => match scheme.to_ascii_lowercase().as_str() {
            "basic" => SchemeKind::Basic,
            "bearer" => SchemeKind::Http("Bearer".into()),
            _ => SchemeKind::Http(scheme),
        },
        Declared::OAuth2 { .. } | Declared::OpenIDConnect { .. } => {
            let token_url = token_url(node);
            let refresh_url = refresh_url(node).filter(|it| Some(it) != token_url.as_ref());
            SchemeKind::OAuth2 { token_url, refresh_url }
        }
    })
}

/// The scheme as OpenAPI 3.0 would have it, with only what a client needs.
fn as_openapi3(node: &Node<'_>) -> Option<Declared> {
    let lower = |key| node.text(key).map(|text| text.to_ascii_lowercase());
    let scheme = match lower("type")?.as_str() {
        "apikey" => json!({"type": "apiKey", "in": lower("in"), "name": node.text("name")}),
        "http" => json!({"type": "http", "scheme": node.text("scheme")}),
        scheme @ ("basic" | "bearer") => json!({"type": "http", "scheme": scheme}),
        "oauth2" | "openidconnect" => json!({"type": "oauth2", "flows": {}}),
        _ => return None,
    };
    serde_json::from_value(scheme).ok()
}

/// The flow that a server can run unattended comes first.
fn token_url(node: &Node<'_>) -> Option<String> {
    let of_flow = |flow| node.get("flows")?.get(flow)?.text("tokenUrl");
    let flows = ["clientCredentials", "authorizationCode", "password", "deviceAuthorization"];
    flows.into_iter().find_map(of_flow).or_else(|| node.text("tokenUrl"))
}

/// The flows that hand out refresh tokens come first.
fn refresh_url(node: &Node<'_>) -> Option<String> {
    let flows =
        ["authorizationCode", "password", "deviceAuthorization", "implicit", "clientCredentials"];
    flows.into_iter().filter_map(|flow| node.get("flows")?.get(flow)).find_map(|flow| {
        let stated = |key| flow.text(key).filter(|url| !url.trim().is_empty());
        stated("refreshUrl").or_else(|| stated("tokenUrl"))
    })
}

impl Reader<'_> {
    /// The alternatives of an operation. An empty one means that it also works with none.
    pub(super) fn security(&self, operation: &Node<'_>) -> Vec<Vec<Requirement>> {
        let alternatives = if operation.has("security") {
            operation.list("security")
        } else {
            self.root.list("security")
        };
        let usable = alternatives.iter().filter_map(|alternative| {
            let mut named = alternative.members();
            named.extend(alternative.as_str().map(|name| (name, alternative.clone())));
            let known = named.iter().filter_map(|(name, node)| self.requirement(name, node));
            let mut known: Vec<_> = known.collect();
            known.sort_by(|left, right| left.credential.cmp(&right.credential));
            (named.is_empty() || !known.is_empty()).then_some(known)
        });
        usable.collect()
    }

    fn requirement(&self, name: &str, node: &Node<'_>) -> Option<Requirement> {
        let known =
            (self.security_schemes).binary_search_by(|scheme| scheme.name.as_str().cmp(name));
        if known.is_err() {
            let message = format!("there is no usable security scheme `{name}`");
            node.warn(RULE, message, "the requirement was ignored");
            return None;
        }
        let scopes = node.items().into_iter().filter(|_| node.value.is_array());
        Some(Requirement {
            credential: name.to_owned(),
            scopes: scopes.filter_map(|scope| scope.as_text()).collect(),
        })
    }
}
