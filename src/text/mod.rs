//! Text as a model receives it: plain, short, and counted in tokens.

pub(crate) mod markdown;
mod markup;
pub(crate) mod prose;
pub(crate) mod tokens;
pub(crate) mod wrap;
mod written;

pub(crate) use written::Written;
