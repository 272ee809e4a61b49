//! Tells a path that ends in a verb (`/orders/{id}/cancel`) from one that ends in a noun.

use itertools::chain;
use toolfold_runtime::surface::Effect;

use super::clues::Clues;
use super::route::{Route, Step};
use super::vocabulary::{MANNER, many, noun_phrase, plain_verb, split};
use crate::infer::{Lexicon, Verb, snake};

/// The root under which paths that open with a way of searching are filed.
pub(super) const SEARCH: &str = "search";
/// The noun of a path where neither it nor the prose names a thing.
pub(super) const ROOT: &str = "root";
static SEARCHES: Lexicon = Lexicon::new("autocomplete discover find lookup query search");
/// Verbs that read, though they could be nouns.
static READING_COMMANDS: Lexicon = Lexicon::new("count download export query");

/// Moves any verb from the steps of `route` to its command, and leaves it at least one step.
/// In an API that `is_rpc`, most paths are a verb and its object.
pub(super) fn extract(route: &mut Route, clues: &Clues<'_>, is_rpc: bool) {
    let is_posted_read = clues.is_read() && clues.method() == "POST";
    match route.steps.as_mut_slice() {
        [first, _, ..] if clues.is_read() && SEARCHES.has(&first.noun) => {
            route.command = vec![std::mem::replace(first, Step::new(SEARCH)).noun];
            return;
        }
        [step] if is_rpc && !step.is_identified && step.spelling.contains('_') => {
            route.command = split(&step.spelling);
            route.method = route.steps.pop().map(|step| step.spelling);
        }
        // `POST /orders/filter` reads orders and no filter.
        [_, .., last] if is_posted_read && last.spelling == "filter" && !route.has_items => {
            route.command = vec!["list".to_owned()];
            route.steps.pop();
        }
        _ => take_command(route, clues),
    }
    if route.steps.is_empty() {
        let object = noun_phrase(route.command.get(1..).unwrap_or_default());
        route.command.retain(|word| !object.contains(word));
        // There can be more than one of "a model".
        let is_counted = !route.command.is_empty() && clues.wording.speaks_of_one();
        let stated = clues.object().map(|noun| if is_counted { many(noun) } else { noun.clone() });
        let tag = clues.tag().map(|tag| snake(tag));
        let noun = chain!([object.join("_")], stated, tag).find(|it| !it.is_empty());
        route.steps.push(Step::new(noun.as_deref().unwrap_or(ROOT)));
    }
}

/// Takes the last step if it is a command, with any step beside it that says how: `bulk/update`.
fn take_command(route: &mut Route, clues: &Clues<'_>) {
    let is_manner = |step: &Step| MANNER.has(&step.spelling) && !step.is_identified;
    let Some(at) = route.steps.iter().rposition(|step| !is_manner(step)) else { return };
    let Some(words) = route.steps.get(at).and_then(|it| command(it, route, clues)) else {
        return route.command.extend(route.steps.drain(at + 1..).map(|step| step.noun));
    };
    let after: Vec<Step> = route.steps.drain(at..).skip(1).collect();
    let manner = after.into_iter().chain(route.steps.pop_if(|step| is_manner(step)));
    // In `…/actions/reboot`, that step only announces the command.
    route.steps.pop_if(|step| step.noun == "action" && !step.is_identified && at > 1);
    // `/user/search` is no search of the caller.
    route.is_own &= !clues.is_read() || route.steps.len() > 1 || route.picks_one();
    route.command = words.into_iter().chain(manner.map(|step| step.noun)).collect();
}

/// The words of `last` with their verb first, if they are a command.
fn command(last: &Step, route: &Route, clues: &Clues<'_>) -> Option<Vec<String>> {
    let (mut words, wording) = (split(&last.spelling), &clues.wording);
    let is_free = !last.is_identified && !route.has_items;
    let said = wording.prose.as_ref();
    let opens_as_said =
        said.is_some_and(|it| words.first() == Some(&it.word) && !it.is_also_noun());
    // A compound may be a noun though it holds a verb: `read_lists`, "Create a remove token".
    let is_noun =
        route.is_parent || wording.speaks_of_one() && noun_phrase(&wording.predicate) == words;
    if words.len() > 1 && is_noun && !(opens_as_said && is_free) {
        return None;
    }
    let mut ends = [words.iter().position(|it| !MANNER.has(it))?, words.len() - 1];
    if said.is_some_and(|said| words.last() == Some(&said.word)) {
        ends.reverse();
    }
    let is_verb = |&at: &usize| is_verb(&words, at, is_free, route, clues);
    let is_unknown_verb = || is_free && is_unknown_verb(last, route, clues);
    let at = ends.into_iter().find(is_verb).or_else(|| is_unknown_verb().then_some(0))?;
    words.get_mut(..=at)?.rotate_right(1);
    Some(words)
}

/// Whether the word `at` is used as a verb. A free step has no items.
fn is_verb(words: &[String], at: usize, is_free: bool, route: &Route, clues: &Clues<'_>) -> bool {
    let Some(verb) = words.get(at).and_then(|word| Verb::named(word)) else { return false };
    let said = clues.wording.prose.as_ref().map(|said| said.word.as_str());
    let (is_said, is_read) = (said == Some(&verb.word), clues.is_read());
    let leads_a_post = at == 0 && clues.method() == "POST" && !route.is_fetched;
    let is_alone = words.len() == 1 && !verb.is_also_noun() && !route.is_fetched;
    let is_of_one = matches!(&route.steps[..], [.., parent, _] if parent.is_identified);
    match (is_read, verb.effect == Effect::Read, verb.is_also_noun()) {
        (true, true, false) | (false, false, false) => true,
        _ if !is_free => false,
        // The `list` of one card is a thing.
        (true, ..) if words == ["list"] && !clues.is_list() && is_of_one => false,
        (true, reads, true) => {
            let is_plain = is_said || words.len() == 1 || route.is_dotted;
            let is_sure = matches!(&*verb.word, "list" | "info") || reads && is_said;
            is_sure || is_plain && READING_COMMANDS.has(&verb.word)
        }
        (true, false, false) => at == 0 && words.len() > 1,
        (false, true, _) => (leads_a_post || is_alone) && (is_said || said.is_none()),
        (false, false, true) => {
            let makes_one = clues.object() == Some(&verb.word)
                || matches!(said, Some("add" | "create")) && route.steps.len() > 1;
            let is_only_clue = said.is_none() && clues.method() != "DELETE";
            let is_said = said.map(plain_verb) == Some(plain_verb(&verb.word));
            is_said || route.is_dotted || is_only_clue || leads_a_post && !makes_one
        }
    }
}

/// Whether a word that no list has, and that nothing reads, is posted to as a verb would be.
fn is_unknown_verb(last: &Step, route: &Route, clues: &Clues<'_>) -> bool {
    let first = last.spelling.split('_').next().unwrap_or_default();
    let is_said = first == "undo" || clues.stated.as_ref().is_some_and(|it| it.verb == first);
    let is_object = snake(&clues.operation.summary).ends_with(&format!("_{first}"));
    let is_unexplained =
        clues.wording.leading().next().is_none() && clues.stated.is_none() && !is_object;
    let may_be =
        route.is_dotted || route.steps.len() > 1 && (is_unexplained || first.starts_with("un"));
    let is_lone_post = first == last.spelling && !last.is_plural() && clues.method() == "POST";
    !(clues.is_read() || route.is_fetched)
        && (is_said && clues.method() != "DELETE" || may_be && is_lone_post)
}
