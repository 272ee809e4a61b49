//! The documents of one spec, each loaded when a reference first needs it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;

use super::Permissions;
use super::origin::{Origin, Sandbox};
use super::report::Report;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::document::Document;
use crate::document::limits::{self, BYTES_PER_VALUE, Limit, MAX_BYTES, MAX_FILES};

pub(super) struct File {
    /// None for the main file.
    pub slot: Option<usize>,
    pub origin: Origin,
    pub document: Document,
    /// The pointer to each `$id` and `$anchor`, found if a reference may need them.
    pub landmarks: OnceCell<HashMap<String, String>>,
}

pub(super) struct Files {
    main: File,
    /// Filled from the front. Nothing ever moves, so earlier files stay borrowed as more arrive.
    others: Box<[OnceCell<Box<File>>]>,
    /// The slot of each origin that was tried; none for the main file.
    slots: RefCell<HashMap<Origin, Result<Option<usize>>>>,
    loaded: Cell<usize>,
    bytes: Cell<usize>,
    steps: Cell<usize>,
    refused: Cell<bool>,
    sandbox: Sandbox,
    pub report: RefCell<Report>,
    /// Whether some reference led nowhere.
    pub has_gaps: Cell<bool>,
}

impl Files {
    pub(super) fn new(origin: Origin, main: Document, permissions: &Permissions) -> Result<Self> {
        Ok(Self {
            sandbox: Sandbox::new(&origin, &main.name, permissions)?,
            others: (1..MAX_FILES).map(|_| OnceCell::new()).collect(),
            slots: RefCell::new(HashMap::from([(origin.clone(), Ok(None))])),
            loaded: Cell::new(0),
            bytes: Cell::new(main.text.len()),
            steps: Cell::new(0),
            refused: Cell::new(false),
            report: RefCell::default(),
            has_gaps: Cell::new(false),
            main: File::new(None, origin, main),
        })
    }

    pub(super) fn main(&self) -> &File {
        &self.main
    }

    /// A document for an overlay to change.
    pub(super) fn edit(&mut self, slot: Option<usize>) -> Option<&mut Document> {
        let file = match slot {
            Some(slot) => self.others.get_mut(slot)?.get_mut()?,
            None => &mut self.main,
        };
        file.landmarks.take();
        Some(&mut file.document)
    }

    /// Counts anew, for a walk that is no part of the last one.
    pub(super) fn restart_count(&self) {
        self.steps.set(0);
    }

    /// The local files that have been read so far.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let others = self.others.iter().take(self.loaded.get()).filter_map(OnceCell::get);
        let all = std::iter::once(&self.main).chain(others.map(|file| &**file));
        all.filter_map(|file| match &file.origin {
            Origin::File(path) => Some(path.clone()),
            Origin::Url(_) | Origin::Stdin => None,
        })
        .collect()
    }

    pub(super) fn open(&self, origin: Origin) -> Result<&File> {
        let slot = self.remembered(origin, |origin| {
            let real = self.sandbox.admit(origin.clone())?;
            self.remembered(real, |real| self.load(real))
        })?;
        let other = slot.and_then(|slot| self.others.get(slot)?.get());
        Ok(other.map_or(&self.main, |file| file))
    }

    fn remembered(
        &self,
        origin: Origin,
        find: impl FnOnce(&Origin) -> Result<Option<usize>>,
    ) -> Result<Option<usize>> {
        if let Some(known) = self.slots.borrow().get(&origin) {
            return known.clone();
        }
        let found = find(&origin);
        self.slots.borrow_mut().insert(origin, found.clone());
        found
    }

    fn load(&self, origin: &Origin) -> Result<Option<usize>> {
        let slot = self.loaded.replace(self.loaded.get() + 1);
        let place = self.others.get(slot).ok_or_else(|| Limit::Files.error())?;
        let (origin, document) = self.sandbox.load(origin)?;
        self.bytes.set(self.bytes.get() + document.text.len());
        if self.bytes.get() > MAX_BYTES {
            return Err(Limit::Size.error().into());
        }
        place.get_or_init(|| Box::new(File::new(Some(slot), origin, document)));
        Ok(Some(slot))
    }

    /// Counts values that are visited or copied, and tells whether reading may go on.
    ///
    /// Every walk stops once this is false, so however references multiply, the work stays in
    /// proportion to the size of the spec.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::max_expansion(self.bytes.get()) {
            let whole = || Some(Location::file(&self.main.document.name));
            self.refuse(Limit::Expansion.error(), whole);
        }
        !self.refused.get()
    }

    pub(super) fn spend_on(&self, text: &str) -> bool {
        self.spend(1 + text.len() / BYTES_PER_VALUE)
    }

    /// Ends the reading with an error.
    pub(super) fn refuse(&self, error: Diagnostic, locate: impl FnOnce() -> Option<Location>) {
        if !self.refused.replace(true) {
            self.report.borrow_mut().add(error, 0, locate);
        }
    }

    pub(super) fn finish(self) -> Vec<Diagnostic> {
        let others = self.others.into_iter().filter_map(OnceCell::into_inner);
        let mut files: Vec<File> = others.map(|file| *file).collect();
        files.insert(0, self.main);
        let of_files =
            (files.iter_mut()).flat_map(|file| std::mem::take(&mut file.document.warnings));
        let found = of_files.chain(self.report.into_inner().finish()).collect();
        // Freeing a large tree takes a third as long as parsing it, and nobody needs to wait.
        if self.bytes.get() > 1 << 20 {
            drop(std::thread::Builder::new().spawn(move || drop(files)));
        }
        found
    }
}

impl File {
    fn new(slot: Option<usize>, origin: Origin, document: Document) -> Self {
        Self { slot, origin, document, landmarks: OnceCell::new() }
    }
}
