//! Finds where a map names a field that the spec's reply does not have.

mod paths;
mod shape;

use std::collections::BTreeMap;

use itertools::Itertools;
use toolfold_runtime::tooling::nearest;

pub(crate) use shape::Shape;

use crate::api::{Api, Operation};
use crate::diagnostic::Diagnostic;
use crate::map::{Action, ArgumentSettings, Layers, Lookup, Map, Origin};

/// How far inside a page or an envelope its records may be.
const WRAPPING: usize = 3;

pub(super) fn check(api: &Api, map: &Map) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for level in map.levels() {
        let replies = || Replies::of(api, map, level);
        if let Some(settings) = level.settings().next() {
            for (key, fields) in [("fields", &settings.fields), ("decode", &settings.decode)] {
                for field in fields.iter().flatten() {
                    let (what, origin) = (format!("`{key}` names"), settings.origin.child(key));
                    problems.extend(replies().check_field(&what, field, origin));
                }
            }
            problems.extend(settings.arguments.values().flat_map(|it| check_lookup(api, it)));
        }
        let (origin, texts) = match (level.placement, level.action, level.tool) {
            (None, Some(action), _) => {
                if let Some(expression) = &action.result {
                    problems.extend(replies().check_result(expression, &action.origin));
                }
                problems.extend(check_steps(api, action));
                (&action.origin, [("description", &action.description), ("returns", &None)])
            }
            (None, None, Some(tool)) => {
                (&tool.origin, [("description", &tool.description), ("returns", &tool.returns)])
            }
            _ => continue,
        };
        for (key, text) in texts {
            for name in text.iter().flat_map(|text| quoted_names(text)) {
                problems.extend(replies().check_mention(map, name, origin.child(key)));
            }
        }
    }
    problems
}

fn check_lookup(api: &Api, argument: &ArgumentSettings) -> Vec<Diagnostic> {
    let Some(Lookup { read, by, value }) = &argument.lookup else { return Vec::new() };
    let list = Replies { api, operations: Vec::from_iter(api.operation(&read.operation)) };
    let check = |field| list.check_field("`lookup` names", field, argument.origin.child("lookup"));
    [by.as_str(), value].into_iter().filter_map(check).collect()
}

/// What the expressions of a job take from the replies of its steps.
fn check_steps(api: &Api, job: &Action) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for (expression, origin) in job.expressions() {
        let missing = paths::read_by(&expression).into_iter().filter_map(|path| {
            let [start, name, fields @ ..] = path.as_slice() else { return None };
            let (_, step) = job.steps().find(|(step, _)| step.name == *name)?;
            let source = api.operation(&step.endpoint).filter(|_| *start == paths::STEPS)?;
            let path = Shape::of_reply(api, source).lacks(fields)?;
            let reply = Replies { api, operations: vec![source] };
            Some(reply.unknown("the job reads", path, &origin))
        });
        problems.extend(missing.unique_by(|it| it.message.clone()));
    }
    problems
}

/// The names of the fields that the `fields` or the jq of an action's result read.
pub(crate) fn names_read<'s>(fields: &'s [String], expressions: Vec<&'s str>) -> Vec<&'s str> {
    let read = expressions.into_iter().flat_map(paths::read_by).flatten();
    fields.iter().flat_map(|field| steps(field)).chain(read).collect()
}

/// The operations that one level of the map speaks of. A field of any of them is known.
struct Replies<'a> {
    api: &'a Api,
    operations: Vec<&'a Operation>,
}

impl<'a> Replies<'a> {
    fn of(api: &'a Api, map: &'a Map, level: Layers<'a>) -> Self {
        let operations = level.reach(map).into_iter().filter_map(|it| api.operation(&it.endpoint));
        Self { api, operations: operations.collect() }
    }

    fn check_field(&self, what: &str, field: &str, origin: Origin) -> Option<Diagnostic> {
        Some(self.unknown(what, lacked_by_all(&self.records(), &steps(field))?, &origin))
    }

    fn check_result(&self, expression: &str, action: &Origin) -> Vec<Diagnostic> {
        let (read, origin) = (paths::read_by(expression), action.child("result"));
        let shapes = self.operations.iter().map(|it| Shape::of_reply(self.api, it)).collect_vec();
        let of_input = read.iter().filter_map(|path| path.strip_prefix(&[paths::INPUT]));
        let missing = of_input.filter_map(|path| lacked_by_all(&shapes, path));
        missing.unique().map(|path| self.unknown("`result` reads", path, &origin)).collect()
    }

    /// A name in prose may as well be that of a tool, an action, an argument or a value.
    fn check_mention(&self, map: &Map, name: &str, origin: Origin) -> Option<Diagnostic> {
        let plain = |text: &str| text.to_lowercase().replace(['_', '-'], "");
        let is_said = |text: &str| plain(text).contains(&plain(name));
        let records = self.records();
        let has = |shape: &Shape| shape.fields().contains_key(name) || shape.has_value(name);
        let is_in_reply =
            records.iter().any(|it| it.lacks(&[name]).is_none() || it.fields().values().any(has));
        let mut renamed = map.levels().into_iter().flat_map(Layers::arguments);
        let is_known = records.is_empty()
            || is_in_reply
            || OWN_WORDS.split(' ').any(|word| word == name)
            || map.tools.iter().any(|tool| tool.name == name)
            || map.actions().any(|(_, it)| it.name == name || it.by.as_deref() == Some(name))
            || map.placements().any(|it| it.case.as_deref() == Some(name))
            || renamed.any(|(_, it)| it.name.as_deref() == Some(name))
            || self.operations.iter().flat_map(|it| &it.inputs).any(|it| {
                !it.wire.name.is_empty() && plain(name).ends_with(&plain(&it.wire.name))
                    || is_said(&it.schema.to_string())
                    || is_said(&it.description)
            });
        (!is_known).then(|| self.unknown("the description names", &[name], &origin))
    }

    /// Where a dotted path may start: at the reply, or inside it if it only wraps what was asked for.
    fn records(&self) -> Vec<Shape<'a>> {
        let mut found = Vec::new();
        for operation in &self.operations {
            let mut level = vec![Shape::of_reply(self.api, operation)];
            for depth in 0..=WRAPPING {
                let inner = level.iter().filter(|it| !it.is_list()).map(Shape::fields);
                let wraps = |fields: &BTreeMap<&str, Shape>| {
                    let is_page = depth == 0 && operation.response.is_list;
                    is_page || fields.len() <= WRAPPING && !fields.contains_key("id")
                };
                let inner = inner.filter(wraps).flat_map(|fields| fields.into_values());
                let inner = inner.filter(|it| it.kind().contains("object")).collect();
                found.append(&mut std::mem::replace(&mut level, inner));
            }
        }
        found
    }

    fn unknown(&self, what: &str, path: &[&str], origin: &Origin) -> Diagnostic {
        let name = path.iter().filter(|step| **step != shape::EACH).join(".");
        let reply = match self.operations.as_slice() {
            [only] => format!("the reply of `{}`", only.endpoint),
            _ => "any reply that it applies to".into(),
        };
        let fields = self.operations.iter().flat_map(|it| &it.response.fields);
        let remedy = match nearest(&name, fields.map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => {
                "name a field that is there; if the API does send it, add it with an overlay".into()
            }
        };
        Diagnostic::warning("unknown-field", format!("{what} `{name}`, which is not in {reply}"))
            .at(origin)
            .remedy(remedy)
    }
}

/// The shortest start of `path` that leads to a field which none of `shapes` has.
fn lacked_by_all<'p>(shapes: &[Shape], path: &'p [&'p str]) -> Option<&'p [&'p str]> {
    let starts: Vec<_> = shapes.iter().map(|it| it.lacks(path)).collect::<Option<_>>()?;
    starts.into_iter().max_by_key(|start| start.len())
}

/// What a description may name of the server itself, or of JSON.
const OWN_WORDS: &str = "action all_pages arguments call_delete call_read call_write \
    continue_result data false fields jq list_capabilities more next null omitted repeat \
    repeat_token replayed true";

/// The steps of a dotted path, as a server reads it.
fn steps(field: &str) -> Vec<&str> {
    let steps = field.trim().trim_start_matches("$.").split(['.', '[', ']']);
    steps.filter(|step| !["", shape::EACH].contains(step)).collect()
}

/// The identifiers that stand in backticks.
fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2).filter(|name| {
        name.starts_with(char::is_lowercase)
            && name.chars().all(|it| it.is_alphanumeric() || it == '_')
    })
}
