//! Names that are the same in every build.

use std::fmt;

/// Where a type was declared and what it is called. Names order by module, then by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeName {
    module: &'static str,
    short: &'static str,
    /// Tells apart types of one name that are declared inside functions.
    line: u32,
}

/// The [`TypeName`] of an item declared here.
#[doc(hidden)]
#[macro_export]
macro_rules! __name {
    ($short:expr) => {
        $crate::registry::TypeName::__new(::core::module_path!(), $short, ::core::line!())
    };
}

impl TypeName {
    #[doc(hidden)]
    pub const fn __new(module: &'static str, short: &'static str, line: u32) -> Self {
        Self { module, short, line }
    }

    /// The name alone: `Health`.
    pub const fn short(&self) -> &'static str {
        self.short
    }

    /// The module's path: `my_game::combat`. Empty if the name was overridden.
    pub const fn module(&self) -> &'static str {
        self.module
    }

    /// The whole path: `my_game::combat::Health`.
    pub fn path(&self) -> String {
        if self.module.is_empty() { self.short.to_owned() } else { format!("{}::{}", self.module, self.short) }
    }

    /// The path to write in files. It omits the module of Graftwork's own types, so that those can move.
    pub(crate) fn stored(&self) -> String {
        if self.module.starts_with("graftwork::") { format!("graftwork::{}", self.short) } else { self.path() }
    }

    /// A hash (64-bit FNV-1a) of [`path`](Self::path).
    pub const fn stable_id(&self) -> u64 {
        let mut hash = FNV_START;
        if !self.module.is_empty() {
            hash = fnv(fnv(hash, self.module.as_bytes()), b"::");
        }
        fnv(hash, self.short.as_bytes())
    }

    pub(crate) const fn line(&self) -> u32 {
        self.line
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.short)
    }
}

pub(super) const FNV_START: u64 = 0xcbf2_9ce4_8422_2325;

/// Continues a 64-bit FNV-1a hash. It is written by hand because ids are computed in constants.
pub(super) const fn fnv(mut hash: u64, mut bytes: &[u8]) -> u64 {
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    hash
}

/// String equality for constants.
pub(super) const fn is_same(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

/// Whether the type of this full name is one of Graftwork's own.
#[cfg(feature = "net")]
pub(crate) fn is_built_in(type_name: &str) -> bool {
    type_name.starts_with(concat!(env!("CARGO_CRATE_NAME"), "::"))
}
