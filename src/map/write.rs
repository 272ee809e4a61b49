//! Writes a map for people to read, with everything in its shortest form.

use super::format::Keys;
use super::model::Map;
use super::yaml::{self, Entry};

const INTRODUCTION: &str = "\
# How toolfold folds this API into tools. The file is yours: rename, move and describe freely.
#
#   toolfold inspect   shows what a model will see, and what it costs
#   toolfold check     lints it
#   toolfold sync      follows a changed spec, and keeps your edits and comments
#
# An action is an operation, a list of them (picked by the arguments given), or a long form:
#
#   cancel:
#     operation: POST /orders/{id}/cancel
#     effect: delete
#     arguments: {id: {name: order_id}, force: {pin: false}}
";

/// The text of a new map file.
pub fn write(map: &Map) -> String {
    format!("{INTRODUCTION}\n{}", yaml::block(&entries(map), 0))
}

pub fn entries(map: &Map) -> Vec<Entry> {
    let introduced = |entry: Entry| {
        let about = match &*entry.key {
            "tools" => "Listed for the model on every turn.",
            "on_demand" => {
                "Found with list_capabilities, at no cost until then. `named: true` lists just the name."
            }
            "exclude" => "Out of the model's reach, each with the reason.",
            _ => return entry,
        };
        Entry { comments: vec![about.into()], apart: true, ..entry }
    };
    map.entries().into_iter().map(introduced).collect()
}
