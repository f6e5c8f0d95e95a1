//! Systems that wait because a `Single` of theirs has several matches.

use std::fmt;

use super::App;
use crate::ecs::Entity;

/// A system that does not run, because one of its [`Single`](super::Single)s matches several entities.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stall {
    /// The function's path.
    pub system: &'static str,
    /// The first eight matches.
    pub entities: Vec<Entity>,
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entities: Vec<_> = self.entities.iter().map(Entity::to_string).collect();
        write!(f, "the system `{}` waits, as its `Single` matches the entities {}", self.system, entities.join(", "))
    }
}

impl Stall {
    pub(super) const MOST_ENTITIES: usize = 8;

    pub(super) fn log(&self) {
        let advice = "narrow its filter, or use a `Query`";
        #[cfg(feature = "tracing")]
        tracing::warn!("{self}; {advice}");
        #[cfg(not(feature = "tracing"))]
        crate::platform::log(format_args!("warning: {self}; {advice}"));
    }
}

impl App {
    /// The systems that waited at their last turn because a `Single` had several matches. Each is logged the first
    /// time, and F3 shows them.
    pub fn stalls(&self) -> impl Iterator<Item = &Stall> {
        self.schedule.stalls()
    }
}
