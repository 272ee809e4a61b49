//! What a reply says about paging, in its headers and in the object around its list.

use serde_json::Value;

use super::links;
use super::names::{
    LAST_FLAGS, LAST_PAGE_CURSORS, MORE_FLAGS, PAGE_COUNTS, REPLY_CURSORS, SURE_CURSORS, TOTALS,
    has,
};
use crate::common::json::{is_blank, text};
use crate::common::words::plain_name;
use crate::model::reply::Reply;
use crate::result::compact::Node;
use crate::result::xml::unescaped;

/// How many members are read at the top, and of each of as many objects on a level below.
const MAX_MEMBERS: [usize; 3] = [10_000, 64, 64];
/// A position that is a list or an object is no larger than this.
const MAX_NESTED_BYTES: usize = 4000;

pub(super) struct Metadata(Vec<Field>);

/// A header, a plain value of the body, or a position of any shape.
pub(super) struct Field {
    /// In its plain form. Inside an object such as `next_page`, it starts with `next`.
    pub name: String,
    pub value: Value,
}

impl Metadata {
    pub fn gather(reply: &Reply, wrapper: Option<Node<'_>>) -> Self {
        let mut fields = Self(Vec::new());
        for (name, value) in &reply.headers {
            let own = own_name(name);
            let (name, value) = match value.rsplit_once('/') {
                Some((range, total)) if name == "content-range" && !range.starts_with("bytes") => {
                    ("totalcount", total)
                }
                _ if own.starts_with("nextjs") => continue,
                _ => (own, value.as_str()),
            };
            fields.0.push(Field { name: plain_name(name), value: value.trim().into() });
        }
        let mut level: Vec<_> = wrapper.map(|wrapper| (false, wrapper)).into_iter().collect();
        for most in MAX_MEMBERS {
            let objects = level.into_iter().take(most);
            level = objects.flat_map(|(is_next, it)| fields.add(it, is_next, most)).collect();
        }
        fields
    }

    /// Adds the elements of an XML document that speak of a next page.
    pub fn add_xml(&mut self, xml: &str) {
        let elements =
            xml.split('<').filter_map(|it| it.split_once('>').filter(|it| !it.0.starts_with('/')));
        let fields = elements.filter_map(|(tag, text)| {
            let name = plain_name(tag.split_whitespace().next()?.rsplit(':').next()?);
            let is_about_paging = is_next_position(&name) || has(MORE_FLAGS, &name);
            is_about_paging.then(|| Field { name, value: unescaped(text.trim()).into() })
        });
        self.0.extend(fields.take(MAX_MEMBERS[1]));
    }

    /// Adds the plain members of an object, and returns the objects in it.
    fn add<'a>(&mut self, object: Node<'a>, is_next: bool, most: usize) -> Vec<(bool, Node<'a>)> {
        let mut inner = Vec::new();
        for member in object.members().take(most) {
            let (mut name, value) = (plain_name(&member.key()), member.value);
            if name.starts_with("prev") {
                continue;
            }
            for (start, usual) in [
                ("odatanext", "next"),
                ("hydra", ""),
                ("nextpagestart", "nextstart"),
                ("lastevaluated", "nextexclusivestart"),
            ] {
                name = name.strip_prefix(start).map(|rest| [usual, rest].concat()).unwrap_or(name);
            }
            if is_next && !name.starts_with("next") {
                name.insert_str(0, "next");
            }
            let says =
                |value: Node, key, word| value.child(key).is_some_and(|it| it.text() == word);
            if name == "total" && says(value, "relation", "\"eq\"") {
                let total = value.child("value").map(Node::sample).unwrap_or_default();
                self.0.push(Field { name: "totalcount".into(), value: total });
            } else if value.is_object() {
                inner.push((name.starts_with("next") || name == "continue", value));
            } else if name.ends_with("links") || name == "link" {
                let is_next =
                    |it: &Node| ["rel", "relation"].iter().any(|key| says(*it, key, "\"next\""));
                inner.extend(value.items().find(is_next).map(|next| (true, next)));
            }
            if !value.is_nested() || (is_next_position(&name) && value.size() <= MAX_NESTED_BYTES) {
                self.0.push(Field { name, value: value.value() });
            }
        }
        inner
    }

    pub fn has_more(&self) -> Option<bool> {
        let mut flags = self.0.iter().filter(|field| {
            // Some names say nothing of a next page when they are false.
            let may_promise = field.name.starts_with("hasmore")
                || matches!(&*field.name, "next" | "nextpage" | "truncated");
            has(MORE_FLAGS, &field.name) || (may_promise && field.value == true)
        });
        let spelled = |value: &Value| value.as_str()?.to_ascii_lowercase().parse().ok();
        let is_last = || self.named(LAST_FLAGS).find_map(|it| text(&it.value).parse::<bool>().ok());
        flags
            .find_map(|flag| flag.value.as_bool().or_else(|| spelled(&flag.value)))
            .or_else(|| Some(!is_last()?))
    }

    /// A plain `total` may be a sum of money, and a plain `count` the length of this page.
    pub fn total(&self, is_paged: bool, shown: u64) -> Option<u64> {
        let count = || self.number("count").filter(|&count| count != shown);
        self.number(TOTALS).or_else(|| self.number("total").or_else(count).filter(|_| is_paged))
    }

    pub fn page_count(&self) -> Option<u64> {
        self.number(PAGE_COUNTS)
    }

    pub fn number(&self, names: &str) -> Option<u64> {
        self.named(names).find_map(|field| as_number(&field.value))
    }

    pub fn next_link(&self) -> Option<&str> {
        self.positions().find_map(Field::link)
    }

    /// The places for the next position, whether or not they hold one.
    pub fn positions(&self) -> impl Iterator<Item = &Field> {
        self.0.iter().filter(|it| is_next_position(&it.name) || has(SURE_CURSORS, &it.name))
    }

    /// All that leads on by its name, such as `nextFileName`.
    pub fn said_to_be_next(&self) -> impl Iterator<Item = &Field> {
        self.0.iter().filter(|it| it.name.starts_with("next") && !it.name.contains("sync"))
    }

    /// The values that may be the next position, the surest first.
    pub fn cursors(&self, has_items: bool) -> impl Iterator<Item = &Field> {
        let is_promised = self.has_more() == Some(true);
        let is_open = is_promised || !self.has_empty_cursor();
        let on_last_page = if has_items || is_promised { LAST_PAGE_CURSORS } else { "" };
        let unsure = (self.named(on_last_page).chain(self.named(REPLY_CURSORS)))
            .chain(self.named("offset").filter(|field| as_number(&field.value).is_none()))
            .filter(move |_| is_open);
        self.positions()
            .chain(unsure)
            .filter(|field| leads_on(&field.value) && field.link().is_none())
    }

    /// Whether the place for the next position is there, and empty.
    pub fn has_empty_cursor(&self) -> bool {
        self.positions().next().is_some() && !self.positions().any(|field| leads_on(&field.value))
    }

    fn named<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Field> {
        let names = names.split_whitespace();
        names.flat_map(|name| self.0.iter().filter(move |field| field.name == name))
    }
}

impl Field {
    fn link(&self) -> Option<&str> {
        let is_named_so = LINKS.iter().any(|word| self.name.ends_with(word));
        self.value.as_str().filter(|it| links::is_url(it) || (is_named_so && it.contains('/')))
    }
}

const LINKS: [&str; 5] = ["href", "link", "path", "uri", "url"];

/// The name of a header without the words of its vendor.
fn own_name(header: &str) -> &str {
    let own = header.strip_prefix("x-ms-").or(header.strip_prefix("x-")).unwrap_or(header);
    let own = own.strip_prefix("continuation-").filter(|it| it.starts_with("next")).unwrap_or(own);
    if own.ends_with("-after") && !own.contains("retry") && !own.contains("reset") {
        return "after";
    }
    let run_together =
        || ["nextcursor", "nextmarker", "nexttoken"].iter().find_map(|it| own.find(it));
    let start = own.find("has-").or(own.find("next-")).or_else(run_together);
    start.map_or(own, |at| &own[at..])
}

/// A count or a position, which may be written as a string.
pub(super) fn as_number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| text(value).parse().ok())
}

/// Tells `next_page_token` from `next_billing_date` and `nextSyncToken`.
fn is_next_position(name: &str) -> bool {
    const STARTS: [&str; 6] = ["after", "continu", "cursor", "exclusive", "page", "starting"];
    const ENDS: [&str; 5] = ["cursor", "marker", "offset", "partitionkey", "token"];
    (name.strip_prefix("next").filter(|rest| !rest.contains("sync"))).is_some_and(|rest| {
        matches!(rest, "" | "batch" | "key" | "range" | "start")
            || (STARTS.iter().any(|word| rest.starts_with(word)) && rest != "pagesize")
            || ENDS.iter().chain(&LINKS).any(|word| rest.ends_with(word))
    })
}

/// Whether a position leads anywhere: APIs end a list with null, `""`, `false`, 0 or -1.
pub(super) fn leads_on(position: &Value) -> bool {
    match position {
        Value::String(text) => !matches!(text.as_str(), "" | "0" | "-1" | "false" | "null"),
        Value::Number(number) => number.as_f64().is_some_and(|number| number > 0.0),
        Value::Array(parts) => !parts.is_empty(),
        Value::Object(parts) => parts.values().any(|part| !is_blank(part)),
        Value::Null | Value::Bool(_) => false,
    }
}
