//! An operation's effect: the method is the first clue, and the wording the second.

use itertools::Itertools;
use toolfold_runtime::surface::{Effect, Endpoint};

use super::wording::{ARTICLES, Wording};
use super::{Lexicon, Segment, Verb, is_plural, plural, segments, singular, words};
use crate::api::{Input, Operation};
use crate::text::prose::head;

/// Things whose creation cannot be undone.
static IRREVERSIBLE: Lexicon = Lexicon::new("cancellation eviction refund reversal transfer");
/// Things that come into being by being asked for.
static ISSUED: Lexicon = Lexicon::new("credential lease lock session ticket token");
/// Collections that are posted to in order to act on something else.
static COMMANDS: Lexicon = Lexicon::new("action operation transition");
/// What a GET may do without changing anything, though a POST of that name would.
static HARMLESS_IN_A_GET: Lexicon =
    Lexicon::new("connect convert export link ping pull record report test translate");
/// Verbs that fetch or change, as their object decides: "Generate a report", "Generate a key".
static EITHER_IN_A_GET: Lexicon = Lexicon::new("archive build generate request resolve");
/// Nouns that make one thing with a verb before them: "Sync status", "Change log".
static ANSWERS: Lexicon = Lexicon::new(
    "address count detail fee history id info information link list log metric note option progress rate \
     report result setting stat state statistic status summary type url",
);
/// Verbs that describe the things after them: "Open issues".
static ADJECTIVES: Lexicon = Lexicon::new("complete duplicate empty new open");
/// Verbs that are also nouns, but that name no page or report.
static SWITCHES: Lexicon = Lexicon::new("login pay set start stop sync trigger");
/// Verbs that only add, when posted to a collection.
static ASSOCIATING: Lexicon = Lexicon::new("assign associate attach grant link");
/// Reading verbs whose result an API may well keep.
static PRODUCING: Lexicon = Lexicon::new("calculate compute estimate render");
/// Words by which a description owns up to a change.
static ADMISSIONS: Lexicon =
    Lexicon::new("activate activates consumes creates deletes marks removes saves");
const WARNINGS: [&str; 2] = ["is irreversible", "cannot be undone"];

/// How much of a description is searched for admissions.
const SEARCHED_CHARACTERS: usize = 600;

/// An effect, and why a person should confirm it.
type Verdict = (Effect, Option<String>);

/// Infers an operation's effect. In doubt, it is not a read.
pub(crate) fn effect(operation: &Operation) -> Effect {
    verdict(operation, &Wording::of(operation)).0
}

pub(crate) fn verdict(operation: &Operation, wording: &Wording) -> Verdict {
    let Endpoint { method, path } = &operation.endpoint;
    let mut parts = segments(path);
    parts.pop_if(|last| matches!(last, Segment::Literal("json" | "xml")));
    let noun = parts.last().and_then(|last| words(last.literal()?).pop());
    let has_parameter = parts.iter().any(|part| part.literal().is_none());
    let opening = head(&operation.description, SEARCHED_CHARACTERS);
    let clues = Clues { operation, method, template: path, opening, wording, noun, has_parameter };
    match clues.method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" | "TRACE" => clues.of_safe_method(),
        "DELETE" => (Effect::Delete, None),
        "PUT" | "PATCH" => clues.of_overwrite(),
        _ if clues.may_be_told_to_delete() => {
            (Effect::Delete, Some("filed as a delete, since one of its commands is".into()))
        }
        _ => clues.of_post(),
    }
}

/// Whether its prose has "marks it as read" or the like, and does not deny it.
pub(crate) fn marks_as_read(Operation { summary, description, .. }: &Operation) -> bool {
    static DENIALS: Lexicon = Lexicon::new("never no nor not only t without");
    let prose = [summary, head(description, SEARCHED_CHARACTERS)];
    let sentences = prose.into_iter().flat_map(|it| it.split('.'));
    sentences.filter(|it| it.contains(" as ")).map(words).any(|said| {
        let has = |phrase: &str| said.join(" ").contains(phrase);
        ["marking ", "marks ", "will be marked ", "will mark "].into_iter().any(has)
            && said.iter().tuple_windows().any(|(a, b)| a == "as" && (b == "read" || b == "seen"))
            && !DENIALS.has_any(&said)
    })
}

/// `effect` for what `word` would make a read, and why.
fn no_read(effect: Effect, word: &str, why: &str) -> Verdict {
    (effect, Some(format!("`{word}` suggests a read, but {why}")))
}

fn has_word(text: &str, word: &str) -> bool {
    words(text).iter().any(|it| singular(it) == singular(word))
}

struct Clues<'a> {
    operation: &'a Operation,
    method: &'a str,
    template: &'a str,
    /// The start of the description.
    opening: &'a str,
    wording: &'a Wording,
    /// The path's last word, unless it ends in a parameter.
    noun: Option<String>,
    has_parameter: bool,
}

impl Clues<'_> {
    fn of_safe_method(&self) -> Verdict {
        let Some(verb) = self.change_in_a_safe_method() else {
            let marks = marks_as_read(self.operation);
            let doubt = marks.then(|| "it says that it marks what it returns as read".into());
            return (if marks { Effect::Update } else { Effect::Read }, doubt);
        };
        let (method, word) = (self.method, &verb.word);
        (verb.effect, Some(format!("a {method}, but `{word}` suggests that it changes something")))
    }

    /// The verb by which a GET says that it changes something. Doubt counts toward a change.
    fn change_in_a_safe_method(&self) -> Option<&Verb> {
        let Wording { path, id, id_words, prose, joined, predicate, .. } = self.wording;
        if self.names_an_answer() {
            return None;
        }
        let changes = |verb: &&Verb| match &*verb.word {
            word if EITHER_IN_A_GET.has(word) => {
                prose.as_ref() == Some(verb) && self.has_changed_object(word)
            }
            // A link that verifies an address uses up its token.
            "verify" => ["otp", "token"].into_iter().any(|it| self.is_required(it)),
            word => verb.effect != Effect::Read && !HARMLESS_IN_A_GET.has(word),
        };
        let clearly_changes = |verb: &&Verb| changes(verb) && !verb.is_also_noun();
        // An identifier that opens with `get` may only echo the method.
        let stated = prose.as_ref().or(id.as_ref().filter(|verb| verb.word != "get"));
        if let Some(reading) = stated.filter(|verb| verb.effect == Effect::Read) {
            // "Returns" describes the reply, and "Get item delete" is only the path in words.
            let says_nothing = reading.word == "return" && !self.operation.response.is_list
                || prose.is_some() && predicate.iter().all(|word| self.is_mentioned(word));
            let in_path = path.iter().filter(clearly_changes).find(|verb| {
                says_nothing && self.noun.as_ref() == Some(&verb.word)
                    || matches!(verb.word.as_str(), "logout" | "signout")
            });
            let beside = joined.iter().filter(clearly_changes);
            return in_path.or(beside.min_by_key(|verb| verb.effect).filter(|verb| {
                verb.word == "create" || path.as_ref() == Some(verb) || self.is_commanded(verb)
            }));
        }
        let is_only_clue = |verb: &&Verb| {
            let acts_on_an_item = self.has_parameter && verb.effect > Effect::Create;
            prose.is_none()
                && id.as_ref().is_none_or(|id| id == *verb)
                && self.noun.as_ref() == Some(&verb.word)
                && self.operation.response.entity.is_none()
                && (acts_on_an_item || SWITCHES.has(&verb.word))
        };
        let is_surely_verb = |verb: &&Verb| {
            self.wording.has_article()
                || path.as_ref() == Some(verb) && SWITCHES.has(&verb.word)
                || EITHER_IN_A_GET.has(&verb.word)
                || self.is_path_command(verb)
                || self.has_object(verb, predicate)
        };
        let commands = |verb: &&Verb| {
            let after = id_words.split_first().filter(|(first, _)| **first == verb.word);
            prose.is_none() && after.is_some_and(|(_, rest)| self.has_object(verb, rest))
        };
        (prose.iter().filter(changes).find(is_surely_verb))
            .or(id.iter().filter(changes).find(commands))
            .or(stated.into_iter().chain(path).find(clearly_changes))
            .or(path.iter().filter(changes).find(is_only_clue))
    }

    /// Whether the prose and the path both end in one of [`ANSWERS`], after what may be a noun.
    fn names_an_answer(&self) -> bool {
        let Wording { prose, predicate, .. } = self.wording;
        let may_be_noun = |it: &Verb| it.is_also_noun() && !matches!(&*it.word, "mark" | "set");
        prose.as_ref().is_some_and(may_be_noun)
            && matches!(&predicate[..], [noun] if ANSWERS.has(&singular(noun)) && self.noun.as_ref() == Some(noun))
    }

    /// Whether the path ends in `verb` too, and the prose reads as a command: "Capture payment".
    fn is_path_command(&self, verb: &Verb) -> bool {
        let next = self.wording.predicate.first().map(String::as_str);
        let rest = self.noun.as_ref().and_then(|noun| noun.strip_prefix(&verb.word));
        rest.is_some_and(|rest| rest.is_empty() || Some(rest) == next)
            && !ADJECTIVES.has(&verb.word)
            && !matches!(next, Some("by" | "for" | "of"))
            && !next.is_some_and(|next| ANSWERS.has(&singular(next)))
            && !self.operation.response.is_list
            && (next.is_some() || self.has_parameter && verb.effect > Effect::Create)
    }

    /// Whether a verb of [`EITHER_IN_A_GET`] acts on the path's item, or asks for something new.
    fn has_changed_object(&self, verb: &str) -> bool {
        let predicate = &self.wording.predicate;
        let mut object = predicate.iter().filter(|it| !ARTICLES.has(it));
        let acts_on_item = self.has_parameter
            && self.noun.as_deref() == Some(verb)
            && object.next().is_some_and(|word| self.is_mentioned(word));
        let noun = predicate.iter().take_while(|it| !matches!(&***it, "for" | "on" | "to")).last();
        acts_on_item
            || verb != "resolve" && noun.is_some_and(|it| it == "otp" || it == "token")
            || predicate.iter().take(4).any(|it| matches!(&**it, "key" | "new" | "reset"))
    }

    /// Whether `rest` is the object of `verb`, as in "Refund order", and does not make one noun
    /// with it, as in "Refund details" or "Order item".
    fn has_object(&self, verb: &Verb, rest: &[String]) -> bool {
        let path = words(self.template);
        let is_resource = path.contains(&plural(&verb.word))
            || path.iter().rev().skip(1).any(|word| *word == verb.word) && self.has_parameter;
        let is_list = self.operation.response.is_list;
        let is_thing = |word: &String| !is_list && !is_plural(word) && self.is_mentioned(word);
        rest.first().is_some_and(|first| {
            matches!(first.as_str(), "all" | "as" | "this") || !is_resource && is_thing(first)
        })
    }

    /// Whether the prose has "and `verb` it", as in "Get the next job and remove it".
    fn is_commanded(&self, verb: &Verb) -> bool {
        let mut pairs = self.wording.predicate.iter().tuple_windows();
        pairs.any(|(said, next)| singular(said) == verb.word && (next == "it" || next == "them"))
    }

    fn is_mentioned(&self, word: &str) -> bool {
        self.is_required(word) || has_word(self.template, word)
    }

    /// Whether the name of a required input has `word`.
    fn is_required(&self, word: &str) -> bool {
        self.operation.inputs.iter().any(|it| it.required && has_word(&it.wire.name, word))
    }

    /// Whether an input chooses among commands, of which one deletes. In a search it is a filter.
    fn may_be_told_to_delete(&self) -> bool {
        let chooses = |input: &&Input| {
            let is_named_so = COMMANDS.has(&input.wire.name) || input.wire.name == "command";
            self.ends_in(&COMMANDS) && input.required || is_named_so && !self.is_collection()
        };
        let inputs = self.operation.inputs.iter().filter(chooses);
        let mut values = inputs.filter_map(|it| it.schema["enum"].as_array()).flatten();
        let deletes = |word: &String| matches!(&**word, "delete" | "destroy" | "purge");
        let is_search = self.wording.path.as_ref().is_some_and(|verb| verb.effect == Effect::Read);
        !is_search && values.any(|it| words(it.as_str().unwrap_or("")).first().is_some_and(deletes))
    }

    fn of_overwrite(&self) -> Verdict {
        // A PUT to `/test` or `/comment` sets one.
        let is_stated = self.wording.prose.is_some() || self.wording.id.is_some();
        let lead = self.wording.leading().find(|verb| is_stated || !verb.is_also_noun());
        let Some(lead) = lead else { return (Effect::Update, None) };
        let (method, word) = (self.method, lead.word.as_str());
        let is_sent_to_an_item =
            method == "PUT" && self.noun.is_none() && self.operation.body.is_some();
        match (self.gravest(lead), word) {
            (Effect::Read, _) => {
                no_read(Effect::Update, word, &format!("a {method} is never taken for one"))
            }
            // What is sent to a fixed place replaces what was there.
            (Effect::Create, "upload" | "import") => (Effect::Update, None),
            (Effect::Create, "add" | "create") if is_sent_to_an_item => (Effect::Update, None),
            (effect, _) => (effect, None),
        }
    }

    fn of_post(&self) -> Verdict {
        let Some(lead) = self.wording.leading().next() else { return self.of_silent_post() };
        if lead.effect == Effect::Read {
            return self.of_reading_post(lead);
        }
        let is_command = self.has_parameter && self.ends_in(&COMMANDS) && lead.word != "add";
        let effect = match self.gravest(lead) {
            Effect::Update if self.is_collection() && ASSOCIATING.has(&lead.word) => Effect::Create,
            Effect::Create if is_command => Effect::Update,
            effect => effect,
        };
        let is_final = match effect {
            Effect::Create => self.ends_in(&IRREVERSIBLE),
            Effect::Update => self.noun.is_some() && self.says_any(&WARNINGS),
            _ => false,
        };
        if is_final {
            return (Effect::Delete, Some("filed as a delete, since it cannot be undone".into()));
        }
        let reads = |verb: &Verb| verb.effect == Effect::Read && !verb.is_also_noun();
        let doubt = || format!("it may only read, but `{}` suggests a change", lead.word);
        (effect, self.wording.leading().any(reads).then(doubt))
    }

    /// The effect of `lead`, unless a verb beside it does more.
    fn gravest(&self, lead: &Verb) -> Effect {
        let Wording { path, id, joined, .. } = self.wording;
        let deleting_id = id.iter().filter(|verb| matches!(&*verb.word, "delete" | "destroy"));
        let in_path = path.iter().filter(|verb| !verb.is_also_noun());
        // "Reverses the archiving" undoes, and "redirects or terminates" is one of several updates.
        let updates_an_item = self.noun.is_none() && id.iter().any(|id| id.word == "update");
        let others = in_path.chain(deleting_id).chain(joined).map(|verb| verb.effect);
        match path {
            Some(verb) if verb.word.starts_with("un") && lead.word == "reverse" => verb.effect,
            _ if updates_an_item && lead.effect != Effect::Delete => Effect::Update,
            _ => others.fold(lead.effect, Ord::max),
        }
    }

    /// A POST reads only if nothing about it says otherwise.
    fn of_reading_post(&self, lead: &Verb) -> Verdict {
        let word = &lead.word;
        let Wording { path, joined, .. } = self.wording;
        let clear = self.wording.leading().chain(joined).filter(|verb| !verb.is_also_noun());
        if let Some(verb) = clear.chain(path).find(|verb| verb.effect != Effect::Read) {
            return no_read(verb.effect, word, &format!("`{}` a change", verb.word));
        }
        if self.admits_a_change() {
            return no_read(Effect::Update, word, "its description a change");
        }
        let is_accepted = self.operation.response.statuses.iter().any(|it| matches!(it, 201 | 202));
        let replied = self.operation.response.fields.iter().filter(|_| path.is_none());
        let mut said = self.wording.predicate.iter().take(3).chain(replied);
        let gets_one = word == "obtain" || word == "get" && said.any(|it| singular(it) == "token");
        let is_issued = (self.ends_in(&ISSUED) || gets_one)
            && !matches!(word.as_str(), "count" | "list" | "query" | "search");
        if is_accepted || is_issued || !self.is_plainly_a_read(lead) {
            let acts_on_an_item = self.has_parameter && !self.is_collection() && !is_issued;
            let effect = if acts_on_an_item { Effect::Update } else { Effect::Create };
            return no_read(effect, word, "nothing confirms it");
        }
        (Effect::Read, None)
    }

    fn is_plainly_a_read(&self, lead: &Verb) -> bool {
        let Wording { path, id, prose, predicate, .. } = self.wording;
        let path_agrees = path.as_ref().is_some_and(|verb| verb.word != "return");
        let says = |any: [&str; 2]| predicate.iter().any(|word| any.contains(&word.as_str()));
        let reads =
            |word: &String| Verb::in_prose(word).is_some_and(|it| it.effect == Effect::Read);
        let summary = words(&self.operation.summary);
        let is_named_otherwise = summary.len() > 1
            && !summary.iter().any(reads)
            && !id.iter().chain(path).any(|it| reads(&it.word));
        let Operation { response, body, .. } = self.operation;
        match lead.word.as_str() {
            // With nothing to judge, it can only record a verdict on the item.
            "validate" => body.is_some() || !self.has_parameter,
            // A message that is received is kept from other readers.
            _ if has_word(self.template, "receive") => false,
            word if word != "check" && response.statuses == [204] => false,
            // "License images" adds to `/licenses`, though its description says that it gets some.
            "get" if self.is_collection() && is_named_otherwise => false,
            // "Display ads" is only the path in words.
            "display" | "view" if self.is_collection() && path_agrees => false,
            // `markAsRead`, and a POST to `…/{id}/read`, may well set a state.
            "read" if prose.is_none() => {
                let mut names = self.operation.id.as_deref().into_iter().chain([self.template]);
                let marks = names.any(|name| words(name).contains(&"mark".to_owned()));
                !(marks || self.has_parameter && self.noun.as_ref() == Some(&lead.word))
            }
            // `answerShippingQuery` asks nothing.
            word if prose.is_none() && lead.is_also_noun() && self.ends_a_phrase(word) => false,
            "return" if id.iter().any(|id| matches!(&*id.word, "query" | "search")) => true,
            // `Returns the new order` describes the reply, and not what is done.
            "return" => path_agrees || self.operation.response.is_list && !says(["new", "created"]),
            "check" | "view" => prose.is_some() && (path_agrees || says(["if", "whether"])),
            // A bare `POST /list` may make one.
            "list" if prose.is_none() && self.operation.id.is_none() => {
                segments(self.template).len() > 1 || self.is_collection()
            }
            // Where downloads are a collection, posting to it makes one, and may well be billed.
            "download" => !words(self.template).contains(&plural(&lead.word)),
            word if PRODUCING.has(word) => !self.is_collection(),
            _ => true,
        }
    }

    /// Whether the path ends in three or more words, of which `word` is not the first.
    fn ends_a_phrase(&self, word: &str) -> bool {
        matches!(segments(self.template).last(), Some(Segment::Literal(text))
            if matches!(&words(text)[..], [first, _, _, ..] if first != word))
    }

    fn admits_a_change(&self) -> bool {
        let said = words(self.opening);
        ADMISSIONS.has_any(&said)
            || said.first().is_some_and(|verb| singular(verb) == "start")
            || self.says_any(&["and sets", "be created", "be deleted", "be updated"])
    }

    fn says_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.opening.contains(phrase))
    }

    fn of_silent_post(&self) -> Verdict {
        if self.ends_in(&IRREVERSIBLE) {
            (Effect::Delete, None)
        } else if self.is_collection() || self.answers_with_a_new_item() {
            (Effect::Create, None)
        } else {
            let doubt = self.noun.as_ref().map(|_| "its wording does not say what it does".into());
            (Effect::Update, doubt)
        }
    }

    /// Whether the reply is a 201, or has an `id` that nothing in the request could have named.
    fn answers_with_a_new_item(&self) -> bool {
        let Operation { response, inputs, .. } = self.operation;
        let is_id = |name: &String| name.eq_ignore_ascii_case("id");
        let is_given = self.has_parameter || inputs.iter().any(|input| is_id(&input.wire.name));
        response.statuses.contains(&201) || !is_given && response.fields.iter().any(is_id)
    }

    fn is_collection(&self) -> bool {
        self.noun.as_deref().is_some_and(is_plural)
    }

    fn ends_in(&self, nouns: &Lexicon) -> bool {
        self.noun.as_deref().is_some_and(|noun| nouns.has(&singular(noun)))
    }
}
