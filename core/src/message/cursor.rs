//! Reads a queue's letters in the order sent, without a jump that depends on their types.

use super::message_queue::{Label, MessageQueue};
use crate::ecs::{Entity, Request};

/// How many letters are read at once. Their requests stay in the fastest cache.
const CHUNK: usize = 256;

/// Fewer letters of one type in a row are not worth a batch, and a longer streak is found piece by piece.
const SHORTEST_STREAK: usize = 16;
const LONGEST_STREAK: usize = 4096;

/// The place in one typed queue.
#[derive(Default)]
struct Lane {
    next: usize,
    /// The receivers of the letters from `start` on.
    start: usize,
    receivers: Vec<Entity>,
}

/// A place in a queue. It keeps its memory from one queue to the next.
#[derive(Default)]
pub(super) struct Cursor {
    next: usize,
    /// By kind index.
    lanes: Vec<Lane>,
}

impl Cursor {
    pub fn start(&mut self, queue: &MessageQueue) {
        self.next = 0;
        self.lanes.resize_with(self.lanes.len().max(queue.kind_count()), Lane::default);
        for lane in &mut self.lanes {
            (lane.next, lane.start) = (0, 0);
            lane.receivers.clear();
        }
    }

    pub fn is_at_end(&self, queue: &MessageQueue) -> bool {
        self.next == queue.order().len()
    }

    /// If many letters of one struct or variant come next: its label, and their positions in their typed queue.
    pub fn streak(&self, queue: &MessageQueue) -> Option<(Label, std::ops::Range<usize>)> {
        let rest = &queue.order()[self.next..];
        let (first, (blocks, _)) = (*rest.first()?, rest.as_chunks::<SHORTEST_STREAK>());
        let alike =
            blocks.iter().take(LONGEST_STREAK / SHORTEST_STREAK).take_while(|it| **it == [first; SHORTEST_STREAK]);
        let (len, start) = (alike.count() * SHORTEST_STREAK, self.lanes[first.kind()].next);
        let more = rest[len..].iter().take(SHORTEST_STREAK).take_while(|&&it| it == first).count();
        (len > 0).then_some((first, start..start + len + more))
    }

    /// Passes over so many letters of a [`streak`](Self::streak).
    pub fn skip(&mut self, queue: &MessageQueue, count: usize) {
        self.lanes[queue.order()[self.next].kind()].next += count;
        self.next += count;
    }

    /// Returns the labels of the next letters, and replaces `requests` by theirs. Each has the letter's position as its
    /// argument.
    pub fn read_chunk<'q>(&mut self, queue: &'q MessageQueue, requests: &mut Vec<Request>) -> &'q [Label] {
        let chunk = queue.order()[self.next..].chunks(CHUNK).next().unwrap_or_default();
        self.next += chunk.len();
        let lanes = self.lanes.as_mut_slice();
        requests.clear();
        requests.extend(chunk.iter().map(|label| {
            let kind = label.kind();
            let lane = &mut lanes[kind];
            let argument = lane.next;
            let entity = lane.receivers.get(argument - lane.start).copied().unwrap_or_else(|| lane.refill(queue, kind));
            lane.next = argument + 1;
            Request { key: label.message_type(), entity, argument }
        }));
        chunk
    }
}

impl Lane {
    #[cold]
    #[inline(never)]
    fn refill(&mut self, queue: &MessageQueue, kind: usize) -> Entity {
        self.start = self.next;
        self.receivers.clear();
        queue.typed_queue(kind).into_iter().for_each(|it| it.list_receivers(self.start, CHUNK, &mut self.receivers));
        self.receivers[0]
    }
}
