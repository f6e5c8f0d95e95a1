//! Values of which a world has one.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::rc::Rc;

use anymap3::AnyMap;

use super::World;
#[cfg(feature = "net")]
use crate::registry::Fieldwise;
use crate::registry::generated::{Attachment, AttachmentLink};
use crate::registry::{Digest, Rewind, attached};
use crate::{Error, ErrorKind, Result};

/// A resource that takes part in checkpoints, or says that it stays outside. Implement it with
/// `#[derive(Resource)]`; any other `'static` type can be a resource too, as long as nothing is rewound.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Resource`",
    note = "write `#[derive(Resource)]` above it"
)]
pub trait Resource: Sized + 'static {
    #[doc(hidden)]
    const REWIND: Rewind<Self>;
    /// `None` for a generic type, which cannot register itself.
    #[doc(hidden)]
    const LINK: Option<&'static AttachmentLink> = None;

    /// Visits each field of both values.
    #[cfg(feature = "net")]
    #[doc(hidden)]
    fn __pair(&mut self, _: &mut Self, _: &mut crate::registry::generated::Pairs<'_>) {}
}

/// What `#[derive(Resource)]` says of `R`.
struct Declared<R> {
    rewind: Rewind<R>,
    #[cfg(feature = "net")]
    fieldwise: Fieldwise,
}

impl<R: Resource> Declared<R> {
    const IT: Self = Self {
        rewind: R::REWIND,
        #[cfg(feature = "net")]
        fieldwise: Fieldwise {
            copy: |value| Some(Box::new(R::REWIND.copy(value.downcast_ref()?)?)),
            pair: |a, b, pairs| {
                a.downcast_mut().zip(b.downcast_mut()).into_iter().for_each(|(a, b)| R::__pair(a, b, pairs))
            },
        },
    };
}

/// Runs before `main` for each derived resource that is not generic.
pub extern "C" fn declare_resource<R: Resource>() {
    if let Some(link) = R::LINK {
        const { &Attachment::to::<R>(crate::__name!("Resource"), const { &Declared::<R>::IT }) }.submit(link);
    }
}

/// A resource, as a parameter of a system, a handler or a behaviour.
#[derive(Debug)]
pub struct Res<'w, R>(pub(crate) &'w R);

/// A resource that may be changed, as a parameter of a system, a handler or a behaviour.
#[derive(Debug)]
pub struct ResMut<'w, R>(pub(crate) &'w mut R);

impl<R> Deref for Res<'_, R> {
    type Target = R;

    #[inline]
    fn deref(&self) -> &R {
        self.0
    }
}

impl<R> Deref for ResMut<'_, R> {
    type Target = R;

    #[inline]
    fn deref(&self) -> &R {
        self.0
    }
}

impl<R> DerefMut for ResMut<'_, R> {
    #[inline]
    fn deref_mut(&mut self) -> &mut R {
        self.0
    }
}

/// How one resource goes into checkpoints and comes out again. It only ever stores values of that resource's type.
pub(crate) trait SnapshotStrategy {
    fn is_outside(&self) -> bool;

    fn can_copy(&self) -> bool {
        true
    }

    fn skips_saves(&self) -> bool {
        false
    }

    /// Makes `to` a copy of `from`; an error naming the type if it has no copies.
    fn copy(&self, from: &dyn Any, to: &mut Held) -> Result<()>;

    /// Restores the world's value, `to`, from `saved`.
    fn restore(&self, saved: &dyn Any, to: &mut Held) -> Result<()> {
        self.copy(saved, to)
    }

    fn digest(&self, value: &dyn Any, digest: &mut Digest);
}

/// A resource's value, if it is there.
#[derive(Default)]
pub(crate) struct Held(Option<Box<UnsafeCell<dyn Any>>>);

impl Held {
    pub fn set<R: 'static>(&mut self, value: R) {
        self.0 = Some(Box::new(UnsafeCell::new(value)));
    }

    pub fn get_mut<R: 'static>(&mut self) -> Option<&mut R> {
        self.0.as_mut()?.get_mut().downcast_mut()
    }

    #[cfg(feature = "net")]
    pub fn value(&mut self) -> Option<&dyn Any> {
        Some(self.0.as_mut()?.get_mut())
    }

    #[cfg(feature = "net")]
    pub(super) fn pointer(&self) -> Option<*mut dyn Any> {
        self.0.as_ref().map(|cell| cell.get())
    }

    /// # Safety
    ///
    /// Nobody holds the value mutably.
    pub(super) unsafe fn peek(&self) -> Option<&dyn Any> {
        // SAFETY: the caller's promise.
        self.0.as_ref().map(|cell| unsafe { &*cell.get() })
    }
}

impl<R: 'static> SnapshotStrategy for Rewind<R> {
    fn is_outside(&self) -> bool {
        self.outside
    }

    fn can_copy(&self) -> bool {
        self.clone.is_some()
    }

    fn skips_saves(&self) -> bool {
        self.skip_save
    }

    fn copy(&self, from: &dyn Any, to: &mut Held) -> Result<()> {
        let (Some(from), Some(clone), Some(clone_from)) = (from.downcast_ref(), self.clone, self.clone_from) else {
            let message = format!(
                "`{}` is not known to be `Clone`; derive that, or keep it outside checkpoints",
                type_name::<R>()
            );
            return Err(Error::new(ErrorKind::NotRewindable, message));
        };
        match to.get_mut() {
            Some(to) => clone_from(to, from),
            None => to.set(clone(from)),
        }
        Ok(())
    }

    fn digest(&self, value: &dyn Any, digest: &mut Digest) {
        value.downcast_ref().into_iter().for_each(|value| self.digest(value, digest));
    }
}

/// A resource's place in one world.
pub struct ResourceId<R> {
    world: u64,
    number: usize,
    resource: PhantomData<fn(R) -> R>,
}

impl<R> Clone for ResourceId<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for ResourceId<R> {}

#[cfg(feature = "net")]
type Observer = dyn Fn(&mut dyn Any, super::Moment);

/// The slot of one resource, or of one system's `Local`. It outlasts the value.
pub(super) struct ResourceEntry {
    /// The type of the value, whenever there is one.
    pub type_id: TypeId,
    pub name: &'static str,
    pub value: Held,
    pub strategy: Option<Rc<dyn SnapshotStrategy>>,
    /// `None` unless the strategy is the derive's.
    #[cfg(feature = "net")]
    pub fieldwise: Option<Fieldwise>,
    /// Set by [`World::observe_prediction`].
    #[cfg(feature = "net")]
    pub observer: Option<Rc<Observer>>,
    /// Whether the value is away in a `resource_scope`.
    pub is_lent: bool,
    /// False for one that rollbacks leave alone although checkpoints hold it.
    pub is_replayed: bool,
    /// Whether prediction has ever borrowed it mutably. Rollbacks have nothing to undo in any other.
    pub is_predicted: Cell<bool>,
    /// Whether it can be reached only by its id and not by its type, as a system's `Local` is.
    private: bool,
}

pub(super) struct Resources {
    world: u64,
    /// Holds a `ResourceId<R>` for each type `R`.
    ids: AnyMap,
    pub entries: Vec<ResourceEntry>,
    /// The position in `entries` of each type, for callers that have only a `TypeId`.
    numbers: BTreeMap<TypeId, usize>,
    /// The types that prediction has asked for mutably before they had an entry.
    pub predicted_ahead: RefCell<BTreeSet<TypeId>>,
    /// Counts the times that a value may have moved, come or gone.
    pub moves: u64,
    /// Called before a resource is inserted, overwritten or removed.
    on_leave: Option<fn(&mut World, TypeId)>,
}

impl Resources {
    pub fn new(world: u64) -> Self {
        Self {
            world,
            ids: AnyMap::new(),
            entries: Vec::new(),
            numbers: BTreeMap::new(),
            predicted_ahead: RefCell::default(),
            moves: 0,
            on_leave: None,
        }
    }

    fn add<R: 'static>(&mut self, strategy: Option<Rc<dyn SnapshotStrategy>>, private: bool) -> ResourceId<R> {
        self.entries.push(ResourceEntry {
            type_id: TypeId::of::<R>(),
            name: type_name::<R>(),
            value: Held::default(),
            strategy,
            #[cfg(feature = "net")]
            fieldwise: None,
            #[cfg(feature = "net")]
            observer: None,
            is_lent: false,
            is_replayed: true,
            is_predicted: Cell::new(private || self.predicted_ahead.get_mut().remove(&TypeId::of::<R>())),
            private,
        });
        ResourceId { world: self.world, number: self.entries.len() - 1, resource: PhantomData }
    }

    fn id<R: 'static>(&mut self) -> ResourceId<R> {
        self.ids.get().copied().unwrap_or_else(|| {
            let id = self.add(None, false);
            attached::<Declared<R>>(TypeId::of::<R>()).take(1).for_each(|it| self.entries[id.number].declare(it));
            self.ids.insert(id);
            self.numbers.insert(TypeId::of::<R>(), id.number);
            id
        })
    }

    fn find(&self, type_id: TypeId) -> Option<&ResourceEntry> {
        self.number(type_id).map(|number| &self.entries[number])
    }

    pub fn number(&self, type_id: TypeId) -> Option<usize> {
        self.numbers.get(&type_id).copied()
    }

    fn entry<R: 'static>(&mut self) -> &mut ResourceEntry {
        let id = self.id::<R>();
        self.moves += 1;
        &mut self.entries[id.number]
    }
}

#[cold]
pub(crate) fn missing_resource(name: &str) -> Error {
    Error::new(
        ErrorKind::Missing,
        format!("there is no resource `{name}`; add it with `insert_resource`, or a module with `add_module`"),
    )
}

impl World {
    /// Adds a resource, or overwrites the one of its type.
    pub fn insert_resource<R: 'static>(&mut self, resource: R) {
        self.resources.id::<R>();
        self.resource_leaves(TypeId::of::<R>());
        self.resources.entry::<R>().value.set(resource);
    }

    pub(crate) fn on_resource_leave(&mut self, tell: fn(&mut World, TypeId)) {
        self.resources.on_leave = Some(tell);
    }

    fn resource_leaves(&mut self, type_id: TypeId) {
        self.note_resource_write(type_id);
        self.resources.on_leave.into_iter().for_each(|tell| tell(self, type_id));
    }

    /// The resource of type `R`.
    #[inline]
    pub fn resource<R: 'static>(&self) -> Result<&R> {
        // SAFETY: whoever lends resources mutably keeps the world to itself.
        self.find_resource().map(|resource| unsafe { resource.as_ref() })
    }

    /// Like [`resource`](Self::resource), but builds no error, for a resource that is often absent.
    #[inline]
    pub(crate) fn optional_resource<R: 'static>(&self) -> Option<&R> {
        // SAFETY: as in `resource`.
        self.resource_pointer().map(|resource| unsafe { resource.as_ref() })
    }

    /// The resource of type `R`, mutably.
    #[inline]
    pub fn resource_mut<R: 'static>(&mut self) -> Result<&mut R> {
        self.note_resource_write(TypeId::of::<R>());
        // SAFETY: the world is borrowed exclusively.
        self.find_resource().map(|mut resource| unsafe { resource.as_mut() })
    }

    /// Whether there is a resource of type `R`.
    pub fn has_resource<R: 'static>(&self) -> bool {
        self.resource_pointer::<R>().is_some()
    }

    /// Takes the resource of type `R` out of the world.
    pub fn remove_resource<R: 'static>(&mut self) -> Result<R> {
        self.resource_leaves(TypeId::of::<R>());
        let cell = self.resources.entry::<R>().value.0.take().ok_or_else(|| missing_resource(type_name::<R>()))?;
        // SAFETY: the entry of `R` holds an `R`, and `UnsafeCell<R>` has its layout.
        Ok(*unsafe { Box::from_raw(Box::into_raw(cell).cast::<R>()) })
    }

    /// Lends the resource `R` and the rest of the world together. Meanwhile the world has no `R`.
    pub fn resource_scope<R: 'static, T>(&mut self, work: impl FnOnce(&mut World, &mut R) -> T) -> Result<T> {
        self.note_resource_write(TypeId::of::<R>());
        let mut held = std::mem::take(&mut self.resources.entry::<R>().value);
        let resource = held.get_mut().ok_or_else(|| missing_resource(type_name::<R>()))?;
        let was_lent = std::mem::replace(&mut self.resources.entry::<R>().is_lent, true);
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self, resource)));
        let entry = self.resources.entry::<R>();
        (entry.is_lent, entry.value) = (was_lent, held);
        Ok(outcome.unwrap_or_else(|payload| resume_unwind(payload)))
    }

    /// Lets one instantiation of a generic `#[derive(Resource)]` type take part in checkpoints.
    pub fn register_resource<R: Resource>(&mut self) {
        self.resources.entry::<R>().declare(&Declared::<R>::IT);
    }

    /// Makes checkpoints leave the resource `R` alone, for a type that cannot say `#[resource(outside)]` itself.
    pub fn keep_outside<R: 'static>(&mut self) {
        self.set_snapshot_strategy::<R>(Rc::new(Rewind::<R>::NEVER.outside()));
    }

    pub(crate) fn set_snapshot_strategy<R: 'static>(&mut self, strategy: Rc<dyn SnapshotStrategy>) {
        let entry = self.resources.entry::<R>();
        entry.strategy = Some(strategy);
        #[cfg(feature = "net")]
        entry.fieldwise.take();
    }

    /// The place of `R`, whether or not it is there yet.
    pub(crate) fn resource_id<R: 'static>(&mut self) -> ResourceId<R> {
        self.resources.id()
    }

    /// Adds another slot for an `R`, which can be reached only through the returned id.
    pub(crate) fn private_resource<R: 'static>(&mut self, rewind: Rewind<R>, is_replayed: bool) -> ResourceId<R> {
        let id = self.resources.add(Some(Rc::new(rewind)), true);
        self.resources.entries[id.number].is_replayed = is_replayed;
        id
    }

    /// On a client, calls `observe` before each mutable borrow of the resource, and at both ends of a rollback.
    #[cfg(feature = "net")]
    pub(crate) fn observe_prediction<R: 'static>(&mut self, observe: fn(&mut R, super::Moment)) {
        self.resources.entry::<R>().observer = Some(Rc::new(move |value, moment| {
            value.downcast_mut().into_iter().for_each(|value| observe(value, moment));
        }));
    }

    pub(crate) fn spare_from_rollbacks<R: 'static>(&mut self) {
        self.resources.entry::<R>().is_replayed = false;
    }

    #[inline]
    fn note_resource_write(&mut self, type_id: TypeId) {
        // SAFETY: the world is borrowed exclusively.
        unsafe { self.note_resource_borrow(type_id) };
    }

    /// Gives the resource in this position a copy of `saved`, or removes it.
    #[cfg(feature = "net")]
    pub(super) fn restore_resource(&mut self, number: usize, saved: Option<&dyn Any>) {
        self.resources.moves += 1;
        self.resources.entries[number].restore(saved).unwrap_or_else(|error| self.report(error));
    }

    pub(crate) fn mark_resource_predicted(&self, type_id: TypeId) {
        self.resources.find(type_id).into_iter().for_each(|entry| entry.is_predicted.set(true));
    }

    /// Whether a rollback would undo what prediction writes to the resource of this type.
    pub(crate) fn is_replayed_resource(&self, type_id: TypeId) -> bool {
        self.resources.find(type_id).is_some_and(ResourceEntry::is_rewound)
    }

    /// Whether prediction has written the resource of this type, so that rollbacks rewind it.
    #[cfg(feature = "net")]
    pub(crate) fn is_predicted_resource(&self, type_id: TypeId) -> bool {
        self.resources.find(type_id).is_some_and(|entry| entry.is_predicted.get()) && self.is_replayed_resource(type_id)
    }

    /// Gives a private resource its first value, if it has none.
    pub(crate) fn fill_resource<R: Default + 'static>(&mut self, id: ResourceId<R>) -> Result<()> {
        let entry = self.resources.entries.get_mut(id.number).filter(|_| id.world == self.id);
        let value = &mut entry.ok_or_else(|| missing_resource(type_name::<R>()))?.value;
        if value.0.is_none() {
            value.set(R::default());
        }
        Ok(())
    }

    pub(crate) fn private_value<R: 'static>(&self, id: ResourceId<R>) -> Option<&R> {
        // SAFETY: whoever lends resources mutably keeps the world to itself.
        self.resource_at(id).map(|value| unsafe { value.as_ref() })
    }

    pub(crate) fn set_private_value<R: 'static>(&mut self, id: ResourceId<R>, value: R) {
        if id.world == self.id {
            self.resources.entries[id.number].value.set(value);
        }
    }

    /// The type of the resource that has this full name, if the world has ever had it.
    pub(crate) fn resource_called(&self, name: &str) -> Option<(TypeId, &'static str)> {
        self.resources.entries.iter().find(|it| !it.private && it.name == name).map(|it| (it.type_id, it.name))
    }

    #[inline(always)]
    pub(crate) fn resource_at<R: 'static>(&self, id: ResourceId<R>) -> Option<NonNull<R>> {
        let entry = self.resources.entries.get(id.number).filter(|_| id.world == self.id)?;
        NonNull::new(entry.value.0.as_ref()?.get().cast())
    }

    #[inline]
    pub(super) fn resource_pointer<R: 'static>(&self) -> Option<NonNull<R>> {
        self.resource_at(*self.resources.ids.get()?)
    }

    #[inline]
    pub(super) fn find_resource<R: 'static>(&self) -> Result<NonNull<R>> {
        self.resource_pointer().ok_or_else(|| missing_resource(type_name::<R>()))
    }

    /// The type, name and address of each resource that is present, except systems' `Local`s.
    pub(crate) fn resource_addresses(&self) -> impl Iterator<Item = (TypeId, &'static str, *mut u8)> {
        let entries = self.resources.entries.iter().filter(|entry| !entry.private);
        entries.filter_map(|entry| Some((entry.type_id, entry.name, entry.value.0.as_ref()?.get().cast())))
    }

    /// Every type that has had a place in this world, in the order they got it.
    pub(crate) fn resource_types(&self) -> impl ExactSizeIterator<Item = TypeId> {
        self.resources.entries.iter().map(|entry| if entry.private { TypeId::of::<()>() } else { entry.type_id })
    }

    pub(crate) fn has_resource_of(&self, type_id: TypeId) -> bool {
        self.resources.find(type_id).is_some_and(|entry| entry.value.0.is_some())
    }
}

impl ResourceEntry {
    fn declare<R: 'static>(&mut self, declared: &Declared<R>) {
        self.strategy = Some(Rc::new(declared.rewind));
        #[cfg(feature = "net")]
        self.fieldwise.replace(declared.fieldwise);
    }

    /// Whether a rollback would undo what prediction writes to it.
    pub fn is_rewound(&self) -> bool {
        self.is_replayed && !self.is_outside() && self.can_be_copied()
    }

    pub fn is_shared_state(&self) -> bool {
        !self.private && !self.is_outside() && (self.is_lent || self.value.0.is_some())
    }

    pub fn skips_saves(&self) -> bool {
        self.strategy.as_ref().is_some_and(|strategy| strategy.skips_saves())
    }

    /// Puts back what was saved; if nothing was, the resource did not exist then.
    pub fn restore(&mut self, saved: Option<&dyn Any>) -> Result<()> {
        match saved.zip(self.strategy.as_ref()) {
            Some((saved, strategy)) => strategy.restore(saved, &mut self.value),
            None => {
                self.value = Held::default();
                Ok(())
            }
        }
    }
}
