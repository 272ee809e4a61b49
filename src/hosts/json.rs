//! A server's entry in a host's JSON, which may have comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value, json};

use super::file::broken;
use super::{Launch, entry};
use crate::diagnostic::Diagnostic;

/// Comments and trailing commas, which is all that any host allows.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn render(launch: &Launch, root: &str, reference: fn(&str) -> String) -> String {
    let env: Map<String, Value> =
        launch.variables.iter().map(|name| (name.clone(), reference(name).into())).collect();
    let server =
        json!({"type": "stdio", "command": launch.command, "args": launch.args, "env": env});
    format!("{:#}", json!({root: {&launch.name: server}}))
}

/// The text with the server in it, and whether it had an entry of that name.
pub(super) fn edit(
    text: &str,
    launch: &mut Launch,
    flags: &clap::Command,
    root: &str,
    reference: fn(&str) -> String,
) -> Result<(String, bool), Diagnostic> {
    let file = CstRootNode::parse(text, &SYNTAX)
        .map_err(|error| broken(error.kind(), text.get(..error.range().start)))?;
    let top = file.object_value_or_create().ok_or_else(|| broken("it is not an object", None))?;
    let servers = object(&top, root)?;
    let had_entry = servers.get(&launch.name).is_some();
    let server = object(&servers, &launch.name)?;
    let earlier = server.to_serde_value().unwrap_or_default();
    let command = earlier["command"].as_str();
    let args = (earlier.get("args"))
        .map_or(Some(Vec::new()), |args| serde_json::from_value(args.clone()).ok());
    let args_stay = had_entry && entry::carry_over(launch, command, args, flags)?;
    if !had_entry {
        set(&server, "type", "stdio".into());
    }
    if command != Some(&launch.command) {
        set(&server, "command", (&launch.command).into());
    }
    if !args_stay {
        set(&server, "args", CstInputValue::Array(launch.args.iter().map(Into::into).collect()));
    }
    for name in &launch.variables {
        let env = object(&server, "env")?;
        if env.get(name).is_none() {
            env.append(name, reference(name).into());
        }
    }
    Ok((file.to_string(), had_entry))
}

/// The object under `key`, which is added if there is none.
fn object(parent: &CstObject, key: &str) -> Result<CstObject, Diagnostic> {
    let properties = parent.properties();
    // A host would read the last, and an edit would go to the first.
    if properties.iter().filter(|it| it.decoded_name().as_deref() == Some(key)).count() > 1 {
        return Err(broken(format_args!("it has `{key}` twice"), None));
    }
    (parent.object_value_or_create(key))
        .ok_or_else(|| broken(format_args!("its `{key}` is not an object"), None))
}

fn set(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(property) => property.set_value(value),
        None => drop(object.append(key, value)),
    }
}
