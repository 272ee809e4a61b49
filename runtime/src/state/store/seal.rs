//! Encryption of what the API said, under a key that the store does not hold.

use bytes::Bytes;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce};
use ring::hkdf::{HKDF_SHA256, Salt};

use crate::common::ids::{digest, random_id};

/// The length of a [`random_id`].
const SALT_BYTES: usize = 32;
/// Each salt gives a key of its own, so one nonce serves all.
const NONCE: [u8; NONCE_LEN] = [0; NONCE_LEN];

/// A secret that whoever asks for the same thing again can derive, and nobody else.
pub(crate) struct Seal(String);

impl Seal {
    pub fn of(facts: &[&str]) -> Self {
        Self(digest(&[&["seal"], facts].concat()))
    }

    /// Encrypts the parts, joined. They are lost if the cipher refuses them.
    pub fn close(&self, parts: &[&[u8]]) -> Bytes {
        let (salt, mut text) = (random_id(), parts.concat());
        let closed = self.key(salt.as_bytes()).and_then(|key| {
            let nonce = Nonce::assume_unique_for_key(NONCE);
            let tag = key.seal_in_place_separate_tag(nonce, Aad::empty(), &mut text).ok()?;
            Some([salt.as_bytes(), &text, tag.as_ref()].concat())
        });
        closed.unwrap_or_default().into()
    }

    /// None if `closed` was not made with this seal.
    pub fn open(&self, closed: &[u8]) -> Option<Bytes> {
        let (salt, text) = closed.split_at_checked(SALT_BYTES)?;
        let (nonce, mut text) = (Nonce::assume_unique_for_key(NONCE), text.to_vec());
        let length = self.key(salt)?.open_in_place(nonce, Aad::empty(), &mut text).ok()?.len();
        text.truncate(length);
        Some(text.into())
    }

    fn key(&self, salt: &[u8]) -> Option<LessSafeKey> {
        let secret = Salt::new(HKDF_SHA256, salt).extract(self.0.as_bytes());
        Some(LessSafeKey::new(secret.expand(&[], &CHACHA20_POLY1305).ok()?.into()))
    }
}
