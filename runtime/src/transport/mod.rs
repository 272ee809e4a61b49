//! How a call arrives: the protocol, over standard streams or HTTP, and who the caller is.

mod decimals;
#[cfg(feature = "http")]
pub(crate) mod http;
mod mcp;
mod signals;
pub(crate) mod stdio;
