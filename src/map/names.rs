//! The names that a map may give, which are those that every host accepts.

const MAX_LENGTH: usize = 64;

pub fn is_tool_name(name: &str) -> bool {
    is_word(name, "_-")
}

/// An action's name has no dot, which is what joins it to its tool's.
pub fn is_action_name(name: &str) -> bool {
    is_word(name, "_-")
}

pub fn is_argument_name(name: &str) -> bool {
    is_word(name, "_-.")
}

/// Whether every shell can set an environment variable of this name.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_word(name: &str, punctuation: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len())
        && (name.chars()).all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
