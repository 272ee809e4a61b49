//! What is known of an API as a whole, from which any one part can be folded.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use toolfold_runtime::surface::{Argument, Effect, Endpoint};

use super::credentials::Credentials;
use super::names::Vocabulary;
use crate::api::{Api, Operation};
use crate::infer::{self, Chances, InputUsage};
use crate::map::Lock;

pub(crate) struct Draft<'a> {
    pub(super) api: &'a Api,
    pub(super) credentials: Credentials,
    pub(super) vocabulary: Vocabulary<'a>,
    /// Whether the map gives one URL, in place of the servers that operations have of their own.
    pub(super) has_base_url: bool,
    usage: OnceLock<InputUsage>,
    pub(super) lock: &'a Lock,
    pub(super) untuned: HashMap<&'a Endpoint, Untuned>,
}

/// What an operation has while the map says nothing about it, worked out on first use.
#[derive(Default)]
pub(super) struct Untuned {
    pub arguments: OnceLock<Vec<Argument>>,
    effect: OnceLock<Effect>,
    chances: OnceLock<Chances>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(api: &'a Api) -> Self {
        static UNLOCKED: LazyLock<Lock> = LazyLock::new(Lock::default);
        Self::within(api, &UNLOCKED)
    }

    /// A draft that keeps to what `lock` has fixed.
    pub(crate) fn within(api: &'a Api, lock: &'a Lock) -> Self {
        Self {
            api,
            credentials: Credentials::of(api, lock),
            vocabulary: Vocabulary::of(api),
            has_base_url: false,
            usage: OnceLock::new(),
            lock,
            untuned: api.operations.iter().map(|it| (&it.endpoint, Untuned::default())).collect(),
        }
    }

    pub(crate) fn api(&self) -> &'a Api {
        self.api
    }

    pub(crate) fn chances(&self, source: &Operation) -> Chances {
        let infer = || self.usage.get_or_init(|| InputUsage::of(self.api)).chances(source);
        let known = self.untuned.get(&source.endpoint);
        known.map_or_else(infer, |it| it.chances.get_or_init(infer).clone())
    }

    pub(super) fn inferred_effect(&self, source: &Operation) -> Effect {
        let infer = || infer::effect(source);
        self.untuned.get(&source.endpoint).map_or_else(infer, |it| *it.effect.get_or_init(infer))
    }
}
