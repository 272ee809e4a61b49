//! Tells a path that ends in a verb (`/orders/{id}/cancel`) from one that ends in a noun.

use toolfold_runtime::surface::Effect;

use super::route::{Route, Step};
use super::stated::Stated;
use super::vocabulary::{MANY, many, noun_phrase, one, split};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, Wording, snake};

/// The root under which paths that open with a way of searching are filed.
pub(super) const SEARCH: &str = "search";
static SEARCHES: Lexicon = Lexicon::new("autocomplete discover find lookup search");
/// Verbs that read, though they could be nouns.
static READING_COMMANDS: Lexicon = Lexicon::new("count download export info list query");

/// What is known of an operation beside its path.
pub(super) struct Context<'a> {
    pub operation: &'a Operation,
    pub wording: &'a Wording,
    pub effect: Effect,
    /// Whether most paths of the API are a verb and its object.
    pub is_rpc: bool,
    /// Whether some GET has the same nouns.
    pub is_fetched: bool,
    /// Whether some path goes on from what this path ends in.
    pub is_parent: bool,
}

/// Moves any verb from the steps of `route` to its command, and leaves it at least one step.
pub(super) fn extract(route: &mut Route, context: &Context<'_>) {
    let first = route.steps.first().map_or("", |step| &step.noun);
    let opens_with_verb = route.steps.len() > 1 && SEARCHES.has(first);
    if context.effect == Effect::Read && opens_with_verb {
        route.command = vec![route.steps.remove(0).noun];
        route.steps.insert(0, Step::new(SEARCH.to_owned()));
        return;
    }
    let has_verb_before = matches!(route.steps.as_slice(), [.., verb, _] if !verb.is_identified && verb.spelling.split('_').next().and_then(Verb::named).is_some());
    let manner = route.steps.pop_if(|last| has_verb_before && MANY.has(&last.noun));
    if let [step] = route.steps.as_slice()
        && context.is_rpc
        && !step.is_identified
        && step.spelling.contains('_')
    {
        route.method = route.steps.pop().map(|step| step.spelling);
        route.command = route.method.as_deref().map(split).unwrap_or_default();
    } else if context.is_filtered_list(route) {
        route.steps.pop();
        route.command = vec!["list".to_owned()];
    } else if let Some(words) = route.steps.last().and_then(|last| context.command(last, route)) {
        route.command = words;
        route.command.extend(manner.map(|step| step.noun));
        route.steps.pop();
    } else {
        route.steps.extend(manner);
    }
    if route.steps.is_empty() {
        let object = noun_phrase(route.command.get(1..).unwrap_or_default());
        route.command.retain(|word| !object.contains(word));
        route.is_bare = route.command.is_empty();
        let noun = Some(object.join("_")).filter(|noun| !noun.is_empty());
        let noun = noun.or_else(|| context.stated_object(!route.is_bare));
        route.is_nameless = noun.is_none() && !route.is_bare;
        route.steps.push(Step::new(noun.unwrap_or_else(|| "record".to_owned())));
    }
}

impl Context<'_> {
    /// Whether it is like `POST /orders/filter`, which reads orders and no filter.
    fn is_filtered_list(&self, route: &Route) -> bool {
        let [_, .., last] = route.steps.as_slice() else { return false };
        let is_posted_read =
            self.effect == Effect::Read && self.operation.endpoint.method == "POST";
        is_posted_read && last.spelling == "filter" && !last.is_identified && !route.has_items
    }

    /// The words of `last` with their verb first, if they are a command.
    fn command(&self, last: &Step, route: &Route) -> Option<Vec<String>> {
        let mut words = split(&last.spelling);
        // A compound may be a noun though it holds a verb: `read_lists`, "Create a remove token".
        let opens_as_stated = self.wording.prose.as_ref().is_some_and(|said| {
            words.first() == Some(&said.word)
                && !said.is_also_noun()
                && !last.is_identified
                && !route.has_items
        });
        if words.len() > 1
            && !opens_as_stated
            && (self.is_parent || self.wording.speaks_of_one() && self.stated_phrase() == words)
        {
            return None;
        }
        let mut ends = [words.iter().position(|word| !MANY.has(word)), words.len().checked_sub(1)];
        if self.wording.prose.as_ref().is_some_and(|said| words.last() == Some(&said.word)) {
            ends.reverse();
        }
        let is_verb = |at: &usize| {
            let verb = words.get(*at).and_then(|word| Verb::named(word));
            verb.is_some_and(|verb| {
                self.is_used_as_verb(&verb, *at == 0 && words.len() > 1, last, route)
            })
        };
        let at = ends
            .into_iter()
            .flatten()
            .find(is_verb)
            .or_else(|| self.is_unknown_verb(last, route).then_some(0))?;
        let verb = words.remove(at);
        words.insert(0, verb);
        Some(words)
    }

    fn is_used_as_verb(&self, verb: &Verb, has_object: bool, last: &Step, route: &Route) -> bool {
        let method = self.operation.endpoint.method.as_str();
        let is_free = !last.is_identified && !route.has_items;
        let stated = self.wording.prose.as_ref().map(|stated| stated.word.as_str());
        let is_stated = stated == Some(&verb.word);
        let is_alone = last.spelling == verb.word;
        match (self.effect == Effect::Read, verb.effect == Effect::Read, verb.is_also_noun()) {
            (true, true, false) | (false, false, false) => true,
            (true, _, true) => {
                let is_certain = is_alone
                    || route.is_dotted
                    || is_stated
                    || verb.word == "list"
                    || verb.word == "info";
                is_free
                    && (READING_COMMANDS.has(&verb.word) && is_certain
                        || verb.effect == Effect::Read && is_stated)
            }
            (true, false, false) => is_free && has_object,
            (false, true, _) => {
                // `POST /read-progress` that "marks" it.
                let is_contradicted =
                    self.wording.prose.iter().any(|verb| verb.effect > Effect::Create);
                is_free
                    && method == "POST"
                    && (is_alone || has_object && !self.is_fetched && !is_contradicted)
            }
            (false, false, true) => {
                let is_only_clue = stated.is_none() && !last.is_plural();
                // `POST /commit` that "creates an image" makes no commit.
                let is_object = self.stated_phrase().last() == Some(&verb.word);
                let is_only_set = method != "POST" && matches!(stated, Some("set" | "update"));
                let makes_one = is_object
                    || is_only_set
                    || matches!(stated, Some("add" | "create"))
                        && (route.steps.len() > 1 || self.stated_phrase().contains(&verb.word));
                let reads_as_verb =
                    (has_object || is_alone && method == "POST") && !self.is_fetched && !makes_one;
                is_free
                    && (is_stated
                        || route.is_dotted
                        || method != "DELETE" && (is_only_clue || reads_as_verb))
            }
        }
    }

    /// Whether a lone word that nothing reads is posted to as a verb would be.
    fn is_unknown_verb(&self, last: &Step, route: &Route) -> bool {
        let method = self.operation.endpoint.method.as_str();
        let is_lone = !last.spelling.contains('_') && !last.is_plural() && !last.is_identified;
        let is_unexplained = self.wording.leading().next().is_none() && route.steps.len() > 1;
        let opens_summary = split(&snake(&self.operation.summary))
            .first()
            .is_some_and(|first| one(first) == last.noun);
        let undoes = last.noun.starts_with("un") && route.steps.len() > 1;
        (method == "POST" || method == "PUT" && opens_summary && route.steps.len() > 1)
            && self.effect != Effect::Read
            && is_lone
            && !route.has_items
            && !self.is_fetched
            && (route.is_dotted || is_unexplained || opens_summary || undoes)
    }

    fn stated_phrase(&self) -> Vec<String> {
        noun_phrase(&self.wording.predicate)
    }

    /// What is acted on, where the path does not say.
    fn stated_object(&self, is_command: bool) -> Option<String> {
        let operation = self.operation;
        // There can be more than one of "a model".
        let number = |noun: String| {
            if is_command && self.wording.speaks_of_one() { many(&noun) } else { noun }
        };
        let stated = Stated::of(operation).and_then(|mut it| it.object.pop()).map(number);
        let tagged = || operation.tags.first().map(|tag| snake(tag)).filter(|tag| !tag.is_empty());
        stated.or_else(tagged)
    }
}
