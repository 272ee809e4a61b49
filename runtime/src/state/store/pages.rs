//! The rest of a result that was cut, kept for the caller who may ask for it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::sql::Statement;
use super::{Owner, Seal, Store, StoreError};
use crate::common::ids::{digest, random_id};
use crate::common::lock;

const LIFETIME: Duration = Duration::from_secs(60 * 60);
/// How long a read waits for the store before it goes on without it.
const TIMEOUT: Duration = Duration::from_secs(1);
const MAX_UNSTORED_BYTES: usize = 32 << 20;
const MAX_UNSTORED_PAGES: usize = 2000;

impl Store {
    /// Keeps a page and returns its id. Reads go on without the store, so this cannot fail.
    pub async fn put_page(&self, owner: &Owner, body: Bytes) -> String {
        self.put_page_within(TIMEOUT, owner, body).await
    }

    pub(super) async fn put_page_within(
        &self,
        timeout: Duration,
        owner: &Owner,
        body: Bytes,
    ) -> String {
        const PUT: &str =
            "INSERT INTO toolfold_pages (id, expires, body) VALUES ($1, {now} + $2, $3)";
        let id = random_id();
        let name = digest(&[&owner.id, &id]);
        // Only the caller is told the id.
        let sealed = Seal::of(&[&owner.id, &id]).close(&[&body]);
        let statement = Statement::write(PUT).bind(&name).bind(LIFETIME).bind(sealed);
        // A store that is only slow still gets the page, for the other replicas.
        let store = self.clone();
        let putting = tokio::spawn(async move { store.run(statement).await });
        if matches!(tokio::time::timeout(timeout, putting).await, Ok(Ok(Ok(_)))) {
            self.sweep_if_due(body.len());
        } else {
            self.0.unstored_pages.keep(Page { name, expires: Instant::now() + LIFETIME, body });
        }
        id
    }

    /// The page, unless it has expired, never existed or is someone else's.
    pub async fn page(&self, owner: &Owner, id: &str) -> Result<Option<Bytes>, StoreError> {
        const GET: &str = "SELECT body FROM toolfold_pages WHERE id = $1 AND expires > {now}";
        let name = digest(&[&owner.id, id]);
        if let Some(body) = self.0.unstored_pages.find(&name) {
            return Ok(Some(body));
        }
        let stored = self.blob(Statement::read(GET).bind(&name)).await?;
        // A server from before seals kept its pages as they were.
        Ok(stored.map(|body| Seal::of(&[&owner.id, id]).open(&body).unwrap_or(body)))
    }
}

/// Pages that the store could not take, kept in this process instead, oldest first.
#[derive(Default)]
pub(super) struct Unstored(Mutex<VecDeque<Page>>);

struct Page {
    name: String,
    expires: Instant,
    body: Bytes,
}

impl Unstored {
    fn keep(&self, page: Page) {
        let mut pages = self.live();
        let mut total = pages.iter().chain([&page]).map(|page| page.body.len()).sum::<usize>();
        while (total > MAX_UNSTORED_BYTES || pages.len() >= MAX_UNSTORED_PAGES)
            && let Some(oldest) = pages.pop_front()
        {
            total -= oldest.body.len();
        }
        pages.push_back(page);
    }

    fn find(&self, name: &str) -> Option<Bytes> {
        Some(self.live().iter().find(|page| page.name == name)?.body.clone())
    }

    fn live(&self) -> MutexGuard<'_, VecDeque<Page>> {
        let mut pages = lock(&self.0);
        pages.retain(|page| Instant::now() < page.expires);
        pages
    }
}
