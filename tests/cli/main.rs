//! Tests that drive the `toolfold` binary as a user or a host would.

// A failed expectation in a test's helper should fail the test.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod arguments;
mod blanks;
mod bodies;
mod bookkeeping;
mod bundle;
mod call;
mod capabilities;
mod config;
mod conventions;
mod credentials;
mod each;
mod eval;
mod generate;
mod hazards;
mod hooks;
mod http;
mod inspect;
mod login;
mod manual;
mod paging;
mod pins;
mod policy;
mod protocol;
mod questions;
mod recheck;
mod refine;
mod regenerate;
mod replies;
mod requests;
mod review;
mod routing;
mod ruled_out;
mod selection;
mod steps;
mod support;
mod sync;
mod terminal;
mod trace;
mod usage;
mod writes;
