//! Imports flow down the tables of modules in `docs/architecture.md`.

// A failed expectation in a test's helper should fail the test.
#![allow(clippy::expect_used, clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, Item, Token, UseTree, braced, bracketed, parenthesized, token};

#[test]
fn the_generator_keeps_to_its_table() {
    check("src");
}

#[test]
fn the_runtime_keeps_to_its_table() {
    check("runtime/src");
}

#[test]
fn imports_are_found_in_every_spelling_but_not_in_tests() {
    let source = r#"
        use crate::{a, b::{self, Inner}, C as Renamed};
        pub(crate) fn f() { println!("crate::text {}", crate::d::g(super::e::X)); }
        mod inline { use super::own; use super::super::h; }
        #[cfg(test)]
        mod tests { use crate::hidden; }
    "#;
    let mut imports = Imports::default();
    imports.read_text(source, Path::new("module"), 1);
    assert_eq!(Vec::from_iter(imports.0), ["C", "a", "b", "d", "e", "h"]);
}

fn check(folder: &str) {
    let (rows, root) = (table(folder), repository(folder));
    let (mut modules, mut homes) = (BTreeSet::new(), BTreeMap::new());
    for item in syn::parse_file(&read(&root.join("lib.rs"))).unwrap().items {
        match item {
            Item::Mod(module) => drop(modules.insert(module.ident.to_string())),
            Item::Use(export) => {
                if let UseTree::Path(path) = export.tree {
                    let home = |name| (name, path.ident.to_string());
                    homes.extend(first_names(&path.tree).into_iter().map(home));
                }
            }
            _ => {}
        }
    }
    let named: BTreeSet<_> = rows.keys().cloned().collect();
    let strays: Vec<_> = modules.symmetric_difference(&named).collect();
    assert!(strays.is_empty(), "in only one of {folder}/lib.rs and its table: {strays:?}");

    let mut faults = Vec::new();
    for (module, row) in &rows {
        let mut imports = Imports::default();
        imports.read_module(&root.join(module), 1);
        for name in &imports.0 {
            let home = homes.get(name).unwrap_or(name);
            if home != module && rows.get(home).is_some_and(|other| other <= row) {
                faults.push(format!("`{module}` imports `crate::{name}`"));
            }
        }
    }
    assert!(faults.is_empty(), "these imports in {folder} go sideways or up: {faults:#?}");
}

/// The row of each module, in the table under the heading that names `folder`.
fn table(folder: &str) -> BTreeMap<String, usize> {
    let page = read(&repository("docs/architecture.md"));
    let heading = format!("`{folder}/`");
    let section = (page.lines())
        .skip_while(|line| !(line.starts_with('#') && line.ends_with(&heading)))
        .skip(1)
        .take_while(|line| !line.starts_with('#'));
    let cells = section.filter_map(|line| line.strip_prefix('|')?.split('|').next());
    (cells.enumerate())
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |it| (it.into(), row)))
        .collect()
}

/// The names at the crate's root that a module uses outside its tests.
///
/// Source is walked as tokens, since a syntax tree would not show the paths inside macros.
#[derive(Default)]
struct Imports(BTreeSet<String>);

impl Imports {
    /// `module` is a path without `.rs` or `/mod.rs`, and lies `depth` modules below the root.
    fn read_module(&mut self, module: &Path, depth: usize) {
        let files = [module.with_extension("rs"), module.join("mod.rs")];
        let file = files.iter().find(|file| file.exists()).expect("a file for each module");
        self.read_text(&read(file), module, depth);
    }

    fn read_text(&mut self, text: &str, module: &Path, depth: usize) {
        (|input: ParseStream| self.walk(input, module, depth)).parse_str(text).unwrap();
    }

    fn walk(&mut self, input: ParseStream, module: &Path, depth: usize) -> syn::Result<()> {
        while !input.is_empty() {
            let inner;
            if input.peek(Token![#]) && input.peek2(token::Bracket) {
                let attributes = input.call(Attribute::parse_outer)?;
                // What does not parse, as in the body of a macro, is walked like other code.
                if attributes.iter().any(is_for_tests) && input.fork().parse::<Item>().is_ok() {
                    input.parse::<Item>()?;
                }
            } else if input.parse::<Option<Token![mod]>>()?.is_some() {
                let child = module.join(input.parse::<Ident>()?.to_string());
                if input.peek(Token![;]) {
                    self.read_module(&child, depth + 1);
                } else {
                    braced!(inner in input);
                    self.walk(&inner, &child, depth + 1)?;
                }
            } else if climbs_to_root(input, depth)? {
                match input.parse::<Option<Ident>>()? {
                    Some(name) => self.0.extend([name.to_string()]),
                    None => self.0.extend(first_names(&input.parse()?)),
                }
            } else if input.peek(token::Brace) {
                braced!(inner in input);
                self.walk(&inner, module, depth)?;
            } else if input.peek(token::Bracket) {
                bracketed!(inner in input);
                self.walk(&inner, module, depth)?;
            } else if input.peek(token::Paren) {
                parenthesized!(inner in input);
                self.walk(&inner, module, depth)?;
            } else {
                input.step(|at| Ok(((), at.token_tree().map_or(*at, |(_, rest)| rest))))?;
            }
        }
        Ok(())
    }
}

/// Takes any `crate::` or run of `super::`, and says whether it leads to the root.
fn climbs_to_root(input: ParseStream, depth: usize) -> syn::Result<bool> {
    let mut climbed = 0;
    while (input.peek(Token![crate]) || input.peek(Token![super])) && input.peek2(Token![::]) {
        climbed += if input.peek(Token![crate]) { depth } else { 1 };
        input.call(<Ident as syn::ext::IdentExt>::parse_any)?;
        input.parse::<Token![::]>()?;
    }
    Ok(climbed == depth)
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") && attribute.parse_args::<Ident>().is_ok_and(|it| it == "test")
}

fn first_names(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(it) => vec![it.ident.to_string()],
        UseTree::Name(it) => vec![it.ident.to_string()],
        UseTree::Rename(it) => vec![it.ident.to_string()],
        UseTree::Group(it) => it.items.iter().flat_map(first_names).collect(),
        UseTree::Glob(_) => Vec::new(),
    }
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}
