//! The scale on which a model says how often an action is asked for.

use crate::map::Budget;

pub(super) const HIGHEST: u8 = 5;
/// How much more often an action is asked for than one rated a step lower.
const STEP: f64 = 3.0;
/// How many steps the offline rank can add. It orders the actions of one rating, and no others.
const TIE_BREAK: f64 = 0.6;
/// A resident action's share of a listing.
const ACTION_TOKENS: usize = 45;
/// The actions that get each rating from the highest down to 2, in hundredths of the resident ones.
const SHARES: [usize; 4] = [15, 25, 35, 45];

/// About how many actions a listing has room for.
pub(super) fn room(budget: Budget) -> usize {
    budget.max_tokens / ACTION_TOKENS
}

/// How many of `actions` should get each rating from the highest down to 2.
pub(super) fn quotas(actions: usize, budget: Budget) -> [usize; 4] {
    let rated = room(budget).min(actions * 2 / 3);
    SHARES.map(|share| (rated * share).div_ceil(100))
}

/// The weight of the action that is at `rank` of `actions` offline. With no rating, it gets the
/// one that the quotas give that rank.
pub(super) fn weight(rating: Option<u8>, rank: usize, actions: usize, budget: Budget) -> f64 {
    let rating = rating.unwrap_or_else(|| {
        let mut above = 0;
        let passed = quotas(actions, budget).into_iter().take_while(|quota| {
            above += quota;
            above <= rank
        });
        passed.fold(HIGHEST, |rating, _| rating - 1)
    });
    STEP.powf(f64::from(rating) - TIE_BREAK * rank as f64 / actions as f64)
}
