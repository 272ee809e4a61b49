//! The part of an API that each action belongs to, in the API's own words.

use std::collections::HashMap;

use itertools::Itertools;

use super::merge::Action;
use super::resources::{Resources, root};
use super::survey::{Reading, Survey};
use super::vocabulary::{abbreviated, is_adjective, many, one, split};
use crate::infer::{Lexicon, snake};

/// What frameworks add to a tag, or use for want of one.
static TAG_FILLER: Lexicon = Lexicon::new(
    "api apis controller default endpoint endpoints general misc miscellaneous operations other resource service",
);

pub(super) struct Areas<'s> {
    resources: &'s Resources,
    /// The tags that tell one part of the API from others, each as a name.
    tags: HashMap<&'s String, String>,
}

impl<'s> Areas<'s> {
    pub fn of(survey: &'s Survey<'s>) -> Self {
        let mut sizes = survey.readings.iter().filter_map(|it| it.clues.tag()).counts();
        sizes.retain(|_, size| *size * 2 <= survey.readings.len());
        let tags = sizes.into_keys().filter_map(|tag| Some((tag, tag_name(tag)?))).collect();
        Self { resources: &survey.resources, tags }
    }

    /// A large resource is an area. A small one goes with its tag, or with the resource that its
    /// name opens with, as `invoice_items` do with `invoices`.
    pub fn area(&self, action: &Action<'_>) -> String {
        let trail = &action.phrase.trail;
        let family = self.resources.major(trail);
        let tag = action.lead.clues.tag().and_then(|tag| self.tags.get(tag));
        let first_word = || split(root(family).first()?).into_iter().next();
        let as_root = |word: &str| {
            let trail = [abbreviated(&one(word)).to_owned()];
            let root = (self.resources.size(&trail) > 0).then(|| self.name(&trail));
            root.or_else(|| self.resources.spelled_apart(&one(word)).map(|noun| many(noun)))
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
        wider.unwrap_or_else(|| self.name(family))
    }

    /// The last thing that `action` acts on or in: the `comments` of `…/comments/{id}/pin`.
    pub fn subject(&self, action: &Action<'_>, area: &str) -> Option<String> {
        let (trail, Reading { route, clues, .. }) = (&action.phrase.trail, action.lead);
        // What has an area apart from its owner's, or is the caller's, is not that owner.
        let has_owner = route.steps.first().is_some_and(|it| it.is_identified);
        let is_apart = route.is_own || has_owner && area != self.name(root(trail));
        let shortest = if is_apart { trail.len().min(2) } else { 1 };
        let starts = (shortest..=trail.len()).rev().filter_map(|length| trail.get(..length));
        let things = starts.filter(|start| {
            let step = route.steps.iter().find(|step| Some(&step.noun) == start.last());
            let is_thing = self.resources.is_thing(start) || start == trail;
            let is_noun = step.is_some_and(|it| it.is_plural() || clues.mentions(&it.noun));
            self.resources.is_counted(start) && (start.len() == 1 || is_thing && is_noun)
        });
        let mut nouns = things.filter_map(|start| start.last());
        nouns
            .find(|it| {
                !is_adjective(it) && !it.starts_with("by_") && !matches!(&***it, "detail" | "id")
            })
            .map(|noun| many(noun))
    }

    fn name(&self, family: &[String]) -> String {
        let noun = self.resources.essential(family).join("_");
        if self.resources.is_counted(family) { many(&noun) } else { noun }
    }
}

fn tag_name(tag: &str) -> Option<String> {
    // Of `Videos\Tags`, the first level is the area.
    let mut words = split(&snake(tag.split(['\\', '>', ':']).next()?));
    words.retain(|word| !TAG_FILLER.has(word));
    ((1..=3).contains(&words.len()) && !tag.contains(char::is_numeric)).then(|| words.join("_"))
}
