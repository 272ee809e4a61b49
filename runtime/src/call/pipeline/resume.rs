//! The built-in `continue_result`, whose pages the policy judges like the call that they came from.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::authorise::CONFIRMED;
use super::{Invocation, Prepared, Stop};
use crate::call::arguments::{bind, pinned_from_environment};
use crate::common::json::{is_filler, one_or_many};
use crate::common::words::clip;
use crate::model::catalog::Target;
use crate::model::surface::Endpoint;
use crate::result::Page;
use crate::{Code, Failure};

const CURSOR: &str = "cursor";

/// The call that a stored page came from, so that the policy of a later moment can judge it.
#[derive(Serialize, Deserialize)]
struct Origin {
    action: String,
    operation: Endpoint,
    arguments: Map<String, Value>,
    confirmed: bool,
}

impl Invocation<'_> {
    /// What to keep with the rest of a result. The operator's secrets stay out of the store.
    pub(super) fn origin(&self, prepared: &Prepared) -> Value {
        let Prepared { target, request, .. } = prepared;
        let mut arguments = request.arguments.clone();
        for name in pinned_from_environment(target.operation) {
            arguments.shift_remove(name);
        }
        json!(Origin {
            action: target.catalog.full_name(target.entry),
            operation: target.operation.endpoint.clone(),
            arguments,
            confirmed: self.record.decision == CONFIRMED,
        })
    }

    pub(super) async fn resume(&mut self, arguments: Map<String, Value>) -> Result<Page, Stop> {
        let cursor = cursor_of(arguments)?;
        let (page, origin) = self.engine.pages.resume(&cursor, &self.owner()).await?;
        // The result of several items has an origin for each.
        for origin in one_or_many(&origin) {
            self.authorise_again(origin).await?;
        }
        Ok(page)
    }

    async fn authorise_again(&mut self, origin: &Value) -> Result<(), Stop> {
        let catalog = &self.engine.catalog;
        let found = Origin::deserialize(origin).ok().and_then(|origin| {
            let mut targets = Target::all(catalog, catalog.named(&origin.action)?);
            Some((targets.find(|it| it.operation.endpoint == origin.operation)?, origin))
        });
        let Some((target, origin)) = found else {
            let message = "This cursor belongs to an action that this server does not have.";
            return Err(Failure::new(Code::NotFound, message).into());
        };
        self.record.concerns(&target);
        let mut arguments = bind(target.operation, Map::new())?;
        arguments.extend(origin.arguments);
        if origin.confirmed {
            self.check_policy(&target, Some(&arguments))?;
        } else {
            self.authorise(&target, &arguments, None).await?;
        }
        Ok(())
    }
}

fn cursor_of(mut arguments: Map<String, Value>) -> Result<String, Failure> {
    let cursor = arguments.shift_remove(CURSOR);
    if let Some((stray, _)) = arguments.iter().find(|(_, value)| !is_filler(value)) {
        let stray = clip(stray, 64);
        return Err(Failure::invalid(format!("This tool takes only `{CURSOR}`, not `{stray}`.")));
    }
    match cursor {
        Some(Value::String(cursor)) if !cursor.is_empty() => Ok(cursor),
        _ => Err(Failure::invalid(format!(
            "`{CURSOR}` is required. Send the `more.next` of a result that was cut, as it is."
        ))),
    }
}
