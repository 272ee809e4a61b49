//! Folds `merge`: which fields of the object go back, and what a call no longer has to give.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;
use toolfold_runtime::surface::{Argument, BodyFormat, Effect, Merge, Place, is_group, spelling};

use super::operation::FoldedOperation;
use super::reads;
use super::schema::{fields, may_be, parts};
use crate::api::{self, Api};
use crate::diagnostic::Diagnostic;
use crate::infer::{Lexicon, Segment, segments, singular, words};
use crate::map::Layers;
use crate::text::prose;

/// Bound the search for read-only fields in schemas that contain themselves.
const DEEPEST: usize = 8;
const MOST_OBJECTS: usize = 500;
static CREATING: Lexicon = Lexicon::new("create creates upsert upserts");

type Fields<'a> = IndexMap<&'a str, &'a Value>;

pub(super) fn add(api: &Api, layers: Layers, folded: &mut FoldedOperation) {
    let FoldedOperation { source, operation, problems, .. } = folded;
    let Some((stated, origin)) = layers.find(|set| Some((set.merge.as_ref()?, &set.origin))) else {
        return;
    };
    let origin = origin.child("merge");
    if takes_a_batch(api, source, operation.effect) {
        let message =
            format!("`{}` takes a list of records, so `merge` is not used", source.endpoint);
        let problem = Diagnostic::warning("invalid-read", message).at(&origin);
        return problems.push(problem.remedy("remove it"));
    }
    let read = reads::fold(api, stated, operation, None, &origin, problems);
    let Some((read, reader)) = read.zip(api.operation(&stated.operation)) else { return };
    let (within, returned) = object_in_reply(api, source, reader);
    let is_whole = source.inputs.iter().any(|it| it.wire.place == Place::WholeBody);
    let groups =
        returned.values().map(|it| fields(it, &api.reply_schemas)).filter(|it| is_group(it.keys()));
    let found = groups.flat_map(IndexMap::into_keys).chain(returned.keys().copied());
    let found: HashSet<_> = found.flat_map(|it| [spelling(it), spelling(it) + "id"]).collect();
    let is_returned =
        |it: &Argument| returned.is_empty() || found.contains(&spelling(&it.wire.name));
    let body = || operation.arguments.iter().filter(|it| it.wire.place.is_in_body());
    let format = operation.body.as_ref().map(|body| body.format);
    if operation.effect == Effect::Read
        || !matches!(format, Some(BodyFormat::Json | BodyFormat::Form))
        || !is_whole && !body().any(is_returned)
    {
        let message = format!(
            "`{}` has no JSON or form body that `{}` could complete",
            source.endpoint, reader.endpoint
        );
        let problem = Diagnostic::error("invalid-read", message).at(&origin);
        return problems.push(problem.remedy("name the read that returns what it writes"));
    }

    let may_create =
        source.response.statuses.contains(&201) || CREATING.has_any(&words(&source.summary));
    let names = |keeps: &dyn Fn(&Argument) -> bool| -> Vec<String> {
        body().filter(|it| keeps(it)).map(|it| it.name.clone()).collect()
    };
    let could_be_lost = |it: &Argument| it.is_open() && (is_whole || is_returned(it));
    let unread = names(&|it| it.is_open() && it.wire.place == Place::Body && !is_returned(it));
    // Where most of the body is not returned, it tells how to write, and is no part of the object.
    let exception = match unread.len() {
        count if count == 0 || count * 2 > body().count() => String::new(),
        _ => format!(", except for what cannot be read: {}", unread.join(", ")),
    };
    operation.merge = Some(Box::new(Merge {
        read,
        within: within.map(str::to_owned),
        read_only: read_only(api, source, &returned),
        // Without a schema, nothing tells which of them are read-only.
        keeps_undeclared: !returned.is_empty(),
        required: names(&|it| it.required),
        to_create: if may_create { Vec::new() } else { names(&could_be_lost) },
    }));
    operation.guards = layers.guards();
    let mut kept = format!("What the call leaves out of the body stays as it is{exception}.");
    let is_object = |it: &Argument| {
        it.schema.get("items").is_none() && may_be("object", &it.schema, &api.schemas)
    };
    let mut body = operation.arguments.iter().filter(|it| it.wire.place.is_in_body());
    if operation.effect == Effect::Update && operation.guards.is_empty() && body.any(is_object) {
        kept += " So do an object's members, unless set to null.";
    }
    operation.description = format!("{kept} {}", operation.description).trim_end().to_owned();
    let completed = |it: &&mut Argument| it.wire.place.is_in_body() || it.wire.is_if_match();
    for argument in operation.arguments.iter_mut().filter(completed).filter(|it| it.required) {
        argument.required = false;
        if layers.of_input(&argument.wire).iter().all(|set| set.description.is_none()) {
            let said = std::mem::take(&mut argument.description);
            argument.description =
                prose::split(&said).filter(|it| !it.contains("required")).join(" ");
        }
    }
    operation.body.iter_mut().flat_map(|it| it.takes.values_mut()).for_each(|it| *it = false);
}

/// Whether the body only wraps records, as `{"orders": […]}` does at `/orders/{id}` or in a create
/// at `/orders`. A merge would complete none of them, and might create again all that it read.
pub(crate) fn takes_a_batch(api: &Api, write: &api::Operation, effect: Effect) -> bool {
    let path = &write.endpoint.path;
    let resource = segments(path).into_iter().rev().find_map(Segment::literal).map(spelling);
    let body = || write.inputs.iter().filter(|it| it.wire.place == Place::Body);
    let is_the_list = |it: &api::Input| {
        it.schema.get("items").is_some() && Some(spelling(&it.wire.name)) == resource
    };
    // A group may have `groups` beside its own name and settings.
    let only_wraps = || body().all(|it| !fields(&it.schema, &api.schemas).is_empty());
    body().any(is_the_list)
        && if path.ends_with('}') { only_wraps() } else { effect == Effect::Create }
}

/// The fields of the object that `write` replaces, and the field of the reply that wraps it, if any.
pub(crate) fn object_in_reply<'a>(
    api: &'a Api,
    write: &api::Operation,
    read: &'a api::Operation,
) -> (Option<&'a str>, Fields<'a>) {
    let top = read.response.schema.as_ref().map(|it| fields(it, &api.reply_schemas));
    let top = top.unwrap_or_default();
    let shared = |fields: &Fields| {
        let body = write.inputs.iter().filter(|it| it.wire.place == Place::Body);
        body.filter(|it| fields.contains_key(&*it.wire.name)).count()
    };
    let inner = || top.iter().map(|(name, it)| (Some(*name), fields(it, &api.reply_schemas)));
    let wrapped = inner().filter(|_| !top.contains_key("id")).max_by_key(|(_, it)| shared(it));
    // Where `/entries/{id}` takes any field, and returns just what it takes as `entry`, that is the
    // object, whatever is repeated beside it.
    let resource = segments(&write.endpoint.path).into_iter().rev().find_map(Segment::literal);
    let is_resource = |name: &str| {
        resource.is_some_and(|it| spelling(&singular(it)) == spelling(name))
            && write.inputs.iter().any(|it| it.wire.place == Place::ExtraFields)
            && write.inputs.iter().all(|it| it.wire.name != name)
    };
    let is_body = |it: &Fields| shared(it) == it.len() && it.len() >= shared(&top).max(1);
    let named = inner().find(|(name, it)| name.is_some_and(is_resource) && is_body(it));
    wrapped.filter(|(_, it)| shared(it) > shared(&top)).or(named).unwrap_or((None, top))
}

/// The paths of the fields that are marked read-only, or that the write has no place for.
fn read_only(api: &Api, write: &api::Operation, returned: &Fields<'_>) -> Vec<String> {
    let inputs = |place| write.inputs.iter().filter(move |it| it.wire.place == place);
    let mut taken: Fields = inputs(Place::Body).map(|it| (&*it.wire.name, &it.schema)).collect();
    taken.extend(inputs(Place::WholeBody).flat_map(|it| fields(&it.schema, &api.schemas)));
    let is_open = taken.is_empty() || inputs(Place::ExtraFields).next().is_some();

    let mut found = Vec::new();
    let mut pending = VecDeque::from([(String::new(), returned.clone(), taken, is_open)]);
    for _ in 0..MOST_OBJECTS {
        let Some((start, returned, taken, is_open)) = pending.pop_front() else { break };
        for (name, theirs) in returned {
            let path = format!("{start}{name}");
            let is_marked =
                || parts(theirs, &api.reply_schemas).iter().any(|it| it["readOnly"] == true);
            let Some(ours) = taken.get(name) else {
                found.extend((!is_open || is_marked()).then_some(path));
                continue;
            };
            let (inner, own) = (fields(theirs, &api.reply_schemas), fields(ours, &api.schemas));
            // Where the write takes an id for a record, the record must keep it.
            let is_object = !own.is_empty() || may_be("object", ours, &api.schemas);
            if is_object && !inner.is_empty() && path.matches('.').count() < DEEPEST {
                let invites =
                    |it: &&Value| it.get("additionalProperties").is_some_and(|it| it != false);
                let is_open = own.is_empty() || parts(ours, &api.schemas).iter().any(invites);
                pending.push_back((path + ".", inner, own, is_open));
            }
        }
    }
    found
}
