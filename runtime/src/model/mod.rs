//! The data that all steps share: what a server offers, who calls it, and what can come back.

pub(crate) mod call;
pub(crate) mod caller;
pub(crate) mod catalog;
#[doc(hidden)]
pub mod embedded;
pub(crate) mod failure;
pub(crate) mod reply;
pub(crate) mod schemas;
#[doc(hidden)]
pub mod surface;
pub(crate) mod validation;
#[doc(hidden)]
pub mod verb;
