//! Caches the slots that the scene's own references resolved to in the check. A spawn meets them in the same order, so
//! it reads the answers in sequence; looking each name up again would miss the CPU's cache twice.

use std::cell::{Cell, RefCell};

use super::text::NodeId;

/// A reference: its text, and the slot whose value it is in.
pub(crate) type Reference = (NodeId, u32);

/// A reference, and the slot that it means.
pub(crate) type Step = (Reference, u32);

pub(crate) enum ReferenceCache<'a> {
    /// The check is recording the answers.
    Recording(RefCell<Vec<Step>>),
    /// A spawn is replaying the answers. The cell counts those that have been passed.
    Replaying(&'a [Step], Cell<usize>),
}

impl ReferenceCache<'_> {
    /// The slot that `reference` means, if it is the next one that was recorded.
    #[inline]
    pub fn replay(&self, reference: Reference) -> Option<u32> {
        let Self::Replaying(steps, passed) = self else { return None };
        // The check reads some values twice.
        let behind = steps[passed.get()..].iter().take_while(|((_, holder), _)| *holder < reference.1).count();
        passed.set(passed.get() + behind);
        let &(_, slot) = steps.get(passed.get()).filter(|(next, _)| *next == reference)?;
        passed.set(passed.get() + 1);
        Some(slot)
    }

    #[inline]
    pub fn record(&self, step: Step) {
        if let Self::Recording(steps) = self {
            steps.borrow_mut().push(step);
        }
    }

    pub fn into_steps(self) -> Vec<Step> {
        if let Self::Recording(steps) = self { steps.into_inner() } else { Vec::new() }
    }
}
