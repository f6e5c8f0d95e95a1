//! Advances clips: an animator's own in each tick, and a behaviour's with its updates.

use std::sync::Arc;

use super::animator::{Animator, Tint};
use super::clip::ClipFrame;
use crate::Result;
use crate::behaviour::{Animation, Behaviour, ClipPlayer, Facts, Status, ticks_in};
use crate::ecs::generated::Setup;
use crate::ecs::{Entity, Predicted, Side, World};
use crate::registry::generated::Attachment;
use crate::registry::{PoolType, Rewind, TypeName};
use crate::spatial::Transform;

/// Plays one of the actor's clips once, and then goes back to the earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Animate(pub(crate) Arc<str>);

impl Animate {
    /// The clip of that name in the actor's [`Animator`].
    pub fn new(clip: impl Into<Arc<str>>) -> Self {
        Self(clip.into())
    }
}

impl Behaviour for Animate {
    const __BOXER: crate::behaviour::generated::Boxer<Self> = crate::behaviour::generated::boxer();
    const __NAME: TypeName = crate::__name!("Animate");
    const __REWIND: Rewind<Self> = crate::__rewind_of!(Self);

    fn __facts(&self) -> Facts<'_> {
        Facts::new(Some(self)).animation(&self.0)
    }
}

impl<'a> Facts<'a> {
    /// Sets the `animation` option.
    #[must_use]
    pub fn animation(self, clip: &'a str) -> Self {
        Self { animation: Some(Animation { clip, player: &AnyPlayer }), ..self }
    }
}

/// What plays the clips of models. A higher floor submits it.
pub(crate) struct ModelClips {
    pub serves: fn(&World, Entity) -> bool,
    pub player: &'static (dyn ClipPlayer + Sync),
}

inventory::collect!(ModelClips);

/// Plays a clip from the actor's [`Animator`] if that has it, and otherwise from its model.
struct AnyPlayer;

impl AnyPlayer {
    fn of(world: &World, actor: Entity, clip: &str) -> &'static dyn ClipPlayer {
        let is_own =
            world.get_optional::<Animator>(actor).is_some_and(|it| it.clips.iter().any(|it| it.name() == clip));
        match inventory::iter::<ModelClips>().find(|models| !is_own && (models.serves)(world, actor)) {
            Some(models) => models.player,
            None => &AnimatorPlayer,
        }
    }
}

impl ClipPlayer for AnyPlayer {
    fn pools(&self) -> Vec<&'static PoolType> {
        let of_models = inventory::iter::<ModelClips>().flat_map(|models| models.player.pools());
        AnimatorPlayer.pools().into_iter().chain(of_models).collect()
    }

    fn check(&self, world: &World, actor: Entity, clip: &str) -> Result<()> {
        Self::of(world, actor, clip).check(world, actor, clip)
    }

    fn begin(&self, world: &mut World, actor: Entity, clip: &str) -> Result<()> {
        Self::of(world, actor, clip).begin(world, actor, clip)
    }

    fn show(&self, world: &mut World, actor: Entity, clip: &str, ticks: u32) -> Result<Status> {
        Self::of(world, actor, clip).show(world, actor, clip, ticks)
    }

    fn end(&self, world: &mut World, actor: Entity, clip: &str) {
        Self::of(world, actor, clip).end(world, actor, clip);
    }
}

struct AnimatorPlayer;

impl ClipPlayer for AnimatorPlayer {
    fn pools(&self) -> Vec<&'static PoolType> {
        vec![PoolType::of::<Animator>()]
    }

    fn check(&self, world: &World, actor: Entity, clip: &str) -> Result<()> {
        world.get::<Animator>(actor)?.find(clip).map(drop)
    }

    fn begin(&self, world: &mut World, actor: Entity, clip: &str) -> Result<()> {
        let animator = world.get_mut::<Animator>(actor)?;
        animator.find(clip).map(|clip| animator.held.push(clip))
    }

    fn show(&self, world: &mut World, actor: Entity, clip: &str, ticks: u32) -> Result<Status> {
        let (animator, dt) = (world.get::<Animator>(actor)?, world.dt());
        let number = animator.find(clip)?;
        let clip = &animator.clips[number];
        let status = Status::done_if(ticks >= ticks_in(clip.seconds(), dt));
        if animator.held.last() == Some(&number) {
            show(world, actor, clip.frame(ticks.into(), dt))?;
        }
        Ok(status)
    }

    fn end(&self, world: &mut World, actor: Entity, clip: &str) {
        let dt = world.dt();
        let Ok(animator) = world.get_mut::<Animator>(actor) else { return };
        if let Some(position) = animator.held.iter().rposition(|&held| animator.clips[held].name() == clip) {
            animator.held.remove(position);
        }
        if animator.held.is_empty() {
            let frame = animator.own_frame(dt);
            // This cannot fail, since the animator was just found.
            let _ = show(world, actor, frame);
        }
    }
}

fn show(world: &mut World, actor: Entity, frame: ClipFrame) -> Result<()> {
    let transform = world.has::<Transform>(actor).then(|| world.get::<Transform>(actor).copied()).transpose()?;
    let tint = world.has::<Tint>(actor).then(|| world.get::<Tint>(actor).copied()).transpose()?;
    let animator = world.get_mut::<Animator>(actor)?;
    let posed = transform.map(|current| animator.pose(frame.pose, &current));
    let tinted = animator.tint(frame.color, tint.unwrap_or_default());
    if let Some(posed) = posed.filter(|_| posed != transform) {
        *world.get_mut::<Transform>(actor)? = posed;
    }
    match tint {
        Some(tint) if tint != tinted => *world.get_mut::<Tint>(actor)? = tinted,
        None if frame.color.is_some() => {
            world.commands().run(move |world| if world.contains(actor) { world.insert(actor, tinted) } else { Ok(()) });
        }
        _ => {}
    }
    Ok(())
}

inventory::submit! {
    Attachment::to::<Animator>(crate::__name!("Animator"), &Setup(|world| world.0.before_behaviours(advance_animators)))
}

/// The entities whose own clip shows in this tick. It is a resource only to keep its allocation.
#[derive(Default, graftwork_macros::Resource)]
#[resource(outside)]
struct Frames(Vec<(Entity, ClipFrame)>);

fn advance_animators(world: &mut World) {
    if !world.has_resource::<Frames>() {
        world.insert_resource(Frames::default());
    }
    let outcome = world.resource_scope(|world, Frames(frames)| {
        let (dt, is_client) = (world.dt(), world.side() == Side::Client);
        let turn = world.has_prediction().then(|| world.is_predicting());
        world.query::<(Entity, &mut Animator, Option<&Predicted>)>().for_each(|(entity, animator, predicted)| {
            let leaves_a_trace = animator.posed.is_some() || animator.rest_tint.is_some();
            let is_due = turn.is_none_or(|is_predicting| is_predicting == predicted.is_some());
            if is_due && animator.held.is_empty() && (animator.playing.is_some() || leaves_a_trace) {
                animator.elapsed_ticks = animator.elapsed_ticks.saturating_add(animator.playing.is_some().into());
                let ClipFrame { pose, color } = animator.own_frame(dt);
                // The server's pose arrives with the clip already in it.
                frames.push((entity, ClipFrame { pose: pose.filter(|_| !is_client || predicted.is_some()), color }));
            }
        });
        frames.drain(..).try_for_each(|(entity, frame)| show(world, entity, frame))
    });
    if let Err(error) = outcome.flatten() {
        world.report(error);
    }
}
