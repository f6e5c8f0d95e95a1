//! An entity's *activity*: what a client needs to predict it, beside its components. That is its exact transform, its
//! spawn key, its animation clip, its behaviours, and its input if no player gives that.

use glam::{Quat, Vec3};

use super::ids::NetIds;
use super::words::{Reader, Writer};
use crate::animation::{Animator, Posed};
use crate::ecs::{Entity, World};
use crate::net::input::InputType;
use crate::net::wire::Word;
use crate::scene::Transcript;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

// The first word says which of these follow. An entity with none of them has no words.
const TRANSFORM: Word = 1;
const BEHAVIOURS: Word = 2;
const CLIP: Word = 4;
const INPUT: Word = 8;
const KEY: Word = 16;

/// The numbers in a transform.
const TRANSFORM_WORDS: usize = 10;

/// The entity whose activity is written, and what its caller knows of it.
pub(in crate::net) struct ActivitySubject<'a> {
    pub entity: Entity,
    pub transform: Option<Transform>,
    /// Whether physics rounds its pose at each snapshot, in which case no exact copy is needed.
    pub is_rounded: bool,
    /// The game's input, if the entity has one and no owner.
    pub input: Option<&'a InputType>,
    /// Its spawn key, if predicted code spawned it.
    pub key: Option<u32>,
}

pub(in crate::net) fn write(world: &World, subject: &ActivitySubject<'_>, out: &mut Writer<'_>) {
    let &ActivitySubject { entity, transform, is_rounded, input, key } = subject;
    let input = input.filter(|input| (input.has)(world, entity));
    let (exact, transcript) = (transform.filter(|_| !is_rounded), Transcript::of(world, entity));
    let animator = world.get_optional::<Animator>(entity).filter(|it| it.playing.is_some() || transcript.is_some());
    let has = |present: bool, part| if present { part } else { 0 };
    let parts = has(exact.is_some(), TRANSFORM) | has(transcript.is_some(), BEHAVIOURS) | has(animator.is_some(), CLIP);
    match parts | has(input.is_some(), INPUT) | has(key.is_some(), KEY) {
        0 => return,
        parts => out.word(parts),
    }
    exact.iter().for_each(|exact| write_exact(exact, &Transform::IDENTITY, out));
    key.into_iter().for_each(|key| out.word(key.into()));
    if let Some(input) = input {
        out.counted(|out| (input.write)(world, Some(entity), out));
    }
    if let Some(animator) = animator {
        out.word(animator.playing.map_or(0, |clip| clip as Word + 1));
        out.word(animator.elapsed_ticks as Word);
        out.word(animator.posed.is_some().into());
        if let Some(Posed { rest, shown }) = &animator.posed {
            write_exact(rest, &Transform::IDENTITY, out);
            write_exact(shown, &transform.unwrap_or_default(), out);
        }
    }
    if let Some(Transcript { text, entities, paused }) = transcript {
        out.word(paused.into());
        out.word(entities.len() as Word);
        entities.into_iter().for_each(|entity| out.entity(entity));
        let mut words = Vec::new();
        super::text::write(&text, &mut words);
        words.into_iter().for_each(|word| out.word(word));
    }
}

/// Whether these words hold the entity's exact transform.
pub(in crate::net) fn has_exact_transform(words: &[Word]) -> bool {
    words.first().is_some_and(|parts| parts & TRANSFORM != 0)
}

pub(in crate::net) fn key_of(words: &[Word]) -> Option<u32> {
    words.first().filter(|parts| *parts & KEY != 0)?;
    Some(*words.get(if has_exact_transform(words) { 1 + TRANSFORM_WORDS } else { 1 })? as u32)
}

/// The input in these words, which only an entity that no player steers has.
pub(in crate::net) fn input_of(words: &[Word]) -> Option<&[Word]> {
    read(&mut Reader::new(words, NetIds::NONE), Transform::IDENTITY)?.input
}

pub(in crate::net) fn differ_only_in_transform(one: &[Word], other: &[Word]) -> bool {
    has_exact_transform(one)
        && one.first() == other.first()
        && one.get(1 + TRANSFORM_WORDS..) == other.get(1 + TRANSFORM_WORDS..)
}

struct Activity<'a> {
    exact: Option<Transform>,
    input: Option<&'a [Word]>,
    clip: Option<ClipState>,
    transcript: Option<Transcript>,
}

struct ClipState {
    playing: Option<usize>,
    elapsed_ticks: u64,
    posed: Option<Posed>,
}

pub(in crate::net) fn apply(
    world: &mut World,
    entity: Entity,
    words: &[Word],
    ids: &NetIds,
    ty: &InputType,
) -> Result<()> {
    let now = world.get_optional::<Transform>(entity).copied().unwrap_or_default();
    let Activity { exact, input, clip, transcript } = read(&mut Reader::new(words, ids), now)
        .ok_or_else(|| Error::new(ErrorKind::Invalid, "the server sent an entity's activity that makes no sense"))?;
    if let Some(input) = input {
        if !(ty.has)(world, entity) {
            (ty.insert)(world, entity)?;
        }
        (ty.set)(world, entity, Some(Reader::new(input, ids)))?;
    }
    let has_queue = Transcript::of(world, entity).is_some();
    if let Ok(animator) = world.get_mut::<Animator>(entity) {
        if transcript.is_some() || has_queue {
            animator.held.clear();
        }
        animator.playing = clip.as_ref().and_then(|clip| clip.playing).filter(|&clip| clip < animator.clips.len());
        if let Some(clip) = clip {
            (animator.elapsed_ticks, animator.posed) = (clip.elapsed_ticks, clip.posed);
        }
    }
    if let Some(exact) = exact.filter(|exact| *exact != now) {
        *world.get_mut::<Transform>(entity)? = exact;
    }
    match transcript {
        Some(transcript) => transcript.give(world, entity)?,
        None if has_queue => world.drop_behaviours(entity),
        None => {}
    }
    Ok(())
}

fn read<'a>(from: &mut Reader<'a>, now: Transform) -> Option<Activity<'a>> {
    let parts = from.word().unwrap_or(0);
    let (mut exact, mut input, mut clip, mut transcript) = (None, None, None, None);
    if parts & TRANSFORM != 0 {
        exact = Some(read_exact(&Transform::IDENTITY, from)?);
    }
    if parts & KEY != 0 {
        from.word()?;
    }
    if parts & INPUT != 0 {
        input = Some(from.counted()?);
    }
    if parts & CLIP != 0 {
        let (playing, elapsed_ticks, mut posed) = (from.index()?.checked_sub(1), from.word()? as u64, None);
        if from.flag()? {
            let rest = read_exact(&Transform::IDENTITY, from)?;
            posed = Some(Posed { rest, shown: read_exact(&exact.unwrap_or(now), from)? });
        }
        clip = Some(ClipState { playing, elapsed_ticks, posed });
    }
    if parts & BEHAVIOURS != 0 {
        let (paused, count) = (from.flag()?, from.index()?);
        let entities = (0..count).map(|_| from.entity()).collect::<Option<_>>()?;
        transcript = Some(Transcript { text: super::text::read(from.rest())?, entities, paused });
    }
    Some(Activity { exact, input, clip, transcript })
}

fn bits(transform: &Transform) -> impl Iterator<Item = Word> + use<> {
    let [position, scale] = [transform.position, transform.scale].map(|vector| vector.to_array());
    position.into_iter().chain(transform.rotation.to_array()).chain(scale).map(|number| number.to_bits().into())
}

/// Writes a transform as the difference of its bits from those of `like`, since zeros cost nothing.
fn write_exact(transform: &Transform, like: &Transform, out: &mut Writer<'_>) {
    bits(transform).zip(bits(like)).for_each(|(own, other)| out.word(own - other));
}

fn read_exact(like: &Transform, from: &mut Reader<'_>) -> Option<Transform> {
    let mut numbers = [0.0; TRANSFORM_WORDS];
    for (number, other) in numbers.iter_mut().zip(bits(like)) {
        *number = f32::from_bits(from.word()?.wrapping_add(other) as u32);
    }
    let (position, scale) = (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[7..]));
    Some(Transform { position, rotation: Quat::from_slice(&numbers[3..]), scale })
}
