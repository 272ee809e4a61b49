//! The tests that a rule makes of names and of argument values.

use std::ops::Not;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wildmatch::WildMatch;

/// Ordered so that `min` is "and" and `max` is "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    /// The API might read the value either way.
    Doubtful,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Doubtful => Self::Doubtful,
            Self::Yes => Self::No,
        }
    }
}

/// One value or a list of them. A written one is never empty, lest a slip should match everything.
#[derive(Deserialize)]
#[serde(try_from = "Value", bound = "T: DeserializeOwned")]
pub(super) struct Several<T>(pub Vec<T>);

impl<T> Default for Several<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: DeserializeOwned> TryFrom<Value> for Several<T> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let items = match value {
            Value::Array(items) => items,
            single => vec![single],
        };
        if items.is_empty() || items.iter().any(Value::is_null) {
            return Err("a value is missing; give one, or leave the key out".into());
        }
        let read = items.into_iter().map(|item| {
            let hint = if item.is_string() { "" } else { "; put it in quotes" };
            serde_json::from_value(item).map_err(|error| format!("{error}{hint}"))
        });
        read.collect::<Result<_, _>>().map(Self)
    }
}

impl<T> Several<T> {
    /// Whether one of them passes the test, or none was asked for.
    pub fn admit(&self, test: impl Fn(&T) -> bool) -> bool {
        self.0.is_empty() || self.0.iter().any(test)
    }
}

/// Names in which `*` stands for any text and `?` for one character.
#[derive(Default, Deserialize)]
#[serde(from = "Several<String>")]
pub(super) struct Patterns(Vec<WildMatch>);

impl From<Several<String>> for Patterns {
    fn from(written: Several<String>) -> Self {
        Self(written.0.iter().map(|it| WildMatch::new(it)).collect())
    }
}

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one of them matches, or none was asked for.
    pub fn admit(&self, name: &str) -> bool {
        self.is_empty() || self.0.iter().any(|pattern| pattern.matches(name))
    }

    pub fn first_unmatched(&self, names: &[String]) -> Option<String> {
        let unmatched = self.0.iter().find(|it| !names.iter().any(|name| it.matches(name)));
        unmatched.map(ToString::to_string)
    }
}

/// What a rule asks of one argument: one of some values, or the tests of a mapping.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Condition {
    values: Vec<Value>,
    tests: Tests,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Tests {
    present: Option<bool>,
    above: Option<f64>,
    below: Option<f64>,
}

impl TryFrom<Value> for Condition {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let mut condition = Self::default();
        if written.is_object() {
            condition.tests = serde_json::from_value(written).map_err(|it| it.to_string())?;
        } else {
            condition.values = Several::try_from(written)?.0;
        }
        let is_empty = condition.values.is_empty() && condition.tests == Tests::default();
        if is_empty || condition.values.iter().any(|it| text_of(it).is_none()) {
            return Err("give a value, a list of values, or `present`, `above` or `below`".into());
        }
        Ok(condition)
    }
}

impl Condition {
    /// Tests the values at a dotted path, which leads through lists to each of their items.
    pub fn test(&self, arguments: &Map<String, Value>, path: &str) -> Truth {
        let mut found = Vec::new();
        gather_in(arguments, path, &mut found);
        let truths = || found.iter().map(|value| self.test_value(*value));
        match (truths().min(), truths().max()) {
            (Some(least), Some(most)) if least == most => least,
            (Some(_), _) => Truth::Doubtful,
            (None, _) => self.test_value(None),
        }
    }

    /// Tests the default that the spec gives for an absent argument, which the API may not keep to.
    pub fn test_assumed(&self, default: Option<&Value>) -> Truth {
        let default = default.filter(|it| self.tests.present.is_none() && !it.is_null());
        let values = default.map_or(&[][..], crate::common::json::one_or_many);
        let truths = values.iter().map(|value| self.test_value(Some(value)));
        truths.max().unwrap_or(Truth::No).min(Truth::Doubtful)
    }

    fn test_value(&self, value: Option<&Value>) -> Truth {
        let Tests { present, above, below } = self.tests;
        let Some(value) = value else {
            return (present == Some(false)).into();
        };
        let bound = |holds: &dyn Fn(f64) -> bool| {
            number_of(value).map_or(Truth::Doubtful, |it| holds(it).into())
        };
        let truths = [
            present.map(Truth::from),
            above.map(|limit| bound(&|number| number > limit)),
            below.map(|limit| bound(&|number| number < limit)),
            self.values.iter().map(|wanted| is_same(wanted, value)).max(),
        ];
        truths.into_iter().flatten().min().unwrap_or(Truth::No)
    }
}

/// Compares as the API would, to which `5` and `"5"` are one value and `Prod` may be `prod`.
fn is_same(wanted: &Value, value: &Value) -> Truth {
    let (Some(pattern), Some(text)) = (text_of(wanted), text_of(value)) else {
        return if value.is_null() { Truth::No } else { Truth::Doubtful };
    };
    // `docs/*` must not grant `docs/../keys/a`, nor `keys/*` let it past.
    if pattern != text && pattern.contains(['*', '?']) && steps(&text).any(|step| step == "..") {
        return Truth::Doubtful;
    }
    if WildMatch::new(&pattern).matches(&text) {
        return Truth::Yes;
    }
    match (number_of(wanted), number_of(value)) {
        (Some(one), Some(other)) if one == other => {
            let is_exact = wanted.is_number() && value.is_number() && one.abs() < 1e15;
            if is_exact { Truth::Yes } else { Truth::Doubtful }
        }
        _ if may_mean(&pattern, &text) => Truth::Doubtful,
        _ => Truth::No,
    }
}

/// Whether a lenient API might read the text, or an item between its commas, as the pattern.
fn may_mean(pattern: &str, text: &str) -> bool {
    let synonyms: &[&str] = match pattern {
        "true" => &["1", "on", "t", "y", "yes"],
        "false" => &["0", "f", "n", "no", "off"],
        _ => &[],
    };
    let [plain, as_path] = [pattern, &resolved(pattern)].map(WildMatch::new_case_insensitive);
    (text.split(',').chain([text]).map(str::trim)).any(|item| {
        plain.matches(item)
            || as_path.matches(&resolved(item))
            || synonyms.iter().any(|it| it.eq_ignore_ascii_case(item))
    })
}

/// A path without its empty, `.` and `..` steps.
fn resolved(path: &str) -> String {
    let mut kept = Vec::new();
    for step in steps(path) {
        match step {
            "" | "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(step),
        }
    }
    kept.join("/")
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\'])
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn number_of(value: &Value) -> Option<f64> {
    (value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()))
        .filter(|it: &f64| it.is_finite())
}

/// A name may itself hold dots, so each key that begins the path is followed. A key in another case
/// may or may not be read, so it counts beside the exact one, or beside its absence.
fn gather_in<'v>(object: &'v Map<String, Value>, path: &str, found: &mut Vec<Option<&'v Value>>) {
    let mut is_present = false;
    for (key, value) in object {
        let Some((start, rest)) = path.split_at_checked(key.len()) else { continue };
        if start.eq_ignore_ascii_case(key) && (rest.is_empty() || rest.starts_with('.')) {
            let before = found.len();
            gather(value, rest.get(1..), found);
            is_present |= start == key && found.len() > before;
        }
    }
    if !is_present {
        found.push(None);
    }
}

fn gather<'v>(value: &'v Value, path: Option<&str>, found: &mut Vec<Option<&'v Value>>) {
    match (value, path) {
        (Value::Array(items), None) if items.is_empty() => found.push(Some(&Value::Null)),
        (Value::Array(items), _) => items.iter().for_each(|item| gather(item, path, found)),
        (Value::Object(object), Some(path)) => gather_in(object, path, found),
        (_, Some(_)) => found.push(None),
        (_, None) => found.push(Some(value)),
    }
}
