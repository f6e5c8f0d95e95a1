//! Where the scene's own references led in the check. A spawn meets them in the same order, so it reads the answers
//! one after another, where looking each name up again would miss the cache twice.

use std::cell::{Cell, RefCell};

use super::text::NodeId;

/// A reference: its text, and the slot whose value it is in.
pub(crate) type Reference = (NodeId, u32);

/// A reference, and the slot that it means.
pub(crate) type Step = (Reference, u32);

pub(crate) enum Trail<'a> {
    Laying(RefCell<Vec<Step>>),
    /// With how many have been passed.
    Following(&'a [Step], Cell<usize>),
}

impl Trail<'_> {
    /// The slot that `reference` means, if it is the next on the trail.
    #[inline]
    pub fn follow(&self, reference: Reference) -> Option<u32> {
        let Self::Following(steps, passed) = self else { return None };
        // The check reads some values twice.
        let behind = steps[passed.get()..].iter().take_while(|((_, holder), _)| *holder < reference.1).count();
        passed.set(passed.get() + behind);
        let &(_, slot) = steps.get(passed.get()).filter(|(next, _)| *next == reference)?;
        passed.set(passed.get() + 1);
        Some(slot)
    }

    #[inline]
    pub fn lay(&self, step: Step) {
        if let Self::Laying(steps) = self {
            steps.borrow_mut().push(step);
        }
    }

    pub fn into_steps(self) -> Vec<Step> {
        if let Self::Laying(steps) = self { steps.into_inner() } else { Vec::new() }
    }
}
