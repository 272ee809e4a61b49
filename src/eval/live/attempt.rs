//! One job in one arm: the state that the events of its journal add up to.

use super::Arm;
use super::jobs::Job;
use super::journal::Event;
use super::report::{CallMade, Tokens, Trial, Turn};
use crate::eval::episode::{MAX_TOKENS, OUTPUT_TOKENS};
use crate::model::{Billed, Conversation, Exchange, Prompt, Reply, ToolCall};
use crate::text::prose::counted;
use crate::text::tokens;

pub(crate) struct Attempt<'a> {
    pub(super) arm: &'a Arm,
    pub(super) job: &'a Job,
    /// Names its journal.
    pub(super) key: String,
    /// What the model has said, until it is in the journal.
    pub(super) news: Option<Event>,
    max_turns: usize,
    state: State,
}

#[derive(Default)]
struct State {
    /// Empty until it starts, and new each time that it does.
    id: String,
    held_before: bool,
    exchanges: Vec<Exchange>,
    is_sending: bool,
    abandoned: Option<String>,
    faults: Option<Vec<String>>,
    billed: Option<Billed>,
    /// The size of the exchanges so far.
    said_tokens: usize,
    /// The sum of that over all turns.
    paid_tokens: usize,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(arm: &'a Arm, job: &'a Job, key: String, max_turns: usize) -> Self {
        Self { arm, job, key, news: None, max_turns, state: State::default() }
    }

    pub(super) fn apply(&mut self, event: Event) {
        let state = &mut self.state;
        match event {
            Event::Started { id, held_before } => {
                *state = State { id, held_before, ..State::default() };
            }
            Event::Replied(reply) => {
                state.said_tokens += reply.tokens();
                state.paid_tokens += state.said_tokens;
                state.billed = Billed::total([state.billed, reply.billed]);
                state.exchanges.push(Exchange { reply, answers: Vec::new() });
            }
            Event::Sending => state.is_sending = true,
            Event::Answered(answer) => {
                state.is_sending = false;
                state.said_tokens += tokens::count(&answer.text);
                if let Some(last) = state.exchanges.last_mut() {
                    last.answers.push(answer);
                }
            }
            Event::Abandoned { reason, billed } => {
                state.billed = Billed::total([state.billed, billed]);
                state.abandoned = Some(reason);
            }
            Event::Judged { faults } => state.faults = Some(faults),
        }
    }

    pub(super) fn forget(&mut self) {
        self.state = State::default();
    }

    pub(crate) fn has_started(&self) -> bool {
        !self.state.id.is_empty()
    }

    pub(super) fn has_spoken(&self) -> bool {
        !self.state.exchanges.is_empty()
    }

    pub(crate) fn is_judged(&self) -> bool {
        self.state.faults.is_some()
    }

    /// Whether a write was begun, and its answer never came.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.state.is_sending
    }

    /// The first call that has no answer yet.
    pub(super) fn next_call(&self) -> Option<&ToolCall> {
        let last = self.state.exchanges.last()?;
        last.reply.calls.get(last.answers.len())
    }

    /// The text of a reply that calls nothing.
    fn last_words(&self) -> Option<&str> {
        let reply = &self.state.exchanges.last()?.reply;
        reply.calls.is_empty().then_some(&reply.text)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.is_judged()
            || self.state.abandoned.is_some()
            || self.last_words().is_some()
            || self.state.exchanges.len() >= self.max_turns
    }

    /// What is wrong with the way it ended.
    pub(super) fn fault_of_ending(&self) -> Option<String> {
        match (&self.state.abandoned, self.last_words()) {
            (Some(reason), _) => Some(format!("the model could not go on: {reason}")),
            (None, None) => Some(format!("no answer in {}", counted(self.max_turns, "turn"))),
            (None, Some(words)) => (self.job.answer.as_ref())
                .filter(|pattern| !pattern.is_match(words))
                .map(|pattern| format!("the answer does not match `{pattern}`")),
        }
    }

    fn asked_tokens(&self) -> usize {
        tokens::count(&self.arm.system_prompt) + tokens::count(&self.job.query)
    }

    pub(super) fn trial(&self) -> Trial {
        let State { exchanges, faults, .. } = &self.state;
        let answers = exchanges.iter().flat_map(|it| &it.answers);
        let turns = exchanges.len();
        Trial {
            line: self.job.location.line.unwrap_or_default(),
            query: self.job.query.clone(),
            finished: faults.as_ref().is_some_and(Vec::is_empty),
            left_out: self.is_in_doubt() || !self.has_spoken(),
            held_before: self.state.held_before,
            faults: faults.clone().unwrap_or_default(),
            turns,
            calls: answers.clone().count(),
            errors: answers.filter(|it| it.is_error).count(),
            tokens: Tokens {
                listing: turns * self.arm.listing_tokens,
                conversation: turns * self.asked_tokens() + self.state.paid_tokens,
            },
            billed: self.state.billed,
            transcript: exchanges.iter().map(turn).collect(),
        }
    }
}

fn turn(exchange: &Exchange) -> Turn {
    let calls = exchange.answered_calls().map(|(call, answer)| CallMade {
        tool: call.tool.clone(),
        arguments: call.arguments.clone(),
        result: answer.text.clone(),
        is_error: answer.is_error,
    });
    Turn { text: exchange.reply.text.clone(), calls: calls.collect() }
}

/// It pauses after each reply, for the stage to record it and make its calls.
impl Conversation for Attempt<'_> {
    fn prompt(&self) -> Option<Prompt<'_>> {
        (self.news.is_none() && !self.has_ended()).then(|| Prompt {
            system: &self.arm.system_prompt,
            user: &self.job.query,
            tools: &self.arm.tools,
            exchanges: &self.state.exchanges,
            max_tokens: MAX_TOKENS,
            input_tokens: self.arm.listing_tokens + self.asked_tokens() + self.state.said_tokens,
            output_tokens: OUTPUT_TOKENS,
        })
    }

    fn receive(&mut self, reply: Reply) {
        self.news = Some(Event::Replied(reply));
    }

    fn abandon(&mut self, reason: String, billed: Option<Billed>) {
        self.news = Some(Event::Abandoned { reason, billed });
    }

    fn salt(&self) -> &str {
        &self.state.id
    }
}
