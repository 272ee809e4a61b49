//! Checking an access token: signature, algorithm, issuer, expiry, audience and kind.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::Value;
use url::Url;

use super::Denial;
use super::cache::Cache;
use super::issuer::Issuer;
use super::keys::{KeySet, Keys};
use super::kind::is_access_token;
use crate::Caller;
use crate::common::json::one_or_many;
use crate::common::time::since_epoch;

/// How far the issuer's clock may be ahead of ours, in seconds.
const SKEW: u64 = 60;
/// How long a token is taken on trust once it has been checked, if it lasts that long.
const CHECKED_FOR: Duration = Duration::from_secs(30);

pub(super) struct Verifier {
    pub issuer: Arc<Issuer>,
    pub audience: String,
    pub keys: Keys,
    checked: Cache<Caller>,
}

impl Verifier {
    pub fn new(issuer: Arc<Issuer>, audience: &str, jwks_url: Option<Url>) -> Self {
        super::signatures::install();
        let keys = Keys::new(issuer.clone(), jwks_url);
        Self { issuer, audience: audience.to_owned(), keys, checked: Cache::default() }
    }

    pub async fn verify(&self, token: &str) -> Result<Caller, Denial> {
        if let Some(caller) = self.checked.get(token) {
            return Ok(caller);
        }
        let header = (jsonwebtoken::decode_header(token).ok())
            .filter(|header| !AlgorithmFamily::Hmac.algorithms().contains(&header.alg))
            .ok_or(Denial::BadToken("The token is not a JWT signed with a public key."))?;
        let mut keys = self.keys.current().await.map_err(Denial::CannotTell)?;
        if keys.candidates(&header).next().is_none() {
            keys = self.keys.refreshed().await.map_err(Denial::CannotTell)?;
        }
        let claims = self.claims(token, &header, &keys).map_err(Denial::BadToken)?;
        let caller = self.caller(&header, &claims).map_err(Denial::BadToken)?;

        let now = since_epoch();
        let left = Duration::from_secs(claims["exp"].as_u64().unwrap_or(0)).saturating_sub(now);
        self.checked.put(token, caller.clone(), left.min(CHECKED_FOR));
        Ok(caller)
    }

    fn claims(&self, token: &str, header: &Header, keys: &KeySet) -> Result<Value, &'static str> {
        let mut rules = Validation::new(header.alg);
        // The library lets a token pass that lacks a claim, unless the claim is named here.
        rules.set_required_spec_claims(&["iss", "exp", "sub"]);
        rules.set_issuer(&self.issuer.spellings());
        rules.validate_aud = false;
        rules.validate_nbf = true;
        // The two cancel out for `exp`, which leaves the leeway to `nbf`.
        (rules.leeway, rules.reject_tokens_expiring_in_less_than) = (SKEW, SKEW);

        for key in keys.candidates(header) {
            let why = match jsonwebtoken::decode(token, key, &rules).map_err(|e| e.into_kind()) {
                Ok(data) => return Ok(data.claims),
                Err(ErrorKind::InvalidSignature) => continue,
                Err(ErrorKind::ExpiredSignature) => "The token has expired.",
                Err(ErrorKind::ImmatureSignature) => "The token is not valid yet.",
                Err(ErrorKind::InvalidIssuer) => "The token is from another issuer.",
                Err(ErrorKind::MissingRequiredClaim(_)) => "The token lacks iss, exp or sub.",
                Err(_) => "The token is malformed.",
            };
            return Err(why);
        }
        Err("The token is not signed with one of the issuer's keys.")
    }

    fn is_audience(&self, claims: &Value) -> bool {
        match &claims["aud"] {
            // Cognito names the app there, unless the token was bound to a resource.
            Value::Null if claims["token_use"] == "access" => claims["client_id"] == self.audience,
            named => one_or_many(named).iter().any(|it| *it == self.audience),
        }
    }

    fn caller(&self, header: &Header, claims: &Value) -> Result<Caller, &'static str> {
        if !self.is_audience(claims) {
            return Err("The token is for another audience, or for none.");
        }
        if !is_access_token(header.typ.as_deref(), claims, &self.audience) {
            return Err("The token looks like an ID token. Send an access token, with a scope.");
        }
        if claims.get("cnf").is_some() {
            return Err("The token is bound to a key, and this server takes only bearer tokens.");
        }
        let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty());
        let scopes: Vec<&str> = match claims.get("scope").or(claims.get("scp")) {
            Some(Value::String(spaced)) => spaced.split_whitespace().collect(),
            Some(Value::Array(listed)) => listed.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        };
        Ok(Caller {
            // The token's own spelling, so that replicas agree however they were configured.
            issuer: claims["iss"].as_str().unwrap_or(&self.issuer.name).to_owned(),
            subject: subject.ok_or("The token names no subject.")?.to_owned(),
            scopes: Some(scopes.into_iter().map(str::to_owned).collect()),
            ..Caller::default()
        })
    }
}
