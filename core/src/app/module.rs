//! Libraries with a step of their own in each tick.

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;
use std::rc::Rc;

use super::App;
use crate::ecs::{Entity, Held, SnapshotStrategy, World};
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// A library that takes part in the tick, such as a physics engine. Once added to an app it is a resource.
pub trait Module: Sized + 'static {
    /// Whether checkpoints leave it alone. If not, it needs [`save`](Self::save).
    const OUTSIDE: bool = false;

    /// Runs once, when the module is added.
    fn install(_app: &mut App) {}

    /// Runs after its bindings have been applied and before [`work`](Self::work), with the whole world.
    fn begin(_world: &mut World) -> Result<()> {
        Ok(())
    }

    /// Moves the library on by one tick of `dt` seconds.
    fn work(&mut self, _dt: f32) {}

    /// The entities for which the `#[read]` methods of the `main` component's binding may have news after this tick's
    /// [`work`](Self::work). Only those are read, so what sleeps costs nothing. With `None`, all are.
    fn awake(&self, _main: TypeId) -> Option<&[Entity]> {
        None
    }

    /// Runs after [`work`](Self::work) and after its bindings have been read, with the whole world.
    fn end(_world: &mut World) -> Result<()> {
        Ok(())
    }

    /// A copy for a checkpoint.
    fn save(&self) -> Option<Self> {
        None
    }

    /// Restores the module from a copy that [`save`](Self::save) returned.
    fn restore(&mut self, saved: &Self) {
        if let Some(copy) = saved.save() {
            *self = copy;
        }
    }

    /// Adds its state to the world's hash.
    fn digest(&self, _digest: &mut Digest) {}
}

pub(super) type ModuleStep = fn(&mut World);

impl App {
    /// Makes a new module a resource, and has `step` run in each tick.
    pub(crate) fn add_module_step<M: Module>(&mut self, module: M, step: ModuleStep) {
        self.world.insert_resource(module);
        self.world.set_snapshot_strategy::<M>(Rc::new(ModuleStrategy::<M>(PhantomData)));
        self.modules.push(step);
    }
}

/// Checkpoints a module through its own `save`, `restore` and `digest`.
struct ModuleStrategy<M>(PhantomData<M>);

impl<M: Module> SnapshotStrategy for ModuleStrategy<M> {
    fn is_outside(&self) -> bool {
        M::OUTSIDE
    }

    fn copy(&self, from: &dyn Any, to: &mut Held) -> Result<()> {
        from.downcast_ref().and_then(M::save).map(|copy| to.set(copy)).ok_or_else(|| {
            let advice = "implement `Module::save`, or set `Module::OUTSIDE`";
            Error::new(
                ErrorKind::NotRewindable,
                format!("the module `{}` cannot be copied; {advice}", type_name::<M>()),
            )
        })
    }

    fn restore(&self, saved: &dyn Any, to: &mut Held) -> Result<()> {
        match to.get_mut::<M>().zip(saved.downcast_ref()) {
            Some((module, saved)) => module.restore(saved),
            None => self.copy(saved, to)?,
        }
        Ok(())
    }

    fn digest(&self, value: &dyn Any, digest: &mut Digest) {
        value.downcast_ref::<M>().into_iter().for_each(|module| module.digest(digest));
    }
}
