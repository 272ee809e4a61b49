//! Whose an entry or a page is.

use crate::Caller;
use crate::common::ids::digest;

/// A caller as the store knows them: the same across tokens, hosts and restarts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub id: String,
    /// For the operator who lists entries.
    pub label: String,
    changes_with_key: bool,
}

impl Owner {
    /// `account` tells apart the API accounts of one caller; it is never stored as it is.
    pub fn new(caller: &Caller, account: &str) -> Self {
        Self {
            id: digest(&[&caller.issuer, &caller.subject, account]),
            label: caller.subject.replace(char::is_control, " "),
            changes_with_key: caller.changes_with_key(),
        }
    }

    /// The label under which this caller has entries of other API accounts, if there can be any.
    pub(super) fn across_accounts(&self) -> &str {
        const NO_LABEL: &str = "\n";
        if self.changes_with_key { &self.label } else { NO_LABEL }
    }
}
