//! Turns a save back into a game: all is read first, so that a fault changes nothing.

use std::any::Any;
use std::collections::{HashMap, HashSet};

use super::modules::{self, ModuleEntry};
use super::placing::{self, Withheld};
use super::rules;
use super::state::{Instance, State};
use crate::app::Time;
use crate::ecs::{Boxed, Entity, Side, World};
use crate::registry::ComponentType;
use crate::scene::faults::Faults;
use crate::scene::files::Sections;
use crate::scene::form::Authoring;
use crate::scene::instance::despawn_all;
use crate::scene::lookup::LayoutFrame;
use crate::scene::prefab::KnownScenes;
use crate::scene::reading::Site;
use crate::scene::roles::Insertion;
use crate::scene::{FromPrefab, Name, Scene, SceneInstance, globals};
use crate::spatial::{Children, Parent};
use crate::{ErrorKind, Result};

/// A save that has been read, and whose entities are in the world but still empty.
pub(crate) struct Loading {
    scene: Scene,
    /// The new entities in the save's order. `slots` has the same order.
    entities: Vec<Entity>,
    slots: Vec<LoadedEntity>,
    state: State,
    /// Resources, random numbers and `Local`s.
    insertions: Vec<Insertion>,
    modules: Vec<(&'static ModuleEntry, Box<dyn Any>)>,
}

struct LoadedEntity {
    components: Vec<Boxed>,
    parent: Option<usize>,
    /// Whether the entity and its descendants stay empty until they are released, and are left out on clients.
    is_withheld: bool,
}

/// Reports the faults that only a save can have.
pub(in crate::scene) fn check(frame: &LayoutFrame<'_>, faults: &Faults) {
    let sections = Sections::of(&frame.content.files.documents[0], faults);
    let site = Site { frame, faults, slot: None, partial: false };
    modules::read(sections.modules, site);
    let Some(state) = sections.state else { return };
    _ = site.read_alone(state, "state", State::read_form);
    for source in frame.layout.sources.iter().filter(|source| source.entry.component.is_none()) {
        faults.report(frame.content.files.node(source.key), ErrorKind::Invalid, || {
            format!("`{}` converts, so it cannot be in a save; write what it becomes", source.entry.name())
        });
    }
}

impl Loading {
    pub fn begin(scene: &Scene, world: &mut World) -> Result<Self> {
        world.flush();
        let (content, count) = (&*scene.0, scene.0.layout.slots.len());
        let placeholders = vec![Entity::PLACEHOLDER; count];
        let frame =
            LayoutFrame { content, layout: &content.layout, entities: &placeholders, outer: None, references: None };
        let mut order = read_state(&frame, &Faults::default()).order;
        let entities = order.spawn(world, count);

        let (frame, faults) = (LayoutFrame { entities: &entities, ..frame }, Faults::default());
        let slots = (0..count as u32)
            .map(|slot| read_slot(Site { frame: &frame, faults: &faults, slot: Some(slot), partial: false }, slot))
            .collect();
        let (mut state, mut insertions) =
            (State { order, ..read_state(&frame, &faults) }, globals::read(&frame, &faults));
        let sections = Sections::of(&content.files.documents[0], &faults);
        let modules =
            modules::read(sections.modules, Site { frame: &frame, faults: &faults, slot: None, partial: false });
        let locals = if world.side() == Side::Client { Ok(Vec::new()) } else { state.systems.read_locals(world) };
        insertions.extend(
            faults.finish(&content.files.documents).and(locals).inspect_err(|_| despawn_all(world, &entities))?,
        );

        let mut loading = Self { scene: scene.clone(), entities, slots, state, insertions, modules };
        loading.add_instances();
        Ok(loading)
    }

    fn add_instances(&mut self) {
        let (content, places) = (&self.scene.0, self.places());
        for Instance { root, prefab, entities } in self.state.instances.drain(..) {
            if let Some((&place, prefab)) = places.get(&root).zip(content.prefabs.find(&prefab)) {
                // The prefab's names index this list, so the list must be at least as long as the prefab.
                let length = content.prefab_layouts[prefab as usize].slots.len();
                if entities.len() >= length {
                    let from = FromPrefab(SceneInstance::new(&self.scene, Some(prefab), entities));
                    let components = &mut self.slots[place].components;
                    components.retain(|it| it.ty() != ComponentType::of::<FromPrefab>());
                    components.push(Boxed::new(from));
                }
            }
        }
    }

    fn places(&self) -> HashMap<Entity, usize> {
        self.entities.iter().copied().zip(0..).collect()
    }

    /// Removes from the world all that a save of it would hold, so that this one takes its place.
    pub fn clear(&self, world: &mut World) {
        let own: HashSet<_> = self.entities.iter().copied().collect();
        // The second pass removes what remove hooks have spawned, such as wrecks.
        for _ in 0..2 {
            let mut old = rules::saved_entities(world);
            old.retain(|entity| !own.contains(entity));
            despawn_all(world, &old);
            world.flush();
        }
        // The framework's resources, such as the sky, stay: they must exist whether or not the save has them.
        let resources = rules::saved_resources(world).filter(|(entry, role)| !role.is_outside && !entry.is_built_in());
        resources.collect::<Vec<_>>().into_iter().for_each(|(_, role)| (role.remove)(world));
        world.drop_mail();
    }

    /// Puts the game in place. `untouched` is called before any hook, with the entities that both sides make.
    pub fn finish<T>(
        mut self,
        world: &mut World,
        untouched: impl FnOnce(&World, &[Entity]) -> T,
    ) -> (SceneInstance, T) {
        let is_client = world.side() == Side::Client;
        self.link(is_client);
        let Self { scene, entities, mut slots, state, insertions, modules } = self;
        let State { tick, mail, systems, mut order, .. } = state;
        let rows = order.rows(entities.len());
        let shared = entities.iter().zip(&slots).filter(|(_, slot)| !slot.is_withheld).map(|(&it, _)| it);
        let shared: Vec<_> = shared.collect();
        // These are in row order, so that entities that a hook moves to another table come back in their saved order.
        let placed = rows.iter().filter(|&&place| !slots[place].is_withheld).map(|&place| entities[place]);
        let placed: Vec<_> = placed.collect();
        let mut queues = Vec::new();
        for (slot, &entity) in slots.iter_mut().zip(&entities) {
            if is_client && slot.is_withheld {
                _ = world.despawn(entity);
            } else if !slot.is_withheld {
                queues.extend(placing::take_queue(&mut slot.components).map(|it| (entity, it)));
            }
        }
        let instance = SceneInstance::new(&scene, None, entities.clone());
        let made = placing::place(world, &placed, |world| {
            order.add_tables(world);
            let (mut sparse, sparse_rows) = (Vec::new(), order.sparse_rows());
            for place in rows.into_iter().filter(|&place| world.contains(entities[place])).collect::<Vec<_>>() {
                let (entity, mut components) = (entities[place], std::mem::take(&mut slots[place].components));
                if slots[place].is_withheld {
                    let withheld = components.extract_if(.., |it| !is_link(it.ty())).collect();
                    components.push(Boxed::new(Withheld(withheld)));
                }
                let apart = components.extract_if(.., |it| it.ty().values().sparse);
                sparse.extend(apart.map(|it| ((sparse_rows.get(&(it.ty().index(), place)).copied(), place), it)));
                world.insert_all(entity, components).unwrap_or_else(|error| world.report(error));
            }
            sparse.sort_by_key(|(row_and_place, _)| *row_and_place);
            for ((_, place), component) in sparse {
                world.insert_all(entities[place], vec![component]).unwrap_or_else(|error| world.report(error));
            }
            insertions.into_iter().for_each(|insert| insert(world));
            tick.into_iter().filter(|_| !is_client).for_each(|tick| Time::resume(world, tick));
            KnownScenes::add(world, &instance);
            untouched(world, &shared)
        });
        if !is_client {
            mail.restore(world);
        }
        world.order_behaviour_slots(std::mem::take(&mut order.behaviours));
        for (actor, queue) in queues {
            queue.give(world, actor).unwrap_or_else(|error| world.report(error));
        }
        modules.into_iter().for_each(|(entry, state)| (entry.restore)(state, world));
        world.flush();
        if !is_client {
            systems.restore_unseen_changes(world, &placed);
        }
        (instance, made)
    }

    /// Withholds the descendants of what is withheld, and makes the components that link parents and children.
    fn link(&mut self, is_client: bool) {
        let mut children = vec![Vec::new(); self.slots.len()];
        for (place, &entity) in self.entities.iter().enumerate() {
            let Some(parent) = self.slots[place].parent else { continue };
            self.slots[place].is_withheld |= self.slots[parent].is_withheld;
            if !is_client || !self.slots[place].is_withheld {
                children[parent].push(entity);
                self.slots[place].components.push(Boxed::new(Parent::new(entity, self.entities[parent])));
            }
        }
        // An entity keeps an empty `Children` after its last child has left, so that is restored too.
        let lists = self.state.order.holders_of(ComponentType::of::<Children>());
        for (place, children) in children.into_iter().enumerate() {
            if !children.is_empty() || lists.contains(&place) {
                self.slots[place].components.push(Boxed::new(Children::new(children)));
            }
        }
    }
}

#[cfg(feature = "net")]
impl Loading {
    pub fn module<M: super::ModuleState>(&self) -> Option<&M> {
        self.modules.iter().find_map(|(_, state)| state.downcast_ref())
    }

    /// Leaves these entities and their descendants empty until [`World::release_withheld`], and off clients.
    pub fn withhold(&mut self, roots: &[Entity]) {
        let places = self.places();
        roots.iter().filter_map(|root| places.get(root)).for_each(|&place| self.slots[place].is_withheld = true);
    }
}

#[cfg(feature = "net")]
impl Scene {
    /// Reads the save's `M` without a world. Its entities are placeholders.
    pub(crate) fn module_state<M: super::ModuleState>(&self) -> Option<M> {
        let (content, faults) = (&*self.0, &Faults::default());
        let entities = &vec![Entity::PLACEHOLDER; content.layout.slots.len()];
        let frame = &LayoutFrame { content, layout: &content.layout, entities, outer: None, references: None };
        let node = Sections::of(&content.files.documents[0], faults).modules;
        let states = modules::read(node, Site { frame, faults, slot: None, partial: false });
        states.into_iter().find_map(|(_, state)| Some(*state.downcast().ok()?))
    }
}

fn is_link(ty: &ComponentType) -> bool {
    ty == ComponentType::of::<Parent>() || ty == ComponentType::of::<Children>()
}

fn read_state(frame: &LayoutFrame<'_>, faults: &Faults) -> State {
    let (sections, site) =
        (Sections::of(&frame.content.files.documents[0], faults), Site { frame, faults, slot: None, partial: false });
    sections.state.and_then(|node| site.read_alone(node, "state", State::read_form).ok()).unwrap_or_default()
}

fn read_slot(site: Site<'_>, slot: u32) -> LoadedEntity {
    let LayoutFrame { content, layout, .. } = *site.frame;
    let sources = layout.components(slot).map(|source| &layout.sources[source as usize]);
    let mut components: Vec<_> =
        sources.filter_map(|source| site.read(source, source.entry.component.as_ref()?.read_boxed).ok()).collect();
    let is_named = components.iter().any(|it| it.ty() == ComponentType::of::<Name>());
    let name = layout.name(slot, &content.files).filter(|name| !is_named && !name.starts_with('#'));
    components.extend(name.map(|name| Boxed::new(Name::new(name))));
    LoadedEntity {
        components,
        parent: layout.slot(slot).parent.get().map(|parent| parent as usize),
        is_withheld: false,
    }
}
