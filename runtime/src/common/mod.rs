//! What several folders need and none owns. Nothing here knows about tools or calls.

#[doc(hidden)]
pub mod english;
pub(crate) mod ids;
pub(crate) mod json;
pub(crate) mod media;
pub(crate) mod suggest;
pub(crate) mod text_file;
pub(crate) mod tls;
pub(crate) mod words;
