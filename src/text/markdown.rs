//! Foreign text written into Markdown, where it must stay text.

use super::prose;

/// One line that renders as it reads: no markup, links, tables or invisible characters.
pub(crate) fn escape(text: &str) -> String {
    let line = prose::line(text);
    let mut escaped = String::with_capacity(line.len());
    let opening_digits = line.bytes().take_while(u8::is_ascii_digit).count();
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_markup = match c {
            // These can start a block.
            '#' | '+' | '-' | '=' => at == 0,
            '.' | ')' => at > 0 && at == opening_digits,
            // Inside a word, an underscore starts no emphasis.
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            ':' => after.starts_with("//"),
            _ => "\\`*[]<>|~&$".contains(c),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A code span that is also safe in a table's cell.
pub(crate) fn code(text: &str) -> String {
    let line = prose::line(text).replace('|', "\\|");
    let longest_run = line.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let gap = if longest_run > 0 || line.is_empty() { " " } else { "" };
    format!("{fence}{gap}{line}{gap}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_plain_words_are_not() {
        assert_eq!(escape("use read_orders (v1.2)."), "use read_orders (v1.2).");
        assert_eq!(escape("# [a](http://b)\n<i>|_c_"), r"\# \[a\](http\://b) \<i\>\|\_c\_");
        assert_eq!(escape("12. a\u{202e}\u{e0041}b"), r"12\. ab");
    }

    #[test]
    fn a_code_span_cannot_be_closed_from_inside() {
        assert_eq!(code("a``b|c"), r"``` a``b\|c ```");
        assert_eq!(code("get"), "`get`");
    }
}
