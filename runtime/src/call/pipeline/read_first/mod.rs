//! The reads of a `lookup` and a `merge`. Each is a call of its own to pins, hooks, the policy and
//! the audit log.

#[cfg(test)]
mod tests;

use serde_json::{Map, Value};

use super::{Invocation, Prepared, Stop};
use crate::call::arguments::lookup::{check_ids, id_of, may_be_name};
use crate::call::arguments::merge::{Current, merge, remove_nulled, require};
use crate::call::arguments::{bind, pinned_from_environment};
use crate::call::policy::Permission;
use crate::common::json::{size, text};
use crate::common::paths;
use crate::model::catalog::Target;
use crate::model::reply::Reply;
use crate::model::surface::{InputSource, Lookup, Merge, PriorRead};
use crate::result::Content;
use crate::state::ledger::Verdict;
use crate::{Code, Effect, Failure};

/// What a read is made for.
#[derive(Clone, Copy)]
enum Purpose {
    /// The things on all pages of a list, as the result hook leaves them.
    List,
    /// One object as the API returned it, since what a hook hides must still be written back.
    Object,
}

impl<'a> Invocation<'a> {
    pub(super) async fn read_first(&mut self, call: &mut Prepared<'a>) -> Result<(), Stop> {
        self.look_up_all(call).await?;
        match &call.target.operation.merge {
            Some(rule) => self.merge(rule, call).await,
            None => Ok(()),
        }
    }

    pub(super) async fn look_up_all(&mut self, call: &mut Prepared<'a>) -> Result<(), Stop> {
        let operation = call.target.operation;
        for lookup in &operation.lookups {
            self.look_up(lookup, call).await?;
        }
        if !operation.lookups.is_empty() {
            check_ids(&call.target, &call.checked.given)?;
        }
        Ok(())
    }

    async fn look_up(&mut self, lookup: &Lookup, call: &mut Prepared<'a>) -> Result<(), Stop> {
        let mut names = paths::values(&mut call.checked.given, &lookup.at).into_iter();
        if !names.any(|it| may_be_name(it)) {
            return Ok(());
        }
        let list = self.read_for(call, &lookup.read, Purpose::List).await.map_err(|stop| {
            explained(stop, &format!("a name in `{}` could not be looked up", lookup.at))
        })?;
        let things = list.data.as_array().map_or(&[][..], Vec::as_slice);
        for arguments in [&mut call.checked.given, &mut call.request.arguments] {
            let values = paths::values(arguments, &lookup.at);
            for name in values.into_iter().filter(|it| may_be_name(it)) {
                *name = id_of(lookup, name, things)?;
            }
        }
        Ok(())
    }

    async fn merge(&mut self, rule: &Merge, call: &mut Prepared<'a>) -> Result<(), Stop> {
        let read = self.read_for(call, &rule.read, Purpose::Object).await;
        let Prepared { target, checked, request, .. } = call;
        let is_whole = rule.to_create.iter().all(|name| request.arguments.contains_key(name));
        match read {
            Ok(current) => merge(target, rule, &checked.given, current, request)?,
            Err(Stop::Failed(failure)) if failure.code == Code::NotFound && is_whole => {
                require(&rule.required, request, "a new object needs")?;
            }
            Err(stop) => return Err(explained(stop, "the object could not be read first")),
        }
        // A rule sees the values that are sent, and would miss one that is taken away.
        if remove_nulled(target, &checked.given, request) && !self.grants.is_free(target) {
            let message = "Nothing was written. The policy has rules for this action, so a null \
                cannot remove a member. Give it a value, or leave it out.";
            return Err(Failure::invalid(message).into());
        }
        Ok(())
    }

    async fn read_for(
        &mut self,
        call: &Prepared<'a>,
        read: &PriorRead,
        purpose: Purpose,
    ) -> Result<Current, Stop> {
        let catalog = &self.engine.catalog;
        let target = Target::of(catalog, &read.operation).ok_or(Stop::Fault)?;
        if target.operation.effect != Effect::Read {
            return Err(Stop::Fault);
        }
        let tool = catalog.home_of(target.entry);
        let mut reading = Invocation::begin(self.engine, self.context, self.options, tool);
        (reading.is_prior_read, reading.record.nested) = (true, true);
        reading.record.concerns(&target);
        let mut found = async {
            let prepared = reading.prepare_as_given(target, inputs(call, read, &target)?).await?;
            let permission = reading.check_policy(&target, Some(&prepared.request.arguments))?;
            // A person is asked once, about the call that the model made.
            if let Permission::Confirm(reason) = permission {
                if !self.is_confirmed {
                    self.confirm(call, &[], reason).await?;
                }
                (self.is_confirmed, reading.is_confirmed) = (true, true);
            }
            match purpose {
                Purpose::List => reading.list(&prepared).await,
                Purpose::Object => reading.object(&prepared).await,
            }
        }
        .await;
        reading.finish(found.as_ref().map(|it| size(&it.data)));
        // A call to make next would show the operator's value.
        if let Err(Stop::Failed(failure)) = &mut found
            && pinned_from_environment(call.target.operation).next().is_some()
        {
            failure.next = None;
        }
        found
    }

    async fn list(&mut self, prepared: &Prepared<'a>) -> Result<Current, Stop> {
        let content = self.execute_all_pages(prepared).await?.content;
        // What was not read may have the same name.
        if let Some(why) = content.sure_shortfall() {
            let message = format!("{}. Give an id instead.", why.trim_end_matches('.'));
            return Err(Failure::new(Code::Rejected, message).into());
        }
        let data = content.list(&prepared.target.operation.result);
        Ok(Current { data, reply: Reply::default() })
    }

    async fn object(&mut self, prepared: &Prepared<'a>) -> Result<Current, Stop> {
        let Prepared { target, request, .. } = prepared;
        self.authorise(target, &request.arguments, None).await?;
        let verdict = self.send(prepared).await?;
        let reply =
            if let Verdict::Done(reply) = &verdict { reply.clone() } else { Reply::default() };
        self.outcome(prepared, verdict).await?;
        let content = Content::read(target.operation, &target.catalog.schemas, request, &reply);
        Ok(Current { data: content.data.value(), reply })
    }
}

/// The arguments of a read. One that is pinned to something else than the call is about stops it.
fn inputs(call: &Prepared, read: &PriorRead, of: &Target) -> Result<Map<String, Value>, Failure> {
    let (mut given, pinned) = (Map::new(), bind(of.operation, Map::new())?);
    for argument in &of.operation.arguments {
        let value = match read.with.get(&argument.wire.key()) {
            Some(InputSource::Argument(name)) => call.request.arguments.get(name),
            Some(InputSource::Value(value)) => Some(value),
            None => None,
        };
        let (Some(value), name) = (value, &argument.name) else { continue };
        if argument.is_open() {
            given.insert(name.clone(), value.clone());
        } else if pinned.get(name).map(text) != Some(text(value)) {
            let message = format!("This server may not read with that value of `{name}`.");
            return Err(Failure::new(Code::Forbidden, message));
        }
    }
    Ok(given)
}

fn explained(mut stop: Stop, what: &str) -> Stop {
    if let Stop::Failed(failure) = &mut stop {
        failure.message.insert_str(0, &format!("Nothing was written: {what}. "));
    }
    stop
}
