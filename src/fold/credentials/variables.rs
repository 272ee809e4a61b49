//! Names the environment variables of credentials.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::scheme::Scheme;
use crate::api::{Api, SchemeKind};
use crate::infer::{self, Lexicon};

/// Words of a scheme's name that do not tell it from another.
static GENERIC: Lexicon =
    Lexicon::new("api auth authentication authorization bearer header key scheme token");

/// Gives each scheme the plainest stem that it can have, the most used first. Two ways of sending
/// the same kind of secret share a variable, unless an operation wants both at once.
pub(super) fn choose_stems(schemes: &mut [Scheme], api: &Api) {
    let brand = infer::words(&api.title);
    let alternatives = || api.operations.iter().flat_map(|operation| &operation.security);
    let pairs = alternatives().flat_map(|together| together.iter().cartesian_product(together));
    let pairs: HashSet<_> = pairs.map(|(a, b)| (&a.credential, &b.credential)).collect();
    let uses = alternatives().flatten().counts_by(|asked| asked.credential.as_str());
    let mut named: Vec<&Scheme> = Vec::new();
    for scheme in schemes.iter_mut().sorted_by_key(|it| Reverse(uses.get(&*it.name).copied())) {
        scheme.stem = plain_stem(scheme, &brand);
        set_apart(scheme, |scheme| {
            let mut sharing = named.iter().filter(|other| other.variable() == scheme.variable());
            sharing
                .any(|it| it.slot() == scheme.slot() || pairs.contains(&(&it.name, &scheme.name)))
        });
        named.push(scheme);
    }
}

/// Restores locked stems, and moves a new scheme out of the way of a locked one.
pub(super) fn keep_locked_stems(schemes: &mut [Scheme], locked: &BTreeMap<String, String>) {
    let mut taken = Vec::new();
    for scheme in schemes.iter_mut() {
        let Some(stem) = locked.get(&scheme.name) else { continue };
        let fresh = scheme.variable();
        scheme.stem.clone_from(stem);
        if scheme.variable() != fresh {
            taken.push(scheme.variable());
        }
    }
    for scheme in schemes.iter_mut().filter(|it| !locked.contains_key(&it.name)) {
        set_apart(scheme, |scheme| taken.contains(&scheme.variable()));
    }
}

fn set_apart(scheme: &mut Scheme, clashes: impl Fn(&Scheme) -> bool) {
    let plain = scheme.stem.clone();
    let snake = infer::snake(&scheme.name);
    let own = snake.split('_').filter(|word| !GENERIC.has(word)).join("_");
    let numbered = (2_usize..).map(|number| format!("{snake}_{number}"));
    for qualifier in [own, snake.clone()].into_iter().chain(numbered) {
        if !clashes(scheme) {
            return;
        }
        scheme.stem = format!("{qualifier}_{plain}").trim_matches('_').to_ascii_uppercase();
    }
}

fn plain_stem(scheme: &Scheme, brand: &[String]) -> String {
    let snake = match scheme.kind {
        SchemeKind::Basic | SchemeKind::OAuth2 { .. } => return String::new(),
        SchemeKind::Http(_) | SchemeKind::ApiKey { .. } => infer::snake(scheme.slot().1),
    };
    let is_noise =
        |word: &&str| *word == "x" || !GENERIC.has(word) && brand.iter().any(|own| own == word);
    let words: Vec<&str> = snake.split('_').skip_while(is_noise).collect();
    match words.as_slice() {
        [] | ["" | "key" | "apikey" | "headers"] => "API_KEY".into(),
        ["authorization"] | ["access" | "auth" | "api" | "bearer", "token"] => "TOKEN".into(),
        words => words.join("_").to_ascii_uppercase(),
    }
}
