//! What a merge adds to a request besides the values of its arguments.

use serde_json::{Map, Value};

use crate::model::surface::{Argument, Operation, Place, Wire};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Kept {
    /// The object's fields that no call can give, by the API's names.
    pub fields: Map<String, Value>,
    /// The version of the object that was read.
    pub etag: Option<String>,
    /// The arguments that took something from the object, each with its value before that.
    pub unmerged: Vec<(String, Option<Value>)>,
}

impl Kept {
    /// Makes an argument of each thing that was kept, so that it is sent as any other.
    pub(super) fn add_to(self, operation: &mut Operation, values: &mut Map<String, Value>) {
        let fields = self.fields.into_iter().map(|(name, value)| (Place::Body, name, value));
        let etag = self.etag.map(|etag| (Place::Header, "If-Match".to_owned(), etag.into()));
        for (place, name, value) in fields.chain(etag) {
            let mut wire = Wire { place, name, ..Wire::default() };
            if let Some(hidden) = operation.arguments.iter().find(|it| it.wire.key() == wire.key())
            {
                wire.clone_from(&hidden.wire);
            }
            if let Some(body) = operation.body.as_mut().filter(|it| !it.takes.is_empty()) {
                body.takes.insert(wire.key(), false);
            }
            values.insert(wire.key(), value);
            operation.arguments.push(Argument { name: wire.key(), wire, ..Argument::default() });
        }
    }

    /// Takes out what was read, which may differ from one try of a call to the next.
    pub(super) fn unmerge(&self, values: &mut Map<String, Value>) {
        for (name, before) in &self.unmerged {
            match before {
                Some(value) => values.insert(name.clone(), value.clone()),
                None => values.shift_remove(name),
            };
        }
    }
}
