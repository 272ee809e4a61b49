//! Joins the API's pages of one list into the reply that a single page would have been.

use std::collections::{HashMap, HashSet};

use super::compact::{Compact, Entry, Node};
use super::content::Content;
use super::list::List;
use super::paging::{Evidence, Next, keyed_table};
use crate::common::english::{Lexicon, words};
use crate::common::words::plain_name;
use crate::model::surface::ResultRules;

/// Words in the names of members that tell of one page, and are untrue of several.
static OF_ONE_PAGE: Lexicon = Lexicon::new(
    "after continuation cursor cursors link links marker more next page pagination paging prev \
    previous token",
);

/// Names of lists that have a value for each column, however many rows a page has.
static HEADINGS: Lexicon = Lexicon::new("columnnames columns fields header headers headings");

impl Content {
    /// This page with those before it. What remains is what remains after this one.
    pub fn joined_to(mut self, earlier: &[Compact], rules: &ResultRules) -> Self {
        if earlier.is_empty() {
            return self;
        }
        let pages: Vec<_> = earlier.iter().chain([&self.data]).map(Compact::root).collect();
        let lists = pages.iter().filter_map(|page| List::find(*page, rules.items()));
        let mut json = String::new();
        if pages.first().is_some_and(|page| page.is_list()) {
            // Some APIs wrap the list only when a page is asked for.
            write_list(lists.flat_map(|list| list.node.items()), &mut json);
        } else if let Some(List { keys, .. }) = lists.max_by_key(|list| list.node.size()) {
            let rows = lengths(pages.iter().filter_map(|page| page.below(&keys)));
            join(&pages, Some(&keys), &rows, &mut json);
        } else if pages.iter().any(|it| keyed_table(*it).is_some()) {
            join(&pages, None, &[], &mut json);
        } else {
            write_list(pages.into_iter(), &mut json);
        }
        self.data = Compact::written(json);
        self.headers.clear();
        // The first page may have had another number than was thought.
        let counts = self.items(rules).zip(self.remainder.total);
        if self.shortfall().is_none() && counts.is_some_and(|(read, total)| (read as u64) < total) {
            self.remainder.next = Next::Unknown;
        }
        self
    }

    /// Whether this is the `last` page again. An API that did not say that it has more may ignore
    /// the position, so a time or a request's id beside the same records is no difference.
    pub fn repeats(&self, last: &Self, rules: &ResultRules) -> bool {
        let list = List::find(self.data.root(), rules.items());
        let mut items = list.into_iter().flat_map(|list| list.node.items());
        // Plain values, and records that are all alike, may well come again in a long list.
        let has_records = (items.next())
            .is_some_and(|first| first.is_object() && items.all(|it| it.text() != first.text()));
        let only_lists = has_records && last.evidence_of_more() != Evidence::Stated;
        are_alike(self.data.root(), last.data.root(), only_lists)
    }
}

/// Whether two values are equal but for the order of their members, or else equal in their lists.
fn are_alike(one: Node<'_>, other: Node<'_>, only_lists: bool) -> bool {
    let entries = |value| {
        let mut entries: Vec<Entry<'_>> = Node::entries(value).collect();
        entries.sort_by_key(|entry| entry.label);
        entries
    };
    let only_lists = only_lists && !one.is_list();
    if !one.is_nested() || !only_lists && one.size() != other.size() {
        return only_lists || one.text() == other.text();
    }
    let (ours, theirs) = (entries(one), entries(other));
    ours.len() == theirs.len()
        && (ours.iter().zip(theirs))
            .all(|(a, b)| a.label == b.label && are_alike(a.value, b.value, only_lists))
}

/// Writes what several pages have in one place. `to_list` leads on from there to the list that is
/// paged, if anything does, and `rows` has that list's [`lengths`].
fn join(values: &[Node<'_>], to_list: Option<&[String]>, rows: &[usize], json: &mut String) {
    let (items, mut seen) = (values.iter().flat_map(|it| it.items()), HashSet::new());
    match (to_list, values.iter().rfind(|it| !it.is_blank()).or(values.last())) {
        (Some([]), _) => write_list(items, json),
        (None, Some(last)) if last.is_list() && is_column(values, rows) => write_list(items, json),
        // Records that are sent along with the items come again on each page that needs them.
        (None, Some(last)) if last.is_list() => {
            write_list(items.filter(|it| seen.insert(it.text())), json);
        }
        (None, Some(last)) if !last.is_object() => *json += last.text(),
        _ => json.extend(["{", &joined_members(values, to_list, rows).join(","), "}"]),
    }
}

/// Whether a list has a value for each of the items, as `scores` has beside `ids`.
fn is_column(lists: &[Node<'_>], rows: &[usize]) -> bool {
    lengths(lists.iter().copied()) == rows
        && !lists.iter().flat_map(|it| it.items()).all(|it| it.child("id").is_some())
}

/// A list's length on each page on which it is not empty.
fn lengths<'a>(lists: impl Iterator<Item = Node<'a>>) -> Vec<usize> {
    lists.map(|list| list.items().count()).filter(|length| *length > 0).collect()
}

fn joined_members(objects: &[Node], to_list: Option<&[String]>, rows: &[usize]) -> Vec<String> {
    let (mut order, mut values) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for member in objects.iter().flat_map(|it| it.members()) {
        order.extend((!values.contains_key(member.label)).then_some(member));
        values.entry(member.label).or_default().push(member.value);
    }
    let mut members = Vec::new();
    for member in order {
        let (key, mut json) = (member.key(), member.label.to_owned());
        let values = values.remove(member.label).unwrap_or_default();
        match to_list.and_then(<[_]>::split_first).filter(|(first, _)| **first == key) {
            // XML may not show that one item is a list.
            Some((_, [])) => write_list(values.into_iter().flat_map(one_or_many), &mut json),
            Some((_, rest)) => join(&values, Some(rest), rows, &mut json),
            None if words(&key).iter().any(|word| OF_ONE_PAGE.has(word)) => {
                let Some(last) = objects.last().and_then(|it| it.child(&key)) else { continue };
                json += last.text();
            }
            None if HEADINGS.has(&plain_name(&key)) => join(&values, None, &[], &mut json),
            None => join(&values, None, rows, &mut json),
        }
        members.push(json);
    }
    members
}

fn one_or_many(value: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    value.items().chain((!value.is_list() && !value.is_blank()).then_some(value))
}

fn write_list<'a>(items: impl Iterator<Item = Node<'a>>, json: &mut String) {
    json.push('[');
    for (index, item) in items.enumerate() {
        json.extend([if index == 0 { "" } else { "," }, item.text()]);
    }
    json.push(']');
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn joined(pages: &[Value]) -> Value {
        let (last, earlier) = pages.split_last().unwrap();
        let earlier: Vec<_> = earlier.iter().map(Compact::of).collect();
        Content::from(Compact::of(last)).joined_to(&earlier, &ResultRules::default()).data.value()
    }

    #[test]
    fn bare_lists_keep_every_item() {
        assert_eq!(joined(&[json!([1, 1]), json!([1]), json!({"status": 204})]), json!([1, 1, 1]));
        assert_eq!(joined(&[json!([1]), json!({"data": [2, 3], "page": 2})]), json!([1, 2, 3]));
        assert_eq!(joined(&[json!("a"), json!("b")]), json!(["a", "b"]));
    }

    #[test]
    fn columns_keep_a_value_for_each_item() {
        let user = json!({"id": 7});
        let pages = [
            json!({"ids": ["one", "two", "three"], "by": {"kind": [1, 1, 1]}, "sort": ["id"]}),
            json!({"ids": ["four"], "by": {"kind": [1]}, "sort": ["id"]}),
            json!({"ids": [], "by": {"kind": []}, "sort": ["id"]}),
        ];
        let whole = joined(&pages);
        assert_eq!([&whole["by"]["kind"], &whole["sort"]], [&json!([1, 1, 1, 1]), &json!(["id"])]);
        let table = json!({"columns": ["a", "b"], "rows": [[1000, 2000], [3000, 4000]]});
        assert_eq!(joined(&[table.clone(), table])["columns"], json!(["a", "b"]));
        let page = |name| json!({"data": [{"name": name}], "users": [user]});
        assert_eq!(joined(&[page("one"), page("two")])["users"], json!([user]));
    }

    #[test]
    fn a_page_is_known_again_in_another_order_and_at_another_time() {
        let mut last = Content::from(Compact::of(&json!({"took": 1, "hits": [{"id": 1, "b": 2}]})));
        for (page, evidence, expected) in [
            (json!({"hits": [{"b": 2, "id": 1}], "took": 1}), Evidence::Stated, true),
            (json!({"hits": [{"b": 2, "id": 1}], "took": 25}), Evidence::FullPage, true),
            (json!({"hits": [{"b": 2, "id": 1}], "took": 2}), Evidence::Stated, false),
            (json!({"hits": [{"b": 1, "id": 2}], "took": 1}), Evidence::FullPage, false),
        ] {
            last.remainder.evidence = evidence;
            let found = Content::from(Compact::of(&page)).repeats(&last, &Default::default());
            assert_eq!(found, expected, "{page}");
        }
        let zeros = |offset: u8| Compact::of(&json!({"offset": offset, "values": [0, 0]}));
        last.data = zeros(0);
        assert!(!Content::from(zeros(2)).repeats(&last, &Default::default()));
    }

    #[test]
    fn a_wrapper_keeps_what_came_with_the_items_and_forgets_old_cursors() {
        let pages = [
            json!({"data": [1, 2], "included": ["a"], "users": {"7": "x"}, "nextToken": "t"}),
            json!({"data": 3, "included": ["a", "b"], "users": {"8": "y"}, "has_more": true}),
            json!({"total": 3, "has_more": false}),
        ];
        let whole = json!({
            "data": [1, 2, 3], "included": ["a", "b"], "users": {"7": "x", "8": "y"},
            "has_more": false, "total": 3,
        });
        assert_eq!(joined(&pages), whole);
    }
}
