//! Finds the inputs that a map's settings speak of, and reports those that speak of none.

use itertools::Itertools;
use toolfold_runtime::surface::{Allowed, Endpoint, Guard, Place, Wire, spelling};

use super::{conversions, schema};
use crate::api::{Api, Input, Operation};
use crate::diagnostic::Diagnostic;
use crate::map::{ArgumentSettings, Layers, Lock, Map, Settings};
use crate::text::prose;

impl<'a> Layers<'a> {
    /// All that is said of one input in its own spelling, the most particular first.
    pub(super) fn of_input(&self, wire: &Wire) -> Vec<&'a ArgumentSettings> {
        self.matching(wire, |key| names_input(key, wire))
    }

    /// The settings that decide the value of an input, which a model knows as `name`. Where one
    /// confines it, the spelling does not matter.
    pub(crate) fn deciding(&self, wire: &Wire, name: &str) -> Vec<&'a ArgumentSettings> {
        let all = self.matching(wire, |key| spells_input(key, wire, name));
        if all.iter().any(|set| set.confines()) { all } else { self.of_input(wire) }
    }

    /// The pin, hide or enum that is in force for an input.
    pub(crate) fn confining(&self, wire: &Wire, name: &str) -> Option<&'a ArgumentSettings> {
        in_force(&self.deciding(wire, name))
    }

    /// What holds for names inside values. A bare key reaches to any depth, and `body:` the top.
    pub(super) fn guards(&self) -> Vec<Guard> {
        let identity = |key: &str| (split(key).0, spelling(split(key).1));
        let confined = self.arguments().filter(|(key, set)| {
            set.confines() && matches!(split(key).0, None | Some(Place::Body))
        });
        let guard = |(key, _): (&String, _)| {
            let alike = self.arguments().filter(|(other, _)| identity(other) == identity(key));
            let set = in_force(&alike.map(|(_, set)| set).collect::<Vec<_>>())?;
            let allowed = match (&set.pin_env, &set.pin) {
                (Some(variable), _) => Allowed::Env(variable.clone()),
                (_, Some(value)) => Allowed::Values(vec![value.clone()]),
                _ if set.withholds() => Allowed::Values(Vec::from_iter(set.default.clone())),
                _ => Allowed::Values(set.values.clone()?),
            };
            let (place, name) = split(key);
            Some(Guard { name: name.into(), any_depth: place.is_none(), allowed })
        };
        confined.unique_by(|(key, _)| identity(key)).filter_map(guard).collect()
    }

    /// The level's own settings, with all that they inherit.
    pub(super) fn in_one(self) -> Settings {
        let mut all = Settings::default();
        self.settings().for_each(|above| all.inherit(above));
        all
    }

    fn matching(&self, wire: &Wire, fits: impl Fn(&str) -> bool) -> Vec<&'a ArgumentSettings> {
        let of_layer = |layer: &'a Settings| {
            let mut found: Vec<_> = layer.arguments.iter().filter(|(key, _)| fits(key)).collect();
            found.sort_by_key(|(key, _)| (!names_input(key, wire), split(key).0.is_none()));
            found.into_iter().map(|(_, settings)| settings)
        };
        self.settings().flat_map(of_layer).collect()
    }
}

fn in_force<'a>(settings: &[&'a ArgumentSettings]) -> Option<&'a ArgumentSettings> {
    let binding = settings.iter().find(|set| set.binds()).filter(|set| set.withholds());
    let listing = || settings.iter().find(|set| set.values.is_some());
    binding.or_else(listing).copied()
}

/// The place that a key names, if any, and the name.
pub(crate) fn split(key: &str) -> (Option<Place>, &str) {
    let places = [Place::Path, Place::Query, Place::Header, Place::Cookie, Place::Body];
    let placed = |place: Place| Some((place, key.strip_prefix(place.label())?.strip_prefix(':')?));
    places.into_iter().find_map(placed).map_or((None, key), |(place, name)| (Some(place), name))
}

/// The input that the lock knows by this key.
pub(crate) fn wire_of(key: &str) -> Wire {
    let unnamed = [Place::WholeBody, Place::ExtraFields, Place::QueryString];
    let (place, name) = match unnamed.into_iter().find(|place| place.label() == key) {
        Some(place) => (Some(place), ""),
        None => split(key),
    };
    Wire { place: place.unwrap_or_default(), name: name.into(), ..Wire::default() }
}

/// Stands for a property inside an input, which the keys of a body's fields reach.
pub(crate) fn inner_wire(name: &str) -> Wire {
    Wire { place: Place::Body, name: name.into(), ..Wire::default() }
}

pub(crate) fn names_input(key: &str, wire: &Wire) -> bool {
    let same =
        |a: &str, b: &str| a == b || wire.place == Place::Header && a.eq_ignore_ascii_case(b);
    same(key, &wire.name) || same(key, &wire.key())
}

/// Whether `key` names an input in any spelling, or by the `name` under which a model gives it.
pub(crate) fn spells_input(key: &str, wire: &Wire, name: &str) -> bool {
    let (place, wanted) = split(key);
    let is_spelled = |name: &str| !name.is_empty() && spelling(name) == spelling(wanted);
    names_input(key, wire)
        || place.is_none_or(|place| place == wire.place)
            && (is_spelled(&wire.name) || is_spelled(name))
}

/// Whether a setting has a subject in `operation`. A pin needs an input, in which it can be sent.
pub(crate) fn applies(api: &Api, key: &str, set: &ArgumentSettings, operation: &Operation) -> bool {
    // `hide: false` reaches as far as what it overrules.
    let reaches_far = set.confines() || set.hide.is_some();
    let is_converted = |Input { wire, schema, .. }: &Input| {
        set.converts() && conversions::path_within(key, wire, schema, &api.schemas).is_some()
    };
    let is_an_input = operation.inputs.iter().any(|input| match reaches_far {
        true => spells_input(key, &input.wire, ""),
        false => names_input(key, &input.wire) || is_converted(input),
    });
    is_an_input || reaches_far && !set.is_pinned() && is_inside(api, key, operation)
}

/// Whether an input of `operation` declares a property of this name, at any depth.
fn is_inside(api: &Api, name: &str, operation: &Operation) -> bool {
    (operation.inputs.iter())
        .flat_map(|input| schema::properties_within("", &input.schema, &api.schemas))
        .any(|property| spelling(property.name) == spelling(name))
}

/// Whether an input has this name inside it, or as a part of its own: `role` in `user[role]`.
pub(super) fn is_nested(api: &Api, name: &str, operation: &Operation) -> bool {
    let names = operation.inputs.iter().map(|input| &input.wire.name);
    let mut parts =
        names.flat_map(|whole| whole.split(['[', ']', '.']).filter(move |it| it != whole));
    parts.any(|part| spelling(part) == spelling(name)) || is_inside(api, name, operation)
}

/// Whether `operation` takes something of this name, as an input or inside one.
pub(crate) fn takes(api: &Api, name: &str, operation: &Operation) -> bool {
    operation.inputs.iter().any(|input| spells_input(name, &input.wire, ""))
        || is_nested(api, name, operation)
}

/// Whether one of `operations` has an input that `key` names.
pub(crate) fn has_input(operations: &[&Operation], key: &str) -> bool {
    operations.iter().flat_map(|it| &it.inputs).any(|input| names_input(key, &input.wire))
}

/// Reports each argument setting and `listed` name that applies to no input within its reach.
pub(super) fn check_inputs_exist(api: &Api, map: &Map, lock: &Lock) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for level in map.levels() {
        let names_any = |it: &&Settings| !it.arguments.is_empty() || it.listed.is_some();
        let Some(settings) = level.settings().next().filter(names_any) else { continue };
        let operations = level.reach(map).into_iter().map(|it| api.operation(&it.endpoint));
        // An unknown operation has its own error, and may be the one that has the input.
        let Some(operations) = operations.collect::<Option<Vec<_>>>() else { continue };

        for (key, set) in &settings.arguments {
            let has = |operation: &Operation| applies(api, key, set, operation);
            let is_locked = || operations.iter().any(|it| lock_has(lock, &it.endpoint, key));
            // A default also confines the operations that are yet to be placed.
            let has_unplaced = || level.is_top() && api.operations.iter().any(has);
            let is_used = operations.iter().copied().any(has)
                || set.confines() && (is_locked() || has_unplaced());
            if !is_used {
                let message = format!("{} has no input `{key}`", owner(level));
                let error = Diagnostic::error("unknown-input", message).at(&set.origin);
                problems.push(error.remedy(valid_inputs(key, &operations)));
            }
        }
        for (index, key) in settings.listed.iter().flatten().enumerate() {
            if !has_input(&operations, key) {
                let message = format!("{} has no input `{key}` to list", owner(level));
                let warning = Diagnostic::warning("unknown-listed", message)
                    .at(&settings.origin.child("listed").child(index));
                problems.push(warning.remedy(valid_inputs(key, &operations)));
            }
        }
    }
    problems
}

fn owner(level: Layers) -> String {
    let name = (level.placement.map(|it| it.endpoint.to_string()))
        .or(level.action.map(|it| it.name.clone()))
        .or(level.tool.map(|it| it.name.clone()));
    name.map_or("the map".into(), |name| format!("`{name}`"))
}

/// Whether `key` names an input that an operation had when the lock was written.
pub(crate) fn lock_has(lock: &Lock, endpoint: &Endpoint, key: &str) -> bool {
    lock.operations.get(endpoint).is_some_and(|locked| {
        locked.arguments.keys().any(|known| spells_input(key, &wire_of(known), ""))
            || locked.confined.iter().any(|known| spells_input(key, &inner_wire(known), ""))
    })
}

/// The remedy for a `key` that names no input.
pub(super) fn valid_inputs(key: &str, operations: &[&Operation]) -> String {
    let inputs = operations.iter().flat_map(|operation| &operation.inputs);
    let keys = inputs.clone().map(|input| input.wire.key()).sorted().dedup().collect_vec();
    let bare_names = inputs.map(|input| &input.wire.name);
    match prose::nearest(key, keys.iter().chain(bare_names)) {
        Some(nearest) => format!("inputs go by the API's names here; did you mean `{nearest}`?"),
        None if keys.is_empty() => "remove the setting".to_owned(),
        None => format!("inputs go by the API's names here: {}", prose::listed(&keys, 300)),
    }
}
