//! Where a part of a map is written.

use std::fmt;
use std::sync::Arc;

use crate::diagnostic::Location;
use crate::document::{Document, child};

/// A place whose line is looked up only when a problem needs it. The default is nowhere, as for a
/// map that was proposed in memory.
#[derive(Clone, Default)]
pub struct Origin(Option<(Arc<Document>, String)>);

impl Origin {
    pub(super) fn new(document: &Arc<Document>, pointer: &str) -> Self {
        Self(Some((Arc::clone(document), pointer.to_owned())))
    }

    pub(crate) fn document(&self) -> Option<&Document> {
        self.0.as_ref().map(|(document, _)| &**document)
    }

    /// The place of a key or an item within. One that is not written has the place of its owner.
    pub fn child(&self, key: impl fmt::Display) -> Self {
        let Some((document, pointer)) = &self.0 else { return Self(None) };
        Self::new(document, &child(pointer, &key.to_string()))
    }

    pub fn locate(&self) -> Option<Location> {
        self.0.as_ref().map(|(document, pointer)| document.locate(pointer))
    }
}

impl From<&Origin> for Option<Location> {
    fn from(origin: &Origin) -> Self {
        origin.locate()
    }
}

/// Maps that say the same are equal, wherever they say it.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.locate().fmt(f)
    }
}
