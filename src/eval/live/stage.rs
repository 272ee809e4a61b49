//! Takes attempts as far as the model's answers go.

use std::cell::Cell;
use std::collections::HashMap;
use std::io;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use futures_util::{StreamExt, stream};
use itertools::Itertools;
use serde_json::json;
use toolfold_runtime::tooling::Session;

use super::attempt::Attempt;
use super::jobs::Job;
use super::journal::{self, Event};
use super::judge::{self, Moment};
use super::{Arm, Folder, Judge, fingerprint, server};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Cache, Client, Conversation, Model};

const IN_DOUBT: &str = "an earlier run was stopped during a write, which is not sent again";

pub(crate) struct Stage<'a> {
    pub model: &'a Model,
    pub cache: &'a Cache,
    pub judge: &'a Judge,
    pub folder: &'a Folder,
    pub base_url: &'a str,
    /// A shell command that restores the API's state.
    pub reset: Option<&'a str>,
    pub max_turns: usize,
}

/// What the attempts of one run share besides.
struct Run<'a> {
    /// None where only the cache answers.
    client: Option<&'a Client<'a>>,
    reader: Session,
    /// Set by an error, so that the other attempts stop between two calls, and not within one.
    is_stopping: Cell<bool>,
}

impl<'a> Stage<'a> {
    /// Every job in every arm, each as far as its journal has it. Nothing is sent.
    pub(crate) fn attempts(&self, arms: &'a [Arm], jobs: &'a [Job]) -> Result<Vec<Attempt<'a>>> {
        let occupant = self.folder.occupant(self.base_url)?;
        let (mut all, mut seen) = (Vec::new(), HashMap::<String, usize>::new());
        let can_reset = self.reset.is_some();
        let setting = json!([self.model.identity(), self.base_url, can_reset, self.max_turns]);
        for (arm, job) in arms.iter().cartesian_product(jobs) {
            let kind =
                fingerprint(&json!([journal::VERSION, setting, arm.fingerprint, job.source]));
            // A job that is written twice is played twice.
            let count = seen.entry(kind.clone()).and_modify(|it| *it += 1).or_default();
            let mut attempt = Attempt::new(arm, job, format!("{kind}-{count}"), self.max_turns);
            self.folder.events(&attempt.key)?.into_iter().for_each(|it| attempt.apply(it));
            let is_intact = occupant.as_deref() == Some(attempt.salt()) && !attempt.is_in_doubt();
            if can_reset && !attempt.is_judged() && !is_intact {
                attempt.forget();
            }
            let would_repeat = !can_reset && !attempt.has_started();
            if would_repeat && self.folder.has_written(self.base_url, &job.query) {
                return Err(self.already_written(job).into());
            }
            all.push(attempt);
        }
        Ok(all)
    }

    /// Plays until all are judged, or wait for a batch. `progress` is told how many are judged.
    pub(crate) fn play(
        &self,
        all: &mut [Attempt<'_>],
        client: Option<&Client<'_>>,
        progress: impl Fn(usize),
    ) -> Result<()> {
        let runtime = (tokio::runtime::Builder::new_current_thread().enable_all()).build();
        let runtime = runtime.map_err(|why| Diagnostic::error("internal", why.to_string()))?;
        let done = Cell::new(all.iter().filter(|it| it.is_judged()).count());
        let mut open: Vec<_> = all.iter_mut().filter(|it| !it.is_judged()).collect();
        // The job that is under way must end before the next reset undoes its work.
        open.sort_by_key(|it| !it.has_started());
        let at_once = client.filter(|_| self.reset.is_none()).map_or(1, |it| it.limits.concurrency);
        runtime.block_on(async {
            let reader = server::for_judge(&self.judge.reads, self.base_url, &self.folder.path)?;
            let run = Run { client, reader, is_stopping: Cell::new(false) };
            let failure = Cell::new(None);
            let each = async |attempt| match self.advance(attempt, &run).await {
                Ok(true) => progress(done.replace(done.get() + 1) + 1),
                Ok(false) if self.reset.is_some() => run.is_stopping.set(true),
                Ok(false) => {}
                Err(error) => {
                    run.is_stopping.set(true);
                    failure.set(failure.take().or(Some(error)));
                }
            };
            stream::iter(open).for_each_concurrent(at_once, each).await;
            run.reader.close().await;
            failure.take().map_or(Ok(()), Err)
        })
    }

    /// Whether the attempt has come to its verdict.
    async fn advance(&self, attempt: &mut Attempt<'_>, run: &Run<'_>) -> Result<bool> {
        if run.is_stopping.get() {
            return Ok(false);
        }
        if attempt.is_in_doubt() {
            self.note(attempt, Event::Judged { faults: vec![IN_DOUBT.into()] })?;
            return Ok(true);
        }
        if !attempt.has_started() {
            self.start(attempt, run).await?;
        }
        let ledger = self.folder.path.join(fingerprint(&json!(attempt.salt())));
        let session = server::for_model(&attempt.arm.surface, self.base_url, &ledger)?;
        let conversed = self.converse(attempt, &session, run).await;
        session.close().await;
        drop(session);
        if !conversed? {
            return Ok(false);
        }
        if !attempt.is_judged() {
            let mut faults = Vec::from_iter(attempt.fault_of_ending());
            faults.extend(judge::faults(&run.reader, attempt.job, Moment::After).await?);
            self.note(attempt, Event::Judged { faults })?;
        }
        // Nothing reads it again, so one that is left behind does no harm.
        let _ = std::fs::remove_dir_all(ledger);
        Ok(true)
    }

    async fn start(&self, attempt: &mut Attempt<'_>, run: &Run<'_>) -> Result<()> {
        let now = format!("{:?}", SystemTime::now());
        let id = fingerprint(&json!([attempt.key, now, std::process::id()]));
        if let Some(command) = self.reset {
            self.folder.set_occupant(self.base_url, &id)?;
            reset(command, attempt.job)?;
        }
        // This also finds a wrong URL or credential before the model is paid.
        let job = attempt.job;
        let holds = judge::faults(&run.reader, job, Moment::Before).await?.is_empty();
        self.note(attempt, Event::Started { id, held_before: holds && job.answer.is_none() })
    }

    /// Whether the conversation has ended.
    async fn converse(
        &self,
        attempt: &mut Attempt<'_>,
        session: &Session,
        run: &Run<'_>,
    ) -> Result<bool> {
        loop {
            while let Some(call) = attempt.next_call().cloned() {
                if attempt.arm.may_write(&call) {
                    self.folder.set_written(self.base_url, &attempt.job.query)?;
                    self.note(attempt, Event::Sending)?;
                }
                let answer = attempt.arm.answer(session, &call).await;
                self.note(attempt, Event::Answered(answer))?;
            }
            if attempt.has_ended() || run.is_stopping.get() {
                return Ok(attempt.has_ended());
            }
            match run.client {
                Some(client) => self.model.finish(attempt, self.cache, client).await?,
                None => self.model.replay(std::slice::from_mut(attempt), self.cache),
            }
            match attempt.news.take() {
                // A provider that would not even begin is asked again by the next run.
                Some(event @ Event::Abandoned { .. })
                    if run.client.is_some() && !attempt.has_spoken() =>
                {
                    attempt.apply(event);
                    let faults = Vec::from_iter(attempt.fault_of_ending());
                    attempt.apply(Event::Judged { faults });
                }
                Some(event) => self.note(attempt, event)?,
                None => return Ok(false),
            }
        }
    }

    fn note(&self, attempt: &mut Attempt<'_>, event: Event) -> Result<()> {
        self.folder.record(&attempt.key, &event)?;
        attempt.apply(event);
        Ok(())
    }

    fn already_written(&self, job: &Job) -> Diagnostic {
        let message = "this job has written to the API before, with another map, model or setting";
        let folder = self.folder.path.display();
        Diagnostic::error("needs-reset", message)
            .at(job.location.clone())
            .remedy(format!("add --reset, or restore the API's state and delete {folder}"))
    }
}

fn reset(command: &str, job: &Job) -> Result<()> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    // Standard output is the report's.
    let ran = Command::new(shell)
        .args([flag, command])
        .env("TOOLFOLD_JOB", &job.query)
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .status();
    let why = match ran {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(why) => why.to_string(),
    };
    let error = Diagnostic::error("reset", format!("the command of --reset failed: {why}"));
    Err(error.remedy("mend it and run this again; the jobs played so far are kept").into())
}
