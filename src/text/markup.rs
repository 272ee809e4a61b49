//! Takes Markdown and HTML out of a spec's prose.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Only known elements are removed, and only where they are used as such: `<table>.<column>` is text.
const INLINE_ELEMENTS: &str =
    "a abbr b code del em font i img kbd s samp small span strong sub sup tt u var";
const BLOCK_ELEMENTS: &str = "aside blockquote dd details div dl dt h1 h2 h3 h4 h5 h6 hr li ol p \
    pre section summary table tbody td th thead tr ul";
/// Those that are written without an end tag too.
const OPEN_ELEMENTS: &str = "br dd dt hr img li p td th tr";
/// Prose that has one of these is likely to mean a star as a star.
const PATTERN_WORDS: [&str; 6] = ["asterisk", "cron", "glob ", "pattern", "regex", "wildcard"];

/// The running text of `source`. Headings, tables, code and asides count only if that is all.
pub(super) fn strip(source: &str) -> String {
    let source = without_elements(source);
    let (mut running, mut aside) = (String::new(), String::new());
    let mut depth = 0_usize;
    let parser = Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_GFM);
    // For each emphasis that is open, the signs that it is written with if they are text.
    let mut signs = Vec::new();
    for (event, span) in parser.into_offset_iter() {
        let written = source.get(span.clone()).unwrap_or_default();
        let before = source.get(..span.start).unwrap_or_default();
        let text = if depth == 0 { &mut running } else { &mut aside };
        match event {
            Event::Start(tag) if is_aside(tag.to_end()) => depth += 1,
            Event::End(tag) if is_aside(tag) => {
                depth = depth.saturating_sub(1);
                text.push(BLOCK_END);
            }
            Event::Start(Tag::List(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                text.push(BLOCK_END);
            }
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong)) => {
                let sign =
                    written.get(..if tag == Tag::Strong { 2 } else { 1 }).unwrap_or_default();
                let is_text = signs.last().is_some_and(|outer: &&str| !outer.is_empty())
                    || !is_emphasis(&source, span);
                signs.push(if is_text { sign } else { "" });
                text.extend(signs.last().copied());
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => text.extend(signs.pop()),
            // A schedule, or a lone `* means all`.
            Event::Rule if written.trim() == "* * * * *" => text.push_str("* * * * * "),
            Event::Start(Tag::Item)
                if written.starts_with("* ") && !source.trim().contains('\n') =>
            {
                text.push_str("* ");
            }
            // Nobody escapes these for Markdown's sake, but a regular expression does.
            Event::Text(piece)
                if before.ends_with('\\')
                    && piece.starts_with(['.', '+', '?', '^', '$', '/', '\\']) =>
            {
                text.extend(["\\", &piece]);
            }
            Event::Html(html) | Event::InlineHtml(html) if html.starts_with("<!") => {}
            Event::Text(piece) | Event::Code(piece) => text.push_str(&piece),
            Event::Html(piece) | Event::InlineHtml(piece) => text.push_str(&piece),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => text.push(' '),
            _ => {}
        }
    }
    let text = if running.trim().is_empty() { aside } else { running };
    join_blocks(&text)
}

/// Whether the signs around `span` stress words, unlike those of `**/*.md`, `2*3*4` and `__init__`.
fn is_emphasis(source: &str, span: Range<usize>) -> bool {
    let part = |range| source.get(range).unwrap_or_default();
    let (before, written, after) =
        (part(0..span.start), part(span.clone()), part(span.end..source.len()));
    let inner = written.trim_matches(['*', '_']);
    let is_word = !inner.contains(char::is_whitespace);
    let is_identifier = written.starts_with("__")
        && is_word
        && !inner.contains(|c: char| c.is_uppercase() || c == ':');
    let is_pattern = || {
        let prose = source.to_lowercase();
        written.starts_with('*')
            && !written.starts_with("**")
            && PATTERN_WORDS.iter().any(|it| prose.contains(it))
    };
    // Scripts without spaces between words have emphasis within them.
    let joins = |c: char| c.is_ascii_alphanumeric() || "/=".contains(c);
    let has_suffix = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(joins));
    !(is_identifier
        || is_pattern()
        || before.ends_with(joins)
        || after.starts_with(joins) && !inner.ends_with([':', '.'])
        || has_suffix
        || inner.starts_with(['.', '/', ',', ':', '-', '?'])
        || inner.ends_with(['/', '-', '='])
        || !inner.contains(char::is_alphanumeric))
}

/// Stands between blocks until they are joined. The parser lets none through from the source.
const BLOCK_END: char = '\0';

/// Joins blocks into one line, so that each but the last ends as a sentence does.
fn join_blocks(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for block in text.split(BLOCK_END).map(str::trim).filter(|block| !block.is_empty()) {
        if line.ends_with(['.', '!', '?', ':', ';', ',', '。']) {
            line.push(' ');
        } else if !line.is_empty() {
            line.push_str(". ");
        }
        line.push_str(block);
    }
    line
}

fn is_aside(tag: TagEnd) -> bool {
    use TagEnd::{BlockQuote, CodeBlock, Heading, Image, Table};
    matches!(tag, Heading(_) | BlockQuote(_) | CodeBlock | Table | Image)
}

/// Removes HTML tags first, since the parser would hand back a whole HTML block unread.
fn without_elements(source: &str) -> String {
    let lowered = source.to_ascii_lowercase();
    let mut pieces = source.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let line = text.rsplit('\n').next().unwrap_or_default();
        let is_in_code = line.matches('`').count() % 2 == 1 && !line.contains("``");
        let tag = piece.split_once('>').filter(|_| !is_in_code);
        match tag.and_then(|(tag, rest)| Some((replacement(tag, rest, &lowered)?, rest))) {
            Some((gap @ "\n\n", rest)) => text.extend([gap, rest.trim_start()]),
            Some((gap, rest)) => text.extend([gap, rest]),
            None => text.extend(["<", piece]),
        }
    }
    text
}

/// What stands for a tag, before the `rest` up to the next one, if it is markup in `source`.
fn replacement(tag: &str, rest: &str, source: &str) -> Option<&'static str> {
    let name = (tag.trim_start_matches('/').split([' ', '\n', '/'])).next()?.to_ascii_lowercase();
    let is_among = |names: &str| names.split(' ').any(|known| known == name);
    let (_, gap) = [("br", " "), (INLINE_ELEMENTS, ""), (BLOCK_ELEMENTS, "\n\n")]
        .into_iter()
        .find(|(names, _)| is_among(names))?;
    // The end tag may have been cut off, so the start of a row or an item counts for it.
    let opens_parts =
        || rest.trim().is_empty() && ["<tr", "<li", "<dt"].iter().any(|it| source.contains(it));
    let is_markup = tag.contains(['/', '='])
        || is_among(OPEN_ELEMENTS)
        || source.contains(&format!("</{name}"))
        || opens_parts();
    is_markup.then_some(gap)
}
