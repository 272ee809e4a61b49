//! Path values that a caller has escaped already.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::common::english::{Lexicon, words};
use crate::model::surface::{Argument, Operation, Place};

/// Undoes URL encoding that a description asks for, and the doubling of quotes in a quoted key.
/// The policy must see the plain value, and the request escapes it again.
pub(crate) fn decode_escapes(operation: &Operation, arguments: &mut Map<String, Value>) {
    for argument in operation.placed(Place::Path).filter(|it| it.is_open()) {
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
        sentence.split(',').map(words).any(|clause| {
            // A denial reaches to the end of a list: "Not quoted, escaped, or URL-encoded".
            let ends_a_list = clause.first().is_some_and(|it| it == "or" || it == "nor");
            let said = clause.concat();
            ["urlencoded", "uriencoded", "percentencoded"].iter().any(|it| said.contains(it))
                && !DENIALS.has_any(&if ends_a_list { words(sentence) } else { clause })
        })
    })
}
