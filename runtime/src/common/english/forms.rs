//! The other forms of a word: singular, plural and gerund.

use super::Lexicon;

/// Singular and plural forms that no rule gives.
const IRREGULAR: [(&str, &str); 14] = [
    ("person", "people"),
    ("child", "children"),
    ("index", "indexes"),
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
    "access analytics audio auth aws billing chat cms cors data devops dns \
    equipment feedback gas git gps health history https info information inventory ios kubernetes \
    kv mail media metadata mms news nfs os pricing research saas sales search security series shipping sms \
    software species staff storage support sys tls traffic usage weather whois",
);

/// Singular words that end as plurals do.
const SINGULAR_IN_S: [&str; 6] = ["alias", "atlas", "bias", "canvas", "lens", "this"];

/// The singular of a lower-case noun.
pub fn singular(word: &str) -> String {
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
pub fn plural(word: &str) -> String {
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
pub fn is_plural(word: &str) -> bool {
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
        && !word.ends_with("series")
        && !INVARIANT.has(word)
}

/// `cancelling` for `cancel`.
pub fn gerund(verb: &str) -> String {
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
