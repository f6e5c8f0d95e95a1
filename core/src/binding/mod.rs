//! Components that drive a module's objects. See [`#[binding]`](macro@crate::binding).

mod classes;
mod copies;
mod driver;
mod entity_map;
mod ledger;
mod loops;
mod plan;
mod property;
mod rollback;
mod steps;

pub(crate) use classes::missing_properties;
#[cfg(feature = "render")]
pub(crate) use driver::step as step_module;
pub use entity_map::EntityMap;

/// What generated code needs of this floor.
pub(crate) mod generated {
    pub use super::plan::{BindingType, Bound, BoundModule, MainComponent, Plan};

    /// The kinds of method in a binding.
    pub mod step {
        pub use super::super::plan::{Apply, ApplyOptional, Read, ReadOptional, Target};
    }
}
