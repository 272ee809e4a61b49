//! Turns JSON or YAML, as people save it, into a tree whose every value can be traced to its line.

mod json;
pub(crate) mod limits;
mod lines;
mod marks;
#[cfg(test)]
mod tests;
mod yaml;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;
use toolfold_runtime::tooling::decode;

use crate::diagnostic::{Diagnostic, Location, Result};
use lines::Lines;
use marks::Mark;
pub(crate) use toolfold_runtime::tooling::pointer::{child, segments};

/// One parsed file.
#[derive(Debug)]
pub(crate) struct Document {
    /// What diagnostics call it.
    pub name: String,
    /// Null for an empty file.
    pub root: Value,
    /// Decoded, without a byte-order mark, and with its line ends as they were.
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    marks: Mark,
    lines: Lines,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Syntax {
    /// JSON or YAML. The content decides which, never the name.
    Data,
    /// One string, such as a description that has a Markdown file of its own.
    Prose,
}

impl Document {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::read_as(path, path.display().to_string(), Syntax::Data)
    }

    /// Reads a file that the user may know by another name.
    pub(crate) fn read_as(path: &Path, name: String, syntax: Syntax) -> Result<Self> {
        let bytes = read_bounded(path).map_err(|error| unreadable(&name, &error))?;
        Self::parse_as(name, bytes, syntax)
    }

    pub(crate) fn parse(name: impl Into<String>, bytes: &[u8]) -> Result<Self> {
        Self::parse_as(name.into(), bytes.to_vec(), Syntax::Data)
    }

    pub(crate) fn parse_as(name: String, bytes: Vec<u8>, syntax: Syntax) -> Result<Self> {
        if bytes.len() > limits::MAX_BYTES {
            return Err(limits::Limit::Size.error().at(Location::file(name)).into());
        }
        let (text, malformed) = decode(&bytes);
        drop(bytes);
        let stray = malformed.then(|| Problem::stray_bytes(&text));
        let lines = Lines::default();
        let place = |problem: Problem| {
            let location = lines.locate(&name, &text, problem.offset);
            problem.diagnostic.at(location)
        };
        let tree = match syntax {
            Syntax::Data => parse_text(&text).map_err(place)?,
            Syntax::Prose => Tree { root: text.replace("\r\n", "\n").into(), ..Tree::default() },
        };
        let warnings = stray.into_iter().chain(tree.warnings).map(place).collect();
        Ok(Self { name, root: tree.root, text, warnings, marks: tree.marks, lines })
    }

    /// The value at a JSON pointer.
    pub(crate) fn at(&self, pointer: &str) -> Option<&Value> {
        let root = (pointer.is_empty() || pointer.starts_with('/')).then_some(&self.root)?;
        segments(pointer).try_fold(root, |value, key| match value {
            // An index has no sign and no leading zero.
            Value::Array(items) => {
                items.get(key.parse().ok().filter(|at: &usize| at.to_string() == key)?)
            }
            object => Some(member(object, &key)?.1),
        })
    }

    /// Where the member or item at a JSON pointer starts, or else its nearest ancestor.
    pub(crate) fn locate(&self, pointer: &str) -> Location {
        let (Ok(mark) | Err(mark)) = self.marks.find(&self.text, pointer);
        self.lines.locate(&self.name, &self.text, mark.start)
    }

    /// A scalar as it was typed: an unquoted `1.10` is a number in the tree, and "1.10" here.
    pub(crate) fn spelling(&self, pointer: &str) -> Option<String> {
        let value = self.at(pointer)?;
        match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => {
                let mark = self.marks.find(&self.text, pointer).ok();
                let typed = mark.and_then(|mark| self.text.get(mark.value.clone()));
                // An alias or an overlay may have put another value there.
                let typed = typed.filter(|typed| yaml::plain_scalar(typed).as_ref() == Some(value));
                Some(typed.map_or_else(|| value.to_string(), str::to_owned))
            }
            Value::Null | Value::Array(_) | Value::Object(_) => None,
        }
    }
}

/// A member of an object, with its key. Most objects have so few that a search beats a hash.
pub(crate) fn member<'a>(object: &'a Value, key: &str) -> Option<(&'a String, &'a Value)> {
    match object.as_object()? {
        few if few.len() <= 12 => few.iter().find(|(name, _)| *name == key),
        many => many.get_key_value(key),
    }
}

#[derive(Default)]
struct Tree {
    root: Value,
    marks: Mark,
    warnings: Vec<Problem>,
}

/// A diagnostic whose place is still a byte offset.
struct Problem {
    offset: usize,
    diagnostic: Diagnostic,
}

impl Problem {
    fn new(offset: usize, diagnostic: Diagnostic) -> Self {
        Self { offset, diagnostic }
    }

    fn stray_bytes(text: &str) -> Self {
        let warning = Diagnostic::warning("encoding", "some bytes are not valid UTF-8")
            .remedy("they were read as `\u{FFFD}`; save the file as UTF-8");
        Self::new(text.find('\u{FFFD}').unwrap_or(0), warning)
    }

    fn duplicate_key(offset: usize, key: &str) -> Self {
        let warning = Diagnostic::warning("duplicate-key", format!("`{key}` is given twice"));
        Self::new(offset, warning.remedy("the last one counts; remove the other"))
    }
}

fn parse_text(text: &str) -> Result<Tree, Problem> {
    let Some(inside) = text.trim_start().strip_prefix(['{', '[']) else {
        return yaml::parse(text);
    };
    match json::parse(text) {
        // YAML's flow style looks like JSON, and forgives a trailing comma too.
        Err(as_json) if as_json.diagnostic.rule != limits::RULE => {
            let meant_json = inside.trim_start().starts_with('"');
            yaml::parse(text).map_err(|as_yaml| if meant_json { as_json } else { as_yaml })
        }
        outcome => outcome,
    }
}

/// Stops just past the limit, since a pipe or a device does not know its size.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    if size > limits::MAX_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(size);
    (file.take(limits::MAX_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    let (reason, remedy) = match error.kind() {
        io::ErrorKind::FileTooLarge => return limits::Limit::Size.error().at(Location::file(name)),
        io::ErrorKind::NotFound => ("there is no such file".into(), "check the path"),
        io::ErrorKind::IsADirectory => ("it is a folder".into(), "name a file inside it"),
        _ => (error.to_string(), "check that you may read the file"),
    };
    Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {reason}"))
        .at(Location::file(name))
        .remedy(remedy)
}
