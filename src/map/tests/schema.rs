//! The JSON Schema for editors and the manual, both in step with the reader.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::faults::problems;
use super::{arbitrary, document, parse};
use crate::map::{schema, write};

/// Each mapping with fixed keys, and a map that has the unknown key `zzz` there.
const MAPPINGS: [(&str, &str); 10] = [
    ("", "zzz: 1"),
    ("/definitions/Budget", "budget: {zzz: 1}"),
    ("/definitions/Settings", "defaults: {zzz: 1}"),
    ("/definitions/HeaderVariable", "headers: {A: {zzz: 1}}"),
    ("/definitions/Tool", "tools: {a: {zzz: 1}}"),
    ("/definitions/Action", "on_demand: {a: {zzz: 1}}"),
    ("/definitions/Placement", "on_demand: {a: [{zzz: 1}]}"),
    ("/definitions/ArgumentSettings", "defaults: {arguments: {a: {zzz: 1}}}"),
    ("/definitions/Paging", "defaults: {paging: {zzz: 1}}"),
    ("/definitions/Failure", "defaults: {failure: {zzz: 1}}"),
];

#[test]
fn the_stored_schema_is_current() {
    let stored: Value =
        serde_json::from_str(include_str!("../../../schema/map.schema.json")).unwrap();
    assert!(stored == schema(), "run `toolfold schema > schema/map.schema.json`");
}

fn keys_that_are_read(faulty: &str) -> BTreeSet<String> {
    let remedies = problems(faulty).into_iter().filter_map(|problem| problem.remedy);
    let lists: String = (remedies
        .filter_map(|remedy| Some(remedy.split_once("here are ")?.1.to_owned())))
    .collect();
    lists.split(", ").map(str::to_owned).collect()
}

#[test]
fn the_schema_has_exactly_the_keys_that_are_read() {
    let schema = schema();
    for (pointer, faulty) in MAPPINGS {
        let properties = schema.pointer(pointer).unwrap()["properties"].as_object().unwrap();
        assert_eq!(BTreeSet::from_iter(properties.keys().cloned()), keys_that_are_read(faulty));
    }
}

#[test]
fn the_schema_accepts_written_maps_and_refuses_faulty_ones() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    for seed in 0..50 {
        let written = document(&write(&arbitrary(seed)));
        assert_eq!(validator.validate(&written.root).map_err(|why| why.to_string()), Ok(()));
    }
    for (_, faulty) in MAPPINGS {
        assert!(!validator.is_valid(&document(&format!("version: 1\nspec: a\n{faulty}")).root));
    }
}

#[test]
fn the_reference_names_every_key() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/map.md")).unwrap();
    for key in MAPPINGS.iter().flat_map(|(_, faulty)| keys_that_are_read(faulty)) {
        assert!(page.contains(&format!("`{key}`")), "docs/map.md does not explain `{key}`");
    }
}

#[test]
fn the_examples_of_every_page_are_maps() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    // A policy has a `version` too, and a workflow a `name`.
    let mut telling = keys_that_are_read("zzz: 1");
    telling.retain(|key| key != "version" && key != "name");
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    for path in manual.filter(|path| path.is_file()).chain([root.join("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        for example in page.split("```yaml").skip(1).filter_map(|rest| rest.split("```").next()) {
            let given = document(example).root;
            let mut map = json!({"version": 1, "spec": "a"});
            if given.get("arguments").is_some() {
                map["defaults"] = given;
            } else if path.ends_with("map.md") || telling.iter().any(|it| given.get(it).is_some()) {
                map.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
            } else {
                continue;
            }
            parse(&map.to_string());
            assert!(validator.is_valid(&map), "{}: {example}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 0);
}
