//! Values that are base64 to the API, and text to the model, to hooks and to the policy.
//!
//! Between the call and the wire such a value has one form: a string if it is text, and otherwise
//! `{"base64": …}`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::file::{Upload, decode};
use super::folders::UploadFolders;
use super::input::invalid;
use crate::Failure;
use crate::common::paths;
use crate::model::surface::Operation;

const BASE64: &str = "base64";
/// The member by which an API tells how the one beside it is written.
const ENCODING: &str = "encoding";

/// Reads the encoded arguments that a call gave in a form of an upload.
pub(crate) async fn read_uploads(
    operation: &Operation,
    arguments: &mut Map<String, Value>,
    folders: &UploadFolders,
) -> Result<(), Failure> {
    for path in &operation.encoded {
        let unreadable = |fault| invalid(&format!("`{path}` {fault}."));
        for value in paths::values(arguments, path).into_iter().filter(|it| it.is_object()) {
            *value = of_bytes(&Upload::read(value, folders).await.map_err(unreadable)?.content);
        }
    }
    Ok(())
}

/// Gives a value its form on the wire.
pub(super) fn encode(value: &mut Value) {
    if let Value::String(text) = value {
        *text = BASE64_STANDARD.encode(&text);
    } else if let Some(bytes) = value.get_mut(BASE64) {
        *value = bytes.take();
    }
}

/// Decodes a value of the API's, and says whether it was base64.
pub(crate) fn decode_value(value: &mut Value) -> bool {
    let bytes = value.as_str().and_then(|text| decode(text).ok());
    bytes.map(|bytes| *value = of_bytes(&bytes)).is_some()
}

/// Decodes the fields of a reply, except where it says that they are written in another way.
pub(crate) fn decode_fields(data: &mut Value, fields: &[String]) {
    for record in paths::items(data).into_iter().filter_map(Value::as_object_mut) {
        for path in fields {
            for (holder, name) in paths::holders(record, path) {
                if !is_otherwise_encoded(holder) {
                    for value in holder.get_mut(name).into_iter().flat_map(paths::items) {
                        decode_value(value);
                    }
                }
            }
        }
        fields.iter().for_each(|path| relabel(record, path));
    }
}

/// Text must not stand beside `encoding: base64`.
fn relabel(record: &mut Map<String, Value>, path: &str) {
    for (holder, name) in paths::holders(record, path) {
        if holder.get(name).is_some_and(Value::is_string)
            && !is_otherwise_encoded(holder)
            && let Some(label) = holder.get_mut(ENCODING).filter(|it| it.is_string())
        {
            *label = "utf-8".into();
        }
    }
}

pub(crate) fn is_otherwise_encoded(holder: &Map<String, Value>) -> bool {
    let label = holder.get(ENCODING).and_then(Value::as_str);
    label.is_some_and(|label| !label.to_lowercase().starts_with(BASE64))
}

fn of_bytes(bytes: &[u8]) -> Value {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.into(),
        _ => json!({BASE64: BASE64_STANDARD.encode(bytes)}),
    }
}
