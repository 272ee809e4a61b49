//! The words of an error page, without markup and stack traces.

use crate::common::words::shortened;
use crate::result::xml::unescaped;

/// The attributes in which XML documents explain.
const EXPLAINING: [&str; 7] =
    ["description", "detail", "message", "msg", "reason", "text", "value"];

/// Drops the frames of a stack trace, and keeps the lines that say what happened.
pub(super) fn without_trace(text: &str) -> String {
    let starts = ["File \"", "from /", "goroutine ", "Traceback (", "Stack trace"];
    let is_frame = |line: &str| {
        let line = line.trim_start();
        let is_numbered =
            line.strip_prefix('#').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        starts.iter().any(|start| line.starts_with(start))
            || (line.starts_with("at ") && line.contains(['(', '/']))
            || (is_numbered && line.contains(['/', '{']))
            || line.contains(":in `")
            || line.contains(":in '")
    };
    let mut lines = text.lines().take(2000);
    let mut kept: Vec<_> = lines.by_ref().take_while(|line| !is_frame(line)).collect();
    // Python puts the exception last.
    if text.contains("Traceback (") {
        kept.extend(lines.filter(|line| !line.starts_with(' ') && !line.is_empty()).last());
    }
    kept.join("\n")
}

/// The title and words of an HTML page, or the words of an XML document.
pub(super) fn without_markup(markup: &str, max_chars: usize) -> String {
    let markup = markup.replace("<![CDATA[", "").replace("]]>", "");
    let is_page = ["<html", "<HTML", "<body"].iter().any(|tag| markup.contains(tag));
    let mut words: Vec<String> = Vec::new();
    let mut hidden = false;
    for piece in markup.split('<').skip(1) {
        let (tag, text) = piece.split_once('>').unwrap_or((piece, ""));
        let name = tag.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        if matches!(name.trim_start_matches('/'), "script" | "style" | "svg" | "nav") {
            hidden = !name.starts_with('/');
        }
        let attributes = (EXPLAINING.iter().filter(|_| !is_page))
            .filter_map(|name| tag.split_once(&format!(" {name}=\""))?.1.split('"').next());
        for text in attributes.chain([text]).filter(|_| !hidden) {
            let text = without_trace(&unescaped(text)).trim().to_owned();
            if !text.is_empty() && !words.contains(&text) {
                words.push(text);
            }
        }
        if words.len() >= if is_page { 6 } else { 20 } {
            break;
        }
    }
    shortened(&words.join(" – "), if is_page { max_chars / 2 } else { max_chars })
}
