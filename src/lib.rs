//! Folds an OpenAPI description into a few MCP tools and generates their Rust server.

mod api;
mod diagnostic;
mod document;
mod files;
mod fold;
mod infer;
mod lint;
mod map;
mod project;
mod propose;
mod spec;
mod text;

#[doc(hidden)]
pub mod cli;
