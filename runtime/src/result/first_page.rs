//! Tells which numbered page is the one that an API gives when it is asked for none.

use std::collections::HashSet;

use super::compact::Node;
use super::content::Content;
use super::list::List;
use super::paging::keyed_table;
use crate::model::surface::ResultRules;

impl Content {
    /// Whether it has the items of the `unnumbered` reply, for as long as both have any.
    pub fn starts_like(&self, unnumbered: &Self, rules: &ResultRules) -> bool {
        let key = unnumbered.key(rules);
        let [ours, theirs] =
            [self, unnumbered].map(|page| page.records(rules).map(move |it| traits(it, key)));
        let mut pairs = ours.zip(theirs).peekable();
        pairs.peek().is_some() && pairs.all(|(one, other)| one == other)
    }

    /// Whether it starts as the `unnumbered` reply does, but for what has changed in between.
    pub fn overlaps(&self, unnumbered: &Self, rules: &ResultRules) -> bool {
        self.comes_before(None, unnumbered, rules)
    }

    /// Whether this page 0 starts as the `unnumbered` reply does. As a list may change between
    /// requests, it is enough that half its items are of that reply and not of `page_one`.
    pub fn comes_before(
        &self,
        page_one: Option<&Self>,
        unnumbered: &Self,
        rules: &ResultRules,
    ) -> bool {
        let key = unnumbered.key(rules);
        let traits = |record| traits(record, key);
        let in_one: HashSet<_> =
            page_one.into_iter().flat_map(|it| it.records(rules)).flat_map(traits).collect();
        let known = unnumbered.records(rules).flat_map(traits);
        let missing: HashSet<_> = known.filter(|it| !in_one.contains(it)).collect();
        let is_missing = |traits: &Vec<_>| traits.iter().any(|it| missing.contains(it));
        let found = self.records(rules).map(traits).filter(is_missing).count();
        let most = self.records(rules).zip(unnumbered.records(rules)).count();
        self.starts_like(unnumbered, rules) || found > 0 && found * 2 >= most
    }

    /// The member that tells its records apart. In a time series, all may have one `id`.
    fn key(&self, rules: &ResultRules) -> Option<&'static str> {
        ["id", "_id", "uuid", "uid"].into_iter().find(|key| {
            let mut seen = HashSet::new();
            self.records(rules).all(|it| it.child(key).is_some_and(|id| seen.insert(id.text())))
        })
    }

    /// The items of its list, or the records that it has under their ids, or else all of it as one.
    fn records(&self, rules: &ResultRules) -> impl Iterator<Item = Node<'_>> {
        let root = self.data.root();
        let list = List::find(root, rules.items()).map(|it| it.node);
        let holder = list.or_else(|| keyed_table(root));
        let entries = holder.into_iter().flat_map(Node::entries);
        entries.map(|entry| entry.value).chain(holder.is_none().then_some(root))
    }
}

/// The names and values by which an item may be known again: its key, or else all that it holds.
fn traits<'a>(item: Node<'a>, key: Option<&str>) -> Vec<(&'a str, &'a str)> {
    match key.and_then(|key| item.child(key)) {
        Some(id) => vec![("", id.text())],
        None if item.is_nested() => item.entries().map(|it| (it.label, it.value.text())).collect(),
        None => vec![("", item.text())],
    }
}
