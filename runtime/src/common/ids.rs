//! Names that are derived from what they stand for, or drawn at random.

use ring::digest::{Context, SHA256};
use ring::rand::{SecureRandom, SystemRandom};

/// A name of 160 bits for a sequence of texts, which no other way of splitting them shares.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_be_bytes());
        context.update(part.as_bytes());
    }
    hex(context.finish().as_ref().iter().take(20))
}

/// A name of 128 random bits, in hexadecimal.
pub(crate) fn random_id() -> String {
    let mut bytes = [0; 16];
    if SystemRandom::new().fill(&mut bytes).is_err() {
        // Uniqueness is all that the ledger needs, and the standard library's seed gives that.
        use std::hash::{BuildHasher, RandomState};
        let half = || u128::from(RandomState::new().hash_one(std::time::SystemTime::now()));
        bytes = (half() << 64 | half()).to_be_bytes();
    }
    hex(&bytes)
}

/// Two lower-case digits for each byte.
pub fn hex<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> String {
    let digits = bytes.into_iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
