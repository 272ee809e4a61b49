//! The API's own names for arguments. A model that knows the API, and is told only the name of an
//! action, has no better guess.

use serde_json::{Map, Value};

use crate::common::json::is_filler;
use crate::model::catalog::{Catalog, Entry};
use crate::model::surface::{ACTION, ALL_PAGES, Argument, EACH, FIELDS, JQ, NESTED, REPEAT_TOKEN};

const SERVERS_OWN: [&str; 7] = [ACTION, ALL_PAGES, EACH, FIELDS, JQ, NESTED, REPEAT_TOKEN];

/// Replaces each that can stand for only one argument.
pub(super) fn replace(catalog: &Catalog, entry: &Entry, arguments: &mut Map<String, Value>) {
    let all = || entry.action().operations.iter().flat_map(|operation| &operation.arguments);
    for Argument { name, wire, .. } in all().filter(|it| it.is_open() && it.name != it.wire.name) {
        let is_rival =
            |it: &Argument| it.name != *name && [&it.name, &it.wire.name].contains(&&wire.name);
        let has_other_meaning = || {
            all().any(is_rival)
                || catalog.lists_beside(entry, &wire.name)
                || entry.action().by.as_ref() == Some(&wire.name)
                || SERVERS_OWN.contains(&wire.name.as_str())
        };
        if arguments.contains_key(&wire.name)
            && arguments.get(name).is_none_or(is_filler)
            && !has_other_meaning()
        {
            let value = arguments.shift_remove(&wire.name);
            arguments.extend(value.map(|value| (name.clone(), value)));
        }
    }
}
