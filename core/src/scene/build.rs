//! Turns layouts into entities. Without a world it goes through the same steps to find the faults.

use super::convert::Converter;
use super::faults::{Faults, Read, Reported};
use super::instance::Name;
use super::layout::ComponentSource;
use super::limits::DEPTH;
use super::lookup::LayoutFrame;
use super::measure::Size;
use super::outline::too_deep;
use super::properties::Properties;
use super::reading::{Site, placeholder_entity};
use super::spawner::SpawnedCopy;
use super::text::quoted;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

pub(crate) struct Builder<'a> {
    /// The world to spawn into, or `None` when the scene is only being checked.
    pub world: Option<&'a mut World>,
    pub faults: &'a Faults,
    pub progress: &'a mut BuildProgress,
}

/// What a spawn or a check has done so far.
#[derive(Default)]
pub(crate) struct BuildProgress {
    /// Every entity made, in an order that only the scene decides.
    pub entities: Vec<Entity>,
    /// What spawners have made.
    pub copies: Vec<SpawnedCopy>,
    /// How many copies the current one counts as, since a check builds only one of a spawner's copies.
    pub multiplicity: Option<u64>,
    /// See [`Site::partial`].
    pub partial: bool,
    /// The prefabs that a check has built in full.
    pub built: Vec<bool>,
    /// The size that counts against the limits, with every copy included.
    pub size: Size,
    /// The size that has actually been processed, without `multiplicity`.
    pub work: Size,
    /// The prefabs being built, outermost first.
    open: Vec<u32>,
    properties: Properties,
}

/// Where the root of a prefab goes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Root {
    /// An entity that is waiting to become the root.
    pub entity: Option<Entity>,
    pub at: Option<Transform>,
}

/// The `Transform` of a prefab's root that is placed `at`: its position is replaced, its turn and size are kept.
pub(crate) fn placed(own: Option<Transform>, at: Transform) -> Transform {
    let Some(own) = own else { return at };
    // Doubles are never vectorised, so every build rounds alike.
    let rotation = (at.rotation.as_dquat() * own.rotation.as_dquat()).as_quat();
    Transform { position: at.position, rotation, scale: at.scale * own.scale }
}

impl Builder<'_> {
    /// Refuses `size` if it would pass a limit.
    pub fn check_limits(&self, size: Size) -> Result<()> {
        let excess = self.progress.size.plus(size.times(self.progress.multiplicity.unwrap_or(1))).excess(1);
        excess.map_or(Ok(()), |excess| Err(Error::new(ErrorKind::Limit, format!("this makes {excess}"))))
    }

    /// Makes the empty entities for something of `size`.
    pub fn reserve(&mut self, size: Size, first: Option<Entity>) -> Result<Vec<Entity>> {
        self.check_limits(size)?;
        self.progress.size = self.progress.size.plus(size.times(self.progress.multiplicity.unwrap_or(1)));
        self.progress.work = self.progress.work.plus(size);
        let start = self.progress.entities.len();
        self.progress.entities.extend(first);
        let indices = self.progress.entities.len()..start + size.entities as usize;
        match &mut self.world {
            Some(world) => self.progress.entities.extend(indices.map(|_| world.spawn(()))),
            None => self.progress.entities.extend(indices.map(placeholder_entity)),
        }
        Ok(self.progress.entities[start..].to_vec())
    }

    /// Builds one of the prefabs of `outer`, whose names it sees from `scope`.
    pub fn prefab(&mut self, prefab: u32, outer: &LayoutFrame<'_>, scope: u32, root: Root) -> Result<Entity> {
        let content = outer.content;
        if self.progress.open.contains(&prefab) {
            let ring = self.progress.open.iter().skip_while(|&&open| open != prefab).chain([&prefab]);
            return Err(Error::new(ErrorKind::Conflict, content.prefabs.cycle(ring)));
        }
        if self.progress.open.len() >= DEPTH as usize {
            return Err(Error::new(ErrorKind::Limit, too_deep()));
        }
        let layout = &content.prefab_layouts[prefab as usize];
        let entities = self.reserve(layout.size, root.entity)?;
        if let Some(built) = self.progress.built.get_mut(prefab as usize) {
            *built |= !self.progress.partial;
        }
        self.progress.open.push(prefab);
        let filled = self.fill(
            &LayoutFrame { content, layout, entities: &entities, outer: Some((outer, scope)), references: None },
            root.at,
        );
        self.progress.open.pop();
        filled.map(|()| entities[0])
    }

    /// Gives the entities of `frame` their parents and components.
    pub fn fill(&mut self, frame: &LayoutFrame<'_>, at: Option<Transform>) -> Result<()> {
        let (mut types, faults, partial) = (Vec::new(), self.faults, self.progress.partial);
        for slot in (0..frame.layout.slots.len() as u32).take_while(|_| !faults.is_full()) {
            types.clear();
            self.entity(Site { frame, faults, slot: Some(slot), partial }, slot, at, &mut types)?;
        }
        Ok(())
    }

    fn entity(
        &mut self,
        site: Site<'_>,
        slot: u32,
        at: Option<Transform>,
        types: &mut Vec<&'static ComponentType>,
    ) -> Result<()> {
        let LayoutFrame { content, layout, entities, .. } = *site.frame;
        let (entity, mut whole) =
            (entities[slot as usize], !layout.slot(slot).broken && !layout.slot(slot).prefab_broken);
        if let Some(world) = &mut self.world {
            if let Some(parent) = layout.slot(slot).parent.get() {
                world.link(entity, entities[parent as usize])?;
            }
            if let Some(name) = layout.name(slot, &content.files).filter(|name| !name.starts_with('#')) {
                world.insert(entity, Name::new(name))?;
            }
        }
        let sources = || layout.components(slot).map(|source| &layout.sources[source as usize]);
        let mut converts = false;
        for source in sources() {
            let (Some(role), None) = (&source.entry.component, &source.entry.convert) else {
                converts = true;
                continue;
            };
            // Any fault has been recorded in `faults`, and the other components are still worth reading.
            _ = site.read(source, |input| (role.read)(input, self.world.as_deref_mut().map(|world| (world, entity))));
            types.push(role.ty);
        }
        if let Some(at) = at.filter(|_| slot == 0) {
            types.push(ComponentType::of::<Transform>());
            if let Some(world) = &mut self.world {
                world.insert(entity, placed(site.transform(0), at))?;
            }
        }
        for source in sources().take_while(|_| converts).filter(|source| source.entry.convert.is_some()) {
            whole &= self.convert(site, slot, at, source, types).is_ok();
        }
        if self.world.is_none() && whole && !site.partial {
            self.progress.properties.check(site, slot, types);
            super::behaviours::check(site, slot, types);
        }
        Ok(())
    }

    fn convert(
        &mut self,
        site: Site<'_>,
        slot: u32,
        at: Option<Transform>,
        source: &ComponentSource,
        types: &mut Vec<&'static ComponentType>,
    ) -> Read<()> {
        let Some(role) = &source.entry.convert else { return Ok(()) };
        let (conversion, key) = (site.read(source, role.0)?, site.frame.content.files.node(source.key));
        // A conversion that has already failed would fail again for each copy of its prefab.
        if site.faults.has_one_at(key) {
            return Err(Reported);
        }
        let builder = Builder { world: self.world.as_deref_mut(), faults: self.faults, progress: self.progress };
        conversion(&mut Converter { builder, site, slot, scope: source.scope, at, types }).map_err(|error| {
            site.faults.report(key, error.kind(), || format!("{}: {error}", quoted(source.entry.name())))
        })
    }
}
