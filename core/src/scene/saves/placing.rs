//! Gives entities their saved components, so that the save has the last word.
//!
//! Add hooks run, since they may keep things that are not saved: an index, a handle, a skipped field. But what they
//! did to the game is in the save from the first time, so whatever they do to saved state now is undone.

use std::any::Any;
use std::collections::{HashMap, HashSet};

use super::rules::{self, Treatment};
use crate::Component;
use crate::ecs::{Boxed, Entity, Random, Side, World};
use crate::registry::ComponentType;
use crate::scene::behaviours::Behaviours;
use crate::scene::excerpt::Excerpt;
use crate::scene::instance::despawn_all;
use crate::scene::text::Format;
use crate::spatial::Children;

/// The saved components of an entity that is to stay empty for now. Saves hold them as if it had them.
#[derive(Component)]
#[component(outside)]
pub(super) struct Withheld(pub Vec<Boxed>);

/// The entity's components, with those that are withheld from it.
pub(super) fn components(world: &World, entity: Entity) -> impl Iterator<Item = (&'static ComponentType, &dyn Any)> {
    let own = world.types_of(entity).unwrap_or_default().into_iter();
    let withheld = world.get_optional::<Withheld>(entity).into_iter().flat_map(|withheld| &withheld.0);
    own.filter_map(move |ty| Some((ty, world.get_any(entity, ty).ok()?)))
        .chain(withheld.map(|it| (it.ty(), it.value())))
}

/// Runs `insert`, which gives `entities` their components, then the hooks of those, and undoes what they have done.
/// On a client nothing is undone: what hooks make there is its own, and the server corrects the rest.
pub(super) fn place<T>(world: &mut World, entities: &[Entity], insert: impl FnOnce(&mut World) -> T) -> T {
    if world.side() == Side::Client {
        return world.load_components(insert);
    }
    let mail = world.set_mail_aside();
    let (made, before) = world.load_components(|world| (insert(world), StateBeforeHooks::of(world, entities)));
    world.with_prompt_hooks(|world| before.restore(world));
    world.put_mail_back(mail);
    made
}

/// Takes out the component that holds a saved behaviour queue, which must be given to the entity after [`place`].
pub(super) fn take_queue(components: &mut Vec<Boxed>) -> Option<Behaviours> {
    let position = components.iter().position(|it| it.ty() == ComponentType::of::<Behaviours>())?;
    components.remove(position).downcast()
}

impl World {
    /// Gives `root` and its descendants the components that were withheld from them when a save was loaded.
    #[cfg(feature = "net")]
    pub(crate) fn release_withheld(
        &mut self,
        root: Entity,
        complete: impl FnOnce(&mut World) -> crate::Result<()>,
    ) -> crate::Result<()> {
        let (mut tree, mut next) = (vec![root], 0);
        while let Some(&entity) = tree.get(next) {
            tree.extend(self.children(entity));
            next += 1;
        }
        tree.retain(|&entity| self.has::<Withheld>(entity));
        let mut queues = Vec::new();
        place(self, &tree, |world| {
            for &entity in &tree {
                let Withheld(mut components) = world.take(entity)?;
                queues.extend(take_queue(&mut components).map(|it| (entity, it)));
                world.insert_all(entity, components)?;
            }
            complete(world)
        })?;
        queues.into_iter().try_for_each(|(actor, queue)| queue.give(self, actor))
    }
}

/// The text is `None` for a type that saves leave out.
type ComponentText = (&'static ComponentType, Option<Excerpt>);

/// The saved state, as it is before the hooks.
struct StateBeforeHooks {
    alive: HashSet<Entity>,
    /// For each free entity index, its position in the order in which they are handed out.
    vacant: HashMap<u32, usize>,
    entities: Vec<(Entity, Vec<ComponentText>)>,
    /// For each type that saves hold, the world's value.
    resources: Vec<Option<Excerpt>>,
    random: Random,
}

fn component_text(world: &World, entity: Entity, ty: &'static ComponentType) -> Option<Excerpt> {
    let (Treatment::Write(entry, role), Ok(value)) = (rules::treatment(world, ty), world.get_any(entity, ty)) else {
        return None;
    };
    Excerpt::write(Format::Ron, entry.name(), |output| (role.write)(value, output)).ok()
}

fn resource_texts(world: &World) -> Vec<Option<Excerpt>> {
    let texts = rules::saved_resources(world).map(|(entry, role)| {
        let value = (role.get)(world)?;
        Excerpt::write(Format::Ron, entry.name(), |output| (role.write)(value, output)).ok()
    });
    texts.collect()
}

impl StateBeforeHooks {
    fn of(world: &World, entities: &[Entity]) -> Self {
        let texts = |entity| {
            world.types_of(entity).into_iter().flatten().map(move |ty| (ty, component_text(world, entity, ty)))
        };
        Self {
            alive: world.entities().collect(),
            vacant: world.vacant_ids().map(Entity::index).zip(0..).collect(),
            entities: entities.iter().map(|&entity| (entity, texts(entity).collect())).collect(),
            resources: resource_texts(world),
            random: world.random().clone(),
        }
    }

    fn restore(self, world: &mut World) {
        self.remove_additions(world);
        for (entity, components) in self.entities {
            world.drop_behaviours(entity);
            for (ty, before) in components.into_iter().filter_map(|(ty, text)| Some((ty, text?))) {
                // An unchanged component is not overwritten, so it keeps what a hook has put into its skipped fields.
                if let Treatment::Write(entry, role) = rules::treatment(world, ty)
                    && world.contains(entity)
                    && component_text(world, entity, ty).as_ref() != Some(&before)
                {
                    let value = before.read(Format::Ron, entry.name(), role.read_boxed);
                    value.map(|value| world.overwrite(entity, value)).unwrap_or_else(|error| world.report(error));
                }
            }
        }
        let types: Vec<_> = rules::saved_resources(world).collect();
        for (((entry, role), before), now) in types.into_iter().zip(self.resources).zip(resource_texts(world)) {
            match (before != now).then_some(before) {
                Some(Some(before)) => {
                    let read = before.read(Format::Ron, entry.name(), role.read);
                    read.map(|insert| insert(world)).unwrap_or_else(|error| world.report(error));
                }
                Some(None) => (role.remove)(world),
                None => {}
            }
        }
        world.set_random(self.random);
    }

    fn remove_additions(&self, world: &mut World) {
        let mut spawned = rules::saved_entities(world);
        spawned.retain(|entity| !self.alive.contains(entity));
        // The newest is despawned first, so that later spawns get the indices that they would have got.
        let age = |entity: &Entity| (self.vacant.get(&entity.index()).copied().unwrap_or(usize::MAX), entity.index());
        spawned.sort_unstable_by_key(|entity| std::cmp::Reverse(age(entity)));
        despawn_all(world, &spawned);
        world.flush();
        for (entity, components) in &self.entities {
            for ty in world.types_of(*entity).unwrap_or_default() {
                let is_empty_list = ty == ComponentType::of::<Children>() && world.children(*entity).is_empty();
                if components.iter().all(|(known, _)| *known != ty)
                    && (is_empty_list || !matches!(rules::treatment(world, ty), Treatment::Skip))
                {
                    _ = world.remove_type(*entity, ty);
                }
            }
        }
        world.flush();
    }
}
