//! Applies an OpenAPI Overlay, 1.0 or 1.1, to the files of a spec.

mod edits;
mod view;

use itertools::Itertools;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::files::{Files, MAIN};
use super::node::Node;
use crate::diagnostic::{Diagnostic, Result};
use crate::document::Document;
use edits::{Edits, RULE};
use view::View;

/// The parser of JSONPath backtracks, so its work doubles with each level of brackets.
const MAX_BRACKETS: usize = 8;

pub(super) fn apply(overlay: &Document, files: &mut Files) -> Result<()> {
    let actions = overlay.root.get("actions").and_then(Value::as_array);
    let actions = actions.ok_or_else(|| {
        Diagnostic::error(RULE, "this is not an overlay")
            .at(overlay.locate(""))
            .remedy("an overlay has `overlay: 1.1.0` and a list of `actions`")
    })?;
    let mut warnings = overlay.warnings.clone();
    let mut edits =
        Edits::new(overlay.spelling("/overlay").is_some_and(|it| it.starts_with("1.0")));
    for (index, action) in actions.iter().enumerate() {
        let place = || overlay.locate(&format!("/actions/{index}/target"));
        if !plan(action, &Node::root(files), &mut edits).map_err(|error| error.at(place()))? {
            let warning = Diagnostic::warning(RULE, "this target matches nothing in the spec")
                .remedy("correct or remove the action; a target does not look through a `$ref` into the main file");
            warnings.push(warning.at(place()));
        }
        edits.make(files);
        files.restart_count();
    }
    files.edit(MAIN).warnings.extend(warnings);
    Ok(())
}

/// Notes what an action changes, and tells whether it found its target.
fn plan(action: &Value, root: &Node<'_>, edits: &mut Edits) -> Result<bool, Diagnostic> {
    let targets = select(root, action.get("target"))?;
    if action.get("remove").is_some_and(|flag| flag == true || flag == "true") {
        targets.iter().for_each(|target| edits.remove(target));
        return Ok(!targets.is_empty());
    }
    let (update, source) = match (action.get("update"), action.get("copy")) {
        (Some(update), _) => (update, root.file),
        (None, Some(source)) => match select(root, Some(source))?.as_slice() {
            [only] => (view::content(only).value, view::content(only).file),
            found => {
                let message = format!("`copy` matches {} values", found.len());
                return Err(Diagnostic::error(RULE, message).remedy("make it match exactly one"));
            }
        },
        (None, None) => {
            let error = Diagnostic::error(RULE, "the action does nothing");
            return Err(error.remedy("give it `update`, `copy` or `remove: true`"));
        }
    };
    let kinds = targets.iter().map(|it| edits::kind(view::content(it).value));
    if let Some((first, other)) = kinds.dedup().next_tuple() {
        let error = Diagnostic::error(RULE, format!("the target matches both {first} and {other}"));
        return Err(error.remedy("give each kind an action of its own"));
    }
    targets.iter().try_for_each(|target| edits.update(target, update, source))?;
    Ok(!targets.is_empty())
}

/// What a JSONPath selects, each once.
fn select<'a>(root: &Node<'a>, path: Option<&Value>) -> Result<Vec<Node<'a>>, Diagnostic> {
    let invalid = |reason: &str| {
        Diagnostic::error(RULE, format!("the action needs a JSONPath: {reason}"))
            .remedy("write it as in RFC 9535, such as `$.paths['/orders'].get['x-internal']`")
    };
    let text = path.and_then(Value::as_str).ok_or_else(|| invalid("it has none"))?;
    if bracket_depth(text) > MAX_BRACKETS {
        return Err(invalid("its brackets nest too deeply"));
    }
    let path = JsonPath::parse(text).map_err(|error| invalid(&error.to_string()))?;
    let view = View::of(root, text);
    let found = path.query_located(view.as_ref().unwrap_or(root.value));
    let nodes = found.locations().filter_map(|place| view::locate(root, &place.to_json_pointer()));
    Ok(nodes.unique_by(Node::identity).collect())
}

/// How deep brackets nest outside quotes.
fn bracket_depth(path: &str) -> usize {
    let (mut depth, mut deepest, mut quote) = (0_usize, 0, None);
    let mut characters = path.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', Some(_)) => drop(characters.next()),
            (_, Some(open)) if character == open => quote = None,
            ('\'' | '"', None) => quote = Some(character),
            ('(' | '[', None) => depth += 1,
            (')' | ']', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
