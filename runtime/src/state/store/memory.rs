//! Pages that the store could not take, kept in this process instead.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use bytes::Bytes;

use crate::common::lock;

const MAX_BYTES: usize = 32 << 20;

/// Oldest first.
#[derive(Default)]
pub(super) struct Pages(Mutex<VecDeque<Page>>);

pub(super) struct Page {
    pub name: String,
    pub expires: Instant,
    pub body: Bytes,
}

impl Pages {
    pub fn keep(&self, page: Page) {
        let mut pages = self.live();
        let mut total = pages.iter().chain([&page]).map(|page| page.body.len()).sum::<usize>();
        while total > MAX_BYTES
            && let Some(oldest) = pages.pop_front()
        {
            total -= oldest.body.len();
        }
        pages.push_back(page);
    }

    pub fn find(&self, name: &str) -> Option<Bytes> {
        Some(self.live().iter().find(|page| page.name == name)?.body.clone())
    }

    fn live(&self) -> MutexGuard<'_, VecDeque<Page>> {
        let mut pages = lock(&self.0);
        pages.retain(|page| Instant::now() < page.expires);
        pages
    }
}
