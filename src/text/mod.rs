//! Text as a model receives it: plain, short, and counted in tokens.

mod markup;
pub(crate) mod prose;
pub(crate) mod tokens;
