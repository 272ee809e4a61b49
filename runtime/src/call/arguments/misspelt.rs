//! Finds misspelt fields inside a value. Most APIs ignore one, and then do something else.

use serde_json::{Map, Value};

use crate::Effect;
use crate::common::json::{branches, one_or_many};
use crate::common::suggest::is_slip;
use crate::common::words::plain_name;
use crate::model::catalog::Target;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Place, is_selector};

/// Bounds the search, since schemas may refer to themselves.
const MOST_PARTS: usize = 256;

/// Gives each such field the API's name, and returns a problem for it.
pub(super) fn correct(target: &Target, argument: &Argument, value: &mut Value) -> Vec<String> {
    let mut search = Search { target, problems: Vec::new() };
    search.visit(value, vec![&argument.schema], &argument.name, is_selector(&argument.name));
    search.problems
}

struct Search<'a> {
    target: &'a Target<'a>,
    problems: Vec<String>,
}

impl<'a> Search<'a> {
    /// `own` and `path` are the value's schemas and place. A filter names the fields of the items
    /// that it picks. The depth is bounded by the parser's.
    fn visit(&mut self, value: &mut Value, own: Vec<&'a Value>, path: &str, is_filter: bool) {
        if !one_or_many(value).iter().any(Value::is_object) {
            return;
        }
        let parts = parts(own, &self.target.catalog.schemas);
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
            let is_unknown = |name: &&String| declared().all(|(known, _)| known != *name);
            for name in object.keys().filter(is_unknown).cloned().collect::<Vec<_>>() {
                let near = declared().map(|(it, _)| it.as_str());
                let near = near.filter(|known| !is_open && is_slip(&name, known));
                let mut likely = near.chain(is_filter.then(|| self.renamed_field(&name)).flatten());
                let Some(meant) = likely.find(|it| !object.contains_key(*it)) else { continue };
                let problem = format!("`{path}` has no field `{name}`; did you mean `{meant}`?");
                self.problems.push(problem);
                let member = object.shift_remove(&name).unwrap_or_default();
                object.insert(meant.to_owned(), member);
            }
            for (name, member) in object {
                let own = declared().filter(|(known, _)| *known == name).map(|(_, it)| it);
                let joins = is_selector(name) || matches!(&*plain_name(name), "and" | "not" | "or");
                self.visit(member, own.collect(), &format!("{path}.{name}"), is_filter && joins);
            }
        }
    }

    /// The API's name for a field that a filter calls as the listing does: `is_done` for `isDone`.
    fn renamed_field(&self, name: &str) -> Option<&'a str> {
        let create = sibling_create(self.target)?;
        let wire = &create.operation.arguments.iter().find(|it| it.name == name)?.wire;
        let is_respelt = wire.name != name && plain_name(&wire.name) == plain_name(name);
        (wire.place == Place::Body && is_respelt).then_some(&wire.name)
    }
}

/// The operation that makes the items which `target` is about, as `/notes` and `/notes/count` are.
fn sibling_create<'a>(target: &Target<'a>) -> Option<Target<'a>> {
    let own = target.operation.endpoint.path.trim_end_matches('/');
    let parent = own.rsplit_once('/').map_or(own, |(parent, _)| parent);
    let mut creates = target.catalog.entries.iter().filter(|entry| entry.effect == Effect::Create);
    creates.find_map(|entry| {
        let mut paths = entry.endpoints().map(|(_, path)| path.trim_end_matches('/'));
        Target::new(target.catalog, entry, paths.position(|path| path == own || path == parent)?)
    })
}

/// Schemas with all that they refer to or combine, and those of their items.
fn parts<'s>(mut found: Vec<&'s Value>, schemas: &'s Schemas) -> Vec<&'s Value> {
    for index in 0..MOST_PARTS {
        let Some(&part) = found.get(index) else { break };
        let beside = ["items", "then", "else"].into_iter().filter_map(|keyword| part.get(keyword));
        found.extend(branches(part).chain(schemas.referent(part)).chain(beside));
    }
    found
}
