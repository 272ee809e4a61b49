//! Security schemes, and which of them an operation asks for.

use itertools::Itertools;
use toolfold_runtime::surface::{Place, Requirement, SignIn};

use super::node::Node;
use crate::api::{SchemeKind, SecurityScheme};

const RULE: &str = "security";

/// Sorted by name.
pub(super) fn schemes(root: &Node<'_>) -> Vec<SecurityScheme> {
    let declared = root.components("securityDefinitions", "securitySchemes").into_iter();
    let schemes = declared.filter_map(|(name, node)| {
        let node = node.followed()?;
        let Some(kind) = kind(&node) else {
            let message = format!("the security scheme `{name}` is not of a kind that can be used");
            node.warn(RULE, message, "send its credential as a fixed header instead");
            return None;
        };
        Some(SecurityScheme { name: name.into(), description: node.prose("description"), kind })
    });
    schemes.unique_by(|it| it.name.clone()).sorted_by(|a, b| a.name.cmp(&b.name)).collect()
}

fn kind(node: &Node<'_>) -> Option<SchemeKind> {
    let lower = |key| node.prose(key).to_ascii_lowercase();
    Some(match (lower("type").as_str(), lower("scheme").as_str()) {
        ("basic", _) | ("http", "basic") => SchemeKind::Basic,
        ("bearer", _) | ("http", "bearer") => SchemeKind::Http("Bearer".into()),
        ("http", _) => SchemeKind::Http(node.text("scheme")?),
        ("apikey", _) => {
            let mut places = [Place::Query, Place::Header, Place::Cookie].into_iter();
            let place = places.find(|place| place.label() == lower("in"))?;
            SchemeKind::ApiKey { place, name: node.text("name")? }
        }
        ("oauth2" | "openidconnect", _) => oauth2(node),
        _ => return None,
    })
}

fn oauth2(node: &Node<'_>) -> SchemeKind {
    let stated = |flow: &str, key: &str| node.get("flows")?.get(flow)?.text(key);
    let [code, device] = ["authorizationCode", "deviceAuthorization"];
    // The flow that a server can run unattended comes first.
    let flows = ["clientCredentials", code, "password", device];
    let token_url = flows.into_iter().find_map(|flow| stated(flow, "tokenUrl"));
    let token_url = token_url.or_else(|| node.text("tokenUrl"));
    let is_elsewhere = |url: &String| Some(url) != token_url.as_ref();
    let refresh_url = refresh_url(node).filter(is_elsewhere);
    // Swagger 2 has one flow, on the scheme itself.
    let is_code = node.prose("flow") == "accessCode";
    let sign_in = SignIn {
        authorization_url: stated(code, "authorizationUrl")
            .or_else(|| node.text("authorizationUrl").filter(|_| is_code)),
        device_url: stated(device, "deviceAuthorizationUrl"),
        token_url: (stated(code, "tokenUrl").or_else(|| stated(device, "tokenUrl")))
            .filter(is_elsewhere),
        discovery_url: node.text("openIdConnectUrl").or_else(|| node.text("oauth2MetadataUrl")),
    };
    SchemeKind::OAuth2 { token_url, refresh_url, sign_in }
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

/// The alternatives under `security`. An empty one means that a call also works with none.
pub(super) fn alternatives(owner: &Node<'_>, schemes: &[SecurityScheme]) -> Vec<Vec<Requirement>> {
    let usable = |alternative: &Node<'_>| {
        let mut named = alternative.members();
        named.extend(alternative.as_str().map(|name| (name, alternative.clone())));
        let known = named.iter().filter_map(|(name, node)| requirement(name, node, schemes));
        let known = known.sorted_by(|a, b| a.credential.cmp(&b.credential)).collect_vec();
        (named.is_empty() || !known.is_empty()).then_some(known)
    };
    owner.list("security").iter().filter_map(usable).collect()
}

fn requirement(name: &str, node: &Node<'_>, schemes: &[SecurityScheme]) -> Option<Requirement> {
    if schemes.binary_search_by_key(&name, |scheme| &scheme.name).is_err() {
        let message = format!("there is no usable security scheme `{name}`");
        node.warn(RULE, message, "the requirement was ignored");
        return None;
    }
    let scopes = node.items().into_iter().filter(|_| node.value.is_array());
    let scopes = scopes.filter_map(|scope| scope.as_text()).collect();
    Some(Requirement { credential: name.to_owned(), scopes })
}
