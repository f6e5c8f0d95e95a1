//! Which entity indices changed lately, so that a checkpoint or a restore need not copy the others.

use std::ops::Range;

/// Beyond this many changes it is about as quick to copy everything.
const KEPT: usize = 512;

pub(super) struct Journal {
    /// A ring buffer of the latest changed indices.
    indices: [u32; KEPT],
    /// How many changes there have been.
    count: u64,
}

impl Default for Journal {
    fn default() -> Self {
        Self { indices: [0; KEPT], count: 0 }
    }
}

impl Journal {
    #[inline(always)]
    pub fn note(&mut self, index: u32) {
        self.indices[self.count as usize % KEPT] = index;
        self.count += 1;
    }

    pub fn note_range(&mut self, indices: Range<u32>) {
        if indices.len() > KEPT { self.note_everything() } else { indices.for_each(|index| self.note(index)) }
    }

    /// Records a change too large to list, so that `since` returns `None` for any earlier position.
    pub fn note_everything(&mut self) {
        self.count += KEPT as u64 + 1;
    }

    pub fn now(&self) -> u64 {
        self.count
    }

    /// What has changed since `then`, if that is still known. An index may come several times.
    pub fn since(&self, then: u64) -> Option<impl Iterator<Item = u32> + use<>> {
        // A copy, so that the caller can note what it changes in turn.
        let indices = (self.count - then <= KEPT as u64).then_some(self.indices)?;
        Some((then..self.count).map(move |number| indices[number as usize % KEPT]))
    }
}
