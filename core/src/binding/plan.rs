//! What a `#[binding]` block hands over: its methods, with their types erased.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use super::copies::{MainCopy, copy_of};
use super::property::{Property, PropertyReader, PropertyType, reader};
use crate::app::Module;
use crate::ecs::{Entity, World};
use crate::registry::{Component, ComponentType};
use crate::{Error, Result};

pub(super) type Lifecycle = Box<dyn Fn(Target<'_>, Entity, &mut dyn Any) -> Result<()> + Send + Sync>;
pub(super) type Applier = Box<dyn Fn(Target<'_>, Entity, &mut dyn Any, Option<&dyn Any>) -> Result<()> + Send + Sync>;
pub(super) type NewReader = Box<dyn Fn(&mut World) -> Result<PropertyReader> + Send + Sync>;

/// One `#[binding]` block.
pub(super) struct Binding {
    pub main: &'static ComponentType,
    pub module: TypeId,
    pub holders: fn(&World) -> Vec<Entity>,
    pub copy: fn(&World, Entity) -> Option<Box<dyn MainCopy>>,
    pub make: Option<Lifecycle>,
    pub destroy: Option<Lifecycle>,
    pub properties: Vec<PropertyStep>,
}

impl Binding {
    /// The type of the entity's main component, which may be a derived one.
    pub fn concrete_type(&self, world: &World, entity: Entity) -> &'static ComponentType {
        world.types_in(entity, self.main.pool()).next().unwrap_or(self.main)
    }
}

/// One `#[apply]` or `#[read]` method, with its property.
pub(super) struct PropertyStep {
    pub property: PropertyType,
    pub optional: bool,
    pub kind: StepKind,
}

pub(super) enum StepKind {
    Apply(Applier),
    Read(NewReader),
}

/// Implemented by `#[binding(module = M)]`.
pub trait Bound<M>: Sized {
    /// Lists the steps.
    fn describe() -> Plan<Self, M>
    where
        Self: MainComponent,
        M: BoundModule;
}

/// The component that a `#[binding]` block is written for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component, so it cannot have a binding",
    label = "not a component",
    note = "write `#[hybrid_component]` or `#[derive(Component)]` above it"
)]
pub trait MainComponent: Component {}

#[diagnostic::do_not_recommend]
impl<T: Component> MainComponent for T {}

/// What a `#[binding]` block names as its module.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module",
    label = "does not implement `Module`",
    note = "write `impl Module for {Self} {{}}`; all its methods are optional"
)]
pub trait BoundModule: Module {}

#[diagnostic::do_not_recommend]
impl<M: Module> BoundModule for M {}

/// The registration of one `#[binding]` block.
pub struct BindingType(pub(super) fn() -> Binding);

inventory::collect!(BindingType);

impl BindingType {
    /// The binding of `T` to `M`.
    pub const fn of<T: Bound<M> + MainComponent, M: BoundModule>() -> Self {
        Self(|| T::describe().binding)
    }
}

/// The steps of the main component `T` for the module `M`.
pub struct Plan<T, M> {
    binding: Binding,
    types: PhantomData<(T, M)>,
}

impl<T: Component, M: Module> Default for Plan<T, M> {
    fn default() -> Self {
        let binding = Binding {
            main: ComponentType::of::<T>(),
            module: TypeId::of::<M>(),
            holders: |world| world.view::<(Entity, &T)>().iter().map(|(entity, _)| entity).collect(),
            copy: copy_of::<T>,
            make: None,
            destroy: None,
            properties: Vec::new(),
        };
        Self { binding, types: PhantomData }
    }
}

impl<T: Component, M: Module> Plan<T, M> {
    /// Sets `#[make]`.
    pub fn make(&mut self, step: fn(Target<'_>, Entity, &mut M) -> Result<()>) {
        self.binding.make = Some(Box::new(move |this, entity, module| step(this, entity, typed(module))));
    }

    /// Sets `#[destroy]`.
    pub fn destroy(&mut self, step: fn(Target<'_>, Entity, &mut M) -> Result<()>) {
        self.binding.destroy = Some(Box::new(move |this, entity, module| step(this, entity, typed(module))));
    }

    /// Adds an `#[apply]` or a `#[read]`.
    pub fn property<P: Property, S: Step<T, M, P>>(&mut self, step: S) {
        let (property, Erased(kind)) = (PropertyType::of::<T, P>(), step.erase());
        self.binding.properties.push(PropertyStep { property, optional: S::OPTIONAL, kind });
    }
}

fn typed<M: Module>(module: &mut dyn Any) -> &mut M {
    module.downcast_mut().expect("a binding runs only with its own module")
}

/// Where a step finds its main component.
pub enum Target<'a> {
    /// On its entity.
    Attached(&'a mut World, Entity),
    /// In a copy, because the component is gone.
    Copied(&'a mut dyn Any),
}

impl<'a> Target<'a> {
    /// The main component, for a method that takes `&self`.
    #[inline]
    pub fn get<T: Component>(self) -> Result<&'a T> {
        match self {
            Self::Attached(world, entity) => world.get(entity),
            copied => copied.get_mut().map(|main| &*main),
        }
    }

    /// The main component, for a method that takes `&mut self`.
    #[inline]
    pub fn get_mut<T: Component>(self) -> Result<&'a mut T> {
        match self {
            Self::Attached(world, entity) => world.get_mut(entity),
            Self::Copied(main) => main.downcast_mut().ok_or_else(|| Error::other("the copy is of another component")),
        }
    }
}

/// A method that handles the property `P`.
pub trait Step<T, M, P> {
    /// Whether an entity may lack `P`.
    const OPTIONAL: bool;

    /// Hides the types.
    fn erase(self) -> Erased
    where
        T: Component,
        M: Module,
        P: Property;
}

/// A [`Step`] of any type.
pub struct Erased(StepKind);

/// An `#[apply]` that takes `&P`.
pub struct Apply<F>(pub F);
/// An `#[apply]` that takes `Option<&P>`.
pub struct ApplyOptional<F>(pub F);
/// A `#[read]` that returns `P`.
pub struct Read<F>(pub F);
/// A `#[read]` that returns `Option<P>`.
pub struct ReadOptional<F>(pub F);

macro_rules! steps {
    ($($wrapper:ident, $optional:literal, [$($signature:tt)*], |$step:ident| $erase:expr;)*) => {$(
        impl<T, M, P, F: $($signature)* + Copy + Send + Sync + 'static> Step<T, M, P> for $wrapper<F> {
            const OPTIONAL: bool = $optional;

            fn erase(self) -> Erased
            where
                T: Component,
                M: Module,
                P: Property,
            {
                let $step = self.0;
                Erased($erase)
            }
        }
    )*};
}

steps! {
    Apply, false, [Fn(Target<'_>, Entity, &mut M, &P) -> Result<()>],
        |step| apply::<M, P>(move |this, entity, module, value| value.map_or(Ok(()), |value| step(this, entity, module, value)));
    ApplyOptional, true, [Fn(Target<'_>, Entity, &mut M, Option<&P>) -> Result<()>], |step| apply::<M, P>(step);
    Read, false, [Fn(&T, Entity, &M) -> P], |step| read::<T, M, P>(move |this, entity, module| Some(step(this, entity, module)));
    ReadOptional, true, [Fn(&T, Entity, &M) -> Option<P>], |step| read::<T, M, P>(step);
}

fn apply<M: Module, P: Property>(
    step: impl Fn(Target<'_>, Entity, &mut M, Option<&P>) -> Result<()> + Send + Sync + 'static,
) -> StepKind {
    StepKind::Apply(Box::new(move |this, entity, module, value| {
        step(this, entity, typed(module), value.and_then(<dyn Any>::downcast_ref))
    }))
}

fn read<T: Component, M: Module, P: Property>(
    step: impl Fn(&T, Entity, &M) -> Option<P> + Copy + Send + Sync + 'static,
) -> StepKind {
    StepKind::Read(Box::new(move |world| reader(world, step)))
}
