use jsonwebtoken::{DecodingKey, DecodingKeyKind, Validation};
use serde::Deserialize;
use serde_json::Value;

/// A throwaway public key, and a token that Node.js signed with it in each of its algorithms.
#[derive(Deserialize)]
struct Signed {
    key: jsonwebtoken::jwk::Jwk,
    tokens: Vec<String>,
}

fn samples() -> Vec<(DecodingKey, Vec<String>)> {
    let all: Vec<Signed> = serde_json::from_str(include_str!("signed.json")).unwrap();
    all.into_iter().map(|it| (DecodingKey::from_jwk(&it.key).unwrap(), it.tokens)).collect()
}

fn accepts(key: &DecodingKey, token: &str) -> bool {
    super::install();
    let mut rules = Validation::new(jsonwebtoken::decode_header(token).unwrap().alg);
    rules.required_spec_claims.clear();
    jsonwebtoken::decode::<Value>(token, key, &rules).is_ok()
}

#[test]
fn a_token_passes_only_with_its_own_key_and_its_own_claims() {
    let samples = samples();
    for (signer, (own, tokens)) in samples.iter().enumerate() {
        for token in tokens {
            for (index, (key, _)) in samples.iter().enumerate() {
                assert_eq!(accepts(key, token), index == signer, "{token}");
            }
            // The subject `a` becomes `b`.
            assert!(!accepts(own, &token.replace("eyJzdWIiOiJhIn0", "eyJzdWIiOiJiIn0")), "{token}");
        }
    }
}

#[test]
fn a_modulus_may_have_a_sign_byte() {
    let (key, tokens) = samples().remove(0);
    let DecodingKeyKind::RsaModulusExponent { n, e } = key.kind() else { panic!("not RSA") };
    let padded = DecodingKey::from_rsa_raw_components(&[&[0], &n[..]].concat(), e);
    assert!(accepts(&padded, &tokens[0]));
}
