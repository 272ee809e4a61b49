//! The one flat object that holds the arguments of all of a tool's actions.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::{Itertools, chain};
use serde_json::{Value, json};
use toolfold_runtime::surface::{ACTION, Binding, FIELDS, Hints, Place, REPEAT_TOKEN};

use super::detail::Detail;
use super::object_schema;
use super::offer::{Offer, Slot};
use super::portable::{Portable, Schema, finish, upload};
use super::union::{into_schema, union};
use crate::text::prose;

/// The most meanings of one name that its description tells apart.
const MAX_MEANINGS: usize = 2;
/// What fewer actions than these have in common may well be their own.
const MANY_ACTIONS: usize = 4;

#[derive(Default)]
pub(super) struct Properties<'a> {
    schemas: Schema,
    /// By action and argument: what it takes, where the tool's schema admits more.
    pub narrowings: HashMap<(&'a str, &'a str), String>,
    /// The actions of which something of their own is not shown.
    pub partial: HashSet<&'a str>,
    /// Whether anything at all is not shown.
    pub is_partial: bool,
}

/// One action's use of a name.
struct Use<'a> {
    action: &'a str,
    outline: Schema,
    slot: Option<&'a Slot<'a>>,
    /// Whether its signature has it. A call may give it either way.
    is_shown: bool,
}

impl<'a> Properties<'a> {
    pub(super) fn new(offers: &'a [Offer<'a>], detail: &Detail) -> Self {
        let mut properties = Self::default();
        let mut uses: IndexMap<&str, Vec<Use<'_>>> = IndexMap::new();
        for offer in offers {
            let action = offer.name;
            if let Some(by) = offer.by {
                let outline = into_schema(json!({"type": "string", "enum": offer.cases}));
                let used = Use { action, outline, slot: None, is_shown: true };
                uses.entry(by).or_default().push(used);
            }
            let shown = offer.shown(detail).collect_vec();
            let mut hidden =
                offer.slots.iter().filter(|slot| shown.iter().all(|it| it.name != slot.name));
            let mut is_partial = hidden.any(|slot| !is_incidental(slot, offers));
            properties.is_partial |= shown.len() < offer.slots.len();
            for slot in shown {
                let (outline, is_cut) = outline(offer, slot, detail);
                is_partial |= is_cut;
                let used = Use { action, outline, slot: Some(slot), is_shown: true };
                uses.entry(slot.name).or_default().push(used);
            }
            if is_partial {
                properties.partial.insert(action);
            }
        }
        // A name's type and text must also be true for the actions that take it without saying so.
        let bare = Detail { depth: 0, fields: 0, is_starved: true, ..*detail };
        for offer in offers {
            let action = offer.name;
            for slot in &offer.slots {
                if let Some(uses) = uses.get_mut(slot.name)
                    && uses.iter().all(|used| used.action != action)
                {
                    let (outline, _) = outline(offer, slot, &bare);
                    uses.push(Use { action, outline, slot: Some(slot), is_shown: false });
                }
            }
        }
        for (name, uses) in uses {
            properties.add(name, &uses, detail);
        }
        properties.is_partial |= !properties.partial.is_empty();
        properties
    }

    fn add(&mut self, name: &'a str, uses: &[Use<'a>], detail: &Detail) {
        // The cases of a second enum are as much a part of the tool as its actions are.
        let picks = uses.iter().any(|used| used.slot.is_none());
        let detail =
            &Detail { max_values: if picks { usize::MAX } else { detail.max_values }, ..*detail };
        let united = union(uses.iter().map(|used| used.outline.clone()).collect());
        let (mut schema, is_cut) = finish(united, &note(uses, detail), detail);
        schema.extend(shared_default(uses).map(|value| ("default".into(), value.clone())));
        let files = uses.iter().filter(|used| is_upload(&used.outline)).count();
        let is_mixed = files > 0 && files < uses.len();
        for used in uses.iter().filter(|used| used.is_shown) {
            let kind = is_mixed.then(|| kind_beside_files(&used.outline));
            let kind = kind.or_else(|| own_type(&used.outline, &schema));
            if let Some(narrowing) = narrowing(used, &schema, detail).or(kind) {
                self.narrowings.insert((used.action, name), narrowing);
            } else if is_cut {
                self.partial.insert(used.action);
            }
        }
        self.schemas.insert(name.to_owned(), schema.into());
    }

    pub(super) fn into_input_schema(self, offers: &[Offer<'_>], hints: Hints) -> Value {
        let actions: Vec<&str> = offers.iter().map(|offer| offer.name).collect();
        let selector = (ACTION.into(), json!({"type": "string", "enum": actions}));
        let is_demanded = |name: &&str| offers.iter().all(|offer| offer.always_demands(name));
        let names = self.schemas.keys().map(String::as_str);
        let required = chain!([ACTION], names.filter(is_demanded)).map(str::to_owned).collect_vec();
        object_schema(chain!([selector], self.schemas, own_argument(hints)).collect(), &required)
    }
}

/// Whether all actions take `slot` and none needs it, as with a header for the API's version. To
/// mark every signature for it would hide which of them have more to look up.
fn is_incidental(slot: &Slot<'_>, offers: &[Offer<'_>]) -> bool {
    let is_unwanted = |other: &Slot<'_>| other.name == slot.name && !other.is_wanted;
    offers.len() >= MANY_ACTIONS && offers.iter().all(|it| it.slots.iter().any(is_unwanted))
}

/// What one action takes under a name, and whether that leaves something out.
fn outline(offer: &Offer<'_>, slot: &Slot<'_>, detail: &Detail) -> (Schema, bool) {
    let mut detail = *detail;
    if slot.is_envelope && !detail.is_starved {
        // Its fields are as good as arguments.
        detail.fields = detail.fields.max(2 * detail.optional);
    }
    let mut portable = Portable::new(offer.definitions, &detail);
    portable.example = offer.example;
    let outlines = slot.arguments.iter().map(|argument| match portable.convert(&argument.schema) {
        untyped if untyped.is_empty() && argument.wire.place == Place::Path => {
            Schema::from_iter([("type".into(), "string".into())])
        }
        outline => outline,
    });
    (union(outlines.collect()), portable.is_partial)
}

/// The size of the property that `slot` would be in a tool of its own.
pub(super) fn bytes(offer: &Offer<'_>, slot: &Slot<'_>, detail: &Detail) -> usize {
    let (outline, _) = outline(offer, slot, detail);
    let (schema, _) = finish(outline, &slot.note(detail), detail);
    json!({slot.name: schema}).to_string().len()
}

/// An action's one type, such as `integer[]`, where `shared` admits others.
fn own_type(outline: &Schema, shared: &Schema) -> Option<String> {
    let spell = |schema: &Schema| {
        let items = schema.get("items").and_then(|items| items["type"].as_str());
        match schema.get("type")?.as_str()? {
            "array" => items.map(|items| format!("{items}[]")),
            kind => Some(kind.to_owned()),
        }
    };
    spell(outline).filter(|_| spell(shared).is_none())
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
    (is_own && used.slot?.is_envelope)
        .then(|| format!("{{{}}}", prose::line(&fields.keys().join(", "))))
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
        let schema = json!({"type": "array", "items": {"type": "string"}});
        return Some((FIELDS.into(), schema));
    }
    let schema = json!({"type": "string", "description": "Only if a result gives one"});
    (!hints.idempotent_hint).then(|| (REPEAT_TOKEN.into(), schema))
}

/// The map's default, if it is the same wherever the name is used.
fn shared_default<'a>(uses: &[Use<'a>]) -> Option<&'a Value> {
    let arguments = uses.iter().filter_map(|used| used.slot).flat_map(|slot| &slot.arguments);
    match arguments.map(|argument| &argument.binding).all_equal_value() {
        Ok(Binding::Default(value)) => Some(value),
        _ => None,
    }
}

/// What the actions mean by one name: said once if all agree, else under the name of each.
fn note(uses: &[Use<'_>], detail: &Detail) -> String {
    let slots = || uses.iter().filter_map(|used| Some((used, used.slot?)));
    let is_described = slots().any(|(_, slot)| slot.is_described);
    let mut meanings: IndexMap<String, Vec<&Use<'_>>> = IndexMap::new();
    for (used, slot) in slots() {
        let note =
            if slot.is_described == is_described { slot.note(detail) } else { String::new() };
        meanings.entry(note).or_default().push(used);
    }
    if meanings.len() == 1 {
        return meanings.into_keys().collect();
    }
    let label = |(note, uses): (&String, &Vec<&Use<'_>>)| {
        let actions = uses.iter().filter(|used| used.is_shown).map(|used| used.action).join(", ");
        (!actions.is_empty()).then(|| format!("For {actions}: {}", prose::sentence(note)))
    };
    let most = if is_described { usize::MAX } else { MAX_MEANINGS };
    meanings.iter().filter(|(note, _)| !note.is_empty()).filter_map(label).take(most).join(" ")
}
