//! Scatters copies of a prefab.

use std::rc::Rc;

use glam::{DQuat, DVec3, DVec4, Vec3};
use rand_core::Rng;
use rand_pcg::Pcg32;

use super::build::{Builder, Root};
use super::convert::{Convert, Converter};
use super::lookup::LayoutFrame;
use super::prefab::{Prefab, with_prefab};
use crate::ecs::{Context, Entity, World};
use crate::spatial::Transform;
use crate::{Authoring, Component, Error, ErrorKind, Resource, Result};

/// Places copies of a prefab at random inside a box around its entity, and then removes itself.
///
/// The box moves, turns and scales with the entity. The copies have no parent. In a scene the spawner runs as part of
/// the spawn; added in code, it runs at once.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
#[component(on_add = Self::added)]
#[authoring(convert, check = Self::check)]
#[non_exhaustive]
pub struct Spawner {
    /// What to copy.
    pub prefab: Prefab,
    /// How many copies.
    pub count: u64,
    /// From the middle of the box to its faces.
    pub half_extents: Vec3,
    /// The same seed gives the same places, everywhere.
    #[authoring(default)]
    pub seed: u64,
    /// Whether each copy is turned at random. If not, they are turned as the spawner is.
    #[authoring(default = true)]
    pub rotate: bool,
}

/// One copy that a [`Spawner`] has made; see [`World::adjust_copies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpawnedCopy {
    /// The copy's root.
    pub entity: Entity,
    /// The entity that had the spawner.
    pub spawner: Entity,
    /// Which of that spawner's copies this is, from 0.
    pub index: u64,
}

impl Spawner {
    /// A spawner with the seed 0 and random rotations.
    pub fn new(prefab: impl Into<Prefab>, count: u64, half_extents: Vec3) -> Self {
        Self { prefab: prefab.into(), count, half_extents, seed: 0, rotate: true }
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn check(&self) -> Result<()> {
        if self.half_extents.is_finite() && self.half_extents.min_element() >= 0.0 {
            return Ok(());
        }
        let message = format!("`half_extents` is {}; write three finite sizes of 0 or more", self.half_extents);
        Err(Error::new(ErrorKind::Invalid, message))
    }

    fn added(&mut self, cx: &mut Context) {
        let entity = cx.entity();
        cx.commands().run(move |world| {
            if !world.has::<Self>(entity) {
                return Ok(());
            }
            let (spawner, pose) = (world.take::<Self>(entity)?, world.world_transform(entity)?);
            let run =
                |builder: &mut Builder<'_>, frame: &LayoutFrame<'_>, _| spawner.run(builder, frame, 0, entity, pose);
            let outcome =
                spawner.check().and_then(|()| with_prefab(world, spawner.prefab.name(), run, |_, (), _| Ok(())));
            outcome.map_err(|error| error.context(format_args!("the Spawner of {entity}")))
        });
    }

    fn run(
        &self,
        builder: &mut Builder<'_>,
        frame: &LayoutFrame<'_>,
        scope: u32,
        spawner: Entity,
        pose: Transform,
    ) -> Result<()> {
        let prefab = frame.content.prefab(self.prefab.name())?;
        builder.check_limits(frame.content.prefab_layouts[prefab as usize].size.times(self.count))?;
        let mut random = Pcg32::new(self.seed, STREAM);
        let mut copy = |builder: &mut Builder<'_>| {
            builder.prefab(prefab, frame, scope, Root { entity: None, at: Some(self.place(&mut random, pose)) })
        };
        if builder.world.is_none() && self.count > 0 {
            let alone = builder.progress.multiplicity;
            builder.progress.multiplicity = Some(alone.unwrap_or(1).saturating_mul(self.count));
            let checked = copy(builder);
            builder.progress.multiplicity = alone;
            return checked.map(drop);
        }
        for index in 0..self.count {
            let entity = copy(builder)?;
            builder.progress.copies.push(SpawnedCopy { entity, spawner, index });
        }
        Ok(())
    }

    /// Draws one copy's transform. It uses only sums, products and square roots of doubles, which every platform rounds
    /// alike.
    fn place(&self, random: &mut Pcg32, pose: Transform) -> Transform {
        let mut signed = || f64::from(random.next_u32() as i32) / 2_147_483_648.0;
        let offset = DVec3::new(signed(), signed(), signed()) * self.half_extents.as_dvec3() * pose.scale.as_dvec3();
        let position = (pose.position.as_dvec3() + pose.rotation.as_dquat() * offset).as_vec3();
        // The direction of a point that is uniform in the four-dimensional ball is a uniform rotation.
        let turn = loop {
            let point = DVec4::new(signed(), signed(), signed(), signed());
            if (1e-4..=1.0).contains(&point.length_squared()) {
                break DQuat::from_vec4(point.normalize());
            }
        };
        Transform { position, rotation: if self.rotate { turn.as_quat() } else { pose.rotation }, scale: Vec3::ONE }
    }
}

/// PCG's reference stream. Changing it would move every copy in every scene.
const STREAM: u64 = 0x0a02_bdbf_7bb3_c0a7;

impl Convert for Spawner {
    fn convert(self, cx: &mut Converter<'_>) -> Result<()> {
        let (entity, pose) = (cx.entity(), cx.world_transform());
        self.run(&mut cx.builder, cx.site.frame, cx.scope, entity, pose)
    }
}

type Adjuster = Rc<dyn Fn(&mut World, SpawnedCopy) -> Result<()>>;

#[derive(Resource, Clone, Default)]
#[resource(outside)]
struct Adjusters(Vec<Adjuster>);

impl World {
    /// Has `adjust` called for each copy that a [`Spawner`] makes from now on, before the copy's hooks run.
    ///
    /// To tell spawners apart, look at the other components of [`SpawnedCopy::spawner`]. An error undoes the spawn.
    pub fn adjust_copies(&mut self, adjust: impl Fn(&mut World, SpawnedCopy) -> Result<()> + 'static) {
        let mut adjusters = self.resource::<Adjusters>().cloned().unwrap_or_default();
        adjusters.0.push(Rc::new(adjust));
        self.insert_resource(adjusters);
    }
}

pub(crate) fn adjust(world: &mut World, copies: &[SpawnedCopy]) -> Result<()> {
    if copies.is_empty() {
        return Ok(());
    }
    let Adjusters(adjusters) = world.resource::<Adjusters>().cloned().unwrap_or_default();
    copies.iter().try_for_each(|&copy| adjusters.iter().try_for_each(|adjust| adjust(world, copy)))
}
