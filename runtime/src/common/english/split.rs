//! The words of identifiers and of prose.

/// Names whose capitals do not mark the start of a word.
const COMPOUNDS: [&str; 9] =
    ["OAuth", "GitHub", "GitLab", "GraphQL", "OpenID", "OpenAPI", "IPv4", "IPv6", "WebSocket"];

/// The lower-case words of an identifier in any convention, or of prose.
pub fn words(text: &str) -> Vec<String> {
    written_words(text).map(str::to_lowercase).collect()
}

/// The words of `text`, spelled as they are there.
pub fn written_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (word, tail) = rest.split_at_checked(first_word_length(rest))?;
            rest = tail;
            (!word.is_empty()).then_some(word)
        })
    })
}

fn first_word_length(run: &str) -> usize {
    if run.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return run.len();
    }
    let compound = COMPOUNDS.iter().find(|name| run.starts_with(*name));
    let skip = compound.map_or(1, |name| name.len());
    let mut in_capitals = compound.is_none() && run.starts_with(char::is_uppercase);
    for (at, letter) in run.char_indices().skip(skip) {
        if letter.is_uppercase() {
            let after = run.get(at + letter.len_utf8()..).unwrap_or_default();
            if !in_capitals || continues_a_word(after) {
                return at;
            }
        }
        in_capitals = letter.is_uppercase();
    }
    run.len()
}

/// Whether the capital before `after` opens a word, and is not the end of `IDs`.
fn continues_a_word(after: &str) -> bool {
    let mut lower = after.chars().take_while(|c| c.is_lowercase());
    !matches!((lower.next(), lower.next()), (None, _) | (Some('s'), None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_convention() {
        for (identifier, expected) in [
            ("issueGetRepoComments_v2", "issue get repo comments v2"),
            ("listIDsByURL", "list ids by url"),
            ("HTTPServerError", "http server error"),
            ("createOAuth2Application", "create oauth2 application"),
            ("page[size]", "page size"),
            ("X-Request-ID", "x request id"),
            ("listCoreV1Pod", "list core v1 pod"),
            ("größeÄndern", "größe ändern"),
            ("--", ""),
        ] {
            assert_eq!(words(identifier).join(" "), expected);
        }
    }
}
