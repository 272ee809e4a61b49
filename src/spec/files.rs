//! The documents of one spec, each loaded when a reference first needs it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;

use itertools::chain;
use serde_json::Value;

use super::origin::{Origin, Permissions, Sandbox};
use super::report::Report;
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::document::Document;
use crate::document::limits::{self, BYTES_PER_VALUE, Limit, MAX_BYTES, MAX_FILES, Size};

/// The index of the file that the user named.
pub(super) const MAIN: usize = 0;

pub(super) struct File {
    pub index: usize,
    pub origin: Origin,
    pub document: Document,
    /// The pointer to each `$id` and `$anchor`, found if a reference may need them.
    pub anchors: OnceCell<HashMap<String, String>>,
}

pub(super) struct Files {
    pub main: File,
    /// By index. Nothing ever moves, so earlier files stay borrowed as more arrive.
    others: Box<[OnceCell<Box<File>>]>,
    /// The index of each origin that was tried, or why it has none.
    indexes: RefCell<HashMap<Origin, Result<usize>>>,
    last_index: Cell<usize>,
    bytes: Cell<usize>,
    steps: Cell<usize>,
    refused: Cell<bool>,
    sandbox: Sandbox,
    report: Report,
    /// Whether some reference led nowhere.
    pub has_gaps: Cell<bool>,
}

impl Files {
    pub(super) fn new(origin: Origin, main: Document, permissions: &Permissions) -> Result<Self> {
        Ok(Self {
            sandbox: Sandbox::new(&origin, &main.name, permissions)?,
            others: (0..MAX_FILES).map(|_| OnceCell::new()).collect(),
            indexes: RefCell::new(HashMap::from([(origin.clone(), Ok(MAIN))])),
            last_index: Cell::new(MAIN),
            bytes: Cell::new(main.text.len()),
            steps: Cell::new(0),
            refused: Cell::new(false),
            report: Report::default(),
            has_gaps: Cell::new(false),
            main: File { index: MAIN, origin, document: main, anchors: OnceCell::new() },
        })
    }

    /// A document for an overlay to change.
    pub(super) fn edit(&mut self, index: usize) -> &mut Document {
        let file = self.others[index].get_mut().map_or(&mut self.main, |file| file);
        file.anchors.take();
        &mut file.document
    }

    /// Counts anew, for a walk that is no part of the last one.
    pub(super) fn restart_count(&self) {
        self.steps.set(0);
    }

    /// The local files that have been read so far.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let others = self.others.iter().take(self.last_index.get() + 1);
        let files = chain([&self.main], others.filter_map(|file| Some(&**file.get()?)));
        files.filter_map(|file| file.origin.try_as_file_ref().cloned()).collect()
    }

    pub(super) fn open(&self, origin: Origin) -> Result<&File> {
        let load = |real| self.load(real);
        let index = self.cached(origin, |origin| self.cached(self.sandbox.admit(origin)?, load))?;
        Ok(self.others.get(index).and_then(OnceCell::get).map_or(&self.main, |file| file))
    }

    fn cached(&self, origin: Origin, find: impl FnOnce(Origin) -> Result<usize>) -> Result<usize> {
        if let Some(known) = self.indexes.borrow().get(&origin) {
            return known.clone();
        }
        let found = find(origin.clone());
        self.indexes.borrow_mut().insert(origin, found.clone());
        found
    }

    fn load(&self, origin: Origin) -> Result<usize> {
        let index = self.last_index.get() + 1;
        let place = self.others.get(index).ok_or_else(|| Limit::Files.error())?;
        self.last_index.set(index);
        let (origin, document) = self.sandbox.load(origin)?;
        self.bytes.set(self.bytes.get() + document.text.len());
        if self.bytes.get() > MAX_BYTES {
            return Err(Limit::Size.error().into());
        }
        place.get_or_init(|| Box::new(File { index, origin, document, anchors: OnceCell::new() }));
        Ok(index)
    }

    /// Counts values that are visited or copied, and tells whether reading may go on.
    ///
    /// Every walk stops once this is false, so however references multiply, the work stays in
    /// proportion to the size of the spec.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::max_expansion(self.bytes.get()) {
            self.report(Limit::Expansion.error(), 0, || Location::file(&self.main.document.name));
        }
        !self.refused.get()
    }

    pub(super) fn spend_on(&self, text: &str) -> bool {
        self.spend(1 + text.len() / BYTES_PER_VALUE)
    }

    pub(super) fn spend_on_copy(&self, value: &Value) -> bool {
        self.spend(Size::of(value).weight)
    }

    /// Notes a warning, or ends the reading with an error.
    pub(super) fn report(&self, fault: Diagnostic, subject: usize, at: impl FnOnce() -> Location) {
        let is_due = match fault.severity {
            Severity::Error => !self.refused.replace(true),
            Severity::Warning => self.spend_on(&fault.message),
        };
        if is_due {
            self.report.add(fault, subject, at);
        }
    }

    pub(super) fn finish(self) -> Vec<Diagnostic> {
        let others = self.others.into_iter().filter_map(|file| Some(*file.into_inner()?));
        let mut files: Vec<File> = chain([self.main], others).collect();
        let of_files = files.iter_mut().flat_map(|it| std::mem::take(&mut it.document.warnings));
        let found = of_files.chain(self.report.finish()).collect();
        // Freeing a large tree takes a third as long as parsing it, and nobody needs to wait.
        if self.bytes.get() > 1 << 20 {
            drop(std::thread::Builder::new().spawn(move || drop(files)));
        }
        found
    }
}
