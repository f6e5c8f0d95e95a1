//! Copies of main components, so that an object can be destroyed after its component has gone.

use std::any::Any;

use crate::ecs::{Entity, World};
use crate::registry::Component;

pub(super) trait MainCopy {
    fn main(&mut self) -> &mut dyn Any;
    fn refresh(&mut self, world: &World, entity: Entity);
    #[cfg(feature = "net")]
    fn put_back(&self, world: &mut World, entity: Entity);
    fn duplicate(&self) -> Box<dyn MainCopy>;
}

/// A copy of a main component. It is only made for a `T` that is `Clone`.
struct Copied<T>(T);

pub(super) fn copy_of<T: Component>(world: &World, entity: Entity) -> Option<Box<dyn MainCopy>> {
    Some(Box::new(Copied(T::REWIND.copy(world.get::<T>(entity).ok()?)?)))
}

impl<T: Component> MainCopy for Copied<T> {
    fn main(&mut self) -> &mut dyn Any {
        &mut self.0
    }

    fn refresh(&mut self, world: &World, entity: Entity) {
        if let (Some(clone_from), Ok(main)) = (T::REWIND.clone_from, world.get::<T>(entity)) {
            clone_from(&mut self.0, main);
        }
    }

    #[cfg(feature = "net")]
    fn put_back(&self, world: &mut World, entity: Entity) {
        if let (Some(clone_from), Ok(main)) = (T::REWIND.clone_from, world.get_mut::<T>(entity)) {
            clone_from(main, &self.0);
        }
    }

    fn duplicate(&self) -> Box<dyn MainCopy> {
        Box::new(Self(T::REWIND.copy(&self.0).expect("it is a copy itself")))
    }
}

impl Clone for Box<dyn MainCopy> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
