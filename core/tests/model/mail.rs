//! A random mix of messages, whose handlers move the memory that later handlers use, against a plain model.

use graftwork::prelude::*;
use proptest::prelude::*;

#[derive(Message, Clone)]
struct Add(u32);

#[derive(Message, Clone)]
enum Order {
    Triple,
    Upset(Upset),
}

/// What a handler's command does to the world.
#[derive(Clone, Copy, Debug)]
pub enum Upset {
    GrowTable,
    ChangeTable,
    Despawn,
    ReplaceResource,
    TrackChanges,
    AddListener,
}

#[hybrid_component]
struct Counter(u32);

#[hybrid_component]
struct Padded([u64; 3], #[base] Counter);

#[derive(Component)]
struct Bonus(u32);

/// A second listener, which runs after the counter's.
#[derive(Component)]
struct Witness;

/// For each call: the entity, and its count or `None` for its witness.
#[derive(Default)]
struct Calls(Vec<(Entity, Option<u32>)>);

#[listener]
impl Counter {
    #[on]
    fn add(&mut self, add: &Add, bonus: Option<&Bonus>, mut calls: ResMut<Calls>, cx: &mut Context) {
        self.0 = self.0.wrapping_add(add.0 + bonus.map_or(0, |bonus| bonus.0));
        calls.0.push((cx.entity(), Some(self.0)));
    }

    #[on(Order::Triple)]
    fn triple(&mut self) {
        self.0 = self.0.wrapping_mul(3);
    }

    #[on(Order::Upset(upset))]
    fn upset(&mut self, upset: &Upset, cx: &mut Context) {
        let (entity, upset) = (cx.entity(), *upset);
        cx.commands().run(move |world: &mut World| {
            match upset {
                Upset::GrowTable => world.spawn_batch((0..40).map(|_| Counter(0))),
                Upset::ChangeTable => world.insert(entity, Bonus(100))?,
                Upset::Despawn => world.despawn(entity)?,
                Upset::ReplaceResource => {
                    let calls = std::mem::take(world.resource_mut::<Calls>()?);
                    world.insert_resource(calls);
                }
                Upset::TrackChanges => drop(world.query_filtered::<Entity, Changed<Counter>>()),
                Upset::AddListener if world.has::<Witness>(entity) => {}
                Upset::AddListener => world.insert(entity, Witness)?,
            }
            Ok(())
        });
    }
}

#[listener(order = 1)]
impl Witness {
    #[on(any)]
    fn see(&mut self, _: &Envelope, mut calls: ResMut<Calls>, cx: &mut Context) {
        calls.0.push((cx.entity(), None));
    }
}

const RECEIVERS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Add(u32),
    Triple,
    Upset(Upset),
}

/// So many letters of one content, each to the receiver after that of the one before.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    content: Content,
    first_receiver: usize,
    count: usize,
}

impl Burst {
    pub fn any() -> impl Strategy<Value = Self> {
        use Upset::*;
        let upset =
            prop::sample::select(&[GrowTable, ChangeTable, Despawn, ReplaceResource, TrackChanges, AddListener]);
        let harmless = prop_oneof![(0..9_u32).prop_map(Content::Add), Just(Content::Triple)];
        let sized = prop_oneof![
            20 => (harmless.clone(), Just(1)),
            1 => (harmless, 1..300_usize),
            3 => (upset.prop_map(Content::Upset), Just(1)),
        ];
        (sized, 0..RECEIVERS).prop_map(|((content, count), first_receiver)| Self { content, first_receiver, count })
    }
}

#[derive(Clone, Copy, Default)]
struct Modelled {
    count: u32,
    bonus: u32,
    is_dead: bool,
    has_witness: bool,
    /// A witness hears from the delivery after the one that added it.
    is_heard: bool,
}

pub fn play(deliveries: Vec<Vec<Burst>>) {
    let (mut world, mut models) = (World::new(), [Modelled::default(); RECEIVERS]);
    world.insert_resource(Calls::default());
    let spawn =
        |index: usize| if index < 5 { world.spawn(Counter(0)) } else { world.spawn(Padded([0; 3], Counter(0))) };
    let entities: [Entity; RECEIVERS] = std::array::from_fn(spawn);
    for bursts in deliveries {
        let mut expected = Vec::new();
        models.iter_mut().for_each(|model| model.is_heard = model.has_witness);
        for Burst { content, first_receiver, count } in bursts {
            for receiver in (first_receiver..first_receiver + count).map(|it| it % RECEIVERS) {
                let (entity, model) = (entities[receiver], &mut models[receiver]);
                match content {
                    Content::Add(amount) => world.send(None, To::Entity(entity), Add(amount)),
                    Content::Triple => world.send(None, To::Entity(entity), Order::Triple),
                    Content::Upset(upset) => world.send(None, To::Entity(entity), Order::Upset(upset)),
                }
                match content {
                    _ if model.is_dead => {}
                    Content::Add(amount) => {
                        model.count = model.count.wrapping_add(amount + model.bonus);
                        expected.push((entity, Some(model.count)));
                    }
                    Content::Triple => model.count = model.count.wrapping_mul(3),
                    Content::Upset(Upset::ChangeTable) => model.bonus = 100,
                    Content::Upset(Upset::Despawn) => model.is_dead = true,
                    Content::Upset(Upset::AddListener) => model.has_witness = true,
                    Content::Upset(_) => {}
                }
                expected.extend((model.is_heard && !model.is_dead).then_some((entity, None)));
            }
        }
        world.deliver();
        world.take_errors().unwrap();
        assert_eq!(std::mem::take(&mut world.resource_mut::<Calls>().unwrap().0), expected);
        let counts = entities.map(|entity| world.get_optional::<Counter>(entity).map(|counter| counter.0));
        assert_eq!(counts, models.map(|model| (!model.is_dead).then_some(model.count)));
    }
}
