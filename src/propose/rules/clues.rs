//! What an operation says of itself, apart from the nouns of its path.

use toolfold_runtime::surface::Effect;

use super::stated::Stated;
use super::vocabulary::{MASS_NOUNS, are_kin};
use crate::api::Operation;
use crate::infer::{self, Inferred, Wording, is_plural, singular};

pub(super) struct Clues<'a> {
    pub operation: &'a Operation,
    pub inferred: Inferred,
    pub wording: Wording,
    pub stated: Option<Stated>,
}

impl<'a> Clues<'a> {
    pub fn of(operation: &'a Operation) -> Self {
        let wording = Wording::of(operation);
        let inferred = infer::effect_by(operation, &wording);
        Self { operation, inferred, stated: Stated::of(operation, &wording), wording }
    }

    pub fn is_read(&self) -> bool {
        self.inferred.effect == Effect::Read
    }

    pub fn method(&self) -> &str {
        &self.operation.endpoint.method
    }

    pub fn tag(&self) -> Option<&'a String> {
        self.operation.tags.first()
    }

    /// Whether it is only there for browsers to ask what they may send.
    pub fn is_preflight(&self) -> bool {
        self.method() == "OPTIONS" && self.operation.response.fields.is_empty()
    }

    pub fn is_list(&self) -> bool {
        let says_so = self.wording.leading().next().is_some_and(|verb| verb.word == "list");
        self.operation.response.is_list
            || says_so && (self.states_many() || !self.wording.has_article())
    }

    /// The noun that the prose acts on.
    pub fn object(&self) -> Option<&String> {
        self.stated.as_ref()?.object.last()
    }

    pub fn states_many(&self) -> bool {
        self.object().is_some_and(|word| is_plural(word) && !MASS_NOUNS.has(word))
    }

    /// Whether the sentence that says what it does has the last word of `noun`.
    pub fn mentions(&self, noun: &str) -> bool {
        let noun = noun.rsplit('_').next().unwrap_or_default();
        self.wording.predicate.iter().any(|word| are_kin(word, noun))
    }

    /// Whether the summary acts on many of `noun`, if it acts on that.
    pub fn number_of(&self, noun: &str) -> Option<bool> {
        let object = self.object().filter(|_| self.operation.summary.contains(' '))?;
        noun.ends_with(&singular(object)).then(|| is_plural(object))
    }
}
