//! Finds a queue's letters of one kind: by the kind's index, or for a sender by its type.

use std::any::TypeId;

use super::Message;
use super::kind::MessageKind;
use super::message_queue::{Letters, TypedQueue};
use crate::ecs::{Erased, at_or_default, place_of};

const PLACES: usize = 32;

#[derive(Default)]
enum Entry {
    #[default]
    Absent,
    /// In this one of the places.
    Placed(usize),
    /// Another type has taken its place.
    Own(TypedQueue),
}

#[derive(Default)]
pub(super) struct TypedQueues {
    /// A type's place is a constant, so sending reads no index and follows one pointer fewer.
    places: [Option<TypedQueue>; PLACES],
    by_kind: Vec<Entry>,
}

impl TypedQueues {
    /// Above every kind index that has a queue.
    pub fn end(&self) -> usize {
        self.by_kind.len()
    }

    pub fn get(&self, index: usize) -> Option<&TypedQueue> {
        match self.by_kind.get(index)? {
            Entry::Absent => None,
            Entry::Placed(place) => self.places[*place].as_ref(),
            Entry::Own(typed_queue) => Some(typed_queue),
        }
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut TypedQueue> {
        match self.by_kind.get_mut(index)? {
            Entry::Absent => None,
            Entry::Placed(place) => self.places[*place].as_mut(),
            Entry::Own(typed_queue) => Some(typed_queue),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &TypedQueue> {
        (0..self.end()).filter_map(|index| self.get(index))
    }

    /// The letters of `M`, if they are in their type's place.
    #[inline(always)]
    pub fn placed<M: Message>(&mut self) -> Option<&mut Letters<M>> {
        self.places[place_of(TypeId::of::<M>(), PLACES)].as_mut()?.downcast_mut()
    }

    /// The letters of `M`, which get a queue if they have none.
    #[inline(never)]
    pub fn letters_mut<M: Message>(&mut self) -> &mut Letters<M> {
        let (index, kind) = MessageKind::entry::<M>();
        if self.get(index).is_none() {
            self.add(kind, Erased::new(Box::new(Letters::<M>::new()), |letters| letters));
        }
        self.get_mut(index).and_then(Erased::downcast_mut).expect("a kind's queue holds that kind")
    }

    #[cold]
    fn add(&mut self, kind: &MessageKind, typed_queue: TypedQueue) {
        let place = place_of(kind.type_id, PLACES);
        *at_or_default(&mut self.by_kind, kind.index) = match &mut self.places[place] {
            Some(_) => Entry::Own(typed_queue),
            vacant => {
                *vacant = Some(typed_queue);
                Entry::Placed(place)
            }
        };
    }
}
