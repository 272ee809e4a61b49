//! One suite for both backends: it runs on PostgreSQL when `TOOLFOLD_TEST_POSTGRES` holds a URL.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use tempfile::TempDir;

use super::sql::Statement;
use super::*;
use crate::common::ids::random_id;
use crate::model::reply::Reply;
use crate::{Caller, Effect};

const HOUR: Duration = Duration::from_secs(60 * 60);

/// An empty store of a test's own.
pub(crate) struct Scratch {
    pub state: String,
    _folder: TempDir,
}

impl Scratch {
    pub async fn new() -> Self {
        let mut scratch = Self::file();
        if let Ok(url) = std::env::var("TOOLFOLD_TEST_POSTGRES") {
            let schema = format!("test_{}", random_id());
            let create = Statement::write(format!("CREATE SCHEMA {schema}").leak());
            Store::new(Some(&url)).run(create).await.unwrap();
            let joint = if url.contains('?') { '&' } else { '?' };
            scratch.state = format!("{url}{joint}options=-csearch_path%3D{schema}");
        }
        scratch
    }

    pub fn file() -> Self {
        let folder = TempDir::new().unwrap();
        Self { state: folder.path().join("new/state.db").display().to_string(), _folder: folder }
    }

    /// A handle that shares only the database with any other, as another process would.
    pub fn store(&self) -> Store {
        let store = Store::new(Some(&self.state));
        // Takes the first sweep's turn, which in the background would race with `let_pass`.
        store.0.sweeps.is_due(0);
        store
    }

    /// Makes everything in the store older.
    pub async fn let_pass(&self, time: Duration) {
        let store = self.store();
        for text in [
            "UPDATE toolfold_entries
             SET started = started - $1, settled = settled - $1, expires = expires - $1",
            "UPDATE toolfold_pages SET expires = expires - $1",
            "UPDATE toolfold_nonces SET expires = expires - $1",
        ] {
            store.run(Statement::write(text).bind(time)).await.unwrap();
        }
    }

    pub async fn sweep(&self) {
        self.store().sweep(i64::MAX).await.unwrap();
    }

    async fn rows(&self) -> i64 {
        const COUNT: &str = "SELECT (SELECT count(*) FROM toolfold_entries)
            + (SELECT count(*) FROM toolfold_pages) + (SELECT count(*) FROM toolfold_nonces)";
        let mut rows = self.store().run(Statement::read(COUNT)).await.unwrap();
        rows[0].integer().unwrap()
    }

    /// Whether the text is anywhere in the database file or its log.
    pub fn shows(&self, text: &str) -> bool {
        let read = |suffix| std::fs::read(format!("{}{suffix}", self.state)).unwrap_or_default();
        ["", "-wal"].into_iter().any(|it| String::from_utf8_lossy(&read(it)).contains(text))
    }

    fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(&self.state).unwrap()
    }
}

pub(crate) fn owner(subject: &str) -> Owner {
    let caller = Caller { subject: subject.into(), ..Caller::default() };
    Owner::new(&caller, "")
}

fn identity(key: &str) -> Identity {
    Identity { key: key.into(), request: key.into(), seal: Seal::of(&[key]) }
}

async fn claim(store: &Store, key: &str) -> Result<Option<Attempt>, StoreError> {
    let attempt = Attempt::new(key, "");
    let claim = Claim {
        attempt: &attempt,
        identity: &identity(key),
        owner: &owner("ann"),
        service: "shop",
        operation: "POST /orders",
        resource: "/orders",
        effect: Effect::Create,
        job: "",
        lease: HOUR,
        lifetime: HOUR,
    };
    Ok(store.claim(&claim).await?.then_some(attempt))
}

async fn finish(store: &Store, key: &str, bytes: usize) {
    let attempt = claim(store, key).await.unwrap().unwrap();
    let reply = Reply { body: vec![0; bytes].into(), ..Reply::default() };
    let outcome = Outcome::done(Some(&reply), HOUR).sealed(&Seal::of(&[key]));
    assert!(store.settle(&attempt, &outcome).await.unwrap());
}

async fn state(store: &Store, key: &str) -> State {
    store.history(&identity(key), &owner("ann"), None, None).await.unwrap().remove(0).state
}

/// Checks that writes are refused in words that say why, and that pages still work.
async fn assert_refuses(store: &Store, words: &str) {
    let error = claim(store, "refused").await.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    let id = store.put_page(&owner("ann"), "rest".into()).await;
    assert_eq!(store.page(&owner("ann"), &id).await.unwrap().unwrap(), "rest");
}

#[tokio::test]
async fn processes_that_start_together_agree_on_one_claim_and_one_secret() {
    let scratch = Scratch::new().await;
    let stores: Vec<_> = (0..8).map(|_| scratch.store()).collect();
    let claims = join_all(stores.iter().map(|store| claim(store, "k"))).await;
    assert_eq!(claims.into_iter().filter_map(Result::unwrap).count(), 1);

    let secrets =
        join_all(stores.iter().map(|store| async { store.secret().await.unwrap() })).await;
    assert!(secrets.iter().all(|secret| *secret == secrets[0]));
    assert_ne!(secrets[0], Scratch::new().await.store().secret().await.unwrap());

    let spent = join_all(stores.iter().map(|store| store.spend_nonce("n", HOUR))).await;
    assert_eq!(spent.into_iter().filter(|first| *first.as_ref().unwrap()).count(), 1);
}

#[tokio::test]
async fn a_sender_that_lost_its_lease_can_report_only_success() {
    let scratch = Scratch::new().await;
    let store = scratch.store();
    let late = claim(&store, "k").await.unwrap().unwrap();
    assert!(store.take_over(&late, "second", HOUR).await.unwrap());
    assert!(!store.take_over(&late, "third", HOUR).await.unwrap());

    let refused = Outcome::refused(None, &crate::Failure::new(crate::Code::Unavailable, "no"));
    assert!(!store.settle(&late, &refused).await.unwrap());
    assert_eq!(state(&store, "k").await, State::InFlight);
    assert!(store.settle(&late, &Outcome::done(None, HOUR)).await.unwrap());
    assert_eq!(state(&store, "k").await, State::Done(None));
}

#[tokio::test]
async fn a_page_is_its_owners_until_it_expires() {
    let scratch = Scratch::new().await;
    let body = Bytes::from_static(b"\0\xff rest");
    let id = scratch.store().put_page_within(HOUR, &owner("ann"), body.clone()).await;
    let fetch = async |who, id: &str| scratch.store().page(&owner(who), id).await.unwrap();
    assert_eq!(fetch("ann", &id).await, Some(body));
    assert_eq!(fetch("bob", &id).await, None);
    assert_eq!(fetch("ann", "\0' OR 1=1").await, None);
    scratch.let_pass(HOUR).await;
    assert_eq!(fetch("ann", &id).await, None);
}

#[tokio::test]
async fn a_sweep_removes_what_has_expired() {
    let scratch = Scratch::new().await;
    let store = scratch.store();
    finish(&store, "old", 10).await;
    store.put_page_within(HOUR, &owner("ann"), "rest".into()).await;
    store.spend_nonce("n", HOUR).await.unwrap();
    scratch.sweep().await;
    assert_eq!(scratch.rows().await, 3);

    scratch.let_pass(HOUR * 2).await;
    finish(&store, "new", 10).await;
    scratch.sweep().await;
    assert_eq!(scratch.rows().await, 1);
}

#[tokio::test]
async fn a_page_is_sealed_and_what_expires_leaves_no_trace() {
    let scratch = Scratch::file();
    let store = scratch.store();
    store.put_page_within(HOUR, &owner("ann"), "a-secret".into()).await;
    finish(&store, "some-key", 10).await;
    assert!(!scratch.shows("a-secret") && scratch.shows("some-key"));

    // An entry that lasts does not keep those that began after it.
    let lasting = "UPDATE toolfold_entries SET started = 0, expires = expires * 2 WHERE key = 'k'";
    claim(&store, "k").await.unwrap();
    store.run(Statement::write(lasting)).await.unwrap();
    scratch.let_pass(HOUR * 2).await;
    scratch.sweep().await;
    assert!(!scratch.shows("some-key"));
}

#[tokio::test]
async fn a_file_from_before_seals_opens_whole_and_loses_what_it_had_deleted() {
    let scratch = Scratch::file();
    std::fs::create_dir(scratch.store().file().unwrap().parent().unwrap()).unwrap();
    let row = |key: &str, body: &str| {
        format!(
            "INSERT INTO toolfold_entries VALUES ('{key}', '', 'i', '{key}', '', '', '', '', '', '',
                '', '', 'done', 0, 0, 1 << 62, 201, '[]', CAST('{body}' AS BLOB));"
        )
    };
    let (tables, rows) =
        (schema::pending(0).next().unwrap(), row("k", "kept") + &row("x", "a-secret"));
    let deletion = "DELETE FROM toolfold_entries WHERE key = 'x'";
    let script = format!("{}; {tables} {rows} {deletion}", schema::BOOKKEEPING);
    scratch.sqlite().execute_batch(&script).unwrap();
    assert!(scratch.shows("a-secret"));

    let kept = Reply { status: 201, body: "kept".into(), ..Reply::default() };
    assert_eq!(state(&scratch.store(), "k").await, State::Done(Some(kept)));
    assert!(!scratch.shows("a-secret"));
}

#[tokio::test]
async fn over_budget_the_oldest_replies_go_and_their_entries_stay() {
    let scratch = Scratch::new().await;
    let store = scratch.store();
    let mut pages = Vec::new();
    for key in ["old", "new"] {
        finish(&store, key, 1000).await;
        pages.push(store.put_page_within(HOUR, &owner("ann"), vec![0; 1000].into()).await);
    }
    store.sweep(1500).await.unwrap();
    assert_eq!(state(&store, "old").await, State::Done(None));
    assert!(matches!(state(&store, "new").await, State::Done(Some(_))));
    assert!(store.page(&owner("ann"), &pages[0]).await.unwrap().is_none());
    assert!(store.page(&owner("ann"), &pages[1]).await.unwrap().is_some());
}

#[tokio::test]
async fn what_a_newer_server_added_is_no_obstacle() {
    let scratch = Scratch::new().await;
    for text in [
        "ALTER TABLE toolfold_entries ADD COLUMN later TEXT NOT NULL DEFAULT ''",
        "INSERT INTO toolfold_migrations VALUES (1000)",
    ] {
        scratch.store().run(Statement::write(text)).await.unwrap();
    }
    assert!(claim(&scratch.store(), "k").await.unwrap().is_some());
}

#[tokio::test]
async fn a_newer_format_refuses_writes() {
    let scratch = Scratch::new().await;
    let store = scratch.store();
    let raise = match store.file() {
        Some(_) => "PRAGMA user_version = 99",
        None => "UPDATE toolfold_format SET format = 99",
    };
    store.run(Statement::write(raise)).await.unwrap();
    assert_refuses(&scratch.store(), "newer format 99").await;
}

#[tokio::test]
async fn a_damaged_file_is_left_alone_and_can_be_moved_away() {
    let scratch = Scratch::file();
    let (store, text) = (scratch.store(), "not a database ".repeat(100));
    std::fs::create_dir(store.file().unwrap().parent().unwrap()).unwrap();
    std::fs::write(&scratch.state, &text).unwrap();
    assert_refuses(&store, "is damaged").await;
    assert_eq!(std::fs::read_to_string(&scratch.state).unwrap(), text);

    std::fs::remove_file(&scratch.state).unwrap();
    assert!(claim(&store, "k").await.unwrap().is_some());
}

#[tokio::test]
async fn another_programs_database_is_refused() {
    let scratch = Scratch::file();
    std::fs::create_dir(scratch.store().file().unwrap().parent().unwrap()).unwrap();
    scratch.sqlite().execute_batch("CREATE TABLE photos (id)").unwrap();
    assert_refuses(&scratch.store(), "other program's").await;
}

#[tokio::test]
async fn a_locked_file_refuses_writes_until_it_is_free() {
    let scratch = Scratch::file();
    let store = scratch.store();
    store.check().await.unwrap();
    let neighbour = scratch.sqlite();
    neighbour.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_refuses(&store, "is locked").await;
    drop(neighbour);
    assert!(claim(&store, "k").await.unwrap().is_some());
}

#[tokio::test]
async fn a_full_disk_refuses_writes() {
    let scratch = Scratch::file();
    let store = scratch.store();
    store.run(Statement::write("PRAGMA max_page_count = 1")).await.unwrap();
    let error = claim(&store, &"k".repeat(100_000)).await.unwrap_err();
    assert!(error.to_string().contains("full disk"), "{error}");
}

#[cfg(unix)]
#[tokio::test]
async fn the_files_are_private_and_made_on_first_use() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::file();
    let store = scratch.store();
    assert!(!store.file().unwrap().exists());
    claim(&store, "k").await.unwrap();
    for _ in ["new", "there before"] {
        scratch.store().check().await.unwrap();
        for file in ["", "-wal", "-shm"].map(|suffix| format!("{}{suffix}", scratch.state)) {
            let mode = std::fs::metadata(&file).unwrap().permissions().mode();
            assert_eq!(mode & 0o777, 0o600, "{file}");
            std::fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
        }
    }
}

#[cfg(feature = "postgres")]
#[tokio::test]
async fn a_database_that_hangs_up_refuses_writes_without_showing_the_password() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("postgres://ann:hunter2@{}/x", listener.local_addr().unwrap());
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    let store = Store::new(Some(&url));
    assert_refuses(&store, "PostgreSQL").await;
    assert!(!store.check().await.unwrap_err().to_string().contains("hunter2"));
}

#[tokio::test]
async fn a_lock_has_one_holder_and_a_sealed_text_opens_only_for_its_facts() {
    let scratch = Scratch::new().await;
    let (one, other) = (scratch.store(), scratch.store());
    assert!(one.lock(&["a"], Duration::ZERO).await.unwrap());
    assert!(other.lock(&["a"], HOUR).await.unwrap());
    assert!(!one.lock(&["a"], HOUR).await.unwrap());
    other.unlock(&["a"]).await.unwrap();
    assert!(one.lock(&["a"], HOUR).await.unwrap());

    for text in ["first", "second"] {
        one.keep_sealed(&["a"], text).await.unwrap();
        assert_eq!(other.sealed(&["a"]).await.unwrap().as_deref(), Some(text));
    }
    assert_eq!(other.sealed(&["b"]).await.unwrap(), None);
}
