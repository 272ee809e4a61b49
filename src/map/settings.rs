//! The settings that the map, a tool, an action and an operation can each carry.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};
use toolfold_runtime::surface::{
    Effect, Endpoint, FailureRule, KeySlot, Paging, PagingStyle, Place,
};
use toolfold_runtime::tooling::time;

use super::actions::ENDPOINT;
use super::format::{
    Always, ByName, COUNT, Choice, Cursor, Custom, FLAG, Flattened, Form, Keys, LITERAL, List,
    ORIGIN, Origin, Required, TEXT, keys,
};
use super::names::{ARGUMENT_NAME, VARIABLE};
use super::yaml::Node;

keys! {
    /// Choices about operations. What is unset comes from the level above, the lock, or the spec.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Settings {
        /// What the operation does. It decides the tool's annotations and how repeats are handled.
        pub effect: Option<Effect> as Choice(&Effect::ALL),
        /// Whether the API itself makes a repeat harmless, so that it always goes through.
        pub convergent: Option<bool> as FLAG,
        /// Where the API takes an idempotency key, such as `header:Idempotency-Key`.
        pub idempotency_key: Option<KeySlot> as KEY_SLOT,
        /// How long the API knows such a key, so that a write may be sent again. The default is 5m.
        pub key_window: Option<u64> as DURATION,
        /// How long a finished write is remembered, such as 90s, 10m, 2h or 1d. The default is 1h.
        #[key = "window"]
        pub done_window: Option<u64> as DURATION,
        /// How long a write of unknown outcome is remembered. The default is 1d.
        pub unknown_window: Option<u64> as DURATION,
        /// The read that returns what this write replaces, so that a call gives only what changes.
        pub merge: Option<PriorRead> as MERGE,
        /// The fields of a reply that come as base64 and are shown as text, as dotted paths.
        pub decode: Option<Vec<String>> as FIELDS,
        /// The fields of a result to keep when a call names none, as dotted paths.
        pub fields: Option<Vec<String>> as FIELDS,
        /// The size at which a result is cut. The default is 20000.
        pub max_bytes: Option<usize> as COUNT,
        /// How the API pages a list, where that is not recognised.
        pub paging: Option<Paging> as PAGING,
        /// How the API reports a failure inside a successful reply.
        pub failure: Option<FailureRule> as FAILURE,
        /// The optional inputs that the tool's schema shows. The others are still accepted.
        pub listed: Option<Vec<String>> as List(TEXT),
        /// Settings for inputs, by `place:name`, or by the API's bare name for any place.
        pub arguments: IndexMap<String, ArgumentSettings>
            as ByName(ARGUMENT, "each argument under the API's name for it"),
        pub origin: Origin as ORIGIN,
    }
}

keys! {
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct ArgumentSettings {
        /// The name that the model uses.
        pub name: Option<String> as ARGUMENT_NAME,
        /// What the model is told about it.
        pub description: Option<String> as TEXT,
        /// The value to send when a call gives none.
        pub default: Option<Value> as LITERAL,
        /// The only values that a call may give.
        #[key = "enum"]
        pub values: Option<Vec<Value>> as VALUES,
        /// Never send it, and let no call give it.
        pub hide: Option<bool> as FLAG,
        /// Always send this value, and let no call give another.
        pub pin: Option<Value> as LITERAL,
        /// Always send the value of this environment variable.
        pub pin_env: Option<String> as VARIABLE,
        /// Whether the tool's schema shows it. An unlisted argument is still accepted.
        pub listed: Option<bool> as FLAG,
        /// Whether a path value may span segments.
        pub slashes: Option<bool> as FLAG,
        /// The list in which a name is found, so that a call may give one for an id.
        pub lookup: Option<Lookup> as Lookup::FORM,
        /// How the API wants the text that a call gives.
        pub encode: Option<Encoding> as Choice(&[Encoding::Base64]),
        pub origin: Origin as ORIGIN,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    Base64,
}

keys! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct PriorRead {
        /// The read, as in `GET /orders/{id}`.
        pub operation: Endpoint as Required(ENDPOINT, "add one, as in `operation: GET /labels`"),
        /// Its inputs beyond those that it shares with the call: each a value, or `$inputs.NAME`.
        pub with: IndexMap<String, Value> as ByName(LITERAL, "each input with its value"),
    }
}

keys! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct Lookup {
        pub read: PriorRead as Flattened,
        /// The field of a listed thing that holds its name.
        pub by: String as Always(TEXT, "name".to_owned()),
        /// The field that holds its id.
        pub value: String as Always(TEXT, "id".to_owned()),
    }
}

impl From<Endpoint> for PriorRead {
    fn from(operation: Endpoint) -> Self {
        Self { operation, with: IndexMap::new() }
    }
}

keys! {
    impl Paging {
        /// How a later page is asked for.
        style: PagingStyle as Always(PAGING_STYLE, PagingStyle::Auto),
        /// The parameter that asks for a later page.
        parameter: Option<String> as TEXT,
        /// The field that holds the next cursor.
        next: Option<String> as TEXT,
        /// The field that holds the list.
        items: Option<String> as TEXT,
        /// The field that holds the size of the whole list.
        total: Option<String> as TEXT,
    }
}

keys! {
    struct Failure {
        /// The field that tells.
        pub field: String as Required(TEXT, "add it, as in `{field: ok, equals: false}`"),
        /// The value that means failure. Without one, any but null, false or empty does.
        pub equals: Option<Value> as LITERAL,
        /// The field that holds the explanation.
        pub message: Option<String> as TEXT,
    }
}

impl Settings {
    /// The reads that its `merge` and its lookups name, each with its place.
    pub fn prior_reads(&self) -> impl Iterator<Item = (&PriorRead, Origin)> {
        let lookups = (self.arguments.values())
            .filter_map(|set| Some((&set.lookup.as_ref()?.read, set.origin.child("lookup"))));
        self.merge.iter().map(|read| (read, self.origin.child("merge"))).chain(lookups)
    }

    /// Fills in what is unset from the level above.
    pub fn inherit(&mut self, above: &Self) {
        let own = self.arguments.clone();
        self.fill(above);
        for (key, argument) in &above.arguments {
            // On one level `path:id` wins over `id`, which until now was the nearer.
            let nearer = key.split_once(':').and_then(|(_, name)| own.get(name));
            let merged = self.arguments.entry(key.clone()).or_default();
            nearer.into_iter().chain([argument]).for_each(|it| merged.inherit(it));
        }
    }
}

impl ArgumentSettings {
    /// Fills in what is unset from the level above.
    pub fn inherit(&mut self, above: &Self) {
        if self.is_empty() {
            self.origin = above.origin.clone();
        }
        let mut above = above.clone();
        if self.binds() {
            (above.pin, above.pin_env, above.hide, above.default) = (None, None, None, None);
        }
        self.fill(&above);
    }

    /// Whether a call may give the value in another form than the API takes.
    pub fn converts(&self) -> bool {
        self.lookup.is_some() || self.encode.is_some()
    }

    pub fn is_pinned(&self) -> bool {
        self.pin.is_some() || self.pin_env.is_some()
    }

    /// Whether it says who decides the value, which is one choice however it is spelled.
    pub fn binds(&self) -> bool {
        self.is_pinned() || self.hide.is_some() || self.default.is_some()
    }

    /// Whether it keeps a call from giving any value.
    pub fn withholds(&self) -> bool {
        self.is_pinned() || self.hide == Some(true)
    }

    /// Whether it keeps a call from giving some value.
    pub fn confines(&self) -> bool {
        self.withholds() || self.values.is_some()
    }

    /// What it does to its input, if it [confines](Self::confines) it.
    pub fn restraint(&self) -> &'static str {
        match (self.is_pinned(), self.hide) {
            (true, _) => "pinned",
            (false, Some(true)) => "hidden",
            _ => "held to an enum",
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

const KEY_SLOT: Custom<KeySlot> = Custom {
    read: |cursor| {
        cursor.parsed("`header:Idempotency-Key`, `query:NAME` or `body:NAME`", |text| {
            let (label, name) = text.split_once(':').unwrap_or(("header", text));
            let mut places = [Place::Header, Place::Query, Place::Body].into_iter();
            let place = places.find(|place| place.label().eq_ignore_ascii_case(label))?;
            let name = name.trim().to_owned();
            (!name.is_empty() && cursor.value.is_string()).then_some(KeySlot { place, name })
        })
    },
    write: |slot| TEXT.write(&format!("{}:{}", slot.place.label(), slot.name)),
    schema: || json!({"type": "string", "pattern": "^((header|query|body):.+|[^:]+)$"}),
};

/// In seconds.
const DURATION: Custom<u64> = Custom {
    read: |it| it.parsed("a length of time such as `90s`, `10m`, `2h` or `1d`", seconds),
    write: |&seconds| {
        let divides = |&(unit, _): &(u64, char)| seconds >= unit && seconds.is_multiple_of(unit);
        let largest_first = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
        let (unit, symbol) = largest_first.into_iter().find(divides).unwrap_or((1, 's'));
        TEXT.write(&format!("{}{symbol}", seconds / unit))
    },
    schema: || json!({"type": ["string", "integer"], "minimum": 0, "pattern": "^[0-9][0-9a-z. ]*$"}),
};

/// The whole seconds that `text` stands for. A bare number counts seconds.
fn seconds(text: &str) -> Option<u64> {
    let length = || time::duration(text).filter(|it| it.subsec_nanos() == 0);
    text.strip_suffix('s').unwrap_or(text).parse().ok().or_else(|| Some(length()?.as_secs()))
}

const MERGE: Custom<PriorRead> = Custom {
    read: |cursor| match cursor.given()?.value {
        Value::Object(_) => PriorRead::read(cursor),
        _ => ENDPOINT.read(cursor).map(PriorRead::from),
    },
    write: |read| Node::fitted(read.shortest().to_value()),
    schema: || json!({"anyOf": [ENDPOINT.schema(), PriorRead::schema()]}),
};

/// A list, or one text with commas between the fields.
const FIELDS: Custom<Vec<String>> = Custom {
    read: |cursor| match cursor.given()?.value {
        Value::String(text) => Some(text.split(',').map(|it| it.trim().to_owned()).collect()),
        _ => List(TEXT).read(cursor),
    },
    write: |fields| List(TEXT).write(fields),
    schema: || List(TEXT).schema(),
};

const PAGING_STYLE: Choice<PagingStyle> = {
    use PagingStyle as Style;
    Choice(&[Style::Auto, Style::None, Style::Cursor, Style::Page, Style::Offset])
};

const PAGING: Custom<Paging> = Custom {
    read: |cursor| match cursor.given()?.value {
        Value::Object(_) => Paging::read(cursor),
        _ => Some(Paging { style: PAGING_STYLE.read(cursor)?, ..Paging::default() }),
    },
    write: |paging| Node::fitted(paging.shortest().to_value()),
    schema: || json!({"anyOf": [PAGING_STYLE.schema(), Paging::schema()]}),
};

const NEVER: &str = "never";

const FAILURE: Custom<FailureRule> = Custom {
    read: |cursor| {
        if !cursor.given()?.value.is_object() {
            let wanted = "`never`, or a rule such as `{field: ok, equals: false, message: error}`";
            return cursor.parsed(wanted, |word| (word == NEVER).then_some(FailureRule::Never));
        }
        let Failure { field, equals, message } = Failure::read(cursor)?;
        Some(FailureRule::When { field, equals, message })
    },
    write: |rule| match rule.clone() {
        FailureRule::Never => Node::Inline(NEVER.into()),
        FailureRule::When { field, equals, message } => {
            Failure::FORM.write(&Failure { field, equals, message })
        }
    },
    schema: || json!({"anyOf": [{"const": NEVER}, Failure::schema()]}),
};

const VALUES: Custom<Vec<Value>> = Custom {
    read: |cursor| match cursor.value {
        Value::Array(values) if !values.is_empty() => Some(values.clone()),
        _ => cursor.mismatch("the values that may be given, as in `[open, closed]`"),
    },
    write: |values| List(LITERAL).write(values),
    schema: || json!({"type": "array", "minItems": 1}),
};

const ARGUMENT: Custom<ArgumentSettings> = Custom { read: argument, ..ArgumentSettings::FORM };

/// Only one party can decide a value, so a second choice would be dropped in silence.
fn argument(cursor: &Cursor) -> Option<ArgumentSettings> {
    if !cursor.value.is_object() {
        return cursor.mismatch("what to do with it: `{name: …}`, `{default: …}`, `{pin: …}`");
    }
    let argument = ArgumentSettings::read(cursor)?;
    if argument.pin.is_some() && argument.pin_env.is_some() {
        let message = "an argument cannot have both `pin` and `pin_env`";
        cursor.get("pin_env")?.error("conflicting-settings", message, "keep one of them");
    } else if argument.lookup.is_some() && argument.encode.is_some() {
        let message = "an argument cannot have both `lookup` and `encode`";
        cursor.get("encode")?.error("conflicting-settings", message, "keep one of them");
    } else if argument.default.is_some() && argument.is_pinned() {
        let message = format!("`{}` has a default, but no call can give it", cursor.key);
        let remedy = "keep `pin` to always send a value, or `default` to let a call choose";
        cursor.error("conflicting-settings", message, remedy);
    }
    Some(argument)
}
