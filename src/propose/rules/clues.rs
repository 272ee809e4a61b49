//! What an operation says of itself, apart from the nouns of its path.

use toolfold_runtime::surface::{Effect, Place};

use super::stated::Stated;
use super::vocabulary::MASS_NOUNS;
use crate::api::Operation;
use crate::infer::{self, Wording, is_plural, singular};

pub(super) struct Clues<'a> {
    pub operation: &'a Operation,
    pub effect: Effect,
    pub doubt: Option<String>,
    pub wording: Wording,
    pub stated: Option<Stated>,
}

impl<'a> Clues<'a> {
    pub fn of(operation: &'a Operation) -> Self {
        let wording = Wording::of(operation);
        let (effect, doubt) = infer::verdict(operation, &wording);
        Self { operation, effect, doubt, stated: Stated::of(operation, &wording), wording }
    }

    pub fn is_read(&self) -> bool {
        self.effect == Effect::Read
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

    /// Whether the summary acts on many of `noun`, if it acts on that.
    pub fn number_of(&self, noun: &str) -> Option<bool> {
        let object = self.object().filter(|_| self.operation.summary.contains(' '))?;
        noun.ends_with(&singular(object)).then(|| is_plural(object))
    }
}

pub(super) fn input_names(operation: &Operation, place: Place) -> impl Iterator<Item = &String> {
    operation.inputs.iter().filter(move |it| it.wire.place == place).map(|it| &it.wire.name)
}
