//! `toolfold schema`: the JSON Schema of a map.

use super::term;
use crate::diagnostic::Result;
use crate::map;

pub const EXAMPLES: &str = "\
Examples:
  toolfold schema > toolfold.schema.json";

pub fn run() -> Result<()> {
    term::json(&map::schema())
}
