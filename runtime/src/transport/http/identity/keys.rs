//! The issuer's signing keys: fetched when first needed, and again as they age or rotate.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use serde_json::{Value, json};
use url::Url;

use super::issuer::{Issuer, fetch};
use crate::common::lock;

const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// How long keys serve while the issuer cannot be reached.
const USABLE_FOR: Duration = Duration::from_secs(6 * 60 * 60);
/// Anyone can send a token with an unknown key, so this much lies between two fetches.
const SPACING: Duration = Duration::from_secs(1);

pub(super) struct Keys {
    issuer: Arc<Issuer>,
    url: Option<Url>,
    set: Mutex<Option<Arc<KeySet>>>,
    /// Held during a fetch.
    last_fetch: tokio::sync::Mutex<Option<Fetch>>,
}

struct Fetch {
    ended: Instant,
    result: Result<Arc<KeySet>, String>,
}

pub(super) struct KeySet {
    fetched: Instant,
    keys: Vec<Key>,
}

struct Key {
    id: Option<String>,
    /// The one algorithm that it is for, if the issuer says.
    algorithm: Option<Value>,
    material: DecodingKey,
}

impl Keys {
    pub fn new(issuer: Arc<Issuer>, url: Option<Url>) -> Self {
        Self { issuer, url, set: Mutex::default(), last_fetch: tokio::sync::Mutex::default() }
    }

    /// The keys as last fetched. Old ones serve on while one request fetches new ones.
    pub async fn current(&self) -> Result<Arc<KeySet>, String> {
        let known = lock(&self.set).clone();
        let Some(known) = known.filter(|set| set.fetched.elapsed() < USABLE_FOR) else {
            return self.refreshed().await;
        };
        if known.fetched.elapsed() < FRESH_FOR || self.last_fetch.try_lock().is_err() {
            return Ok(known);
        }
        Ok(self.refreshed().await.unwrap_or(known))
    }

    /// The keys as of now. Requests that ask at the same time share one fetch.
    pub async fn refreshed(&self) -> Result<Arc<KeySet>, String> {
        let asked = Instant::now();
        let mut last = self.last_fetch.lock().await;
        if let Some(Fetch { ended, result }) = &mut *last {
            if *ended >= asked || result.is_err() && ended.elapsed() < SPACING {
                return result.clone();
            }
            tokio::time::sleep(SPACING.saturating_sub(ended.elapsed())).await;
            // Counts even if the client hangs up, which abandons the fetch.
            *ended = Instant::now();
        }
        let result = self.fetch().await.map(Arc::new);
        match &result {
            Ok(set) => *lock(&self.set) = Some(set.clone()),
            Err(fault) => tracing::warn!("the issuer's keys were not fetched: {fault}"),
        }
        let ended = Instant::now();
        last.insert(Fetch { ended, result }).result.clone()
    }

    async fn fetch(&self) -> Result<KeySet, String> {
        let url = match &self.url {
            Some(url) => url.clone(),
            None => self.issuer.endpoint("jwks_uri").await?,
        };
        let (status, reply) = fetch(self.issuer.client.get(url.clone())).await?;
        let listed = (reply["keys"].as_array().filter(|_| status.is_success()))
            .ok_or_else(|| format!("{url} answered {status} without keys"))?;
        let keys = listed.iter().filter_map(Key::for_signatures).collect();
        Ok(KeySet { fetched: Instant::now(), keys })
    }
}

impl KeySet {
    /// The keys that may have signed a token with this header.
    pub fn candidates(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let fits = move |key: &&Key| {
            (header.kid.is_none() || key.id == header.kid)
                && key.material.family().algorithms().contains(&header.alg)
                && (key.algorithm.as_ref()).is_none_or(|only| *only == json!(header.alg))
        };
        self.keys.iter().filter(fits).map(|key| &key.material)
    }
}

impl Key {
    /// A shared secret in a public document would let anyone sign, so it is no key.
    fn for_signatures(listed: &Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(listed.clone()).ok()?;
        let material = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = listed.get("use").is_none_or(|purpose| purpose == "sig");
        let key = Self { id: jwk.common.key_id, algorithm: listed.get("alg").cloned(), material };
        (signs && key.material.family() != AlgorithmFamily::Hmac).then_some(key)
    }
}
