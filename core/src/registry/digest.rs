//! How values are copied and hashed for rewinding.

use std::fmt::{self, Debug, Write};
use std::hash::Hasher;

use super::name::{FNV_START, fnv};

/// A 64-bit hash of state that is the same in every process. It finds accidents, not forgeries.
#[derive(Clone, Debug)]
pub struct Digest(u64, Option<Vec<String>>);

impl Default for Digest {
    fn default() -> Self {
        Self(FNV_START, None)
    }
}

impl Digest {
    /// The texts that `add` would have hashed by [`debug`](Self::debug).
    #[cfg(feature = "render")]
    pub(crate) fn transcribe(add: impl FnOnce(&mut Self)) -> Vec<String> {
        let mut digest = Self(FNV_START, Some(Vec::new()));
        add(&mut digest);
        digest.1.unwrap_or_default()
    }

    /// Adds a value by its `Debug` text, which tells any two different floats apart.
    pub fn debug(&mut self, value: &dyn Debug) {
        struct Text<'a>(&'a mut Digest);

        impl Write for Text<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.write(text.as_bytes());
                Ok(())
            }
        }

        if let Some(transcript) = &mut self.1 {
            let mut text = String::new();
            let _ = write!(text, "{value:?}");
            return transcript.push(text);
        }
        // A `Debug` that fails has still contributed what it wrote.
        let _ = write!(Text(self), "{value:?};");
    }
}

impl Hasher for Digest {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = fnv(self.0, bytes);
    }

    /// The same on 32-bit and 64-bit machines.
    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }
}

/// Whether and how a `T` goes into a checkpoint. The macros fill it in.
#[doc(hidden)]
pub struct Rewind<T> {
    pub clone: Option<fn(&T) -> T>,
    pub clone_from: Option<fn(&mut T, &T)>,
    pub digest: fn(&T, &mut Digest),
    pub outside: bool,
}

impl<T> Clone for Rewind<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rewind<T> {}

impl<T> Rewind<T> {
    /// For a type that is not `Clone`.
    pub const NEVER: Self = Self { clone: None, clone_from: None, digest: |_, _| {}, outside: false };

    #[must_use]
    pub const fn hashed_by(self, digest: fn(&T, &mut Digest)) -> Self {
        Self { digest, ..self }
    }

    #[must_use]
    pub const fn outside(self) -> Self {
        Self { outside: true, ..self }
    }

    #[inline]
    pub fn copy(&self, value: &T) -> Option<T> {
        self.clone.map(|clone| clone(value))
    }

    pub fn digest(&self, value: &T, digest: &mut Digest) {
        (self.digest)(value, digest);
    }
}

/// The [`Rewind`] of a type whose fields are not known: it is hashed if it is `Debug`.
#[doc(hidden)]
#[macro_export]
macro_rules! __rewind_of {
    ($type:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::{FieldFallback as _, ProbeFallback as _};
        $crate::__private::Probe::<$type>::REWIND
            .hashed_by(|value, digest| $crate::__private::Field(value).digest(digest))
    }};
}
