//! The state that systems keep between their runs, listed so that saves can include it.

use std::any::{Any, TypeId, type_name};
use std::rc::Rc;

use crate::Resource;
use crate::ecs::{PlanId, ResourceId, World};

/// How a `Local` is written to a save and read back. It is type-erased because the scene layer defines it.
pub(crate) type LocalForm = Rc<dyn Any>;

/// The `Local`s and change-filtered queries of saved systems, each with its system's name, in the order in which the
/// systems were added.
#[derive(Resource, Default)]
#[resource(outside)]
pub(crate) struct Memories {
    pub locals: Vec<ListedLocal>,
    /// The queries with `Added` or `Changed`.
    pub watchers: Vec<(&'static str, PlanId)>,
}

/// One `Local` parameter of a system.
pub(crate) struct ListedLocal {
    pub system: &'static str,
    pub type_id: TypeId,
    pub type_name: &'static str,
    /// The type-erased `ResourceId<T>` under which the world keeps the value.
    pub id: Rc<dyn Any>,
    pub has_value: fn(&World, &dyn Any) -> bool,
    pub form: Option<LocalForm>,
}

impl Memories {
    pub fn of(world: &World) -> Option<&Self> {
        world.optional_resource::<Self>()
    }

    pub(super) fn edit(world: &mut World) -> &mut Self {
        if !world.has_resource::<Self>() {
            world.insert_resource(Self::default());
        }
        world.resource_mut().expect("just seen")
    }

    pub(super) fn add_local<T: 'static>(&mut self, system: &'static str, id: ResourceId<T>, form: Option<LocalForm>) {
        self.locals.push(ListedLocal {
            system,
            type_id: TypeId::of::<T>(),
            type_name: type_name::<T>(),
            id: Rc::new(id),
            has_value: |world, id| id.downcast_ref().is_some_and(|&id| world.private_value::<T>(id).is_some()),
            form,
        });
    }
}
