//! The parts of a running server, which all its calls and transports share.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio_util::task::TaskTracker;

use crate::api::Upstream;
use crate::call::audit::{AuditLog, Record};
use crate::call::capabilities::Capabilities;
use crate::call::hooks::Installed;
use crate::call::policy::{Grants, PolicyFile, Standing};
use crate::call::settings::ServerArgs;
use crate::model::catalog::Catalog;
use crate::model::surface::Service;
use crate::request::UploadFolders;
use crate::result::{self, Pages};
use crate::state::ledger::Ledger;
use crate::state::store::Store;
use crate::{Caller, Context};

type Observer = Box<dyn Fn(&Record) + Send + Sync>;

pub(crate) struct Engine {
    pub catalog: Catalog,
    pub(super) hooks: Installed,
    pub(super) capabilities: Capabilities,
    pub(super) upload_folders: UploadFolders,
    pub(super) upstream: Upstream,
    pub(super) store: Store,
    pub(super) ledger: Ledger,
    pub(super) pages: Pages,
    /// The calls that may write.
    pub(super) writes: TaskTracker,
    pub(super) timeout: Duration,
    base_url: Option<String>,
    policy: Option<PolicyFile>,
    read_only: bool,
    audit: Option<AuditLog>,
    pub(super) observer: OnceLock<Observer>,
}

impl Engine {
    /// Checks the settings. The network and the store are not touched until a call needs them.
    pub fn new(catalog: Catalog, hooks: Installed, args: &ServerArgs) -> Result<Arc<Self>, String> {
        let store = Store::new(args.state.as_deref());
        if let Some(fault) = store.misconfiguration() {
            return Err(fault.to_string());
        }
        let options = args.upstream();
        let policy = (args.policy.as_deref()).map(|path| PolicyFile::open(path, &catalog));
        let audit = (args.audit.as_deref()).map(|path| AuditLog::open(path, args.run_id.clone()));
        let cap = args.max_result_bytes.unwrap_or(result::DEFAULT_MAX_BYTES);
        Ok(Arc::new(Self {
            hooks,
            capabilities: Capabilities::default(),
            upload_folders: UploadFolders::new(&args.upload_dir)?,
            ledger: Ledger::new(store.clone(), &catalog.service.name, options.timeout),
            timeout: options.timeout,
            base_url: options.base_url.clone(),
            upstream: Upstream::new(&catalog.service, options)?,
            pages: Pages::new(store.clone(), cap),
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
        Context {
            server: Arc::<Self>::clone(self),
            caller,
            depth: 0,
            repetition: None,
            job: String::new(),
        }
    }

    pub fn service(&self) -> &Service {
        &self.catalog.service
    }

    /// What the caller may do under the policy as it stands now.
    pub fn grants<'a>(&'a self, caller: &'a Caller) -> Grants<'a> {
        Grants::new(&self.catalog, caller, self.standing(), self.read_only)
    }

    /// Whether the tool list can differ between callers, and over time.
    pub fn has_policy(&self) -> bool {
        self.policy.is_some()
    }

    /// Waits until the writes in flight have their outcomes recorded.
    pub async fn drain(&self) {
        self.writes.close();
        self.writes.wait().await;
        self.ledger.flush().await;
    }

    /// What stands for the base URL in the key of a hand-written tool, which may call the API too.
    pub(super) fn hand_written_base(&self) -> String {
        let base_url = self.base_url.as_deref().unwrap_or("");
        format!("tool:{}/{base_url}", self.service().name)
    }

    pub(super) fn report(&self, record: Record) {
        let (action, took) = (record.action.as_deref(), record.duration);
        tracing::debug!(tool = record.tool, action, outcome = record.outcome, ?took, "call");
        if let Some(audit) = &self.audit {
            audit.append(&record);
        }
        if let Some(observer) = self.observer.get() {
            observer(&record);
        }
    }

    pub(super) fn standing(&self) -> Standing {
        (self.policy.as_ref()).map_or_else(Standing::default, |file| file.current(&self.catalog))
    }
}
