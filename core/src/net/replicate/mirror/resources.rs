//! Replicated resources. Interpolation sets them, except those that prediction writes, which only a rollback corrects.

use super::parts::{Recheck, SlotEntity};
use super::{Mirror, nonsense};
use crate::Result;
use crate::ecs::{Entity, World};
use crate::net::replicate::catalog::resources;
use crate::net::replicate::state::Header;
use crate::net::wire::track::Sample;

impl Mirror {
    pub(super) fn play_resources(
        &mut self,
        world: &mut World,
        slot: usize,
        header: &Header<'_>,
        last: Option<&Header<'_>>,
        recheck: Recheck,
    ) -> Result<bool> {
        self.departed.extend(self.ids.release(slot));
        let (target, was_predicting) = (SlotEntity { slot, entity: Entity::PLACEHOLDER }, world.set_predicting(false));
        let recheck = Recheck { is_stale: recheck.is_stale || last.is_none(), ..recheck };
        let written = self.write_parts(world, target, header, last, recheck);
        self.announce(world, target, header, last, recheck.ticks[1]);
        world.set_predicting(was_predicting);
        written
    }

    /// Gives the predicted resources this state. The world must be predicting.
    pub fn correct_resources(&mut self, world: &mut World, slot: usize, sample: &Sample) -> Result<()> {
        let header = Header::read(&sample.words).ok_or_else(nonsense)?;
        let (target, recheck) =
            (SlotEntity { slot, entity: Entity::PLACEHOLDER }, Recheck { is_stale: true, ..Recheck::default() });
        self.write_parts(world, target, &header, Some(&header), recheck).map(drop)
    }

    /// Notes that the predicted resources have their large values, as far as those have arrived.
    pub fn confirm_resources(&mut self, world: &mut World, slot: usize) {
        for (index, ty) in resources() {
            if world.is_predicted_resource(ty.type_id) && self.large.give((slot, index)) {
                (ty.announce)(world, Entity::PLACEHOLDER);
            }
        }
    }
}
