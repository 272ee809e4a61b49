//! From the ledger's verdict to the data or the failure that the caller gets.

use serde_json::{Map, Value, json};

use super::{Invocation, Prepared};
use crate::call::related::{polling_read, sibling_list, verifying_read};
use crate::common::words::clip;
use crate::model::reply::Reply;
use crate::request::decode_fields;
use crate::result::{Compact, Content, Page, View, sample};
use crate::state::ledger::Verdict;
use crate::{Code, Effect, Failure};

/// How much of its first outcome a possible duplicate quotes.
const QUOTED_OUTCOME: usize = 500;
const ACCEPTED: u16 = 202;
const ONLY_ACCEPTED: &str = "Accepted, but perhaps not finished. `next` reads its status.";

/// The whole of what a request has yielded, before it is narrowed and cut.
pub(super) struct Outcome {
    pub content: Content,
    /// What the envelope says beside the data, as that it is replayed.
    pub remarks: Map<String, Value>,
}

impl Outcome {
    /// Of the server's own making.
    pub fn of(data: &Value) -> Self {
        Self { content: Compact::of(data).into(), remarks: Map::new() }
    }
}

impl Invocation<'_> {
    /// A failure offers the read that leads on from it, where there is one.
    pub(super) async fn outcome(
        &mut self,
        prepared: &Prepared<'_>,
        verdict: Verdict,
    ) -> Result<Outcome, Failure> {
        let (operation, given) = (prepared.target.operation, &prepared.checked.given);
        // The rules about this call's tool do not bear on a call of another.
        let grants = || self.engine.grants(&self.context.caller);
        let in_doubt = |failure, token| Failure {
            next: verifying_read(&grants(), operation, given).map(Box::new),
            repeat: Some(Box::new(prepared.call(Some(token)))),
            ..failure
        };
        let mut remarks = Map::new();
        remarks.extend(prepared.checked.not_sent.clone().map(|it| ("not_sent".into(), it.into())));
        let reply = match verdict {
            Verdict::Done(reply) => reply,
            Verdict::Replayed { reply, note, token } => {
                self.record.replayed = true;
                remarks.insert("replayed".into(), true.into());
                remarks.insert("note".into(), note.into());
                remarks.insert("repeat".into(), json!(prepared.call(Some(token))));
                reply
            }
            Verdict::PossibleDuplicate { mut failure, first, token } => {
                if let Ok(content) = self.content(prepared, &first).await {
                    let outcome = clip(content.data.text(), QUOTED_OUTCOME);
                    failure.message += &format!(" The first outcome: {outcome}");
                }
                return Err(in_doubt(failure, token));
            }
            Verdict::Unknown { failure, token } => return Err(in_doubt(failure, token)),
            Verdict::Failed(mut failure) => {
                if failure.code == Code::NotFound && failure.next.is_none() {
                    failure.next = sibling_list(&grants(), operation, given).map(Box::new);
                }
                return Err(failure);
            }
        };
        self.record.has_succeeded = true;
        let content = self.content(prepared, &reply).await?;
        if reply.status == ACCEPTED
            && let Ok(base_url) = self.engine.upstream.base_url(operation)
            && let Some(data) = sample(content.data.text().as_bytes())
            && let Some(poll) = polling_read(&grants(), &base_url, given, &reply, &data)
        {
            remarks.entry("note").or_insert(ONLY_ACCEPTED.into());
            remarks.insert("next".into(), json!(poll));
        }
        Ok(Outcome { content, remarks })
    }

    /// A reply's data as the result hooks leave it.
    async fn content(&self, prepared: &Prepared<'_>, reply: &Reply) -> Result<Content, Failure> {
        let Prepared { target, request, .. } = prepared;
        let mut content = Content::read(target.operation, &target.catalog.schemas, request, reply);
        if !target.operation.result.decode.is_empty() {
            let mut data = content.data.value();
            decode_fields(&mut data, &target.operation.result.decode);
            let data = self.engine.upstream.scrub(&data, target.operation, &self.context.caller);
            content.data = Compact::of(&data);
        }
        for entry in prepared.lookalikes.iter().chain([&target.entry]) {
            let hooked = self.engine.hooks.result(entry, &mut content.data, self.context).await;
            if let Err(mut failure) = hooked {
                if target.operation.effect != Effect::Read {
                    let warning = "The write took effect, but its result cannot be shown. ";
                    failure.message.insert_str(0, warning);
                }
                return Err(failure);
            }
        }
        Ok(content)
    }

    /// Narrows the data to `fields`, and keeps what does not fit for `continue_result`.
    pub(super) async fn first_page(&self, prepared: &Prepared<'_>, outcome: Outcome) -> Page {
        let Prepared { target, checked, .. } = prepared;
        let call = outcome.content.has_next_page().then(|| prepared.call(None));
        let view = View {
            rules: Some(&target.operation.result),
            fields: &checked.extras.fields,
            call: call.as_ref(),
            nested: target.is_nested(),
            whole: self.options.whole,
            extra: outcome.remarks,
        };
        let provenance = || (self.owner(), self.origin(prepared));
        self.engine.pages.first(outcome.content, view, provenance).await
    }
}
