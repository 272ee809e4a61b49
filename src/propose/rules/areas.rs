//! The part of an API that each action belongs to, in the API's own words.

use std::collections::HashMap;

use itertools::Itertools;

use super::merge::Action;
use super::resources::root;
use super::survey::{Reading, Survey};
use super::vocabulary::{abbreviated, is_adjective, many, noun_phrase, one, split};
use crate::infer::{Lexicon, snake};

/// What frameworks add to a tag, or use for want of one.
static TAG_FILLER: Lexicon = Lexicon::new(
    "api apis controller default endpoint endpoints general me misc miscellaneous operations other resource service",
);

impl Survey<'_> {
    /// A large resource is an area. A small one goes with its tag, or with the resource that its
    /// name opens with, as `invoice_items` do with `invoices`.
    pub fn area(&self, action: &Action<'_>) -> String {
        let trail = &action.phrase.trail;
        let major = Some(self.resources.family(trail)).filter(|it| self.resources.is_major(it));
        let family = major.unwrap_or(root(trail));
        let tag = action.lead.clues.tag().and_then(|tag| self.tags.get(tag));
        let first_word = || split(root(family).first()?).into_iter().next();
        let as_root = |word: &str| {
            let noun = one(word);
            let trail = [abbreviated(&noun).to_owned()];
            let root = (self.resources.size(&trail) > 0).then(|| self.family_name(&trail));
            // A tag may run its noun together, as `pullrequests` does.
            let apart = self.resources.homes.keys().filter(|it| it.replace('_', "") == noun);
            root.or_else(|| apart.min().map(|noun| many(noun)))
        };
        // All kinds of things belong to the caller, and are no part of its account.
        let is_owned = action.lead.route.is_own && family.len() < trail.len();
        let is_slight = !self.resources.is_thing(family) && self.resources.size(family) < 3;
        let wider = match tag {
            _ if self.resources.is_major(family) && !is_owned => None,
            Some(tag) => as_root(tag).or_else(|| Some(tag.clone())),
            // `/archived/orders` is too little for an area of its own.
            None if is_slight && trail.len() > 1 => trail.last().and_then(|noun| as_root(noun)),
            None => first_word().and_then(|word| as_root(&word)),
        };
        wider.unwrap_or_else(|| self.family_name(family))
    }

    /// The last thing that `name` acts on or in: the `comments` of `pin_comment`.
    pub fn subject(&self, action: &Action<'_>, area: &str, name: &str) -> Option<String> {
        let (trail, route) = (&action.phrase.trail, &action.lead.route);
        // What has an area apart from its owner's, or is the caller's, is not that owner.
        let has_owner = route.steps.first().is_some_and(|it| it.is_identified);
        let is_apart = route.is_own || has_owner && area != self.family_name(root(trail));
        let shortest = if is_apart { trail.len().min(2) } else { 1 };
        let starts = (shortest..=trail.len()).rev().filter_map(|length| trail.get(..length));
        let object = noun_phrase(split(name).get(1..)?).iter().map(|it| one(it)).join("_");
        // The `games` of `/ratings/games` are only what the ratings are of.
        let is_thing = |it: &[String]| it.len() == 1 || has_owner || self.resources.is_thing(it);
        let counted = starts.filter(|it| is_thing(it) && self.resources.is_counted(it));
        let mut nouns = counted.filter_map(<[_]>::last);
        nouns.find(|it| !is_adjective(it) && object.contains(*it)).map(|noun| many(noun))
    }

    fn family_name(&self, family: &[String]) -> String {
        let noun = self.resources.essential(family).join("_");
        if self.resources.is_counted(family) { many(&noun) } else { noun }
    }
}

/// The tags that no more than half of `readings` have, each as a name.
pub(super) fn tags<'a>(readings: &[Reading<'a>]) -> HashMap<&'a String, String> {
    let mut sizes = readings.iter().filter_map(|it| it.clues.tag()).counts();
    sizes.retain(|_, size| *size * 2 <= readings.len());
    sizes.into_keys().filter_map(|tag| Some((tag, tag_name(tag)?))).collect()
}

fn tag_name(tag: &str) -> Option<String> {
    // Of `Videos\Tags`, the first level is the area.
    let mut words = split(&snake(tag.split(['\\', '>', ':']).next()?));
    words.retain(|word| !TAG_FILLER.has(word));
    words.dedup_by(|a, b| one(a) == one(b));
    ((1..=3).contains(&words.len()) && !tag.contains(char::is_numeric)).then(|| words.join("_"))
}
