//! The loops over one property, which are compiled for its type.

use std::any::Any;

use super::EntityMap;
use super::family::Family;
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

/// Equality under which two values with a NaN are the same. Otherwise a NaN would count as a write in every tick, and
/// no read could replace it.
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
    pub new_values: fn() -> Box<dyn SyncedValues>,
    pub new_change_scan: fn(&mut World) -> Result<ChangeScan>,
}

impl PropertyType {
    pub fn of<T: Component, P: Property>() -> Self {
        Self {
            component: ComponentType::of::<P>(),
            is_on: World::has::<P>,
            new_values: || Box::new(EntityMap::<P>::default()),
            new_change_scan: change_scan::<T, P>,
        }
    }
}

/// For each entity, the value of one property on which it and the module last agreed.
pub(super) trait SyncedValues: Any {
    fn of(&self, entity: Entity) -> Option<&dyn Any>;
    /// Records the entity's current value, or that it has none. Returns whether that differs from the last record.
    fn record(&mut self, world: &World, entity: Entity) -> bool;
    fn forget(&mut self, entity: Entity);
    fn duplicate(&self) -> Box<dyn SyncedValues>;
    fn copy_from(&mut self, source: &dyn SyncedValues);
}

impl<P: Property> SyncedValues for EntityMap<P> {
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

    fn duplicate(&self) -> Box<dyn SyncedValues> {
        Box::new(self.clone())
    }

    fn copy_from(&mut self, source: &dyn SyncedValues) {
        self.clone_from((source as &dyn Any).downcast_ref().expect("a module's properties never change"));
    }
}

impl Clone for Box<dyn SyncedValues> {
    fn clone(&self) -> Self {
        self.duplicate()
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy_from(&**source);
    }
}

fn typed<P: Property>(values: &mut dyn SyncedValues) -> &mut EntityMap<P> {
    (values as &mut dyn Any).downcast_mut().expect("a loop is given the values of its own property")
}

/// Records the values that the game has changed, on entities that have an object, and lists those entities.
pub(super) type ChangeScan = Box<dyn FnMut(&mut World, &Family, &mut dyn SyncedValues, &mut Vec<Entity>) -> Result<()>>;

fn change_scan<T: Component, P: Property>(world: &mut World) -> Result<ChangeScan> {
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

/// Says which entities a [`PropertyReader`] may ask about. `None` is all that have the main component.
pub(super) type Readable<'a> = Option<&'a dyn Fn(Entity) -> bool>;

/// Reads one property back from the module, into the components that differ. It takes [`Module::awake`] last.
///
/// [`Module::awake`]: crate::app::Module::awake
pub(super) type PropertyReader =
    Box<dyn FnMut(&mut World, &dyn Any, &mut dyn SyncedValues, Readable<'_>, Option<&[Entity]>) -> Result<()>>;

pub(super) fn reader<T: Component, M: Any, P: Property>(
    world: &mut World,
    read: impl Fn(&T, Entity, &M) -> Option<P> + Copy + 'static,
) -> Result<PropertyReader> {
    let objects = QueryState::<(Entity, &T, &P), ()>::new(world)?;
    let properties = QueryState::<&mut P, ()>::new(world)?;
    // Borrowing every property mutably would mark them all as changed, so the few that differ wait here.
    let mut differing = Vec::new();
    Ok(Box::new(move |world, module, values, readable, awake| {
        let module = module.downcast_ref().expect("a binding runs only with its own module");
        let values = typed::<P>(values);
        let mut objects = objects.query(world)?;
        let mut compare = |(entity, main, shown): (Entity, &T, &P)| {
            if let Some(value) = read(main, entity, module)
                && value != *shown
            {
                accept_read(entity, shown, value, values, &mut differing);
            }
        };
        match (awake, readable) {
            (Some(awake), _) => {
                let wanted = awake.iter().filter(|&&it| objects.contains(it) && readable.is_none_or(|test| test(it)));
                wanted.flat_map(|&entity| objects.get(entity)).for_each(compare);
            }
            (None, None) => objects.for_each(compare),
            (None, Some(readable)) => objects.for_each(|row| {
                if readable(row.0) {
                    compare(row);
                }
            }),
        }
        if !differing.is_empty() {
            let mut properties = properties.query_all(world)?;
            for (entity, value) in differing.drain(..) {
                *properties.get_mut(entity)? = value;
            }
        }
        Ok(())
    }))
}

/// Accepts a value that was read from the module. It is out of line, so that the loop over unchanged objects stays
/// small.
#[cold]
#[inline(never)]
fn accept_read<P: Property>(
    entity: Entity,
    shown: &P,
    value: P,
    values: &mut EntityMap<P>,
    differing: &mut Vec<(Entity, P)>,
) {
    // A component that differs from the synced value was written by the game since Begin, and the game wins.
    if let Some(last) = values.get_mut(entity).filter(|last| same(*last, shown) && !same(shown, &value)) {
        last.clone_from(&value);
        differing.push((entity, value));
    }
}
