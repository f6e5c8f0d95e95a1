//! Every way to look at a world, checked against the model.

use graftwork::prelude::*;

use crate::kinds::*;
use crate::operations::{Model, Pair};

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

fn tokens_in(model: &Model) -> isize {
    model.values().flat_map(|components| components.keys()).filter(|kind| kind.has_token()).count() as isize
}

#[derive(Aspect)]
struct Flagged<'w> {
    entity: Entity,
    flag: &'w Flag,
    aligned: Option<&'w Aligned>,
}

impl Pair {
    fn values(&self, view: View) -> Vec<(Entity, u32)> {
        let of = |(entity, components): (&Entity, &std::collections::BTreeMap<Kind, u32>)| {
            components
                .iter()
                .filter(|(kind, _)| kind.is_in(view))
                .map(|(_, value)| (*entity, *value))
                .collect::<Vec<_>>()
        };
        sorted(self.model.iter().flat_map(of))
    }

    fn value(&self, entity: Entity, view: View) -> Option<u32> {
        self.model.get(&entity)?.iter().find(|(kind, _)| kind.is_in(view)).map(|(_, value)| *value)
    }

    /// How many there should be in the world and its checkpoint.
    pub fn tokens(&self) -> isize {
        tokens_in(&self.model) + self.saved.1.as_ref().map_or(0, tokens_in)
    }

    pub fn compare(&mut self) {
        assert_eq!(ALIVE.get(), self.tokens(), "a leak or a double drop");
        self.compare_world();
    }

    pub fn compare_world(&mut self) {
        for view in Kind::ALL.map(View::Of).into_iter().chain([View::Valued, View::Listed]) {
            let len = with_view!(view, P => self.app.world_mut().pool::<P>().len());
            assert_eq!(len, self.values(view).len(), "{view:?}");
        }
        self.compare_queries();
        self.known.iter().for_each(|entity| self.compare_lookups(*entity));
    }

    fn compare_queries(&self) {
        let world = self.app.world();
        assert_eq!(
            (world.len(), sorted(world.view::<Entity>())),
            (self.model.len(), self.model.keys().copied().collect())
        );
        macro_rules! compare {
            ($view:expr, $P:ty, $value:expr) => {
                let found = world.view::<(Entity, &$P)>().into_iter().map(|(e, it)| (e, $value(it)));
                assert_eq!(sorted(found), self.values($view), "{:?}", $view);
            };
        }
        compare!(View::Valued, dyn Valued, Valued::get);
        compare!(View::Of(Kind::Root), Root, Valued::get);
        compare!(View::Of(Kind::Aligned), Aligned, |it: &Aligned| if std::ptr::from_ref(it).is_aligned() {
            it.get()
        } else {
            0
        });
        compare!(View::Of(Kind::Leaf), Leaf, |it: &Leaf| it.get());
        compare!(View::Of(Kind::Bytes), Bytes, Listed::listed);
        assert!(world.view::<&Empty>().iter().all(|it| std::ptr::from_ref(it).addr() % 64 == 0));

        let listed = world
            .view::<(Entity, All<&dyn Listed>)>()
            .into_iter()
            .flat_map(|(e, all)| all.map(move |it| (e, it.listed())));
        assert_eq!(sorted(listed), self.values(View::Listed));

        let flagged =
            world.view::<Flagged>().into_iter().map(|it| (it.entity, *it.flag.0.0, it.aligned.map(|it| it.get())));
        let expected = self
            .values(View::Of(Kind::Flag))
            .into_iter()
            .map(|(e, flag)| (e, flag, self.value(e, View::Of(Kind::Aligned))));
        assert_eq!(sorted(flagged), sorted(expected));

        let filtered = world.view_filtered::<Entity, (Without<Aligned>, Or<(With<dyn Listed>, With<Flag>)>)>();
        let has = |entity, view| self.value(entity, view).is_some();
        let passes =
            |e: &Entity| !has(*e, View::Of(Kind::Aligned)) && (has(*e, View::Listed) || has(*e, View::Of(Kind::Flag)));
        assert_eq!(sorted(&filtered), sorted(self.model.keys().copied().filter(passes)));
        assert!(self.known.iter().all(|entity| filtered.contains(*entity) == passes(entity)));
    }

    fn compare_lookups(&self, e: Entity) {
        let world = self.app.world();
        assert_eq!(world.contains(e), self.model.contains_key(&e));
        assert_eq!(world.get::<dyn Valued>(e).ok().map(Valued::get), self.value(e, View::Valued));
        assert_eq!(world.get::<Flag>(e).ok().map(|flag| *flag.0.0), self.value(e, View::Of(Kind::Flag)));
        assert_eq!(world.view::<&Root>().get(e).ok().map(Valued::get), self.value(e, View::Of(Kind::Root)));
        let bytes = world.view_filtered::<(Entity, &Bytes), Without<Empty>>();
        let expected = self.value(e, View::Of(Kind::Bytes)).filter(|_| !world.has::<Empty>(e));
        assert_eq!(bytes.get(e).ok().map(|(entity, it)| (entity, it.listed())), expected.map(|value| (e, value)));
        assert_eq!(world.has::<Empty>(e), self.value(e, View::Of(Kind::Empty)).is_some());
        for ty in world.types_of(e).into_iter().flatten() {
            assert_eq!((*world.get_any(e, ty).unwrap()).type_id(), ty.type_id());
        }
    }

    pub fn finish(self) {
        drop(self);
        assert_eq!(ALIVE.get(), 0, "a leak or a double drop");
    }
}
