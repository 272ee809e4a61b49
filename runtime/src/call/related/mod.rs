//! Finds the operations that bear on a call, by their paths: those that the API may take it for,
//! those that address the item it created, and the reads that lead on from its failure or its 202.

mod created;
mod lookalikes;
mod reads;
mod status;
mod steps;

pub(crate) use created::{CreatedItem, Relation, unwrap_record};
pub(crate) use lookalikes::{Lookalike, Routes};
pub(crate) use reads::{sibling_list, verifying_read};
pub(crate) use status::polling_read;
