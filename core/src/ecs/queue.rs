//! Closures of any type, one after another in one reused buffer.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::World;
use crate::Result;

/// Comes before each closure. Neither is aligned.
#[derive(Clone, Copy)]
struct Header {
    size: usize,
    /// Takes the closure, and calls it if there is a world.
    consume: unsafe fn(*const u8, Option<&mut World>) -> Result<()>,
}

#[derive(Default)]
pub(super) struct Queue {
    bytes: Vec<MaybeUninit<u8>>,
    /// Everything before this has been consumed.
    next: usize,
}

impl Queue {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.next == self.bytes.len()
    }

    #[inline]
    pub fn push<F: FnOnce(&mut World) -> Result<()> + 'static>(&mut self, command: F) {
        let consume = |bytes: *const u8, world: Option<&mut World>| {
            // SAFETY: `bytes` is where this closure was written, and each is consumed once.
            let command = unsafe { bytes.cast::<F>().read_unaligned() };
            world.map_or(Ok(()), command)
        };
        let (start, size) = (self.bytes.len(), size_of::<Header>() + size_of::<F>());
        self.bytes.reserve(size);
        // SAFETY: the room was just reserved.
        unsafe {
            let header = self.bytes.as_mut_ptr().add(start).cast::<Header>();
            header.write_unaligned(Header { size, consume });
            header.add(1).cast::<F>().write_unaligned(command);
            self.bytes.set_len(start + size);
        }
    }

    /// Runs the oldest command, or with no world drops it. `None` once there are none.
    #[inline]
    pub fn consume_next(&mut self, world: Option<&mut World>) -> Option<Result<()>> {
        if self.is_empty() {
            self.bytes.clear();
            self.next = 0;
            return None;
        }
        // SAFETY: a header starts at `next`, which moves past its closure before that can panic.
        unsafe {
            let start = self.bytes.as_ptr().add(self.next).cast::<Header>();
            let header = start.read_unaligned();
            self.next += header.size;
            Some((header.consume)(start.add(1).cast(), world))
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.consume_next(None).is_some() {}
    }
}
