//! The system's keyring, which holds the key to a login's file. Tokens themselves would not fit
//! into every keyring, nor change there in one step with a lock held.

#[cfg(feature = "keyring")]
mod system {
    use keyring::{Entry, Error};

    use crate::common::ids::random_id;

    const SERVICE: &str = "toolfold";

    pub fn key(name: &str) -> Result<String, String> {
        Entry::new(SERVICE, name).and_then(|it| it.get_password()).map_err(|it| it.to_string())
    }

    pub fn key_or_new(name: &str) -> Result<String, String> {
        let entry = Entry::new(SERVICE, name).map_err(|it| it.to_string())?;
        let create = || entry.set_password(&(random_id() + &random_id()));
        let key = match entry.get_password() {
            Err(Error::NoEntry) => create().and_then(|()| entry.get_password()),
            found => found,
        };
        key.map_err(|it| it.to_string())
    }

    pub fn forget(name: &str) {
        // Without its file, a key that stays opens nothing.
        let _ = Entry::new(SERVICE, name).and_then(|it| it.delete_credential());
    }
}

#[cfg(not(feature = "keyring"))]
mod system {
    pub fn key(_: &str) -> Result<String, String> {
        Err("this server was built without the feature `keyring`".into())
    }

    pub use self::key as key_or_new;

    pub fn forget(_: &str) {}
}

pub(super) use system::{forget, key, key_or_new};
