//! The jq language, through `jaq`: a [`Program`] in this process, or a caller's in a [`worker`].

mod program;
mod values;
pub mod worker;

pub use program::{Program, one_or_list};
