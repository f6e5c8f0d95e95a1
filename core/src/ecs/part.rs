//! State that a higher floor keeps in every world, within reach of a few instructions.

use std::any::Any;
use std::cell::OnceCell;

use super::{Digests, Erased, World};
use crate::Result;

/// Made on first use. It goes into checkpoints and hashes.
pub(crate) trait Part: Default + 'static {
    /// 0 is the mail's, 1 the behaviours'.
    const SLOT: usize;

    /// Becomes a copy of `source`, or names what cannot be copied.
    fn copy_from(&mut self, source: &Self) -> Result<()>;

    fn digest(&self, digests: &mut Digests);
}

trait AnyPart: Any {
    fn new_default(&self) -> Erased<dyn AnyPart>;
    fn copy_from_any(&mut self, source: &Erased<dyn AnyPart>) -> Result<()>;
    fn digest_any(&self, digests: &mut Digests);
}

#[cold]
fn new_part<P: Part>() -> Erased<dyn AnyPart> {
    Erased::new(Box::<P>::default(), |part| part)
}

const ONE_TYPE_A_SLOT: &str = "two parts share a slot";

impl<P: Part> AnyPart for P {
    fn new_default(&self) -> Erased<dyn AnyPart> {
        new_part::<P>()
    }

    fn copy_from_any(&mut self, source: &Erased<dyn AnyPart>) -> Result<()> {
        self.copy_from(source.downcast().expect(ONE_TYPE_A_SLOT))
    }

    fn digest_any(&self, digests: &mut Digests) {
        self.digest(digests);
    }
}

#[derive(Default)]
pub(super) struct Parts([OnceCell<Erased<dyn AnyPart>>; 2]);

impl Parts {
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

    pub fn digest(&self, digests: &mut Digests) {
        self.0.iter().filter_map(OnceCell::get).for_each(|part| part.digest_any(digests));
    }
}

impl World {
    #[inline(always)]
    pub(crate) fn part<P: Part>(&self) -> &P {
        self.parts.0[P::SLOT].get_or_init(new_part::<P>).downcast().expect(ONE_TYPE_A_SLOT)
    }

    #[inline(always)]
    pub(crate) fn part_mut<P: Part>(&mut self) -> &mut P {
        let slot = &mut self.parts.0[P::SLOT];
        if slot.get().is_none() {
            *slot = new_part::<P>().into();
        }
        slot.get_mut().and_then(Erased::downcast_mut).expect(ONE_TYPE_A_SLOT)
    }
}
