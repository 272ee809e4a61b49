//! The `doctor` command: makes one harmless read, and says what keeps a server from working.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::api::{needed_scopes, reads_without_arguments};
use crate::call::arguments::variable;
use crate::call::pipeline::{CallOptions, Engine, Stop};
use crate::common::words::{listed, printable};
use crate::model::catalog::{Extras, Target};
use crate::model::surface::Binding;
use crate::{Caller, Code, Failure};

const LIST_ROOM: usize = 400;

/// A subject, with what holds of it or what is wrong with it.
type Finding = (&'static str, Result<String, String>);

/// Prints a line for each finding, and succeeds if all is well.
pub(super) async fn examine(engine: &Arc<Engine>) -> ExitCode {
    let url = engine.upstream.shown_url().map_err(|problem| format!("{problem} Give --base-url."));
    let credentials = engine.upstream.describe_credentials().map_err(|it| it.message);
    let can_send = url.is_ok() && credentials.is_ok();
    let mut findings = vec![("URL", url), ("credentials", credentials)];
    findings.extend(unset_pins(engine));
    if can_send {
        let (subject, found) = read(engine).await;
        findings.retain(|(known, _)| *known != subject);
        findings.push((subject, found));
    }
    findings.extend(scopes(engine));
    findings.push(("state file", state(engine).await));
    engine.drain().await;

    for (subject, found) in &findings {
        let (mark, text) = found.as_ref().map_or_else(|it| ("WRONG", it), |it| ("ok", it));
        let _ = writeln!(std::io::stdout(), "{mark:5}  {subject:11}  {}", printable(text));
    }
    let is_well = findings.iter().all(|(_, found)| found.is_ok());
    if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

async fn read(engine: &Arc<Engine>) -> Finding {
    let caller = Arc::new(Caller::local());
    let grants = engine.grants(&caller);
    let reads = reads_without_arguments(&engine.catalog);
    let Some(target) = reads.iter().find(|it| grants.shows_operation(it) && grants.is_free(it))
    else {
        let untried = "the API answers; its reads all take arguments, so no credential was tried";
        return match engine.upstream.reach().await {
            Ok(()) => ("connection", Ok(untried.into())),
            Err(problem) => (subject_of_unsent(&problem), Err(problem)),
        };
    };
    let (call, endpoint) =
        (target.call(Map::new(), &Extras::default()), &target.operation.endpoint);
    let options = CallOptions { whole: true, ..CallOptions::default() };
    match engine.run(engine.context(Arc::clone(&caller)), call, options).await {
        Ok(answer) if is_web_page(&answer.envelope["data"]) => {
            let problem = "answered with a web page, so the URL is hardly the API's";
            ("URL", Err(format!("{endpoint} {problem}. {}", url_remedy(engine))))
        }
        Ok(_) => ("read", Ok(format!("{endpoint} succeeded"))),
        Err(Stop::Failed(failure)) => diagnosis(engine, target, failure),
        Err(_) => ("read", Err(format!("{endpoint} could not be made"))),
    }
}

fn diagnosis(engine: &Engine, target: &Target, Failure { code, message, .. }: Failure) -> Finding {
    let said = format!("{}: {message}", target.operation.endpoint);
    match code {
        Code::Unauthenticated => ("credentials", Err(said)),
        Code::Forbidden => ("scope", Err(said)),
        Code::NotFound => ("URL", Err(format!("{said} {}", url_remedy(engine)))),
        Code::Unavailable | Code::Rejected => (subject_of_unsent(&message), Err(said)),
        _ => ("read", Err(said)),
    }
}

fn subject_of_unsent(message: &str) -> &'static str {
    if message.contains("--ca-file") { "certificate" } else { "connection" }
}

fn url_remedy(engine: &Engine) -> String {
    let url = engine.upstream.shown_url().unwrap_or_default();
    let usual =
        engine.catalog.service.server.as_ref().map(|it| format!(" (the spec has {})", it.url));
    format!(
        "Check that {url} has the API's whole path{}, and give --base-url.",
        usual.unwrap_or_default()
    )
}

fn is_web_page(data: &Value) -> bool {
    let start = data.as_str().and_then(|text| text.trim_start().get(..5));
    start.is_some_and(|it| ["<!doc", "<html"].contains(&it.to_lowercase().as_str()))
}

fn unset_pins(engine: &Engine) -> Option<Finding> {
    let operations =
        engine.catalog.entries.iter().flat_map(|it| it.action().operations_and_steps());
    let unset = operations.flat_map(|it| &it.arguments).filter_map(|it| match &it.binding {
        Binding::PinEnv(name) => variable(name).is_none().then_some(name),
        _ => None,
    });
    let names = listed(BTreeSet::from_iter(unset), LIST_ROOM);
    (!names.is_empty())
        .then(|| ("pins", Err(format!("set {names}, to which the map pins arguments"))))
}

/// Only a login tells which scopes it has, and only the spec which it needs.
fn scopes(engine: &Engine) -> Option<Finding> {
    let granted = engine.upstream.granted_scopes()?;
    if needed_scopes(&engine.catalog, false).is_empty() {
        return None;
    }
    let lacking_for = |read_only| {
        let needed = needed_scopes(&engine.catalog, read_only);
        listed(needed.iter().filter(|it| !granted.contains(it)), LIST_ROOM)
    };
    let mut lacking = lacking_for(false);
    if engine.read_only && !lacking.is_empty() {
        lacking = lacking_for(true);
    }
    let found = match lacking.is_empty() {
        true => Ok("the login has all that the tools ask for".into()),
        false => Err(format!("the login lacks {lacking}. Sign in again, or serve less.")),
    };
    Some(("scope", found))
}

async fn state(engine: &Engine) -> Result<String, String> {
    let place = engine.store.file().map_or("the database".into(), |it| it.display().to_string());
    match engine.store.secret().await {
        Ok(_) => Ok(format!("{place} can be written")),
        Err(fault) => {
            Err(format!("{fault}. No write will be sent until --state names a usable one."))
        }
    }
}
