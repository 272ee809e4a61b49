//! The part of an API that each action belongs to, in the API's own words.

use std::collections::HashMap;

use super::merge::Action;
use super::resources::{Resources, root};
use super::survey::Survey;
use super::vocabulary::{abbreviated, is_adjective, many, one, split};
use crate::infer::{Lexicon, snake};

/// What frameworks add to a tag, or use for want of one.
static TAG_FILLER: Lexicon = Lexicon::new(
    "api apis controller default endpoint endpoints general misc miscellaneous operations other resource service",
);

pub(super) struct Areas<'s> {
    resources: &'s Resources,
    /// The tag of each family's most wanted operation, if it tells one part of the API from others.
    tags: HashMap<&'s [String], Option<String>>,
}

impl<'s> Areas<'s> {
    pub fn of(survey: &'s Survey<'s>) -> Self {
        let resources = &survey.resources;
        let mut sizes: HashMap<&String, usize> = HashMap::new();
        for tag in survey.readings.iter().filter_map(|it| it.operation.tags.first()) {
            *sizes.entry(tag).or_default() += 1;
        }
        let is_telling = |tag: &&String| {
            sizes.get(tag).is_some_and(|size| size * 2 <= survey.readings.len())
                && !tag.contains(char::is_numeric)
        };
        let mut tags = HashMap::new();
        for reading in &survey.readings {
            let tag = reading.operation.tags.first().filter(is_telling);
            let family = resources.major(&reading.phrase.trail);
            tags.entry(family).or_insert_with(|| tag.and_then(|tag| tag_name(tag)));
        }
        Self { resources, tags }
    }

    /// A large resource is an area. A small one goes with its tag, or with the resource that its
    /// name opens with, as `invoice_items` do with `invoices`.
    pub fn area(&self, action: &Action<'_>) -> String {
        let family = self.resources.major(&action.phrase.trail);
        let tag = self.tags.get(family).cloned().flatten();
        let first_word = || split(root(family).first()?).into_iter().next();
        let as_root = |word: &str| {
            let trail = [abbreviated(one(word))];
            (self.resources.size(&trail) > 0).then(|| self.name(&trail))
        };
        let wider = match tag {
            _ if self.resources.is_major(family) => None,
            Some(tag) => as_root(&tag).or(Some(tag)),
            None => first_word().and_then(|word| as_root(&word)),
        };
        wider.unwrap_or_else(|| self.name(family))
    }

    /// The last thing that `action` acts on or in: the `comments` of `…/comments/{id}/pin`.
    pub fn subject(&self, action: &Action<'_>) -> String {
        let trail = &action.phrase.trail;
        let starts = (1..=trail.len()).rev().filter_map(|length| trail.get(..length));
        let mut things = starts.filter(|start| {
            self.resources.is_counted(start) && (start.len() == 1 || self.resources.is_thing(start))
        });
        let noun = things.find_map(|start| start.last().filter(|noun| !is_adjective(noun)));
        let spelled = |noun: &String| {
            let step = action.lead.route.steps.iter().find(|it| it.noun == *noun && it.is_plural());
            step.map_or_else(|| many(noun), |step| step.spelling.clone())
        };
        noun.map_or_else(|| self.area(action), spelled).replace('_', " ")
    }

    fn name(&self, family: &[String]) -> String {
        let noun = self.resources.essential(family).join("_");
        if self.resources.is_counted(family) { many(&noun) } else { noun }
    }
}

fn tag_name(tag: &str) -> Option<String> {
    let mut words = split(&snake(tag));
    words.retain(|word| !TAG_FILLER.has(word));
    (1..=3).contains(&words.len()).then(|| words.join("_"))
}
