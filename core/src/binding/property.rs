//! The loops over one property, which are compiled for its type.

use std::any::Any;

use super::EntityMap;
use super::ledger::Family;
use crate::Result;
use crate::ecs::{Changed, Entity, QueryState, With, World};
use crate::registry::{Component, ComponentType};

/// A component that a binding can apply or read.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a property",
    label = "not a component that is `Clone` and `PartialEq`",
    note = "write `#[derive(Component, Clone, PartialEq)]` above it: a binding keeps the last value to see what changed",
    note = "if it is meant to be the module, name it as `#[binding(module = …)]` does"
)]
pub trait Property: Component + Clone + PartialEq {}

#[diagnostic::do_not_recommend]
impl<P: Component + Clone + PartialEq> Property for P {}

/// A NaN equals nothing, so it would be a new write in every tick and never be read over.
#[allow(clippy::eq_op)]
#[inline]
fn same<P: PartialEq>(a: &P, b: &P) -> bool {
    a == b || (a != a && b != b)
}

/// A property type, as one main component sees it.
#[derive(Clone, Copy)]
pub(super) struct PropertyType {
    pub component: &'static ComponentType,
    pub is_on: fn(&World, Entity) -> bool,
    pub new_values: fn() -> Box<dyn Values>,
    pub new_watch: fn(&mut World) -> Result<Watch>,
}

impl PropertyType {
    pub fn of<T: Component, P: Property>() -> Self {
        Self {
            component: ComponentType::of::<P>(),
            is_on: World::has::<P>,
            new_values: || Box::new(EntityMap::<P>::default()),
            new_watch: watch::<T, P>,
        }
    }
}

/// For each entity, the value of one property on which it and the module last agreed.
pub(super) trait Values: Any {
    fn of(&self, entity: Entity) -> Option<&dyn Any>;
    /// Takes over what the entity has now, or that it has none. Returns whether that is news.
    fn record(&mut self, world: &World, entity: Entity) -> bool;
    fn forget(&mut self, entity: Entity);
    fn duplicate(&self) -> Box<dyn Values>;
    fn copy_from(&mut self, source: &dyn Values);
}

impl<P: Property> Values for EntityMap<P> {
    fn of(&self, entity: Entity) -> Option<&dyn Any> {
        self.get(entity).map(|value| value as &dyn Any)
    }

    fn record(&mut self, world: &World, entity: Entity) -> bool {
        match world.get_optional::<P>(entity) {
            Some(value) if self.get(entity).is_some_and(|last| same(last, value)) => false,
            Some(value) => {
                self.insert(entity, value.clone());
                true
            }
            None => self.remove(entity).is_some(),
        }
    }

    fn forget(&mut self, entity: Entity) {
        self.remove(entity);
    }

    fn duplicate(&self) -> Box<dyn Values> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn Values) {
        self.clone_from((source as &dyn Any).downcast_ref().expect("a module's properties never change"));
    }
}

impl Clone for Box<dyn Values> {
    fn clone(&self) -> Self {
        self.duplicate()
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy_from(&**source);
    }
}

fn typed<P: Property>(values: &mut dyn Values) -> &mut EntityMap<P> {
    (values as &mut dyn Any).downcast_mut().expect("a loop is given the values of its own property")
}

/// Records the values that the game has changed, on entities that have an object, and lists those entities.
pub(super) type Watch = Box<dyn FnMut(&mut World, &Family, &mut dyn Values, &mut Vec<Entity>) -> Result<()>>;

fn watch<T: Component, P: Property>(world: &mut World) -> Result<Watch> {
    let written = QueryState::<(Entity, &P), (Changed<P>, With<T>)>::new(world)?;
    Ok(Box::new(move |world, family, values, changed| {
        let values = typed::<P>(values);
        written.query(world)?.for_each(|(entity, value)| {
            match values.get_mut(entity) {
                Some(last) if same(last, value) => return,
                _ if family.class_of(entity).is_none() => return,
                Some(last) => last.clone_from(value),
                None => values.insert(entity, value.clone()),
            }
            changed.push(entity);
        });
        Ok(())
    }))
}

/// Says which entities a [`Reader`] may ask about. `None` is all that have the main component.
pub(super) type Readable<'a> = Option<&'a dyn Fn(Entity) -> bool>;

/// Reads one property back from the module, into the components that differ.
pub(super) type Reader = Box<dyn FnMut(&mut World, &dyn Any, &mut dyn Values, Readable<'_>) -> Result<()>>;

pub(super) fn reader<T: Component, M: Any, P: Property>(
    world: &mut World,
    read: impl Fn(&T, Entity, &M) -> Option<P> + Copy + 'static,
) -> Result<Reader> {
    let objects = QueryState::<(Entity, &T, &P), ()>::new(world)?;
    let properties = QueryState::<&mut P, ()>::new(world)?;
    // Borrowing every property mutably would mark them all as changed, so the few that differ wait here.
    let mut differing = Vec::new();
    Ok(Box::new(move |world, module, values, readable| {
        let module = module.downcast_ref().expect("a binding runs only with its own module");
        let values = typed::<P>(values);
        let mut objects = objects.query(world)?;
        let mut compare = |(entity, main, shown): (Entity, &T, &P)| {
            if let Some(value) = read(main, entity, module)
                && value != *shown
            {
                take_over(entity, shown, value, values, &mut differing);
            }
        };
        match readable {
            None => objects.for_each(compare),
            Some(readable) => objects.for_each(|row| {
                if readable(row.0) {
                    compare(row);
                }
            }),
        }
        if !differing.is_empty() {
            let mut properties = properties.query(world)?;
            for (entity, value) in differing.drain(..) {
                *properties.get_mut(entity)? = value;
            }
        }
        Ok(())
    }))
}

/// Out of line, so that the loop over objects at rest stays small.
#[cold]
#[inline(never)]
fn take_over<P: Property>(
    entity: Entity,
    shown: &P,
    value: P,
    values: &mut EntityMap<P>,
    differing: &mut Vec<(Entity, P)>,
) {
    // If it is not what was last agreed, the game has written it since Begin, and the game wins.
    if let Some(last) = values.get_mut(entity).filter(|last| same(*last, shown) && !same(shown, &value)) {
        last.clone_from(&value);
        differing.push((entity, value));
    }
}
