//! The consolidation map and its lock: the user's choices, as data and as files.

mod model;

pub use model::*;
