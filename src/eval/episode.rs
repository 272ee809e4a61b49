//! One task played against one surface, a turn at a time.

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
        let against = |contender| tasks.iter().map(move |it| Self::new(contender, it, turns));
        contenders.iter().flat_map(against).collect()
    }

    fn new(contender: &'a Contender, task: &'a Task, turns_left: usize) -> Self {
        let asked = tokens::count(&contender.system_prompt) + tokens::count(&task.query);
        Self {
            contender,
            task,
            exchanges: Vec::new(),
            trial: Trial { line: task.line, ..Trial::default() },
            turns_left,
            prompt_tokens: contender.listing_tokens + asked,
        }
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

    fn bill(&mut self, billed: Option<Billed>) {
        self.trial.billed = self.trial.billed.into_iter().chain(billed).reduce(Billed::plus);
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
        let (operation, text) = match self.resolve(call) {
            Ok(Resolution::Answered(found)) => {
                self.trial.searches += 1;
                return Some(Answer { text: found.to_string(), is_error: false });
            }
            Ok(Resolution::Valid { operation, .. }) => {
                self.trial.completed = self.task.accepted().any(|it| *it == operation);
                self.choose(call, Some(operation), Some(true));
                return None;
            }
            Ok(Resolution::Invalid { operation, answer }) => (operation, answer.to_string()),
            Ok(Resolution::UnknownTool) => (None, "There is no such tool.".into()),
            Ok(Resolution::Continuation) => (None, "There is no result to continue.".into()),
            Err(fault) => (None, fault.into()),
        };
        if call.tool != Builtin::Search.name() {
            self.choose(call, operation, Some(false));
        }
        Some(Answer { text, is_error: true })
    }

    fn resolve(&self, call: &ToolCall) -> Result<Resolution, &'static str> {
        let arguments = call.arguments.as_object().cloned();
        let arguments = arguments.ok_or("The arguments must be one JSON object.")?;
        Ok(self.contender.router.resolve(&Call::new(&call.tool, arguments.into())))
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
        self.trial.choice = Some(Choice {
            tool: call.tool.clone(),
            arguments: call.arguments.clone(),
            operation,
            valid,
        });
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
        let calls = reply.calls.iter();
        let said = calls.map(|call| tokens::count(&format!("{} {}", call.tool, call.arguments)));
        self.prompt_tokens += tokens::count(&reply.text) + said.sum::<usize>();
        self.trial.tokens += self.prompt_tokens;
        self.trial.turns += 1;
        self.bill(reply.billed);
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
        self.bill(billed);
        self.end();
    }
}
