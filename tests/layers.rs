//! Imports flow down the tables of modules in `docs/architecture.md`, and within the runtime they
//! never lead in a circle.

// A failed expectation in a test's helper should fail the test.
#![allow(clippy::expect_used, clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{
    Attribute, Ident, Item, ItemUse, Token, UseTree, braced, bracketed, parenthesized, token,
};

#[test]
fn the_generator_keeps_to_its_table() {
    check_table("src");
}

#[test]
fn the_runtime_keeps_to_its_table() {
    check_table("runtime/src");
    assert!(table("runtime/src").len() <= 10, "put a new module into one of the folders");
}

#[test]
fn no_sibling_modules_of_the_runtime_import_each_other() {
    let cycles = Source::of("runtime/src").cyclic_imports();
    assert!(cycles.is_empty(), "these imports are part of a cycle: {cycles:#?}");
}

#[test]
fn imports_are_found_in_every_spelling_but_not_in_tests() {
    let source = Source::of_text(
        r#"
        pub use c::C;
        mod a {} mod b {} mod c {} mod d {} mod e {} mod h {} mod text {} mod hidden {}
        mod user {
            use crate::{a, b::{self, Inner}, C as Renamed};
            pub(crate) fn f() { println!("crate::text {}", crate::d::g(super::e::X)); }
            mod inline { use super::own; use super::super::h; }
            #[cfg(test)]
            mod tests { use crate::hidden; }
        }"#,
    );
    let imported: Vec<_> = source.imports().into_iter().map(|(_, to)| to).collect();
    assert_eq!(imported, ["a", "b", "c", "d", "e", "h"]);
}

#[test]
fn a_cycle_is_found_at_any_depth_and_through_what_a_parent_passes_on() {
    let source = Source::of_text(
        "mod top {
            use self::a::A;
            mod a { mod deep { use crate::top::b::B; } }
            mod b { fn f() { super::c::g() } }
            mod c { use super::{A, Shared}; }
            mod d { use super::a; }
        }",
    );
    assert_eq!(source.cyclic_imports(), ["top::a → top::b", "top::b → top::c", "top::c → top::a"]);
}

fn check_table(folder: &str) {
    let (rows, source) = (table(folder), Source::of(folder));
    let modules = source.modules.iter().filter(|module| module.len() == 1).map(|it| it.concat());
    let (modules, named) = (BTreeSet::from_iter(modules), rows.keys().cloned().collect());
    let strays: Vec<_> = modules.symmetric_difference(&named).collect();
    assert!(strays.is_empty(), "in only one of {folder}/lib.rs and its table: {strays:?}");

    let mut faults = source.imports();
    faults.retain(|(from, to)| rows.contains_key(from) && rows[to] <= rows[from]);
    assert!(faults.is_empty(), "these imports in {folder} go sideways or up: {faults:?}");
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

/// The path of a module or an item, from the root of its crate.
type Name = Vec<String>;

/// What the modules of a crate name, outside their tests.
///
/// Source is walked as tokens, since a syntax tree would not show the paths inside macros.
#[derive(Default)]
struct Source {
    folder: PathBuf,
    modules: BTreeSet<Name>,
    /// A module, and a path that it names.
    mentions: Vec<(Name, Name)>,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<Name, Name>,
}

impl Source {
    fn of(folder: &str) -> Self {
        let mut source = Self { folder: repository(folder), ..Self::default() };
        source.read_text(&read(&source.folder.join("lib.rs")), &[]);
        source
    }

    fn of_text(text: &str) -> Self {
        let mut source = Self::default();
        source.read_text(text, &[]);
        source
    }

    /// The pairs of siblings of which the first, or a module inside it, names the second.
    fn imports(&self) -> BTreeSet<(String, String)> {
        const MOST_ALIASES: usize = 8;
        let mut imports = BTreeSet::new();
        for (module, path) in &self.mentions {
            let names = std::iter::successors(Some(path.clone()), |path| self.follow_alias(path));
            for name in names.take(MOST_ALIASES) {
                if let Some(fork) =
                    module.iter().zip(&name).position(|(ours, theirs)| ours != theirs)
                    && self.modules.contains(&name[..=fork])
                {
                    imports.insert((module[..=fork].join("::"), name[..=fork].join("::")));
                }
            }
        }
        imports
    }

    fn follow_alias(&self, path: &[String]) -> Option<Name> {
        let item = (1..=path.len()).find(|&length| !self.modules.contains(&path[..length]))?;
        Some([self.aliases.get(&path[..item])?.as_slice(), &path[item..]].concat())
    }

    fn cyclic_imports(&self) -> Vec<String> {
        let imports = self.imports();
        let leads_back = |(from, to): &&(String, String)| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![to]);
            while let Some(module) = pending.pop() {
                let next = imports.iter().filter(|(it, _)| it == module).map(|(_, next)| next);
                pending.extend(next.filter(|next| seen.insert(*next)));
            }
            seen.contains(from)
        };
        imports.iter().filter(leads_back).map(|(from, to)| format!("{from} → {to}")).collect()
    }

    fn read_module(&mut self, module: &[String]) {
        let path = self.folder.join(module.join("/"));
        let files = [path.with_extension("rs"), path.join("mod.rs")];
        let file = files.iter().find(|file| file.exists()).expect("a file for each module");
        self.read_text(&read(file), module);
    }

    fn read_text(&mut self, text: &str, module: &[String]) {
        (|input: ParseStream| self.walk(input, module)).parse_str(text).unwrap();
    }

    fn walk(&mut self, input: ParseStream, module: &[String]) -> syn::Result<()> {
        while !input.is_empty() {
            let inner;
            // What does not parse, as in the body of a macro, is walked like other code.
            if input.peek(Token![#]) && input.fork().call(Attribute::parse_outer).is_ok() {
                let attributes = input.call(Attribute::parse_outer)?;
                if attributes.iter().any(is_for_tests) && input.fork().parse::<Item>().is_ok() {
                    input.parse::<Item>()?;
                }
            } else if input.peek(Token![use]) && input.fork().parse::<ItemUse>().is_ok() {
                self.read_use(&input.parse::<ItemUse>()?.tree, module, module.to_vec());
            } else if input.parse::<Option<Token![mod]>>()?.is_some() {
                let child = step(module.to_vec(), &input.parse::<Ident>()?);
                self.modules.insert(child.clone());
                if input.peek(Token![;]) {
                    self.read_module(&child);
                } else {
                    braced!(inner in input);
                    self.walk(&inner, &child)?;
                }
            } else if input.peek(Token![crate]) || input.peek(Token![super]) {
                let mut path = step(module.to_vec(), &input.call(Ident::parse_any)?);
                while input.parse::<Option<Token![::]>>()?.is_some() && input.peek(Ident::peek_any)
                {
                    path = step(path, &input.call(Ident::parse_any)?);
                }
                self.mentions.push((module.to_vec(), path));
            } else if input.peek(token::Brace) {
                braced!(inner in input);
                self.walk(&inner, module)?;
            } else if input.peek(token::Bracket) {
                bracketed!(inner in input);
                self.walk(&inner, module)?;
            } else if input.peek(token::Paren) {
                parenthesized!(inner in input);
                self.walk(&inner, module)?;
            } else {
                input.step(|at| Ok(((), at.token_tree().map_or(*at, |(_, rest)| rest))))?;
            }
        }
        Ok(())
    }

    fn read_use(&mut self, tree: &UseTree, module: &[String], prefix: Name) {
        let (path, alias) = match tree {
            UseTree::Path(it) => return self.read_use(&it.tree, module, step(prefix, &it.ident)),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.read_use(it, module, prefix.clone()));
            }
            UseTree::Name(it) => (step(prefix, &it.ident), Some(&it.ident)),
            UseTree::Rename(it) => (step(prefix, &it.ident), Some(&it.rename)),
            UseTree::Glob(_) => (prefix, None),
        };
        self.aliases.extend(alias.map(|alias| (step(module.to_vec(), alias), path.clone())));
        self.mentions.push((module.to_vec(), path));
    }
}

fn step(mut path: Name, segment: &Ident) -> Name {
    match segment.to_string().as_str() {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name.to_owned()),
    }
    path
}

fn is_for_tests(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") && attribute.parse_args::<Ident>().is_ok_and(|it| it == "test")
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}
