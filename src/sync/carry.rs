//! Carries names and settings over to an operation's new path.

use std::collections::{BTreeMap, HashMap};

use toolfold_runtime::surface::{Endpoint, Place};
use toolfold_runtime::tooling::template;

use super::moves::Moves;
use super::{Scope, each_own_settings, scopes};
use crate::api::Api;
use crate::map::{ArgumentSettings, Lock, Map};

/// The new name of each renamed path parameter, by the operation's new endpoint.
type Renames<'a> = HashMap<&'a Endpoint, BTreeMap<&'a str, &'a str>>;

/// Points the map at the new paths, and returns a lock that knows them.
pub fn follow(api: &Api, moves: &Moves, map: &mut Map, lock: &Lock) -> Lock {
    let renames: Renames =
        moves.iter().map(|(from, to)| (to, renamed(&from.path, &to.path))).collect();
    for placement in map.placements_mut() {
        if let Some(to) = moves.get(&placement.endpoint) {
            placement.review = Some(format!("moved from {}", placement.endpoint));
            placement.endpoint = to.clone();
            if let Some((step, renames)) = placement.step.as_mut().zip(renames.get(to)) {
                let follow = |(key, value): (String, _)| {
                    let (place, name) = key.split_at(if key.starts_with("path:") { 5 } else { 0 });
                    (renames.get(name).map_or(key.clone(), |new| format!("{place}{new}")), value)
                };
                step.with = std::mem::take(&mut step.with).into_iter().map(follow).collect();
            }
        }
    }
    follow_settings(api, &renames, map);

    let mut carried = lock.clone();
    for (from, to) in moves {
        let Some(mut locked) = carried.operations.remove(from) else { continue };
        let new_key = |key: String| {
            let renamed = key.strip_prefix("path:").and_then(|name| renames.get(to)?.get(name));
            renamed.map(|name| format!("path:{name}")).unwrap_or(key)
        };
        locked.arguments =
            locked.arguments.into_iter().map(|(key, name)| (new_key(key), name)).collect();
        carried.operations.insert(to.clone(), locked);
    }
    carried
}

fn renamed<'a>(from: &'a str, to: &'a str) -> BTreeMap<&'a str, &'a str> {
    let [mut old, mut new]: [Vec<&str>; 2] =
        [from, to].map(|path| template::variables(path).collect());
    let (all_old, all_new) = (old.clone(), new.clone());
    // Parameters are matched by position, unless they have only changed places or their number.
    if old.len() != new.len() || old.iter().all(|name| new.contains(name)) {
        old.retain(|name| !all_new.contains(name));
        new.retain(|name| !all_old.contains(name));
    }
    let is_clear = old.len() == new.len();
    old.into_iter().zip(new).filter(|(old, new)| is_clear && old != new).collect()
}

/// A pin must not come off because its parameter was renamed.
fn follow_settings(api: &Api, renames: &Renames, map: &mut Map) {
    let mut inherited: HashMap<Endpoint, Vec<(String, ArgumentSettings)>> = HashMap::new();
    for scope in scopes(map) {
        for (key, setting) in std::mem::take(&mut scope.settings.arguments) {
            let name = key.strip_prefix("path:").unwrap_or(&key);
            let renamers: HashMap<&Endpoint, &str> = (scope.reach.iter())
                .filter_map(|endpoint| Some((endpoint, *renames.get(endpoint)?.get(name)?)))
                .collect();
            let key = shared_key(api, &scope, &key, &renamers).unwrap_or_else(|| {
                for (endpoint, new_name) in renamers {
                    let copy = (format!("path:{new_name}"), setting.clone());
                    inherited.entry(endpoint.clone()).or_default().push(copy);
                }
                key.clone()
            });
            scope.settings.arguments.entry(key).or_default().inherit(&setting);
        }
    }
    each_own_settings(map, |endpoint, own| {
        for (key, setting) in inherited.remove(endpoint).into_iter().flatten().rev() {
            own.arguments.entry(key).or_default().inherit(&setting);
        }
    });
}

/// The key that names just the inputs that `key` did, if there is one.
fn shared_key(
    api: &Api,
    scope: &Scope,
    key: &str,
    renamers: &HashMap<&Endpoint, &str>,
) -> Option<String> {
    let new_name = *renamers.values().next()?;
    let new_key =
        if key.starts_with("path:") { format!("path:{new_name}") } else { new_name.to_owned() };
    let operations = scope.reach.iter().filter_map(|endpoint| api.operation(endpoint));
    let mut inputs =
        operations.flat_map(|it| it.inputs.iter().map(|input| (&it.endpoint, &input.wire)));
    let is_exact = inputs.all(|(endpoint, wire)| match renamers.get(endpoint) {
        Some(renamed) if wire.place == Place::Path => *renamed == new_name,
        _ => !crate::fold::names_input(key, wire) && !crate::fold::names_input(&new_key, wire),
    });
    is_exact.then_some(new_key)
}
