//! Has a language model write the outline of a mapped API, and packs the map anew from it.
//!
//! Each action of the map is an [`entry`]. A [`question`] shows some of them to the model, what is
//! valid of its [`answer`] amends their rows, and the [`layout`] of those rows joins all that is
//! the user's. An action moves as a whole, with its operations and settings, so no answer can
//! change what a call may reach or send. On request it also proposes [`jobs`].

mod addresses;
mod answer;
mod entry;
mod jobs;
mod layout;
mod question;
mod rating;

use toolfold_runtime::surface::Endpoint;

pub(crate) use answer::Tally;
pub(crate) use question::Question;

use crate::diagnostic::{Diagnostic, Result};
use crate::fold::{self, Draft, Folded};
use crate::map::{Action, Budget, Comments, Editor, Map, Proposed};
use crate::project::Project;
use crate::propose;
use entry::Entry;
use layout::Layout;

/// How often the packer's share of the budget is cut before it gets none.
const MAX_ATTEMPTS: usize = 8;

pub(crate) struct Refinement<'a> {
    project: &'a Project,
    editor: &'a Editor,
    draft: Draft<'a>,
    proposed: Proposed,
    entries: Vec<Entry<'a>>,
}

pub(crate) struct Refined {
    /// The new map, not yet saved.
    pub editor: Editor,
    pub folded: Folded,
    pub tally: Tally,
    /// How many actions stayed in their places, as the user put them there.
    pub held: usize,
    /// The new `# review:` comments.
    pub reviews: Vec<(Endpoint, String)>,
    /// The names of the jobs that it now has as comments.
    pub jobs: Vec<String>,
}

impl<'a> Refinement<'a> {
    /// `editor` holds the map of `project`.
    pub(crate) fn new(project: &'a Project, editor: &'a Editor) -> Self {
        let Project { api, lock, .. } = project;
        let proposed = match lock.proposed.is_empty() {
            // With no record, what differs from today's proposal counts as the user's.
            true => Proposed::of(&propose::propose(api, editor.map().budget).unwrap_or_default()),
            false => lock.proposed.clone(),
        };
        let draft = Draft::within(api, lock);
        let entries = Entry::all(project, &draft, &proposed, &Comments::of(editor.text()));
        Self { project, editor, draft, proposed, entries }
    }

    pub(crate) fn questions(&self, with_jobs: bool) -> Vec<Question> {
        let mut questions = Question::all(&self.entries, &self.draft, self.project.map.budget);
        questions.extend(with_jobs.then(|| jobs::question(&self.project.api, &self.entries)));
        questions
    }

    /// `questions` are this refinement's, and have been asked.
    pub(crate) fn finish(mut self, questions: &[Question]) -> Result<Refined> {
        let mut tally = answer::amend(&mut self.entries, questions, self.project.map.budget);
        if tally.answered == 0 && tally.asked > 0 {
            let reason = tally.faults.first().map_or("it rates no action", String::as_str);
            let error = Diagnostic::error("provider", format!("no answer is usable: {reason}"));
            let remedy = "check --model and each --param, and pass --no-cache to ask again";
            return Err(error.remedy(remedy).into());
        }
        let (mut editor, mut folded) = self.within_budget()?;
        let reply = questions.iter().find(|it| it.entries.is_empty()).map_or("", Question::answer);
        let jobs =
            jobs::propose(reply, &self.project.api, &mut editor, &folded, &mut tally.faults)?;
        folded.lock.proposed = self.record(editor.map());
        let held = self.entries.iter().filter(|entry| entry.is_held).count();
        let reviews = self.entries.iter().filter_map(|entry| {
            Some((entry.action.placements.first()?.endpoint.clone(), entry.review.clone()?))
        });
        Ok(Refined { editor, folded, tally, held, reviews: reviews.collect(), jobs })
    }

    /// The packer does not see the user's tools and settings, so its share is found by trying.
    fn within_budget(&self) -> Result<(Editor, Folded)> {
        let layout = Layout::new(&self.project.map, &self.entries, &self.draft);
        let (budget, mut share) = (self.project.map.budget, layout.share());
        for attempt in 0..MAX_ATTEMPTS {
            let Ok(map) = layout.packed(share) else { break };
            let (editor, folded) = self.written(map)?;
            let tools = &folded.surface.tools;
            let tokens = fold::listing_tokens(tools).saturating_sub(budget.max_tokens);
            let (tools, tokens) = match tools.len().saturating_sub(budget.max_tools) {
                0 if tokens == 0 => return Ok((editor, folded)),
                0 => (0, tokens + (8 << attempt)),
                tools => (tools, 0),
            };
            share = Budget {
                max_tools: share.max_tools.saturating_sub(tools),
                max_tokens: share.max_tokens.saturating_sub(tokens),
            };
        }
        self.written(layout.on_demand())
    }

    /// What moves is first taken out, as the editor tells removals from additions best that way.
    fn written(&self, map: Map) -> Result<(Editor, Folded)> {
        let old = &self.project.map;
        let stays = |tool: Option<&str>, action: &Action| {
            (map.actions())
                .any(|(home, it)| it.name == action.name && home.map(|home| &*home.name) == tool)
        };
        let mut staying = old.clone();
        for tool in &mut staying.tools {
            tool.actions.retain(|action| stays(Some(&tool.name), action));
        }
        staying.tools.retain(|tool| !tool.actions.is_empty());
        staying.on_demand.retain(|action| stays(None, action));

        let mut editor = self.editor.clone();
        editor.apply(&staying)?;
        editor.apply(&map)?;
        let folded = fold::fold(&self.project.api, editor.map(), &self.project.lock)?;
        Ok((editor, folded))
    }

    /// What of the new `map` is toolfold's, for the next refinement.
    fn record(&self, map: &Map) -> Proposed {
        let mut record = Proposed::default();
        let old = &self.project.map.tools;
        for tool in &map.tools {
            if old.iter().all(|it| it.name != tool.name || self.proposed.has_tool(it)) {
                record.add_tool(tool);
            }
        }
        for (tool, action) in map.actions() {
            if let Some(entry) = Entry::of(&self.entries, action) {
                record.add_action(tool, action, entry.edits, entry.suggested);
            }
        }
        record
    }
}
