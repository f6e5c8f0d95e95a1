//! Behaviours made of a list of others.

use super::action::Action;
use super::declaration::Behaviour;
use super::run::{Run, Step};

/// A behaviour whose parts run in place of an `update`.
pub trait Group {
    /// The parts that are running, and those known to follow. Some may be over.
    fn parts(&self) -> &[Action];

    /// A slice that includes every part that is running.
    fn current_parts(&mut self) -> &mut [Action];

    /// Drives the parts whose turn it is, and returns whether it is done. After a halt it is called again.
    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool>;
}

macro_rules! list_of_parts {
    ($(#[$docs:meta])* $type:ident, $(#[$add_docs:meta])* $add:ident) => {
        $(#[$docs])*
        #[derive(Debug, Default)]
        pub struct $type(pub(crate) Vec<Action>);

        impl $type {
            /// Makes one with no parts, which is done in one tick.
            pub fn new() -> Self {
                Self::default()
            }

            $(#[$add_docs])*
            #[must_use]
            pub fn $add(mut self, part: impl Behaviour + Clone) -> Self {
                self.0.push(Action::new(part));
                self
            }
        }

        impl<B: Behaviour + Clone> FromIterator<B> for $type {
            fn from_iter<I: IntoIterator<Item = B>>(parts: I) -> Self {
                Self(parts.into_iter().map(Action::new).collect())
            }
        }

        clone_in_place!($type { 0 });
        group_behaviour!($type);
    };
}

list_of_parts! {
    /// Does its parts one after another, with the timing of an actor's queue.
    Sequence,
    /// Adds a part at the end.
    then
}

list_of_parts! {
    /// Does its parts side by side, until all are done. Each tick they update in the order given.
    Parallel,
    /// Adds a part.
    with
}

list_of_parts! {
    /// Does its parts side by side until one is done, and cancels the others. In a tie the one given first wins.
    Race,
    /// Adds a part.
    with
}

impl Sequence {
    fn position(&self) -> usize {
        self.0.partition_point(Action::is_over)
    }
}

impl Group for Sequence {
    fn parts(&self) -> &[Action] {
        &self.0[self.position()..]
    }

    fn current_parts(&mut self) -> &mut [Action] {
        let position = self.position();
        self.0.get_mut(position..=position).unwrap_or_default()
    }

    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool> {
        let position = self.position();
        for part in &mut self.0[position..] {
            if !part.drive(run)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Group for Parallel {
    fn parts(&self) -> &[Action] {
        &self.0
    }

    fn current_parts(&mut self) -> &mut [Action] {
        &mut self.0
    }

    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool> {
        self.0.iter_mut().try_fold(true, |all_over, part| Ok(part.drive(run)? && all_over))
    }
}

impl Group for Race {
    fn parts(&self) -> &[Action] {
        &self.0
    }

    fn current_parts(&mut self) -> &mut [Action] {
        &mut self.0
    }

    fn advance(&mut self, run: &mut Run<'_>) -> Step<bool> {
        let (side, mut is_empty) = (run.world.side(), true);
        // A part that is meant for the other side would be over at once, and so always win.
        for part in self.0.iter_mut().filter(|part| part.behaviour.facts().allows(side)) {
            is_empty = false;
            if part.drive(run)? {
                return Ok(true);
            }
        }
        Ok(is_empty)
    }
}
