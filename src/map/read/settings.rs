//! The settings that the map, a tool, an action and an operation can each carry.

use serde_json::Value;
use toolfold_runtime::surface::{ACTION, Effect, FailureRule, KeySlot, Paging, PagingStyle, Place};

use super::node::{Fields, Node};
use crate::map::names::{is_argument_name, is_variable_name};
use crate::map::{ArgumentSettings, Pin, Settings, duration};

pub fn settings(fields: &mut Fields) -> Settings {
    let effects = Effect::ALL.map(|effect| (effect.as_str(), effect));
    Settings {
        effect: fields.take("effect").and_then(|node| node.choice(&effects)),
        convergent: fields.flag("convergent"),
        idempotency_key: (fields.take("idempotency_key")).and_then(|node| key_slot(&node)),
        key_window: fields.take("key_window").and_then(|node| window(&node)),
        done_window: fields.take("window").and_then(|node| window(&node)),
        unknown_window: fields.take("unknown_window").and_then(|node| window(&node)),
        fields: fields.get("fields").map(|node| result_fields(&node)),
        max_bytes: fields.take("max_bytes").and_then(|node| node.count()),
        paging: fields.get("paging").and_then(|node| paging(&node)),
        failure: fields.get("failure").and_then(|node| failure(&node)),
        listed: fields.take("listed").map(|node| node.texts()),
        arguments: fields.each("arguments", "each argument under the API's name for it", |node| {
            Some((node.key.to_owned(), argument(node)?))
        }),
    }
}

pub fn variable(node: &Node) -> Option<String> {
    let wanted = "the name of an environment variable, without `$`, as in `SHOP_OWNER`";
    node.parsed(wanted, |name| is_variable_name(name).then(|| name.to_owned()))
}

pub fn argument_name(node: &Node) -> Option<String> {
    let wanted = "a name of up to 64 letters, digits, `_`, `.` and `-`";
    let name = node.parsed(wanted, |name| is_argument_name(name).then(|| name.to_owned()))?;
    if name == ACTION {
        let message = format!("`{name}` is the argument that picks a tool's action");
        node.error("reserved-name", message, "choose another name");
    }
    Some(name)
}

fn key_slot(node: &Node) -> Option<KeySlot> {
    node.parsed("`header:Idempotency-Key`, `query:NAME` or `body:NAME`", |text| {
        let (label, name) = text.split_once(':').unwrap_or(("header", text));
        let places = [Place::Header, Place::Query, Place::Body];
        let place = (places.into_iter()).find(|place| place.label().eq_ignore_ascii_case(label))?;
        let name = name.trim().to_owned();
        (!name.is_empty() && node.value.is_string()).then_some(KeySlot { place, name })
    })
}

fn window(node: &Node) -> Option<u64> {
    node.parsed("a length of time such as `90s`, `10m`, `2h` or `1d`", duration::parse)
}

/// A list of fields, or one text with commas between them.
fn result_fields(node: &Node) -> Vec<String> {
    match node.value {
        Value::String(text) => text.split(',').map(|field| field.trim().to_owned()).collect(),
        _ => node.texts(),
    }
}

fn paging(node: &Node) -> Option<Paging> {
    const STYLES: [(&str, PagingStyle); 5] = [
        ("auto", PagingStyle::Auto),
        ("none", PagingStyle::None),
        ("cursor", PagingStyle::Cursor),
        ("page", PagingStyle::Page),
        ("offset", PagingStyle::Offset),
    ];
    if !node.value.is_object() {
        let style = node.choice(&STYLES)?;
        return Some(Paging { style, ..Paging::default() });
    }
    node.fields("", |fields| {
        Some(Paging {
            style: (fields.get("style").and_then(|style| style.choice(&STYLES)))
                .unwrap_or_default(),
            parameter: fields.text("parameter"),
            next: fields.text("next"),
            items: fields.text("items"),
            total: fields.text("total"),
        })
    })
}

fn failure(node: &Node) -> Option<FailureRule> {
    const WANTED: &str = "`never`, or a rule such as `{field: ok, equals: false, message: error}`";
    if !node.value.is_object() {
        return node.parsed(WANTED, |word| (word == "never").then_some(FailureRule::Never));
    }
    node.fields("", |fields| {
        let field = fields.take("field");
        let equals = fields.take("equals").and_then(|node| node.literal());
        let message = fields.text("message");
        if field.is_none() && !fields.has_slip_for("field") {
            node.error("missing-key", "`failure` names no field", format!("write {WANTED}"));
        }
        let field = field?.text()?;
        Some(FailureRule::When { field, equals, message })
    })
}

fn argument(node: &Node) -> Option<ArgumentSettings> {
    if !node.value.is_object() {
        return node.mismatch("what to do with it: `{name: …}`, `{default: …}`, `{pin: …}`");
    }
    let argument = node.fields("", |fields| ArgumentSettings {
        name: fields.take("name").and_then(|name| argument_name(&name)),
        description: fields.text("description"),
        default: fields.take("default").and_then(|value| value.literal()),
        values: fields.take("enum").and_then(|list| values(&list)),
        hide: fields.flag("hide"),
        pin: pin(fields),
        listed: fields.flag("listed"),
        slashes: fields.flag("slashes"),
        origin: node.origin(),
    });
    check_agreement(node, &argument);
    Some(argument)
}

fn values(node: &Node) -> Option<Vec<Value>> {
    match node.value {
        Value::Array(values) if !values.is_empty() => Some(values.clone()),
        _ => node.mismatch("the values that may be given, as in `[open, closed]`"),
    }
}

fn pin(fields: &mut Fields) -> Option<Pin> {
    match (fields.take("pin"), fields.take("pin_env")) {
        (None, None) => None,
        (Some(value), None) => value.literal().map(Pin::Value),
        (None, Some(name)) => variable(&name).map(Pin::Env),
        (Some(_), Some(name)) => {
            let message = "an argument cannot have both `pin` and `pin_env`";
            name.error("conflicting-settings", message, "keep one of them");
            None
        }
    }
}

/// Only one party can decide a value, so a second choice would be dropped in silence.
fn check_agreement(node: &Node, argument: &ArgumentSettings) {
    if argument.default.is_some() && argument.pin.is_some() {
        let message = format!("`{}` has a default, but no call can give it", node.key);
        let remedy = "keep `pin` to always send a value, or `default` to let a call choose";
        node.error("conflicting-settings", message, remedy);
    }
}
