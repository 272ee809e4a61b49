//! Static tokens, from a file that is read again as it changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ring::digest::{SHA256, digest};
use serde::Deserialize;

use crate::Caller;
use crate::common::ids::hex;
use crate::common::{lock, text_file};

const VERSION: u32 = 1;
const ISSUER: &str = "static";
const SHORTEST_TOKEN: usize = 16;
const READ_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Tokens {
    path: PathBuf,
    /// When the file was last read, and what came of it.
    last: Mutex<(Instant, Result<Arc<Callers>, String>)>,
}

/// By the SHA-256 of the token, so the time that a lookup takes says nothing of any token.
type Callers = HashMap<String, Caller>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    tokens: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    subject: String,
    token: Option<String>,
    sha256: Option<String>,
    #[serde(default)]
    scopes: Vec<String>,
}

impl Tokens {
    pub fn open(path: &Path) -> Result<Self, String> {
        Ok(Self { last: Mutex::new((Instant::now(), Ok(read(path)?))), path: path.to_owned() })
    }

    /// A file that has gone bad admits nobody: the edit may have been meant to revoke a token.
    pub fn find(&self, token: &str) -> Result<Option<Caller>, String> {
        Ok(self.current()?.get(&sha256(token)).cloned())
    }

    pub fn current(&self) -> Result<Arc<Callers>, String> {
        let (read_at, callers) = &mut *lock(&self.last);
        if read_at.elapsed() > READ_EVERY {
            (*read_at, *callers) = (Instant::now(), read(&self.path));
        }
        callers.clone()
    }
}

fn read(path: &Path) -> Result<Arc<Callers>, String> {
    let callers = text_file::read(path).and_then(|text| parse(&text));
    callers.map(Arc::new).map_err(|fault| format!("--tokens {}: {fault}", path.display()))
}

fn parse(text: &str) -> Result<Callers, String> {
    // The parser's own message would quote the line, and with it a token.
    let file: File = serde_saphyr::from_str(text).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        format!("line {line}: expected `version` and `tokens`, a list of {{subject, token or sha256, scopes}}")
    })?;
    if file.version != VERSION {
        return Err(format!("this server reads only `version: {VERSION}`"));
    }
    let mut callers = Callers::new();
    for Listed { subject, token, sha256: given, scopes } in file.tokens {
        let is_digest =
            |text: &str| text.len() == 64 && text.bytes().all(|b| b.is_ascii_hexdigit());
        let name = match (token, given) {
            (Some(token), None) if token.len() >= SHORTEST_TOKEN => sha256(&token),
            (None, Some(given)) if is_digest(&given) => given.to_ascii_lowercase(),
            _ => {
                return Err(format!(
                    "{subject:?} needs either a `token` of {SHORTEST_TOKEN} characters or more, or \
                     its `sha256` in hexadecimal"
                ));
            }
        };
        let caller =
            Caller { issuer: ISSUER.into(), subject, scopes: Some(scopes), ..Caller::default() };
        if let Some(other) = callers.insert(name, caller) {
            return Err(format!("the token of {:?} is listed twice", other.subject));
        }
    }
    Ok(callers)
}

fn sha256(token: &str) -> String {
    hex(digest(&SHA256, token.as_bytes()).as_ref())
}
