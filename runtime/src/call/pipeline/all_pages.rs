//! Follows the API's paging to the end of a list, or to a limit.

use std::time::Instant;

use serde_json::{Map, Value};

use super::authorise::CONFIRMED;
use super::{Invocation, Outcome, Prepared, Stop};
use crate::common::words::clip;
use crate::model::catalog::Target;
use crate::result::{Compact, Content, Evidence};
use crate::{Code, Failure};

const MOST_PAGES: usize = 100;
const MOST_BYTES: usize = 32 << 20;

impl<'a> Invocation<'a> {
    /// As `execute`, for a read and all the pages after it. Each has a line in the audit log.
    ///
    /// At a limit, or if a later page fails, the content is what was read, and says why it is
    /// [incomplete](Content::shortfall).
    pub(super) async fn execute_all_pages(
        &mut self,
        prepared: &Prepared<'a>,
    ) -> Result<Outcome, Stop> {
        let Outcome { content: mut last, remarks } = self.execute(prepared).await?;
        let deadline = Instant::now() + self.engine.timeout;
        let (mut given, mut earlier) = (prepared.given(), Vec::<Compact>::new());
        match self.first_numbered_page(prepared.target, &given, &last, deadline).await {
            Ok(Some(first)) => (given, last) = (first.given, first.content),
            Ok(None) => {}
            Err(Stop::Failed(failure)) => {
                last.leave_numbering_open();
                let (why, open) = (next_failed(&failure), last.note.unwrap_or_default());
                last.note = Some(format!("Stopped after page 1: {why} {open}"));
                return Ok(Outcome { content: last, remarks });
            }
            Err(stop) => return Err(stop),
        }
        let (mut asked, rules) = (vec![given.clone()], &prepared.target.operation.result);
        let stopped = loop {
            if !last.turn_page(&mut given) {
                break None;
            }
            let bytes: usize = earlier.iter().chain([&last.data]).map(|it| it.text().len()).sum();
            if asked.contains(&given) {
                break Some("the API leads back to an earlier page".into());
            } else if asked.len() == MOST_PAGES {
                break Some(format!("the limit is {MOST_PAGES} pages"));
            } else if bytes >= MOST_BYTES {
                break Some(format!("the limit is {} MiB", MOST_BYTES >> 20));
            } else if Instant::now() >= deadline {
                break Some(format!("the limit is {} s", self.engine.timeout.as_secs_f64()));
            }
            self.options.progress.report(format!("Reading page {}", asked.len() + 1)).await;
            let evidence = last.evidence_of_more();
            let mut page = match self.later_page(prepared.target, &given, deadline).await {
                Ok(page) => page,
                Err(Stop::Failed(it))
                    if it.code == Code::NotFound && evidence != Evidence::Stated =>
                {
                    last.end_list();
                    break None;
                }
                Err(Stop::Failed(failure)) => break Some(next_failed(&failure)),
                Err(stop) => return Err(stop),
            };
            let is_repeat = earlier.contains(&page.data) || page.repeats(&last, rules);
            if is_repeat && page.items(rules) != Some(0) {
                if evidence != Evidence::None {
                    break Some("the API gave the same page again".into());
                }
                last.end_list();
                break None;
            }
            // An API that has named each next page has none where it names none.
            if evidence == Evidence::Stated && page.evidence_of_more() != Evidence::Stated {
                page.end_list();
            }
            asked.push(given.clone());
            earlier.push(std::mem::replace(&mut last, page).data);
        };
        let mut content = last.joined_to(&earlier, rules);
        content.note = stopped.map(|why| format!("Stopped after page {}: {why}", asked.len()));
        Ok(Outcome { content, remarks })
    }

    /// Waits out a rate limit that ends before the deadline.
    pub(super) async fn later_page(
        &mut self,
        target: Target<'a>,
        given: &Map<String, Value>,
        deadline: Instant,
    ) -> Result<Content, Stop> {
        loop {
            // A person who has consented to one page is not asked about the next.
            let is_confirmed = self.is_confirmed || self.record.decision == CONFIRMED;
            let mut page = Invocation { is_confirmed, ..self.nested() };
            let read = page.read_page(target, given).await;
            if page.record.decision == CONFIRMED {
                self.record.decision = CONFIRMED;
            }
            page.finish(read.as_ref().map(|content| content.data.text().len()));
            if !self.options.wait_out(read.as_ref().err(), deadline).await? {
                return read;
            }
        }
    }

    async fn read_page(
        &mut self,
        target: Target<'a>,
        given: &Map<String, Value>,
    ) -> Result<Content, Stop> {
        let prepared = self.prepare_as_given(target, given.clone()).await?;
        Ok(self.execute(&prepared).await?.content)
    }
}

fn next_failed(failure: &Failure) -> String {
    format!("the next failed: {}", clip(&failure.message, 200))
}
