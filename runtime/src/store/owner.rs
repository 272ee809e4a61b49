//! Whose an entry or a page is.

use crate::Caller;
use crate::ids::digest;

/// A caller as the store knows them: the same across tokens, hosts and restarts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Owner {
    pub id: String,
    /// For the operator who lists entries.
    pub label: String,
}

impl Owner {
    /// `account` tells apart the API accounts of one caller; it is never stored as it is.
    pub fn new(caller: &Caller, account: &str) -> Self {
        Self {
            id: digest(&[&caller.issuer, &caller.subject, account]),
            label: caller.subject.replace(char::is_control, " "),
        }
    }
}
