//! The words that an action's name is made of.

use toolfold_runtime::surface::Effect;

use super::command::SEARCH;
use super::resources::Trail;
use super::route::{Route, Step};
use super::stated::Stated;
use super::vocabulary::{
    MANY, MASS_NOUNS, PREPOSITIONS, abbreviated, is_adjective, many, noun_phrase, one, plain_verb,
    split,
};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, Wording, is_plural, singular, snake, words};

/// Commands that are about many things.
static COLLECTIVE: Lexicon = Lexicon::new("count discover find list prune query scroll search");
/// Verbs whose adjective is the state that they bring about, and picks nothing out.
static MAKING_SO: Lexicon = Lexicon::new("make mark set");
/// Verbs that say more about a new thing than `create` does.
static TELLING_CREATES: Lexicon =
    Lexicon::new("add fork generate import invite post register reply send submit trigger upload");

/// A verb and what it acts on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Phrase {
    pub verb: String,
    /// As `latest` is in `get_latest_release`.
    pub adjective: Option<String>,
    pub trail: Trail,
    /// The last noun of the trail, in the number that the verb asks for. Empty if the verb says it.
    pub object: String,
    /// The rest of a command, as `purpose` is of `setPurpose`.
    pub rest: Vec<String>,
}

impl Phrase {
    pub fn of(operation: &Operation, route: &Route, wording: &Wording, effect: Effect) -> Self {
        let Some((last, parents)) = route.steps.split_last() else {
            return Self::default();
        };
        let said = Stated::of(operation).and_then(|mut stated| stated.object.pop());
        let said = said.filter(|word| last.noun.ends_with(&singular(word)));
        let said_many = said.filter(|_| operation.summary.contains(' ')).map(|it| is_plural(&it));
        let clues = Clues { operation, route, wording, effect, last, said_many };
        let verb = clues.verb();
        let mut rest = clues.rest();
        let is_of_all = effect > Effect::Create && route.has_items && !last.is_identified;
        let id = operation.id.as_deref().filter(|_| is_of_all).map(words).unwrap_or_default();
        let batch = route.command.iter().chain(&id).find(|word| MANY.has(word)).cloned();
        let manner = batch.or_else(|| rest.pop_if(|word| word == "force"));
        let mut trail = route.nouns();
        let (adjective, object) = match parents.last() {
            Some(parent) if rest.is_empty() && clues.selects_from(parent) => {
                trail.pop();
                let is_many = verb == "list" && !is_adjective(&parent.noun);
                let object = if is_many { many(&parent.noun) } else { parent.noun.clone() };
                (Some(last.spelling.clone()), object)
            }
            _ if route.is_nameless => (None, String::new()),
            _ if rest == ["all"] => (rest.pop(), many(&last.noun)),
            _ => {
                let may_select = verb == "list" || rest.len() == 1 && !MAKING_SO.has(&verb);
                let adjective = rest.pop_if(|word| may_select && is_adjective(word));
                (adjective, clues.without_echo(&verb, clues.object(&verb, &rest)))
            }
        };
        let verb = manner.map(|manner| format!("{manner}_{verb}")).unwrap_or(verb);
        Self { verb, adjective, trail, object, rest }
    }

    /// The name that has `nouns`, an end of the trail, with no word said twice running.
    pub fn name(&self, nouns: &[String]) -> String {
        let is_heading = |noun: &&String| *noun == SEARCH && self.trail.first() == Some(noun);
        let object = nouns.last().filter(|noun| !is_heading(noun)).map(|_| &self.object);
        let mut parents: Vec<_> =
            nouns.iter().rev().skip(1).rev().filter(|noun| !is_heading(noun)).collect();
        // An `admin_user` would be an administrator.
        let is_for_admins = parents.len() + 1 == self.trail.len()
            && parents.first().is_some_and(|root| *root == "admin");
        parents.drain(..usize::from(is_for_admins));
        // The `git_hooks` of a `hook`.
        parents.pop_if(|parent| {
            self.trail.len() > 2 && one(&self.object).ends_with(&format!("_{}", one(parent)))
        });
        let mut words = split(&self.verb);
        let start = words.len();
        for part in self.adjective.iter().chain(parents).chain(object).chain(&self.rest) {
            let next = split(part);
            let is_repeat = |length: &usize| {
                let said = words.iter().skip(words.len() - length);
                said.zip(&next).all(|(said, word)| singular(said) == singular(word))
            };
            let repeated = (1..=next.len().min(words.len() - start)).rfind(is_repeat);
            words.truncate(words.len() - repeated.unwrap_or(0));
            words.extend(next);
        }
        if let Some(at) = words.iter().rposition(|word| *word == self.verb).filter(|at| *at > 0)
            && matches!(&*self.verb, "download" | "search")
        {
            words.remove(at);
        }
        if let [verb, noun, _, ..] = words.as_mut_slice()
            && (verb == "list" && noun == "list")
        {
            "get".clone_into(verb);
        }
        words.join("_") + if is_for_admins { "_as_admin" } else { "" }
    }
}

/// Whether it is only there for browsers to ask what they may send.
pub(super) fn is_preflight(operation: &Operation) -> bool {
    operation.endpoint.method == "OPTIONS" && operation.response.fields.is_empty()
}

fn undoes(verb: &str) -> bool {
    ["un", "dis"].iter().any(|prefix| verb.starts_with(prefix))
        || Verb::named(verb)
            .is_some_and(|verb| verb.effect == Effect::Delete || verb.word == "stop")
}

/// Whether `noun` only names the act of `verb`: the `lock` of `unlock`, a `dismissal`, `starred`.
fn echoes(verb: &str, noun: &str) -> bool {
    let verb = verb.strip_prefix("un").unwrap_or(verb);
    let stem = verb.trim_end_matches('e');
    let is_derived = |ending| matches!(ending, "al" | "ation" | "ed" | "ing" | "ion" | "red");
    noun == verb || verb.len() > 3 && noun.strip_prefix(stem).is_some_and(is_derived)
}

struct Clues<'a> {
    operation: &'a Operation,
    route: &'a Route,
    wording: &'a Wording,
    effect: Effect,
    last: &'a Step,
    /// Whether the summary has the last noun in the plural, if it has it as its object.
    said_many: Option<bool>,
}

impl Clues<'_> {
    fn verb(&self) -> String {
        let stated = self.wording.prose.as_ref().map(|verb| verb.word.as_str());
        match self.route.command.iter().find(|word| !MANY.has(word)) {
            _ if is_preflight(self.operation) => "preflight",
            // `DELETE …/approve` takes an approval back.
            Some(command) if self.operation.endpoint.method == "DELETE" && !undoes(command) => {
                let said = Stated::of(self.operation).map(|it| it.verb).filter(|it| undoes(it));
                return said.unwrap_or_else(|| format!("undo_{command}"));
            }
            // A write that is called `return` gets nothing.
            Some(command) if plain_verb(command) == "get" && self.effect != Effect::Read => command,
            Some(command) if plain_verb(command) == "get" && stated == Some("export") => "export",
            Some(command) => plain_verb(command),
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
            Some("check") if self.is_posted() || self.operation.response.fields.is_empty() => {
                "check"
            }
            Some(verb @ ("compare" | "download" | "preview" | "render" | "validate")) => verb,
            Some("search") if !self.last.is_identified => "search",
            // The parameter of `/flags/{project}` picks no flag.
            _ if self.last.is_identified => {
                let is_many = self.said_many == Some(true) && !MASS_NOUNS.has(&self.last.spelling);
                if is_many && self.last.is_plural() { "list" } else { "get" }
            }
            Some("list")
                if self.is_list() && (self.last.is_plural() || self.stated_items().is_some()) =>
            {
                "list"
            }
            _ if MASS_NOUNS.has(&self.last.spelling) => "get",
            _ if self.route.has_items && self.said_many == Some(true) => "list",
            _ if self.route.has_items && (self.is_list() || self.last.is_foreign) => "list",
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
        let Wording { prose, id, joined, .. } = self.wording;
        let id_updates =
            self.last.is_identified && id.as_ref().is_some_and(|id| id.word == "update");
        let suits = |verb: &&Verb| match verb.effect {
            _ if is_delete => undoes(&verb.word),
            Effect::Read => false,
            Effect::Create
                if self.effect == Effect::Update
                    && id_updates
                    && !joined.iter().any(|it| it.word == "update") =>
            {
                false
            }
            _ => !matches!(verb.word.as_str(), "put" | "post"),
        };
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
            _ if self.is_posted() && self.route.has_items && !self.last.is_identified => "create",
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
        let is_batch = self.route.command.iter().any(|word| MANY.has(word));
        match verb {
            _ if has_own_object => last.noun.clone(),
            _ if MASS_NOUNS.has(&last.spelling) && !self.is_one_of_many() => last.spelling.clone(),
            "list" if self.said_many == Some(true) && self.route.has_items && !last.is_foreign => {
                many(&last.noun)
            }
            "list" if !is_command && !last.is_plural() => {
                self.listed().unwrap_or_else(|| last.spelling.clone())
            }
            "list" if !is_command => last.spelling.clone(),
            _ if last.is_identified => last.noun.clone(),
            _ if self.said_many == Some(false) && self.effect != Effect::Read && !is_batch => {
                last.noun.clone()
            }
            _ if !is_command && self.is_posted() && self.wording.speaks_of_one() => {
                last.noun.clone()
            }
            _ if is_command && COLLECTIVE.has(verb) || is_batch || self.said_many == Some(true) => {
                many(&last.noun)
            }
            _ if is_command || self.effect == Effect::Create || verb == "create" => {
                last.noun.clone()
            }
            _ => last.spelling.clone(),
        }
    }

    /// `object` without a word that only repeats `verb`.
    fn without_echo(&self, verb: &str, object: String) -> String {
        if !self.route.command.is_empty() || verb == "list" {
            return object;
        }
        if object.replace('_', "") == verb && self.route.steps.len() > 1 {
            return self.stated_target().unwrap_or_default();
        }
        let mut words = split(&object);
        let may_go = words.len() > 1 || self.route.steps.len() > 1;
        if words.pop_if(|word| may_go && echoes(verb, &singular(word))).is_some() {
            return if words.is_empty() {
                self.stated_target().unwrap_or_default()
            } else {
                words.join("_")
            };
        }
        match words.as_slice() {
            [first, second] if first == verb && !PREPOSITIONS.has(second) && !is_plural(second) => {
                second.clone()
            }
            _ => object,
        }
    }

    /// Whom `PUT /orgs/{org}/blocks/{name}` blocks, unless the path has said so already.
    fn stated_target(&self) -> Option<String> {
        let mut phrase = Stated::of(self.operation)?.object;
        let is_word = phrase.len() == 1;
        phrase.pop().filter(|word| is_word && !self.parents_say(&singular(word)))
    }

    /// Whether the path ends in an adjective that picks some of `parent`, as `latest` does.
    fn selects_from(&self, parent: &Step) -> bool {
        let is_actor = matches!(parent.noun.as_str(), "admin" | "user");
        is_adjective(&self.last.spelling)
            && !self.last.is_identified
            && !parent.is_identified
            && (parent.is_plural() || self.is_list() && !is_actor)
    }

    /// What `List processes running in a container` lists, where the path only says `top`.
    fn stated_items(&self) -> Option<String> {
        let phrase = noun_phrase(&self.wording.predicate);
        let length = phrase.iter().take(2).position(|word| is_plural(word))? + 1;
        let items = phrase.get(..length)?.join("_");
        (items.is_ascii() && !items.ends_with("objects") && !is_adjective(&self.last.spelling))
            .then_some(items)
    }

    /// The stated items, without what the path has said before its last step.
    fn listed(&self) -> Option<String> {
        let items = self.stated_items()?;
        let mut words = split(&items);
        // `dependencies/blocked_by` and `dependencies/blocking` both list dependencies.
        if self.parents_say(&one(&items)) {
            return None;
        }
        if words.first().is_some_and(|first| self.parents_say(first)) {
            words.remove(0);
        }
        Some(words.join("_"))
    }

    fn parents_say(&self, noun: &str) -> bool {
        let noun = abbreviated(noun.to_owned());
        self.route.steps.iter().rev().skip(1).any(|step| step.noun == noun)
    }

    /// Whether it adds to a collection, if only a refund that cannot be taken back.
    fn makes_an_item(&self) -> bool {
        let adds =
            self.effect == Effect::Create || self.effect == Effect::Delete && self.is_posted();
        adds && self.last.is_plural() && !self.last.is_identified
    }

    /// Whether an id or the summary picks one of what is mostly a mass: `/settings/{settingId}`.
    fn is_one_of_many(&self) -> bool {
        let id = format!("{}_id", self.last.noun);
        self.said_many == Some(false)
            || self.last.is_identified && snake(&self.operation.endpoint.path).ends_with(&id)
    }

    fn is_posted(&self) -> bool {
        self.operation.endpoint.method == "POST"
    }

    fn is_list(&self) -> bool {
        let id = self.wording.id.iter().filter(|_| self.last.is_plural());
        let says_so = self.wording.leading().take(1).chain(id).any(|verb| verb.word == "list");
        self.operation.response.is_list || says_so && !self.last.is_identified
    }
}
