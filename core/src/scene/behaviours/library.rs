//! The file forms of the library's behaviours, and of clips.

use glam::{Quat, Vec3, Vec4};

use crate::animation::{AmbientClip, Animate, Animator, Clip, Jump, MoveBy, MoveTo, Posed, Tint, TurnBy, TurnTo};
use crate::behaviour::{
    Action, AnyCondition, AnyMessage, BehaviourFailed, If, Parallel, Race, Repeat, SendMessage, Sequence, Spare, Wait,
};
use crate::ecs::Entity;
use crate::message::To;
use crate::scene::Authoring;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

fn not_negative(seconds: f32) -> Result<()> {
    if seconds < 0.0 { Err(Error::new(ErrorKind::Invalid, "`seconds` cannot be negative")) } else { Ok(()) }
}

graftwork_macros::authoring_for! {
    /// Does nothing for a time.
    #[authoring(check = |it| not_negative(it.seconds))]
    struct Wait {
        /// How long it takes.
        seconds: f32,
        /// Written by saves.
        #[authoring(default)]
        elapsed_ticks: u32,
    }

    /// Sends a message from the actor.
    struct SendMessage {
        /// Who gets it.
        to: To,
        /// The message's type, and its fields.
        message: AnyMessage,
    }

    /// Written by saves.
    #[authoring(via = Failure)]
    struct BehaviourFailed;

    /// Who a message is for.
    enum To {
        /// The sender.
        Me,
        /// One entity.
        Entity(Entity),
        /// Every subscriber.
        All,
    }

    /// Does its parts one after another.
    struct Sequence(Vec<Action>);

    /// Does its parts side by side, until all are done.
    struct Parallel(Vec<Action>);

    /// Does its parts side by side, until one is done.
    struct Race(Vec<Action>);

    /// Does a behaviour again and again: for ever, unless `times` or `until` ends it.
    struct Repeat {
        /// What each round does.
        behaviour: Action,
        /// How many rounds.
        times: Option<u32>,
        /// Asked before each round.
        until: Option<AnyCondition>,
        /// Written by saves.
        round: Option<Action>,
        #[authoring(skip)]
        spare: Spare,
    }

    /// Does one of two behaviours.
    struct If {
        /// Asked when it starts.
        condition: AnyCondition,
        /// What it does if that holds.
        then: Action,
        /// What it does if not.
        otherwise: Option<Action>,
        /// Written by saves.
        answer: Option<bool>,
    }

    /// Moves the actor by an offset.
    #[authoring(check = |it| not_negative(it.seconds))]
    struct MoveBy {
        /// Along the axes of the actor's parent.
        offset: Vec3,
        /// How long it takes.
        seconds: f32,
        /// Written by saves.
        #[authoring(default)]
        elapsed_ticks: u32,
        /// Written by saves.
        #[authoring(default)]
        origin: Vec3,
    }

    /// Moves the actor to a place.
    #[authoring(check = |it| not_negative(it.seconds))]
    struct MoveTo {
        /// Relative to the actor's parent.
        target: Vec3,
        /// How long it takes.
        seconds: f32,
        /// Written by saves.
        #[authoring(default)]
        elapsed_ticks: u32,
    }

    /// Turns the actor about an axis.
    #[authoring(check = |it| not_negative(it.seconds).and_then(|()| it.check()))]
    struct TurnBy {
        /// In the space of the actor's parent.
        axis: Vec3,
        /// Anticlockwise, seen from the tip of the axis.
        degrees: f32,
        /// How long it takes.
        seconds: f32,
        /// Written by saves.
        #[authoring(default)]
        elapsed_ticks: u32,
        /// Written by saves.
        #[authoring(default)]
        origin: Quat,
    }

    /// Turns the actor to a rotation.
    #[authoring(check = |it| not_negative(it.seconds))]
    struct TurnTo {
        /// Relative to the actor's parent.
        rotation: Quat,
        /// How long it takes.
        seconds: f32,
        /// Written by saves.
        #[authoring(default)]
        elapsed_ticks: u32,
    }

    /// Lifts the actor along a parabola, and brings it back.
    #[authoring(check = |it| not_negative(it.seconds))]
    struct Jump {
        /// At the top.
        height: f32,
        /// How long it takes.
        seconds: f32,
        /// Written by saves.
        #[authoring(default)]
        elapsed_ticks: u32,
        /// Written by saves.
        #[authoring(default)]
        ground: f32,
        /// Written by saves.
        #[authoring(default)]
        lift: f32,
    }

    /// Plays the actor's clip of this name once.
    #[authoring(via = String)]
    struct Animate(String);

    /// Factors for the red, green, blue and opacity that the entity is drawn with.
    struct Tint(Vec4);

    /// Keyframes of pose and colour. Each key is a time in seconds and a value, the earliest first.
    #[authoring(check = Clip::check)]
    struct Clip {
        /// What behaviours and `playing` call it.
        name: String,
        /// Whether it starts again after its last key.
        #[authoring(default)]
        looping: bool,
        /// Offsets along the entity's own axes.
        #[authoring(default)]
        position: Vec<(f32, Vec3)>,
        /// Turns about the entity's own axes.
        #[authoring(default)]
        rotation: Vec<(f32, Quat)>,
        /// Factors for the entity's scale.
        #[authoring(default)]
        scale: Vec<(f32, Vec3)>,
        /// Factors for red, green, blue and opacity.
        #[authoring(default)]
        color: Vec<(f32, Vec4)>,
    }

    /// The entity's clips.
    #[authoring(via = AnimatorForm)]
    struct Animator;

    /// A clip that loops for show. It is only drawn, and changes nothing in the world.
    #[authoring(via = Clip)]
    struct AmbientClip;

    /// Written by saves.
    struct Posed {
        /// The transform without the clip.
        rest: Transform,
        /// The transform as the clip left it.
        shown: Transform,
    }
}

#[derive(Authoring)]
struct Failure {
    actor: Entity,
    behaviour: String,
    error: String,
}

impl From<&BehaviourFailed> for Failure {
    fn from(failed: &BehaviourFailed) -> Self {
        Self { actor: failed.actor, behaviour: failed.behaviour.to_owned(), error: failed.error.to_string() }
    }
}

impl From<Failure> for BehaviourFailed {
    fn from(Failure { actor, behaviour, error }: Failure) -> Self {
        let known = crate::scene::catalog::catalog().entries.iter().map(|it| it.name()).find(|name| *name == behaviour);
        Self { actor, behaviour: known.unwrap_or("unknown"), error: Error::other(error) }
    }
}

impl From<&Animate> for String {
    fn from(animate: &Animate) -> Self {
        animate.0.to_string()
    }
}

impl From<String> for Animate {
    fn from(clip: String) -> Self {
        Self::new(clip)
    }
}

impl From<&AmbientClip> for Clip {
    fn from(ambient: &AmbientClip) -> Self {
        Self::clone(&ambient.0)
    }
}

impl TryFrom<Clip> for AmbientClip {
    type Error = Error;

    fn try_from(clip: Clip) -> Result<Self> {
        Self::new(clip)
    }
}

/// The entity's clips.
#[derive(Authoring)]
#[authoring(rename = "Animator")]
struct AnimatorForm {
    /// Each with a name of its own.
    clips: Vec<Clip>,
    /// The clip that plays while no behaviour has put its own in that place.
    playing: Option<String>,
    /// How far it has played.
    #[authoring(default)]
    elapsed_ticks: u64,
    /// Written by saves.
    posed: Option<Posed>,
    /// Written by saves.
    rest_tint: Option<Vec4>,
}

/// The clips that behaviours hold are left out, because those behaviours start them again when they are loaded.
impl From<&Animator> for AnimatorForm {
    fn from(&Animator { ref clips, playing, elapsed_ticks, posed, rest_tint, .. }: &Animator) -> Self {
        let playing = playing.map(|clip| clips[clip].name().to_owned());
        Self { clips: clips.to_vec(), playing, elapsed_ticks, posed, rest_tint }
    }
}

impl TryFrom<AnimatorForm> for Animator {
    type Error = Error;

    fn try_from(AnimatorForm { clips, playing, elapsed_ticks, posed, rest_tint }: AnimatorForm) -> Result<Self> {
        let animator = Self::new(clips)?;
        let playing = playing.map(|name| animator.find(&name)).transpose()?;
        Ok(Self { playing, elapsed_ticks, posed, rest_tint, ..animator })
    }
}
