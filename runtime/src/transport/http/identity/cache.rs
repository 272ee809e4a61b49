//! What has been learnt about a token, kept for a while under the token's digest.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::common::ids::digest;
use crate::common::lock;

const CAPACITY: usize = 4096;

/// Times are the wall clock's, as a token's are.
#[derive(Default)]
pub(super) struct Cache<T>(Mutex<HashMap<String, (SystemTime, T)>>);

impl<T: Clone> Cache<T> {
    pub fn get(&self, token: &str) -> Option<T> {
        let name = digest(&[token]);
        let entries = lock(&self.0);
        let (until, value) = entries.get(&name)?;
        (SystemTime::now() < *until).then(|| value.clone())
    }

    pub fn put(&self, token: &str, value: T, lifetime: Duration) {
        let (now, mut entries) = (SystemTime::now(), lock(&self.0));
        if entries.len() >= CAPACITY {
            entries.retain(|_, (until, _)| now < *until);
        }
        if let Some(until) = now.checked_add(lifetime).filter(|_| entries.len() < CAPACITY) {
            entries.insert(digest(&[token]), (until, value));
        }
    }
}
