//! What the generator needs of the runtime. None of it is a stable interface.

mod routes;
pub mod source;

use std::process::ExitCode;
use std::sync::Arc;

use serde_json::{Map, Value};

pub use self::routes::{Route, routes};
pub use crate::api::{LoginArgs, LogoutArgs};
pub use crate::common::english;
pub use crate::common::ids::hex;
pub use crate::common::jq;
pub use crate::common::json::{one_or_many, sole_type};
pub use crate::common::media::essence;
pub use crate::common::subschemas::each_subschema;
pub use crate::common::suggest::{by_likeness, nearest};
pub use crate::common::text_file::decode;
pub use crate::common::words::{head, listed, shell_word, shortened};
pub use crate::common::{pointer, template, time};
pub use crate::model::verb::Verb;
pub use crate::result::quote_long_decimals;
pub use crate::run::ServerArgs;
pub use crate::state::ledger::{LedgerArgs, command as ledger};

use crate::call::arguments::{self, Author};
use crate::call::capabilities::Capabilities;
use crate::call::hooks::Installed;
use crate::call::pipeline::{CallOptions, Engine, Stop, error_envelope};
use crate::call::policy::Grants;
use crate::call::routing::{self, Destination, Picked};
use crate::call::search;
use crate::model::catalog::Catalog;
use crate::model::schemas::Schemas;
use crate::model::surface::{Action, Definitions, Endpoint, Listing, Surface};
use crate::{Call, Caller, Code, Effect, Failure, api, run};

/// Runs a surface as a generated binary would, without hooks.
pub fn serve(surface: Surface, args: ServerArgs) -> ExitCode {
    run::exit_status(run::serve(Installed::default(), surface.into(), &args))
}

pub fn login(surface: Surface, args: &LoginArgs) -> ExitCode {
    run::finish(api::login(&surface.into(), args))
}

pub fn logout(surface: Surface, args: &LogoutArgs) -> ExitCode {
    run::finish(api::logout(&surface.into(), args))
}

pub fn doctor(surface: Surface, args: &ServerArgs) -> ExitCode {
    run::doctor(Installed::default(), surface.into(), args)
}

/// To be called before an HTTPS client is made.
pub fn install_cryptography() {
    crate::common::tls::provider();
}

/// Says where calls would lead. It sends nothing and opens nothing.
pub struct Router {
    catalog: Catalog,
    capabilities: Capabilities,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    UnknownTool,
    /// The result of `list_capabilities`.
    Answered(Value),
    /// A call of `continue_result`.
    Continuation,
    /// `answer` is the error that a model would get.
    Invalid {
        operation: Option<Endpoint>,
        answer: Value,
    },
    /// `arguments` are normalised, and without defaults and pins.
    Valid {
        operation: Endpoint,
        effect: Effect,
        arguments: Map<String, Value>,
    },
}

impl Router {
    pub fn new(surface: Surface) -> Self {
        Self { catalog: surface.into(), capabilities: Capabilities::default() }
    }

    pub fn resolve(&self, call: &Call) -> Resolution {
        let caller = Caller::default();
        let grants = Grants::new(&self.catalog, &caller, None, false);
        let resolved =
            routing::route(&grants, call.clone()).and_then(|destination| match destination {
                Destination::Action(picked) => self.validate(picked),
                Destination::Each(mut items) => {
                    items.pop().map_or(Ok(Resolution::UnknownTool), |last| self.validate(last))
                }
                Destination::Search(arguments) => {
                    (self.capabilities.answer(&grants, arguments)).map(Resolution::Answered)
                }
                Destination::Continue(_) => Ok(Resolution::Continuation),
                Destination::UnknownTool => Ok(Resolution::UnknownTool),
            });
        resolved.unwrap_or_else(|failure| invalid(None, &failure))
    }

    fn validate(&self, picked: Picked) -> Result<Resolution, Failure> {
        let (target, given) = picked.choose(&self.catalog)?;
        let (operation, effect) = (target.operation.endpoint.clone(), target.operation.effect);
        Ok(match arguments::check(&target, given, Author::Caller, &|_| true) {
            Ok(checked) => Resolution::Valid { operation, effect, arguments: checked.given },
            Err(failure) => invalid(Some(operation), &failure),
        })
    }
}

fn invalid(operation: Option<Endpoint>, failure: &Failure) -> Resolution {
    Resolution::Invalid { operation, answer: error_envelope(failure) }
}

/// The ranking of `list_capabilities`, over any actions.
pub struct Ranker(search::Index);

impl Ranker {
    pub fn new(actions: impl IntoIterator<Item = Action>) -> Self {
        let actions = actions.into_iter().map(|action| (None, action));
        Self(search::Index::new(actions, &Schemas::from(Definitions::new())))
    }

    /// The position of the action that answers `query` best, if any shares a word with it.
    pub fn best(&self, query: &str) -> Option<usize> {
        self.0.rank(query).first().map(|hit| hit.action)
    }
}

/// A server in this process, called as the local user by a client that cannot confirm.
pub struct Session {
    engine: Arc<Engine>,
    caller: Arc<Caller>,
}

/// The envelope of a result or an error.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub is_error: bool,
    pub body: Value,
}

impl Session {
    pub fn open(surface: Surface, args: &ServerArgs) -> Result<Self, String> {
        let engine = Engine::new(surface.into(), Installed::default(), &args.engine)?;
        Ok(Self { engine, caller: Arc::new(Caller::local()) })
    }

    pub fn tools(&self) -> Vec<Listing> {
        self.engine.grants(&self.caller).listings()
    }

    /// None for an unknown tool.
    pub async fn call(&self, call: Call) -> Option<Outcome> {
        self.run(call, CallOptions::default()).await
    }

    /// Answers with the reply itself, not narrowed, abridged or cut. A write is sent even if it is
    /// the same as an earlier one.
    pub async fn call_raw(&self, call: Call) -> Option<Outcome> {
        let key = Some(crate::common::ids::random_id());
        self.run(call, CallOptions { whole: true, key, ..CallOptions::default() }).await
    }

    /// Answers with the HTTP request as `data`, its secrets masked, and sends nothing.
    pub async fn dry_run(&self, call: Call) -> Option<Outcome> {
        self.run(call, CallOptions { dry_run: true, ..CallOptions::default() }).await
    }

    /// Waits until every write has its outcome recorded.
    pub async fn close(&self) {
        self.engine.drain().await;
    }

    async fn run(&self, call: Call, options: CallOptions) -> Option<Outcome> {
        let context = self.engine.context(Arc::clone(&self.caller));
        let (is_error, body) = match self.engine.run(context, call, options).await {
            Ok(answer) => (false, answer.envelope),
            Err(Stop::Failed(failure)) => (true, error_envelope(&failure)),
            Err(Stop::UnknownTool) => return None,
            Err(_) => (true, error_envelope(&Failure::new(Code::Rejected, "The server failed."))),
        };
        Some(Outcome { is_error, body })
    }
}
