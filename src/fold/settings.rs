//! Finds the setting that applies: an operation's, else its action's, its tool's or the map's.

use std::collections::HashSet;

use toolfold_runtime::surface::{Allowed, Endpoint, Guard, Place, Wire, spelling};

use super::schema;
use crate::api::{Api, Input, Operation};
use crate::diagnostic::Diagnostic;
use crate::map::{ArgumentSettings, Lock, Map, Pin, Placement, Settings};
use crate::text::prose;

/// Settings from the most particular to the most general.
#[derive(Clone, Default)]
pub(crate) struct Layers<'a>(Vec<&'a Settings>);

impl<'a> Layers<'a> {
    pub(crate) fn of_placements(map: &'a Map) -> impl Iterator<Item = (&'a Placement, Self)> {
        map.actions().flat_map(move |(tool, action)| {
            action.placements.iter().map(move |placement| {
                let own = [&placement.settings, &action.settings].into_iter();
                let shared = tool.map(|tool| &tool.settings).into_iter().chain([&map.defaults]);
                (placement, Self(own.chain(shared).collect()))
            })
        })
    }

    /// These layers, overruled by `settings`.
    pub(crate) fn under(&self, settings: &'a Settings) -> Self {
        Self([settings].into_iter().chain(self.0.iter().copied()).collect())
    }

    pub(super) fn find<T>(&self, setting: impl Fn(&'a Settings) -> Option<T>) -> Option<T> {
        self.0.iter().copied().find_map(setting)
    }

    pub(crate) fn arguments(&self) -> impl Iterator<Item = (&'a String, &'a ArgumentSettings)> {
        self.0.iter().flat_map(|layer| &layer.arguments)
    }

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
        let mut seen = HashSet::new();
        let confined = self.arguments().filter(|(key, set)| {
            set.confines() && matches!(split(key).0, None | Some(Place::Body))
        });
        let guard = |(key, _): (&String, _)| {
            let alike = self.arguments().filter(|(other, _)| identity(other) == identity(key));
            let set = in_force(&alike.map(|(_, set)| set).collect::<Vec<_>>())?;
            let allowed = match &set.pin {
                Some(Pin::Env(variable)) => Allowed::Env(variable.clone()),
                Some(Pin::Value(value)) => Allowed::Values(vec![value.clone()]),
                None if set.withholds() => Allowed::Values(Vec::from_iter(set.default.clone())),
                None => Allowed::Values(set.values.clone()?),
            };
            let (place, name) = split(key);
            Some(Guard { name: name.into(), any_depth: place.is_none(), allowed })
        };
        confined.filter(|(key, _)| seen.insert(identity(key))).filter_map(guard).collect()
    }

    fn matching(&self, wire: &Wire, fits: impl Fn(&str) -> bool) -> Vec<&'a ArgumentSettings> {
        let of_layer = |layer: &&'a Settings| {
            let mut found: Vec<_> = layer.arguments.iter().filter(|(key, _)| fits(key)).collect();
            found.sort_by_key(|(key, _)| (!names_input(key, wire), split(key).0.is_none()));
            found.into_iter().map(|(_, settings)| settings)
        };
        self.0.iter().flat_map(of_layer).collect()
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
    let is_inside = |input: &Input| {
        let mut properties = schema::properties_within("", &input.schema, &api.schemas).into_iter();
        properties.any(|property| spelling(property.name) == spelling(key))
    };
    // `hide: false` reaches as far as what it overrules.
    let reaches_far = set.confines() || set.hide.is_some();
    operation.inputs.iter().any(|input| match reaches_far {
        true => spells_input(key, &input.wire, "") || set.pin.is_none() && is_inside(input),
        false => names_input(key, &input.wire),
    })
}

/// Reports each argument setting that applies to no input within its reach.
pub(super) fn check_inputs_exist(
    api: &Api,
    map: &Map,
    lock: &Lock,
    problems: &mut Vec<Diagnostic>,
) {
    let mut check =
        |settings: &Settings, reach: &mut dyn Iterator<Item = &Placement>, whose: &str| {
            if settings.arguments.is_empty() {
                return;
            }
            let operations: Option<Vec<_>> =
                reach.map(|placement| api.operation(&placement.endpoint)).collect();
            // An unknown operation has its own error, and may be the one that has the input.
            let Some(operations) = operations else { return };
            let inputs: Vec<&Input> =
                operations.iter().flat_map(|operation| &operation.inputs).collect();
            // A default stays on guard for operations that are not placed.
            let is_default = std::ptr::eq(settings, &map.defaults);
            for (key, set) in &settings.arguments {
                let has = |operation: &Operation| applies(api, key, set, operation);
                let is_held = || operations.iter().any(|it| lock_has(lock, &it.endpoint, key));
                let is_on_guard = || is_default && api.operations.iter().any(has);
                if !(operations.iter().copied().any(has)
                    || set.confines() && (is_held() || is_on_guard()))
                {
                    problems.push(unknown_input(key, whose, &inputs).at(set.origin.clone()));
                }
            }
        };
    check(&map.defaults, &mut map.placements(), "the map");
    for tool in &map.tools {
        let mut reach = tool.actions.iter().flat_map(|action| &action.placements);
        check(&tool.settings, &mut reach, &format!("`{}`", tool.name));
    }
    for (_, action) in map.actions() {
        check(&action.settings, &mut action.placements.iter(), &format!("`{}`", action.name));
        for placement in &action.placements {
            check(
                &placement.settings,
                &mut [placement].into_iter(),
                &format!("`{}`", placement.endpoint),
            );
        }
    }
}

/// Whether `key` names an input that an operation had when the lock was written.
pub(crate) fn lock_has(lock: &Lock, endpoint: &Endpoint, key: &str) -> bool {
    let mut keys = lock.operations.get(endpoint).into_iter().flat_map(|it| it.arguments.keys());
    keys.any(|known| spells_input(key, &wire_of(known), ""))
}

fn unknown_input(key: &str, whose: &str, inputs: &[&Input]) -> Diagnostic {
    let mut keys: Vec<String> = inputs.iter().map(|input| input.wire.key()).collect();
    keys.sort();
    keys.dedup();
    let bare_names = inputs.iter().map(|input| &input.wire.name);
    let remedy = match prose::nearest(key, keys.iter().chain(bare_names)) {
        Some(nearest) => format!("inputs go by the API's names here; did you mean `{nearest}`?"),
        None if keys.is_empty() => "remove the setting".to_owned(),
        None => format!("inputs go by the API's names here: {}", prose::listed(&keys, 300)),
    };
    Diagnostic::error("unknown-input", format!("{whose} has no input `{key}`")).remedy(remedy)
}
