//! How much a listing says, from all that is worth saying down to the least that works.

use crate::api::Api;

#[derive(Clone, Copy, Debug)]
pub(super) struct Detail {
    /// How many optional arguments each action shows.
    pub optional: usize,
    /// Whether those may include headers, and arguments that the whole API takes.
    pub has_marginal: bool,
    pub note_chars: usize,
    pub action_chars: usize,
    /// How many levels of an object's fields are shown, and how many optional ones on each.
    pub depth: usize,
    pub fields: usize,
    pub field_note_chars: usize,
    pub max_values: usize,
    /// Whether bounds, defaults and descriptions that say nothing new are kept.
    pub is_literal: bool,
    /// Whether it is lean enough for any budget, so that only the limits of hosts go further. Then
    /// a note is kept only where a call would go wrong without it.
    pub is_thrifty: bool,
    /// Whether it drops what a model needs.
    pub is_starved: bool,
}

/// For an unfolded tool.
pub(super) const WHOLE: Detail = Detail {
    optional: usize::MAX,
    has_marginal: true,
    note_chars: usize::MAX,
    action_chars: usize::MAX,
    depth: 3,
    fields: usize::MAX,
    field_note_chars: usize::MAX,
    max_values: usize::MAX,
    is_literal: true,
    is_thrifty: false,
    is_starved: false,
};
const AMPLE: Detail = Detail {
    optional: 24,
    note_chars: 160,
    action_chars: 100,
    depth: 2,
    fields: 10,
    field_note_chars: 80,
    max_values: 40,
    is_literal: false,
    ..WHOLE
};
const USUAL: Detail = Detail {
    optional: 10,
    has_marginal: false,
    note_chars: 100,
    action_chars: 70,
    depth: 1,
    fields: 6,
    field_note_chars: 60,
    max_values: 20,
    ..AMPLE
};
const LEAN: Detail = Detail {
    optional: 6,
    note_chars: 80,
    action_chars: 60,
    fields: 3,
    field_note_chars: 0,
    max_values: 12,
    ..USUAL
};
pub(super) const THRIFTY: Detail = Detail { optional: 4, is_thrifty: true, ..LEAN };
const STARVED: Detail =
    Detail { optional: 2, note_chars: 50, depth: 0, is_thrifty: true, is_starved: true, ..LEAN };
pub(super) const BARE: Detail =
    Detail { optional: 0, note_chars: 0, action_chars: 0, max_values: 0, ..STARVED };

/// Each step is no larger than the one before.
pub(super) const LADDER: [Detail; 11] = [
    AMPLE,
    Detail { optional: 14, ..AMPLE },
    Detail { optional: 14, ..USUAL },
    USUAL,
    Detail { optional: 7, ..USUAL },
    LEAN,
    Detail { optional: 5, ..LEAN },
    THRIFTY,
    Detail { optional: 3, is_thrifty: true, ..LEAN },
    STARVED,
    Detail { optional: 0, action_chars: 0, ..STARVED },
];

/// The bytes that a tool may spend, given for each action whether arguments compete for them.
/// A small API has few actions to share the budget between.
pub(super) fn allowance(api: &Api, contested: impl Iterator<Item = bool>) -> usize {
    const PER_TOOL: usize = 300;
    const FOR_OPTIONAL_ARGUMENTS: usize = 170;
    let per_action = match api.operations.len() {
        0..=12 => 1100,
        13..=24 => 450,
        25..=44 => 220,
        _ => 90,
    };
    let shares = contested.map(|is| per_action + usize::from(is) * FOR_OPTIONAL_ARGUMENTS);
    PER_TOOL + shares.sum::<usize>()
}
