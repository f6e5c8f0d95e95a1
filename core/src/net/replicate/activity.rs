//! What a client needs to predict an entity, beside its components: its exact place, its clip and its behaviours.

use glam::{Quat, Vec3};

use super::words::{Reader, Writer};
use crate::animation::{Animator, Posed};
use crate::ecs::{Entity, World};
use crate::net::wire::Word;
use crate::scene::Transcript;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

// The first word says which of these follow. An entity with none of them has no words.
const PLACE: Word = 1;
const BEHAVIOURS: Word = 2;
const CLIP: Word = 4;

/// `is_rounded` says that restarts round its pose, which then needs no exact copy.
pub(in crate::net) fn write(world: &World, entity: Entity, is_rounded: bool, out: &mut Writer<'_>) {
    let transform = world.get_optional::<Transform>(entity).copied();
    let (place, transcript) = (transform.filter(|_| !is_rounded), Transcript::of(world, entity));
    let animator = world.get_optional::<Animator>(entity).filter(|it| it.playing.is_some() || transcript.is_some());
    let has = |present: bool, part| if present { part } else { 0 };
    match has(place.is_some(), PLACE) | has(transcript.is_some(), BEHAVIOURS) | has(animator.is_some(), CLIP) {
        0 => return,
        parts => out.word(parts),
    }
    place.iter().for_each(|place| write_exact(place, &Transform::IDENTITY, out));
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

/// Whether these words hold the entity's exact place.
pub(in crate::net) fn has_place(words: &[Word]) -> bool {
    words.first().is_some_and(|parts| parts & PLACE != 0)
}

struct Clip {
    playing: Option<usize>,
    elapsed_ticks: u64,
    posed: Option<Posed>,
}

pub(in crate::net) fn apply(world: &mut World, entity: Entity, from: &mut Reader<'_>) -> Result<()> {
    let now = world.get_optional::<Transform>(entity).copied().unwrap_or_default();
    let (place, clip, transcript) = read(from, now)
        .ok_or_else(|| Error::new(ErrorKind::Invalid, "the server sent an entity's activity that makes no sense"))?;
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
    if let Some(place) = place.filter(|place| *place != now) {
        *world.get_mut::<Transform>(entity)? = place;
    }
    match transcript {
        Some(transcript) => transcript.give(world, entity)?,
        None if has_queue => world.drop_behaviours(entity),
        None => {}
    }
    Ok(())
}

fn read(from: &mut Reader<'_>, now: Transform) -> Option<(Option<Transform>, Option<Clip>, Option<Transcript>)> {
    let parts = from.word().unwrap_or(0);
    let (mut place, mut clip, mut transcript) = (None, None, None);
    if parts & PLACE != 0 {
        place = Some(read_exact(&Transform::IDENTITY, from)?);
    }
    if parts & CLIP != 0 {
        let (playing, elapsed_ticks, mut posed) = (from.index()?.checked_sub(1), from.word()? as u64, None);
        if from.flag()? {
            let rest = read_exact(&Transform::IDENTITY, from)?;
            posed = Some(Posed { rest, shown: read_exact(&place.unwrap_or(now), from)? });
        }
        clip = Some(Clip { playing, elapsed_ticks, posed });
    }
    if parts & BEHAVIOURS != 0 {
        let (paused, count) = (from.flag()?, from.index()?);
        let entities = (0..count).map(|_| from.entity()).collect::<Option<_>>()?;
        transcript = Some(Transcript { text: super::text::read(from.rest())?, entities, paused });
    }
    Some((place, clip, transcript))
}

fn bits(transform: &Transform) -> impl Iterator<Item = Word> + use<> {
    let [position, scale] = [transform.position, transform.scale].map(|vector| vector.to_array());
    position.into_iter().chain(transform.rotation.to_array()).chain(scale).map(|number| number.to_bits().into())
}

/// As the difference of its bits from those of `like`, since zero costs nothing.
fn write_exact(transform: &Transform, like: &Transform, out: &mut Writer<'_>) {
    bits(transform).zip(bits(like)).for_each(|(own, other)| out.word(own - other));
}

fn read_exact(like: &Transform, from: &mut Reader<'_>) -> Option<Transform> {
    let mut numbers = [0.0; 10];
    for (number, other) in numbers.iter_mut().zip(bits(like)) {
        *number = f32::from_bits(from.word()?.wrapping_add(other) as u32);
    }
    let (position, scale) = (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[7..]));
    Some(Transform { position, rotation: Quat::from_slice(&numbers[3..]), scale })
}
