//! The README and the manual say what is true: their commands run and their links lead somewhere.

use std::fs;

use serde_json::json;

use crate::support::*;

fn page(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap().replace('\r', "")
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

#[test]
fn the_tutorial_runs_from_start_to_end() {
    let api = Api::always(200, json!({"id": 1, "title": "Milk"}));
    let scratch = Scratch::new();
    scratch.write("openapi.yaml", page("specs/notes/openapi.yaml"));
    let mut printed = String::new();
    for (language, block) in blocks(&page("docs/tutorial.md")) {
        if language == "yaml" {
            scratch.write("toolfold.yaml", block);
        }
        // Those that need a Gitea are run by interop/packages.
        let local = block.lines().filter(|line| !line.contains("https://"));
        for words in local.filter_map(|line| line.strip_prefix("toolfold ")) {
            let mut command = scratch.command(words);
            command.env("TOOLFOLD_BASE_URL", &api.url).env("TOOLFOLD_STATE", "state.db");
            printed += &Ran::from(&mut command, 0).stdout;
        }
    }
    let methods: Vec<_> = api.seen().into_iter().map(|request| request.method).collect();
    assert_eq!(methods, ["POST", "GET", "GET"]);
    assert!(printed.contains("\"replayed\": true") && printed.contains("mcpServers"), "{printed}");
    assert!(!scratch.read("server/src/tools/mod.rs").contains("delete"));
}

#[test]
fn the_readme_generates_a_server() {
    let readme = page("README.md");
    let command = readme.lines().find_map(|line| line.strip_prefix("cargo run -- ")).unwrap();
    let scratch = Scratch::new();
    scratch.write("specs/shop/openapi.yaml", page("specs/shop/openapi.yaml"));
    for line in scratch.run(command, 0).stdout.lines().take(2) {
        assert!(readme.contains(line), "the README lacks {line:?}");
    }
}

#[test]
fn every_link_leads_to_a_file() {
    let manual = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for path in manual.filter(|path| path.is_file()).chain([repository("README.md")]) {
        let text = fs::read_to_string(&path).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let leads_somewhere = link.contains("://") || path.with_file_name(link).exists();
            assert!(link.is_empty() || leads_somewhere, "{}: {link}", path.display());
        }
    }
}
