//! The environment variables that the server started with.

use std::collections::BTreeMap;

pub(super) struct Environment(pub BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let in_unicode = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self(in_unicode.collect())
    }

    /// A variable without the line end that a file or a paste leaves on it. Blank counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.exact(name)?.trim()).filter(|value| !value.is_empty())
    }

    /// A variable that may be empty or end in a space, as a password may.
    pub fn exact(&self, name: &str) -> Option<&str> {
        let value = self.0.get(name)?.trim_end_matches(['\r', '\n']);
        Some(if is_unexpanded(name, value) { "" } else { value })
    }

    /// With these values for the variables that are not set.
    pub fn with_defaults(&self, defaults: &BTreeMap<String, String>) -> Self {
        let unset = defaults.iter().filter(|(name, _)| self.get(name).is_none());
        Self(self.0.iter().chain(unset).map(|(name, it)| (name.clone(), it.clone())).collect())
    }

    /// The variables that start with a prefix, by the rest of their name.
    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (&str, &str)> {
        self.0.keys().filter_map(move |name| Some((name.strip_prefix(prefix)?, self.get(name)?)))
    }
}

/// Whether a host had no value, and passed on its reference to one: `${NAME}`, `${env:NAME}` or
/// `${user_config.name}`.
fn is_unexpanded(name: &str, value: &str) -> bool {
    let reference = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    reference.is_some_and(|it| it.split([':', '.']).any(|part| part.eq_ignore_ascii_case(name)))
}
