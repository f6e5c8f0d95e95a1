//! What a client had at the tick of one snapshot: to compare with it, and to go back to.

use std::ops::Range;

use crate::behaviour::SavedQueues;
use crate::ecs::{Bookmark, Entity, World};
use crate::message::SavedMail;
use crate::net::bodies::{Bodies, Recollection};
use crate::net::players::Mine;
use crate::net::replicate::activity;
use crate::net::replicate::catalog::catalog;
use crate::net::replicate::ids::{NOBODY, NetIds};
use crate::net::replicate::state::{Header, split_extras, write_part};
use crate::net::replicate::words::{Writer, agree};
use crate::net::wire::Word;
use crate::net::wire::motion::{Momentum, Pose};
use crate::net::wire::track::Sample;
use crate::spatial::Transform;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Moment {
    pub bookmark: Bookmark,
    queues: SavedQueues,
    mail: SavedMail,
    pub physics: Recollection,
    /// By entity.
    guesses: Vec<Guess>,
    words: Vec<Word>,
    /// Which of the words were rounded, in order.
    rounded: Vec<u32>,
}

/// What the server would have sent of one entity, had it agreed.
struct Guess {
    entity: Entity,
    parent: Word,
    /// Of a body whose pose was rounded. Any other pose is in the activity.
    pose: Option<Pose>,
    momentum: Momentum,
    parts: Range<usize>,
    activity: Range<usize>,
}

impl Moment {
    pub fn tick(&self) -> u64 {
        self.bookmark.tick()
    }

    /// Faults are reported to the world, and what they concern is left out.
    pub fn take(&mut self, world: &mut World, ids: &NetIds, tick: u64, previous: Option<&Self>) {
        let marked = world.bookmark(tick, previous.map(|previous| &previous.bookmark), &mut self.bookmark);
        let saved = [marked, world.save_queues(&mut self.queues), world.save_mail(&mut self.mail)];
        Error::all(saved.into_iter().filter_map(Result::err)).unwrap_or_else(|error| world.report(error));
        let bodies = Bodies::of(world);
        bodies.recollect(&mut self.physics);

        let Self { bookmark, guesses, words, rounded, .. } = self;
        guesses.clear();
        words.clear();
        rounded.clear();
        for entity in bookmark.entities().iter().map(|it| it.entity).filter(|&entity| ids.slot(entity).is_some()) {
            let (start, is_mine) = (words.len(), world.has::<Mine>(entity));
            for (index, ty) in catalog().iter().enumerate() {
                if (ty.has)(world, entity) && !ty.is_carried(world, entity) {
                    write_part(words, index, |words| {
                        (ty.encode)(world, entity, &mut Writer::new(words, ids, is_mine).noting(rounded));
                    });
                }
            }
            let (middle, body) = (words.len(), bodies.body(entity));
            let is_rounded = body.is_some_and(|body| body.is_rounded);
            activity::write(world, entity, is_rounded, &mut Writer::new(words, ids, false));
            guesses.push(Guess {
                entity,
                parent: world.parent(entity).map_or(NOBODY, |parent| ids.reference(parent)),
                pose: world.get_optional::<Transform>(entity).filter(|_| is_rounded).map(Pose::of),
                momentum: body.map(|body| body.momentum).unwrap_or_default(),
                parts: start..middle,
                activity: middle..words.len(),
            });
        }
    }

    fn guess(&self, entity: Entity) -> Option<&Guess> {
        self.guesses.binary_search_by_key(&entity, |guess| guess.entity).ok().map(|position| &self.guesses[position])
    }

    pub fn had(&self, entity: Entity) -> bool {
        self.guess(entity).is_some()
    }

    pub fn agrees(&self, entity: Entity, sample: &Sample) -> bool {
        let (Some(guess), Some(header)) = (self.guess(entity), Header::read(&sample.words)) else { return false };
        let first = self.rounded.partition_point(|&index| (index as usize) < guess.parts.start);
        let rounded = self.rounded[first..].iter().map(|&index| index - guess.parts.start as u32);
        guess.pose.is_none_or(|pose| pose == sample.pose)
            && (guess.parent, guess.momentum) == (header.parent, sample.momentum)
            && self.words[guess.activity.clone()] == *split_extras(&sample.extras).0
            && agree(&self.words[guess.parts.clone()], rounded, header.all_parts())
    }

    /// All but physics, which follows once the corrections are in. Returns whether any entity changed its shape.
    pub fn rewind(&self, world: &mut World) -> Result<bool> {
        let reshaped = world.rewind_to(&self.bookmark);
        world.restore_queues(&self.queues).and(world.restore_mail(&self.mail)).and(reshaped)
    }
}
