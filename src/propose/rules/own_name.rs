//! Chooses the API's own words for an operation whose path would name it badly.

use itertools::Itertools;
use toolfold_runtime::surface::Effect;

use super::resources::Resources;
use super::survey::Reading;
use super::vocabulary::{are_kin, is_adjective, many, plain_verb, split};
use crate::infer::{Lexicon, Verb};
use crate::text::tokens::is_word;

static VAGUE_VERBS: Lexicon =
    Lexicon::new("add create delete enable find get list post put query remove set update");

/// Sets `own_name` wherever the path is irregular and the prose has a name for that operation alone.
pub(super) fn choose(readings: &mut [Reading<'_>], resources: &Resources) {
    let offered: Vec<Vec<String>> = readings.iter().map(stated_names).collect();
    // `/me/likes` and `/users/{id}/likes` have one phrase, and so may have one name.
    let offers = readings.iter().zip(&offered);
    let offers = offers.flat_map(|(it, names)| names.iter().map(|name| (name, &it.phrase)));
    let bearers = offers.unique().map(|(name, _)| name).counts();
    for (reading, names) in readings.iter_mut().zip(&offered) {
        let mut names = names.iter().filter(|name| bearers.get(name) == Some(&1));
        let stated =
            names.find(|name| tells_all(name, reading)).filter(|_| !is_regular(reading, resources));
        // A path that is nothing but `GetQueueAttributes` is a name already.
        let method = reading.route.method.as_ref().and_then(|method| method.split_once('_'));
        let method = method.map(|(verb, rest)| format!("{}_{rest}", plain_verb(verb)));
        reading.own_name = method.or(stated.cloned());
    }
}

/// Whether `name` is about the path, and does not pass for a plain operation on a parent in it, as
/// `add_account` would for `/accounts/{id}/pin`.
fn tells_all(name: &str, Reading { route, clues, .. }: &Reading<'_>) -> bool {
    let words = split(name);
    let Some((verb, nouns)) = words.split_first() else { return false };
    let is_in = |known: &[String], word: &String| known.iter().any(|it| are_kin(it, word));
    let steps: Vec<_> = route.steps.iter().map(|step| split(&step.noun)).collect();
    let own_steps = usize::from(route.command.is_empty());
    let parents = steps.get(..steps.len().saturating_sub(own_steps)).unwrap_or_default().concat();
    let path = [steps.concat(), route.command.clone()].concat();
    let is_of_a_parent = nouns.iter().all(|word| is_in(&parents, word));
    let is_vague = VAGUE_VERBS.has(verb) && !is_in(&route.command, verb);
    // What `/ps` or `/healthz` is about, only the prose can say.
    let is_short = |word: &str| verb == "list" && word.len() <= 2;
    let is_obscure = |word: &String| is_short(word) || !is_word(word) && !clues.mentions(word);
    let is_unsaid = steps.last().is_some_and(|last| last.iter().all(is_obscure));
    !is_vague || (is_unsaid || nouns.iter().any(|word| is_in(&path, word))) && !is_of_a_parent
}

/// None if the verb of the prose belies the effect.
fn stated_names(Reading { clues, phrase, .. }: &Reading<'_>) -> Vec<String> {
    let Some(stated) = clues.stated.as_ref().filter(|_| !clues.is_preflight()) else {
        return Vec::new();
    };
    match (clues.inferred.effect, Verb::named(&stated.verb).map(|verb| verb.effect)) {
        (Effect::Read, _) if matches!(&*stated.verb, "get" | "list") => match &*phrase.verb {
            "list" if !clues.states_many() => Vec::new(),
            verb if stated.object.iter().any(|word| word == verb) => Vec::new(),
            verb => match &stated.object[..] {
                // "Get a commit comparison" compares commits.
                [noun, last] if verb != "list" && are_kin(last, verb) => {
                    vec![format!("{verb}_{}", many(noun))]
                }
                _ => stated.names(verb),
            },
        },
        (Effect::Read, Some(Effect::Read)) => stated.names(&stated.verb),
        (Effect::Read, _) | (Effect::Delete, Some(Effect::Create)) => Vec::new(),
        (_, Some(Effect::Read)) if VAGUE_VERBS.has(&stated.verb) => Vec::new(),
        _ => stated.names(&stated.verb),
    }
}

/// Whether the path reads as a known verb on things within things, and the prose agrees.
fn is_regular(Reading { clues, route, phrase, .. }: &Reading<'_>, resources: &Resources) -> bool {
    let Some((stated, last)) = clues.stated.as_ref().zip(route.steps.last()) else { return true };
    let verb = phrase.verb.rsplit('_').next().unwrap_or_default();
    let says_less = VAGUE_VERBS.has(verb) && !VAGUE_VERBS.has(&stated.verb);
    let has_known_verb = verb == stated.verb || Verb::named(verb).is_some() && !says_less;
    let noun = last.noun.rsplit('_').next().unwrap_or_default();
    let is_noun = |word: &String| are_kin(word, noun);
    // "Recently updated shows" are not one `update`.
    let is_other = noun == "id" || verb == "get" && stated.object.iter().any(|it| is_adjective(it));
    let is_mentioned = clues.mentions(noun) && !is_other;
    // "Add a user to a group" adds no group, and `/shares/downloads` are shares.
    let joins = stated.tail.first().is_some_and(|it| matches!(&**it, "from" | "if" | "to"))
        && stated.tail.iter().any(is_noun);
    let is_reversed = stated.object.iter().any(is_noun);
    let others = || route.steps.iter().filter(|it| joins || is_reversed && !it.is_identified);
    let is_thing = last.is_identified || last.is_plural() || route.has_items;
    let has_right_object = match stated.object.last() {
        Some(object) if is_noun(object) => !are_kin(verb, noun),
        Some(object) if others().any(|it| are_kin(object, &it.noun)) => false,
        None if stated.tail.is_empty() => true,
        _ if route.command.is_empty() => is_thing && is_mentioned && VAGUE_VERBS.has(verb),
        // `POST /channels/{id}/invite` invites no channel.
        _ if phrase.rest.is_empty() => is_mentioned && stated.verb != verb,
        _ => !phrase.rest.last().is_some_and(|word| is_adjective(word)),
    };
    let mut parents = (2..phrase.trail.len()).filter_map(|length| phrase.trail.get(..length));
    has_known_verb && has_right_object && parents.all(|parent| resources.is_thing(parent))
}
