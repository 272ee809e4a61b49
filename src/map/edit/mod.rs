//! Changes a map's file in place, keeping its comments, order, spelling and line endings.
//!
//! A caller changes the [`Map`] as plain data. The difference is then carried over to the text,
//! and the text is read again to prove that it says what was wanted.

mod comments;
mod merge;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

pub use self::comments::Comments;
use self::syntax::Syntax;
use super::yaml::{self, Entry, Node};
use super::{Map, read, write};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::Document;
use crate::files;

/// A map's file as it is being edited.
#[derive(Clone)]
pub struct Editor {
    document: Arc<Document>,
    map: Map,
    /// The file's byte-order mark, if it has one.
    encoding: Option<&'static encoding_rs::Encoding>,
}

impl Editor {
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(path.display().to_string(), &files::read(path)?)
    }

    pub fn parse(name: String, bytes: &[u8]) -> Result<Self> {
        let document = Arc::new(Document::parse(name, bytes)?);
        let (map, _) = read(Arc::clone(&document))?;
        let encoding = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Ok(Self { document, map, encoding })
    }

    /// What the text now says.
    pub fn map(&self) -> &Map {
        &self.map
    }

    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// Makes the text say `wanted`, and writes each placement's `review` as a comment.
    ///
    /// Renames, removals and additions are told apart best when each kind has a call of its own.
    pub fn apply(&mut self, wanted: &Map) -> Result<()> {
        let (old, new) = (tree(&self.map), tree(wanted));
        if old == new {
            return Ok(());
        }
        self.refuse_damaged()?;
        let proven = |text: String| {
            self.with_text(&text).ok().filter(|it| tree(&it.map).to_value() == new.to_value())
        };
        let edited = (self.edited(&old, &new).and_then(proven))
            .or_else(|| self.rewritten(wanted).and_then(proven));
        *self = edited.ok_or_else(|| self.refusal())?;
        Ok(())
    }

    /// Adds a paragraph of comments at the end.
    pub fn append_comment(&mut self, lines: impl IntoIterator<Item = String>) -> Result<()> {
        self.refuse_damaged()?;
        let end = splice::line_ending(self.text());
        let comment: String = lines.into_iter().map(|line| format!("# {line}{end}")).collect();
        *self = self.with_text(&format!("{}{end}{comment}", self.text()))?;
        Ok(())
    }

    fn with_text(&self, text: &str) -> Result<Self> {
        let parsed = Self::parse(self.document.name.clone(), text.as_bytes())?;
        Ok(Self { encoding: self.encoding, ..parsed })
    }

    fn refuse_damaged(&self) -> Result<()> {
        let damage = self.document.warnings.iter().find(|it| it.rule == "encoding");
        let Some(damage) = damage else { return Ok(()) };
        let message = "the map is not valid UTF-8, so an edit would lose some of it";
        let error = Diagnostic::error("encoding", message).remedy("save it as UTF-8");
        Err(error.at(damage.location.clone()).into())
    }

    /// Replaces the file at `path` in one step, in the encoding that it had.
    pub fn save(&self, path: &Path) -> Result<()> {
        files::write_atomic(path, self.bytes())
    }

    fn bytes(&self) -> Vec<u8> {
        let marked = format!("\u{feff}{}", self.text());
        match self.encoding.map(encoding_rs::Encoding::name) {
            Some("UTF-16LE") => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some("UTF-16BE") => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => marked.into_bytes(),
            None => self.text().into(),
        }
    }

    fn edited(&self, old: &Node, new: &Node) -> Option<String> {
        let mut text = self.text().to_owned();
        if !text.ends_with('\n') {
            text += splice::line_ending(&text);
        }
        loop {
            let syntax = Syntax::parse(&text)?;
            let edit = merge::merge(&text, &syntax, old, new)?;
            if syntax.aliases.is_empty() {
                return edit.finish();
            }
            // An edit under an anchor must not reach its aliases, so those are written out first.
            // Each round leaves fewer of them.
            match edit.detach_aliases(&Document::parse("", text.as_bytes()).ok()?.root) {
                Some(detached) => text = detached.finish()?,
                None => return edit.finish(),
            }
        }
    }

    /// The last resort, for text in a form that no edit fits: the writer's layout, beneath the
    /// user's comments and own keys.
    fn rewritten(&self, wanted: &Map) -> Option<String> {
        let text = self.text().replace("\r\n", "\n").replace('\r', "\n");
        let own = self.document.root.as_object()?.iter().filter(|(key, _)| read::is_ignored(key));
        let mut entries: Vec<_> = own.map(|(key, it)| Entry::inline(key, it.clone())).collect();
        entries.extend(write::entries(wanted));
        let body = match splice::is_json(&text) {
            true => format!("{:#}\n", Node::Mapping(entries).to_value()),
            false => yaml::block(&entries, 0),
        };
        let syntax = Syntax::parse(&text)?;
        let comments = syntax.comments(0..text.len()).iter().filter_map(|it| text.get(it.clone()));
        let lost = comments.filter(|comment| !body.lines().any(|line| line.trim() == *comment));
        let whole = lost.flat_map(|comment| [comment, "\n"]).collect::<String>() + &body;
        Some(whole.replace('\n', splice::line_ending(self.text())))
    }

    fn refusal(&self) -> Diagnostic {
        let remedy =
            "write its tools and actions in plain YAML, a line for each, or edit it by hand";
        Diagnostic::error("uneditable-map", "the map cannot be edited safely, so it was left alone")
            .at(Location::file(&self.document.name))
            .remedy(remedy)
    }
}

/// The map as the writer would lay it out.
fn tree(map: &Map) -> Node {
    Node::Mapping(write::entries(map))
}
