//! Puts a question to a person through elicitation.
//!
//! A legacy client is asked while its call waits. A modern one gets the question as the call's
//! result, and makes the call again with the answer.

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult,
};
use rmcp::service::RequestContext;
use serde::Deserialize;

use crate::call::policy::{Consent, Decision, Question};

/// The name of the question, and of the one field of its form.
const CONFIRM: &str = "confirm";

pub(super) fn is_legacy(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_none_or(|version| version.has_initialize())
}

/// What a request brings by way of consent.
pub(super) fn of(request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Consent {
    let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
    if !elicitation.is_some_and(|it| it.supports_form()) {
        return Consent::Unobtainable;
    }
    let answer = (request.input_responses.as_ref())
        .and_then(|answers| ElicitResult::deserialize(answers.get(CONFIRM)?).ok());
    match (&request.request_state, answer) {
        (Some(ticket), Some(answer)) => {
            Consent::Sought { ticket: ticket.clone(), decision: decision(&answer) }
        }
        _ => Consent::Obtainable,
    }
}

pub(super) fn ask_later(question: Question) -> InputRequiredResult {
    let request = InputRequest::Elicitation(ElicitRequest::new(form(question.message)));
    InputRequiredResult::new(Some([(CONFIRM.into(), request)].into()), Some(question.ticket))
}

pub(super) async fn ask_now(question: Question, context: &RequestContext<RoleServer>) -> Consent {
    let asking = (context.peer)
        .create_elicitation_with_timeout(form(question.message), Some(Question::LIFETIME));
    match context.ct.run_until_cancelled(asking).await {
        Some(Ok(answer)) => {
            Consent::Sought { ticket: question.ticket, decision: decision(&answer) }
        }
        Some(Err(_)) | None => Consent::Unobtainable,
    }
}

/// The form has a field because some hosts accept an empty one without showing it.
fn form(message: String) -> ElicitRequestParams {
    let schema = ElicitationSchema::builder()
        .required_bool_with(CONFIRM, |field| field.title("Allow this call"))
        .build_unchecked();
    ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema: schema }
}

fn decision(answer: &ElicitResult) -> Decision {
    let ticked = answer.content.as_ref().and_then(|it| it[CONFIRM].as_bool());
    match (&answer.action, ticked) {
        (ElicitationAction::Accept, Some(true)) => Decision::Approved,
        (ElicitationAction::Accept, Some(false)) | (ElicitationAction::Decline, _) => {
            Decision::Declined
        }
        _ => Decision::Dismissed,
    }
}
