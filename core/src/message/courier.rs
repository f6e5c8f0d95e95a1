//! One delivery: takes each letter to its handlers, and applies their commands in between.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::call::{Call, Job};
use super::kind::{Kind, MessageId};
use super::listener::{Declared, Handler, Handlers, declared, is_listener};
use super::mail::Mail;
use super::post::{Post, Tray};
use super::routes::{Route, Routes};
use super::subscriptions::{Subscriber, Subscriptions};
use crate::ecs::{Entity, Predicted, World, at_or_default};
use crate::registry::{ComponentType, attached};
use crate::{Error, ErrorKind};

/// What a courier works out and keeps for the next delivery. None of it is state.
#[derive(Default)]
pub(super) struct Satchel {
    /// By kind index, then by variant.
    routes: Vec<Vec<Routes>>,
    /// Who has each id that this world has delivered.
    ids: HashMap<MessageId, &'static Kind>,
    /// The handlers of the first `seen_resources` types of resource, and whether each was there at the start.
    of_resources: Vec<(TypeId, Declared, bool)>,
    seen_resources: usize,
    newcomers: Newcomers,
    /// A broadcast's receivers, and where those of each route end.
    receivers: Vec<Entity>,
    ends: Vec<usize>,
}

/// Subscriptions that began during this delivery, and so count from the next.
#[derive(Default)]
struct Newcomers {
    /// With the kind's index, or `None` for every kind.
    all: HashSet<(Subscriber, Option<usize>)>,
    /// By entity index, whether it may have one.
    marks: Vec<bool>,
}

/// The entities that may have a new subscription, and so need a closer look.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a>(&'a [bool]);

impl Marks<'_> {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn has(self, entity: Entity) -> bool {
        self.0.get(entity.index() as usize) == Some(&true)
    }
}

impl Newcomers {
    fn add(&mut self, subscriber: Subscriber, kind: Option<&Kind>) {
        if let Subscriber::Component(entity, _) = subscriber {
            *at_or_default(&mut self.marks, entity.index() as usize) = true;
        }
        self.all.insert((subscriber, kind.map(|kind| kind.index)));
    }

    fn has(&self, subscriber: Subscriber, kind: &Kind) -> bool {
        !self.all.is_empty() && [None, Some(kind.index)].iter().any(|kind| self.all.contains(&(subscriber, *kind)))
    }
}

pub(super) struct Courier<'a> {
    world: &'a mut World,
    satchel: &'a mut Satchel,
}

/// The letter in hand.
#[derive(Clone, Copy)]
struct Parcel<'a> {
    tray: &'a Tray,
    kind: &'static Kind,
    position: usize,
    variant: usize,
}

impl<'a> Courier<'a> {
    pub fn new(world: &'a mut World, satchel: &'a mut Satchel) -> Self {
        satchel.newcomers.all.clear();
        satchel.newcomers.marks.clear();
        for type_id in world.resource_types().skip(satchel.seen_resources) {
            let listeners = attached::<Handlers>(type_id).filter(|listener| listener.pool.is_none());
            satchel.of_resources.extend(declared(listeners).map(|declared| (type_id, declared, false)));
            satchel.of_resources.sort_by_key(|(_, (listener, _), _)| listener.order);
        }
        satchel.seen_resources = world.resource_types().len();
        satchel.of_resources.iter_mut().for_each(|(type_id, _, is_there)| *is_there = world.has_resource_of(*type_id));
        Self { world, satchel }
    }

    pub fn deliver(&mut self, post: &Post) {
        for (tray, Range { mut start, end }) in post.runs() {
            let kind = tray.kind();
            self.meet(kind);
            // Taken out, so that handlers can be called while it is borrowed.
            let mut routes = std::mem::take(&mut self.satchel.routes[kind.index]);
            while start < end {
                let (receiver, variant) = tray.address(start);
                let (parcel, routes) = (Parcel { tray, kind, position: start, variant }, &mut routes[variant]);
                routes.refresh(self.world, kind, variant);
                start += match receiver {
                    Some(entity) => self.direct(parcel, entity, end, routes),
                    None => self.broadcast(parcel, routes),
                };
            }
            self.satchel.routes[kind.index] = routes;
        }
    }

    /// Makes room for the routes of a kind that is new to this world, and checks that its ids are its own.
    fn meet(&mut self, kind: &'static Kind) {
        let routes = at_or_default(&mut self.satchel.routes, kind.index);
        if !routes.is_empty() {
            return;
        }
        routes.resize_with(kind.types.len(), Routes::default);
        for message in &kind.types {
            let owner = *self.satchel.ids.entry(message.id()).or_insert(kind);
            if owner != kind {
                let advice = "give one another with `#[message(name = \"…\")]`";
                let message = format!("`{owner:?}` and `{kind:?}` both have the id of `{}`; {advice}", message.path());
                self.world.report(Error::new(ErrorKind::Conflict, message));
            }
        }
    }

    /// Delivers this letter, and maybe more of those before `end`. Returns how many.
    fn direct(&mut self, parcel: Parcel<'_>, entity: Entity, end: usize, routes: &Routes) -> usize {
        let Some(table) = self.world.table_of(entity) else {
            self.world.part_mut::<Mail>().dropped += 1;
            return 1;
        };
        let marks = Marks(&self.satchel.newcomers.marks);
        if let Some(handler) = routes.sole[table].filter(|_| !marks.has(entity)) {
            let job =
                Job::Letters { positions: parcel.position..end, variant: parcel.variant, sole: &routes.sole, marks };
            let done = Call::make(self.world, handler, None, Some(parcel.tray), job);
            self.apply_commands();
            return done.max(1);
        }
        routes.by_table[table].iter().for_each(|route| self.call_if_subscribed(parcel, route, entity));
        1
    }

    fn broadcast(&mut self, parcel: Parcel<'_>, routes: &Routes) -> usize {
        let position = parcel.position;
        let mut rest = routes.all.as_slice();
        // Until a handler can change the world's structure, whole tables can be walked in place.
        while let [route @ Route { table: Some(table), is_checked: false, .. }, later @ ..] = rest
            && !route.handler.has_context
            && self.satchel.newcomers.all.is_empty()
            && Call::make(
                self.world,
                route.handler,
                Some(route.ty),
                Some(parcel.tray),
                Job::Rows { position, table: *table },
            ) > 0
        {
            rest = later;
        }

        let (mut receivers, mut ends) =
            (std::mem::take(&mut self.satchel.receivers), std::mem::take(&mut self.satchel.ends));
        for route in rest {
            match route.table {
                Some(table) => receivers.extend(self.world.table_entities(table)),
                None => receivers.extend(self.world.holders(route.ty)),
            }
            ends.push(receivers.len());
        }
        let mut start = 0;
        for (route, end) in rest.iter().zip(ends.drain(..)) {
            self.call_each(parcel, route, &receivers[std::mem::replace(&mut start, end)..end]);
        }
        receivers.clear();
        (self.satchel.receivers, self.satchel.ends) = (receivers, ends);

        self.call_resources(parcel);
        1
    }

    fn call_each(&mut self, parcel: Parcel<'_>, route: &Route, mut entities: &[Entity]) {
        while let Some(&first) = entities.first() {
            let done = route.table.filter(|_| !route.is_checked).map_or(0, |table| {
                let job = Job::Entities {
                    position: parcel.position,
                    entities,
                    table,
                    marks: Marks(&self.satchel.newcomers.marks),
                };
                Call::make(self.world, route.handler, Some(route.ty), Some(parcel.tray), job)
            });
            self.apply_commands();
            if done == 0 {
                self.call_if_subscribed(parcel, route, first);
            }
            entities = &entities[done.max(1)..];
        }
    }

    fn call_if_subscribed(&mut self, parcel: Parcel<'_>, route: &Route, entity: Entity) {
        let (world, subscriber) = (&*self.world, Subscriber::component(entity, route.ty));
        let is_subscribed = || {
            let default = !route.handler.is_manual;
            world.types_in(entity, route.ty.pool()).any(|ty| ty == route.ty)
                && route.handler.runs_on(world.side(), world.has::<Predicted>(entity))
                && Subscriptions::of(world, entity)
                    .map_or(default, |it| it.hears(route.ty.type_id(), parcel.kind, default))
        };
        let is_as_routed = !route.is_checked && world.table_of(entity) == route.table;
        if (is_as_routed || is_subscribed()) && !self.satchel.newcomers.has(subscriber, parcel.kind) {
            let is_rewound = |world: &World| world.has::<Predicted>(entity);
            self.call_one(parcel, route.handler, Some(route.ty), entity, is_rewound);
        }
    }

    fn call_resources(&mut self, parcel: Parcel<'_>) {
        for position in 0..self.satchel.of_resources.len() {
            let (type_id, (_, handler), was_there) = self.satchel.of_resources[position];
            if was_there
                && handler.hears(parcel.kind, parcel.variant)
                && handler.runs_on(self.world.side(), true)
                && self.world.has_resource_of(type_id)
                && self.world.part::<Mail>().subscribing.of_resources.hears(type_id, parcel.kind, !handler.is_manual)
                && !self.satchel.newcomers.has(Subscriber::Resource(type_id), parcel.kind)
            {
                let is_rewound = self.world.is_predicting() && self.world.is_replayed_resource(type_id);
                if is_rewound && !handler.is_effect {
                    self.world.note_resource_write(type_id);
                }
                self.call_one(parcel, handler, None, Entity::PLACEHOLDER, |_| is_rewound);
            }
        }
    }

    /// An effect, and any handler whose listener a rollback does not rewind, runs once and aside from prediction.
    fn call_one(
        &mut self,
        Parcel { tray, position, kind, variant }: Parcel<'_>,
        handler: &'static Handler,
        ty: Option<&'static ComponentType>,
        entity: Entity,
        is_rewound: impl FnOnce(&World) -> bool,
    ) {
        let runs_once = self.world.is_predicting() && (handler.is_effect || !is_rewound(self.world));
        // A handler borrows its listener mutably, which says nothing of who has changed it.
        let claimed = ty.filter(|ty| runs_once && self.world.is_prediction_s_work(entity, ty));
        if runs_once {
            let mut key = DefaultHasher::new();
            (std::ptr::from_ref(handler), entity, kind.index, variant, tray.envelope(position).sender()).hash(&mut key);
            if !self.world.is_first_time(key.finish()) {
                return;
            }
            self.world.set_predicting(false);
        }
        Call::make(self.world, handler, ty, Some(tray), Job::One { entity, position });
        self.apply_commands();
        if runs_once {
            self.world.set_predicting(true);
            claimed.into_iter().for_each(|ty| self.world.claim_for_prediction(entity, ty));
        }
    }

    #[inline]
    fn apply_commands(&mut self) {
        if !self.world.has_commands() {
            return;
        }
        let newcomers = &mut self.satchel.newcomers;
        self.world.record_additions(World::flush, |entity, ty| {
            if is_listener(ty) {
                newcomers.add(Subscriber::component(entity, ty), None);
            }
        });
        for (subscriber, kind) in self.world.part_mut::<Mail>().subscribing.begun.drain(..) {
            newcomers.add(subscriber, kind);
        }
    }
}
