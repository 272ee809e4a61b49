//! Writes commented YAML in which any text stays text.

use std::borrow::Cow;
use std::fmt::Write;

use itertools::Itertools;
use serde_json::Value;

use crate::text::wrap::wrap;

const WIDTH: usize = 100;
const STEP: usize = 2;

/// A value, with the layout that it is to have.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// On the line of its key; long text is wrapped beneath it.
    Inline(Value),
    /// A line for each entry.
    Mapping(Vec<Entry>),
    /// A line for each item.
    List(Vec<Node>),
}

/// A key and its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub value: Node,
    /// The lines of comment above it.
    pub comments: Vec<String>,
    /// Whether a blank line comes first.
    pub apart: bool,
}

impl Node {
    /// On one line if that is short, and otherwise on several.
    pub fn fitted(value: Value) -> Self {
        match value {
            value if flow(&value).len() <= WIDTH * 2 / 3 => Self::Inline(value),
            Value::Array(items) => Self::List(items.into_iter().map(Self::fitted).collect()),
            Value::Object(members) => Self::Mapping(fitted_entries(members)),
            scalar => Self::Inline(scalar),
        }
    }

    /// On the line of `key`, if there is room.
    pub fn on_one_line_after(self, key: &str) -> Self {
        let value = self.to_value();
        if key.len() + flow(&value).len() <= WIDTH - 2 * STEP { Self::Inline(value) } else { self }
    }

    /// The entries of a mapping in either layout.
    pub fn entries(&self) -> Option<Cow<'_, [Entry]>> {
        match self {
            Self::Mapping(entries) => Some(entries.into()),
            Self::Inline(Value::Object(members)) => Some(fitted_entries(members.clone()).into()),
            _ => None,
        }
    }

    /// The items of a list in either layout. Any other value is its own only item.
    pub fn items(&self) -> Cow<'_, [Self]> {
        match self {
            Self::List(items) => items.into(),
            Self::Inline(Value::Array(items)) => items.iter().cloned().map(Self::fitted).collect(),
            other => std::slice::from_ref(other).into(),
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::Inline(value) => value.clone(),
            Self::Mapping(entries) => {
                (entries.iter()).map(|entry| (entry.key.clone(), entry.value.to_value())).collect()
            }
            Self::List(items) => items.iter().map(Self::to_value).collect(),
        }
    }
}

fn fitted_entries(members: serde_json::Map<String, Value>) -> Vec<Entry> {
    members.into_iter().map(|(key, value)| Entry::new(key, Node::fitted(value))).collect()
}

impl Entry {
    pub fn new(key: impl Into<String>, value: Node) -> Self {
        Self { key: key.into(), value, comments: Vec::new(), apart: false }
    }

    pub fn inline(key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::new(key, Node::Inline(value.into()))
    }

    /// Its own comments and those within it.
    pub fn all_comments(&self) -> Vec<String> {
        let within = self.value.entries().unwrap_or_default();
        let within = within.iter().flat_map(Self::all_comments);
        self.comments.iter().cloned().chain(within).collect()
    }
}

/// Entries as whole lines, with their keys in column `indent`.
pub fn block(entries: &[Entry], indent: usize) -> String {
    let mut text = String::new();
    for entry in entries {
        if entry.apart {
            text.push('\n');
        }
        text.extend(entry.comments.iter().map(|remark| comment(remark, indent)));
        let key = scalar(&entry.key, Context::Key);
        text += &format!("{:indent$}{key}:", "");
        text += &after_key(&entry.value, indent, key.len());
    }
    text
}

/// One whole line of comment. Nothing in `remark` can end it early.
pub fn comment(remark: &str, indent: usize) -> String {
    format!("{:indent$}# {}\n", "", remark.replace(|c| !is_printable(c), " ").trim())
}

/// A value on one line, fit to stand inside `{…}` or `[…]`.
pub fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text, Context::Flow),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).join(", ")),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", scalar(key, Context::Flow), flow(value))
            };
            format!("{{{}}}", members.iter().map(member).join(", "))
        }
        other => other.to_string(),
    }
}

/// What follows the colon of a key in `column`, to the end of its last line.
pub fn after_key(node: &Node, column: usize, key_length: usize) -> String {
    let (indent, room) = (column + STEP, WIDTH.saturating_sub(column + key_length + 1));
    match node {
        Node::Inline(Value::String(text)) => (beneath(text, indent, room))
            .unwrap_or_else(|| format!(" {}\n", scalar(text, Context::Block))),
        Node::Mapping(entries) if !entries.is_empty() => format!("\n{}", block(entries, indent)),
        Node::List(items) if !items.is_empty() => {
            format!("\n{}", items.iter().map(|item| list_item(item, indent)).join(""))
        }
        short => format!(" {}\n", flow(&short.to_value())),
    }
}

pub fn list_item(item: &Node, indent: usize) -> String {
    match after_key(item, indent, 0) {
        nested if nested.starts_with('\n') => format!("{:indent$}- {}", "", nested.trim_start()),
        inline => format!("{:indent$}-{inline}", ""),
    }
}

/// Prose as a block scalar, if it needs the room and would be read back the same.
fn beneath(text: &str, indent: usize, room: usize) -> Option<String> {
    let is_tidy = |line: &str| line == line.trim() && line.chars().all(is_printable);
    let (header, lines) = if text.contains('\n') {
        let body = text.strip_suffix('\n').unwrap_or(text);
        let header = if body == text { "|-" } else { "|" };
        let fits = !body.is_empty() && body == body.trim() && body.split('\n').all(is_tidy);
        fits.then(|| (header, body.split('\n').map(str::to_owned).collect()))?
    } else {
        // An endpoint has one space, and is easier to find on the line of its key.
        let is_prose = text.matches(' ').count() > 1 && !text.contains("  ");
        let fits = text.len() >= room && is_prose && is_tidy(text);
        fits.then(|| (">-", wrap(text, WIDTH.saturating_sub(indent))))?
    };
    let indented =
        |line: &String| format!("{:1$}{line}\n", "", if line.is_empty() { 0 } else { indent });
    Some(format!(" {header}\n{}", lines.iter().map(indented).collect::<String>()))
}

/// Where a scalar stands, which decides what it may hold without quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Block,
    Key,
    Flow,
}

/// Text on one line, in quotes unless every reader of YAML takes it for text without.
pub fn scalar(text: &str, context: Context) -> String {
    const KEYWORDS: [&str; 12] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let special: &[char] = match context {
        Context::Block => &[],
        Context::Key => &[':'],
        Context::Flow => &[':', ',', '[', ']', '{', '}', '?'],
    };
    let is_plain = (text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '/')
        || text.starts_with("../"))
        && text == text.trim_end()
        && text.chars().all(is_printable)
        && !(text.contains(special) || text.contains(": ") || text.contains(" #"))
        && !text.ends_with(':')
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// Text in double quotes, which JSON reads too.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            c if is_printable(c) => quoted.push(c),
            c => drop(write!(quoted, "\\u{:04x}", u32::from(c))),
        }
    }
    quoted + "\""
}

/// False for what YAML forbids, what ends a line, and what reorders the text around it.
fn is_printable(c: char) -> bool {
    let is_special = matches!(
        c,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    );
    !c.is_control() && !is_special
}
