//! The item that a create made, and the operations that address it, found by their paths.

use std::cmp::Reverse;

use serde_json::{Map, Value};

use super::steps::{SLOT, ranked, slots, steps};
use crate::Effect;
use crate::common::english::words;
use crate::common::json::{is_filler, is_nested, text, types};
use crate::common::words::plain_name;
use crate::model::catalog::Target;
use crate::model::reply::Reply;
use crate::model::surface::{Argument, Operation, Place};

/// Endings of a path in RPC style, as in `/notes.create` and `/notes.info`.
const CREATING: [&str; 3] = ["add", "create", "new"];
const ADDRESSING: [&str; 5] = ["delete", "get", "info", "retrieve", "show"];
/// Members that wrap a record.
const WRAPPERS: [&str; 4] = ["data", "item", "record", "result"];

pub(crate) struct CreatedItem<'a> {
    create: Target<'a>,
    /// Those of the create's request.
    arguments: &'a Map<String, Value>,
    /// The steps of the path that was posted to.
    pub collection: Vec<&'a str>,
    /// What the reply says of the item.
    pub record: Value,
    /// The end of the reply's `Location`, if that lies in the collection.
    located: Option<Value>,
}

/// How an operation's path stands to the one that was posted to. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// `/notes`, then `/notes/{id}`.
    Member,
    /// `/files/{name}` both times.
    Same,
    /// `/issues/{index}/comments`, then `/issues/comments/{id}`.
    Elsewhere,
}

impl<'a> CreatedItem<'a> {
    pub fn new(create: Target<'a>, arguments: &'a Map<String, Value>, reply: &Reply) -> Self {
        let mut collection = steps(&create.operation.endpoint.path);
        collection.pop_if(|last| CREATING.contains(last));
        let located = reply.header("location").and_then(|location| {
            let mut segments = location.split(['?', '#']).next()?.trim_end_matches('/').rsplit('/');
            let id = percent_encoding::percent_decode_str(segments.next()?).decode_utf8().ok()?;
            (segments.next() == collection.last().copied())
                .then(|| id.trim_end_matches(".json").into())
        });
        let data = crate::result::sample(&reply.body).unwrap_or_default();
        Self { create, arguments, collection, record: unwrap_record(data), located }
    }

    /// The operations of this effect on one such item, the surest first.
    pub fn operations(&self, effect: Effect) -> Vec<(Relation, Target<'a>)> {
        let mut found = ranked(self.create.catalog, effect, |method, path| {
            let deletes = method == "DELETE" || path.last() == Some(&"delete");
            let fits = deletes || effect == Effect::Read && method != "HEAD";
            self.relation(path).filter(|_| fits).map(|relation| (relation, Reverse(path.len())))
        });
        // Another collection of the same name stands in only for the one that is most like it.
        let nearest = found.first().map(|(rank, _)| *rank);
        found.retain(|(rank, _)| rank.0 != Relation::Elsewhere || Some(*rank) == nearest);
        found.into_iter().map(|((relation, _), target)| (relation, target)).collect()
    }

    fn relation(&self, path: &[&str]) -> Option<Relation> {
        let collection = &self.collection[..];
        if collection.last() == Some(&SLOT) {
            return (path == collection).then_some(Relation::Same);
        }
        match path.strip_prefix(collection) {
            Some([last]) if *last == SLOT || ADDRESSING.contains(last) => Some(Relation::Member),
            _ => {
                let mut nouns = path.iter().filter(|step| **step != SLOT);
                let mut ours = collection.iter();
                let is_related = path.last() == Some(&SLOT)
                    && nouns.clone().next_back() == collection.last()
                    && nouns.all(|noun| ours.any(|step| step == noun));
                is_related.then_some(Relation::Elsewhere)
            }
        }
    }

    /// The arguments with which `other` addresses the item, if request and reply tell them all.
    pub fn address(&self, relation: Relation, other: &Operation) -> Option<Map<String, Value>> {
        let create = self.create.operation;
        let ours = || {
            let arguments = create.arguments.iter();
            arguments.filter_map(|it| Some((&it.wire, self.arguments.get(&it.name)?)))
        };
        let content = || ours().filter(|(wire, _)| wire.place != Place::Path);
        let given = |name: &str| Some(ours().find(|(wire, _)| wire.name == name)?.1.clone());
        // What the request named itself may have been there before: a user who joins a group.
        let was_named = |id: &Value| {
            relation == Relation::Elsewhere && content().any(|(_, value)| text(value) == text(id))
        };
        if was_named(&self.record["id"]) {
            return None;
        }
        let demanded = || other.arguments.iter().filter(|it| it.is_demanded());
        let key = match steps(&other.endpoint.path).last() {
            Some(&SLOT) => slots(other).last()?,
            _ => &demanded().rfind(|it| given(&it.wire.name).is_none())?.wire.name,
        };
        let mut arguments = Map::new();
        for argument in demanded() {
            let name = argument.wire.name.as_str();
            let shared = slots(other).zip(slots(create)).find(|(theirs, _)| *theirs == name);
            let value = match shared.filter(|_| argument.wire.place == Place::Path) {
                Some((_, slot)) if relation != Relation::Elsewhere => given(slot),
                _ if name == key => {
                    let chosen = content().find(|(wire, _)| wire.name == name);
                    self.identifier(argument, chosen.map(|(_, value)| value))
                        .filter(|it| self.record.get("id").is_some() || !was_named(it))
                }
                _ => given(name).or_else(|| name_of(&self.record[name])),
            };
            arguments.insert(argument.name.clone(), value?);
        }
        // A pinned key addresses one item, whichever was made.
        demanded().any(|it| it.wire.name == key).then_some(arguments)
    }

    /// The value for the argument that picks the item, which the request may have `chosen`.
    fn identifier(&self, argument: &Argument, chosen: Option<&Value>) -> Option<Value> {
        let members = || self.record.as_object().into_iter().flatten();
        let member = |name: &str| {
            let (_, value) = members().find(|(known, _)| plain_name(known) == name)?;
            Some(value.clone()).filter(|it| !is_nested(it) && !is_filler(it))
        };
        // `issue_number` is the member of that name, or else `number`.
        let words = words(&argument.wire.name);
        let mut endings = (0..words.len()).filter_map(|at| member(&words.get(at..)?.concat()));
        let is_number = types(&argument.schema).any(|kind| kind == "integer");
        let usual: &[&str] = match is_number || words.last().is_some_and(|it| it.ends_with("id")) {
            true => &["number", "id"],
            false => &["slug", "login", "name", "id"],
        };
        let is_bare = !is_nested(&self.record) && !is_filler(&self.record);
        (self.located.clone())
            .or_else(|| endings.next())
            .or_else(|| chosen.cloned())
            .or_else(|| member("id").filter(|id| id.is_string() && !is_number))
            .or_else(|| usual.iter().find_map(|name| member(name)))
            .or_else(|| is_bare.then(|| self.record.clone()))
    }
}

/// The record in a reply, out of a wrapper such as `{"data": …}` or `{"ok": true, "note": …}`.
pub(crate) fn unwrap_record(mut data: Value) -> Value {
    let Some(members) = data.as_object_mut().filter(|it| !it.contains_key("id")) else {
        return data;
    };
    let is_small = members.len() <= 2 && !members.contains_key("name");
    let inner = members.iter_mut().filter(|(_, member)| member.is_object());
    let is_wrapper = |name: &str| WRAPPERS.contains(&name);
    let wrapped = (inner.filter(|(name, _)| is_small || is_wrapper(name)))
        .min_by_key(|(name, record)| (record.get("id").is_none(), !is_wrapper(name)));
    wrapped.map(|(_, record)| record.take()).unwrap_or(data)
}

/// What a path calls a member such as `owner`, which may be a record itself.
fn name_of(member: &Value) -> Option<Value> {
    let names = ["login", "slug", "name", "id"].map(|key| &member[key]);
    [member].into_iter().chain(names).find(|it| !is_nested(it) && !is_filler(it)).cloned()
}
