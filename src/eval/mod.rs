//! Measures whether a model picks the right tool. Only [`live`], which measures whole jobs, calls
//! the API.
//!
//! Each [`Task`] is played against each [`Contender`] as an [`Episode`], in which a model or the
//! check of wording replies and the runtime's own router says where the reply leads.

mod advice;
mod competitors;
mod contender;
mod episode;
pub(crate) mod live;
pub(crate) mod report;
mod tasks;
#[cfg(test)]
mod tests;
pub(crate) mod usage;
pub(crate) mod wording;

pub(crate) use competitors::Competitor;
pub(crate) use contender::Contender;
pub(crate) use episode::Episode;
pub(crate) use report::Report;
pub(crate) use tasks::{Task, read as read_tasks, sample};
