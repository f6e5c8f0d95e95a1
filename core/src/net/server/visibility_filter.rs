//! Works out for each snapshot which slots are hidden from which client.

use std::collections::HashSet;

use crate::ecs::{Entity, World};
use crate::net::replicate::capture::Capture;
use crate::net::visibility::{Rule, Viewpoint, guarded};
use crate::net::wire::interest::Interest;
use crate::scene::FromPrefab;

#[derive(Default)]
pub(super) struct VisibilityFilter {
    /// Each entity that has conditions, with the slots that go with it.
    guarded: Vec<(Entity, Vec<usize>)>,
    /// The entities that an RPC payload mentioned before they had a slot, each with the connections that could not see
    /// it.
    unslotted: Vec<(Entity, Vec<Entity>)>,
    /// The entries of `unslotted` whose entities were despawned before this snapshot, by slot.
    short_lived: Vec<(usize, Vec<Entity>)>,
}

impl VisibilityFilter {
    pub fn note_unslotted(
        &mut self,
        world: &World,
        rules: &[Rule],
        entity: Entity,
        connections: impl Iterator<Item = Entity>,
    ) {
        let is_blind = |&connection: &Entity| {
            let viewpoint = Viewpoint::new(world, rules, connection);
            std::iter::successors(Some(entity), |&it| world.parent(it)).any(|it| !viewpoint.may_see(it, false))
        };
        self.unslotted.push((entity, connections.filter(is_blind).collect()));
    }

    /// Call it after new entities have got their slots, and before despawned ones have lost theirs.
    pub fn begin_round(&mut self, world: &World, rules: &[Rule], capture: &mut Capture) {
        let gone = self.unslotted.drain(..).filter(|(entity, _)| !world.contains(*entity));
        self.short_lived = gone.filter_map(|(entity, blind)| Some((capture.ids.slot(entity)?, blind))).collect();
        let slots = |root: Entity| {
            let (mut family, mut slots) = (vec![root], Vec::new());
            while let Some(entity) = family.pop() {
                if let Some(slot) = capture.ids.slot(entity).filter(|_| world.contains(entity)) {
                    slots.push(slot);
                }
                family.extend(world.children(entity));
            }
            slots
        };
        self.guarded = guarded(world, rules).into_iter().map(|entity| (entity, slots(entity))).collect();
        // A client cannot make a member without its root, so a weapon that a hidden player drops would stay hidden.
        capture.detached.clear();
        let hideable: HashSet<_> = self.guarded.iter().flat_map(|(_, slots)| slots).collect();
        for root in hideable.into_iter().filter_map(|&slot| capture.ids.entity(slot)) {
            let members = world.get_optional::<FromPrefab>(root).into_iter().flat_map(FromPrefab::entities);
            let has_left =
                |&member: &Entity| std::iter::successors(Some(member), |&it| world.parent(it)).all(|it| it != root);
            capture.detached.extend(members.copied().filter(has_left));
        }
    }

    /// Sets the slots that `interest` hides. A hidden slot stays hidden once it is empty, so that the despawn is not
    /// revealed.
    pub fn apply(&self, world: &World, rules: &[Rule], capture: &Capture, connection: Entity, interest: &mut Interest) {
        let viewpoint = Viewpoint::new(world, rules, connection);
        let was_seen = |slots: &[usize]| slots.iter().any(|&slot| interest.was_shown(slot));
        let unseen = self.guarded.iter().filter(|(entity, slots)| !viewpoint.may_see(*entity, was_seen(slots)));
        let mut hidden: Vec<_> = unseen.flat_map(|(_, slots)| slots).copied().collect();
        let is_short_lived = |slot| self.short_lived.iter().any(|it| it.0 == slot);
        hidden.extend(interest.hidden().filter(|&slot| capture.is_vacant(slot) && !is_short_lived(slot)));
        hidden.extend(self.short_lived.iter().filter(|(_, blind)| blind.contains(&connection)).map(|it| it.0));
        interest.hide(hidden);
    }
}
