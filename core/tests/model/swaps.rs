//! A command has the whole world, and may swap it for another while an operation is half done. The result is then
//! unspecified, but both worlds must be whole, and every value must be dropped once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use graftwork::__private::prediction::{predict, predict_twice};
use graftwork::ecs::{Checkpoint, Predicted};
use graftwork::prelude::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::kinds::*;
use crate::operations::Pair;

#[derive(Clone, Debug)]
pub struct Swap {
    action: Action,
    cause: Cause,
    mode: Mode,
    target: Index,
    kinds: (Kind, Kind),
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Spawn,
    SpawnByCommand,
    SpawnBatch,
    Insert,
    InsertBoxed,
    Replace,
    Remove,
    Despawn,
    Clone,
    Restore,
    Deliver,
}

/// Who queues the command.
#[derive(Clone, Copy, Debug)]
enum Cause {
    Caller,
    /// A hook for when an entity becomes predicted.
    Birth,
    AddHook,
    RemoveHook,
}

#[derive(Clone, Copy, Debug)]
enum Mode {
    Plain,
    Predicted,
    Replayed,
}

impl Swap {
    pub fn any() -> impl Strategy<Value = Self> {
        use Action::*;
        let actions = [Spawn, SpawnByCommand, SpawnBatch, Insert, InsertBoxed, Replace, Remove, Despawn, Clone];
        let action = select([&actions[..], &[Restore, Deliver]].concat());
        let cause = select(vec![Cause::Caller, Cause::Birth, Cause::AddHook, Cause::RemoveHook]);
        let mode = select(vec![Mode::Plain, Mode::Predicted, Mode::Replayed]);
        (action, cause, mode, any::<Index>(), (select(&Kind::ALL[..]), select(&Kind::ALL[..])))
            .prop_map(|(action, cause, mode, target, kinds)| Self { action, cause, mode, target, kinds })
    }

    pub fn interrupt(&self, [mut first, mut second]: [Pair; 2]) {
        let other = Rc::new(RefCell::new(std::mem::take(second.app.world_mut())));
        let target = if first.known.is_empty() { Entity::PLACEHOLDER } else { *self.target.get(&first.known) };
        let (world, checkpoint) = (first.app.world_mut(), &first.saved.0);
        let swap = swapper(&other);
        self.install_hooks(world, &swap);
        let work = |world: &mut World| {
            if matches!(self.cause, Cause::Caller) {
                swap(world.commands());
            }
            self.act(world, target, checkpoint);
        };
        // A panic is a safe answer, as long as it leaves the worlds whole.
        _ = catch_unwind(AssertUnwindSafe(|| match self.mode {
            Mode::Plain => work(world),
            Mode::Predicted => predict(world, work),
            Mode::Replayed => predict_twice(world, work),
        }));
        world.flush();
        *second.app.world_mut() = other.take();
        drop(other);
        for pair in [&mut first, &mut second] {
            pair.app.world_mut().flush();
            pair.read_model();
            pair.compare_world();
        }
        // A replay that was cut off still holds copies.
        if !matches!(self.mode, Mode::Replayed) {
            assert_eq!(ALIVE.get(), first.tokens() + second.tokens(), "a leak or a double drop");
        }
        drop(first);
        second.finish();
    }

    fn install_hooks(&self, world: &mut World, swap: &Swapper) {
        let swap = Rc::clone(swap);
        with_view!(View::Of(self.kinds.0), P => match self.cause {
            Cause::Caller => world.on_add::<Predicted>(|_, _| {}),
            Cause::Birth => world.on_add::<Predicted>(move |_, cx| swap(cx.commands())),
            Cause::AddHook => world.on_add::<P>(move |_, cx| swap(cx.commands())),
            Cause::RemoveHook => world.on_remove::<P>(move |_, cx| swap(cx.commands())),
        });
    }

    fn act(&self, world: &mut World, target: Entity, checkpoint: &Checkpoint) {
        let (a, b) = self.kinds;
        match self.action {
            Action::Spawn => {
                with_kind!(a, first => with_kind!(b, second => _ = world.try_spawn((first(1), second(2)))))
            }
            Action::SpawnByCommand => with_kind!(a, make => _ = world.commands().spawn(make(1))),
            Action::SpawnBatch => with_kind!(a, make => world.spawn_batch((0..3).map(make))),
            Action::Insert => with_kind!(a, make => _ = world.insert(target, make(1))),
            Action::InsertBoxed => with_kind!(a, make => _ = world.insert_boxed(target, Box::new(make(1)))),
            Action::Replace => with_kind!(b, make => _ = world.replace(target, make(1))),
            Action::Remove => with_view!(View::Of(a), P => _ = world.remove::<P>(target)),
            Action::Despawn => _ = world.despawn(target),
            Action::Clone => _ = world.clone_entity(target),
            Action::Restore => _ = world.restore(checkpoint),
            Action::Deliver => {
                world.send(None, To::All, Add(1));
                world.deliver();
            }
        }
        world.flush();
    }
}

type Swapper = Rc<dyn Fn(Commands<'_>)>;

/// Queues a swap with `other`. Only the first has an effect, so that dropping a world swaps nothing.
fn swapper(other: &Rc<RefCell<World>>) -> Swapper {
    let unused = Rc::new(RefCell::new(Some(Rc::downgrade(other))));
    Rc::new(move |mut commands| {
        let unused = Rc::clone(&unused);
        commands.run(move |world| {
            let other = unused.take().and_then(|other| other.upgrade());
            other.into_iter().for_each(|other| std::mem::swap(world, &mut other.borrow_mut()));
            Ok(())
        });
    })
}

impl Pair {
    /// Makes the model what lookups by exact type find, which every other way to look must then agree with.
    fn read_model(&mut self) {
        let world = self.app.world();
        let components = |entity| {
            let values = world.types_of(entity).unwrap().into_iter().map(|ty| world.get_any(entity, ty).unwrap());
            let read = |any: &dyn std::any::Any| {
                None.or(any.downcast_ref::<Root>().map(|it| (Kind::Root, it.get())))
                    .or(any.downcast_ref::<Aligned>().map(|it| (Kind::Aligned, it.get())))
                    .or(any.downcast_ref::<Leaf>().map(|it| (Kind::Leaf, it.get())))
                    .or(any.downcast_ref::<Rival>().map(|it| (Kind::Rival, it.get())))
                    .or(any.downcast_ref::<Flag>().map(|it| (Kind::Flag, *it.0.0)))
                    .or(any.downcast_ref::<Bytes>().map(|it| (Kind::Bytes, it.listed())))
                    .or(any.downcast_ref::<Empty>().map(|_| (Kind::Empty, 0)))
            };
            (entity, values.filter_map(read).collect::<BTreeMap<_, _>>())
        };
        self.model = world.entities().map(components).collect();
        self.known = world.entities().collect();
    }
}
