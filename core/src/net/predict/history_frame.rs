//! What a client had at the tick of one snapshot: to compare with it, and to go back to.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use crate::ecs::{Entity, RollbackSnapshot, World};
use crate::net::bodies::{Bodies, PhysicsSnapshot};
use crate::net::input::InputType;
use crate::net::players::Mine;
use crate::net::replicate::activity::{self, ActivitySubject};
use crate::net::replicate::catalog::{catalog, components, resources};
use crate::net::replicate::ids::{NULL_REFERENCE, NetIds};
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::state::{Header, Role};
use crate::net::replicate::words::{Writer, agree};
use crate::net::wire::Word;
use crate::net::wire::motion::{Momentum, Pose};
use crate::spatial::Transform;

#[derive(Default)]
pub(super) struct HistoryFrame {
    pub rollback_snapshot: RollbackSnapshot,
    pub physics: PhysicsSnapshot,
    pub predicted: PredictedState,
}

/// What the server would send for one tick if the prediction were right.
#[derive(Clone, Default)]
pub(super) struct PredictedState {
    /// Sorted by entity.
    entities: Vec<EntityPrediction>,
    /// The values of the entities' components, and then those of the resources.
    values: Vec<Rc<EncodedValue>>,
    resources: Range<usize>,
    activities: Vec<Word>,
}

/// One entity's share of a [`PredictedState`]. Its ranges index that state's lists.
#[derive(Clone)]
pub(super) struct EntityPrediction {
    entity: Entity,
    is_mine: bool,
    pub parent: Word,
    /// The pose, for a body whose pose was rounded. Any other pose is in the activity.
    pub pose: Option<Pose>,
    pub momentum: Momentum,
    values: Range<usize>,
    activity: Range<usize>,
}

/// The words of one component or resource. History frames share the values that did not change between them.
#[derive(Clone, Default, PartialEq)]
pub(super) struct EncodedValue {
    /// The type's catalog index.
    ty: usize,
    words: Vec<Word>,
    /// Which of the words were rounded, in order.
    rounded: Vec<u32>,
    has_reference: bool,
    /// The positions of the words that are null references.
    null_references: Vec<usize>,
    /// Whether a predicted tick was the last to write it.
    pub is_predicted: bool,
}

impl EncodedValue {
    /// Whether the `sent` words match. A reference to an entity that is hidden from this client counts as null.
    pub fn agrees(&self, sent: &[Word], ids: &NetIds) -> bool {
        let mut sent = Cow::Borrowed(sent);
        for &position in &self.null_references {
            if sent.get(position).is_some_and(|&it| it != NULL_REFERENCE && ids.resolve(it).is_none()) {
                sent.to_mut()[position] = NULL_REFERENCE;
            }
        }
        agree(&self.words, &self.rounded, &sent)
    }

    /// Encodes the entity's value of type `ty`. Returns whether it has one.
    fn encode(&mut self, world: &World, ids: &NetIds, (entity, is_mine): (Entity, bool), ty: usize) -> bool {
        self.words.clear();
        self.rounded.clear();
        let out = &mut Writer::new(&mut self.words, ids, is_mine).noting(&mut self.rounded);
        let is_there = (catalog()[ty].encode)(world, entity, out);
        (self.ty, self.has_reference, self.null_references) =
            (ty, out.has_reference, std::mem::take(&mut out.null_references));
        is_there
    }
}

impl PredictedState {
    pub fn of(&self, entity: Entity) -> Option<&EntityPrediction> {
        self.entities
            .binary_search_by_key(&entity, |prediction| prediction.entity)
            .ok()
            .map(|position| &self.entities[position])
    }

    /// The value of an entity's component, or of a resource if `prediction` is `None`.
    pub fn value(&self, prediction: Option<&EntityPrediction>, ty: usize) -> Option<&Rc<EncodedValue>> {
        self.values[prediction.map_or(&self.resources, |prediction| &prediction.values).clone()]
            .iter()
            .find(|value| value.ty == ty)
    }

    pub fn activity(&self, prediction: &EntityPrediction) -> &[Word] {
        &self.activities[prediction.activity.clone()]
    }
}

impl HistoryFrame {
    pub fn tick(&self) -> u64 {
        self.rollback_snapshot.tick()
    }

    pub fn has(&self, entity: Entity) -> bool {
        self.rollback_snapshot.entities().binary_search_by_key(&entity, |it| it.entity).is_ok()
    }

    /// Records the world at `tick`. Faults are reported to the world, and what they concern is left out. If `previous`
    /// is of the same tick, what has changed since is a correction.
    pub fn take(&mut self, world: &mut World, mirror: &Mirror, input: &InputType, tick: u64, previous: Option<&Self>) {
        let marked = world.rollback_snapshot(
            tick,
            previous.map(|previous| &previous.rollback_snapshot),
            &mut self.rollback_snapshot,
        );
        marked.unwrap_or_else(|error| world.report(error));
        let (bodies, ids) = (Bodies::of(world), &mirror.ids);
        bodies.take_snapshot(&mut self.physics);

        let PredictedState { entities, values, resources: of_resources, activities } = &mut self.predicted;
        entities.clear();
        values.clear();
        activities.clear();
        let (mut new, has_ticked) = (EncodedValue::default(), previous.is_some_and(|previous| previous.tick() < tick));
        for entity in self.rollback_snapshot.entities().iter().map(|it| it.entity) {
            let Some(slot) = ids.slot(entity) else { continue };
            let (start, is_mine) = ((values.len(), activities.len()), world.has::<Mine>(entity));
            let earlier =
                previous.and_then(|it| Some((it, it.predicted.of(entity).filter(|it| it.is_mine == is_mine)?)));
            for (index, ty) in components().filter(|(_, ty)| ty.has_own_part(world, entity)) {
                let Some(instance) = ty.instance_type(world, entity) else { continue };
                let old = earlier.and_then(|(frame, prediction)| frame.predicted.value(Some(prediction), index));
                let is_written = previous.is_none_or(|it| it.rollback_snapshot.precedes_write(world, entity, instance));
                if let Some(old) = old.filter(|old| !is_written && !old.has_reference) {
                    values.push(Rc::clone(old));
                } else if new.encode(world, ids, (entity, is_mine), index) {
                    new.is_predicted = has_ticked && is_written && world.was_written_by_prediction(entity, instance);
                    values.push(old.filter(|old| ***old == new).cloned().unwrap_or_else(|| Rc::new(new.clone())));
                }
            }
            let (body, transform) = (bodies.body(entity), world.get_optional::<Transform>(entity).copied());
            let is_rounded = body.is_some_and(|body| body.is_rounded);
            let is_unowned = mirror.given(slot).is_some_and(|given| Header::role(&given.words) == Some(Role::Unowned));
            let subject = ActivitySubject {
                entity,
                transform,
                is_rounded,
                input: is_unowned.then_some(input),
                key: mirror.spawn_keys.get(&entity).copied(),
            };
            activity::write(world, &subject, &mut Writer::new(activities, ids, true));
            entities.push(EntityPrediction {
                entity,
                is_mine,
                parent: world.parent(entity).map_or(NULL_REFERENCE, |parent| ids.reference(parent)),
                pose: transform.filter(|_| is_rounded).as_ref().map(Pose::of),
                momentum: body.map(|body| body.momentum).unwrap_or_default(),
                values: start.0..values.len(),
                activity: start.1..activities.len(),
            });
        }
        let start = values.len();
        for (index, _) in resources().filter(|(_, ty)| world.is_predicted_resource(ty.type_id)) {
            if new.encode(world, ids, (Entity::PLACEHOLDER, false), index) {
                values.push(Rc::new(new.clone()));
            }
        }
        *of_resources = start..values.len();
    }
}
