//! Tells an access token from an ID token, which the same issuer signs with the same keys.
//!
//! Few issuers type their tokens as RFC 9068 asks, so the claims decide, the surest first.

use serde_json::Value;

use crate::common::english::Lexicon;

/// Where Cognito, Keycloak and others write what a token is.
const KIND: [&str; 6] = ["token_use", "typ", "token_type", "tokenType", "tokenName", "tty"];
static ACCESS: Lexicon = Lexicon::new("atjwt access accesstoken at bearer");
static OTHER: Lexicon =
    Lexicon::new("id idt idtoken idtokenjwt logout logoutjwt offline refresh refreshtoken");
/// Claims by which an access token with no scopes names its client.
const CLIENT: [&str; 5] = ["client_id", "cid", "appid", "azpacr", "gty"];

pub(super) fn is_access_token(header_type: Option<&str>, claims: &Value, audience: &str) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| claims.get(name).is_some());
    let kinds = header_type.into_iter().chain(KIND.iter().filter_map(|name| claims[name].as_str()));
    let kinds: Vec<String> = kinds.map(bare).collect();
    let client = claims["azp"].as_str();
    let verdicts = [
        (OTHER.has_any(&kinds), false),
        (header_type.is_some_and(|it| bare(it) == "atjwt"), true),
        (has(&["at_hash", "c_hash", "s_hash"]), false),
        // Keycloak and Azure AD B2C put the nonce in access tokens too.
        (ACCESS.has_any(&kinds) || has(&["scope", "scp"]), true),
        (has(&["nonce"]), false),
        (has(&CLIENT), true),
        (has(&["auth_time", "email_verified"]), false),
    ];
    // An ID token's audience is the client that asked for it, which is known by an id and no URI.
    let is_for_a_resource = client.map_or(audience.contains(':'), |client| client != audience);
    verdicts.into_iter().find(|(holds, _)| *holds).map_or(is_for_a_resource, |(_, verdict)| verdict)
}

fn bare(kind: &str) -> String {
    kind.to_lowercase().trim_start_matches("application/").replace(['_', '-', '+'], "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_issuers_access_token_passes_and_its_id_token_does_not() {
        for (issuer, access, id) in [
            ("Entra", json!({"azp": "web", "scp": "read"}), json!({"name": "Ann", "roles": ["r"]})),
            ("Entra, as an app", json!({"azp": "app", "azpacr": "1"}), json!({"nonce": "n"})),
            ("B2C", json!({"nonce": "n", "scp": "read"}), json!({"nonce": "n", "auth_time": 1})),
            ("Auth0", json!({"azp": "web"}), json!({"sid": "s"})),
            (
                "Okta",
                json!({"cid": "web", "auth_time": 1}),
                json!({"at_hash": "h", "amr": ["pwd"]}),
            ),
            (
                "Keycloak",
                json!({"typ": "Bearer", "azp": "app", "nonce": "n"}),
                json!({"typ": "ID", "azp": "web"}),
            ),
            (
                "Cognito",
                json!({"token_use": "access"}),
                json!({"token_use": "id", "scope": "read"}),
            ),
            ("Zitadel", json!({"client_id": "web"}), json!({"client_id": "web", "at_hash": "h"})),
            ("Google", json!({"scope": "read"}), json!({"azp": "phone", "email_verified": true})),
        ] {
            assert!(is_access_token(Some("JWT"), &access, "app"), "{issuer}");
            assert!(!is_access_token(Some("JWT"), &id, "app"), "{issuer}");
        }
    }

    #[test]
    fn a_bare_token_needs_its_type_or_a_uri_for_an_audience() {
        assert!(is_access_token(Some("application/AT+JWT"), &json!({}), "app"));
        assert!(is_access_token(None, &json!({}), "api://app"));
        assert!(!is_access_token(None, &json!({}), "app"));
        assert!(!is_access_token(None, &json!({"azp": "api://app"}), "api://app"));
        assert!(!is_access_token(Some("logout+jwt"), &json!({}), "api://app"));
    }
}
