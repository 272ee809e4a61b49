//! The words of identifiers, and their number.

use super::Lexicon;

/// Names whose capitals do not mark the start of a word.
const COMPOUNDS: [&str; 9] =
    ["OAuth", "GitHub", "GitLab", "GraphQL", "OpenID", "OpenAPI", "IPv4", "IPv6", "WebSocket"];

/// Singular and plural forms that no rule gives.
const IRREGULAR: [(&str, &str); 13] = [
    ("person", "people"),
    ("child", "children"),
    ("index", "indices"),
    ("matrix", "matrices"),
    ("vertex", "vertices"),
    ("analysis", "analyses"),
    ("criterion", "criteria"),
    ("shelf", "shelves"),
    ("quiz", "quizzes"),
    ("cache", "caches"),
    ("movie", "movies"),
    ("cookie", "cookies"),
    ("hero", "heroes"),
];

/// Words that have one form only.
static INVARIANT: Lexicon = Lexicon::new(
    "access analytics audio auth aws billing chat cors data dns dnd \
    equipment feedback gas git health history https info information inventory ios kubernetes \
    kv mail media metadata mms news nfs os pricing research saas sales search security series shipping sms \
    software species staff storage support tls traffic tv usage weather",
);

/// Singular words that end as plurals do.
const SINGULAR_IN_S: [&str; 6] = ["alias", "atlas", "bias", "canvas", "lens", "this"];

/// The lower-case words of an identifier in any convention, or of prose.
pub(crate) fn words(text: &str) -> Vec<String> {
    written_words(text).map(str::to_lowercase).collect()
}

/// The words of `text` in ASCII, joined by underscores. Other letters are transliterated.
pub(crate) fn snake(text: &str) -> String {
    let spelled = written_words(text).map(|word| deunicode::deunicode_with_tofu_cow(word, ""));
    let mut joined = String::with_capacity(text.len());
    for word in spelled {
        for part in
            word.split(' ').filter(|part| part.contains(|c: char| c.is_ascii_alphanumeric()))
        {
            joined.push_str(if joined.is_empty() { "" } else { "_" });
            joined.extend(
                part.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()),
            );
        }
    }
    joined
}

fn written_words(text: &str) -> impl Iterator<Item = &str> {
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

/// The singular of a lower-case noun.
pub(crate) fn singular(word: &str) -> String {
    if let Some((one, _)) = IRREGULAR.iter().find(|(_, many)| *many == word) {
        return (*one).to_owned();
    }
    let Some(stem) = word.strip_suffix('s').filter(|_| ends_as_a_plural(word)) else {
        return word.to_owned();
    };
    if let Some(root) = stem.strip_suffix("ie").filter(|root| root.len() > 1) {
        return format!("{root}y");
    }
    let root = stem.strip_suffix('e').filter(|root| {
        let hisses = ["ss", "sh", "ch", "x", "zz", "tus", "nus", "pus", "rus"];
        hisses.iter().any(|end| root.ends_with(end)) || SINGULAR_IN_S.contains(root)
    });
    root.unwrap_or(stem).to_owned()
}

/// The plural of a lower-case noun, which may be plural already.
pub(crate) fn plural(word: &str) -> String {
    if let Some((_, many)) = IRREGULAR.iter().find(|(one, _)| *one == word) {
        return (*many).to_owned();
    }
    let is_noun = word.ends_with(|c: char| c.is_ascii_lowercase());
    if !is_noun || INVARIANT.has(word) || is_plural(word) {
        return word.to_owned();
    }
    match word.strip_suffix('y') {
        Some(root) if !root.ends_with(['a', 'e', 'o', 'u']) => format!("{root}ies"),
        _ if word.ends_with(['s', 'x', 'z']) || word.ends_with("ch") || word.ends_with("sh") => {
            format!("{word}es")
        }
        _ => format!("{word}s"),
    }
}

/// Whether a lower-case noun differs from its singular.
pub(crate) fn is_plural(word: &str) -> bool {
    ends_as_a_plural(word) || IRREGULAR.iter().any(|(_, many)| *many == word)
}

fn ends_as_a_plural(word: &str) -> bool {
    let singular_ending = ["ss", "us", "sis", "xis"].iter().any(|end| word.ends_with(end))
        && !matches!(word, "skus" | "menus" | "cpus" | "gpus");
    word.len() > 2
        && word.ends_with('s')
        && !word.contains(|c: char| c.is_ascii_digit())
        && !singular_ending
        && !SINGULAR_IN_S.contains(&word)
        && !INVARIANT.has(word)
}

/// `cancelling` for `cancel`.
pub(crate) fn gerund(verb: &str) -> String {
    static DOUBLING: Lexicon = Lexicon::new(
        "ban cancel commit drop forget get log pin put rerun reset run set ship star stop submit \
         tag transfer unban unpin unset unstar",
    );
    match (verb.strip_suffix('e'), verb.chars().last()) {
        (Some(stem), _) if !stem.ends_with('e') => format!("{stem}ing"),
        (_, Some(last)) if DOUBLING.has(verb) => format!("{verb}{last}ing"),
        _ => format!("{verb}ing"),
    }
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
        assert_eq!(snake("größe 名前 Limit"), "grosse_ming_qian_limit");
        assert_eq!(snake("списокЗаказов"), "spisok_zakazov");
    }

    #[test]
    fn number_goes_both_ways() {
        for (one, many) in [
            ("issue", "issues"),
            ("repository", "repositories"),
            ("key", "keys"),
            ("branch", "branches"),
            ("status", "statuses"),
            ("address", "addresses"),
            ("release", "releases"),
            ("alias", "aliases"),
            ("movie", "movies"),
            ("person", "people"),
            ("series", "series"),
            ("id", "ids"),
        ] {
            assert_eq!((singular(many), plural(one)), (one.into(), many.into()));
            assert_eq!((singular(one), plural(many)), (one.into(), many.into()));
        }
    }
}
