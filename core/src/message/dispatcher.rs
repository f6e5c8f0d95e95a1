//! One delivery: takes each letter to its handlers, and applies their commands in between.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
#[cfg(feature = "net")]
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::take;

use super::call::{Call, Job, SubscriberMarks};
use super::cursor::Cursor;
use super::kind::{MessageId, MessageKind};
use super::listener::{DeclaredHandler, Handler, Handlers, declared, is_listener};
use super::mail::Mail;
use super::message_queue::{Label, MessageQueue, TypedQueue};
use super::routes::{Route, Routes};
use super::subscriptions::{Subscriber, Subscriptions};
use crate::ecs::{CallCache, Entity, Pause, Predicted, PreparedCalls, Request, World, at_or_default};
use crate::registry::{ComponentType, attached};
use crate::{Error, ErrorKind};

/// Caches and buffers that the dispatcher keeps between deliveries. None of it is game state.
#[derive(Default)]
pub(super) struct DispatchScratch {
    /// The routes, by kind index and then by variant.
    routes: Vec<Vec<Routes>>,
    /// The kind that owns each id delivered so far, to detect hash collisions.
    ids: HashMap<MessageId, &'static MessageKind>,
    /// The handlers of the first `seen_resources` resource types, and whether each resource existed when the delivery
    /// began.
    of_resources: Vec<(TypeId, DeclaredHandler, bool)>,
    seen_resources: usize,
    new_subscriptions: NewSubscriptions,
    /// A broadcast's receivers, and where those of each route end.
    receivers: Vec<Entity>,
    ends: Vec<usize>,
    calls: CallCache,
    cursor: Cursor,
    requests: Vec<Request>,
}

/// A batch that ends sooner than this has cost more than prepared calls would.
const SHORTEST_BATCH: usize = 8;

/// Subscriptions that began during this delivery, and so count from the next.
#[derive(Default)]
struct NewSubscriptions {
    /// Each subscriber with the index of the kind that it now hears, or `None` for every kind.
    all: HashSet<(Subscriber, Option<usize>)>,
    /// By entity index, whether the entity may have an entry in `all`.
    marks: Vec<bool>,
}

impl NewSubscriptions {
    fn add(&mut self, subscriber: Subscriber, kind: Option<&MessageKind>) {
        if let Subscriber::Component(entity, _) = subscriber {
            *at_or_default(&mut self.marks, entity.index() as usize) = true;
        }
        self.all.insert((subscriber, kind.map(|kind| kind.index)));
    }

    fn has(&self, subscriber: Subscriber, kind: &MessageKind) -> bool {
        !self.all.is_empty() && [None, Some(kind.index)].iter().any(|kind| self.all.contains(&(subscriber, *kind)))
    }
}

pub(super) struct Dispatcher<'a> {
    world: &'a mut World,
    scratch: &'a mut DispatchScratch,
    /// Whether the letters came from the server, in which case only effects hear them.
    is_from_server: bool,
}

/// The letter that is being delivered.
#[derive(Clone, Copy)]
struct Delivery<'a> {
    typed_queue: &'a TypedQueue,
    kind: &'static MessageKind,
    position: usize,
    variant: usize,
}

impl<'a> Dispatcher<'a> {
    pub fn new(world: &'a mut World, scratch: &'a mut DispatchScratch) -> Self {
        scratch.new_subscriptions.all.clear();
        scratch.new_subscriptions.marks.clear();
        for type_id in world.resource_types().skip(scratch.seen_resources) {
            let listeners = attached::<Handlers>(type_id).filter(|listener| listener.pool.is_none());
            scratch.of_resources.extend(declared(listeners).map(|declared| (type_id, declared, false)));
            scratch.of_resources.sort_by_key(|(_, (listener, _), _)| listener.order);
        }
        scratch.seen_resources = world.resource_types().len();
        scratch.of_resources.iter_mut().for_each(|(type_id, _, is_there)| *is_there = world.has_resource_of(*type_id));
        Self { world, scratch, is_from_server: false }
    }

    pub fn deliver(&mut self, queue: &MessageQueue) {
        if queue.order().is_empty() {
            return;
        }
        let (mut cache, mut cursor, mut requests) =
            (take(&mut self.scratch.calls), take(&mut self.scratch.cursor), take(&mut self.scratch.requests));
        let mut calls = PreparedCalls::new(&mut cache);
        cursor.start(queue);
        while !cursor.is_at_end(queue) {
            let done = cursor.streak(queue).map_or(0, |(label, positions)| {
                self.with_routes(queue, label, positions.start, |it, delivery, routes| {
                    it.deliver_batch(delivery, positions.end, routes)
                })
            });
            cursor.skip(queue, done);
            if done < SHORTEST_BATCH {
                let labels = cursor.read_chunk(queue, &mut requests);
                self.deliver_each(queue, labels, &requests, &mut calls);
            }
        }
        (self.scratch.calls, self.scratch.cursor, self.scratch.requests) = (cache, cursor, requests);
    }

    fn with_routes<'q, T>(
        &mut self,
        queue: &'q MessageQueue,
        label: Label,
        position: usize,
        work: impl FnOnce(&mut Self, Delivery<'q>, &mut Routes) -> T,
    ) -> T {
        let typed_queue = queue.typed_queue(label.kind()).expect("a letter is in its kind's queue");
        let kind = typed_queue.kind();
        let variant = label.message_type() - usize::from(kind.first_type);
        self.register_kind(kind);
        // The routes are moved out, so that they can be borrowed while handlers use `self`.
        let mut routes = take(&mut self.scratch.routes[kind.index]);
        let outcome = work(self, Delivery { typed_queue, kind, position, variant }, &mut routes[variant]);
        self.scratch.routes[kind.index] = routes;
        outcome
    }

    /// Delivers letters of any types, through prepared calls wherever those will do.
    fn deliver_each<'q>(
        &mut self,
        queue: &'q MessageQueue,
        labels: &[Label],
        mut rest: &[Request],
        calls: &mut PreparedCalls<'q>,
    ) {
        loop {
            let marks = SubscriberMarks(&self.scratch.new_subscriptions.marks);
            let pause = if marks.is_empty() {
                calls.run(self.world, rest, |_| true)
            } else {
                calls.run(self.world, rest, |entity| !marks.has(entity))
            };
            let (Pause::Unprepared { done } | Pause::Commands { done, .. }) = pause;
            let Some(&Request { entity, argument, .. }) = rest.get(done) else { return };
            let label = labels[labels.len() - rest.len() + done];
            let delivered = self.with_routes(queue, label, argument, |it, delivery, routes| match pause {
                Pause::Commands { calls, table, .. } => {
                    it.apply_commands();
                    routes.by_table[table][calls..]
                        .iter()
                        .for_each(|route| it.call_if_subscribed(delivery, route, entity));
                    1
                }
                Pause::Unprepared { .. } if it.prepare(delivery, entity, routes, calls) => 0,
                Pause::Unprepared { .. } => it.deliver_batch(delivery, argument + 1, routes),
            });
            rest = &rest[done + delivered..];
        }
    }

    /// Prepares the calls of this type of letter for the entity's table, and says whether that is new.
    fn prepare<'q>(
        &mut self,
        Delivery { typed_queue, kind, variant, .. }: Delivery<'q>,
        entity: Entity,
        routes: &mut Routes,
        calls: &mut PreparedCalls<'q>,
    ) -> bool {
        routes.refresh(self.world, kind, variant);
        self.world.table_of(entity).is_some_and(|table| {
            let (routes, key) = (&routes.by_table[table], usize::from(kind.first_type) + variant);
            let prepare = |world: &mut World, number: usize| Call::prepare(world, &routes[number], typed_queue);
            calls.try_add(self.world, (key, table), routes.len(), prepare)
        })
    }

    /// Delivers this letter, and as many of the following ones before `end` as can be batched. Returns the count.
    fn deliver_batch(&mut self, delivery: Delivery<'_>, end: usize, routes: &mut Routes) -> usize {
        routes.refresh(self.world, delivery.kind, delivery.variant);
        match delivery.typed_queue.address(delivery.position).0 {
            Some(entity) => self.direct(delivery, entity, end, routes),
            None => self.broadcast(delivery, routes),
        }
    }

    /// Delivers the server's letters to effects only. Routes to effects are always checked, so each call goes through
    /// `call_one`.
    #[cfg(feature = "net")]
    pub fn deliver_to_effects(mut self, queue: &MessageQueue) {
        self.is_from_server = true;
        for (typed_queue, position) in
            queue.runs().flat_map(|(typed_queue, positions)| positions.map(move |it| (typed_queue, it)))
        {
            let (kind, (receiver, variant), mut routes) =
                (typed_queue.kind(), typed_queue.address(position), Vec::new());
            self.register_kind(kind);
            let (delivery, all) =
                (Delivery { typed_queue, kind, position, variant }, &mut self.scratch.routes[kind.index][variant]);
            all.refresh(self.world, kind, variant);
            match receiver.map(|entity| (entity, self.world.table_of(entity))) {
                Some((entity, Some(table))) => routes.extend(all.by_table[table].iter().map(|&route| (route, entity))),
                Some((_, None)) => {}
                None => all.all.iter().filter(|route| route.handler.is_effect).for_each(|&route| match route.table {
                    Some(table) => routes.extend(self.world.table_entities(table).map(|entity| (route, entity))),
                    None => routes.extend(self.world.holders(route.ty).map(|entity| (route, entity))),
                }),
            }
            for (route, entity) in routes.iter().filter(|(route, _)| route.handler.is_effect) {
                self.call_if_subscribed(delivery, route, *entity);
            }
            if receiver.is_none() {
                self.call_resources(delivery);
            }
        }
    }

    /// Makes room for the routes of a kind that is new to this world, and reports an id that another kind already has.
    fn register_kind(&mut self, kind: &'static MessageKind) {
        let routes = at_or_default(&mut self.scratch.routes, kind.index);
        if !routes.is_empty() {
            return;
        }
        routes.resize_with(kind.types.len(), Routes::default);
        for message in &kind.types {
            let owner = *self.scratch.ids.entry(message.id()).or_insert(kind);
            if owner != kind {
                let advice = "give one another with `#[message(name = \"…\")]`";
                let message = format!("`{owner:?}` and `{kind:?}` both have the id of `{}`; {advice}", message.path());
                self.world.report(Error::new(ErrorKind::Conflict, message));
            }
        }
    }

    fn direct(&mut self, delivery: Delivery<'_>, entity: Entity, end: usize, routes: &Routes) -> usize {
        let Some(table) = self.world.table_of(entity) else {
            self.world.subsystem_mut::<Mail>().dropped += 1;
            return 1;
        };
        let marks = SubscriberMarks(&self.scratch.new_subscriptions.marks);
        if let Some(handler) = routes.sole[table].filter(|_| !marks.has(entity)) {
            let job = Job::Letters { positions: delivery.position..end, sole: &routes.sole, marks };
            let done = Call::make(self.world, handler, None, Some(delivery.typed_queue), job);
            self.apply_commands();
            return done.max(1);
        }
        routes.by_table[table].iter().for_each(|route| self.call_if_subscribed(delivery, route, entity));
        1
    }

    fn broadcast(&mut self, delivery: Delivery<'_>, routes: &Routes) -> usize {
        let position = delivery.position;
        let mut rest = routes.all.as_slice();
        // Until a handler can change the world's structure, whole tables can be walked in place.
        while let [route @ Route { table: Some(table), is_checked: false, .. }, later @ ..] = rest
            && !route.handler.has_context
            && self.scratch.new_subscriptions.all.is_empty()
            && Call::make(
                self.world,
                route.handler,
                Some(route.ty),
                Some(delivery.typed_queue),
                Job::Rows { position, table: *table },
            ) > 0
        {
            rest = later;
        }

        let (mut receivers, mut ends) = (take(&mut self.scratch.receivers), take(&mut self.scratch.ends));
        for route in rest {
            match route.table {
                Some(table) => receivers.extend(self.world.table_entities(table)),
                None => receivers.extend(self.world.holders(route.ty)),
            }
            ends.push(receivers.len());
        }
        let mut start = 0;
        for (route, end) in rest.iter().zip(ends.drain(..)) {
            self.call_each(delivery, route, &receivers[std::mem::replace(&mut start, end)..end]);
        }
        receivers.clear();
        (self.scratch.receivers, self.scratch.ends) = (receivers, ends);

        self.call_resources(delivery);
        1
    }

    fn call_each(&mut self, delivery: Delivery<'_>, route: &Route, mut entities: &[Entity]) {
        while let Some(&first) = entities.first() {
            let done = route.table.filter(|_| !route.is_checked).map_or(0, |table| {
                let job = Job::Entities {
                    position: delivery.position,
                    entities,
                    table,
                    marks: SubscriberMarks(&self.scratch.new_subscriptions.marks),
                };
                Call::make(self.world, route.handler, Some(route.ty), Some(delivery.typed_queue), job)
            });
            self.apply_commands();
            if done == 0 {
                self.call_if_subscribed(delivery, route, first);
            }
            entities = &entities[done.max(1)..];
        }
    }

    fn call_if_subscribed(&mut self, delivery: Delivery<'_>, route: &Route, entity: Entity) {
        let (world, subscriber) = (&*self.world, Subscriber::component(entity, route.ty));
        let is_subscribed = || {
            let default = !route.handler.is_manual;
            world.types_in(entity, route.ty.pool()).any(|ty| ty == route.ty)
                && route.handler.runs_on(world.side(), world.has::<Predicted>(entity))
                && Subscriptions::of(world, entity)
                    .map_or(default, |it| it.hears(route.ty.type_id(), delivery.kind, default))
        };
        let is_as_routed = !route.is_checked && world.table_of(entity) == route.table;
        let is_allowed = || {
            !route.is_guarded || world.guard_allows(delivery.typed_queue.envelope(delivery.position).sender(), entity)
        };
        if (is_as_routed || is_subscribed())
            && !self.scratch.new_subscriptions.has(subscriber, delivery.kind)
            && is_allowed()
        {
            let is_rewound = |world: &World| world.has::<Predicted>(entity);
            self.call_one(delivery, route.handler, Some(route.ty), entity, is_rewound);
        }
    }

    fn call_resources(&mut self, delivery: Delivery<'_>) {
        for position in 0..self.scratch.of_resources.len() {
            let (type_id, (_, handler), was_there) = self.scratch.of_resources[position];
            if was_there
                && (handler.is_effect || !self.is_from_server)
                && handler.hears(delivery.kind, delivery.variant)
                && handler.runs_on(self.world.side(), true)
                && self.world.has_resource_of(type_id)
                && self.world.subsystem::<Mail>().subscriptions.of_resources.hears(
                    type_id,
                    delivery.kind,
                    !handler.is_manual,
                )
                && !self.scratch.new_subscriptions.has(Subscriber::Resource(type_id), delivery.kind)
            {
                let is_rewound = self.world.is_predicting() && self.world.is_replayed_resource(type_id);
                self.call_one(delivery, handler, None, Entity::PLACEHOLDER, |_| is_rewound);
            }
        }
    }

    /// Calls one handler. During prediction, an effect or a handler whose listener is not rolled back runs outside
    /// prediction, and not again in a replay.
    #[cfg_attr(not(feature = "net"), expect(unused_variables))]
    fn call_one(
        &mut self,
        Delivery { typed_queue, position, kind, variant }: Delivery<'_>,
        handler: &'static Handler,
        ty: Option<&'static ComponentType>,
        entity: Entity,
        is_rewound: impl FnOnce(&World) -> bool,
    ) {
        #[cfg(feature = "net")]
        if self.world.is_predicting() && (handler.is_effect || !is_rewound(self.world)) {
            let mut key = DefaultHasher::new();
            (std::ptr::from_ref(handler), entity, kind.index, variant, typed_queue.envelope(position).sender())
                .hash(&mut key);
            if self.is_due(handler, entity, typed_queue.envelope(position), key.finish()) {
                let paused = self.world.pause_prediction(ty.map(|ty| (entity, ty)));
                Call::make(self.world, handler, ty, Some(typed_queue), Job::One { entity, position });
                self.apply_commands();
                self.world.resume_prediction(paused);
            }
            return;
        }
        Call::make(self.world, handler, ty, Some(typed_queue), Job::One { entity, position });
        self.apply_commands();
    }

    #[cfg(feature = "net")]
    fn is_due(&mut self, handler: &'static Handler, listener: Entity, envelope: super::Envelope<'_>, key: u64) -> bool {
        if let Some(is_due) = self.world.subsystem::<Mail>().is_effect_due.filter(|_| handler.is_effect) {
            let (handler, is_from_server) = (std::ptr::from_ref(handler).addr(), self.is_from_server);
            return is_due(self.world, super::EffectCall { handler, listener, envelope, key, is_from_server });
        }
        self.world.is_first_time(key)
    }

    #[inline]
    fn apply_commands(&mut self) {
        if !self.world.has_commands() {
            return;
        }
        let new_subscriptions = &mut self.scratch.new_subscriptions;
        self.world.record_additions(World::flush, |entity, ty| {
            if is_listener(ty) {
                new_subscriptions.add(Subscriber::component(entity, ty), None);
            }
        });
        for (subscriber, kind) in self.world.subsystem_mut::<Mail>().subscriptions.begun.drain(..) {
            new_subscriptions.add(subscriber, kind);
        }
    }
}
