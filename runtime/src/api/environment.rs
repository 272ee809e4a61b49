//! The environment variables that the server started with.

use std::collections::BTreeMap;

pub(super) struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }

    /// A variable without the line end that a file or a paste leaves on it. Blank counts as unset.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.exact(name)?.trim()).filter(|value| !value.is_empty())
    }

    /// A variable that may be empty or end in a space, as a password may.
    pub fn exact(&self, name: &str) -> Option<&str> {
        Some(self.0.get(name)?.trim_end_matches(['\r', '\n']))
    }

    /// With these values for the variables that are not set.
    pub fn with_defaults(&self, defaults: &BTreeMap<String, String>) -> Self {
        let unset = defaults.iter().filter(|(name, _)| self.get(name).is_none());
        self.0.iter().chain(unset).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// The variables that start with a prefix, by the rest of their name.
    pub fn under(&self, prefix: &str) -> BTreeMap<String, String> {
        (self.0.keys())
            .filter_map(|name| Some((name.strip_prefix(prefix)?.into(), self.get(name)?.into())))
            .collect()
    }
}

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
    }
}
