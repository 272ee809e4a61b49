//! Default rows for a list of large objects: what tells them apart, without links and detail.

use super::names::Names;
use crate::common::english::Lexicon;
use crate::common::words::{plain_name, shortened};
use crate::result::compact::{Compact, Entry, Node};

/// A list is left whole unless it is over all of these: in all, and for its mean item.
pub(super) const LARGE_LIST_BYTES: usize = 4000;
const LARGE_ITEM_BYTES: usize = 700;
const LARGE_ITEM_VALUES: usize = 15;
/// A nested value up to this size is kept whole.
const SMALL_BYTES: usize = 120;
const MAX_TEXT_CHARS: usize = 300;
const MAX_NESTED_ITEMS: usize = 10;
const MAX_DEPTH: usize = 2;
/// What a nested object is known by.
static IDENTIFYING: Lexicon =
    Lexicon::new("displayname fullname gid id key label login name number ref sha slug title uuid");
/// The links that a person would open or download.
static USEFUL_LINKS: Lexicon =
    Lexicon::new("browserdownloadurl downloadurl htmlurl permalink permalinkurl weburl");

/// What the rows lack, as dotted paths. Empty values are dropped without mention.
#[derive(Default)]
pub(super) struct Abridged {
    pub dropped: Names,
    pub shortened: Names,
}

/// Abridges the items of a list in the data, if they are large and that saves a good part of them.
pub(super) fn abridge(data: &Compact, list: Node<'_>) -> Option<(Compact, Abridged)> {
    let most = list.size() / LARGE_ITEM_BYTES;
    let count = (list.items())
        .try_fold(0, |count, item| (item.is_object() && count < most).then_some(count + 1))?;
    if count < 2
        || list.size() < LARGE_LIST_BYTES
        || list.items().map(count_values).sum::<usize>() < LARGE_ITEM_VALUES * count
    {
        return None;
    }
    let mut abridged = Abridged::default();
    let rows = data.replacing(list, |json| {
        list.rewrite(json, |item, json| abridged.row(item.value, "", 0, json));
    });
    (rows.text().len() + list.size() / 3 <= data.text().len()).then_some((rows, abridged))
}

/// Each method writes what it keeps of a value, and returns whether it kept any.
impl Abridged {
    fn row(&mut self, item: Node<'_>, prefix: &str, depth: usize, json: &mut String) -> bool {
        let has_useful_link = item.members().any(|it| USEFUL_LINKS.has(&plain_name(&it.key())));
        item.rewrite(json, |member, json| {
            if member.value.is_blank() {
                return false;
            }
            let path = format!("{prefix}{}", member.key());
            let is_kept = !is_needless_link(member, has_useful_link)
                && self.cell(member.value, &path, depth, json);
            if !is_kept {
                self.dropped.add(&path);
            }
            is_kept
        });
        true
    }

    fn cell(&mut self, value: Node<'_>, path: &str, depth: usize, json: &mut String) -> bool {
        let start = json.len();
        if value.size() <= SMALL_BYTES {
            json.push_str(value.text());
        } else if let Some(text) = value.as_str() {
            // Part of a token or a link is of no use, so only prose and bulk are cut.
            let is_cut = text.contains(char::is_whitespace) || text.len() > 2000;
            let brief = is_cut.then(|| Compact::of(&shortened(&text, MAX_TEXT_CHARS)));
            json.push_str(brief.as_ref().map_or(value.text(), Compact::text));
        } else if value.is_list() {
            let is_brief = |item: Node| item.size() <= SMALL_BYTES || has_identity(item);
            if value.items().nth(MAX_NESTED_ITEMS).is_some() || !value.items().all(is_brief) {
                return false;
            }
            value.rewrite(json, |item, json| identity(item.value, json));
        } else if has_identity(value) {
            identity(value, json);
        } else {
            let prefix = shortened(path, Names::MAX_CHARS) + ".";
            return depth < MAX_DEPTH && self.row(value, &prefix, depth + 1, json);
        }
        if json[start..] != *value.text() {
            self.shortened.add(path);
        }
        true
    }
}

/// Writes what identifies a value, or else all of it.
fn identity(value: Node<'_>, json: &mut String) -> bool {
    if has_identity(value) {
        value.rewrite(json, |member, json| {
            json.push_str(member.value.text());
            identifies(member)
        });
    } else {
        json.push_str(value.text());
    }
    true
}

fn has_identity(value: Node<'_>) -> bool {
    value.members().any(identifies)
}

fn identifies(member: Entry<'_>) -> bool {
    let value = member.value;
    let is_plain =
        !value.is_nested() && !value.is_blank() && !matches!(value.text(), "true" | "false");
    is_plain && value.size() <= SMALL_BYTES && IDENTIFYING.has(&plain_name(&member.key()))
}

fn is_needless_link(member: Entry<'_>, has_useful_link: bool) -> bool {
    match &*plain_name(&member.key()) {
        "links" | "self" => true,
        "url" | "href" | "uri" => has_useful_link,
        name => member.value.is_string() && name.ends_with("url") && !USEFUL_LINKS.has(name),
    }
}

fn count_values(value: Node<'_>) -> usize {
    match value.is_object() {
        true => value.members().map(|member| count_values(member.value)).sum(),
        false => value.items().next().map_or(1, count_values),
    }
}
