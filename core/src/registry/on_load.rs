//! Registration before `main`, for what a program declares by the hundred.
//!
//! `inventory` writes two statics and a function for each submission, and the compiler evaluates the value even when it
//! only checks a crate. Here a submission is one pointer to a generic function, which waits for code generation.
#![allow(unsafe_code)]

use std::sync::{Mutex, OnceLock, PoisonError};

/// The link section whose functions the loader calls before `main`. These are the ones that `inventory` uses.
#[cfg(not(any(target_vendor = "apple", windows)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __on_load_section {
    () => {
        ".init_array"
    };
}

#[cfg(target_vendor = "apple")]
#[doc(hidden)]
#[macro_export]
macro_rules! __on_load_section {
    () => {
        "__DATA,__mod_init_func,mod_init_funcs"
    };
}

#[cfg(windows)]
#[doc(hidden)]
#[macro_export]
macro_rules! __on_load_section {
    () => {
        ".CRT$XCU"
    };
}

/// A list whose links are statics, so that it grows without the program's allocator, which may not be ready.
pub(super) struct List<T: 'static>(Mutex<Option<&'static Link<T>>>);

/// Room for one value of a list.
pub struct Link<T: 'static>(OnceLock<(&'static T, Option<&'static Self>)>);

// SAFETY: only `push` stores a `&T`, and it needs `T: Sync`. As for a `Slot`, this spares the compiler a search.
unsafe impl<T> Sync for Link<T> {}

impl<T> Link<T> {
    /// A link that is in no list.
    #[allow(clippy::declare_interior_mutable_const, reason = "it is evaluated once, and a call would be for each type")]
    pub const NEW: Self = Self(OnceLock::new());
}

impl<T: Sync> List<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Does nothing if the link is in use: WebAssembly may run a constructor many times.
    pub fn push(&self, link: &'static Link<T>, value: &'static T) {
        let mut first = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if link.0.set((value, *first)).is_ok() {
            *first = Some(link);
        }
    }

    /// The values, in an order that depends on the linker.
    pub fn iter(&self) -> impl Iterator<Item = &'static T> {
        let first = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::iter::successors(first.and_then(|link| link.0.get()), |(_, next)| (*next)?.0.get()).map(|link| link.0)
    }
}

#[cfg(test)]
mod tests {
    use super::{Link, List};

    #[test]
    fn a_link_that_is_pushed_twice_is_listed_once() {
        static LINKS: [Link<u8>; 2] = [Link::NEW; 2];
        let list = List::new();
        for (link, value) in [(0, &1), (1, &2), (0, &1)] {
            list.push(&LINKS[link], value);
        }
        assert_eq!(list.iter().collect::<Vec<_>>(), [&2, &1]);
    }
}
