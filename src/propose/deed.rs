//! The words that an action's name is made of.

use toolfold_runtime::surface::Effect;

use super::command::SEARCH;
use super::resources::Trail;
use super::route::{Route, Step};
use super::vocabulary::{
    MANY, MASS_NOUNS, PREPOSITIONS, is_adjective, many, noun_phrase, one, plain_verb, split,
};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, Wording, is_plural, singular};

/// Commands that are about many things.
static COLLECTIVE: Lexicon = Lexicon::new("count discover find list prune query scroll search");
/// Verbs that say more about a new thing than `create` does.
static TELLING_CREATES: Lexicon =
    Lexicon::new("add fork generate import invite post register reply send submit trigger upload");

/// A verb and what it acts on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Deed {
    pub verb: String,
    /// As `latest` is in `get_latest_release`.
    pub adjective: Option<String>,
    pub trail: Trail,
    /// The last noun of the trail, in the number that the verb asks for.
    pub object: String,
    /// The rest of a command, as `purpose` is of `setPurpose`.
    pub rest: Vec<String>,
}

impl Deed {
    pub fn of(operation: &Operation, route: &Route, wording: &Wording, effect: Effect) -> Self {
        let Some((last, parents)) = route.steps.split_last() else {
            return Self::default();
        };
        let reading = Reading { operation, route, wording, effect, last };
        let verb = reading.verb();
        let mut rest = reading.rest();
        let mut trail = route.nouns();
        let is_selection = !last.is_identified && is_adjective(&last.spelling) && rest.is_empty();
        let (adjective, object) = match parents.last() {
            Some(parent)
                if is_selection && !parent.is_identified && parent.is_plural()
                    || is_selection
                        && reading.is_list()
                        && !parent.is_identified
                        && parent.noun != "user" =>
            {
                trail.pop();
                let object = if verb == "list" { many(&parent.noun) } else { parent.noun.clone() };
                (Some(last.spelling.clone()), object)
            }
            _ => (
                rest.pop_if(|word| verb == "list" && is_adjective(word)),
                reading.object(&verb, &rest),
            ),
        };
        let manner = route.command.iter().filter(|word| MANY.has(word)).take(1);
        let verb: Vec<&str> = manner.chain([&verb]).map(String::as_str).collect();
        Self { verb: verb.join("_"), adjective, trail, object, rest }
    }

    /// The name that has `nouns`, an end of the trail, with no word said twice running.
    pub fn name(&self, nouns: &[String]) -> String {
        let is_heading = |noun: &&String| *noun == SEARCH && self.trail.first() == Some(noun);
        // `unlock` needs no `lock` after it, so long as something says what is unlocked.
        let is_in_verb = |noun: &&String| {
            self.verb.ends_with(noun.trim_end_matches("ed"))
                && noun.len() > 2
                && self.trail.len() > 1
        };
        let object = nouns
            .last()
            .filter(|noun| !is_heading(noun) && !is_in_verb(noun))
            .map(|_| &self.object);
        let parents = nouns.iter().rev().skip(1).rev().filter(|noun| !is_heading(noun));
        let mut words = split(&self.verb);
        if object.is_some() && self.rest.is_empty() {
            words.extend(preposition(&self.verb, &self.object).map(str::to_owned));
        }
        let start = words.len();
        for part in self.adjective.iter().chain(parents).chain(object).chain(&self.rest) {
            let next = split(part);
            let is_repeat = |length: &usize| {
                let said = words.iter().skip(words.len() - length);
                said.zip(&next).all(|(said, word)| said == word || *said == singular(word))
            };
            let repeated = (1..=next.len().min(words.len() - start)).rfind(is_repeat);
            words.truncate(words.len() - repeated.unwrap_or(0));
            words.extend(next);
        }
        words.join("_")
    }
}

/// A conversation is not what `kick` kicks.
fn preposition(verb: &str, object: &str) -> Option<&'static str> {
    match verb {
        _ if matches!(one(object).as_str(), "user" | "member" | "invitation") => None,
        "invite" => Some("to"),
        "kick" => Some("from"),
        _ => None,
    }
}

struct Reading<'a> {
    operation: &'a Operation,
    route: &'a Route,
    wording: &'a Wording,
    effect: Effect,
    last: &'a Step,
}

impl Reading<'_> {
    fn verb(&self) -> String {
        let stated = self.wording.prose.as_ref().map(|verb| verb.word.as_str());
        match self.route.command.first().map(|command| plain_verb(command)) {
            Some("get") if stated == Some("export") => "export",
            Some(command) => command,
            None if self.effect == Effect::Read => self.reading_verb(),
            None => self.writing_verb(),
        }
        .to_owned()
    }

    fn reading_verb(&self) -> &str {
        let stated = self.wording.prose.as_ref().or(self.wording.id.as_ref());
        let stated =
            stated.filter(|verb| verb.effect == Effect::Read).map(|verb| plain_verb(&verb.word));
        match stated {
            _ if self.operation.endpoint.method == "HEAD" => "check",
            Some("check") if self.operation.response.fields.is_empty() => "check",
            Some(verb @ ("compare" | "download" | "preview" | "render" | "validate")) => verb,
            Some("search") if !self.last.is_identified => "search",
            Some("list")
                if self.is_list() && (self.last.is_plural() || self.stated_items().is_some()) =>
            {
                "list"
            }
            _ if self.last.is_identified || MASS_NOUNS.has(&self.last.spelling) => "get",
            Some("get")
                if self.wording.has_article()
                    && !self.is_list()
                    && !self.operation.response.fields.is_empty() =>
            {
                "get"
            }
            _ if self.last.is_plural()
                || self.is_list()
                    && (is_adjective(&self.last.spelling)
                        || self.last.noun == many(&self.last.noun)) =>
            {
                "list"
            }
            _ => "get",
        }
    }

    fn writing_verb(&self) -> &str {
        let is_delete = self.operation.endpoint.method == "DELETE";
        let suits = |verb: &&Verb| match verb.effect {
            _ if is_delete => {
                verb.effect == Effect::Delete
                    || verb.word.starts_with("un")
                    || verb.word.starts_with("dis")
            }
            Effect::Read => false,
            _ => !matches!(verb.word.as_str(), "put" | "post"),
        };
        let Wording { prose, id, joined, .. } = self.wording;
        let stated = prose.iter().chain(id).find(suits).map(|verb| plain_verb(&verb.word));
        let also = |word| joined.iter().any(|verb| plain_verb(&verb.word) == word);
        let is_new_item = self.makes_an_item();
        let is_named_create = id.as_ref().is_some_and(|id| id.word == "create");
        let is_object = |word: &String| self.last.noun.ends_with(&singular(word));
        let is_telling = |verb| {
            TELLING_CREATES.has(verb)
                && (verb != "send" || self.wording.predicate.iter().take(4).any(is_object))
        };
        match stated {
            Some("create") if also("delete") => "manage",
            Some("create") if also("update") => "create_or_update",
            Some("update") if also("create") => "create_or_update",
            Some("add") if is_new_item && (is_named_create || self.route.steps.len() == 1) => {
                "create"
            }
            Some(verb)
                if !is_new_item
                    || is_telling(verb)
                    || Verb::named(verb).is_some_and(|verb| verb.effect > Effect::Create) =>
            {
                verb
            }
            _ if is_delete => "delete",
            _ if self.effect == Effect::Update => "update",
            _ => "create",
        }
    }

    /// What the command says beyond its verb and the path's nouns.
    fn rest(&self) -> Vec<String> {
        let mut rest: Vec<String> =
            self.route.command.iter().skip(1).filter(|word| !MANY.has(word)).cloned().collect();
        // `UserService/GetUser` names its object twice.
        let is_object = |length: &usize| {
            rest.get(..*length).is_some_and(|run| one(&run.join("_")) == self.last.noun)
        };
        rest.drain(..(1..=rest.len()).find(is_object).unwrap_or(0));
        // `chat.update` updates a message, and only its prose says so.
        let is_uncounted = self.last.noun == many(&self.last.noun) && !self.last.is_plural();
        if let [_, object] = self.wording.predicate.as_slice()
            && is_uncounted
            && self.route.command.len() == 1
            && self.wording.has_article()
            && object.is_ascii()
            && *object != self.last.noun
        {
            rest.push(object.clone());
        }
        rest
    }

    fn object(&self, verb: &str, rest: &[String]) -> String {
        let last = self.last;
        let is_command = !self.route.command.is_empty();
        let has_own_object =
            rest.first().is_some_and(|word| !PREPOSITIONS.has(word) && !is_adjective(word));
        let is_said_of_many = || {
            let said = noun_phrase(&self.wording.predicate);
            self.operation.summary.contains(' ')
                && said.last().is_some_and(|word| is_plural(word) && last.spelling.ends_with(word))
        };
        let is_batch = self.route.command.iter().any(|word| MANY.has(word));
        match verb {
            _ if has_own_object => last.noun.clone(),
            _ if MASS_NOUNS.has(&last.spelling) => last.spelling.clone(),
            "list" if !is_command && !last.is_plural() => {
                self.stated_items().unwrap_or_else(|| last.spelling.clone())
            }
            "list" if !is_command => last.spelling.clone(),
            _ if last.is_identified => last.noun.clone(),
            _ if is_command && COLLECTIVE.has(verb) || is_batch || is_said_of_many() => {
                many(&last.noun)
            }
            _ if is_command || self.effect == Effect::Create || verb == "create" => {
                last.noun.clone()
            }
            _ => last.spelling.clone(),
        }
    }

    /// What `List processes running in a container` lists, where the path only says `top`.
    fn stated_items(&self) -> Option<String> {
        let phrase = noun_phrase(&self.wording.predicate);
        let length = phrase.iter().take(2).position(|word| is_plural(word))? + 1;
        let items = phrase.get(..length)?.join("_");
        (items.is_ascii() && !is_adjective(&self.last.spelling)).then_some(items)
    }

    /// Whether it adds to a collection, if only a refund that cannot be taken back.
    fn makes_an_item(&self) -> bool {
        let adds = self.effect == Effect::Create
            || self.effect == Effect::Delete && self.operation.endpoint.method == "POST";
        adds && self.last.is_plural() && !self.last.is_identified
    }

    fn is_list(&self) -> bool {
        let says_so = self.wording.leading().next().is_some_and(|verb| verb.word == "list");
        self.operation.response.is_list || says_so && !self.last.is_identified
    }
}
