//! What describes a server to others: a bundle, and a crate's `server.json`.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

/// A map, an overlay and a spec of two files, in four folders.
fn scattered(reference: &str) -> Scratch {
    let scratch = Scratch::new();
    let spec = json!({
        "openapi": "3.1.0",
        "info": {"title": "Pets", "version": "1"},
        "security": [{"key": []}],
        "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
        "paths": {"/pets": {"$ref": reference.replace("HERE", &scratch.path("").to_string_lossy())}},
    });
    scratch.write("api/openapi.json", spec.to_string()).write("api/.env", "SECRET=1");
    scratch.write("common/pets.yaml", "get: {responses: {'200': {description: ok}}}");
    let overlay = "overlay: 1.0.0\ninfo: {title: t, version: '1'}\nactions: [{target: $.info, update: {title: Zoo}}]";
    scratch.write("fix.yaml", overlay);
    let map = "version: 1\nspec: ../api/openapi.json\noverlays: [../fix.yaml]\ntools: {look: {description: Look., actions: {list: GET /pets}}}";
    scratch.write("maps/mine.yaml", map);
    scratch
}

#[test]
fn a_bundle_serves_from_wherever_it_is_unpacked() {
    let (scratch, api) = (scattered("../common/pets.yaml"), Api::always(200, json!([])));
    scratch.run("bundle maps/mine.yaml --allow-dir common --read-only", 0).says(&["zoo.mcpb"]);
    let home = Scratch::new();
    let mut archive = zip::ZipArchive::new(File::open(scratch.path("zoo.mcpb")).unwrap()).unwrap();
    archive.extract(home.path("")).unwrap();
    drop(scratch);
    assert_eq!(
        Vec::from_iter(home.snapshot("spec").keys()),
        ["api/openapi.json", "common/pets.yaml"]
    );

    let manifest: Value = serde_json::from_str(&home.read("manifest.json")).unwrap();
    let asked =
        |key: &str| ["sensitive", "required"].map(|it| manifest["user_config"][key][it].clone());
    assert_eq!([asked("zoo_token"), asked("toolfold_base_url")], [[true, false], [false, true]]);
    let launch = &manifest["server"]["mcp_config"];
    let expand = |word: &Value| {
        word.as_str().unwrap().replace("${__dirname}", &home.path("").to_string_lossy())
    };
    let mut server = Command::new(expand(&launch["command"]));
    server.args(launch["args"].as_array().unwrap().iter().map(expand));
    server.env("TOOLFOLD_STATE", home.path("state.db")).env("NO_PROXY", "127.0.0.1");
    server.env("TOOLFOLD_BASE_URL", &api.url).env("ZOO_TOKEN", "secret");
    Client::start(&mut server).call("look", json!({}));
    assert_eq!(api.seen()[0].header("authorization"), Some("Bearer secret"));
}

#[test]
fn no_bundle_is_written_that_would_not_work() {
    let scratch = scattered("HERE/common/pets.yaml");
    scratch.run("bundle maps/mine.yaml --allow-dir common", 2).says(&["not-portable"]);
    scratch.run("bundle maps/mine.yaml --out maps/mine.yaml", 2).says(&[".mcpb"]);
    assert!(!fs::exists(scratch.path("zoo.mcpb")).unwrap());
}

#[test]
fn a_new_crate_is_described_for_the_registry_once() {
    let scratch = scattered("../common/pets.yaml");
    scratch.edit("fix.yaml", "Zoo", &"Zoo ".repeat(40));
    let words = "generate maps/mine.yaml --allow-dir common --out server --name zoo";
    scratch.run(words, 0);
    let described: Value = serde_json::from_str(&scratch.read("server/server.json")).unwrap();
    assert!(described["description"].as_str().unwrap().chars().count() <= 100);
    assert!(scratch.read("server/Dockerfile").contains(&format!("name={}", described["name"])));
    let variables = described["packages"][0]["environmentVariables"].as_array().unwrap();
    assert_eq!(Vec::from_iter(variables.iter().map(|it| &it["isSecret"])), [false, true]);

    scratch.write("server/server.json", "mine").run(words, 0);
    assert_eq!(scratch.read("server/server.json"), "mine");
}
