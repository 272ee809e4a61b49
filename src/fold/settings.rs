//! Finds the setting that applies: an operation's, else its action's, its tool's or the map's.

use toolfold_runtime::surface::{Place, Wire};

use crate::api::{Api, Input};
use crate::diagnostic::Diagnostic;
use crate::map::{ArgumentSettings, Map, Placement, Settings};
use crate::text::prose;

/// Settings from the most particular to the most general.
#[derive(Clone, Default)]
pub(super) struct Layers<'a>(Vec<&'a Settings>);

impl<'a> Layers<'a> {
    /// These layers, overruled by `settings`.
    pub(super) fn under(&self, settings: &'a Settings) -> Self {
        Self([settings].into_iter().chain(self.0.iter().copied()).collect())
    }

    pub(super) fn find<T>(&self, setting: impl Fn(&'a Settings) -> Option<T>) -> Option<T> {
        self.0.iter().copied().find_map(setting)
    }

    /// All that is said of one input, the most particular first.
    pub(super) fn of_input(&self, wire: &Wire) -> Vec<&'a ArgumentSettings> {
        let of_layer = |layer: &&'a Settings| {
            let mut found: Vec<_> =
                layer.arguments.iter().filter(|(key, _)| names_input(key, wire)).collect();
            found.sort_by_key(|(key, _)| **key == wire.name);
            found.into_iter().map(|(_, settings)| settings)
        };
        self.0.iter().flat_map(of_layer).collect()
    }
}

pub(crate) fn names_input(key: &str, wire: &Wire) -> bool {
    let same =
        |a: &str, b: &str| a == b || wire.place == Place::Header && a.eq_ignore_ascii_case(b);
    same(key, &wire.name) || same(key, &wire.key())
}

/// Reports each argument setting that applies to no input within its reach.
pub(super) fn check_inputs_exist(api: &Api, map: &Map, problems: &mut Vec<Diagnostic>) {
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
            for (key, setting) in &settings.arguments {
                if !inputs.iter().any(|input| names_input(key, &input.wire)) {
                    problems.push(unknown_input(key, whose, &inputs).at(setting.origin.clone()));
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

fn unknown_input(key: &str, whose: &str, inputs: &[&Input]) -> Diagnostic {
    let mut keys: Vec<String> = inputs.iter().map(|input| input.wire.key()).collect();
    keys.sort();
    keys.dedup();
    let bare_names = inputs.iter().map(|input| &input.wire.name);
    let remedy = match prose::nearest(key, keys.iter().chain(bare_names)) {
        Some(nearest) => format!("inputs go by the API's names here; did you mean `{nearest}`?"),
        None if keys.is_empty() => "remove the setting".to_owned(),
        None => format!("inputs go by the API's names here: {}", prose::cut(&keys.join(", "), 300)),
    };
    Diagnostic::error("unknown-input", format!("{whose} has no input `{key}`")).remedy(remedy)
}
