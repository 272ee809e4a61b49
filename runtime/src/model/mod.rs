//! The data that all steps share: what a server offers, who calls it, and what can come back.

pub(crate) mod call;
pub(crate) mod caller;
pub(crate) mod catalog;
pub mod embedded;
pub(crate) mod failure;
pub(crate) mod reply;
pub(crate) mod schemas;
pub mod surface;
pub(crate) mod validation;
