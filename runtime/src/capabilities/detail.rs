//! The whole schema of one action, in pages of arguments where it is large.

use serde_json::{Value, json};

use super::outline::{Detail, outline, property, schema_of};
use super::{ANSWER_BYTES, Inquiry, hit, size};
use crate::Failure;
use crate::catalog::Schemas;
use crate::policy::Grants;
use crate::routing::{self, Target};
use crate::surface::Argument;
use crate::words::{by_likeness, clip, listed};

/// The room for arguments, beside the head of the answer.
const ROOM: usize = ANSWER_BYTES - 1000;
const DEEPEST: usize = 8;

/// Shows the action `name`. A query that is the path of an argument shows that part alone.
pub(super) fn show(grants: &Grants, name: &str, inquiry: &Inquiry) -> Result<Value, Failure> {
    let catalog = grants.catalog;
    let found = routing::find(catalog, name)
        .into_iter()
        .flat_map(|(entry, only)| {
            let all = Target::all(catalog, entry).enumerate();
            all.filter_map(move |(index, it)| only.is_none_or(|only| only == index).then_some(it))
        });
    let targets: Vec<_> = found.filter(|it| grants.shows_operation(it)).collect();
    if targets.is_empty() {
        return Err(unknown(grants, name));
    }
    let part = |path| targets.iter().find_map(|target| part(target, path));
    Ok(match inquiry.query.as_deref().and_then(part) {
        Some(hit) => json!({"data": [hit]}),
        None => page(&targets, inquiry),
    })
}

/// The offset counts arguments, through all the action's operations.
fn page(targets: &[Target], inquiry: &Inquiry) -> Value {
    let (mut place, mut shown, mut spent, mut data) = (0, 0, 0, Vec::new());
    for target in targets {
        let arguments = hit::open_arguments(target);
        let (start, mut described, mut is_cut) = (place, Vec::<(&Argument, Value)>::new(), false);
        place += arguments.len().max(1);
        if place <= inquiry.offset || spent > ROOM {
            continue;
        }
        for argument in arguments.iter().skip(inquiry.offset.saturating_sub(start)) {
            let (schema, is_whole) = deepest(&target.catalog.schemas, &schema_of(argument), ROOM);
            spent += size(&schema) + argument.name.len() + 3;
            if spent > ROOM && shown + described.len() > 0 {
                break;
            }
            is_cut |= !is_whole;
            described.push((argument, schema));
        }
        if !described.is_empty() || arguments.is_empty() {
            shown += described.len().max(1);
            let head = full_head(target, is_cut);
            spent += if data.is_empty() { 0 } else { size(&head) };
            data.push(with_schema(head, target, hit::assemble(described)));
        }
    }
    inquiry.envelope(shown, data, place)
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

fn with_schema(mut hit: Value, target: &Target, schema: Value) -> Value {
    hit["schema"] = schema;
    let body = target.operation.body.as_ref();
    if let Some(constraint) = body.and_then(|body| body.constraint.as_ref()) {
        hit["body_must_meet"] = deepest(&target.catalog.schemas, constraint, ROOM / 4).0;
    }
    hit
}

/// The schema at a dotted path that begins with the name of an argument.
fn part(target: &Target, path: &str) -> Option<Value> {
    let schemas = &target.catalog.schemas;
    let schema = hit::open_arguments(target)
        .into_iter()
        .find_map(|argument| {
            let mut steps = path.strip_prefix(&argument.name)?.split('.');
            steps.next().filter(|rest| rest.is_empty())?;
            steps.try_fold(schema_of(argument), |schema, step| {
                property(schemas, &schema, step)
            })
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
        let mut outlines = [600, 100, 0]
            .into_iter()
            .map(|prose| outline(schemas, schema, Detail::new(depth, prose)));
        // Descriptions give way only where the first level would not fit otherwise.
        outlines
            .by_ref()
            .take(if depth <= 1 { 3 } else { 2 })
            .find(|it| size(it) <= room)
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

fn unknown(grants: &Grants, name: &str) -> Failure {
    let catalog = grants.catalog;
    let shown = catalog.entries.iter().filter(|entry| grants.shows(entry));
    let names = by_likeness(name, shown.map(|entry| catalog.full_name(entry)).collect());
    let search = Inquiry {
        query: Some(name.replace(['_', '.'], " ")),
        ..Inquiry::default()
    };
    let (name, nearest) = (clip(name, 80), listed(names.iter().take(5), 400));
    Failure::invalid(format!(
        "There is no action `{name}`. The nearest names: {nearest}."
    ))
    .with_next(search.call())
}
