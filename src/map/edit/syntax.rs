//! Where each part of a YAML text starts and ends.

use std::collections::HashMap;
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Options, Parser, StrInput, StructureStyle};

use crate::document::child;

pub type Span = Range<usize>;

pub struct Syntax {
    pub root: Written,
    /// Each comment from its `#`, in order.
    comments: Vec<Span>,
    pub aliases: Vec<Alias>,
}

/// A value as it is written.
pub struct Written {
    pub span: Span,
    pub kind: Kind,
    /// Whether it is in brackets.
    pub is_flow: bool,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A scalar that stands on one line.
    Word,
    Mapping,
    List,
    /// An alias, an empty value, or text on lines of its own.
    Other,
}

/// An entry of a mapping, or an item of a list.
pub struct Member {
    /// Empty for an item.
    pub key: String,
    /// The key or the dash.
    pub head: Span,
    pub value: Written,
}

impl Member {
    pub fn span(&self) -> Span {
        self.head.start..self.value.span.end
    }
}

pub struct Alias {
    pub span: Span,
    /// The value that it stands for, as text and as a JSON pointer.
    pub anchor: (Span, String),
}

impl Syntax {
    /// `text` has been read as a document before, which bounds its depth.
    pub fn parse(text: &str) -> Option<Self> {
        let mut options = Options::default();
        options.set_emit_comments(false);
        let mut reader = Reader {
            text,
            parser: Parser::new_from_str_with_options(text, options),
            scanned: 0,
            comments: Vec::new(),
            anchors: HashMap::new(),
            aliases: Vec::new(),
        };
        let first = std::iter::from_fn(|| reader.next()).find(|(event, _)| event.is_node())?;
        let root = reader.value(first, "")?;
        reader.pass(text.len()..text.len());
        let Reader { comments, aliases, .. } = reader;
        Some(Self { root, comments, aliases })
    }

    /// The comments that start within `span`.
    pub fn comments(&self, span: Span) -> &[Span] {
        let before = |offset| self.comments.partition_point(|it| it.start < offset);
        (self.comments.get(before(span.start)..before(span.end))).unwrap_or_default()
    }
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// The end of the last scalar.
    scanned: usize,
    comments: Vec<Span>,
    anchors: HashMap<usize, (Span, String)>,
    aliases: Vec<Alias>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<(Event<'a>, Span)> {
        let (event, span) = self.parser.next_event()?.ok()?;
        Some((event, span.start.byte_offset()?..span.end.byte_offset()?))
    }

    fn value(&mut self, (event, span): (Event<'a>, Span), pointer: &str) -> Option<Written> {
        let written = match &event {
            Event::MappingStart { style, .. } => {
                self.collection(Kind::Mapping, *style, span, pointer)?
            }
            Event::SequenceStart { style, .. } => {
                self.collection(Kind::List, *style, span, pointer)?
            }
            _ => self.leaf(&event, span)?,
        };
        if let Some(anchor) = event.anchor_id() {
            (self.anchors).insert(anchor, (written.span.clone(), pointer.to_owned()));
        }
        Some(written)
    }

    fn leaf(&mut self, event: &Event, span: Span) -> Option<Written> {
        let typed = self.text.get(span.clone())?.trim_end();
        let span = span.start..span.start + typed.len();
        let is_word = event.scalar().is_some_and(|(value, style)| {
            let is_quoted = typed.starts_with(['"', '\'']) && typed != value;
            !typed.is_empty() && !typed.contains('\n') && (style.is_plain() || is_quoted)
        });
        if let Some(anchor) = event.alias_id() {
            let anchor = self.anchors.get(&anchor)?.clone();
            self.aliases.push(Alias { span: span.clone(), anchor });
        }
        if !typed.is_empty() {
            self.pass(span.clone());
        }
        let kind = if is_word { Kind::Word } else { Kind::Other };
        Some(Written { span, kind, is_flow: false, members: Vec::new() })
    }

    fn collection(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        opening: Span,
        pointer: &str,
    ) -> Option<Written> {
        let is_flow = style == StructureStyle::Flow;
        let mut members: Vec<Member> = Vec::new();
        let closing = loop {
            let step = self.next()?;
            if !step.0.is_node() {
                break step.1;
            }
            members.push(match kind {
                Kind::Mapping => self.entry(step, pointer)?,
                _ => self.item(step, &child(pointer, &members.len().to_string()), is_flow)?,
            });
        };
        let span = match (members.first(), members.last()) {
            (Some(first), Some(last)) if !is_flow => first.head.start..last.value.span.end,
            _ => opening.start..closing.start + 1,
        };
        Some(Written { span, kind, is_flow, members })
    }

    fn entry(&mut self, step: (Event<'a>, Span), pointer: &str) -> Option<Member> {
        let key = step.0.scalar().map_or("", |(key, _)| key).to_owned();
        let head = self.value(step, pointer)?.span;
        let step = self.next()?;
        let is_empty = matches!(step.0.scalar(), Some(("" | "~", style)) if style.is_plain())
            && self.text.get(step.1.clone()) != Some("~");
        let mut value = self.value(step, &child(pointer, &key))?;
        if is_empty {
            let end = head.end + usize::from(self.text.get(head.end..)?.starts_with(':'));
            (value.span, value.kind) = (end..end, Kind::Other);
        }
        Some(Member { key, head, value })
    }

    fn item(&mut self, step: (Event<'a>, Span), pointer: &str, is_flow: bool) -> Option<Member> {
        let value = self.value(step, pointer)?;
        let mut start = value.span.start;
        if !is_flow {
            let before = self.text.get(..start)?;
            let opens_line = |at: &usize| {
                let lead = before.get(..*at).unwrap_or_default().trim_end_matches([' ', '-']);
                lead.ends_with('\n')
            };
            start = before.rmatch_indices('-').map(|(at, _)| at).find(opens_line)?;
        }
        Some(Member { key: String::new(), head: start..value.span.start, value })
    }

    /// Steps over a scalar. Between two scalars, any `#` starts a comment.
    fn pass(&mut self, scalar: Span) {
        let mut offset = self.scanned;
        for line in (self.text.get(offset..scalar.start).unwrap_or_default()).split_inclusive('\n')
        {
            if let Some(hash) = line.find('#') {
                self.comments.push(offset + hash..offset + line.trim_end().len());
            }
            offset += line.len();
        }
        self.scanned = self.scanned.max(scalar.end);
    }
}
