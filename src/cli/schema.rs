//! `toolfold schema`: the JSON Schema of a map.

use super::{Status, term};
use crate::diagnostic::Result;
use crate::map;

pub const EXAMPLES: &str = "\
Examples:
  toolfold schema > toolfold.schema.json";

pub fn run() -> Result<Status> {
    term::out(map::SCHEMA.trim_end())?;
    Ok(Status::Fine)
}
