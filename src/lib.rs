//! Folds an OpenAPI description into a few MCP tools and generates their Rust server.
//!
//! The `toolfold` command does all that this library does, and more. Use a [`Generator`] to do
//! the same from a program or a build script.

#![warn(missing_docs)]

mod api;
mod bundle;
mod diagnostic;
mod diff;
mod document;
mod emit;
mod eval;
mod files;
mod fold;
mod generator;
mod hosts;
mod infer;
mod lint;
mod map;
mod model;
mod project;
mod propose;
mod refine;
mod review;
mod spec;
mod sync;
mod text;
mod trace;

#[doc(hidden)]
pub mod cli;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;

pub use diagnostic::{Diagnostic, Error, Location, Severity};
pub use emit::Runtime;
pub use generator::{Generator, Report};
