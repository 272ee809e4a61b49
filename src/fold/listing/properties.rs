//! The one flat object that holds the arguments of all of a tool's actions.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolfold_runtime::surface::{ACTION, Binding, Definitions, FIELDS, Hints, REPEAT_TOKEN};

use super::detail::Detail;
use super::gist::{Known, shortened};
use super::object_schema;
use super::offer::{Offer, Slot};
use super::portable::{Portable, Schema, upload};
use super::union::union;
use crate::text::prose;

/// The most meanings of one name that its description tells apart.
const MAX_MEANINGS: usize = 2;

pub(super) struct Properties<'a> {
    schemas: Schema,
    /// By action and argument: what it takes, where the tool's schema admits more.
    narrowings: HashMap<(&'a str, &'a str), String>,
    /// The actions of which something is not shown.
    partial: HashSet<&'a str>,
}

/// One action's use of a name.
struct Use<'a> {
    action: &'a str,
    outline: Schema,
    slot: Option<&'a Slot<'a>>,
}

impl<'a> Properties<'a> {
    pub(super) fn new(offers: &'a [Offer<'a>], detail: &Detail, definitions: &Definitions) -> Self {
        let mut properties =
            Self { schemas: Schema::new(), narrowings: HashMap::new(), partial: HashSet::new() };
        let mut uses: IndexMap<&str, Vec<Use<'_>>> = IndexMap::new();
        for offer in offers {
            let action = offer.name;
            if let Some(by) = offer.by {
                let outline = Schema::from_iter([
                    ("type".into(), "string".into()),
                    ("enum".into(), json!(offer.cases())),
                ]);
                uses.entry(by).or_default().push(Use { action, outline, slot: None });
            }
            let mut is_partial = offer.shown(detail).count() < offer.slots.len();
            for slot in offer.shown(detail) {
                let detail = if slot.is_envelope { detail.unwrapped() } else { *detail };
                let mut portable = Portable::new(definitions, &detail);
                let outlines =
                    slot.arguments.iter().map(|argument| portable.convert(&argument.schema));
                let outline = union(outlines.collect());
                is_partial |= portable.is_partial;
                uses.entry(slot.name).or_default().push(Use { action, outline, slot: Some(slot) });
            }
            if is_partial {
                properties.partial.insert(action);
            }
        }
        for (name, uses) in uses {
            properties.add(name, &uses, detail, definitions);
        }
        properties
    }

    fn add(&mut self, name: &'a str, uses: &[Use<'a>], detail: &Detail, definitions: &Definitions) {
        // The cases of a second enum are as much a part of the tool as its actions are.
        let picks = uses.iter().any(|used| used.slot.is_none());
        let detail =
            &Detail { max_values: if picks { usize::MAX } else { detail.max_values }, ..*detail };
        let mut portable = Portable::new(definitions, detail);
        let united = union(uses.iter().map(|used| used.outline.clone()).collect());
        let mut schema = portable.finish(united, &note(uses, detail.note_chars));
        schema.extend(shared_default(uses).map(|value| ("default".into(), value.clone())));
        let files = uses.iter().filter(|used| is_upload(&used.outline)).count();
        let is_mixed = files > 0 && files < uses.len();
        for used in uses {
            let kind = is_mixed.then(|| kind_beside_files(&used.outline));
            if let Some(narrowing) = narrowing(used, &schema, detail).or(kind) {
                self.narrowings.insert((used.action, name), narrowing);
            } else if portable.is_partial {
                self.partial.insert(used.action);
            }
        }
        self.schemas.insert(name.to_owned(), schema.into());
    }

    pub(super) fn narrowing(&self, action: &'a str, name: &'a str) -> Option<&String> {
        self.narrowings.get(&(action, name))
    }

    pub(super) fn hides_some_of(&self, action: &str) -> bool {
        self.partial.contains(action)
    }

    pub(super) fn is_partial(&self) -> bool {
        !self.partial.is_empty()
    }

    pub(super) fn into_schema(self, offers: &[Offer<'_>], hints: Hints) -> Value {
        let actions: Vec<&str> = offers.iter().map(|offer| offer.name).collect();
        let mut all =
            Schema::from_iter([(ACTION.into(), json!({"type": "string", "enum": actions}))]);
        let names: Vec<String> = self.schemas.keys().cloned().collect();
        let always =
            names.iter().filter(|name| offers.iter().all(|offer| offer.always_demands(name)));
        all.extend(self.schemas);
        all.extend(own_argument(hints));
        object_schema(all, [ACTION].into_iter().chain(always.map(String::as_str)).collect())
    }
}

/// One action's own values (`a|b`) or an envelope's own fields (`{a, b}`), where `shared` has others.
fn narrowing(used: &Use<'_>, shared: &Schema, detail: &Detail) -> Option<String> {
    if let Some(values) = used.outline.get("enum").and_then(Value::as_array) {
        let is_own =
            shared.get("enum").and_then(Value::as_array).map(Vec::len) != Some(values.len());
        let words: Vec<&str> = values.iter().map(Value::as_str).collect::<Option<_>>()?;
        return (is_own && words.len() <= detail.max_values).then(|| prose::line(&words.join("|")));
    }
    let fields = used.outline.get("properties")?.as_object()?;
    let is_own = shared.get("properties")?.as_object()?.len() != fields.len();
    let names: Vec<&str> = fields.keys().map(String::as_str).collect();
    (is_own && used.slot?.is_envelope).then(|| format!("{{{}}}", prose::line(&names.join(", "))))
}

/// What an action takes under a name whose schema shows the fields of an upload.
fn kind_beside_files(outline: &Schema) -> String {
    match outline.get("type").and_then(Value::as_str) {
        _ if is_upload(outline) => "{text|base64|path}".into(),
        Some("object") | None => "plain JSON".into(),
        Some(kind) => kind.into(),
    }
}

fn is_upload(outline: &Schema) -> bool {
    outline.get("properties").is_some_and(|fields| Some(fields) == upload().get("properties"))
}

/// The server's own argument that a tool has use for: one to trim reads, one to repeat writes.
pub(super) fn own_argument(hints: Hints) -> Option<(String, Value)> {
    if hints.read_only_hint {
        let schema = json!({"type": "array", "items": {"type": "string"}, "description": "Result fields to keep"});
        return Some((FIELDS.into(), schema));
    }
    let schema = json!({"type": "string", "description": "Only from a result's repeat"});
    (!hints.idempotent_hint).then(|| (REPEAT_TOKEN.into(), schema))
}

/// The map's default, if it is the same wherever the name is used.
fn shared_default<'a>(uses: &[Use<'a>]) -> Option<&'a Value> {
    let mut bindings = uses
        .iter()
        .filter_map(|used| used.slot)
        .flat_map(|slot| &slot.arguments)
        .map(|argument| &argument.binding);
    let first = bindings.next()?;
    match first {
        Binding::Default(value) if bindings.all(|binding| binding == first) => Some(value),
        _ => None,
    }
}

/// What the actions mean by one name: said once if they agree, else under the name of each.
fn note(uses: &[Use<'_>], chars: usize) -> String {
    let slots = || uses.iter().filter_map(|used| Some((used.action, used.slot?)));
    let is_described = slots().any(|(_, slot)| slot.is_described);
    let mut meanings: Vec<(Vec<&str>, String)> = Vec::new();
    for (action, slot) in slots().filter(|(_, slot)| slot.is_described == is_described) {
        let note =
            if is_described { slot.note().to_owned() } else { shortened(slot.note(), chars) };
        let is_alike = |other: &str| {
            other == note || !is_described && Known::default().and([other]).news(&note) <= 1
        };
        match meanings.iter_mut().find(|(_, other)| is_alike(other)) {
            _ if note.is_empty() => {}
            Some((actions, _)) => actions.push(action),
            None => meanings.push((vec![action], note)),
        }
    }
    if let [(actions, only)] = meanings.as_slice()
        && actions.len() * 2 > slots().count()
    {
        return only.clone();
    }
    meanings.truncate(if is_described { usize::MAX } else { MAX_MEANINGS });
    let labelled = meanings
        .iter()
        .map(|(actions, note)| format!("For {}: {}", actions.join(", "), prose::sentence(note)));
    labelled.collect::<Vec<_>>().join(" ")
}
