//! Linear models over named features. `ranking/fit.py` fits their weights.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub(crate) static WEIGHTS: LazyLock<Models> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../ranking/weights.json")).unwrap_or_default()
});

#[derive(Default, Deserialize)]
pub(crate) struct Models {
    /// For how often an operation is asked for, beside the others of its API.
    pub operations: Weights,
    /// For whether a call gives an optional input.
    pub arguments: Weights,
    /// For how well a name reads, beside the others that an operation could have.
    pub names: Weights,
}

#[derive(Default, Deserialize)]
pub(crate) struct Weights(HashMap<String, f64>);

impl Weights {
    /// A feature without a weight counts for nothing.
    pub(crate) fn score(&self, features: &Features) -> f64 {
        features.0.iter().filter_map(|(name, value)| Some(self.0.get(&**name)? * value)).sum()
    }
}

/// The features that are not zero. One named `kind:word` has a weight only if many APIs share it.
#[derive(Default, Serialize)]
pub(crate) struct Features(Vec<(Cow<'static, str>, f64)>);

impl Features {
    pub(crate) fn flags<const N: usize>(mut self, flags: [(&'static str, bool); N]) -> Self {
        let raised = flags.into_iter().filter(|(_, holds)| *holds);
        self.0.extend(raised.map(|(name, _)| (name.into(), 1.0)));
        self
    }

    /// Counts go by their logarithm, since the tenth of anything tells less than the first.
    pub(crate) fn counts<const N: usize>(mut self, counts: [(&'static str, usize); N]) -> Self {
        self.0.extend(counts.map(|(name, count)| (name.into(), (count as f64).ln_1p())));
        self
    }

    pub(crate) fn words(mut self, kind: &str, words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let named = |word: &str| (format!("{kind}:{word}").into(), 1.0);
        self.0.extend(words.into_iter().map(|word| named(word.as_ref())));
        self
    }
}

#[test]
fn the_weights_can_be_read() {
    let Models { operations, arguments, names } = &*WEIGHTS;
    assert!([operations, arguments, names].iter().all(|it| !it.0.is_empty()));
}
