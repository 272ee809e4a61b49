//! Path values that a caller has escaped already.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::common::english::{Lexicon, words};
use crate::model::surface::{Argument, Operation, Place};

/// Undoes URL encoding that a description asks for, and the doubling of quotes in a quoted key.
/// The policy must see the plain value, and the request escapes it again.
pub(crate) fn decode_escapes(operation: &Operation, arguments: &mut Map<String, Value>) {
    let in_path = operation.arguments.iter().filter(|it| it.wire.place == Place::Path);
    for argument in in_path.filter(|it| it.is_open()) {
        let Some(Value::String(text)) = arguments.get_mut(&argument.name) else { continue };
        if is_encoded(text)
            && asks_for_encoding(argument)
            && let Ok(plain) = percent_decode_str(text).decode_utf8()
        {
            *text = plain.into_owned();
        }
        let is_doubled = text.contains("''") && !text.replace("''", "").contains('\'');
        if is_doubled && operation.endpoint.path.contains(&format!("'{{{}}}", argument.wire.name)) {
            *text = text.replace("''", "'");
        }
    }
}

fn is_encoded(text: &str) -> bool {
    let starts_in_hex = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 2;
    text.contains('%') && !text.contains(['/', ' ']) && text.split('%').skip(1).all(starts_in_hex)
}

fn asks_for_encoding(argument: &Argument) -> bool {
    static DENIALS: Lexicon = Lexicon::new("automatically never no not without");
    argument.description.split('.').any(|sentence| {
        // A denial reaches to the end of its sentence: "Not quoted, escaped, or URL-encoded".
        let clauses = sentence.split(',').map(words);
        let mut said = clauses.take_while(|it| !DENIALS.has_any(it)).map(|it| it.concat());
        said.any(|it| ["urlencoded", "uriencoded", "percentencoded"].iter().any(|w| it.contains(w)))
    })
}
