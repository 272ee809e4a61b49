//! Applies an OpenAPI Overlay, 1.0 or 1.1, to the tree of a spec.

use std::collections::HashSet;

use serde_json::Value;
use serde_json_path::JsonPath;

use crate::diagnostic::{Diagnostic, Result};
use crate::document::limits::{Limit, MAX_COPIES, MAX_DEPTH, Size};
use crate::document::{self, Document};

const RULE: &str = "overlay";
/// The parser of JSONPath backtracks, so its work doubles with each level of brackets.
const MAX_BRACKETS: usize = 8;

/// Returns the warnings.
pub(super) fn apply(overlay: &Document, spec: &mut Value) -> Result<Vec<Diagnostic>> {
    let actions = overlay.root.get("actions").and_then(Value::as_array);
    let actions = actions.ok_or_else(|| {
        Diagnostic::error(RULE, "this is not an overlay")
            .at(overlay.locate(""))
            .remedy("an overlay has `overlay: 1.1.0` and a list of `actions`")
    })?;
    let mut warnings = overlay.warnings.clone();
    let mut patch = Patch { spec, copies: 0 };
    for (index, action) in actions.iter().enumerate() {
        let place = || overlay.locate(&format!("/actions/{index}/target"));
        if !patch.act(action).map_err(|error| error.at(place()))? {
            let warning = Diagnostic::warning(RULE, "this target matches nothing in the spec")
                .remedy("correct or remove the action; a target does not look through `$ref`");
            warnings.push(warning.at(place()));
        }
    }
    Ok(warnings)
}

struct Patch<'a> {
    spec: &'a mut Value,
    copies: usize,
}

impl Patch<'_> {
    /// Whether the action found its target.
    fn act(&mut self, action: &Value) -> Result<bool, Diagnostic> {
        let targets = self.select(action.get("target"))?;
        if action.get("remove").is_some_and(|flag| flag == true || flag == "true") {
            let doomed: HashSet<&str> = targets.iter().map(String::as_str).collect();
            remove(self.spec, &doomed);
        } else {
            let update = self.update_of(action)?;
            let size = Size::of(&update);
            for pointer in &targets {
                self.update(pointer, &update, size)?;
            }
        }
        Ok(!targets.is_empty())
    }

    /// The pointers to what a JSONPath selects, each once.
    fn select(&self, path: Option<&Value>) -> Result<Vec<String>, Diagnostic> {
        let invalid = |reason: &str| {
            Diagnostic::error(RULE, format!("the action needs a JSONPath: {reason}"))
                .remedy("write it as in RFC 9535, such as `$.paths['/orders'].get['x-internal']`")
        };
        let path = path.and_then(Value::as_str).ok_or_else(|| invalid("it has none"))?;
        if bracket_depth(path) > MAX_BRACKETS {
            return Err(invalid("its brackets nest too deeply"));
        }
        let path = JsonPath::parse(path).map_err(|error| invalid(&error.to_string()))?;
        let found = path.query_located(self.spec);
        let pointers = found.locations().map(|place| place.to_json_pointer());
        Ok(pointers.collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }

    fn update_of(&self, action: &Value) -> Result<Value, Diagnostic> {
        if let Some(update) = action.get("update") {
            return Ok(update.clone());
        }
        let Some(source) = action.get("copy") else {
            let error = Diagnostic::error(RULE, "the action does nothing");
            return Err(error.remedy("give it `update`, `copy` or `remove: true`"));
        };
        match self.select(Some(source))?.as_slice() {
            [only] => Ok(self.spec.pointer(only).cloned().unwrap_or_default()),
            found => Err(Diagnostic::error(RULE, format!("`copy` matches {} values", found.len()))
                .remedy("make it match exactly one")),
        }
    }

    fn update(&mut self, pointer: &str, update: &Value, size: Size) -> Result<(), Diagnostic> {
        self.copies += size.weight;
        if self.copies > MAX_COPIES {
            return Err(Limit::Expansion.error());
        }
        if pointer.matches('/').count() + size.depth >= MAX_DEPTH {
            return Err(Limit::Depth.error());
        }
        match self.spec.pointer_mut(pointer) {
            Some(Value::Array(items)) if !update.is_array() => items.push(update.clone()),
            Some(Value::Object(_)) if !update.is_object() => {
                let message = format!("`{pointer}` is an object, and the update is not");
                return Err(Diagnostic::error(RULE, message).remedy("give the keys to change"));
            }
            Some(target) => merge(target, update),
            None => {}
        }
        Ok(())
    }
}

fn merge(target: &mut Value, update: &Value) {
    match (target, update) {
        (Value::Object(members), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(members.entry(key).or_insert(Value::Null), change);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend(more.iter().cloned()),
        (target, _) => *target = update.clone(),
    }
}

/// Sweeps each parent once, deepest first, so that no removal shifts the pointer of another.
fn remove(spec: &mut Value, doomed: &HashSet<&str>) {
    let parents = doomed.iter().filter_map(|pointer| Some(pointer.rsplit_once('/')?.0));
    let parents: std::collections::BTreeSet<&str> = parents.collect();
    for parent in parents.into_iter().rev() {
        let stays = |key: &str| !doomed.contains(document::child(parent, key).as_str());
        match spec.pointer_mut(parent) {
            Some(Value::Object(members)) => members.retain(|key, _| stays(key)),
            Some(Value::Array(items)) => {
                let mut indexes = 0_usize..;
                items.retain(|_| indexes.next().is_some_and(|index| stays(&index.to_string())));
            }
            _ => {}
        }
    }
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
