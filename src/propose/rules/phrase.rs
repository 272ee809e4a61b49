//! The words that an operation's path names it by.

use toolfold_runtime::surface::Effect;

use super::clues::Clues;
use super::command::{ROOT, SEARCH};
use super::resources::Trail;
use super::route::{Route, Step};
use super::vocabulary::{
    MANNER, MASS_NOUNS, PREPOSITIONS, is_adjective, last_word, many, one, plain_verb, split,
};
use crate::infer::{Lexicon, Verb, snake};

/// Commands that are about many things.
static COLLECTIVE: Lexicon =
    Lexicon::new("batch bulk count discover find list prune query scroll search");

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
    pub fn of(clues: &Clues<'_>, route: &Route) -> Self {
        let Some((last, parents)) = route.steps.split_last() else { return Self::default() };
        let (manner, command): (Vec<_>, Vec<_>) =
            route.command.iter().cloned().partition(|word| MANNER.has(word));
        let verb = match command.first() {
            _ if clues.is_preflight() => "preflight".to_owned(),
            Some(command) => commanded_verb(clues, command),
            None if clues.is_read() => reading_verb(clues, route, last).into(),
            None => writing_verb(clues, route, last).into(),
        };
        let mut rest = command.get(1..).unwrap_or_default().to_vec();
        // `UserService/GetUser` names its object twice.
        let is_object = |run: &[String]| one(&run.join("_")) == last.noun;
        rest.drain(..(1..=rest.len()).find(|&n| rest.get(..n).is_some_and(is_object)).unwrap_or(0));
        let is_bare_command = !command.is_empty() && !clues.operation.endpoint.path.contains(ROOT);
        let mut trail = route.nouns();
        let (adjective, object) = match parents.last() {
            Some(parent) if rest.is_empty() && selects_from(clues, last, parent, &verb) => {
                trail.pop();
                let is_many = COLLECTIVE.has(&verb) || last.noun == "all";
                let object = if is_many { many(&parent.noun) } else { parent.noun.clone() };
                (Some(last.spelling.clone()), object)
            }
            _ if trail == [ROOT] && is_bare_command => (None, String::new()),
            _ if rest == ["all"] => (rest.pop(), many(&last.noun)),
            _ if rest.first().is_some_and(|it| !PREPOSITIONS.has(it)) => (None, last.noun.clone()),
            _ => (None, object(clues, route, last, &verb)),
        };
        Self { verb: [manner, vec![verb]].concat().join("_"), adjective, trail, object, rest }
    }

    /// The name that has `nouns`, an end of the trail, with no noun said twice.
    pub fn name(&self, nouns: &[String]) -> String {
        let root = self.trail.first().filter(|_| nouns.len() == self.trail.len());
        // An `admin_user` would be an administrator.
        let (nouns, ending) = match (root.map(String::as_str), nouns) {
            (Some(SEARCH), [_, rest @ ..]) => (rest, ""),
            (Some("admin"), [_, rest @ ..]) if !rest.is_empty() => (rest, "_as_admin"),
            _ => (nouns, ""),
        };
        let nouns = nouns.split_last().map(|(_, parents)| parents.iter().chain([&self.object]));
        let rest = self.rest.join("_");
        let parts = self.adjective.iter().chain(nouns.into_iter().flatten()).chain([&rest]);
        let parts = parts.filter(|it| **it != self.verb || *it == "list").map(|it| split(it));
        let (parts, mut words) = (Vec::from_iter(parts), Vec::<String>::new());
        let are_same = |a: &[String], b: &[String]| a.iter().zip(b).all(|(a, b)| one(a) == one(b));
        for (at, next) in parts.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            // The `digital_products` of a product need not say whose they are.
            let mut later = parts.iter().skip(at + 1).flat_map(|it| it.windows(next.len()));
            if later.any(|run| are_same(run, next)) {
                continue;
            }
            let is_repeat = |length: &usize| are_same(words.split_at(words.len() - length).1, next);
            let repeated = (1..=next.len().min(words.len())).rfind(is_repeat);
            words.truncate(words.len() - repeated.unwrap_or(0));
            words.extend_from_slice(next);
        }
        let would_stutter = self.verb == "list" && words.first() == Some(&self.verb);
        words.insert(0, if would_stutter { "get" } else { &self.verb }.to_owned());
        words.join("_") + ending
    }
}

fn commanded_verb(clues: &Clues<'_>, command: &str) -> String {
    // `DELETE …/approve` takes an approval back.
    if clues.method() == "DELETE" && !undoes(command) {
        let said = clues.stated.as_ref().map(|it| it.verb.clone()).filter(|it| undoes(it));
        return said.unwrap_or_else(|| format!("undo_{command}"));
    }
    match (plain_verb(command), &clues.stated) {
        // A write that is called `return` gets nothing.
        ("get", _) if !clues.is_read() => command.to_owned(),
        ("get", Some(stated)) if stated.verb == "export" => stated.verb.clone(),
        // "Add to a crate" adds no crate.
        ("add", Some(it)) if it.object.is_empty() && it.tail.iter().any(|it| it == "to") => {
            "add_to".to_owned()
        }
        (plain, _) => plain.to_owned(),
    }
}

fn reading_verb<'c>(clues: &'c Clues<'_>, route: &Route, last: &Step) -> &'c str {
    let (wording, response) = (&clues.wording, &clues.operation.response);
    let stated = wording.prose.as_ref().or(wording.id.as_ref()).map_or("", |verb| &verb.word);
    let says_many = stated == "list" || clues.states_many();
    let is_one = wording.has_article() && !says_many && !response.fields.is_empty();
    let lists = match (last.is_identified, clues.is_list()) {
        _ if route.is_own && route.steps.len() == 1 => clues.states_many(),
        _ if MASS_NOUNS.has(&last.spelling) => stated == "list" && !last.is_identified,
        (true, _) if route.view.is_some() => clues.number_of(&last.noun) == Some(true),
        (true, is_list) if has_id(clues, last) || !is_list && !response.fields.is_empty() => false,
        // The parameter of `/flags/{project}` picks no flag.
        (true, _) => last.is_plural() && clues.number_of(&last.noun) == Some(true),
        (_, true) => last.is_plural() || route.has_items || says_many || is_adjective(&last.noun),
        _ if route.has_items && (last.is_plural() || !wording.has_article() || says_many) => true,
        _ => last.is_plural() && !is_one || last.noun == "all",
    };
    match stated {
        _ if clues.method() == "HEAD" => "check",
        "check" if clues.method() == "POST" || response.fields.is_empty() => stated,
        "search" if !last.is_identified => stated,
        _ if lists => "list",
        _ => "get",
    }
}

fn writing_verb<'c>(clues: &'c Clues<'_>, route: &Route, last: &Step) -> &'c str {
    let (wording, effect) = (&clues.wording, clues.effect);
    let suits = |verb: &&Verb| match clues.method() {
        "DELETE" => undoes(&verb.word),
        _ => verb.effect != Effect::Read && !matches!(&*verb.word, "put" | "post"),
    };
    let updates_one = last.is_identified && effect == Effect::Update;
    let plain_update = wording.id.iter().filter(|id| id.word == "update" && updates_one);
    let stated = plain_update.chain(&wording.prose).chain(&wording.id).find(suits);
    let mut others = wording.joined.iter().filter(|it| stated != Some(it));
    let has_other_write = others.any(|it| matches!(plain_verb(&it.word), "create" | "update"));
    let is_posted = clues.method() == "POST" && route.has_items;
    let is_new = !last.is_identified && (is_posted || effect == Effect::Create && last.is_plural());
    let is_named_create = wording.id.as_ref().is_some_and(|id| id.word == "create");
    let does_more = stated.is_some_and(|it| it.effect > Effect::Create);
    match stated.map(|verb| plain_verb(&verb.word)) {
        Some("create") if wording.joined.iter().any(|it| it.effect == Effect::Delete) => "manage",
        Some("create" | "update") if has_other_write => "create_or_update",
        Some("add") if is_new && (is_named_create || route.steps.len() == 1) => "create",
        Some(verb) if !is_new || does_more || verb == "add" => verb,
        _ if clues.method() == "DELETE" => "delete",
        _ if effect == Effect::Update && !is_new => "update",
        _ => "create",
    }
}

/// The noun of `last`, in the number that `verb` asks for.
fn object(clues: &Clues<'_>, route: &Route, last: &Step, verb: &str) -> String {
    let (said_many, is_command) = (clues.number_of(&last.noun), !route.command.is_empty());
    let is_mass =
        MASS_NOUNS.has(&last.spelling) && said_many != Some(false) && !has_id(clues, last);
    let is_many = match said_many {
        _ if verb == "list" => true,
        _ if last.is_identified => false,
        _ if route.command.iter().any(|it| COLLECTIVE.has(it)) => true,
        _ if !is_command && clues.wording.speaks_of_one() && clues.method() == "POST" => false,
        Some(is_many) => is_many,
        None if is_command => false,
        None => clues.effect != Effect::Create && verb != "create" && last.is_plural(),
    };
    let is_counted = last.is_plural()
        || route.has_items && !is_adjective(last_word(&last.noun))
        || is_command
        || clues.wording.predicate.contains(&many(&last.noun))
        || said_many == Some(true);
    match is_many {
        _ if is_mass || last.is_foreign => last.spelling.clone(),
        true if is_counted => many(&last.noun),
        _ => last.noun.clone(),
    }
}

fn has_id(clues: &Clues<'_>, last: &Step) -> bool {
    snake(&clues.operation.endpoint.path).ends_with(&format!("{}_id", last.noun))
}

/// Whether `last` is an adjective that picks some of `parent`, as `latest` does.
fn selects_from(clues: &Clues<'_>, last: &Step, parent: &Step, verb: &str) -> bool {
    let is_actor = matches!(parent.noun.as_str(), "admin" | "user");
    is_adjective(&last.spelling)
        && !last.is_identified
        && !parent.is_identified
        && (parent.is_plural()
            || (clues.is_list() || COLLECTIVE.has(verb) || verb == "create") && !is_actor)
}

pub(super) fn undoes(verb: &str) -> bool {
    let effect = Verb::named(verb).map_or(Effect::Update, |verb| verb.effect);
    let is_undoing = ["un", "dis", "stop"].iter().any(|start| verb.starts_with(start));
    effect == Effect::Delete || effect == Effect::Update && is_undoing
}
