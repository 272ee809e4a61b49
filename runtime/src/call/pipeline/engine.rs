//! The parts of a running server, which all its calls and transports share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use tokio_util::task::TaskTracker;

use super::numbering::Start;
use crate::api::{self, Upstream};
use crate::call::audit::{AuditLog, Record};
use crate::call::capabilities::Capabilities;
use crate::call::hooks::Installed;
use crate::call::policy::{Grants, PolicyFile};
use crate::call::related::Routes;
use crate::model::catalog::Catalog;
use crate::model::surface::Endpoint;
use crate::request::UploadFolders;
use crate::result::{self, Pages};
use crate::state::ledger::Ledger;
use crate::state::store::Store;
use crate::{Caller, Context};

/// The flags that hold on every transport.
#[derive(Clone, clap::Args)]
pub(crate) struct EngineArgs {
    #[command(flatten)]
    pub api: api::Options,
    /// Where the ledger and cut results are kept: a file, or postgres://… [default: a file in the
    /// platform's state folder]
    #[arg(long, env = "TOOLFOLD_STATE", value_name = "FILE|URL", hide_env_values = true)]
    state: Option<String>,
    /// List and run only actions that change nothing
    #[arg(long, env = "TOOLFOLD_READ_ONLY", value_parser = BoolishValueParser::new())]
    read_only: bool,
    /// A file of allow, deny and confirm rules, read again when it changes
    #[arg(long, env = "TOOLFOLD_POLICY", value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Append a line of JSON to this file for each call
    #[arg(long, env = "TOOLFOLD_AUDIT", value_name = "FILE")]
    audit: Option<PathBuf>,
    /// The `run` of the audit log's lines [default: new for each process]
    #[arg(long, env = "TOOLFOLD_RUN_ID", value_name = "ID")]
    run_id: Option<String>,
    /// A folder whose files calls may upload by path; may be repeated
    #[arg(long, env = "TOOLFOLD_UPLOAD_DIR", value_name = "DIR")]
    upload_dir: Vec<PathBuf>,
    /// The size at which a result is cut, to be continued
    #[arg(long, env = "TOOLFOLD_MAX_RESULT_BYTES", value_name = "BYTES")]
    #[arg(default_value_t = result::DEFAULT_MAX_BYTES)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(result::LEAST_MAX_BYTES as u64..))]
    max_result_bytes: usize,
}

type Observer = Box<dyn Fn(&Record) + Send + Sync>;

pub(crate) struct Engine {
    pub catalog: Catalog,
    pub(super) hooks: Installed,
    pub(super) capabilities: Capabilities,
    pub(super) routes: Routes,
    pub(super) upload_folders: UploadFolders,
    pub upstream: Upstream,
    pub store: Store,
    pub(super) ledger: Ledger,
    pub(super) pages: Pages,
    /// From where an operation's pages of some length have been found to count.
    pub(super) starts: Mutex<HashMap<(Endpoint, Option<usize>), Start>>,
    /// The calls that may write.
    pub(super) writes: TaskTracker,
    pub(super) timeout: Duration,
    /// Stands for the base URL in the key of a hand-written tool, which may call the API too.
    pub(super) hand_written_base: String,
    pub(super) policy: Option<PolicyFile>,
    pub read_only: bool,
    audit: Option<AuditLog>,
    pub(super) observer: OnceLock<Observer>,
}

impl Engine {
    /// Checks the settings. The network and the store are not touched until a call needs them.
    pub fn new(catalog: Catalog, hooks: Installed, args: &EngineArgs) -> Result<Arc<Self>, String> {
        let store = Store::new(args.state.as_deref());
        if let Some(fault) = store.misconfiguration() {
            return Err(fault.to_string());
        }
        let (service, base_url) = (&catalog.service, args.api.base_url.as_deref().unwrap_or(""));
        let policy = (args.policy.as_deref()).map(|path| PolicyFile::open(path, &catalog));
        let audit = (args.audit.as_deref()).map(|path| AuditLog::open(path, args.run_id.clone()));
        let api = api::Options { read_only: args.read_only, ..args.api.clone() };
        Ok(Arc::new(Self {
            hooks,
            capabilities: Capabilities::default(),
            routes: Routes::default(),
            upload_folders: UploadFolders::new(&args.upload_dir)?,
            ledger: Ledger::new(store.clone(), &service.name, args.api.timeout),
            timeout: args.api.timeout,
            hand_written_base: format!("tool:{}/{base_url}", service.name),
            upstream: Upstream::new(service, api, store.clone())?,
            pages: Pages::new(store.clone(), args.max_result_bytes),
            starts: Mutex::default(),
            store,
            writes: TaskTracker::new(),
            policy: policy.transpose()?,
            read_only: args.read_only,
            audit: audit.transpose()?,
            observer: OnceLock::new(),
            catalog,
        }))
    }

    /// What calls by this caller start from.
    pub fn context(self: &Arc<Self>, caller: Arc<Caller>) -> Context {
        let server = Arc::<Self>::clone(self);
        Context { server, caller, depth: 0, repetition: None, job: String::new(), step: None }
    }

    /// What the caller may do under the policy as it stands now.
    pub fn grants<'a>(&'a self, caller: &'a Caller) -> Grants<'a> {
        let policy = self.policy.as_ref().map(|file| file.current(&self.catalog));
        Grants::new(&self.catalog, caller, policy, self.read_only)
    }

    /// Whether the tool list can differ between callers, and over time.
    pub fn has_policy(&self) -> bool {
        self.policy.is_some()
    }

    /// Waits until the writes in flight have their outcomes recorded, and a new refresh token is kept.
    pub async fn drain(&self) {
        self.writes.close();
        self.writes.wait().await;
        self.upstream.settle().await;
        self.ledger.flush().await;
    }

    pub(super) fn report(&self, record: &Record) {
        let (action, took) = (record.action.as_deref(), record.duration);
        tracing::debug!(tool = record.tool, action, outcome = record.outcome, ?took, "call");
        if let Some(audit) = &self.audit {
            audit.append(record);
        }
        if let Some(observer) = self.observer.get() {
            observer(record);
        }
    }
}
