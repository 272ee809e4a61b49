//! Finds misspelt fields inside a value. Most APIs ignore one, and then do something else.

use serde_json::{Map, Value};

use crate::common::json::{branches, one_or_many};
use crate::common::suggest::is_slip;
use crate::model::schemas::Schemas;
use crate::model::surface::reference;

/// Bounds the search, since schemas may refer to themselves.
const MOST_PARTS: usize = 256;

/// Gives each such field its declared name, and adds a problem for it. `path` is the value's own,
/// and the depth is bounded by the parser's.
pub(super) fn correct(
    value: &mut Value,
    own: Vec<&Value>,
    schemas: &Schemas,
    path: &str,
    problems: &mut Vec<String>,
) {
    if !one_or_many(value).iter().any(Value::is_object) {
        return;
    }
    let parts = parts(own, schemas);
    let objects: Vec<&mut Map<_, _>> = match value {
        Value::Array(items) => items.iter_mut().filter_map(Value::as_object_mut).collect(),
        single => single.as_object_mut().into_iter().collect(),
    };
    let declared = || parts.iter().filter_map(|part| part["properties"].as_object()).flatten();
    let invites = |part: &&Value| {
        part.get("patternProperties").is_some()
            || part.get("additionalProperties").is_some_and(|it| it != false)
    };
    let is_open = parts.len() >= MOST_PARTS || parts.iter().any(invites);
    for object in objects {
        let is_unknown = |name: &&String| !is_open && declared().all(|(known, _)| known != *name);
        for name in object.keys().filter(is_unknown).cloned().collect::<Vec<_>>() {
            let mut absent = declared().map(|(it, _)| it).filter(|it| !object.contains_key(*it));
            let Some(meant) = absent.find(|known| is_slip(&name, known)) else { continue };
            problems.push(format!("`{path}` has no field `{name}`; did you mean `{meant}`?"));
            let member = object.shift_remove(&name).unwrap_or_default();
            object.insert(meant.clone(), member);
        }
        for (name, member) in object {
            let own = declared().filter(|(known, _)| *known == name).map(|(_, it)| it).collect();
            correct(member, own, schemas, &format!("{path}.{name}"), problems);
        }
    }
}

/// Schemas with all that they refer to or combine, and those of their items.
fn parts<'s>(mut found: Vec<&'s Value>, schemas: &'s Schemas) -> Vec<&'s Value> {
    for index in 0..MOST_PARTS {
        let Some(&part) = found.get(index) else { break };
        let referent = reference(part).and_then(|name| schemas.get(name));
        let beside = ["items", "then", "else"].into_iter().filter_map(|keyword| part.get(keyword));
        found.extend(branches(part).chain(referent).chain(beside));
    }
    found
}
