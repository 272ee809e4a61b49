//! What happens to a call. [`pipeline`] runs the steps in order, and each other module is one step.

pub(crate) mod arguments;
pub(crate) mod audit;
pub(crate) mod capabilities;
pub(crate) mod hooks;
pub(crate) mod pipeline;
pub(crate) mod policy;
mod related;
pub(crate) mod routing;
pub(crate) mod search;
