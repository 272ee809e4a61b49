//! Chooses the API's own words for an operation whose path would name it badly.

use std::collections::{HashMap, HashSet};

use toolfold_runtime::surface::Effect;

use super::phrase::Phrase;
use super::resources::Resources;
use super::route::Step;
use super::survey::Reading;
use super::vocabulary::{are_kin, plain_verb, split};
use crate::infer::{Lexicon, Verb, is_plural, words};
use crate::text::prose::head;

const OPENING_CHARACTERS: usize = 160;
static VAGUE_VERBS: Lexicon = Lexicon::new("add create delete enable get list remove set update");

/// Sets `own_name` wherever the path is irregular and the prose has a name for that operation alone.
pub(super) fn choose(readings: &mut [Reading<'_>], resources: &Resources) {
    let offered: Vec<Vec<String>> = readings.iter().map(stated_names).collect();
    // `/me/likes` and `/users/{id}/likes` have one phrase, and so may have one name.
    let mut bearers: HashMap<&str, HashSet<Phrase>> = HashMap::new();
    for (reading, names) in readings.iter().zip(&offered) {
        for name in names {
            bearers.entry(name).or_default().insert(reading.phrase.clone());
        }
    }
    for (reading, names) in readings.iter_mut().zip(&offered) {
        let is_its_own =
            |name: &&String| bearers.get(name.as_str()).is_some_and(|it| it.len() == 1);
        let mut names = names.iter().filter(is_its_own);
        let stated =
            names.find(|name| tells_all(name, reading)).filter(|_| !is_regular(reading, resources));
        reading.own_name = method_name(reading).or(stated.cloned());
    }
}

/// Whether `name` is about the path, and does not pass for a plain operation on a parent in it, as
/// `add_account` would for `/accounts/{id}/pin`.
fn tells_all(name: &str, reading: &Reading<'_>) -> bool {
    let words = split(name);
    let Some((verb, nouns)) = words.split_first() else { return false };
    let is_in = |known: &[String], word: &String| known.iter().any(|it| are_kin(it, word));
    let steps: Vec<_> = reading.route.steps.iter().map(|step| split(&step.noun)).collect();
    let own_steps = usize::from(reading.route.command.is_empty());
    let parents = steps.get(..steps.len().saturating_sub(own_steps)).unwrap_or_default().concat();
    let path = [steps.concat(), reading.route.command.clone()].concat();
    let is_of_a_parent = nouns.iter().all(|word| is_in(&parents, word));
    let is_vague = VAGUE_VERBS.has(verb) && !is_in(&reading.route.command, verb);
    !is_vague || nouns.iter().any(|word| is_in(&path, word)) && !is_of_a_parent
}

/// `get_queue_attributes` for a path that is nothing but `GetQueueAttributes`.
fn method_name(reading: &Reading<'_>) -> Option<String> {
    let (verb, rest) = reading.route.method.as_ref()?.split_once('_')?;
    Some(format!("{}_{rest}", plain_verb(verb)))
}

/// None if the verb of the prose belies the effect.
fn stated_names(reading: &Reading<'_>) -> Vec<String> {
    let Some(stated) = &reading.stated else { return Vec::new() };
    let said = Verb::named(&stated.verb).map(|verb| verb.effect);
    match (reading.inferred.effect, said) {
        (Effect::Read, _) if matches!(&*stated.verb, "get" | "list") => {
            let is_many = stated.object.iter().any(|word| is_plural(word));
            match &*reading.phrase.verb {
                "list" if !is_many => Vec::new(),
                verb => stated.names(verb),
            }
        }
        (Effect::Read, Some(Effect::Read)) => stated.names(&stated.verb),
        (Effect::Read, _) => Vec::new(),
        (_, Some(Effect::Read)) if VAGUE_VERBS.has(&stated.verb) => Vec::new(),
        (Effect::Delete, Some(Effect::Create)) => Vec::new(),
        _ => stated.names(&stated.verb),
    }
}

/// Whether the path reads as a known verb on things within things, and the prose agrees.
fn is_regular(reading: &Reading<'_>, resources: &Resources) -> bool {
    let Reading { operation, route, phrase, stated, .. } = reading;
    let Some((stated, last)) = stated.as_ref().zip(route.steps.last()) else { return true };
    let prose =
        if operation.summary.is_empty() { &operation.description } else { &operation.summary };
    let prose = words(head(prose, OPENING_CHARACTERS));
    let noun = split(&last.noun).pop().unwrap_or_default();
    let is_object = stated.object.last().is_some_and(|object| are_kin(object, &noun));
    let is_mentioned = prose.iter().any(|word| are_kin(word, &noun));
    let is_thing = last.is_identified || last.is_plural() || route.has_items;
    let mut parents = (2..phrase.trail.len()).filter_map(|length| phrase.trail.get(..length));
    let verb = split(&phrase.verb).pop().unwrap_or_default();
    let makes_it = is_thing && is_object && stated.object.len() >= split(&last.noun).len();
    let says_less = VAGUE_VERBS.has(&verb) && !VAGUE_VERBS.has(&stated.verb) && !makes_it;
    // "Add a user to a group" adds no group.
    let is_of_parent = |step: &Step| stated.object.last().is_some_and(|it| are_kin(it, &step.noun));
    let is_joining = !is_object
        && stated.tail.first().is_some_and(|joint| matches!(&**joint, "from" | "if" | "to"))
        && stated.tail.iter().any(|word| are_kin(word, &noun))
        && (verb == "check" || route.steps.iter().any(is_of_parent));
    let has_known_verb = verb == stated.verb || Verb::named(&verb).is_some() && !says_less;
    let is_bare_command = !route.command.is_empty() && phrase.rest.is_empty();
    // `POST /channels/{id}/invite` invites no channel.
    let has_right_object = match is_bare_command {
        true => {
            is_object
                || stated.object.is_empty() && stated.tail.is_empty()
                || stated.verb != verb && is_mentioned
        }
        false => {
            is_object
                || is_thing && is_mentioned && VAGUE_VERBS.has(&verb)
                || !phrase.rest.is_empty()
        }
    };
    has_known_verb
        && !is_joining
        && has_right_object
        && parents.all(|parent| resources.is_thing(parent))
}
