//! The means to describe a key of the map once, so that it is read, written and given a schema.
//!
//! A mapping with fixed keys is a struct inside [`keys!`]. Each field names the [`Form`] of its
//! value, and its doc comment is what an editor shows. A new key is one more field.

mod cursor;
mod field;
mod form;
mod keys;
mod origin;

pub use cursor::{Cursor, Members, QUOTE_COMMAS};
pub use field::{Always, Field, Flattened, Implied, ORIGIN, Required};
pub use form::{ByName, COUNT, Choice, Custom, FLAG, Form, LITERAL, List, TEXT};
pub use keys::Keys;
pub(super) use keys::keys;
pub use origin::Origin;
