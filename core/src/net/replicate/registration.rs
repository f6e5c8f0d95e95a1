//! How a game's types get into the catalog.

use std::marker::PhantomData;

use super::Replicate;
use super::catalog::{ReplicatedType, ReplicationKind, catalog};
use crate::ecs::{Component, Resource, World};
use crate::registry::TypeName;
use crate::{Error, ErrorKind, Result};

/// Replicates these instantiations of a generic component or resource that derives [`Replicate`](trait@Replicate).
///
/// Both sides must know every replicated type beforehand, and a derive cannot see what its type is used with. A
/// generic type that is only ever a field needs no listing.
///
/// ```
/// use graftwork::prelude::*;
///
/// #[derive(Component, Replicate)]
/// struct Stash<T: Clone>(Vec<T>);
///
/// graftwork::replicate!(Stash<u8>, Stash<String>);
/// ```
#[macro_export]
macro_rules! replicate {
    ($($ty:ty),+ $(,)?) => {$(
        const _: u64 = <$ty as $crate::net::Replicate>::LAYOUT;
        $crate::__private::register_replicated!($ty, ::core::stringify!($ty), true);
    )+};
}

/// What `#[derive(Replicate)]` submits for a generic type.
pub struct Generic(pub TypeName);

inventory::collect!(Generic);

/// Finds the instantiations that a server's world uses and [`replicate!`] does not list.
#[derive(Default)]
pub(super) struct Unlisted {
    /// The world's layout version and its count of resource types at the last check.
    seen: (u64, usize),
    reported: Vec<&'static str>,
}

impl Unlisted {
    /// Returns an error that names the unlisted types. Each is reported only once.
    pub fn check(&mut self, world: &World) -> Result<()> {
        let now = (world.layout_version(), world.resource_addresses().count());
        if std::mem::replace(&mut self.seen, now) == now || inventory::iter::<Generic>().next().is_none() {
            return Ok(());
        }
        let components =
            (0..world.table_count()).flat_map(|table| world.table_types(table)).chain(world.sparse_types());
        let components = components.map(|ty| (ty.type_id(), (ty.values().full_name)()));
        let used = components.chain(world.resource_addresses().map(|(id, name, _)| (id, name)));
        Error::all(used.filter_map(|(id, name)| {
            let (path, _) = name.split_once('<')?;
            let is_it =
                |Generic(it): &&Generic| path.starts_with(it.module()) && path.rsplit("::").next() == Some(it.short());
            inventory::iter::<Generic>().find(is_it)?;
            let is_new = catalog().iter().all(|ty| ty.type_id != id) && !self.reported.contains(&name);
            is_new.then(|| self.reported.push(name))?;
            let message = format!("`{name}` is not replicated; list it with `graftwork::replicate!({name});`");
            Some(Error::new(ErrorKind::Missing, message))
        }))
    }
}

/// Submits a type. A generic one's instantiations all have one name, so each is given another.
#[doc(hidden)]
#[macro_export]
macro_rules! __register_replicated {
    ($ty:ty, $name:expr, $renames:expr) => {
        $crate::__private::inventory::submit! {
            $crate::__private::net::Registration(|| {
                use $crate::__private::net::{ComponentProbe as _, ResourceProbe as _};
                use $crate::__private::net::{NoComponentProbe as _, NoResourceProbe as _};
                let (probe, name) = (&$crate::__private::net::Probe::<$ty>::NEW, $crate::__name!($name));
                [probe.as_component($renames.then_some(name)), probe.as_resource(name)]
            })
        }
    };
}

/// Finds out whether `T` is a component or a resource, which its derive cannot see.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// The probe.
    pub const NEW: Self = Self(PhantomData);
}

/// Autoref specialisation: a method call on a `&Probe` resolves to this trait if the type is a component.
pub trait ComponentProbe {
    /// The type's entry.
    fn as_component(&self, name: Option<TypeName>) -> Option<ReplicatedType>;
}

impl<T: Replicate + Component> ComponentProbe for Probe<T> {
    fn as_component(&self, name: Option<TypeName>) -> Option<ReplicatedType> {
        let mut ty = ReplicatedType::of::<T>(ReplicationKind::Derived);
        ty.name = name.unwrap_or(ty.name);
        Some(ty)
    }
}

/// The fallback for [`ComponentProbe`]. It is tried second, because it takes one more reference.
pub trait NoComponentProbe {
    /// No entry.
    fn as_component(&self, _: Option<TypeName>) -> Option<ReplicatedType> {
        None
    }
}

impl<T> NoComponentProbe for &Probe<T> {}

/// Like [`ComponentProbe`], for resources.
pub trait ResourceProbe {
    /// The type's entry.
    fn as_resource(&self, name: TypeName) -> Option<ReplicatedType>;
}

impl<R: Replicate + Resource> ResourceProbe for Probe<R> {
    fn as_resource(&self, name: TypeName) -> Option<ReplicatedType> {
        Some(ReplicatedType::of_resource::<R>(name))
    }
}

/// Like [`NoComponentProbe`], for resources.
pub trait NoResourceProbe {
    /// No entry.
    fn as_resource(&self, _: TypeName) -> Option<ReplicatedType> {
        None
    }
}

impl<T> NoResourceProbe for &Probe<T> {}
