//! Whose account a grant is for, so that the ledger knows a person again after a new login.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;

use super::consent::Given;
use super::issuer::Issuer;
use crate::common::ids::digest;

/// None if the issuer does not say.
pub(super) async fn of(issuer: &Issuer<'_>, given: &Given) -> Option<String> {
    let mut tokens = given.id_token.iter().chain([&given.access_token]);
    let claims = match tokens.find_map(|token| claims(token).filter(|it| it["sub"].is_string())) {
        Some(claims) => claims,
        None => issuer.userinfo(&given.access_token).await?,
    };
    Some(digest(&[issuer.token_url.as_str(), claims["sub"].as_str()?]))
}

/// The token came straight from its issuer, so its signature would prove no more.
fn claims(token: &str) -> Option<Value> {
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    serde_json::from_slice(&payload).ok()
}
