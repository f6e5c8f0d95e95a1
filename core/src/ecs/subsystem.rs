//! How state that is neither a component nor a resource joins checkpoints, the state hash and rollbacks.

use std::any::Any;
use std::cell::OnceCell;

use super::{Digests, Erased, World};
use crate::Result;

/// State that a higher layer keeps in a world, such as the message queues. It is created on first use.
///
/// It needs no registration: checkpoints, hashes and rollbacks include every subsystem that has been used.
pub(crate) trait Subsystem: Default + 'static {
    /// Copies `source` into `self`, to take or restore a checkpoint. An error names what cannot be copied.
    fn copy_from(&mut self, source: &Self) -> Result<()>;

    /// Adds itself to the state hash.
    fn digest(&self, digests: &mut Digests);

    /// The subsystem's predicted state at one tick. The default value stands for a tick before its first use.
    #[cfg(feature = "net")]
    type Snapshot: Default + 'static;

    /// Overwrites `into`, reusing its memory. The world is not predicting during the call.
    #[cfg(feature = "net")]
    fn take_snapshot(world: &World, into: &mut Self::Snapshot) -> Result<()>;

    /// Undoes what prediction has done since the snapshot. Entities and resources have rolled back already.
    #[cfg(feature = "net")]
    fn roll_back(world: &mut World, snapshot: &Self::Snapshot) -> Result<()>;

    /// Runs each time that a client's world starts or stops predicting.
    #[cfg(feature = "net")]
    fn switch_timeline(&mut self) {}
}

/// The `dyn`-compatible form of [`Subsystem`].
pub(super) trait AnySubsystem: Any {
    fn new_default(&self) -> Erased<dyn AnySubsystem>;
    fn copy_from_any(&mut self, source: &Erased<dyn AnySubsystem>) -> Result<()>;
    fn digest_any(&self, digests: &mut Digests);
    #[cfg(feature = "net")]
    fn new_snapshot(&self) -> Box<dyn AnySnapshot>;
    #[cfg(feature = "net")]
    fn switch_timeline_any(&mut self);
}

#[cold]
fn new<S: Subsystem>() -> Erased<dyn AnySubsystem> {
    Erased::new(Box::<S>::default(), |subsystem| subsystem)
}

impl<S: Subsystem> AnySubsystem for S {
    fn new_default(&self) -> Erased<dyn AnySubsystem> {
        new::<S>()
    }

    fn copy_from_any(&mut self, source: &Erased<dyn AnySubsystem>) -> Result<()> {
        self.copy_from(source.downcast().expect("a checkpoint has its world's subsystems in their order"))
    }

    fn digest_any(&self, digests: &mut Digests) {
        self.digest(digests);
    }

    #[cfg(feature = "net")]
    fn new_snapshot(&self) -> Box<dyn AnySnapshot> {
        Box::new(SnapshotOf::<S>(S::Snapshot::default()))
    }

    #[cfg(feature = "net")]
    fn switch_timeline_any(&mut self) {
        self.switch_timeline();
    }
}

/// A type-erased [`Subsystem::Snapshot`].
#[cfg(feature = "net")]
pub(super) trait AnySnapshot {
    fn take(&mut self, world: &World) -> Result<()>;
    fn roll_back(&self, world: &mut World) -> Result<()>;
}

#[cfg(feature = "net")]
struct SnapshotOf<S: Subsystem>(S::Snapshot);

#[cfg(feature = "net")]
impl<S: Subsystem> AnySnapshot for SnapshotOf<S> {
    fn take(&mut self, world: &World) -> Result<()> {
        S::take_snapshot(world, &mut self.0)
    }

    fn roll_back(&self, world: &mut World) -> Result<()> {
        S::roll_back(world, &self.0)
    }
}

/// Every message that is sent searches the subsystems for its queue, so they are kept in a small inline array.
const MAX_SUBSYSTEMS: usize = 4;

/// A world's subsystems, in the order of their first use.
#[derive(Default)]
pub(super) struct Subsystems([OnceCell<Erased<dyn AnySubsystem>>; MAX_SUBSYSTEMS]);

impl Subsystems {
    pub fn iter(&self) -> impl Iterator<Item = &dyn AnySubsystem> {
        self.0.iter().filter_map(|cell| Some(&**cell.get()?))
    }

    #[cfg(feature = "net")]
    pub fn switch_timeline(&mut self) {
        self.0.iter_mut().filter_map(OnceCell::get_mut).for_each(|it| it.switch_timeline_any());
    }

    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        for (to, from) in self.0.iter_mut().zip(&source.0) {
            if let Some(from) = from.get() {
                to.get_or_init(|| from.new_default());
            }
            match (to.get_mut(), from.get()) {
                (Some(to), Some(from)) => to.copy_from_any(from)?,
                (Some(to), None) => {
                    let empty = to.new_default();
                    to.copy_from_any(&empty)?;
                }
                (None, _) => {}
            }
        }
        Ok(())
    }
}

const FULL: &str = "there is no room for another subsystem; raise `MAX_SUBSYSTEMS`";

impl World {
    #[inline(always)]
    pub(crate) fn subsystem<S: Subsystem>(&self) -> &S {
        self.subsystems.0.iter().find_map(|cell| cell.get_or_init(new::<S>).downcast()).expect(FULL)
    }

    #[inline(always)]
    pub(crate) fn subsystem_mut<S: Subsystem>(&mut self) -> &mut S {
        for cell in &mut self.subsystems.0 {
            if cell.get().is_none() {
                *cell = new::<S>().into();
            }
            if let Some(subsystem) = cell.get_mut().and_then(Erased::downcast_mut) {
                return subsystem;
            }
        }
        panic!("{FULL}")
    }
}
