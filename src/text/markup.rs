//! Takes Markdown and HTML out of a spec's prose.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Only known elements are removed, as `<owner>/<name>` is text.
const INLINE_ELEMENTS: &str =
    "a abbr b code del em font i img kbd s samp small span strong sub sup tt u var";
const BLOCK_ELEMENTS: &str = "aside blockquote dd details div dl dt h1 h2 h3 h4 h5 h6 hr li ol p \
    pre section summary table tbody td th thead tr ul";

/// The running text of `source`. Headings, tables, code and asides count only if that is all.
pub(super) fn strip(source: &str) -> String {
    let source = without_elements(source);
    let (mut running, mut aside) = (String::new(), String::new());
    let mut depth = 0_usize;
    for event in Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_GFM) {
        let text = if depth == 0 { &mut running } else { &mut aside };
        match event {
            Event::Start(tag) if is_aside(tag.to_end()) => depth += 1,
            Event::End(tag) if is_aside(tag) => {
                depth = depth.saturating_sub(1);
                end_block(text);
            }
            Event::Start(Tag::List(_)) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                end_block(text);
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

/// Stands between blocks until they are joined. The parser lets none through from the source.
const BLOCK_END: char = '\0';

fn end_block(text: &mut String) {
    text.push(BLOCK_END);
}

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
    matches!(
        tag,
        TagEnd::Heading(_)
            | TagEnd::BlockQuote(_)
            | TagEnd::CodeBlock
            | TagEnd::Table
            | TagEnd::Image
    )
}

/// Removes HTML tags first, since the parser would hand back a whole HTML block unread.
fn without_elements(source: &str) -> String {
    let mut pieces = source.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let tag = piece.split_once('>');
        match tag.and_then(|(tag, rest)| Some((replacement(tag)?, rest))) {
            Some((gap @ "\n\n", rest)) => text.extend([gap, rest.trim_start()]),
            Some((gap, rest)) => text.extend([gap, rest]),
            None => text.extend(["<", piece]),
        }
    }
    text
}

fn replacement(tag: &str) -> Option<&'static str> {
    let name = (tag.trim_start_matches('/').split([' ', '\n', '/'])).next()?;
    let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    [("br", " "), (INLINE_ELEMENTS, ""), (BLOCK_ELEMENTS, "\n\n")]
        .into_iter()
        .find_map(|(names, gap)| is_among(names).then_some(gap))
}
