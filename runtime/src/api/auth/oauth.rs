//! OAuth2 access tokens, shared by all calls and renewed in time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::{Instant, timeout_at};

use super::grant::{Grant, Renewal, unavailable};
use super::rotation::Rotation;
use super::stored::StoredGrant;
use super::stored_renewal::StoredRenewal;
use super::token::Token;
use crate::Failure;
use crate::api::redact::Secrets;

/// The least time that an issuer gets to answer, however little the call has left.
const LEAST_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Client {
    /// Names the account. Later refresh tokens do not change it.
    pub identity: String,
    /// What only those know who can use the account.
    pub secret: Option<String>,
    /// Held during a fetch, so that calls at the same time share one.
    state: Arc<Mutex<State>>,
}

struct State {
    grant: Grant,
    keeper: Keeper,
    /// By the scopes that were asked for.
    tokens: BTreeMap<String, Token>,
    /// The last fetch that failed and when, for the calls that were waiting on it.
    failed: Option<(Instant, Failure)>,
}

/// Where a refresh token outlasts the process.
enum Keeper {
    Nowhere,
    Store(Rotation),
    Login(StoredRenewal),
}

impl Client {
    /// The client that the environment has set up.
    pub fn new(grant: Grant, secrets: &mut Secrets) -> Self {
        grant.add_secrets(secrets);
        let keeper = Rotation::of(&grant).map_or(Keeper::Nowhere, Keeper::Store);
        Self::of(grant.identity(), grant.secret.clone(), grant, keeper)
    }

    pub fn of_login(stored: &StoredGrant, renewal: StoredRenewal, secrets: &mut Secrets) -> Self {
        let grant = Grant::of_login(stored);
        grant.add_secrets(secrets);
        Self::of(stored.account.clone(), Some(stored.salt.clone()), grant, Keeper::Login(renewal))
    }

    fn of(identity: String, secret: Option<String>, grant: Grant, keeper: Keeper) -> Self {
        let state = State { grant, keeper, tokens: BTreeMap::new(), failed: None };
        Self { identity, secret, state: Arc::new(Mutex::new(state)) }
    }

    /// Waits for a fetch under way, whose answer may hold the only refresh token that is left.
    pub async fn settle(&self) {
        const LONGEST: Duration = Duration::from_secs(5);
        let _ = timeout_at(Instant::now() + LONGEST, self.state.lock()).await;
    }

    /// A live access token.
    pub async fn token(&self, scopes: &[String], renewal: &Renewal<'_>) -> Result<Token, Failure> {
        let asked_at = Instant::now();
        let locking = Arc::clone(&self.state).lock_owned();
        let state = timeout_at(renewal.deadline, locking).await.map_err(|_| too_late())?;
        let scope = state.grant.scope(scopes);
        let old = match state.tokens.get(&scope).cloned() {
            Some(token) if token.is_fresh() => return Ok(token),
            old => old,
        };
        let renewed = match &state.failed {
            Some((at, failure)) if *at > asked_at => Err(failure.clone()),
            _ => renew(state, scope, renewal).await,
        };
        // An early renewal that fails does not stop a token that still lives.
        renewed.or_else(|failure| old.filter(Token::is_alive).ok_or(failure))
    }
}

/// The fetch outlives a call that is cancelled or runs out of time: the issuer may have spent the
/// refresh token by then, and only its answer holds the next one.
async fn renew(
    mut state: OwnedMutexGuard<State>,
    scope: String,
    renewal: &Renewal<'_>,
) -> Result<Token, Failure> {
    let (client, base_url) = (Arc::clone(renewal.client), renewal.base_url.to_owned());
    let store = renewal.store.clone();
    let deadline = renewal.deadline.max(Instant::now() + LEAST_TIMEOUT);
    let fetching = tokio::spawn(async move {
        let renewal = Renewal { client: &client, store: &store, base_url: &base_url, deadline };
        let State { grant, keeper, .. } = &mut *state;
        let fetched = match keeper {
            Keeper::Nowhere => grant.fetch(&scope, &renewal).await,
            Keeper::Store(rotation) => rotation.fetch(grant, &renewal).await,
            Keeper::Login(stored) => stored.fetch(grant, &renewal).await,
        };
        match &fetched {
            Ok(token) => drop(state.tokens.insert(scope, token.clone())),
            Err(failure) => state.failed = Some((Instant::now(), failure.clone())),
        }
        fetched
    });
    match timeout_at(renewal.deadline, fetching).await {
        Ok(Ok(fetched)) => fetched,
        Ok(Err(_)) | Err(_) => Err(too_late()),
    }
}

fn too_late() -> Failure {
    unavailable("The token endpoint did not answer in time.")
}
