//! The names that an operation's prose gives it, in the API's own words.

use itertools::{Itertools, chain};
use toolfold_runtime::surface::Endpoint;

use super::vocabulary::{
    CLAUSES, FILLER, MANNER, ends_a_phrase, is_adjective, is_surely_verb, noun_phrase, one,
    plain_verb, split,
};
use crate::api::Operation;
use crate::infer::{ARTICLES, Lexicon, Verb, Wording, is_plural, singular, snake};
use crate::text::prose::{head, named_operation, spell_out_choice, unlabelled};

const OPENING_CHARACTERS: usize = 160;
/// Words that add nothing after a noun.
static IDLE: Lexicon =
    Lexicon::new("detail endpoint info information infos objects resource resources");
static OWNING: Lexicon = Lexicon::new("for from in of on to");
/// Words that speak of an answer rather than name its subject.
static WRAPPERS: Lexicon = Lexicon::new(
    "array basic collection detailed details fields info information list listing paginated range set subset",
);

/// A command such as "Remove a user from a channel", without its filler.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Stated {
    pub verb: String,
    /// The words of the object, without any owner: `base branch` for "a PR's base branch".
    pub object: Vec<String>,
    /// The phrase after the object, from its preposition on.
    pub tail: Vec<String>,
}

impl Stated {
    /// The command that opens the summary, or else the description.
    pub fn of(operation: &Operation, wording: &Wording) -> Option<Self> {
        let Operation { summary, description, endpoint, .. } = operation;
        let prose: &str = if summary.is_empty() { description } else { summary };
        // A summary may be the path again, or for a GET a mere title: "Service status".
        let is_prose = wording.heeds_prose && (prose.contains(' ') || !prose.contains('/'));
        let mut words = command_in(prose, wording).filter(|_| is_prose)?;
        let is_title = endpoint.method == "GET" && words.len() > 1 && wording.prose.is_none();
        words.splice(..0, (is_title && nouns(&words) == words).then(|| "get".to_owned()));
        let (first, rest) = words.split_first().filter(|it| is_verb(it.0, it.1, endpoint))?;
        let is_particle = |it: &String| it == "up" || it == "for" && singular(first) == "search";
        let rest = rest.get(usize::from(rest.first().is_some_and(is_particle))..)?;
        let mut phrases = rest.chunk_by(|_, next| !ends_a_phrase(next)).peekable();
        let mut next_if = |test: fn(&str) -> bool| {
            phrases.next_if(|phrase| phrase.first().is_some_and(|it| test(it))).unwrap_or_default()
        };
        let mut object = nouns(next_if(|word| !ends_a_phrase(word)));
        // "Information about a file" is the file, and "all of the admins" are the admins.
        if object.iter().all(|word| WRAPPERS.has(word))
            && let [_, inner @ ..] = next_if(|word| matches!(word, "about" | "of"))
        {
            object = nouns(inner);
        }
        let (joint, after) =
            next_if(|word| !CLAUSES.has(word)).split_at_checked(1).unwrap_or_default();
        let after = if joint == ["if"] { noun_phrase(after) } else { nouns(after) };
        // "… or creates it" has no object to name.
        let may_be_verb =
            joint == ["as"] || joint == ["and"] && after.get(1).is_some_and(|it| it != "it");
        let is_phrase = after.first().is_some_and(|it| may_be_verb || !is_surely_verb(it));
        let tail = if is_phrase { [joint, &after].concat() } else { Vec::new() };
        Some(Self { verb: plain_verb(&singular(first)).to_owned(), object, tail })
    }

    /// Without its tail, with it, and with the "members of a team" as the team members.
    pub fn names(&self) -> Vec<String> {
        let (verb, object, tail) = (&self.verb, self.object.join("_"), self.tail.join("_"));
        let (joint, owner) = tail.split_once('_').unwrap_or_default();
        let needs_tail = matches!(joint, "and" | "as" | "of" | "or");
        let is_owned = OWNING.has(joint) && !object.is_empty();
        let short = (!needs_tail).then(|| format!("{verb}_{object}"));
        let owned = is_owned.then(|| format!("{verb}_{}_{object}", one(owner)));
        chain!(short, [format!("{verb}_{object}_{tail}")], owned).collect()
    }
}

/// The words of the first clause of `text`, from its verb on.
fn command_in(text: &str, wording: &Wording) -> Option<Vec<String>> {
    let text = unlabelled(head(text.trim_start_matches("<p>"), OPENING_CHARACTERS));
    let text = spell_out_choice(named_operation(text).unwrap_or(text)).replace("s' ", "'s ");
    let clause = text.split(['.', ',', ';', ':', '(', '<', '\n']).next().filter(|it| it.is_ascii());
    // No name could do without a negation.
    let mut words =
        split(&snake(clause.filter(|it| !it.contains(" not "))?).replace("one_or_more_", ""));
    let is_lead = |(word, next): (&String, &String)| {
        let is_verb = wording.prose.as_ref().is_some_and(|verb| singular(word) == verb.word);
        is_verb && wording.predicate.first() == Some(next) && !ends_a_phrase(next)
    };
    let start = match &*singular(words.first()?) {
        // "Causes a user to like a post" likes it, and "To send funds, …" tells a purpose.
        "allow" | "cause" => words.iter().position(|it| it == "to").map(|at| at + 1),
        "to" => None,
        _ => words.iter().tuple_windows().position(is_lead),
    };
    Some(words.split_off(start.unwrap_or(0)))
}

/// A word that no list has is a verb if an article follows it, or if a write's path has it.
fn is_verb(word: &str, rest: &[String], Endpoint { method, path }: &Endpoint) -> bool {
    let has_article = rest.first().is_some_and(|it| ARTICLES.has(it) || it == "to");
    let ends = path.split('/').skip(2).filter(|it| !it.is_empty() && !it.contains('{')).tail(2);
    let is_in_path = ends.map(snake).any(|it| it.split('_').next() == Some(word));
    let is_commanded = method != "GET" && is_in_path && !is_plural(word);
    let is_other =
        FILLER.has(word) || MANNER.has(word) || is_adjective(word) || ends_a_phrase(word);
    Verb::in_prose(word).is_some() || !is_other && (has_article || is_commanded)
}

/// The nouns of a phrase, without their owner and without what follows to qualify them.
fn nouns(phrase: &[String]) -> Vec<String> {
    let owned = phrase.rsplit(|word| word == "s").find(|part| !part.is_empty());
    let mut nouns = noun_phrase(owned.unwrap_or_default());
    nouns.truncate(nouns.iter().position(|word| is_plural(word)).map_or(nouns.len(), |at| at + 1));
    let qualifies = |word: &str| is_adjective(word) || word.len() > 8 && word.ends_with("ly");
    let has_other_noun = nouns.len() > 1;
    nouns.pop_if(|it| has_other_noun && (qualifies(it) || IDLE.has(it)));
    nouns
}
