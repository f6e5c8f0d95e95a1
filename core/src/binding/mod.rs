//! Components that drive a module's objects. See [`#[binding]`](macro@crate::binding).

/// Implements `Clone` field by field, because a derived `clone_from` would allocate in every checkpoint.
macro_rules! clone_by_field {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
            }
        }
    )*};
}

mod binding_state;
mod classes;
mod copies;
mod driver;
mod family;
mod loops;
mod plan;
mod property;
#[cfg(feature = "net")]
mod rollback;
mod steps;

pub use crate::ecs::entity_map::EntityMap;
pub(crate) use classes::missing_properties;
#[cfg(feature = "render")]
pub(crate) use driver::step as step_module;

/// What generated code needs of this floor.
pub(crate) mod generated {
    pub use super::plan::{BindingType, Bound, BoundModule, MainComponent, Plan};

    /// The kinds of method in a binding.
    pub mod step {
        pub use super::super::plan::{Apply, ApplyOptional, Read, ReadOptional, Target};
    }
}
