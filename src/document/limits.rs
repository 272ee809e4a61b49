//! How much a document may hold. Each bound is far above the largest published specs.

use serde_json::Value;

use crate::diagnostic::Diagnostic;

pub(crate) const RULE: &str = "limit";

pub(crate) const MAX_BYTES: usize = 256 << 20;
pub(crate) const MAX_VALUES: usize = 10_000_000;
/// One level short of where `serde_json` gives up, so that both syntaxes refuse alike.
pub(crate) const MAX_DEPTH: usize = 126;
/// Values that YAML aliases may copy.
pub(crate) const MAX_COPIES: usize = 1_000_000;
/// So much text weighs as much as one more copied value.
pub(crate) const BYTES_PER_VALUE: usize = 64;
/// Duplicate keys that are reported for one file.
pub(super) const MAX_WARNINGS: usize = 100;
pub(crate) const MAX_FILES: usize = 50_000;

/// Values that may be visited or copied while reading a spec of so many bytes.
pub(crate) fn max_expansion(bytes: usize) -> usize {
    2 * MAX_COPIES + bytes / 4
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Size,
    Values,
    Depth,
    Aliases,
    Files,
    Chain,
    Expansion,
}

impl Limit {
    pub(crate) fn error(self) -> Diagnostic {
        let trim = "leave out examples and the operations that you do not need";
        let refer = "name the inner parts and point to them with `$ref`";
        let (message, remedy) = match self {
            Self::Size => (format!("the size limit of {} MiB", MAX_BYTES >> 20), trim),
            Self::Values => (format!("the limit of {MAX_VALUES} values"), trim),
            Self::Depth => (format!("the nesting limit of {MAX_DEPTH} levels"), refer),
            Self::Aliases => (format!("the limit of {MAX_COPIES} values copied by aliases"), refer),
            Self::Files => (format!("the limit of {MAX_FILES} files"), "bundle the spec"),
            Self::Chain => (
                format!("the limit of {MAX_DEPTH} references within references"),
                "refer to the last schema of the chain directly",
            ),
            Self::Expansion => (
                "the limit on how far references may multiply it".into(),
                "look for references that repeat each other level upon level",
            ),
        };
        Diagnostic::error(RULE, format!("the document is past {message}")).remedy(remedy)
    }
}

/// What a copy of a value costs.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// In values, with long text counted as several.
    pub weight: usize,
    pub depth: usize,
}

impl Size {
    pub(crate) fn of(value: &Value) -> Self {
        let empty = |depth| Self { weight: 1, depth };
        match value {
            Value::String(text) => Self { weight: 1 + text.len() / BYTES_PER_VALUE, depth: 0 },
            Value::Array(items) => (items.iter()).fold(empty(1), |size, item| size.with("", item)),
            Value::Object(members) => {
                (members.iter()).fold(empty(1), |size, (key, value)| size.with(key, value))
            }
            _ => empty(0),
        }
    }

    fn with(self, key: &str, child: &Value) -> Self {
        let child = Self::of(child);
        Self {
            weight: self.weight + child.weight + key.len() / BYTES_PER_VALUE,
            depth: self.depth.max(child.depth + 1),
        }
    }
}
