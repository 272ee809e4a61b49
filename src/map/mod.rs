//! The consolidation map and its lock: the user's choices, as data and as files.
//!
//! The map's keys are declared in `model`, `actions`, `job`, `settings` and `exclude`; see [`format`].

mod actions;
mod change;
mod edit;
mod exclude;
mod format;
mod job;
mod layers;
mod lock;
mod model;
pub mod names;
mod proposed;
mod read;
mod schema;
mod settings;
#[cfg(test)]
mod tests;
mod write;
pub mod yaml;

pub use actions::{Action, Placement, Tool};
pub use edit::{Comments, Editor};
pub use exclude::{Exclude, Pattern};
pub use format::Origin;
pub use job::{Step, given};
pub use layers::Layers;
pub use lock::{Lock, Locked};
pub use model::{Budget, Map};
pub use proposed::{Edits, Proposed};
pub use read::{is_map, read};
pub use schema::schema;
pub use settings::{ArgumentSettings, Encoding, Lookup, PriorRead, Settings};
pub use write::write;
