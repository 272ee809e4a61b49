//! The actions that are to share a tool.

use toolfold_runtime::surface::Access;

use super::command::SEARCH;
use super::merge::Action;
use super::resources::root;

/// Groups of one access.
pub(super) struct Shelf<'s> {
    pub access: Access,
    pub groups: Vec<Group<'s>>,
}

/// Actions on one family of resources.
pub(super) struct Group<'s> {
    pub family: &'s [String],
    /// The most important first.
    pub actions: Vec<&'s Action<'s>>,
}

impl<'s> Shelf<'s> {
    /// The actions of `groups` that have `access`.
    pub fn of(groups: &[Group<'s>], access: Access) -> Self {
        let groups = groups
            .iter()
            .map(|group| Group { family: group.family, actions: group.actions.clone() });
        let mut shelf = Self { access, groups: groups.collect() };
        shelf.retain(|action| action.effect().access() == access);
        shelf
    }

    /// The groups that the tool is about: those whose parent it does not hold.
    pub fn subjects(&self) -> Vec<&Group<'s>> {
        self.groups.iter().filter(|group| !self.holds_parent_of(group)).collect()
    }

    pub fn actions(&self) -> impl Iterator<Item = &'s Action<'s>> {
        self.groups.iter().flat_map(|group| group.actions.iter().copied())
    }

    pub fn operations(&self) -> usize {
        self.actions().map(|action| action.members.len()).sum()
    }

    pub fn value(&self) -> f64 {
        value(self.actions())
    }

    pub fn holds(&self, family: &[String]) -> bool {
        self.groups.iter().any(|group| group.family == family)
    }

    pub fn holds_parent_of(&self, group: &Group<'_>) -> bool {
        group.family.len() > 1 && self.holds(root(group.family))
    }

    /// Drops all but the `count` most important actions.
    pub fn keep_best(&mut self, count: usize) {
        let mut best: Vec<_> = self.actions().collect();
        best.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        best.truncate(count);
        self.retain(|action| best.iter().any(|kept| std::ptr::eq(*kept, action)));
    }

    pub fn retain(&mut self, keep: impl Fn(&Action<'s>) -> bool) {
        for group in &mut self.groups {
            group.actions.retain(|action| keep(action));
        }
        self.groups.retain(|group| !group.actions.is_empty());
    }
}

impl Group<'_> {
    pub fn is_search(&self) -> bool {
        self.family == [SEARCH]
    }

    /// How many tools it would need of its own.
    pub fn accesses(&self) -> usize {
        let has = |access: &&Access| {
            self.actions.iter().any(|action| action.effect().access() == **access)
        };
        Access::ALL.iter().filter(has).count()
    }

    pub fn value(&self) -> f64 {
        value(self.actions.iter().copied())
    }
}

/// Each further action adds less, so that a long tail does not outweigh a few essentials.
fn value<'s>(actions: impl Iterator<Item = &'s Action<'s>>) -> f64 {
    let questions = actions.flat_map(|action| {
        let cases = if action.by.is_some() { action.members.len() } else { 1 };
        std::iter::repeat_n(action.importance, cases)
    });
    let mut questions: Vec<f64> = questions.collect();
    questions.sort_by(|a, b| b.total_cmp(a));
    questions.into_iter().zip(0..).map(|(importance, rank)| importance * 0.7_f64.powi(rank)).sum()
}
