//! The answers that were paid for, so that a stopped run resumes and a repeated one is free.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::{self, lines};

const VERSION: u32 = 1;

/// By default it keeps answers for this run alone.
#[derive(Default)]
pub(crate) struct Cache {
    path: Option<PathBuf>,
    answers: RefCell<HashMap<String, Value>>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    request: String,
    answer: Value,
}

impl Cache {
    /// A line that a crash cut short is passed over, and its request is made again.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (mut answers, mut others, mut opens_with_text) = (HashMap::new(), 0, false);
        if path.exists() {
            lines::read(path, |location, line: Result<Line, _>| match line {
                Ok(line) if line.version == VERSION => {
                    drop(answers.insert(line.request, line.answer))
                }
                _ => {
                    others += 1;
                    opens_with_text |= location.line == Some(1);
                }
            })?;
        }
        // Even a torn cache opens with a line break, and any other file must not be added to.
        if answers.is_empty() && (others > 1 || opens_with_text) {
            let message = "this file is no cache, or is one of a newer toolfold";
            let error = Diagnostic::error("invalid-cache", message);
            let error = error.at(Location::file(path.display()));
            return Err(error.remedy("name another file with --cache").into());
        }
        Ok(Self { path: Some(path.to_owned()), answers: answers.into() })
    }

    pub(super) fn answer(&self, request: &str) -> Option<Value> {
        self.answers.borrow().get(request).cloned()
    }

    pub(super) fn keep(&self, request: &str, answer: Value) -> Result<()> {
        let line = Line { version: VERSION, request: request.to_owned(), answer };
        if let Some(path) = &self.path {
            fs::create_dir_all(files::folder_of(path))
                .and_then(|()| lines::append(path, &line))
                .map_err(|error| files::io_error("write", path, error))?;
        }
        self.answers.borrow_mut().insert(line.request, line.answer);
        Ok(())
    }
}
