//! An operation's effect: the method is the first clue, and the wording the second.

use toolfold_runtime::surface::Effect;

use super::verbs::Verb;
use super::wording::Wording;
use super::{Lexicon, Segment, is_plural, segments, singular, words};
use crate::api::Operation;

/// Things whose creation cannot be undone.
static IRREVERSIBLE: Lexicon = Lexicon::new("cancellation eviction refund reversal transfer");

/// What a GET may do without changing anything, though a POST of that name would.
static HARMLESS_IN_A_GET: Lexicon = Lexicon::new("connect convert generate resolve verify");

/// Verbs whose every repeat does something more.
static CUMULATIVE: Lexicon = Lexicon::new(
    "adjust capture decrement deploy exec execute extend increment invoke move push reboot refresh \
     refund regenerate renew rerun restart retry revert rollback rotate run swap toggle transfer",
);

/// Segments that name another item once the first is gone.
static MOVING_TARGETS: Lexicon = Lexicon::new("first head last latest newest next oldest top");

/// What an operation seems to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Inferred {
    pub effect: Effect,
    /// Whether the API itself makes a repeat harmless.
    pub convergent: bool,
    /// Why a person should confirm the effect.
    pub doubt: Option<String>,
}

/// Infers an operation's effect. In doubt, it is not a read.
pub(crate) fn effect(operation: &Operation) -> Inferred {
    let wording = Wording::of(operation);
    let target = Target::of(&operation.endpoint.path);
    let method = operation.endpoint.method.as_str();
    let (effect, doubt) = match method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" | "TRACE" => of_safe_method(&wording, method),
        "DELETE" => (Effect::Delete, None),
        "PUT" | "PATCH" => of_overwrite(&wording, method),
        _ => of_post(&wording, &target, operation),
    };
    let accumulates = |verb: &Verb| {
        verb.effect == Effect::Create && method == "PUT" || CUMULATIVE.has(&verb.word)
    };
    let stated = (wording.prose.iter().chain(&wording.joined))
        .chain(wording.leading().take(1))
        .chain(wording.path.iter().filter(|verb| !verb.is_also_noun()));
    let convergent = matches!(method, "PUT" | "DELETE")
        && target.is_one_item
        && !stated.into_iter().any(accumulates);
    Inferred {
        effect,
        convergent,
        doubt,
    }
}

type Verdict = (Effect, Option<String>);

/// What the end of a path points at.
struct Target {
    /// The last word, unless the path ends in a parameter.
    noun: Option<String>,
    is_one_item: bool,
}

impl Target {
    fn of(template: &str) -> Self {
        let mut parts = segments(template);
        parts.pop_if(|last| matches!(last, Segment::Literal("json" | "xml")));
        let noun = match parts.last() {
            Some(Segment::Literal(text)) => words(text).pop(),
            _ => None,
        };
        let identified = (parts.iter()).any(|part| matches!(part, Segment::Parameter(_)));
        let is_many = |noun: &String| is_plural(noun) || MOVING_TARGETS.has(noun);
        Self {
            is_one_item: identified && !noun.as_ref().is_some_and(is_many),
            noun,
        }
    }
}

fn of_safe_method(wording: &Wording, method: &str) -> Verdict {
    let writes = |verb: &&Verb| {
        verb.effect != Effect::Read && !verb.is_also_noun() && !HARMLESS_IN_A_GET.has(&verb.word)
    };
    let in_path = wording.path.as_ref().filter(writes);
    let found = match &wording.prose {
        // `Get the revoke status` reads, whatever its path says.
        Some(verb) if verb.effect == Effect::Read => {
            let creates = |verb: &&Verb| verb.word == "create";
            let ends_session = |verb: &&Verb| matches!(verb.word.as_str(), "logout" | "signout");
            wording
                .joined
                .iter()
                .find(creates)
                .or(in_path.filter(ends_session))
        }
        Some(verb) if writes(&verb) => Some(verb),
        // A verb that could be a noun counts once the path repeats it.
        Some(verb) if wording.path.as_ref() == Some(verb) && CHANGES_STATE.has(&verb.word) => {
            Some(verb)
        }
        Some(_) => in_path,
        None => in_path.or(wording.id.as_ref().filter(writes)),
    };
    found.map_or((Effect::Read, None), |verb| {
        let doubt = format!(
            "a {method}, but `{}` suggests that it changes something",
            verb.word
        );
        (verb.effect, Some(doubt))
    })
}

/// Verbs that are also nouns, and that a GET cannot perform without a change.
static CHANGES_STATE: Lexicon = Lexicon::new(
    "ban block charge drop empty follow install invite lock login mark merge pay purchase refund \
     run set start stop switch sync transfer trash trigger upgrade",
);

fn of_overwrite(wording: &Wording, method: &str) -> Verdict {
    let lead = wording.leading().next();
    let only_adds = wording
        .joined
        .iter()
        .all(|verb| verb.effect <= Effect::Create);
    match lead.map(|verb| (verb.effect, verb.word.as_str())) {
        Some((Effect::Delete, _)) => (Effect::Delete, None),
        Some((Effect::Read, word)) => {
            let doubt = format!("`{word}` suggests a read, but a {method} is never taken for one");
            (Effect::Update, Some(doubt))
        }
        // What is uploaded or imported to a fixed place replaces what was there.
        Some((Effect::Create, word)) if only_adds && !matches!(word, "upload" | "import") => {
            (Effect::Create, None)
        }
        _ => (Effect::Update, None),
    }
}

fn of_post(wording: &Wording, target: &Target, operation: &Operation) -> Verdict {
    let Some(lead) = wording.leading().next() else {
        return of_silent_post(target, operation);
    };
    if lead.effect == Effect::Read {
        return of_reading_post(lead, wording, target, operation);
    }
    let clear_path = wording.path.iter().filter(|verb| !verb.is_also_noun());
    let effect =
        (clear_path.chain(&wording.joined).map(|verb| verb.effect)).fold(lead.effect, Ord::max);
    match target.noun.as_deref().map(singular) {
        Some(noun) if effect == Effect::Create && IRREVERSIBLE.has(&noun) => (
            Effect::Delete,
            Some(format!("filed as a delete, as a {noun} cannot be undone")),
        ),
        _ if wording
            .leading()
            .any(|verb| verb.effect == Effect::Read && !verb.is_also_noun()) =>
        {
            (
                effect,
                Some(format!(
                    "it may only read, but `{}` suggests a change",
                    lead.word
                )),
            )
        }
        _ => (effect, None),
    }
}

/// A POST reads only if nothing about it says otherwise.
fn of_reading_post(
    lead: &Verb,
    wording: &Wording,
    target: &Target,
    operation: &Operation,
) -> Verdict {
    let writing = |verb: &&Verb| verb.effect != Effect::Read;
    let objection = (wording
        .all()
        .filter(|verb| !verb.is_also_noun())
        .find(writing))
    .or(wording.path.as_ref().filter(writing));
    if let Some(verb) = objection {
        let doubt = format!(
            "`{}` suggests a read, but `{}` a change",
            lead.word, verb.word
        );
        return (verb.effect, Some(doubt));
    }
    // `Returns the new order` and `Get a token` describe the reply, not the deed.
    let named_so = (wording.path.iter().chain(&wording.id)).any(|verb| verb.effect == Effect::Read);
    let is_clear = match &wording.prose {
        Some(verb) => {
            named_so && verb.word != "return"
                || !AMBIGUOUS_READS.has(&verb.word)
                || wording
                    .path
                    .as_ref()
                    .is_some_and(|path| path.word != "return")
        }
        None => !AMBIGUOUS_READS.has(&lead.word),
    };
    let creates = operation
        .response
        .statuses
        .iter()
        .any(|status| matches!(status, 201 | 202));
    let issues = target
        .noun
        .as_deref()
        .is_some_and(|noun| ISSUED.has(&singular(noun)));
    if is_clear && !creates && !issues {
        return (Effect::Read, None);
    }
    let doubt = format!("`{}` suggests a read, but nothing confirms it", lead.word);
    (Effect::Create, Some(doubt))
}

/// Reading verbs that are just as often said of a write.
static AMBIGUOUS_READS: Lexicon = Lexicon::new("obtain return view");

/// Things that come into being by being asked for.
static ISSUED: Lexicon = Lexicon::new("credential lease lock session ticket token");

fn of_silent_post(target: &Target, operation: &Operation) -> Verdict {
    let created = operation.response.statuses.contains(&201);
    match &target.noun {
        Some(noun) if IRREVERSIBLE.has(&singular(noun)) => (Effect::Delete, None),
        Some(noun) if created || is_plural(noun) => (Effect::Create, None),
        None if created => (Effect::Create, None),
        None => (Effect::Update, None),
        Some(_) => (
            Effect::Update,
            Some("its wording does not say what it does".to_owned()),
        ),
    }
}
