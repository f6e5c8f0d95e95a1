//! The file forms of options, boxes, lists, tuples and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::{Authoring, Input, Output, Shape, Visit, codec};
use crate::scene::faults::Read;
use crate::scene::text::TokenKind;

impl<T: Authoring> Authoring for Option<T> {
    fn visit_entities(&mut self, visit: Visit<'_>) {
        self.iter_mut().for_each(|value| value.visit_entities(visit));
    }

    fn read_form(input: Input<'_>) -> Read<Self> {
        input.read_layers(input.label, input.layers().map_while(Input::present), T::read_form).transpose()
    }

    fn write_form(&self, output: &mut Output<'_>) {
        output.option(self.as_ref().map(|value| |output: &mut Output<'_>| value.write_form(output)));
    }

    fn form_shape() -> Shape {
        Shape::Optional(Box::new(T::form_shape()))
    }

    fn absent_form() -> Option<Self> {
        Some(None)
    }
}

macro_rules! pointers {
    ($($pointer:ident<T $(: $bound:ident)?> by $get_mut:expr;)*) => {$(
        impl<T: Authoring $(+ $bound)?> Authoring for $pointer<T> {
            fn visit_entities(&mut self, visit: Visit<'_>) {
                T::visit_entities($get_mut(self), visit);
            }

            fn read_form(input: Input<'_>) -> Read<Self> {
                T::read_form(input).map(Self::new)
            }

            fn write_form(&self, output: &mut Output<'_>) {
                T::write_form(self, output);
            }

            fn form_shape() -> Shape {
                T::form_shape()
            }
        }
    )*};
}
pointers! {
    Box<T> by Box::as_mut;
    Arc<T: Clone> by Arc::make_mut;
}

/// Unlike `collect` on results, this reads on after a fault, to report the others too.
fn read_all<T, C: FromIterator<T>>(reads: impl Iterator<Item = Read<T>>) -> Read<C> {
    let mut outcome = Ok(());
    let all = reads.filter_map(|read| read.map_err(|fault| outcome = Err(fault)).ok()).collect();
    outcome.map(|()| all)
}

fn read_list<T: Authoring, C: FromIterator<T>>(input: Input<'_>, shape: fn() -> Shape) -> Read<C> {
    let (items, input) = (input.node().items().ok_or_else(|| input.mismatch(shape))?, input.deeper()?);
    read_all(items.map(|item| T::read_form(input.inner(item))))
}

fn write_list<'a, T: Authoring>(items: impl IntoIterator<Item = &'a T>, output: &mut Output<'_>) {
    output.list(|output| items.into_iter().for_each(|item| output.part(codec(), item)));
}

/// Visits the entities in a collection whose elements cannot be changed in place, by rebuilding it.
fn revisit<T: Authoring, C: Default + IntoIterator<Item = T> + FromIterator<T>>(all: &mut C, visit: Visit<'_>) {
    let visited = std::mem::take(all).into_iter().map(|mut item| {
        item.visit_entities(visit);
        item
    });
    *all = visited.collect();
}

fn visit_each<'a, T: Authoring>(items: impl IntoIterator<Item = &'a mut T>, visit: Visit<'_>) {
    items.into_iter().for_each(|item| item.visit_entities(visit));
}

macro_rules! lists {
    ($($list:ident<T $(: $bound:ident)?> by $visit:ident;)*) => {$(
        impl<T: Authoring $(+ $bound)?> Authoring for $list<T> {
            fn visit_entities(&mut self, visit: Visit<'_>) {
                $visit(self, visit);
            }

            fn read_form(input: Input<'_>) -> Read<Self> {
                read_list::<T, _>(input, Self::form_shape)
            }

            fn write_form(&self, output: &mut Output<'_>) {
                write_list(self, output);
            }

            fn form_shape() -> Shape {
                Shape::List(Box::new(T::form_shape()), None)
            }
        }
    )*};
}
lists! {
    Vec<T> by visit_each;
    VecDeque<T> by visit_each;
    BTreeSet<T: Ord> by revisit;
}

impl<T: Authoring, const N: usize> Authoring for [T; N] {
    fn visit_entities(&mut self, visit: Visit<'_>) {
        visit_each(self, visit);
    }

    fn read_form(input: Input<'_>) -> Read<Self> {
        read_list::<T, Vec<T>>(input, Self::form_shape)?.try_into().map_err(|_| input.mismatch(Self::form_shape))
    }

    fn write_form(&self, output: &mut Output<'_>) {
        write_list(self, output);
    }

    fn form_shape() -> Shape {
        Shape::List(Box::new(T::form_shape()), Some(N))
    }
}

macro_rules! tuples {
    ($($count:literal: ($($part:ident $index:tt)*))*) => {$(
        impl<$($part: Authoring),*> Authoring for ($($part),*) {
            fn visit_entities(&mut self, visit: Visit<'_>) {
                $(self.$index.visit_entities(visit);)*
            }

            fn read_form(input: Input<'_>) -> Read<Self> {
                let mut parts = input.parts("", $count, Self::form_shape)?;
                let read = ($(parts.required(codec::<$part>())),*);
                Ok(($(read.$index?),*))
            }

            fn write_form(&self, output: &mut Output<'_>) {
                output.tuple(|output| { $(output.part(codec(), &self.$index);)* });
            }

            fn form_shape() -> Shape {
                Shape::Tuple(vec![$($part::form_shape()),*])
            }
        }
    )*};
}
tuples!(2: (A 0 B 1) 3: (A 0 B 1 C 2) 4: (A 0 B 1 C 2 D 3));

/// `{key: value}`, or a list of pairs, which JSON needs for keys that are not text.
fn read_map<K: Authoring, V: Authoring, M: Default>(
    input: Input<'_>,
    shape: fn() -> Shape,
    insert: fn(&mut M, K, V) -> Option<V>,
) -> Read<M> {
    let (node, input, mut map) = (input.node(), input.deeper()?, M::default());
    let mut add = |at, (key, value)| match insert(&mut map, key, value) {
        Some(_) => Err(input.inner(at).refused("this key is given twice; remove one")),
        None => Ok(()),
    };
    match node.items() {
        Some(pairs) => read_all(pairs.map(|pair| add(pair, <(K, V)>::read_form(input.inner(pair))?))),
        None if node.kind() == TokenKind::Map => read_all(node.keys().map(|at| {
            let (key, value) =
                (K::read_form(Input { is_key: true, ..input.inner(at) }), V::read_form(input.inner(at.next())));
            add(at, (key?, value?))
        })),
        None => Err(input.mismatch(shape)),
    }
    .map(|()| map)
}

macro_rules! maps {
    ($($map:ident<K: $($bound:ident)*, V $(, $hasher:ident)?>;)*) => {$(
        impl<K: Authoring $(+ $bound)*, V: Authoring $(, $hasher: BuildHasher + Default + 'static)?> Authoring
            for $map<K, V $(, $hasher)?>
        {
            fn visit_entities(&mut self, visit: Visit<'_>) {
                revisit::<(K, V), _>(self, visit);
            }

            fn read_form(input: Input<'_>) -> Read<Self> {
                read_map(input, Self::form_shape, Self::insert)
            }

            fn write_form(&self, output: &mut Output<'_>) {
                output.map(self.iter());
            }

            fn form_shape() -> Shape {
                Shape::Map(Box::new((K::form_shape(), V::form_shape())))
            }
        }
    )*};
}
maps! {
    BTreeMap<K: Ord, V>;
    HashMap<K: Eq Hash, V, S>;
}
