//! Makes a server's world go through recorded [`Change`]s. None of the game's code runs in that world, so no change of
//! rules can alter the match; the server sends it to watchers as it would a live one.

use std::collections::{BTreeMap, HashMap};

use super::changes::{self, Baseline, Change, Declaration, RESOURCES, SpawnOrigin, Subject};
use crate::Result;
use crate::app::App;
use crate::ecs::{Entity, Predicted, World};
use crate::net::remote::Outgoing;
use crate::net::replicate::catalog::{ReplicationKind, catalog, derived, resources, transform_part};
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::words::{Reader, Writer};
use crate::net::server::authority::Authority;
use crate::net::wire::{MAX_SLOTS, Word};
use crate::registry::PoolType;
use crate::scene::{FromPrefab, JsonForm};
use crate::spatial::{Children, Parent, Transform};

/// A few bytes can spawn a whole prefab, so the number of entities is limited, as on a client.
const MAX_ENTITIES: usize = 2 * MAX_SLOTS;

/// A few bytes can make a whole value be read again, so the words read in a tick are limited too.
const MAX_WORDS_A_TICK: usize = 1 << 26;

/// RPC payloads are held until the next snapshot, so their memory is limited.
const MAX_PAYLOAD_WORDS_A_TICK: usize = 1 << 21;

/// The words of memory that a payload takes besides its own words.
const PAYLOAD_WEIGHT: usize = 32;

pub(super) enum PlaybackError {
    Damaged,
    /// This build lacks the type, or its fields differ.
    Type(String),
}

#[derive(Default)]
pub(super) struct Playback {
    /// The network ids of the recorded server.
    ids: NetIds,
    scene: Vec<Option<Entity>>,
    /// The catalog index of each declared type, by its number in the recording.
    types: Vec<usize>,
    known: HashMap<Subject, Baseline>,
    /// The subjects spawned in this snapshot, each with the types that it has been given. This field and the next two
    /// are applied at the end of the snapshot.
    spawned: BTreeMap<Subject, Vec<usize>>,
    parents: BTreeMap<Subject, Subject>,
    /// The entities that are despawned at the end of the snapshot, unless they have a slot by then.
    despawn_candidates: Vec<Entity>,
    words_read: usize,
    payload_words: usize,
}

/// Silences every hook but those of the hierarchy. It runs before the game's own setup.
pub(super) fn prepare(app: &mut App) {
    app.world_mut().silence_hooks(&[PoolType::of::<Parent>(), PoolType::of::<Children>()]);
}

impl Playback {
    /// Call it whenever `authority` has made a scene.
    pub fn enter_scene(&mut self, authority: &Authority) {
        let ids = &authority.capture.ids;
        *self = Self {
            scene: (0..ids.slots()).map(|slot| ids.entity(slot)).collect(),
            types: std::mem::take(&mut self.types),
            spawned: [(RESOURCES, Vec::new())].into(),
            despawn_candidates: authority.app.world().entities().collect(),
            ..Self::default()
        };
    }

    pub fn end_tick(&mut self) {
        (self.words_read, self.payload_words) = (0, 0);
    }

    /// Applies a record of changes. A value that the world refuses is reported to it, and the match goes on.
    pub fn play(&mut self, mut record: &[u8], authority: &mut Authority) -> Result<(), PlaybackError> {
        while !record.is_empty() {
            match Change::read(&mut record).ok_or(PlaybackError::Damaged)? {
                Change::Declare(declaration) => self.declare(&declaration)?,
                Change::RpcPayload { words, positions } => {
                    self.payload_words += words.len() + PAYLOAD_WEIGHT;
                    let outgoing = Outgoing::recorded(&words, &positions, &self.ids);
                    let outgoing = outgoing.filter(|_| self.payload_words <= MAX_PAYLOAD_WORDS_A_TICK);
                    authority.queue_outgoing(outgoing.ok_or(PlaybackError::Damaged)?);
                }
                change => {
                    let world = authority.app.world_mut();
                    self.apply(change, world)
                        .ok_or(PlaybackError::Damaged)?
                        .unwrap_or_else(|error| world.report(error));
                }
            }
        }
        Ok(())
    }

    fn declare(&mut self, recorded: &Declaration) -> Result<(), PlaybackError> {
        let mut all = catalog().iter().enumerate().map(|(place, ty)| Declaration::of(ty, place == transform_part().0));
        match all.position(|it| it == *recorded) {
            Some(place) if self.types.contains(&place) => return Err(PlaybackError::Damaged),
            Some(place) => self.types.push(place),
            None => return Err(PlaybackError::Type(recorded.name.clone())),
        }
        Ok(())
    }

    fn entity(&self, subject: Subject) -> Option<Entity> {
        self.ids.entity(subject.checked_sub(1)?)
    }

    /// The holder of a value, and its type's place in the catalog.
    fn target(&mut self, subject: Subject, ty: usize) -> Option<(Entity, usize)> {
        let place = *self.types.get(ty)?;
        let holder = match catalog()[place].kind {
            ReplicationKind::Resource => (subject == RESOURCES).then_some(Entity::PLACEHOLDER),
            _ => self.entity(subject),
        };
        self.note_given(subject, place);
        Some((holder?, place))
    }

    fn note_given(&mut self, subject: Subject, place: usize) {
        self.spawned
            .get_mut(&subject)
            .filter(|given| !given.contains(&place))
            .into_iter()
            .for_each(|it| it.push(place));
    }

    /// Returns `None` if the change is invalid, which means that the recording is damaged.
    fn apply(&mut self, change: Change, world: &mut World) -> Option<Result<()>> {
        match change {
            Change::Spawn { subject, generation, origin } => self.spawn(subject, generation, origin, world)?,
            Change::Despawn { subject } => {
                self.despawn_candidates.push(self.ids.release(subject.checked_sub(1)?)?);
                self.known.remove(&subject);
            }
            Change::Parent { subject, parent } => _ = self.parents.insert(subject, parent),
            Change::Transform { subject, differences } => {
                self.note_given(subject, transform_part().0);
                let (entity, bits) = (self.entity(subject)?, &mut self.known.entry(subject).or_default().transform);
                bits.iter_mut().zip(differences).for_each(|(bits, difference)| *bits = bits.wrapping_add(difference));
                return Some(match changes::from_bits(*bits) {
                    transform if world.has::<Transform>(entity) => world.get_mut(entity).map(|it| *it = transform),
                    transform => world.insert(entity, transform),
                });
            }
            Change::Words { subject, ty, splice } => {
                let (holder, place) = self.target(subject, ty)?;
                let words = self.known.entry(subject).or_default().values.entry(place).or_default();
                splice.apply(words)?;
                self.words_read = Some(self.words_read + words.len()).filter(|&it| it <= MAX_WORDS_A_TICK)?;
                return Some((catalog()[place].set)(world, holder, &mut Reader::new(words, &self.ids)));
            }
            Change::Text { subject, ty, text, references } => {
                let target = self.target(subject, ty)?;
                let form = JsonForm::of(catalog()[target.1].component?)?;
                return Some(self.set_text(world, target, form, (text, &references)));
            }
            Change::Remove { subject, ty } => {
                let (holder, ty) = self.target(subject, ty).map(|(holder, place)| (holder, &catalog()[place]))?;
                return Some(if (ty.has)(world, holder) { (ty.remove)(world, holder) } else { Ok(()) });
            }
            Change::Renew { subject, ty } => {
                let (holder, ty) = self.target(subject, ty).map(|(holder, place)| (holder, &catalog()[place]))?;
                let is_own = ty.instance_type(world, holder) == ty.component;
                return Some(if is_own { (ty.reinsert)(world, holder) } else { Ok(()) });
            }
            Change::Complete => self.complete(world),
            Change::Declare(_) | Change::RpcPayload { .. } => return None,
        }
        Some(Ok(()))
    }

    /// As on a client, what comes from a prefab that the scene lacks has only its replicated components.
    fn spawn(&mut self, subject: Subject, generation: u32, origin: SpawnOrigin, world: &mut World) -> Option<()> {
        let slot =
            subject.checked_sub(1).filter(|&slot| self.ids.entity(slot).is_none() && world.len() < MAX_ENTITIES)?;
        let found = match origin {
            SpawnOrigin::Plain => None,
            SpawnOrigin::Prefab(name) => world.spawn_prefab(&name).ok().inspect(|&root| {
                self.despawn_candidates
                    .extend(world.get_optional::<FromPrefab>(root).into_iter().flat_map(FromPrefab::entities));
            }),
            SpawnOrigin::Member { root, index } => {
                let prefab = self.entity(root).and_then(|root| world.get_optional::<FromPrefab>(root));
                prefab.and_then(|prefab| prefab.entities().get(index).copied())
            }
            SpawnOrigin::Scene => self.scene.get(slot).copied().flatten(),
        };
        let found = found.filter(|&entity| world.contains(entity) && self.ids.slot(entity).is_none());
        self.ids.bind(slot, generation, found.unwrap_or_else(|| world.spawn(())));
        self.spawned.insert(subject, Vec::new());
        Some(())
    }

    /// Sets a value from JSON. It goes through words, since the entity's instance may be the base of another type.
    fn set_text(
        &self,
        world: &mut World,
        (entity, place): (Entity, usize),
        form: JsonForm,
        (text, references): (String, &[Word]),
    ) -> Result<()> {
        let resolve = |&reference| self.ids.resolve(reference).unwrap_or(Entity::PLACEHOLDER);
        let (ty, mut scratch, mut words) = (&catalog()[place], World::new(), Vec::new());
        scratch.silence_hooks(&[]);
        let holder = scratch.spawn(());
        form.read(text, &references.iter().map(resolve).collect::<Vec<_>>(), &mut scratch, holder)?;
        (ty.encode)(&scratch, holder, &mut Writer::new(&mut words, &self.ids, false));
        (ty.set)(world, entity, &mut Reader::new(&words, &self.ids))
    }

    fn complete(&mut self, world: &mut World) {
        let parents = std::mem::take(&mut self.parents).into_iter();
        let moves = parents.filter_map(|(child, parent)| Some((self.entity(child)?, self.entity(parent))));
        let moves: Vec<_> = moves.filter(|&(child, parent)| world.parent(child) != parent).collect();
        // All are detached first, since a parent and a child may have changed places.
        moves.iter().for_each(|&(child, _)| _ = world.clear_parent(child));
        moves.into_iter().for_each(|(child, parent)| _ = parent.map(|parent| world.set_parent(child, parent)));

        for (subject, given) in std::mem::take(&mut self.spawned) {
            let Some(holder) = self.entity(subject).or((subject == RESOURCES).then_some(Entity::PLACEHOLDER)) else {
                continue;
            };
            // The recorded server had removed these from what the scene, the prefab or the setup gives.
            for (place, ty) in if subject == RESOURCES { resources() } else { derived() } {
                if !given.contains(&place) && ty.has_own_part(world, holder) {
                    _ = (ty.remove)(world, holder);
                }
            }
            // A spectator that predicted the entity would run this build's rules, which may not be the recording's.
            _ = world.remove::<Predicted>(holder);
        }
        for entity in self.despawn_candidates.drain(..).filter(|&entity| self.ids.slot(entity).is_none()) {
            _ = world.despawn(entity);
        }
        world.flush();
    }
}
