//! Lists this package's own files for the `tooling` feature.
//!
//! The generator cannot include them by path: `cargo package` leaves a nested package out.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let (Some(_), Some(out)) = (env::var_os("CARGO_FEATURE_TOOLING"), env::var_os("OUT_DIR"))
    else {
        return Ok(());
    };
    // `cargo package` rewrites the manifest, and keeps the original beside it.
    let original = Some("Cargo.toml.orig").filter(|it| Path::new(it).exists());
    println!("cargo::rustc-env=ORIGINAL_MANIFEST={}", original.unwrap_or("Cargo.toml"));
    println!("cargo::rerun-if-changed=src");
    let mut paths = Vec::new();
    collect("src", &mut paths)?;
    paths.sort();
    let entry = |path| {
        format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),")
    };
    let entries: String = paths.iter().map(entry).collect();
    fs::write(PathBuf::from(out).join("files.rs"), format!("&[{entries}]"))
}

fn collect(folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let path = format!("{folder}/{name}");
        if name.starts_with('.') || ["tests", "tests.rs"].contains(&name.as_str()) {
            continue;
        }
        if Path::new(&path).is_dir() {
            collect(&path, paths)?;
        } else {
            paths.push(path);
        }
    }
    Ok(())
}
