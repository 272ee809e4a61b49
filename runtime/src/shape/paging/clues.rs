//! What a reply says about paging, in its headers and in the object around its list.

use std::borrow::Cow;

use serde_json::Value;

use super::link;
use crate::json::text;
use crate::reply::Reply;
use crate::words::plain_name;

const MAX_DEPTH: usize = 3;
const MAX_MEMBERS: usize = 64;
const TOTALS: &[&str] = &[
    "totalcount",
    "totalresults",
    "totalitems",
    "totalelements",
    "totalrecords",
    "totalentries",
    "totalhits",
    "totalsize",
    "totalrows",
    "totalrecordcount",
    "numfound",
    "nbhits",
    "odatacount",
    "paginationtotalcount",
    "wptotal",
];
const PAGE_COUNTS: &[&str] =
    &["totalpages", "pagecount", "pages", "lastpage", "numpages", "nbpages", "wptotalpages"];
const MORE_FLAGS: &[&str] =
    &["hasmore", "hasnext", "hasnextpage", "hasmoreitems", "more", "moreresults", "istruncated"];
const LAST_FLAGS: &[&str] = &["islast", "islastpage", "lastpage", "last"];
/// Names of a cursor that do not say "next".
const CURSORS: &[&str] = &[
    "endcursor",
    "continuationtoken",
    "continuation",
    "continue",
    "scrollid",
    "paginationtoken",
    "aftercursor",
    "after",
    "cursor",
    "marker",
    "bookmark",
    "pagetoken",
];

pub(super) struct Clues<'a>(Vec<Clue<'a>>);

/// A header or a plain value of the body.
struct Clue<'a> {
    /// In its plain form. Inside an object such as `next_page`, it starts with `next`.
    name: String,
    value: Cow<'a, Value>,
}

impl<'a> Clues<'a> {
    pub fn gather(reply: &Reply, wrapper: Option<&'a Value>) -> Self {
        let mut clues = Self(Vec::new());
        for (name, value) in &reply.headers {
            let is_telling = name.contains("total") || name.starts_with("next-");
            let own = name.strip_prefix("x-ms-").or(name.strip_prefix("x-"));
            let clue = match value.rsplit_once('/') {
                Some((range, total)) if name == "content-range" && !range.starts_with("bytes") => {
                    Some(("totalcount", total))
                }
                _ => own.or(is_telling.then_some(name)).map(|name| (name, value.as_str())),
            };
            clues.0.extend(clue.map(|(name, value)| Clue {
                name: plain_name(name),
                value: Cow::Owned(value.trim().into()),
            }));
        }
        let mut level: Vec<_> = wrapper.map(|wrapper| (false, wrapper)).into_iter().collect();
        for _ in 0..MAX_DEPTH {
            level = level
                .into_iter()
                .flat_map(|(is_next, object)| clues.add(object, is_next))
                .collect();
        }
        clues
    }

    /// Adds the plain members of an object, and returns the objects in it.
    fn add(&mut self, object: &'a Value, is_next: bool) -> Vec<(bool, &'a Value)> {
        let mut inner = Vec::new();
        for (key, value) in object.as_object().into_iter().flatten().take(MAX_MEMBERS) {
            let name = plain_name(key).replace("odatanext", "next").replace("pagestart", "start");
            match value {
                _ if name.starts_with("prev") => {}
                Value::Object(_) if name == "total" && value["relation"] == "eq" => {
                    self.0.push(Clue {
                        name: "totalcount".into(),
                        value: Cow::Borrowed(&value["value"]),
                    })
                }
                Value::Object(_) => inner.push((is_next || name.starts_with("next"), value)),
                Value::Array(links) if name == "links" || name == "link" => {
                    let next =
                        links.iter().find(|it| it["rel"] == "next" || it["relation"] == "next");
                    inner.extend(next.map(|next| (true, next)));
                }
                Value::Array(_) => {}
                _ => self.0.push(Clue {
                    name: if is_next { format!("next{name}") } else { name },
                    value: Cow::Borrowed(value),
                }),
            }
        }
        inner
    }

    pub fn has_more(&self) -> Option<bool> {
        self.parsed(MORE_FLAGS).or_else(|| self.parsed(LAST_FLAGS).map(|is_last: bool| !is_last))
    }

    /// A plain `total` may be a sum of money, and a plain `count` the length of this page.
    pub fn total(&self, is_paged: bool, shown: u64) -> Option<u64> {
        let count = || self.number(&["count"]).filter(|&count| count != shown);
        self.number(TOTALS).or_else(|| self.number(&["total"]).or_else(count).filter(|_| is_paged))
    }

    pub fn page_count(&self) -> Option<u64> {
        self.number(PAGE_COUNTS)
    }

    pub fn number(&self, names: &[&str]) -> Option<u64> {
        self.parsed(names)
    }

    pub fn next_link(&self) -> Option<&str> {
        let links = self.0.iter().filter(|clue| is_next_position(&clue.name));
        links.filter_map(|clue| clue.value.as_str()).find(|text| link::is_url(text))
    }

    /// The values that may be the next position, the surest first. A cursor that does not say
    /// "next" is often there on the last page too, so it counts only while items keep coming.
    pub fn cursors(&self, has_items: bool) -> impl Iterator<Item = (&str, &Value)> {
        let sure = self.0.iter().filter(|clue| is_next_position(&clue.name));
        let is_open = has_items && !self.has_spent_cursor() || self.has_more() == Some(true);
        let unsure =
            (CURSORS.iter().flat_map(|name| self.0.iter().filter(move |clue| clue.name == *name)))
                .chain(self.0.iter().filter(|clue| clue.name == "offset" && is_opaque(&clue.value)))
                .filter(move |_| is_open);
        (sure.chain(unsure))
            .filter(|clue| is_live(&clue.value) && !clue.value.as_str().is_some_and(link::is_url))
            .map(|clue| (clue.name.as_str(), &*clue.value))
    }

    pub fn has_live_cursor(&self) -> bool {
        self.0
            .iter()
            .any(|clue| clue.name != "next" && is_next_position(&clue.name) && is_live(&clue.value))
    }

    /// Whether the place for the next position is there, and empty.
    pub fn has_spent_cursor(&self) -> bool {
        let mut positions = self.0.iter().filter(|clue| is_next_position(&clue.name)).peekable();
        positions.peek().is_some() && positions.all(|clue| !is_live(&clue.value))
    }

    fn parsed<T: std::str::FromStr>(&self, names: &[&str]) -> Option<T> {
        let mut clues =
            names.iter().flat_map(|name| self.0.iter().filter(move |clue| clue.name == *name));
        clues.find_map(|clue| text(&clue.value).parse().ok())
    }
}

/// Tells `next_page_token` from `next_billing_date` and `nextSyncToken`.
fn is_next_position(name: &str) -> bool {
    let words = [
        "after",
        "continuation",
        "cursor",
        "href",
        "link",
        "marker",
        "offset",
        "page",
        "path",
        "starting",
        "token",
        "uri",
        "url",
    ];
    (name.strip_prefix("next")).is_some_and(|rest| {
        matches!(rest, "" | "start" | "key") || words.iter().any(|word| rest.starts_with(word))
    })
}

pub(super) fn is_cursor_name(name: &str) -> bool {
    CURSORS.contains(&name) || (is_next_position(name) && name != "nextpath")
}

/// Whether a position leads anywhere: APIs end a list with null, `""`, `false`, 0 or -1.
pub(super) fn is_live(position: &Value) -> bool {
    match position {
        Value::String(text) => !matches!(text.as_str(), "" | "0"),
        Value::Number(number) => number.as_f64().is_some_and(|number| number > 0.0),
        _ => false,
    }
}

fn is_opaque(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.parse::<u64>().is_err())
}
