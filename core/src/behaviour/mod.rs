//! Actions that take many ticks, queued on the entities that act them out.
//!
//! Declare one with [`#[behaviour]`](macro@crate::behaviour), and queue it with
//! [`World::do_later`](crate::ecs::World::do_later). Those that move things are in [`animation`](crate::animation).

/// `Clone`, with a `clone_from` that keeps the fields' memory, so that repeats and checkpoints allocate nothing.
macro_rules! clone_in_place {
    ($type:ty { $($field:tt),* }) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

/// Makes a [`Group`](group::Group) a behaviour.
macro_rules! group_behaviour {
    ($type:ident) => {
        impl $crate::behaviour::Behaviour for $type {
            const __BOXER: $crate::behaviour::generated::Boxer<Self> = $crate::behaviour::generated::boxer();
            const __NAME: $crate::registry::TypeName = $crate::__name!(stringify!($type));
            const __REWIND: $crate::registry::Rewind<Self> = $crate::__rewind_of!(Self);

            fn __facts(&self) -> $crate::behaviour::Facts<'_> {
                $crate::behaviour::Facts { group: Some(self), shown: Some(self), ..Default::default() }
            }

            fn __group(&mut self) -> Option<&mut dyn $crate::behaviour::group::Group> {
                Some(self)
            }
        }
    };
}

mod action;
mod basic;
mod choice;
mod declaration;
mod erased;
mod group;
mod handover;
mod inherit;
mod messages;
mod pool;
mod queue;
#[cfg(feature = "net")]
mod rollback;
mod run;
mod saving;
mod store;
mod tick;

pub use action::Action;
pub use basic::Wait;
pub(crate) use basic::ticks_in;
pub(crate) use choice::{AnyCondition, Spare};
pub use choice::{Condition, If, Repeat};
pub(crate) use declaration::{Animation, ClipPlayer, Facts};
pub use declaration::{Behaviour, Status};
pub(crate) use erased::AnyBehaviour;
pub use group::{Parallel, Race, Sequence};
pub(crate) use messages::AnyMessage;
pub use messages::{BehaviourFailed, SendMessage};
pub(crate) use run::{Phase, Progress};

/// What generated code needs of this floor.
pub(crate) mod generated {
    pub use super::declaration::{Caller, Facts, Heir, Method, NotShown, Shown};
    pub use super::erased::{Boxer, boxer};
    pub use super::inherit::inherited;
}
