//! Facts about a type that are declared away from it: trait impls, listeners, how it rewinds.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::LazyLock;

use super::TypeName;
use super::on_load::{Link, List};

/// One fact about one type. Each reader finds the facts that concern it by the type of their value.
pub struct Attachment {
    to: TypeId,
    name: TypeName,
    value: &'static (dyn Any + Sync),
}

inventory::collect!(Attachment);

impl Attachment {
    /// Attaches `value` to `T`. The name only orders the attachments.
    pub const fn to<T: ?Sized + 'static>(name: TypeName, value: &'static (dyn Any + Sync)) -> Self {
        Self { to: TypeId::of::<T>(), name, value }
    }

    /// Does what `inventory::submit!` does, from a function that runs before `main`.
    pub(crate) fn submit(&'static self, link: &'static AttachmentLink) {
        LINKED.push(link, self);
    }
}

/// The `static` that lists one attachment.
pub type AttachmentLink = Link<Attachment>;

static LINKED: List<Attachment> = List::new();

static BY_TYPE: LazyLock<HashMap<TypeId, Vec<&'static Attachment>>> = LazyLock::new(|| {
    let mut all: Vec<_> = inventory::iter::<Attachment>.into_iter().chain(LINKED.iter()).collect();
    all.sort_by_key(|attachment| attachment.name);
    let mut by_type = HashMap::<_, Vec<_>>::new();
    for attachment in all {
        by_type.entry(attachment.to).or_default().push(attachment);
    }
    by_type
});

pub(super) fn all_attached(to: TypeId) -> impl Iterator<Item = &'static (dyn Any + Sync)> {
    BY_TYPE.get(&to).into_iter().flatten().map(|attachment| attachment.value)
}

/// The attachments of kind `A` on a type, in the order of their names.
pub(crate) fn attached<A: Any>(to: TypeId) -> impl Iterator<Item = &'static A> {
    all_attached(to).filter_map(|value| (value as &dyn Any).downcast_ref())
}
