//! The names that an operation's summary and identifier give it, in the API's own words.

use itertools::{Itertools, chain};
use toolfold_runtime::surface::{Effect, Endpoint};

use super::vocabulary::{
    CLAUSES, FILLER, MANNER, ends_a_phrase, is_adjective, is_surely_verb, noun_phrase, plain_verb,
    split,
};
use crate::api::Operation;
use crate::infer::{Lexicon, Verb, Wording, is_plural, singular, snake, words};
use crate::text::prose::{head, named_operation, spell_out_choice, unlabelled};

/// A longer phrase is a sentence, and no name.
const MAX_WORDS: usize = 5;
const OPENING_CHARACTERS: usize = 160;
/// Words that add nothing after a noun.
static IDLE: Lexicon = Lexicon::new("detail endpoint info information infos objects resource");
/// Words that speak of an answer rather than name its subject.
static WRAPPERS: Lexicon =
    Lexicon::new("array basic collection detailed details fields info information list paginated");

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
    /// The command that opens the summary, or else the description, or else the identifier.
    pub fn of(operation: &Operation, wording: &Wording) -> Option<Self> {
        let Operation { summary, description, id, .. } = operation;
        // A summary may be the path again.
        let prose: &str = if summary.is_empty() { description } else { summary };
        let prose = Some(prose).filter(|it| it.contains(' ') || !it.contains('/'));
        let prose = prose.filter(|_| wording.heeds_prose);
        // The summary of a GET may be a mere title: "Service status".
        let said = words(summary);
        let is_title = (2..MAX_WORDS).contains(&said.len()) && nouns(&said) == said;
        let is_get = operation.endpoint.method == "GET";
        let title = prose.filter(|_| is_get && is_title).map(|it| format!("Get {it}"));
        chain!(prose, id.as_deref(), title.as_deref())
            .find_map(|text| Self::parse(text, operation, wording))
    }

    fn parse(text: &str, operation: &Operation, wording: &Wording) -> Option<Self> {
        let words = command_in(text, wording)?;
        let (first, rest) = words.split_first()?;
        let is_particle = |it: &String| it == "up" || it == "for" && singular(first) == "search";
        let rest = rest.get(usize::from(rest.first().is_some_and(is_particle))..)?;
        // An identifier made from the method and the path says nothing of its own.
        let is_method = first.eq_ignore_ascii_case(&operation.endpoint.method);
        if is_method && !text.contains(' ') || !is_verb(first, rest, operation) {
            return None;
        }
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
        // "… or creates it" has no object to name, and "runs for a run" is a slip.
        let may_be_verb =
            joint == ["as"] || joint == ["and"] && after.get(1).is_some_and(|it| it != "it");
        let is_phrase = after.first().is_some_and(|it| may_be_verb || !is_surely_verb(it))
            && !rest.iter().any(|it| it == "not")
            && after.last().map(|it| singular(it)) != object.last().map(|it| singular(it));
        let tail = if is_phrase { [joint, &after].concat() } else { Vec::new() };
        Some(Self { verb: plain_verb(&singular(first)).to_owned(), object, tail })
    }

    /// Its names with `verb` as the verb, the shorter first.
    pub fn names(&self, verb: &str) -> Vec<String> {
        let short = [&[verb.to_owned()], &self.object[..]].concat();
        let long = [&short[..], &self.tail].concat();
        let needs_tail =
            self.tail.first().is_some_and(|it| matches!(&**it, "and" | "as" | "of" | "or"));
        let short = Some(short).filter(|_| !self.object.is_empty() && !needs_tail);
        let names = short.into_iter().chain(Some(long).filter(|_| !self.tail.is_empty()));
        let changes = |verb: Verb| verb.effect != Effect::Read && !verb.is_also_noun();
        let can_end =
            |it: &String| it.len() > 1 && it != "is" && !Verb::in_prose(it).is_some_and(changes);
        let most = MAX_WORDS + usize::from(self.tail.get(1).is_some_and(|it| is_surely_verb(it)));
        let is_name = |it: &Vec<String>| it.len() <= most && it.last().is_some_and(can_end);
        names.filter(is_name).map(|words| words.join("_")).collect()
    }
}

/// The words of the first clause of `text`, from its verb on.
fn command_in(text: &str, wording: &Wording) -> Option<Vec<String>> {
    let text = unlabelled(head(text.trim_start_matches("<p>"), OPENING_CHARACTERS));
    let text = spell_out_choice(named_operation(text).unwrap_or(text)).replace("s' ", "'s ");
    let clause = text.split(['.', ',', ';', ':', '(', '<', '\n']).next().filter(|it| it.is_ascii());
    let mut words = split(&snake(clause?).replace("one_or_more_", ""));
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

/// A word that no list has is a verb if an article follows it, or if a write's path or id has it.
fn is_verb(word: &str, rest: &[String], operation: &Operation) -> bool {
    let Operation { endpoint: Endpoint { method, path }, id, summary, .. } = operation;
    let has_article = match rest {
        [to, next, ..] if to == "to" => Verb::named(next).is_none(),
        _ => rest.first().is_some_and(|it| matches!(&**it, "a" | "an" | "the")),
    };
    let ends = path.split('/').skip(2).filter(|it| !it.is_empty() && !it.contains('{')).tail(2);
    let is_in_path = ends.map(snake).any(|it| it.split('_').next() == Some(word));
    let is_subject = is_plural(word) || rest.first().is_some_and(|it| is_surely_verb(it));
    let opens_id = summary.contains(' ') && id.iter().any(|id| id.starts_with(word));
    let is_commanded = method != "GET" && (is_in_path || opens_id && !path.contains(word));
    let is_other =
        FILLER.has(word) || MANNER.has(word) || is_adjective(word) || word.ends_with("ing");
    Verb::in_prose(word).is_some() || !is_other && (has_article || is_commanded && !is_subject)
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
