//! The first generation: what it writes, what it says, and what it refuses.

use std::fs;

use crate::support::*;

#[test]
fn a_bare_spec_gives_a_crate_a_map_and_the_next_steps() {
    let scratch = Scratch::with_example("shop");
    let ran = scratch.run("generate openapi.yaml --out server", 0);
    ran.says(&["34 operations →", "with one tool per operation →", "SHOP_TOKEN", "cargo run"]);
    assert!(scratch.read("server/toolfold.yaml").contains("spec: ../openapi.yaml"));
    scratch.run("generate server/toolfold.yaml --out server --check", 0);
}

#[test]
fn actions_on_demand_share_a_file_for_each_area_and_read_back_whole() {
    let scratch = Scratch::with_example("shop");
    scratch.run("generate openapi.yaml --out server --max-tokens 900", 0);
    let module = scratch.read("server/src/tools/on_demand.rs");
    let areas = scratch.snapshot("server/schemas/areas");
    assert!(areas.len() < module.matches("definition: &AREA_").count());
    assert!(areas.keys().all(|file| module.contains(&format!("schemas/areas/{file}"))));
    assert!(module.contains("_ID: Argument<String> = Argument::new("));
    scratch.run("diff server server/toolfold.yaml", 0).says(&["No changes"]);
}

#[test]
fn the_committed_crates_are_current() {
    for name in ["notes", "shop"] {
        let mut check = Scratch::new().command("generate --check");
        check.current_dir(repository(""));
        check.arg(format!("specs/{name}/toolfold.yaml")).arg(format!("--out=generated/{name}"));
        Ran::from(&mut check, 0);
    }
}

#[test]
fn the_output_is_the_same_every_time() {
    let [first, second] = [(); 2].map(|()| {
        let scratch = Scratch::with_example("shop");
        scratch.run("generate openapi.yaml --out server --max-tools 7", 0);
        scratch.snapshot("server")
    });
    assert!(first.contains_key("runtime/src/lib.rs"));
    assert_eq!(first, second);
}

#[test]
fn a_crate_starts_on_the_versions_that_are_tested_here() {
    let packages = |lock: &str| -> Vec<String> {
        let blocks = lock.split("[[package]]").filter(|block| block.contains("checksum"));
        blocks.map(|block| block.lines().take(3).collect()).collect()
    };
    let scratch = Scratch::with_example("notes");
    scratch.run("generate toolfold.yaml --out server", 0);
    let tested = packages(&fs::read_to_string(repository("Cargo.lock")).unwrap());
    let locked = packages(&scratch.read("server/Cargo.lock"));
    assert!(locked.iter().any(|package| package.contains("\"rmcp\"")));
    assert_eq!(locked.iter().find(|package| !tested.contains(package)), None);
}

#[test]
fn bad_input_names_its_place_and_remedy_and_writes_nothing() {
    let scratch = Scratch::with_example("notes");
    let map = scratch.read("toolfold.yaml");
    scratch.write("list.yaml", "# shopping\nmilk: 2\n");
    scratch.write("key.yaml", map.replacen("actions:", "actoins:", 1));
    scratch.write("path.yaml", map.replace("POST /notes", "POST /ntoes"));
    scratch.write("lost.yaml", map.replace("openapi.yaml", "moved.yaml"));
    for (source, phrases) in [
        ("absent.yaml", ["absent.yaml", "help:"]),
        ("list.yaml", ["list.yaml:", "openapi"]),
        ("key.yaml", ["key.yaml:10", "`actions`"]),
        ("path.yaml", ["path.yaml:19", "POST /notes"]),
        ("lost.yaml", ["lost.yaml:3", "moved.yaml"]),
    ] {
        let ran = scratch.run(&format!("generate {source} --out server"), 2);
        ran.says(&phrases);
        ran.says(&["help:"]);
        assert!(!scratch.path("server").exists());
    }
}

#[test]
fn a_file_of_someone_elses_is_never_overwritten() {
    for file in ["Cargo.toml", "README.md", "src/main.rs"] {
        let scratch = Scratch::with_example("notes");
        scratch.write(&format!("server/{file}"), "mine");
        scratch.run("generate openapi.yaml --out server --force", 2).says(&["did not write"]);
        assert_eq!(scratch.snapshot("server"), [(file.into(), "mine".into())].into());
    }
}

#[test]
fn text_from_a_spec_stays_text() {
    let scratch = Scratch::new();
    scratch.write("api.yaml", fs::read(repository("interop/crates/awkward.yaml")).unwrap());
    scratch.run("generate api.yaml --out server", 0);
    let manifest: toml_edit::DocumentMut = scratch.read("server/Cargo.toml").parse().unwrap();
    assert!(manifest["package"]["description"].as_str().unwrap().contains("\"Quotes\""));
    assert!(!scratch.read("server/README.md").contains(" <script>"));
    for (path, source) in scratch.snapshot("server/src") {
        let items = syn::parse_file(&source).unwrap().items;
        let functions = items.iter().filter(|item| matches!(item, syn::Item::Fn(_))).count();
        assert_eq!(functions, usize::from(path == "main.rs"), "{path}");
        assert!(!source.contains('\u{202e}'), "{path}");
    }
}

#[test]
fn a_piped_spec_is_kept_with_its_map() {
    let scratch = Scratch::with_example("notes");
    let spec = fs::File::open(scratch.path("openapi.yaml")).unwrap();
    Ran::from(scratch.command("generate - --out server").stdin(spec), 0);
    scratch.run("generate server/toolfold.yaml --out server --check", 0);
}

#[test]
fn init_keeps_an_existing_map_unless_forced() {
    let scratch = Scratch::with_example("notes");
    let tuned = scratch.read("toolfold.yaml");
    scratch.run("init openapi.yaml", 2).says(&["--force"]);
    assert_eq!(scratch.read("toolfold.yaml"), tuned);
    scratch.run("init openapi.yaml --force", 0);
    assert_ne!(scratch.read("toolfold.yaml"), tuned);
}

#[test]
fn the_library_writes_a_module_for_a_build_script() {
    let scratch = Scratch::with_example("notes");
    let generator = toolfold::Generator::new(scratch.path("toolfold.yaml"));
    let report = generator.generate_module(scratch.path("out")).unwrap();
    assert!(report.inputs().any(|input| input.ends_with("openapi.yaml")));
    assert!(scratch.read("out/src/tools/mod.rs").contains("pub static SERVER"));
    assert!(!scratch.path("out/Cargo.toml").exists());
    assert!(generator.generate_module(scratch.path("out")).unwrap().is_current());
}
