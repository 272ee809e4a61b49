//! Default rows for a list of fat objects: what tells items apart, without links and nested detail.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::json::{is_blank, size};
use crate::words::{plain_name, shortened};

/// A list is left whole unless it is over all of these: in all, and for its mean item.
const FAT_LIST_BYTES: usize = 4000;
const FAT_ITEM_BYTES: usize = 700;
const FAT_ITEM_VALUES: usize = 15;
/// A nested value up to this size is kept whole.
const SMALL_BYTES: usize = 120;
const MAX_TEXT_CHARS: usize = 300;
const MAX_NESTED_ITEMS: usize = 10;
const MAX_DEPTH: usize = 2;
/// What a nested object is known by.
const IDENTIFYING: [&str; 14] = [
    "displayname",
    "fullname",
    "gid",
    "id",
    "key",
    "label",
    "login",
    "name",
    "number",
    "ref",
    "sha",
    "slug",
    "title",
    "uuid",
];
/// The links that a person would open or download.
const USEFUL_LINKS: [&str; 6] =
    ["browserdownloadurl", "downloadurl", "htmlurl", "permalink", "permalinkurl", "weburl"];

/// What the rows lack, as dotted paths. Empty values are dropped without mention.
#[derive(Default)]
pub(super) struct Abridged {
    pub dropped: BTreeSet<String>,
    pub shortened: BTreeSet<String>,
}

/// Abridges the items if they are fat and that saves a good part of them.
pub(super) fn abridge(items: &mut [Value]) -> Option<Abridged> {
    if items.len() < 2 || !items.iter().all(Value::is_object) {
        return None;
    }
    let before = size(items);
    if before < FAT_LIST_BYTES.max(FAT_ITEM_BYTES * items.len())
        || items.iter().map(count_values).sum::<usize>() < FAT_ITEM_VALUES * items.len()
    {
        return None;
    }
    let mut abridged = Abridged::default();
    let rows: Vec<_> =
        (items.iter().filter_map(Value::as_object)).map(|item| abridged.row(item, "", 0)).collect();
    if size(&rows) > before / 3 * 2 {
        return None;
    }
    items.iter_mut().zip(rows).for_each(|(item, row)| *item = row);
    Some(abridged)
}

impl Abridged {
    fn row(&mut self, item: &Map<String, Value>, prefix: &str, depth: usize) -> Value {
        let has_useful_link = item.keys().any(|key| USEFUL_LINKS.contains(&&*plain_name(key)));
        let mut row = Map::new();
        for (key, value) in item.iter().filter(|(_, value)| !is_blank(value)) {
            let path = format!("{prefix}{key}");
            let kept = if is_spare_link(key, value, has_useful_link) {
                None
            } else {
                self.cell(value, &path, depth)
            };
            match kept {
                Some(kept) => drop(row.insert(key.clone(), kept)),
                None => drop(self.dropped.insert(path)),
            }
        }
        row.into()
    }

    fn cell(&mut self, value: &Value, path: &str, depth: usize) -> Option<Value> {
        let brief = match value {
            // Part of a token or a link is of no use, so only prose and bulk are cut.
            Value::String(text) if text.contains(char::is_whitespace) || text.len() > 2000 => {
                shortened(text, MAX_TEXT_CHARS).into()
            }
            Value::Object(members) if size(value) > SMALL_BYTES => match identity(value) {
                Some(identity) => identity,
                None if depth < MAX_DEPTH => {
                    return Some(self.row(members, &format!("{path}."), depth + 1));
                }
                None => return None,
            },
            Value::Array(items) if size(value) > SMALL_BYTES => {
                let items = Some(items).filter(|items| items.len() <= MAX_NESTED_ITEMS)?;
                let brief = |item: &Value| {
                    identity(item).or_else(|| (size(item) <= SMALL_BYTES).then(|| item.clone()))
                };
                items.iter().map(brief).collect::<Option<_>>()?
            }
            _ => return Some(value.clone()),
        };
        if brief != *value {
            self.shortened.insert(path.to_owned());
        }
        Some(brief)
    }
}

fn identity(value: &Value) -> Option<Value> {
    let identifies = |key: &str, value: &Value| {
        (value.is_number()
            || value.as_str().is_some_and(|it| (1..=SMALL_BYTES).contains(&it.len())))
            && IDENTIFYING.contains(&&*plain_name(key))
    };
    let members: Map<_, _> = (value.as_object()?.iter())
        .filter(|(key, value)| identifies(key, value))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    (!members.is_empty()).then(|| members.into())
}

fn is_spare_link(key: &str, value: &Value, has_useful_link: bool) -> bool {
    let name = plain_name(key);
    match &*name {
        "links" | "self" => true,
        "url" | "href" | "uri" => has_useful_link,
        name => value.is_string() && name.ends_with("url") && !USEFUL_LINKS.contains(&name),
    }
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Object(members) => members.values().map(count_values).sum(),
        Value::Array(items) => items.first().map_or(1, count_values),
        _ => 1,
    }
}
