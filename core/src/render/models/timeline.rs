//! The step of each tick that puts what animators were asked to play on the clock.

use std::sync::Arc;

use super::{ModelAnimator, Playback, Shown};
use crate::app::Time;
use crate::ecs::generated::Setup;
use crate::ecs::{Entity, Side, World};
use crate::registry::generated::Attachment;
use crate::{Error, Result};

inventory::submit! {
    Attachment::to::<ModelAnimator>(crate::__name!("ModelAnimator"), &Setup(|world| world.0.before_behaviours(settle_all)))
}

/// The tick that this frame shows of the entity, with its fraction.
pub(in crate::render) fn drawn_tick(world: &World, entity: Entity) -> f64 {
    let Some(time) = world.optional_resource::<Time>() else { return 0.0 };
    interpolated_tick(world, entity, time).unwrap_or(time.tick() as f64 - 1.0 + f64::from(time.blend()))
}

/// The tick that the entity has reached.
pub(super) fn present_tick(world: &World, entity: Entity) -> u64 {
    let Some(time) = world.optional_resource::<Time>() else { return 0 };
    #[cfg(feature = "net")]
    if world.is_predicting() {
        return time.tick();
    }
    interpolated_tick(world, entity, time).map_or(time.tick(), |tick| tick as u64)
}

/// The server's tick at which a client shows the entity, if that is in the past. Other players always are, even while
/// they are predicted.
#[cfg(feature = "net")]
fn interpolated_tick(world: &World, entity: Entity, time: &Time) -> Option<f64> {
    use crate::net::{Mine, Player};
    let (tick, line) = (time.interpolated?, std::iter::successors(Some(entity), |&child| world.parent(child)));
    let is_past = line.clone().any(|it| world.has::<Player>(it) && !world.has::<Mine>(it))
        || !line.clone().any(|it| world.has::<crate::ecs::Predicted>(it));
    is_past.then(|| (tick as u64).wrapping_add(time.lead) as f64 + tick.fract())
}

#[cfg(not(feature = "net"))]
fn interpolated_tick(_: &World, _: Entity, _: &Time) -> Option<f64> {
    None
}

/// A client runs this step inside prediction and outside it. Each animator is settled by the side that last wrote it, or
/// what a client plays by itself would be taken for a wrong prediction.
#[cfg(feature = "net")]
fn is_its_turn(world: &World, entity: Entity) -> bool {
    let ty = crate::registry::ComponentType::of::<ModelAnimator>();
    let is_predicted = || world.has::<crate::ecs::Predicted>(entity) && world.was_written_by_prediction(entity, ty);
    !world.has_prediction() || world.is_predicting() == is_predicted()
}

#[cfg(not(feature = "net"))]
fn is_its_turn(_: &World, _: Entity) -> bool {
    true
}

fn settle_all(world: &mut World) {
    let is_due = |&(entity, animator): &(Entity, &ModelAnimator)| {
        let now = present_tick(world, entity);
        animator.tracks.iter().any(|track| track.is_due(now)) && is_its_turn(world, entity)
    };
    let due: Vec<_> = world.view::<(Entity, &ModelAnimator)>().iter().filter(is_due).map(|it| it.0).collect();
    for entity in due {
        if let Err(error) = settle(world, entity) {
            world.report(error.context(format_args!("the `ModelAnimator` of entity {entity}")));
        }
    }
}

/// A track with a fault stays, and shows nothing. So asking for it in every tick gives one error.
fn settle(world: &mut World, entity: Entity) -> Result<()> {
    let (now, tick_rate, shown) = (present_tick(world, entity), world.dt().recip().round(), Shown::of(world, entity));
    let new = world.get::<ModelAnimator>(entity)?.tracks.iter().filter(|track| track.timing.is_none());
    // Where a window draws, it reports a model that cannot be loaded, and the game goes on with a stand-in.
    let has_stand_in = world.side() != Side::Server && super::model_of(world, entity).is_some();
    let checked = Error::all(new.filter_map(|track| match &shown {
        Ok(shown) => shown.faults_of(&track.playback).next().map(|(_, fault)| fault),
        Err(error) => Some(error.clone()).filter(|_| !has_stand_in),
    }));
    let figure = shown.ok().map(|shown| shown.figure);
    let seconds = |playback: &Playback| {
        let (clips, share) = playback.mix()?;
        let [from, to] = clips.map(|name| Some(figure.as_ref()?.clip(name).ok()?.seconds));
        Some(from? + (to? - from?) * share)
    };
    let tracks = Arc::make_mut(&mut world.get_mut::<ModelAnimator>(entity)?.tracks);
    tracks.iter_mut().for_each(|track| track.settle(now, tick_rate, |playback| seconds(playback).unwrap_or(1.0)));
    tracks.retain(|track| !track.is_over(now));
    checked
}

impl Shown<'_> {
    /// What is wrong with `playback`, each with the name that is at fault.
    pub(super) fn faults_of<'a>(&'a self, playback: &'a Playback) -> impl Iterator<Item = (&'a str, Error)> {
        let clips = playback.clips.iter().filter_map(|(name, _)| Some((name, self.figure.clip(name).err()?)));
        let bone = playback.bone.iter().filter_map(|name| Some((name, self.figure.node(name, "bone").err()?)));
        let unknown = clips.chain(bone).map(|(name, error)| (name.as_str(), self.blame(error)));
        playback.check().err().map(|error| ("", error)).into_iter().chain(unknown)
    }
}
