//! Names that are derived from what they stand for, or drawn at random.

use ring::digest::{Context, SHA256};
use uuid::Uuid;

/// A name of 160 bits for a sequence of texts, which no other way of splitting them shares.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_be_bytes());
        context.update(part.as_bytes());
    }
    hex(context.finish().as_ref().iter().take(20))
}

/// 32 random hexadecimal digits.
pub(crate) fn random_id() -> String {
    Uuid::new_v4().simple().to_string()
}

/// Two lower-case digits for each byte.
pub fn hex<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> String {
    let digits = bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
