//! Joins the API's pages of one list into the reply that a single page would have been.

use std::collections::{HashMap, HashSet};

use super::compact::{Compact, Node};
use super::content::Content;
use super::list::List;
use super::paging::{Next, keyed_items};
use crate::common::english::{Lexicon, words};
use crate::model::surface::ResultRules;

/// Words in the names of members that tell of one page, and are untrue of several.
static OF_ONE_PAGE: Lexicon = Lexicon::new(
    "after continuation cursor cursors link links marker more next page pagination paging prev \
    previous token",
);

impl Content {
    /// This page with those before it. What remains is what remains after this one.
    pub fn joined_to(mut self, earlier: &[Compact], rules: &ResultRules) -> Self {
        if earlier.is_empty() {
            return self;
        }
        let pages: Vec<_> = earlier.iter().chain([&self.data]).map(Compact::root).collect();
        let lists = pages.iter().filter_map(|page| List::find(*page, rules.items()));
        let mut json = String::new();
        match lists.max_by_key(|list| list.node.size()) {
            Some(list) => join(&pages, Some(&list.keys), &mut json),
            None if pages.iter().any(|it| keyed_items(*it).is_some()) => {
                join(&pages, None, &mut json)
            }
            None => write_list(pages.into_iter(), &mut json),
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
}

/// Writes what several pages have in one place. `to_list` leads on from there to the list that is
/// paged, if anything does.
fn join(values: &[Node<'_>], to_list: Option<&[String]>, json: &mut String) {
    let mut seen = HashSet::new();
    match (to_list, values.iter().rfind(|it| !it.is_blank()).or(values.last())) {
        (Some([]), _) => write_list(values.iter().flat_map(|it| it.items()), json),
        // Records that are sent along with the items come again on each page that needs them.
        (None, Some(last)) if last.is_list() => {
            let items = values.iter().flat_map(|it| it.items());
            write_list(items.filter(|it| seen.insert(it.text())), json);
        }
        (None, Some(last)) if !last.is_object() => *json += last.text(),
        _ => join_members(values, to_list, json),
    }
}

fn join_members(objects: &[Node<'_>], to_list: Option<&[String]>, json: &mut String) {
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
            // XML has no list of one.
            Some((_, [])) => write_list(values.into_iter().flat_map(one_or_many), &mut json),
            Some((_, rest)) => join(&values, Some(rest), &mut json),
            None if words(&key).iter().any(|word| OF_ONE_PAGE.has(word)) => {
                let Some(last) = objects.last().and_then(|it| it.child(&key)) else { continue };
                json += last.text();
            }
            None => join(&values, None, &mut json),
        }
        members.push(json);
    }
    json.extend(["{", &members.join(","), "}"]);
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
        assert_eq!(joined(&[json!("a"), json!("b")]), json!(["a", "b"]));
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
