//! Keeps the part of a description that says more than the names around it do.

use itertools::Itertools;
use serde_json::Value;

use crate::infer::{self, Lexicon};
use crate::text::prose;

/// Words that tell a model nothing that a name and a type have not.
static FILLER: Lexicon = Lexicon::new(
    "a about account add all also an and any are as associated at available be being belong belongs by \
    can case change collection content contents create created data default defaults delete description detail details \
    edit either existing false fetch field filter find flag for from get given has have id identifier identifies identifying ids if in \
    include indicates info information instance into is it item its list listed look make match matching modify name named new \
    not number object of on one only optional or param parameter patch post provided put query read record remove request \
    requested required resource result retrieve retrieved return returned s search sensitive set setting should show single some specific \
    specified specifies specify string target text that the their them these this those to true type unique update updated \
    use used using value want was what whether which whose will with within you your",
);
/// What goes without saying for a value with one of these words in its name.
const IMPLIED: [(&str, &str); 8] = [
    ("email", "address"),
    ("query", "keyword term word"),
    ("quantity", "unit"),
    ("username", "handle login user"),
    ("description", "short brief"),
    ("since", "after last"),
    ("until", "before"),
    ("direction", "sort order"),
];
/// What goes without saying for a date or a time.
const OF_DATES: &str = "date time timestamp rfc 3339 iso 8601 format yyyy mm dd ddthh ssz";
/// Words that tell how a value must be written.
static FORM: Lexicon = Lexicon::new(
    "base64 byte cent comma epoch format formatted hex json millisecond minute second separated unit unix",
);
/// How sentences start that only point elsewhere.
const POINTERS: [&str; 7] =
    ["See ", "For more", "Learn more", "Read more", "More info", "Related guide", "Please see"];

/// The words that a reader has seen already.
#[derive(Clone, Default)]
pub(super) struct Known(Vec<String>);

impl Known {
    pub(super) fn and<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let words = texts.into_iter().flat_map(infer::words).map(|word| infer::singular(&word));
        Self(self.0.iter().cloned().chain(words).collect())
    }

    /// The sentences of `text` that have at least `least` words of news.
    pub(super) fn gist(&self, text: &str, least: usize) -> String {
        let says_more = |sentence: &&str| {
            !POINTERS.iter().any(|start| sentence.starts_with(start))
                && self.news(sentence) >= least
        };
        prose::split(text).filter(says_more).join(" ")
    }

    /// What `description` says of a value that its name and schema do not.
    pub(super) fn gist_of_value(
        &self,
        name: &str,
        schema: &Value,
        description: &str,
        is_in_path: bool,
    ) -> String {
        let values = schema["enum"].as_array().or(schema["items"]["enum"].as_array());
        let implied =
            IMPLIED.iter().filter(|(word, _)| name.contains(word)).map(|(_, implied)| *implied);
        let format =
            schema["format"].as_str().map(|it| if it.starts_with("date") { OF_DATES } else { it });
        let choices = values.into_iter().flatten().filter_map(Value::as_str);
        let known = self.and(choices.chain(implied).chain(format).chain([name]));
        // Only the description says what each number stands for.
        let is_numbered = values.is_some_and(|all| all.iter().any(Value::is_number));
        // An identifier or a choice speaks for itself, so one stray word about it is a synonym
        // and later sentences are fine print. Elsewhere, one word may be the unit.
        if !is_numbered && (is_in_path || values.is_some() || name.ends_with("_id")) {
            known.gist(prose::split(description).next().unwrap_or_default(), 2)
        } else {
            known.gist(description, 1)
        }
    }

    pub(super) fn news(&self, text: &str) -> usize {
        let is_news = |word: &&String| {
            let one = infer::singular(word);
            !FILLER.has(word)
                && !FILLER.has(&one)
                && !self.0.iter().any(|known| are_kin(known, &one))
        };
        infer::words(text).iter().filter(is_news).count()
    }
}

/// The first sentence of `text` that gives a value's unit, encoding or possible values, if any.
pub(super) fn about_form(text: &str) -> &str {
    let tells_form = |sentence: &&str| {
        let lists_values =
            sentence.matches(['"', '\'', '`']).count() >= 4 || sentence.contains("one of");
        lists_values || infer::words(sentence).iter().any(|word| FORM.has(&infer::singular(word)))
    };
    prose::split(text).take(2).find(tells_form).unwrap_or_default()
}

/// Whole sentences within `chars`. The first may run over by half again, rather than break off.
pub(super) fn shortened(text: &str, chars: usize) -> String {
    let first = prose::split(text).next().unwrap_or_default();
    prose::cut(text, first.chars().count().clamp(chars, chars.saturating_add(chars / 2)))
}

/// Whether one word is the other, or the start of it, as with `repo` and `repository`.
fn are_kin(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let stem = short.strip_suffix('e').filter(|stem| stem.len() > 3).unwrap_or(short);
    short == long || short.len() >= 3 && long.starts_with(stem)
}
