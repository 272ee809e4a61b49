//! Finds the places in JSON that a dotted path names. It leads through lists to each of their items.

use serde_json::{Map, Value};

/// Each object that has the path's last member, with that member's name. A name may hold dots, and
/// `*` on the way stands for any.
pub(crate) fn holders<'v, 'p>(
    object: &'v mut Map<String, Value>,
    path: &'p str,
) -> Vec<(&'v mut Map<String, Value>, &'p str)> {
    if object.contains_key(path) {
        return vec![(object, path)];
    }
    let mut found = Vec::new();
    for (name, member) in object {
        let rest = [name.as_str(), "*"].map(|step| path.strip_prefix(step)?.strip_prefix('.'));
        let Some(rest) = rest.into_iter().flatten().next() else { continue };
        let inner = items(member).into_iter().filter_map(Value::as_object_mut);
        found.extend(inner.flat_map(|inner| holders(inner, rest)));
    }
    found
}

/// The values at the path, with the items of a list in place of the list.
pub(crate) fn values<'v>(object: &'v mut Map<String, Value>, path: &str) -> Vec<&'v mut Value> {
    let holders = holders(object, path).into_iter();
    holders.filter_map(|(holder, name)| holder.get_mut(name)).flat_map(items).collect()
}

/// The items of a list and of the lists in it, or else the value alone.
pub(crate) fn items(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(list) => list.iter_mut().flat_map(items).collect(),
        other => vec![other],
    }
}
