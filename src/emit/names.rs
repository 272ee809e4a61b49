//! Names for Rust items and for files, made from whatever a map calls things.

use std::collections::HashSet;

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

const MAX_STEM_CHARS: usize = 60;

/// Hands out names that are distinct even where case is ignored, as some file systems do.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn reserving(taken: &[&str]) -> Self {
        Self(taken.iter().map(|name| name.to_lowercase()).collect())
    }

    /// A name for a module, and so for its file. One that cannot stand alone gets `prefix`.
    pub(super) fn module(&mut self, name: &str, prefix: &str) -> String {
        let snake = ascii(name).to_snake_case();
        let usable = is_identifier(&snake) && !is_device(&snake);
        self.distinct(if usable { snake } else { format!("{prefix}_{snake}") }, "_")
    }

    pub(super) fn variant(&mut self, name: &str) -> String {
        let camel = ascii(name).to_upper_camel_case();
        let usable = camel.starts_with(|c: char| c.is_ascii_alphabetic()) && camel != "Self";
        self.distinct(if usable { camel } else { format!("Action{camel}") }, "")
    }

    pub(super) fn constant(&mut self, name: &str) -> String {
        let shouty = ascii(name).to_shouty_snake_case();
        let usable = shouty.starts_with(|c: char| c.is_ascii_alphabetic());
        self.distinct(if usable { shouty } else { format!("ARGUMENT_{shouty}") }, "_")
    }

    pub(super) fn file_stem(&mut self, name: &str) -> String {
        let mut stem = ascii(name).to_snake_case();
        stem.truncate(MAX_STEM_CHARS);
        self.distinct(if stem.is_empty() || is_device(&stem) { stem + "_area" } else { stem }, "_")
    }

    fn distinct(&mut self, name: String, separator: &str) -> String {
        let mut candidate = name.clone();
        let mut number = 1;
        while !self.0.insert(candidate.to_lowercase()) {
            number += 1;
            candidate = format!("{name}{separator}{number}");
        }
        candidate
    }
}

fn ascii(name: &str) -> String {
    deunicode::deunicode(name).replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn is_identifier(name: &str) -> bool {
    // `gen` is a keyword from the 2024 edition on, which syn cannot assume.
    name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok()
}

/// Whether Windows keeps the name for a device, whatever the extension.
fn is_device(name: &str) -> bool {
    let name = name.to_lowercase();
    let stem = name.strip_suffix(|c: char| c.is_ascii_digit());
    matches!(name.as_str(), "aux" | "con" | "nul" | "prn") || matches!(stem, Some("com" | "lpt"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_avoid_keywords_devices_and_each_other() {
        let mut names = Names::reserving(&["tools"]);
        let given = ["match", "gen", "2fa", "aux", "tools", "read-x", "readX"];
        let made =
            ["tool_match", "tool_gen", "tool_2fa", "tool_aux", "tools_2", "read_x", "read_x_2"];
        assert_eq!(given.map(|name| names.module(name, "tool")), made);
    }

    #[test]
    fn variants_are_identifiers() {
        let mut names = Names::default();
        let made = ["ActionSelf", "Action3d", "Action", "GetId", "GetId2"];
        assert_eq!(["self", "3d", "_", "get_id", "get-id"].map(|name| names.variant(name)), made);
    }

    #[test]
    fn constants_are_identifiers() {
        let mut names = Names::default();
        let made = ["PAGE_SIZE", "PAGE_SIZE_2", "ARGUMENT_2FA", "GROSSE"];
        assert_eq!(["page[size]", "pageSize", "2fa", "größe"].map(|it| names.constant(it)), made);
    }

    #[test]
    fn files_differ_by_more_than_case() {
        let mut names = Names::default();
        assert_eq!(
            ["get", "GET", "com1"].map(|name| names.file_stem(name)),
            ["get", "get_2", "com1_area"]
        );
    }
}
