//! What the tests share: a scratch folder to run in, an MCP client and a recording API.

mod api;
mod client;
mod depot;
mod scratch;

pub use api::*;
pub use client::*;
pub use depot::*;
pub use scratch::*;
