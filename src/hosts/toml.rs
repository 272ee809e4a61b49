//! A server's entry in Codex's TOML.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::file::broken;
use super::{Launch, entry};
use crate::diagnostic::Diagnostic;

const ROOT: &str = "mcp_servers";

pub(super) fn render(launch: &Launch) -> String {
    format!(
        "[{ROOT}.{}]\ncommand = {}\nargs = {}\nenv_vars = {}",
        Key::new(&launch.name),
        Value::from(&launch.command),
        Array::from_iter(&launch.args),
        Array::from_iter(&launch.variables),
    )
}

/// The text with the server in it, and whether it had an entry of that name.
pub(super) fn edit(
    text: &str,
    launch: &mut Launch,
    flags: &clap::Command,
) -> Result<(String, bool), Diagnostic> {
    let mut file = text.parse::<DocumentMut>().map_err(|error| {
        broken(error.message(), error.span().and_then(|span| text.get(..span.start)))
    })?;
    let unedited = file.to_string();
    let wrong = |key: &str, kind: &str| broken(format_args!("its `{key}` is not {kind}"), None);
    let servers = file.entry(ROOT).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        table.into()
    });
    let empty = if servers.is_table() { Table::new().into() } else { InlineTable::new().into() };
    let servers = servers.as_table_like_mut().ok_or_else(|| wrong(ROOT, "a table"))?;
    let had_entry = servers.contains_key(&launch.name);
    let server = servers.entry(&launch.name).or_insert(empty);
    let server = server.as_table_like_mut().ok_or_else(|| wrong(&launch.name, "a table"))?;

    let command = server.get("command").and_then(Item::as_str);
    let args = server.get("args").map_or(Some(Vec::new()), strings);
    let args_stay = had_entry && entry::carry_over(launch, command, args, flags)?;
    if command != Some(&launch.command) {
        set(server, "command", (&launch.command).into());
    }
    if !args_stay {
        set(server, "args", Array::from_iter(&launch.args).into());
    }
    for name in &launch.variables {
        // The user has given it a value.
        if server.get("env").is_some_and(|env| env.get(name).is_some()) {
            continue;
        }
        let passed = server.entry("env_vars").or_insert(Array::new().into());
        let passed = passed.as_array_mut().ok_or_else(|| wrong("env_vars", "a list"))?;
        if !passed.iter().any(|it| it.as_str() == Some(name)) {
            passed.push(name);
        }
    }

    let text = match file.to_string() {
        edited if edited == unedited => text.to_owned(),
        // The library writes line feeds alone.
        edited if text.contains("\r\n") => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        edited => edited,
    };
    Ok((text, had_entry))
}

fn strings(item: &Item) -> Option<Vec<String>> {
    item.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect()
}

/// Keeps the comments around a value that it replaces.
fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(earlier) => {
            *value.decor_mut() = earlier.decor().clone();
            *earlier = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
