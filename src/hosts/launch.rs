//! How a server is started.

use toolfold_runtime::surface::Surface;

use super::variables::{BASE_URL, variables};

pub(crate) struct Launch {
    pub name: String,
    pub(super) command: String,
    /// A flag and its value are one word.
    pub(super) args: Vec<String>,
    pub(super) variables: Vec<String>,
}

impl Launch {
    pub(crate) fn new(surface: &Surface, command: String, args: Vec<String>) -> Self {
        let usual = variables(surface).into_iter().filter(|variable| variable.usual);
        let variables = usual.map(|variable| variable.name).collect();
        // Hosts make it part of each tool's name.
        let name =
            surface.service.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        Self { name, command, args: Vec::new(), variables }.with_args(args)
    }

    pub(super) fn with_args(mut self, args: Vec<String>) -> Self {
        if args.iter().any(|word| word.split('=').next() == Some("--base-url")) {
            self.variables.retain(|name| name != BASE_URL);
        }
        Self { args, ..self }
    }
}
