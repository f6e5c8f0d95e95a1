//! Component types of every storage, size and ancestry, each of which carries one number.

use std::cell::Cell;

use graftwork::prelude::*;

thread_local! {
    /// How many tokens there are.
    pub static ALIVE: Cell<isize> = const { Cell::new(0) };
    /// Whether the next token to be dropped panics.
    pub static ARMED: Cell<bool> = const { Cell::new(false) };
}

/// Owns memory, so that a sanitizer sees a double drop, and counts itself, so that the test does.
#[derive(Debug)]
pub struct Token(pub Box<u32>);

impl Token {
    pub fn new(value: u32) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(Box::new(value))
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::new(*self.0)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
        if ARMED.replace(false) {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(()));
        }
    }
}

#[hybrid_component]
pub trait Valued {
    fn get(&self) -> u32;
    fn set(&mut self, value: u32);
}

#[hybrid_component(multiple)]
pub trait Listed {
    fn listed(&self) -> u32;
}

#[hybrid_component]
#[derive(Clone)]
pub struct Root(pub Token);

#[hybrid_component]
#[derive(Clone)]
#[repr(C, align(128))]
pub struct Aligned(pub [u8; 3], #[base] pub Root);

#[hybrid_component(sparse)]
#[derive(Clone)]
#[repr(C)]
pub struct Leaf(pub u8, #[base] pub Aligned);

#[derive(Component, Clone)]
pub struct Rival(pub Token);

#[derive(Component, Clone)]
#[component(sparse)]
pub struct Flag(pub Token);

/// Has nothing to drop, and an odd size.
#[derive(Component, Clone)]
pub struct Bytes(pub [u8; 13]);

#[derive(Component, Clone)]
#[repr(align(64))]
pub struct Empty;

impl Bytes {
    /// The value is in the last bytes, where a copy that is too short loses it.
    pub fn new(value: u32) -> Self {
        let mut bytes = [0; 13];
        bytes[9..].copy_from_slice(&value.to_le_bytes());
        Self(bytes)
    }
}

macro_rules! valued {
    ($($Type:ty),*) => {$(
        #[hybrid_component]
        impl Valued for $Type {
            fn get(&self) -> u32 {
                *self.0.0
            }

            fn set(&mut self, value: u32) {
                *self.0.0 = value;
            }
        }
    )*};
}

valued!(Root, Rival);

#[hybrid_component]
impl Listed for Root {
    fn listed(&self) -> u32 {
        self.get()
    }
}

#[hybrid_component]
impl Listed for Bytes {
    fn listed(&self) -> u32 {
        u32::from_le_bytes(self.0[9..].try_into().unwrap())
    }
}

#[derive(Message, Clone)]
pub struct Add(pub u32);

#[listener]
impl dyn Valued {
    #[on]
    fn add(&mut self, add: &Add, flag: Option<&mut Flag>) {
        self.set(self.get() + add.0);
        flag.into_iter().for_each(|flag| *flag.0.0 += add.0);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Root,
    Aligned,
    Leaf,
    Rival,
    Flag,
    Bytes,
    Empty,
}

/// The pool of a kind, or of one of the traits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Of(Kind),
    Valued,
    Listed,
}

impl Kind {
    pub const ALL: [Self; 7] =
        [Self::Root, Self::Aligned, Self::Leaf, Self::Rival, Self::Flag, Self::Bytes, Self::Empty];

    pub fn is_in(self, view: View) -> bool {
        match view {
            View::Of(Self::Root) => self <= Self::Leaf,
            View::Of(Self::Aligned) => matches!(self, Self::Aligned | Self::Leaf),
            View::Of(kind) => self == kind,
            View::Valued => self <= Self::Rival,
            View::Listed => self <= Self::Leaf || self == Self::Bytes,
        }
    }

    pub fn clashes_with(self, other: Self) -> bool {
        self != other && self.is_in(View::Valued) && other.is_in(View::Valued)
    }

    pub fn has_token(self) -> bool {
        self <= Self::Flag
    }
}

/// Evaluates `$body` with `$make` bound to the constructor of a kind's type.
macro_rules! with_kind {
    ($kind:expr, $make:ident => $body:expr) => {{
        let root = |value| Root(Token::new(value));
        let aligned = |value| Aligned([0; 3], root(value));
        match $kind {
            Kind::Root => with_kind!(@ $make = root, $body),
            Kind::Aligned => with_kind!(@ $make = aligned, $body),
            Kind::Leaf => with_kind!(@ $make = |value| Leaf(0, aligned(value)), $body),
            Kind::Rival => with_kind!(@ $make = |value| Rival(Token::new(value)), $body),
            Kind::Flag => with_kind!(@ $make = |value| Flag(Token::new(value)), $body),
            Kind::Bytes => with_kind!(@ $make = Bytes::new, $body),
            Kind::Empty => with_kind!(@ $make = |_: u32| Empty, $body),
        }
    }};
    (@ $make:ident = $function:expr, $body:expr) => {{
        let $make = $function;
        $body
    }};
}

/// Evaluates `$body` with `$P` naming a view's type.
macro_rules! with_view {
    ($view:expr, $P:ident => $body:expr) => {
        with_view!(@ $view, $P, $body,
            View::Of(Kind::Root) => Root, View::Of(Kind::Aligned) => Aligned, View::Of(Kind::Leaf) => Leaf,
            View::Of(Kind::Rival) => Rival, View::Of(Kind::Flag) => Flag, View::Of(Kind::Bytes) => Bytes,
            View::Of(Kind::Empty) => Empty, View::Valued => dyn Valued, View::Listed => dyn Listed)
    };
    (@ $view:expr, $P:ident, $body:expr, $($pattern:pat => $Type:ty),*) => {
        match $view {
            $($pattern => {
                type $P = $Type;
                $body
            })*
        }
    };
}

pub(crate) use {with_kind, with_view};
