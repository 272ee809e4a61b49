//! How far a sample can be trusted.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The normal quantile for 95%.
const Z: f64 = 1.959_964;

/// A proportion, with its Wilson interval at 95%.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    /// None for an empty sample.
    pub(in crate::eval) fn of(outcomes: impl Iterator<Item = bool>) -> Option<Self> {
        let (count, of) =
            outcomes.fold((0, 0), |(count, of), it| (count + usize::from(it), of + 1));
        let (n, rate) = (of as f64, count as f64 / of as f64);
        let centre = rate + Z * Z / (2.0 * n);
        let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |value: f64| rounded((value / (1.0 + Z * Z / n)).clamp(0.0, 1.0));
        (of > 0).then(|| Self {
            count,
            of,
            rate: rounded(rate),
            low: bound(centre - spread),
            high: bound(centre + spread),
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rate, low, high] = [self.rate, self.low, self.high].map(|it| it * 100.0);
        write!(f, "{rate:.1}% ({low:.0}-{high:.0})")
    }
}

/// McNemar's exact test: how often two equally good surfaces would differ this much.
pub(super) fn p_value(wins: usize, losses: usize) -> f64 {
    let tosses = (wins + losses) as f64;
    // In logarithms, since 2^-n underflows for a large file of tasks.
    let mut term = -tosses * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for heads in (0..=wins.min(losses)).map(|heads| heads as f64) {
        tail += term.exp();
        term += ((tosses - heads) / (heads + 1.0)).ln();
    }
    rounded((2.0 * tail).min(1.0))
}

pub(super) fn mean(values: impl ExactSizeIterator<Item = usize>) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| rounded(values.sum::<usize>() as f64 / count as f64))
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interval(count: usize, of: usize) -> (f64, f64) {
        let rate = Rate::of((0..of).map(|at| at < count)).unwrap();
        (rate.low, rate.high)
    }

    #[test]
    fn intervals_match_newcombes_examples() {
        assert_eq!(interval(81, 263), (0.2553, 0.3662));
        assert_eq!(interval(15, 148), (0.0624, 0.1605));
        assert_eq!(interval(0, 20), (0.0, 0.1611));
        assert_eq!(interval(29, 29), (0.883, 1.0));
        assert_eq!(Rate::of([].into_iter()), None);
    }

    #[test]
    fn the_paired_test_is_a_two_sided_binomial() {
        assert_eq!(p_value(0, 0), 1.0);
        assert_eq!(p_value(5, 0), 0.0625);
        assert_eq!(p_value(2, 8), 0.1094);
        assert_eq!(p_value(3000, 3000), 1.0);
    }
}
