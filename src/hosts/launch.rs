//! How a server is started.

use toolfold_runtime::surface::Surface;

use super::variables::{BASE_URL, variables};

pub(crate) struct Launch {
    pub name: String,
    pub(super) command: String,
    /// A flag and its value are one word.
    pub(super) args: Vec<String>,
    pub variables: Vec<String>,
    /// The flags of an earlier entry that still hold, without their values.
    pub kept: Vec<String>,
}

impl Launch {
    pub(crate) fn new(surface: &Surface, command: String, args: Vec<String>) -> Self {
        let usual = variables(surface).into_iter().filter(|variable| variable.usual);
        let variables = usual.map(|variable| variable.name).collect();
        // Hosts make it part of each tool's name.
        let name =
            surface.service.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let mut launch = Self { name, command, args: Vec::new(), variables, kept: Vec::new() };
        launch.add_args(args);
        launch
    }

    pub(super) fn add_args(&mut self, args: Vec<String>) {
        if args.iter().any(|word| flag_name(word) == "--base-url") {
            self.variables.retain(|name| name != BASE_URL);
        }
        self.args.extend(args);
    }
}

pub(super) fn flag_name(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}
