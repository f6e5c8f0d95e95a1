//! Lets an animated behaviour play a model's clip, and wait for it.

use super::animator::has;
use super::track::Track;
use super::{ModelAnimator, Playback, Shown};
use crate::Result;
use crate::animation::ModelClips;
use crate::behaviour::{ClipPlayer, Status, ticks_in};
use crate::ecs::{Entity, World};
use crate::registry::PoolType;

inventory::submit! { ModelClips { serves: |world, actor| world.has::<ModelAnimator>(actor), player: &ModelPlayer } }

struct ModelPlayer;

fn seconds(world: &World, actor: Entity, clip: &str) -> Result<f32> {
    let shown = Shown::of(world, actor)?;
    shown.figure.clip(clip).map(|clip| clip.seconds).map_err(|error| shown.blame(error))
}

impl ClipPlayer for ModelPlayer {
    fn pools(&self) -> Vec<&'static PoolType> {
        vec![PoolType::of::<ModelAnimator>()]
    }

    fn check(&self, world: &World, actor: Entity, clip: &str) -> Result<()> {
        seconds(world, actor, clip).map(drop)
    }

    fn begin(&self, world: &mut World, actor: Entity, clip: &str) -> Result<()> {
        self.check(world, actor, clip)?;
        // A behaviour that comes from a save or from the server finds its track there already.
        let is_it = |track: &Track| track.is_held && track.is_live() && has(track, clip);
        if !world.get::<ModelAnimator>(actor)?.tracks.iter().any(is_it) {
            world.get_mut::<ModelAnimator>(actor)?.add(Track::new(Playback::hold(clip), true));
        }
        Ok(())
    }

    fn show(&self, world: &mut World, actor: Entity, clip: &str, ticks: u32) -> Result<Status> {
        Ok(Status::done_if(ticks >= ticks_in(seconds(world, actor, clip)?, world.dt())))
    }

    fn end(&self, world: &mut World, actor: Entity, clip: &str) {
        if let Ok(animator) = world.get_mut::<ModelAnimator>(actor) {
            animator.stop_where(|track| track.is_held && has(track, clip));
        }
    }
}
