//! Who may call what, decided in the server because a host may ignore every hint.
//!
//! A call runs if it is allowed and not denied, whatever the order of the rules. A `confirm` rule
//! grants nothing: it only adds a question to a call that would run.

mod condition;
mod confirm;
mod file;
mod grants;
mod listing;
mod rules;
#[cfg(test)]
mod tests;

pub(crate) use confirm::{Confirmation, Consent, Decision, Question};
pub(crate) use file::PolicyFile;
pub(crate) use grants::Grants;
pub(crate) use rules::Permission;
