//! What the macros declare, gathered from every linked crate and sorted once.
//!
//! A crate that is never named is not linked, and its declarations are lost with it: `use the_crate as _;`
//! keeps them.

mod attachment;
mod component;
mod declaration;
mod description;
mod digest;
mod inherit;
mod name;
mod on_load;
#[cfg(feature = "net")]
mod pairs;
mod probe;
mod rewind;
mod slot;
mod types;
mod unordered;

pub(crate) use attachment::attached;
pub use component::{Component, Hybrid, Pooled, Unique};
pub(crate) use description::{DropRows, ErasedPointer, Implementation, Panic};
pub use digest::Digest;
pub use name::TypeName;
#[cfg(feature = "net")]
pub(crate) use name::is_built_in;
#[cfg(feature = "net")]
pub(crate) use pairs::{FieldSet, Fieldwise};
pub use rewind::{FieldVisitor, Rewind};
pub use types::{ComponentType, PoolType};
pub(crate) use types::{ViewKind, generation};

/// The items of this module that macro-generated code names.
pub(crate) mod generated {
    pub use super::attachment::{Attachment, AttachmentLink};
    pub use super::component::{Lists, NoBase, PoolSlot, PoolTrait, assert_listed};
    pub use super::declaration::{Declaration, NotClone, declared_rewind};
    pub use super::description::{Description, Implementation, PoolDescription};
    pub use super::inherit::{HybridImpl, Implements, Key, NotAComponent, NotificationImpl, Provides, left_out};
    #[cfg(feature = "net")]
    pub use super::pairs::{Pair, Pairs};
    pub use super::probe::{Field, Fields, Probe, ProbeFallback};
    pub use super::slot::Slot;
    pub use super::types::{ComponentStatics, NEW_STATICS, declare};
}
