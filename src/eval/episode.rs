//! One task played against one surface, a turn at a time.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolfold_runtime::Call;
use toolfold_runtime::surface::{Builtin, Endpoint};
use toolfold_runtime::tooling::Resolution;

use super::{Contender, Task};
use crate::model::{Answer, Billed, Conversation, Exchange, Prompt, Reply, ToolCall};
use crate::text::tokens;

/// What a call costs to write, roughly.
pub(super) const OUTPUT_TOKENS: usize = 60;
/// Leaves room for a model that thinks before it calls.
pub(super) const MAX_TOKENS: u32 = 8192;

pub(crate) struct Episode<'a> {
    pub(super) contender: &'a Contender,
    pub(super) task: &'a Task,
    pub(super) exchanges: Vec<Exchange>,
    pub(super) trial: Trial,
    turns_left: usize,
    /// The size of the next request.
    prompt_tokens: usize,
}

/// What became of a task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trial {
    /// The task's line in its file.
    pub line: usize,
    /// The first call that was no search.
    pub choice: Option<Choice>,
    pub right_tool: bool,
    pub right_operation: bool,
    /// Whether it ended in a valid call of the right operation, after corrections or not.
    pub completed: bool,
    pub searches: usize,
    pub turns: usize,
    /// Sent and received over all turns, by the same count as `inspect` makes.
    pub tokens: usize,
    pub billed: Option<Billed>,
    /// Why the provider would not answer, or did not finish.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub tool: String,
    pub arguments: Value,
    pub operation: Option<Endpoint>,
    /// None for a competitor's tool, which is not ours to judge.
    pub valid: Option<bool>,
}

impl<'a> Episode<'a> {
    /// Every task against every contender, a contender at a time, which suits prompt caches.
    pub(crate) fn all(contenders: &'a [Contender], tasks: &'a [Task], turns: usize) -> Vec<Self> {
        let episodes = contenders.iter().cartesian_product(tasks).map(|(contender, task)| {
            let asked = tokens::count(&contender.system_prompt) + tokens::count(&task.query);
            let prompt_tokens = contender.listing_tokens + asked;
            let trial = Trial { line: task.line, ..Trial::default() };
            Self { contender, task, exchanges: Vec::new(), trial, turns_left: turns, prompt_tokens }
        });
        episodes.collect()
    }

    pub(super) fn is_over(&self) -> bool {
        self.turns_left == 0
    }

    /// The tool that the task belongs to.
    pub(super) fn expected_tool(&self) -> Option<&str> {
        let mut routes = (self.task.accepted()).filter_map(|it| self.contender.route(it));
        routes.next().map(|route| route.tool.as_str())
    }

    pub(super) fn chosen_tool(&self) -> Option<&str> {
        self.trial.choice.as_ref().map(|it| it.tool.as_str())
    }

    pub(super) fn end(&mut self) {
        self.turns_left = 0;
    }

    /// None for a call that would have left this process.
    fn answer(&mut self, call: &ToolCall) -> Option<Answer> {
        if self.contender.is_competitor(&call.tool) {
            self.choose(call, None, None);
            return None;
        }
        let resolve =
            || self.contender.router.resolve(&Call::new(&call.tool, call.arguments.clone()));
        let (operation, text) = match call.arguments.is_object().then(resolve) {
            Some(Resolution::Answered(found)) => {
                self.trial.searches += 1;
                return Some(Answer { text: found.to_string(), is_error: false });
            }
            Some(Resolution::Valid { operation, .. }) => {
                self.trial.completed = self.task.accepted().any(|it| *it == operation);
                self.choose(call, Some(operation), Some(true));
                return None;
            }
            Some(Resolution::Invalid { operation, answer }) => (operation, answer.to_string()),
            Some(Resolution::UnknownTool) => (None, "There is no such tool.".into()),
            Some(Resolution::Continuation) => (None, "There is no result to continue.".into()),
            None => (None, "The arguments must be one JSON object.".into()),
        };
        if call.tool != Builtin::Search.name() {
            self.choose(call, operation, Some(false));
        }
        Some(Answer { text, is_error: true })
    }

    fn choose(&mut self, call: &ToolCall, operation: Option<Endpoint>, valid: Option<bool>) {
        if self.trial.choice.is_some() {
            return;
        }
        let mut routes = (self.task.accepted()).filter_map(|it| self.contender.route(it));
        let is_right = self.task.accepted().any(|it| Some(it) == operation.as_ref());
        self.trial.right_operation = is_right;
        // A dispatcher or an alias is a right way to an operation too.
        self.trial.right_tool = is_right || routes.any(|route| route.tool == call.tool);
        let (tool, arguments) = (call.tool.clone(), call.arguments.clone());
        self.trial.choice = Some(Choice { tool, arguments, operation, valid });
    }
}

impl Conversation for Episode<'_> {
    fn prompt(&self) -> Option<Prompt<'_>> {
        (!self.is_over()).then(|| Prompt {
            system: &self.contender.system_prompt,
            user: &self.task.query,
            tools: &self.contender.tools,
            exchanges: &self.exchanges,
            max_tokens: MAX_TOKENS,
            input_tokens: self.prompt_tokens,
            output_tokens: OUTPUT_TOKENS,
        })
    }

    /// Searches and faulty calls are answered as the server would answer them; any other reply
    /// ends the episode.
    fn receive(&mut self, reply: Reply) {
        self.prompt_tokens += reply.tokens();
        self.trial.tokens += self.prompt_tokens;
        self.trial.turns += 1;
        self.trial.billed = Billed::total([self.trial.billed, reply.billed]);
        self.turns_left = self.turns_left.saturating_sub(1);

        let answers: Option<Vec<_>> = reply.calls.iter().map(|call| self.answer(call)).collect();
        match answers.filter(|answers| !answers.is_empty()) {
            Some(answers) => {
                let sizes = answers.iter().map(|answer| tokens::count(&answer.text));
                self.prompt_tokens += sizes.sum::<usize>();
                self.exchanges.push(Exchange { reply, answers });
            }
            None => self.end(),
        }
    }

    fn abandon(&mut self, reason: String, billed: Option<Billed>) {
        self.trial.refusal = Some(reason);
        self.trial.billed = Billed::total([self.trial.billed, billed]);
        self.end();
    }
}
