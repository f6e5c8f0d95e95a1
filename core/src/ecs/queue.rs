//! Closures of any type, one after another in one reused buffer.
#![allow(unsafe_code)]

use std::any::type_name;
use std::mem::MaybeUninit;

use super::World;
use crate::Result;

/// Precedes each closure in the buffer. Both are stored unaligned.
#[derive(Clone, Copy)]
struct Header {
    size: usize,
    /// Moves the closure out of the buffer to run or drop it. For [`Use::Name`] it leaves the closure in place.
    consume: unsafe fn(*const u8, Use<'_>) -> Result<()>,
}

/// What a header's `consume` does with its closure.
enum Use<'a> {
    Run(&'a mut World),
    Drop,
    Name(&'a mut &'static str),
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
        let consume = |bytes: *const u8, purpose: Use<'_>| {
            if let Use::Name(name) = purpose {
                *name = type_name::<F>();
                return Ok(());
            }
            // SAFETY: `bytes` is where this closure was written, and each is consumed once.
            let command = unsafe { bytes.cast::<F>().read_unaligned() };
            if let Use::Run(world) = purpose { command(world) } else { Ok(()) }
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
            Some((header.consume)(start.add(1).cast(), world.map_or(Use::Drop, Use::Run)))
        }
    }

    /// The type of the oldest command.
    pub fn next_name(&self) -> Option<&'static str> {
        if self.is_empty() {
            return None;
        }
        let mut name = "";
        // SAFETY: a header starts at `next`, and asking for the name leaves its closure where it is.
        unsafe {
            let start = self.bytes.as_ptr().add(self.next).cast::<Header>();
            _ = (start.read_unaligned().consume)(start.add(1).cast(), Use::Name(&mut name));
        }
        Some(name)
    }

    /// The size of its buffer, in bytes.
    pub fn capacity(&self) -> usize {
        self.bytes.capacity()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.consume_next(None).is_some() {}
    }
}
