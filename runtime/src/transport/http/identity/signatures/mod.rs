//! Has `jsonwebtoken` check signatures with `ring`, which TLS needs anyway. Either of its own
//! backends would add a second cryptography library to every build.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind, signature};
use ring::signature::{self as schemes, RsaParameters, RsaPublicKeyComponents, UnparsedPublicKey};

static RING: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::UnsupportedAlgorithm.into()),
    verifier_factory: |&algorithm, key| Ok(Box::new(Check { algorithm, key: key.clone() })),
    // These derive a public key's parts for publishing, which only an issuer does.
    key_utils: KeyUtils::new_unimplemented(),
};

/// Leaves alone a backend that the program has chosen for itself.
pub(super) fn install() {
    if CryptoProvider::try_get_default().is_none() {
        let _ = RING.install_default();
    }
}

struct Check {
    algorithm: Algorithm,
    key: DecodingKey,
}

impl JwtVerifier for Check {
    fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl signature::Verifier<Vec<u8>> for Check {
    fn verify(&self, message: &[u8], signature: &Vec<u8>) -> signature::Result<()> {
        let checked = match self.key.kind() {
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                let key = RsaPublicKeyComponents { n: unpadded(n), e: unpadded(e) };
                rsa(self.algorithm).map(|scheme| key.verify(scheme, message, signature))
            }
            DecodingKeyKind::SecretOrDer(point) => curve(self.algorithm)
                .map(|scheme| UnparsedPublicKey::new(scheme, point).verify(message, signature)),
        };
        checked.and_then(Result::ok).ok_or_else(signature::Error::new)
    }
}

fn rsa(algorithm: Algorithm) -> Option<&'static RsaParameters> {
    match algorithm {
        Algorithm::RS256 => Some(&schemes::RSA_PKCS1_2048_8192_SHA256),
        Algorithm::RS384 => Some(&schemes::RSA_PKCS1_2048_8192_SHA384),
        Algorithm::RS512 => Some(&schemes::RSA_PKCS1_2048_8192_SHA512),
        Algorithm::PS256 => Some(&schemes::RSA_PSS_2048_8192_SHA256),
        Algorithm::PS384 => Some(&schemes::RSA_PSS_2048_8192_SHA384),
        Algorithm::PS512 => Some(&schemes::RSA_PSS_2048_8192_SHA512),
        _ => None,
    }
}

fn curve(algorithm: Algorithm) -> Option<&'static dyn schemes::VerificationAlgorithm> {
    match algorithm {
        Algorithm::ES256 => Some(&schemes::ECDSA_P256_SHA256_FIXED),
        Algorithm::ES384 => Some(&schemes::ECDSA_P384_SHA384_FIXED),
        Algorithm::EdDSA => Some(&schemes::ED25519),
        _ => None,
    }
}

/// Some issuers publish a modulus with a sign byte before it, which `ring` refuses.
fn unpadded(mut number: &[u8]) -> &[u8] {
    while let [0, rest @ ..] = number {
        number = rest;
    }
    number
}

#[cfg(test)]
mod tests;
