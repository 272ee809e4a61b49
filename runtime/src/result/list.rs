//! Finds the list that a result is about: the result itself, or one that it wraps.

use super::compact::Node;
use crate::common::english::Lexicon;
use crate::common::words::plain_name;

const MAX_DEPTH: usize = 3;
/// Names that mark the list even inside an object with an identity of its own.
static LIST_NAMES: Lexicon =
    Lexicon::new("data edges entries entry hits records result results value values");
/// Names of lists that stand beside the one that was asked for.
static OTHER_LISTS: Lexicon =
    Lexicon::new("errors facets include included includes link links schemas warnings");

pub(super) struct List<'a> {
    /// The keys that lead to it; none for a bare one.
    pub keys: Vec<String>,
    pub node: Node<'a>,
}

impl<'a> List<'a> {
    /// Takes the path that the map states if a list is there, and otherwise the largest list.
    pub fn find(data: Node<'a>, stated: Option<&str>) -> Option<Self> {
        let stated = stated.and_then(|path| {
            let node = data.at(path).filter(|node| node.is_list())?;
            Some(Self { keys: path.split('.').map(str::to_owned).collect(), node })
        });
        stated.or_else(|| Self::largest(data, MAX_DEPTH))
    }

    /// Whether it has a name that pages give their lists.
    pub fn has_usual_name(&self) -> bool {
        let name = self.keys.last().map(|key| plain_name(key)).unwrap_or_default();
        name == "items" || LIST_NAMES.has(&name)
    }

    /// Whether no other list in `root` may as well be the one that the result is about.
    pub fn stands_out_in(&self, root: Node<'_>) -> bool {
        let inner = self.keys.get(1..).unwrap_or_default();
        let candidates = root.members().filter(|it| !OTHER_LISTS.has(&plain_name(&it.key())));
        let alike = candidates.filter_map(|member| member.value.below(inner));
        let is_alone = alike.filter(|it| it.is_list()).count() == 1;
        match inner {
            [] => is_alone || self.has_usual_name(),
            _ => is_alone && self.has_usual_name(),
        }
    }

    /// Whether it has records and `other` plain values, such as their columns' names.
    fn outranks(&self, other: Node<'_>) -> bool {
        self.node.items().next().is_some_and(Node::is_object)
            && other.items().next().is_some_and(|first| !first.is_nested())
    }

    fn largest(value: Node<'a>, depth: usize) -> Option<Self> {
        if value.is_list() {
            return Some(Self { keys: Vec::new(), node: value });
        }
        let depth = depth.checked_sub(1)?;
        let (mut is_item, mut any, mut named) = (false, None::<Self>, None::<Self>);
        for member in value.members() {
            let key = member.key();
            is_item |= matches!(&*key, "id" | "gid" | "uuid" | "sha");
            if !member.value.is_nested() {
                continue;
            }
            let name = plain_name(&key);
            let is_named = LIST_NAMES.has(&name);
            if !OTHER_LISTS.has(&name)
                && (is_named || !is_item)
                && let Some(mut list) = Self::largest(member.value, depth)
            {
                list.keys.insert(0, key.into_owned());
                let best = if is_named { &mut named } else { &mut any };
                *best = Self::larger(best.take(), Some(list));
            }
        }
        // The labels of an issue are not what a call for that issue is about.
        let is_rival =
            |it: &Self| !is_item && !named.as_ref().is_some_and(|own| own.outranks(it.node));
        let any = any.filter(is_rival);
        Self::larger(named, any)
    }

    fn larger(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        second.into_iter().chain(first).max_by_key(|list| list.node.size())
    }
}
