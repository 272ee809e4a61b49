//! What a validator found, in the terms that repairs and messages need.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, JsonTypeSet, ValidationError, Validator};
use serde_json::Value;

use crate::common::pointer::{child, segments, unescape};
use crate::common::suggest::by_likeness;
use crate::common::words::{clip, listed, quoted};
use crate::model::surface::{Operation, Place};

/// The format given to integers, which JSON Schema would also let be `2.0` or a rounded `1e30`.
pub(super) const EXACT_INTEGER: &str = "exact-integer";
/// Bounds the work that a long list of wrong items can cause.
const MOST_FLAWS: usize = 1000;

pub(crate) struct Flaw {
    /// A JSON pointer into the value.
    pub at: String,
    pub fault: Fault,
}

pub(crate) enum Fault {
    /// The value has none of these types.
    Type(JsonTypeSet),
    /// The value is none of these.
    Choice(Vec<Value>),
    /// An integer arrived as a float.
    Inexact,
    Missing(String),
    /// The value meets none of several forms, each for its own reasons.
    NoForm(Vec<Vec<Flaw>>),
    Other(String),
}

pub(super) fn find(validator: &Validator, value: &Value) -> Vec<Flaw> {
    if validator.is_valid(value) {
        return Vec::new();
    }
    validator.iter_errors(value).take(MOST_FLAWS).flat_map(|error| flaws_of(&error)).collect()
}

fn flaws_of(error: &ValidationError) -> Vec<Flaw> {
    let at = error.instance_path().as_str().to_owned();
    let fault = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let forms = context.iter().map(|it| it.iter().flat_map(flaws_of).collect());
            return narrow(at, forms.collect());
        }
        Kind::OneOfMultipleValid { .. } => return Vec::new(),
        Kind::Type { kind } => Fault::Type(match kind {
            TypeKind::Single(only) => (*only).into(),
            TypeKind::Multiple(several) => *several,
        }),
        Kind::Enum { options } => Fault::Choice(options.as_array().cloned().unwrap_or_default()),
        Kind::Constant { expected_value } => Fault::Choice(vec![Value::clone(expected_value)]),
        Kind::Format { format } if format == EXACT_INTEGER => Fault::Inexact,
        Kind::Required { property } => Fault::Missing(property.as_str().unwrap_or("").into()),
        _ => Fault::Other(clip(&error.masked_with("it").to_string(), 200)),
    };
    vec![Flaw { at, fault }]
}

/// Reports on the one form of a union that the value was evidently meant to have, if there is one.
fn narrow(at: String, forms: Vec<Vec<Flaw>>) -> Vec<Flaw> {
    let mut types = JsonTypeSet::empty();
    let mut alike = Vec::new();
    for form in forms {
        match form.iter().find_map(|flaw| flaw.wanted_types().filter(|_| flaw.at == at)) {
            Some(wanted) => types = types.union(wanted),
            None => alike.push(form),
        }
    }
    // A wrong constant inside an object is taken for the discriminator of another form.
    let is_other_form = |form: &Vec<Flaw>| {
        (form.iter())
            .any(|it| it.at != at && matches!(&it.fault, Fault::Choice(one) if one.len() == 1))
    };
    if !alike.iter().all(is_other_form) {
        alike.retain(|form| !is_other_form(form));
    }
    let mut flaws = match alike.len() {
        0 => Vec::new(),
        1 => alike.pop().unwrap_or_default(),
        _ => vec![Flaw { at: at.clone(), fault: merge(&at, alike) }],
    };
    // A form of another type may be what was meant, as with "5" for an integer or "auto".
    if !types.is_empty()
        && flaws.iter().all(|it| it.at == at && matches!(it.fault, Fault::Choice(_)))
    {
        flaws.push(Flaw { at, fault: Fault::Type(types) });
    }
    flaws
}

/// Joins forms that each allow some values into one choice.
fn merge(at: &str, forms: Vec<Vec<Flaw>>) -> Fault {
    let choices = forms.iter().map(|form| match &form[..] {
        [Flaw { at: place, fault: Fault::Choice(values) }] if place == at => Some(values.clone()),
        _ => None,
    });
    match choices.collect::<Option<Vec<_>>>() {
        Some(choices) => Fault::Choice(choices.concat()),
        None => Fault::NoForm(forms),
    }
}

impl Flaw {
    pub fn wanted_types(&self) -> Option<JsonTypeSet> {
        match self.fault {
            Fault::Type(types) => Some(types),
            _ => None,
        }
    }

    /// Whether the value is right and only its spelling is not.
    pub fn is_cosmetic(&self) -> bool {
        match &self.fault {
            Fault::Inexact => true,
            Fault::NoForm(forms) => forms.iter().any(|form| form.iter().all(Self::is_cosmetic)),
            _ => false,
        }
    }

    /// Whether it is about a null that `root` has in an object, and outside any list.
    pub fn is_null_member(&self, root: &Value) -> bool {
        let member = segments(&self.at).try_fold(root, |value, key| value.as_object()?.get(&*key));
        !self.at.is_empty() && member.is_some_and(Value::is_null)
    }

    /// One sentence about a flaw in the argument `name`, whose value is `root`.
    pub fn describe(&self, name: &str, root: &Value) -> String {
        let path = |at: &str| dotted(&format!("/{name}{at}"));
        let found = root.pointer(&self.at);
        format!("{}.", self.clause(&path, found))
    }

    /// One sentence about a flaw in the assembled body. It quotes no value, as some are pins.
    pub fn describe_in_body(&self, operation: &Operation) -> String {
        let path = |at: &str| {
            let mut steps = at.splitn(3, '/').skip(1);
            let Some(property) = steps.next() else { return "the body".to_owned() };
            let argument =
                operation.placed(Place::Body).find(|it| it.wire.name == unescape(property));
            let name = argument.map_or(property, |it| &it.name);
            dotted(&format!("/{name}/{}", steps.next().unwrap_or("")))
        };
        format!("{}.", self.clause(&path, None))
    }

    fn clause(&self, path: &dyn Fn(&str) -> String, found: Option<&Value>) -> String {
        let place = path(&self.at);
        let instead = found.map_or_else(String::new, |it| format!(", not {}", quoted(it)));
        match &self.fault {
            Fault::Type(types) => {
                let types: Vec<_> = types.iter().map(with_article).collect();
                format!("{place} must be {}{instead}", types.join(" or "))
            }
            Fault::Choice(values) => {
                let mut values: Vec<_> = values.iter().map(spelled).collect();
                if values.len() > 20 {
                    values = by_likeness(found.and_then(Value::as_str).unwrap_or(""), values);
                }
                format!("{place} must be one of {}{instead}", listed(values, 500))
            }
            Fault::Inexact => format!("{place} {TOO_LARGE}"),
            Fault::Missing(name) => format!("{} is required", path(&child(&self.at, name))),
            Fault::NoForm(forms) => {
                let needs = forms.iter().map(|form| {
                    format!("({})", listed(form.iter().map(|it| it.clause(path, None)), 160))
                });
                let needs: Vec<_> = needs.take(6).collect();
                format!("{place} fits none of its forms: {}", needs.join(" or "))
            }
            Fault::Other(text) => format!("{place}: {text}"),
        }
    }
}

pub(crate) const TOO_LARGE: &str =
    "is too large to arrive with every digit as a JSON number; give it as a string";

/// A pointer as a model would write the path: `items.0.sku`, in backticks.
pub(crate) fn dotted(pointer: &str) -> String {
    let steps: Vec<_> = segments(pointer).filter(|it| !it.is_empty()).collect();
    format!("`{}`", clip(&steps.join("."), 100))
}

fn spelled(value: &Value) -> String {
    match value.as_str() {
        Some(word) if !word.is_empty() && !word.contains([' ', ',']) => word.to_owned(),
        _ => value.to_string(),
    }
}

fn with_article(kind: JsonType) -> String {
    match kind {
        JsonType::Null => kind.to_string(),
        JsonType::Array | JsonType::Integer | JsonType::Object => format!("an {kind}"),
        _ => format!("a {kind}"),
    }
}
