//! The consolidation map and its lock: the user's choices, as data and as files.

mod change;
mod duration;
mod edit;
mod lock;
mod model;
pub mod names;
mod origin;
mod proposed;
mod read;
#[cfg(test)]
mod tests;
mod write;
pub mod yaml;

pub use edit::{Comments, Editor};
pub use model::*;
pub use origin::Origin;
pub use proposed::{Edits, Proposed};
pub use read::{is_map, read};
pub use write::write;

/// The version of the map's format that this toolfold writes, and the newest that it reads.
const VERSION: u64 = 1;

/// The JSON Schema of a map, for editors.
pub const SCHEMA: &str = include_str!("../../schema/map.schema.json");
