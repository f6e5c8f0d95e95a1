//! Gathers a scene's faults, so that one load reports them all.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::limits::FAULTS;
use super::text::{Document, Node};
use crate::{Error, ErrorKind, Result};

/// Says that a value could not be read, and that the reason is already among the faults.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

/// A value from a file, or the note that its fault has been reported.
pub type Read<T> = Result<T, Reported>;

/// A fault's file, offset and error kind. Each key is reported once, however many copies of a prefab run into it.
type FaultKey = (u32, usize, u8);

#[derive(Default)]
pub(crate) struct Faults(RefCell<BTreeMap<FaultKey, Error>>);

impl Faults {
    /// Records a fault at `node`. The message says what is wrong, then after a semicolon what to do.
    #[cold]
    pub fn report(&self, node: Node<'_>, kind: ErrorKind, message: impl FnOnce() -> String) -> Reported {
        let place = (node.document.id, node.offset(), kind as u8);
        if !self.is_full() && !self.0.borrow().contains_key(&place) {
            let error = Error::new(kind, message());
            self.0.borrow_mut().insert(place, error);
        }
        Reported
    }

    pub fn has_one_at(&self, node: Node<'_>) -> bool {
        let place = |class| (node.document.id, node.offset(), class);
        self.0.borrow().range(place(0)..=place(u8::MAX)).next().is_some()
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn is_full(&self) -> bool {
        self.count() >= FAULTS
    }

    /// Every fault in the order of the files, one a line.
    pub fn finish(self, documents: &[Document]) -> Result<()> {
        let more = self.is_full().then(|| Error::new(ErrorKind::Limit, format!("stopped after {FAULTS} faults")));
        let placed = self.0.into_inner().into_iter().map(|((file, offset, _), error)| {
            let document = &documents[file as usize];
            if let Some(label) = document.label(offset) {
                return error.context(label).context(&document.name);
            }
            let (line, column) = document.line_and_column(offset);
            error.context(format_args!("{}:{line}:{column}", document.name))
        });
        Error::all(placed.chain(more))
    }
}

/// "line 3", with the file's name if it is not the one of `from`.
pub(crate) fn line_of(node: Node<'_>, from: Node<'_>) -> String {
    if let Some(label) = node.document.label(node.offset()) {
        return label.to_owned();
    }
    let (line, _) = node.document.line_and_column(node.offset());
    if node.document.id == from.document.id { format!("line {line}") } else { format!("{}:{line}", node.document.name) }
}

#[cfg(feature = "net")]
impl super::Scene {
    /// Reports each of `faults` at the first string in the scene that equals its key.
    pub(crate) fn blame_texts(&self, mut faults: BTreeMap<String, Error>) -> Result<()> {
        let (documents, placed) = (&self.0.files.documents, Faults::default());
        for node in documents.iter().flat_map(|document| document.root().descendants()) {
            if let Some(fault) = node.text().and_then(|text| faults.remove(text)) {
                placed.report(node, fault.kind(), || fault.to_string());
            }
        }
        Error::all(placed.finish(documents).err().into_iter().chain(faults.into_values().take(FAULTS)))
    }
}
