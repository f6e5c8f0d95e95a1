//! Every component type and pool of the program, and how they contain each other.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use super::attachment::all_attached;
use super::component::PoolSlot;
use super::description::{ErasedPointer, Implementation, PoolDescription, Values};
use super::on_load::{Link, List};
use super::{Component, TypeName};
use crate::{Error, ErrorKind, Result};

/// What a component type keeps in a `static`.
pub struct ComponentStatics {
    pub(super) slot: PoolSlot,
    link: Link<PoolDescription>,
}

/// The value that each such `static` starts with.
#[allow(clippy::declare_interior_mutable_const, reason = "it is evaluated once, and a call would be for each type")]
pub const NEW_STATICS: ComponentStatics = ComponentStatics { slot: PoolSlot::new(), link: Link::NEW };

/// The component types that are not generic.
static DECLARED: List<PoolDescription> = List::new();

/// Runs before `main` for each component type that is not generic.
pub extern "C" fn declare<T: Component>() {
    DECLARED.push(&T::DECLARATION.statics.link, const { T::DESCRIPTION.pool() });
}

/// A pool: all instances of a component type and of the types based on it, or all implementors of a trait.
pub struct PoolType {
    index: usize,
    description: &'static PoolDescription,
    attachments: Vec<&'static (dyn Any + Sync)>,
    component: OnceLock<ComponentType>,
}

/// A concrete component type.
pub struct ComponentType {
    pool: &'static PoolType,
    values: Values,
    base: Option<&'static ComponentType>,
    views: Vec<ViewKind>,
}

/// How an instance is seen from one of its pools.
#[derive(Clone, Copy)]
pub(crate) struct ViewKind {
    pub pool: &'static PoolType,
    offset: usize,
    cast: fn(*mut u8) -> ErasedPointer,
}

impl ViewKind {
    /// The pool's view of the instance at `instance`.
    pub fn of(&self, instance: *mut u8) -> ErasedPointer {
        (self.cast)(instance.wrapping_add(self.offset))
    }
}

impl PoolType {
    /// The name of the component type or the trait.
    pub fn name(&self) -> TypeName {
        self.description.name
    }

    /// The id of the component type, or of `dyn Trait`.
    pub fn type_id(&self) -> TypeId {
        self.description.type_id
    }

    /// Whether an entity may hold several instances of it.
    pub fn is_multiple(&self) -> bool {
        self.description.multiple
    }

    /// The registered types that are filed in it, by name.
    pub fn members(&self) -> Vec<&'static ComponentType> {
        sorted(registry().members[self.index].clone())
    }

    /// A dense index. For generic types it depends on the order of first use, so nothing may be sorted by it.
    #[inline]
    pub(crate) fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn attached<A: Any>(&self) -> impl Iterator<Item = &'static A> {
        self.attachments.iter().filter_map(|value| (*value as &dyn Any).downcast_ref())
    }
}

impl ComponentType {
    /// The type `T`, which is registered now if it is generic and new.
    pub fn of<T: Component>() -> &'static Self {
        PoolType::of::<T>().component.get().expect("a component's pool is registered with its type")
    }

    /// Every registered type, by name.
    pub fn all() -> Vec<&'static Self> {
        sorted(registry().components.clone())
    }

    /// Its name.
    pub fn name(&self) -> TypeName {
        self.pool.name()
    }

    /// Its id.
    pub fn type_id(&self) -> TypeId {
        self.pool.description.type_id
    }

    /// The type of its `#[base]` field.
    pub fn base(&self) -> Option<&'static Self> {
        self.base
    }

    /// Every pool that it is filed in, its own first.
    pub fn pools(&self) -> impl Iterator<Item = &'static PoolType> {
        self.views.iter().map(|view| view.pool)
    }

    /// Whether it is filed in `pool`.
    #[inline]
    pub fn is_in(&self, pool: &PoolType) -> bool {
        self.pools().any(|own| own == pool)
    }

    /// The pool that keeps this type and another from being on one entity.
    pub fn clashes_with(&self, other: &Self) -> Option<&'static PoolType> {
        self.pools().find(|pool| self != other && !pool.is_multiple() && other.is_in(pool))
    }

    /// Whether checkpoints leave it alone.
    pub fn is_outside(&self) -> bool {
        self.values.outside
    }

    /// An error if a call through one of its traits would reach a base's method although this type overrides it. That
    /// happens to a supertrait's methods, where the subtrait's impl is only the base's.
    pub(crate) fn check_overrides(&'static self) -> Result<()> {
        let own_impls =
            |ty: &'static Self| ty.pool.attached::<Implementation>().filter(|it| it.implementor == ty.type_id());
        for subtrait in self.pools().filter(|pool| !pool.description.supertraits.is_empty()) {
            let lineage = std::iter::successors(Some(self), |ty| ty.base);
            for ty in lineage.take_while(|&ty| own_impls(ty).all(|it| it.pool.type_id != subtrait.type_id())) {
                let is_missed = |it: &&Implementation| {
                    it.has_methods && subtrait.description.supertraits.contains(&it.pool.type_id)
                };
                if let Some(missed) = own_impls(ty).find(is_missed) {
                    let (supertrait, name) = (missed.pool.name, subtrait.name());
                    let message = format!(
                        "`{ty}` overrides `{supertrait}`, but calls through `{subtrait}` would reach its base; \
                        give it an `impl {name}` too, even an empty one"
                    );
                    return Err(Error::new(ErrorKind::Invalid, message));
                }
            }
        }
        Ok(())
    }

    /// Whether Graftwork declares it, and not the game or another library.
    #[cfg(feature = "net")]
    pub(crate) fn is_built_in(&self) -> bool {
        super::name::is_built_in((self.values.full_name)())
    }

    /// The index of its own pool.
    #[inline]
    pub(crate) fn index(&self) -> usize {
        self.pool.index
    }

    pub(crate) fn pool(&self) -> &'static PoolType {
        self.pool
    }

    #[inline]
    pub(crate) fn values(&self) -> &Values {
        &self.values
    }

    pub(crate) fn views(&self) -> &[ViewKind] {
        &self.views
    }

    /// A sort key that is the same in every build. Instantiations of one generic type sort by their full names.
    pub(crate) fn order(&self) -> impl Ord + use<> {
        (self.name(), (self.values.full_name)())
    }
}

fn sorted(mut types: Vec<&'static ComponentType>) -> Vec<&'static ComponentType> {
    types.sort_by_key(|component| component.order());
    types
}

macro_rules! identity {
    ($($type:ty),*) => {$(
        impl PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $type {}

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

identity!(PoolType, ComponentType);

impl fmt::Display for PoolType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.description.component.is_some() { "" } else { "dyn " };
        write!(f, "{prefix}{}", self.name())
    }
}

impl fmt::Display for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pool.fmt(f)
    }
}

pub(super) fn register(description: &'static PoolDescription) -> (usize, &'static PoolType) {
    let pool = registry().add(description);
    (pool.index, pool)
}

#[derive(Default)]
struct Registry {
    pools: HashMap<TypeId, &'static PoolType>,
    /// The member types of each pool, indexed by pool index.
    members: Vec<Vec<&'static ComponentType>>,
    components: Vec<&'static ComponentType>,
}

static GENERATION: AtomicUsize = AtomicUsize::new(0);

/// Changes whenever a component type is registered.
#[inline]
pub(crate) fn generation() -> usize {
    GENERATION.load(Ordering::Acquire)
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(|| {
        let mut declared: Vec<_> = DECLARED.iter().collect();
        declared.sort_by_key(|description| description.name);
        let mut registry = Registry::default();
        for description in declared {
            registry.add(description);
        }
        Mutex::new(registry)
    });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    fn add(&mut self, description: &'static PoolDescription) -> &'static PoolType {
        if let Some(known) = self.pools.get(&description.type_id) {
            return known;
        }
        let listed = description.component.iter().flat_map(|values| values.attachments).copied();
        let pool = Box::leak(Box::new(PoolType {
            index: self.members.len(),
            description,
            attachments: listed.chain(all_attached(description.type_id)).collect(),
            component: OnceLock::new(),
        }));
        self.members.push(Vec::new());
        self.pools.insert(description.type_id, pool);
        if let Some(values) = description.component {
            self.add_component(pool, values);
        }
        pool
    }

    fn add_component(&mut self, pool: &'static PoolType, values: Values) {
        let mut views = vec![ViewKind { pool, offset: 0, cast: ErasedPointer::new::<u8> }];
        // Anyone can attach anything, so an impl counts only if it was made for this type.
        for implementation in pool.attached::<Implementation>().filter(|it| it.implementor == pool.type_id()) {
            views.push(ViewKind { pool: self.add(implementation.pool), offset: 0, cast: implementation.cast });
        }
        let base = values.base.and_then(|(base, offset)| {
            let base = self.add(base).component.get()?;
            views.extend(base.views.iter().map(|view| ViewKind { offset: view.offset + offset, ..*view }));
            Some(base)
        });
        // The first view of a pool is that of the most derived impl.
        let mut seen = Vec::new();
        views.retain(|view| {
            let is_first = !seen.contains(&view.pool);
            seen.push(view.pool);
            is_first
        });

        let component = pool.component.get_or_init(|| ComponentType { pool, values, base, views });
        for pool in component.pools() {
            self.members[pool.index].push(component);
        }
        self.components.push(component);
        GENERATION.fetch_add(1, Ordering::Release);
    }
}
