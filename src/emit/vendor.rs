//! The copy of the runtime that a crate carries.

use std::collections::BTreeMap;

use serde_json::json;
use toml_edit::{DocumentMut, Item, Key, Value};
use toolfold_runtime::tooling::source;

use super::cargo::{Package, RUST_VERSION};
use super::templates::Templates;
use super::{Files, internal};
use crate::diagnostic::Result;

/// Attributes of the modules that a copy goes without.
const LEFT_OUT: [&str; 2] = ["#[cfg(test)]", "#[cfg(feature = \"source\")]"];

pub(super) fn files(templates: &Templates, package: &Package) -> Result<Files> {
    let mut files: Files = (source::FILES.iter())
        .map(|(path, content)| (format!("runtime/{path}"), trimmed(content)))
        .collect();
    files.insert("runtime/Cargo.toml".into(), manifest(templates, package)?);
    // Or else a workspace's own style would apply, and the files would look edited.
    files.insert("runtime/rustfmt.toml".into(), include_str!("../../rustfmt.toml").into());
    Ok(files)
}

/// A formatted file without its top-level items that are [`LEFT_OUT`].
fn trimmed(content: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    let mut lines = content.lines().peekable();
    while let Some(line) = lines.next() {
        if !LEFT_OUT.contains(&line) {
            kept.push(line);
            continue;
        }
        while kept.pop_if(|line| line.starts_with("///")).is_some() {}
        lines.find(|line| !line.starts_with(' ') && line.ends_with([';', '}']));
        if lines.peek().is_none_or(|next| next.is_empty()) {
            kept.pop_if(|line| line.is_empty());
        }
    }
    kept.join("\n") + "\n"
}

/// The runtime's features and dependencies, the same whether or not `cargo package` rewrote them.
fn manifest(templates: &Templates, package: &Package) -> Result<String> {
    let original: DocumentMut = source::MANIFEST.parse().map_err(internal)?;
    let mut features = entries(original.get("features"));
    features.retain(|(name, _)| name != "source");
    let mut tables = vec![
        ("features".to_owned(), features),
        ("dependencies".to_owned(), entries(original.get("dependencies"))),
    ];
    for (target, item) in members(original.get("target")) {
        let header = format!("target.{}.dependencies", Key::new(target));
        tables.push((header, entries(item.get("dependencies"))));
    }
    let context = json!({
        "name": package.runtime_name(),
        "version": env!("CARGO_PKG_VERSION"),
        "rust_version": RUST_VERSION,
        "tables": tables,
    });
    templates.render("runtime.toml", context)
}

fn members(table: Option<&Item>) -> BTreeMap<&str, &Item> {
    table.and_then(Item::as_table_like).map(|table| table.iter().collect()).unwrap_or_default()
}

fn entries(table: Option<&Item>) -> Vec<(String, String)> {
    members(table).into_iter().map(|(key, item)| (key.to_owned(), inline(item))).collect()
}

fn inline(item: &Item) -> String {
    match item.as_value() {
        Some(Value::Array(values)) => {
            let values: Vec<_> = values.iter().map(|value| inline(&value.into())).collect();
            format!("[{}]", values.join(", "))
        }
        Some(Value::InlineTable(_)) | None => match entries(Some(item)).as_slice() {
            [(key, version)] if key == "version" => version.clone(),
            entries => {
                // In reverse, the version comes first.
                let pairs: Vec<_> =
                    entries.iter().rev().map(|(k, v)| format!("{k} = {v}")).collect();
                format!("{{ {} }}", pairs.join(", "))
            }
        },
        Some(scalar) => scalar.clone().decorated("", "").to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_left_out_and_the_layout_holds() {
        let file = "mod a;\n\n#[cfg(test)]\nmod tests;\n\nfn f() {}\n\n/// Doc.\n#[cfg(test)]\nmod more {\n    fn g() {}\n}\n";
        assert_eq!(trimmed(file), "mod a;\n\nfn f() {}\n");
    }

    #[test]
    fn a_packaged_manifest_reads_like_the_original() {
        let read = |text: &str| entries(text.parse::<DocumentMut>().unwrap().get("dependencies"));
        let original = "[dependencies]\nb = { version = '1', features = ['x', 'y'] }\na = '2'";
        let packaged = "[dependencies.a]\nversion = '2'\n[dependencies.b]\nfeatures = [\n  'x',\n  'y',\n]\nversion = '1'";
        assert_eq!(read(original), read(packaged));
        assert_eq!(read(original)[1].1, "{ version = '1', features = ['x', 'y'] }");
    }
}
