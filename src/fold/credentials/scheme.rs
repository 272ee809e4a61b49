//! One way to authenticate, whether the spec declares it or only implies it.

use toolfold_runtime::surface::{Credential, CredentialKind, Place, Requirement, Wire};

use crate::api::{Input, SchemeKind, SecurityScheme};
use crate::infer::{self, Lexicon};
use crate::text::prose;

const AUTHORIZATION: &str = "Authorization";
/// What marks a key that only ever goes with another credential.
static EXTRAS: Lexicon = Lexicon::new("2fa impersonate impersonation mfa otp sudo totp");

#[derive(Clone, Debug)]
pub(in crate::fold) struct Scheme {
    pub name: String,
    /// For `Http`, with the word as it is sent.
    pub kind: SchemeKind,
    /// The part of its variables' names that tells it from the API's other credentials.
    pub stem: String,
    pub is_extra: bool,
    pub is_parameter: bool,
}

impl Scheme {
    pub(super) fn declared(SecurityScheme { name, description, kind }: &SecurityScheme) -> Self {
        let kind = match kind {
            SchemeKind::Http(word) => SchemeKind::Http(prose::capitalise(word)),
            SchemeKind::ApiKey { place, name: wire_name } => {
                key(*place, wire_name, &format!("{description} {name}"))
            }
            other => other.clone(),
        };
        Self::new(name.clone(), kind)
    }

    pub(super) fn parameter(input: &Input) -> Self {
        let kind = key(input.wire.place, &input.wire.name, &input.description);
        Self { is_parameter: true, ..Self::new(input.wire.key(), kind) }
    }

    /// What an API that declares nothing most likely takes.
    pub(super) fn bearer() -> Self {
        Self::new("bearer".into(), SchemeKind::Http("Bearer".into()))
    }

    fn new(name: String, kind: SchemeKind) -> Self {
        let is_extra =
            matches!(&kind, SchemeKind::ApiKey { name, .. } if EXTRAS.has_any(&infer::words(name)));
        Self { name, kind, stem: String::new(), is_extra, is_parameter: false }
    }

    /// Lower is better: a header leaks less than a URL, and a token less than a password.
    pub(super) fn rank(&self) -> (bool, u8) {
        let rank = match self.kind {
            SchemeKind::Http(_) | SchemeKind::ApiKey { place: Place::Header, .. } => 0,
            SchemeKind::OAuth2 { .. } => 1,
            SchemeKind::Basic => 2,
            SchemeKind::ApiKey { place: Place::Query, .. } => 4,
            SchemeKind::ApiKey { .. } => 3,
        };
        (self.is_parameter, rank)
    }

    /// The part of a request that it fills.
    pub(super) fn slot(&self) -> (Place, &str) {
        match &self.kind {
            SchemeKind::ApiKey { place, name } => (*place, name),
            _ => (Place::Header, AUTHORIZATION),
        }
    }

    pub(super) fn travels_as(&self, wire: &Wire) -> bool {
        let (place, name) = self.slot();
        place == wire.place
            && (name == wire.name
                || place == Place::Header && name.eq_ignore_ascii_case(&wire.name))
    }

    pub(super) fn is_oauth(&self) -> bool {
        matches!(self.kind, SchemeKind::OAuth2 { .. })
    }

    pub(super) fn extra_header(&self) -> Option<&str> {
        let (place, name) = self.slot();
        (self.is_extra && place == Place::Header).then_some(name)
    }

    /// The variable that holds its secret, without the API's prefix.
    pub(super) fn variable(&self) -> String {
        match self.kind {
            SchemeKind::Basic => self.suffixed("PASSWORD"),
            SchemeKind::OAuth2 { .. } => self.suffixed("TOKEN"),
            SchemeKind::Http(_) | SchemeKind::ApiKey { .. } => self.stem.clone(),
        }
    }

    fn suffixed(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.stem).trim_start_matches('_').to_owned()
    }

    pub(super) fn requirement(&self) -> Requirement {
        Requirement { credential: self.name.clone(), scopes: Vec::new() }
    }

    pub(super) fn credential(&self, env_prefix: &str) -> Credential {
        let env = |suffix| format!("{env_prefix}_{}", self.suffixed(suffix));
        let key = |prefix| {
            let (env, (place, name)) = (format!("{env_prefix}_{}", self.stem), self.slot());
            CredentialKind::Key { env, place, wire_name: name.into(), prefix }
        };
        let kind = match self.kind.clone() {
            SchemeKind::Basic => CredentialKind::Basic {
                username_env: env("USERNAME"),
                password_env: env("PASSWORD"),
            },
            SchemeKind::OAuth2 { token_url, refresh_url, sign_in } => CredentialKind::OAuth2 {
                token_env: env("TOKEN"),
                token_url,
                refresh_url,
                token_url_env: env("TOKEN_URL"),
                client_id_env: env("CLIENT_ID"),
                client_secret_env: env("CLIENT_SECRET"),
                refresh_token_env: env("REFRESH_TOKEN"),
                sign_in: Box::new(sign_in),
            },
            SchemeKind::Http(word) => key(format!("{word} ")),
            SchemeKind::ApiKey { .. } => key(String::new()),
        };
        Credential { name: self.name.clone(), kind }
    }
}

fn key(place: Place, name: &str, about: &str) -> SchemeKind {
    if place != Place::Header || !name.eq_ignore_ascii_case(AUTHORIZATION) {
        return SchemeKind::ApiKey { place, name: name.into() };
    }
    let bare = SchemeKind::ApiKey { place, name: AUTHORIZATION.into() };
    scheme_word(about).map_or(bare, |word| SchemeKind::Http(word.into()))
}

/// The word that a description wants before the secret in an `Authorization` header.
fn scheme_word(about: &str) -> Option<&str> {
    let is_word = |word: &&str| {
        (2..=20).contains(&word.len())
            && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
            && !word.eq_ignore_ascii_case(AUTHORIZATION)
    };
    let lower = about.to_lowercase();
    // `Authorization: Token abc`, or `Token <key>` in quotes.
    let shown =
        (about.split_once("Authorization: ")).and_then(|(_, rest)| Some(rest.split_once(' ')?.0));
    let mut quoted = about.split(['"', '`']).skip(1).step_by(2);
    let is_prefix =
        ["prefix", "prepend", "followed by", "preceded"].iter().any(|sign| lower.contains(sign));
    let told = quoted.find_map(|text| match text.split_once(' ') {
        Some((word, rest)) if rest.starts_with(['<', '{', '$']) => Some(word).filter(is_word),
        _ => Some(text.trim()).filter(|word| is_prefix && is_word(word)),
    });
    let words = infer::words(about);
    let named = ["Bearer", "Bot"].into_iter().find(|it| words.contains(&it.to_lowercase()));
    shown.filter(is_word).or(told).or(named)
}
