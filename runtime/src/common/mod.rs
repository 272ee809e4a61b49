//! What several folders need and none owns. Nothing here knows about tools or calls.

#[doc(hidden)]
pub mod english;
pub(crate) mod ids;
pub mod jq;
pub(crate) mod json;
pub(crate) mod media;
pub(crate) mod paths;
pub mod pointer;
pub(crate) mod private_file;
pub(crate) mod subschemas;
pub(crate) mod suggest;
pub mod template;
pub(crate) mod text_file;
pub mod time;
pub(crate) mod tls;
pub(crate) mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex even if a call panicked while it held it, so that other calls go on.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The one item, unless there are several.
pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
