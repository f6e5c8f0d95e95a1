//! What can be done to a world, and what that should do.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use graftwork::__private::prediction::predict;
use graftwork::Result;
use graftwork::ecs::Checkpoint;
use graftwork::prelude::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::kinds::*;

pub type Model = BTreeMap<Entity, BTreeMap<Kind, u32>>;

#[derive(Clone, Debug)]
pub struct Operation {
    action: Action,
    /// Among all entities so far, the dead too.
    target: Index,
    kinds: (Kind, Kind),
    view: View,
    value: u32,
    as_command: bool,
    drop_panics: bool,
    is_predicted: bool,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Spawn,
    SpawnBatch,
    Insert,
    InsertNothing,
    InsertPair,
    InsertBoxed,
    Replace,
    Remove,
    Take,
    Despawn,
    Clone,
    Write(Route),
    Watch,
    Hook,
    Checkpoint,
    Restore,
}

/// A way to add to the value of everything that is `Valued`.
#[derive(Clone, Copy, Debug)]
enum Route {
    Lookup,
    Loop,
    Parallel,
    System,
    Directed,
    Broadcast,
    Context,
}

impl Operation {
    pub fn any() -> impl Strategy<Value = Self> {
        use Action::*;
        use Route::*;
        let changes = [Spawn, Spawn, SpawnBatch, Insert, Insert, InsertPair, InsertBoxed, Replace, Remove, Remove];
        let others = [InsertNothing, Take, Despawn, Clone, Watch, Hook, Checkpoint, Restore];
        let writes = [Lookup, Loop, Parallel, System, Directed, Broadcast, Context].map(Write);
        let action = select([&changes[..], &changes, &others, &writes].concat());
        let view = select([&Kind::ALL.map(View::Of)[..], &[View::Valued, View::Listed]].concat());
        let kinds = (select(&Kind::ALL[..]), select(&Kind::ALL[..]));
        let manner = (any::<bool>(), prop::bool::weighted(0.2), prop::bool::weighted(0.1));
        (action, any::<Index>(), kinds, view, 0..1000_u32, manner).prop_map(
            |(action, target, kinds, view, value, (as_command, drop_panics, is_predicted))| Self {
                action,
                target,
                kinds,
                view,
                value,
                as_command,
                drop_panics,
                is_predicted,
            },
        )
    }
}

#[derive(Default)]
pub struct Pair {
    pub app: App,
    pub model: Model,
    pub known: Vec<Entity>,
    pub saved: (Checkpoint, Option<Model>),
}

impl Pair {
    pub fn apply(&mut self, operation: Operation) {
        if !operation.is_predicted {
            return self.perform(operation);
        }
        // Prediction's commands reshape only what it predicts, which the model does not follow.
        let as_command = operation.as_command && matches!(operation.action, Action::Spawn);
        let mut world = std::mem::take(self.app.world_mut());
        predict(&mut world, |world| {
            std::mem::swap(world, self.app.world_mut());
            self.perform(Operation { as_command, ..operation });
            std::mem::swap(world, self.app.world_mut());
        });
        *self.app.world_mut() = world;
    }

    fn perform(&mut self, operation: Operation) {
        let Operation { kinds: (a, b), view, value, as_command, drop_panics, .. } = operation;
        let e = if self.known.is_empty() { Entity::PLACEHOLDER } else { *operation.target.get(&self.known) };
        match operation.action {
            Action::Spawn => self.spawn(a, b, value, as_command),
            Action::SpawnBatch => {
                let world = self.app.world_mut();
                // The filter hides the length, so that the table must grow on the way.
                with_kind!(a, make => world.spawn_batch((0..value % 12).filter(|_| true).map(|_| make(value))));
                let new: Vec<_> = world.entities().filter(|e| !self.model.contains_key(e)).collect();
                assert_eq!(new.len() as u32, value % 12);
                new.into_iter().for_each(|e| self.adopt(e, [(a, value)].into()));
            }
            Action::Insert => {
                let expected = self.add(e, &[a], value, false);
                self.expect(expected, drop_panics, |world| {
                    with_kind!(a, make => if as_command { world.commands().insert(e, make(value)) } else { world.insert(e, make(value))? });
                    Ok(())
                });
            }
            Action::InsertNothing => {
                let expected = self.model.contains_key(&e);
                self.expect(expected, false, |world| world.insert(e, ()).and(world.replace(e, ((), ()))));
            }
            Action::InsertPair => {
                let expected = self.add(e, &[a, b], value, false);
                self.expect(expected, drop_panics, |world| {
                    with_kind!(a, first => with_kind!(b, second => world.insert(e, (first(value), second(value)))))
                });
            }
            Action::InsertBoxed => {
                let expected = self.add(e, &[a], value, false);
                self.expect(
                    expected,
                    drop_panics,
                    |world| with_kind!(a, make => world.insert_boxed(e, Box::new(make(value)))),
                );
            }
            Action::Replace => {
                let expected = self.add(e, &[a], value, true);
                self.expect(expected, drop_panics, |world| with_kind!(a, make => world.replace(e, make(value))));
            }
            Action::Remove => {
                let expected =
                    self.model.get_mut(&e).is_some_and(|it| it.extract_if(.., |kind, _| kind.is_in(view)).count() > 0);
                self.expect(expected, drop_panics, |world| {
                    with_view!(view, P => if as_command { world.commands().remove::<P>(e) } else { world.remove::<P>(e)? });
                    Ok(())
                });
            }
            Action::Take => {
                let world = self.app.world_mut();
                let taken = [world.take::<Aligned>(e).map(|it| it.get()), world.take::<Flag>(e).map(|it| *it.0.0)];
                let expected = [Kind::Aligned, Kind::Flag].map(|kind| self.model.get_mut(&e)?.remove(&kind));
                assert_eq!(taken.map(Result::ok), expected);
            }
            Action::Despawn => {
                let expected = self.model.remove(&e).is_some();
                self.expect(expected, drop_panics, |world| world.despawn(e));
            }
            Action::Clone => match self.app.world_mut().clone_entity(e) {
                Ok(clone) => self.adopt(clone, self.model[&e].clone()),
                Err(_) => assert!(!self.model.contains_key(&e)),
            },
            Action::Write(route) => self.write(route, value),
            Action::Watch => {
                with_view!(view, P => _ = self.app.world_mut().query_filtered::<Entity, Changed<P>>().is_empty())
            }
            Action::Hook => {
                with_view!(view, P => self.app.world_mut().on_remove::<P>(|_, cx| assert!(cx.has::<P>(cx.entity()))))
            }
            Action::Checkpoint => {
                self.app.checkpoint_into(&mut self.saved.0).unwrap();
                self.saved.1 = Some(self.model.clone());
            }
            Action::Restore => {
                let expected = self.saved.1.clone().map(|model| self.model = model).is_some();
                let checkpoint = std::mem::take(&mut self.saved.0);
                self.expect(expected, drop_panics, |world| world.restore(&checkpoint));
                self.saved.0 = checkpoint;
            }
        }
    }

    fn spawn(&mut self, a: Kind, b: Kind, value: u32, as_command: bool) {
        let world = self.app.world_mut();
        let spawned = with_kind!(a, first => with_kind!(b, second => {
            let bundle = (first(value), second(value));
            if as_command { Ok(world.commands().spawn(bundle)) } else { world.try_spawn(bundle) }
        }));
        // An id that is handed out while another is reserved.
        let bystander = world.spawn(());
        world.flush();
        let spawned = world.take_errors().and(spawned);
        self.adopt(bystander, [].into());
        assert_eq!(spawned.is_ok(), a != b && !a.clashes_with(b));
        spawned.into_iter().for_each(|e| self.adopt(e, [(a, value), (b, value)].into()));
    }

    fn adopt(&mut self, entity: Entity, components: BTreeMap<Kind, u32>) {
        assert!(self.model.insert(entity, components).is_none(), "{entity} was handed out twice");
        self.known.push(entity);
    }

    /// Adds to the model. Returns whether that can be done.
    fn add(&mut self, entity: Entity, kinds: &[Kind], value: u32, evicts: bool) -> bool {
        let Some(present) = self.model.get_mut(&entity) else { return false };
        let is_rival = |other: &Kind| kinds.iter().any(|kind| kind.clashes_with(*other));
        if matches!(kinds, [a, b] if a == b || a.clashes_with(*b)) || (!evicts && present.keys().any(is_rival)) {
            return false;
        }
        present.retain(|kind, _| !is_rival(kind));
        present.extend(kinds.iter().map(|kind| (*kind, value)));
        true
    }

    /// Makes a change, which must have its whole effect even if a drop panics.
    fn expect(&mut self, succeeds: bool, drop_panics: bool, change: impl FnOnce(&mut World) -> Result<()>) {
        let world = self.app.world_mut();
        ARMED.set(drop_panics);
        let outcome = catch_unwind(AssertUnwindSafe(|| change(world).map(|()| world.flush()).and(world.take_errors())));
        match (outcome, ARMED.replace(false)) {
            (Ok(result), is_armed) => assert_eq!((result.is_ok(), is_armed), (succeeds, drop_panics)),
            (Err(payload), _) => assert!(payload.is::<()>(), "a panic that is not the token's"),
        }
    }

    fn write(&mut self, route: Route, amount: u32) {
        let add = move |valued: &mut dyn Valued| valued.set(valued.get() + amount);
        let (world, entities) = (self.app.world_mut(), self.model.keys().copied().collect::<Vec<_>>());
        match route {
            Route::Lookup => entities.iter().for_each(|e| world.get_mut::<dyn Valued>(*e).into_iter().for_each(add)),
            Route::Loop => {
                world.query::<&mut Root>().for_each(|root| add(root));
                for rival in world.query::<&mut Rival>() {
                    add(rival);
                }
            }
            Route::Parallel => world.query::<&mut dyn Valued>().par_for_each(add),
            Route::System => {
                let tick = world.resource::<Time>().unwrap().tick();
                let armed = std::cell::Cell::new(true);
                self.app.add_system(
                    move |mut roots: Query<&mut Root>, mut rivals: Query<&mut Rival>, time: Res<Time>| {
                        if armed.replace(false) {
                            assert_eq!(time.tick(), tick);
                            roots.for_each(|root| add(root));
                            rivals.for_each(|rival| add(rival));
                        }
                    },
                );
            }
            Route::Directed => entities.iter().for_each(|e| world.send(None, To::Entity(*e), Add(amount))),
            Route::Broadcast => world.send(None, To::All, Add(amount)),
            Route::Context => {
                world.notify_with::<dyn Valued>(|valued, cx| {
                    assert!(cx.get_mut::<dyn Valued>(cx.entity()).is_err());
                    cx.get_mut::<Flag>(cx.entity()).into_iter().for_each(|flag| *flag.0.0 += amount);
                    add(valued);
                });
            }
        }
        self.app.tick().unwrap();
        let reaches_flag = matches!(route, Route::Directed | Route::Broadcast | Route::Context);
        for components in self.model.values_mut().filter(|it| it.keys().any(|kind| kind.is_in(View::Valued))) {
            let reached = components
                .iter_mut()
                .filter(|(kind, _)| kind.is_in(View::Valued) || (reaches_flag && **kind == Kind::Flag));
            reached.for_each(|(_, value)| *value += amount);
        }
    }
}
