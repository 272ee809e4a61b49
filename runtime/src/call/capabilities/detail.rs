//! The whole schemas of actions, in pages of arguments where they are large.

use serde_json::{Value, json};

use super::hit;
use super::inquiry::{ANSWER_BYTES, Inquiry, size};
use super::outline::{Detail, outline, property, schema_of};
use crate::Failure;
use crate::call::policy::Grants;
use crate::call::routing;
use crate::common::words::{clip, listed};
use crate::model::catalog::Target;
use crate::model::schemas::Schemas;
use crate::model::surface::{Argument, Body};

/// The room for arguments, beside the head of the answer.
const ROOM: usize = ANSWER_BYTES - 1000;
const DEEPEST: usize = 8;

/// Shows the actions in `names`. A query that is the path of an argument shows that part alone.
pub(super) fn show(grants: &Grants, names: &str, inquiry: &Inquiry) -> Result<Value, Failure> {
    let (targets, unknown) = match shown(grants, names) {
        none if none.is_empty() => several(grants, names),
        of_one => (of_one, Vec::new()),
    };
    if targets.is_empty() {
        let entries = grants.catalog.entries.iter().filter(|entry| grants.shows(entry));
        let known = entries.map(|entry| grants.catalog.full_name(entry)).collect();
        return Err(routing::no_such_action("action", names, known));
    }
    let part = |path| targets.iter().find_map(|target| part(target, path));
    let mut envelope = match inquiry.query.as_deref().and_then(part) {
        Some(hit) => json!({"data": [hit]}),
        None => page(&targets, inquiry),
    };
    if !unknown.is_empty() {
        envelope["note"] = format!("No action is named {}.", listed(unknown, 200)).into();
    }
    Ok(envelope)
}

/// The operations of each name in a text or a JSON list, and the names that have none.
fn several<'c, 'n>(grants: &Grants<'c>, names: &'n str) -> (Vec<Target<'c>>, Vec<&'n str>) {
    let (mut found, mut unknown) = (Vec::new(), Vec::new());
    for name in names.split([' ', '\n', ',', '[', ']', '"']).filter(|it| !it.is_empty()) {
        let own = shown(grants, name);
        unknown.extend(own.is_empty().then_some(name));
        found.extend(own);
    }
    (found, unknown)
}

/// The operations of the action `name` that the caller may see.
fn shown<'c>(grants: &Grants<'c>, name: &str) -> Vec<Target<'c>> {
    let catalog = grants.catalog;
    let found = routing::find(catalog, name).into_iter().flat_map(|named| {
        named.operations().filter_map(move |index| Target::new(catalog, named.entry, index))
    });
    found.filter(|it| grants.shows_operation(it)).collect()
}

/// One argument of an operation, or none for an operation without any.
struct Row<'c> {
    target: Target<'c>,
    argument: Option<&'c Argument>,
    schema: Value,
    is_whole: bool,
}

/// The offset counts arguments, through all the operations.
fn page(targets: &[Target], inquiry: &Inquiry) -> Value {
    let inputs: Vec<_> = (targets.iter())
        .flat_map(|target| {
            let arguments = target.open_arguments().into_iter().map(Some);
            let none = (arguments.len() == 0).then_some(None);
            arguments.chain(none).map(|argument| (*target, argument))
        })
        .collect();
    let rest = inputs.get(inquiry.offset..).unwrap_or_default();
    // Arguments share one answer if they can, and only then spread over several.
    let mut rows = Vec::new();
    for share in [ROOM, ROOM / 2, ROOM / 4, ROOM / 10] {
        rows = fitting_rows(rest, share);
        if rows.len() == rest.len() {
            break;
        }
    }
    let operations = rows
        .chunk_by(|one, other| one.target.operation.endpoint == other.target.operation.endpoint);
    let data = operations.filter_map(|rows| {
        let target = &rows.first()?.target;
        let mut hit = full_head(target, rows.iter().any(|row| !row.is_whole));
        let described = rows.iter().filter_map(|row| Some((row.argument?, row.schema.clone())));
        hit["schema"] = hit::assemble(described);
        if let Some(Body { constraint: Some(constraint), .. }) = &target.operation.body {
            hit["body_must_meet"] = deepest(&target.catalog.schemas, constraint, ROOM / 4).0;
        }
        Some(hit)
    });
    inquiry.envelope(rows.len(), data.collect(), inputs.len())
}

/// The first rows that an answer has room for, each within `share` bytes, and at least one.
fn fitting_rows<'c>(inputs: &[(Target<'c>, Option<&'c Argument>)], share: usize) -> Vec<Row<'c>> {
    let (mut rows, mut spent) = (Vec::<Row>::new(), 0);
    for &(target, argument) in inputs {
        let schema = argument.map_or(Value::Null, schema_of);
        let (schema, is_whole) = deepest(&target.catalog.schemas, &schema, share);
        spent += size(&schema) + argument.map_or(0, |it| it.name.len() + 3);
        if let Some(last) = rows.last() {
            if last.target.operation.endpoint != target.operation.endpoint {
                spent += size(&full_head(&target, true));
            }
            if spent > ROOM {
                break;
            }
        }
        rows.push(Row { target, argument, schema, is_whole });
    }
    rows
}

fn full_head(target: &Target, is_cut: bool) -> Value {
    let mut head = hit::head(target);
    if !target.operation.description.is_empty() {
        head["description"] = clip(&target.operation.description, 500).into();
    }
    if is_cut {
        head["note"] = "Deep parts are left out; add a dotted path as `query` to see one.".into();
    }
    head
}

/// The schema at a dotted path that begins with the name of an argument.
fn part(target: &Target, path: &str) -> Option<Value> {
    let schemas = &target.catalog.schemas;
    let schema = target.open_arguments().into_iter().find_map(|argument| {
        let mut steps = path.strip_prefix(&argument.name)?.split('.');
        steps.next().filter(|rest| rest.is_empty())?;
        steps.try_fold(schema_of(argument), |schema, step| property(schemas, &schema, step))
    })?;
    let (schema, is_whole) = deepest(schemas, &schema, ROOM);
    let mut hit = full_head(target, !is_whole);
    hit["argument"] = path.into();
    hit["schema"] = schema;
    Some(hit)
}

/// The deepest outline that fits in `room`, and whether it is the whole schema.
fn deepest(schemas: &Schemas, schema: &Value, room: usize) -> (Value, bool) {
    let fitting = |depth| {
        // Descriptions give way altogether only for the sake of the first level.
        let lengths = [600, 100].into_iter().chain((depth <= 1).then_some(0));
        (lengths.map(|prose| Detail::new(depth, prose)))
            .find_map(|it| outline(schemas, schema, it, room))
    };
    let mut best = fitting(0).unwrap_or_else(|| json!({}));
    for depth in 1..=DEEPEST {
        match fitting(depth) {
            Some(deeper) if deeper == best && depth > 1 => return (best, true),
            Some(deeper) => best = deeper,
            None => break,
        }
    }
    (best, false)
}
