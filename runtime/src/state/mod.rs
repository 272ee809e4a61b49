//! What outlives a call: the ledger that makes writes safe to retry, and the store that holds it.

pub(crate) mod ledger;
pub(crate) mod store;
