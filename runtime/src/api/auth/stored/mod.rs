//! What `login` has stored, in a file which only its owner can read.

mod keyring;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use url::Url;

use super::token::Life;
use crate::api::environment::Environment;
use crate::common::ids::{digest, random_id};
use crate::common::private_file;
use crate::state::store::Seal;

const VERSION: u32 = 1;
const FOLDER_VARIABLE: &str = "TOOLFOLD_LOGINS";
const POLL: Duration = Duration::from_millis(25);

/// The credentials of one account at one API.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::api) struct Login {
    /// What was pasted, under the names of the variables that it stands in for.
    pub variables: BTreeMap<String, String>,
    pub grant: Option<StoredGrant>,
}

/// A person's consent, with all that renewing it takes. The spec has no later say in where it goes.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::api) struct StoredGrant {
    pub client: OAuthClient,
    pub refresh_url: String,
    /// Stays the same for a person whom the issuer names, and is else new with each login.
    pub account: String,
    /// Keeps this account's replies in the ledger from those who only know its name.
    pub salt: String,
    pub scopes: Vec<String>,
    pub access_token: String,
    /// None if the issuer states no end.
    pub life: Option<Life>,
    pub refresh_token: Option<String>,
}

/// The application that the person has let in, and how, so that a bare `login` can do it again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::api) struct OAuthClient {
    pub id: String,
    pub secret: Option<String>,
    pub secret_in_form: bool,
    pub issuer: Option<String>,
    pub redirect_uri: Option<String>,
    pub is_device: bool,
    /// Those that the user chose in place of the surface's.
    pub scopes: Vec<String>,
    pub parameters: Vec<(String, String)>,
}

/// Where the login for one API's variables at one origin is, or would be.
#[derive(Clone)]
pub(in crate::api) struct LoginFile {
    pub origin: String,
    name: String,
    pub path: PathBuf,
}

/// What a login's file holds.
#[derive(Serialize, Deserialize)]
pub(in crate::api) struct Saved {
    version: u32,
    origin: String,
    /// New with each login, and the same through its renewals.
    pub id: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Content {
    Login(Box<Login>),
    /// Encrypted under a key in the keyring.
    Sealed(String),
}

impl LoginFile {
    /// None if the user has no folder for it.
    pub fn of(base_url: &str, env_prefix: &str, environment: &Environment) -> Option<Self> {
        let folder = match environment.get(FOLDER_VARIABLE) {
            Some(folder) => folder.into(),
            None => private_file::state_folder()?.join("logins"),
        };
        let url = Url::parse(base_url).ok()?;
        let origin = url.origin().ascii_serialization();
        let host = url.host_str()?.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
        let name = format!("{host:.40}-{:.16}", digest(&[&origin, env_prefix]));
        Some(Self { origin, path: folder.join(format!("{name}.json")), name })
    }

    pub fn read(&self) -> Result<Option<Saved>, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| self.fault(error))?,
        };
        if serde_json::from_slice(&bytes).is_ok_and(|it: Versioned| it.version > VERSION) {
            return Err(self.fault("it was written by a newer toolfold"));
        }
        // The parser's message could quote a token.
        let saved: Saved =
            serde_json::from_slice(&bytes).map_err(|_| self.fault("it is damaged"))?;
        match saved.origin == self.origin {
            true => Ok(Some(saved)),
            false => Err(self.fault("it is for another origin")),
        }
    }

    pub fn open(&self, saved: &Saved) -> Result<Login, String> {
        let sealed = match &saved.content {
            Content::Login(login) => return Ok(Login::clone(login)),
            Content::Sealed(sealed) => BASE64_STANDARD.decode(sealed).unwrap_or_default(),
        };
        let key = keyring::key(&self.name)
            .map_err(|why| self.fault(format!("its key cannot be had from the keyring ({why})")))?;
        let opened = Seal::of(&[&key, &self.origin]).open(&sealed);
        (opened.and_then(|json| serde_json::from_slice(&json).ok()))
            .ok_or_else(|| self.fault("the key in the keyring does not open it"))
    }

    /// Stores a new login, and says whether it is encrypted, which takes a keyring.
    pub fn create(&self, login: &Login, may_use_keyring: bool) -> Result<bool, String> {
        let key = if may_use_keyring { keyring::key_or_new(&self.name).ok() } else { None };
        self.write(random_id(), login, key.as_deref())?;
        Ok(key.is_some())
    }

    /// Stores a later state of the same login, in the same way.
    pub fn update(&self, saved: Saved, login: &Login) -> Result<(), String> {
        let key = matches!(saved.content, Content::Sealed(_)).then(|| keyring::key(&self.name));
        self.write(saved.id, login, key.transpose()?.as_deref())
    }

    /// Says whether there was a login.
    pub fn remove(&self) -> Result<bool, String> {
        if let Ok(Some(Saved { content: Content::Sealed(_), .. })) = self.read() {
            keyring::forget(&self.name);
        }
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(|error| self.fault(error)),
        }
    }

    /// Keeps other processes from changing the login, until the file is dropped or this one dies.
    pub async fn lock(&self, deadline: Instant) -> Result<File, String> {
        let lock = private_file::create(&self.path.with_extension("lock"));
        let lock = lock.map_err(|error| self.fault(error))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(POLL).await,
                Err(TryLockError::WouldBlock) => return Err(self.fault("another process holds it")),
                Err(TryLockError::Error(error)) => return Err(self.fault(error)),
            }
        }
    }

    fn write(&self, id: String, login: &Login, key: Option<&str>) -> Result<(), String> {
        let content = match key {
            Some(key) => {
                let json = serde_json::to_vec(login).map_err(|error| self.fault(error))?;
                let sealed = Seal::of(&[key, &self.origin]).close(&[&json]);
                Content::Sealed(BASE64_STANDARD.encode(sealed))
            }
            None => Content::Login(Box::new(login.clone())),
        };
        let saved = Saved { version: VERSION, origin: self.origin.clone(), id, content };
        replace(&self.path, &saved).map_err(|error| self.fault(error))
    }

    fn fault(&self, why: impl std::fmt::Display) -> String {
        format!("the login in {} cannot be used: {why}", self.path.display())
    }
}

/// A crash leaves the old file or the new one, since either may hold the only refresh token.
fn replace(path: &Path, saved: &Saved) -> io::Result<()> {
    let unfinished = path.with_extension("new");
    let mut file = private_file::create(&unfinished)?;
    file.write_all(&serde_json::to_vec_pretty(saved)?)?;
    file.sync_all()?;
    fs::rename(unfinished, path)
}
