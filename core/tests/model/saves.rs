//! Saving, loading and playing on equals playing on.
//!
//! The game draws a random number wherever it can, so that any change of order shows in all that follows.

use graftwork::behaviour::{Sequence, Wait};
use graftwork::prelude::*;
use graftwork::scene::FromPrefab;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Component, Authoring, Clone, Debug)]
struct Camp {
    guards: Vec<Entity>,
}

#[derive(Component, Authoring, Clone, Debug)]
#[component(on_add = Self::enlisted, on_remove = Self::fell)]
struct Guard {
    health: usize,
    promotions: u32,
}

#[derive(Component, Authoring, Clone, Debug)]
struct Shield(usize);

#[derive(Component, Authoring, Clone, Debug)]
struct Sword(usize);

#[derive(Component, Authoring, Clone, Debug)]
#[component(sparse)]
struct Poisoned(usize);

#[derive(Component, Authoring, Clone, Debug)]
struct Banner;

#[derive(Resource, Authoring, Clone, Debug, Default)]
struct Census {
    enlisted: u32,
    alarms: u32,
}

/// Kept by hooks alone.
#[derive(Resource, Default)]
#[resource(outside)]
struct Living(usize);

/// All that has happened since it was last taken.
#[derive(Resource, Default)]
#[resource(outside)]
struct Log(Vec<String>);

#[derive(Message, Authoring, Clone, Debug)]
struct Hurt(usize);

#[derive(Message, Authoring, Clone, Debug)]
enum Alarm {
    Near,
    Far { bells: usize },
}

#[derive(Authoring, Clone, Debug)]
struct Patrol(usize);

#[behaviour]
impl Patrol {
    fn update(&mut self, guard: &mut Guard, cx: &mut Context) -> Status {
        guard.health += cx.random().below(3);
        self.0 -= 1;
        if self.0 == 0 { Status::Done } else { Status::Running }
    }
}

#[listener]
impl Camp {
    #[start]
    fn man(&mut self, cx: &mut Context) {
        for _ in 0..3 {
            self.guards.push(cx.commands().spawn_prefab("guard"));
        }
        cx.send_after(25, To::All, Alarm::Far { bells: 9 });
    }
}

impl Guard {
    fn enlisted(&mut self, cx: &mut Context) {
        self.promotions += 1 + cx.random().below(2) as u32;
        cx.resource_mut::<Census>().unwrap().enlisted += 1;
        cx.resource_mut::<Living>().unwrap().0 += 1;
        let (me, banner) = (cx.entity(), cx.commands().spawn(Banner));
        cx.commands().set_parent(banner, me);
        cx.commands().insert(me, Sword(1));
        cx.commands().do_later(me, Patrol(2));
        cx.send_after(3, To::Me, Hurt(1));
    }

    fn fell(&mut self, cx: &mut Context) {
        cx.resource_mut::<Living>().unwrap().0 -= 1;
    }
}

#[listener]
impl Guard {
    #[on]
    fn hurt(&mut self, hurt: &Hurt, cx: &mut Context) {
        self.health = self.health.saturating_sub(hurt.0 + cx.random().below(4));
    }

    #[on]
    fn alarm(&mut self, _: &Alarm, cx: &mut Context) {
        cx.send_after(cx.random().below(12) as u32, To::Me, Hurt(cx.random().below(9)));
    }
}

#[listener]
impl Census {
    #[on]
    fn alarm(&mut self, _: &Alarm) {
        self.alarms += 1;
    }
}

#[system(stage = Startup)]
fn pitch_camp(mut commands: Commands) {
    commands.spawn(Camp { guards: Vec::new() });
}

#[system(stage = Predict)]
fn read_yesterdays_mail(mail: Mailbox, mut log: ResMut<Log>) {
    log.0.extend(mail.read::<Alarm>().map(|alarm| format!("read {:?}", alarm.message())));
}

#[system(stage = Begin)]
fn greet(new: Query<&Guard, Added<Guard>>, worn: Query<&Shield, Changed<Shield>>, mut log: ResMut<Log>) {
    log.0.push(format!("new {:?}, worn {:?}", new.iter().collect::<Vec<_>>(), worn.iter().collect::<Vec<_>>()));
}

#[system]
fn fester(
    mut sick: Query<(&mut Poisoned, &mut Guard)>,
    random: &Random,
    mut doses: Local<Vec<usize>>,
    mut log: ResMut<Log>,
) {
    for (poison, guard) in sick.iter_mut() {
        poison.0 = random.below(3);
        guard.health = guard.health.saturating_sub(poison.0);
        doses.push(poison.0);
    }
    log.0.push(format!("{} doses", doses.iter().sum::<usize>()));
}

#[system]
fn meddle(world: &mut World) -> graftwork::Result<()> {
    let guards: Vec<_> = world.view::<(Entity, &Guard)>().iter().map(|(entity, it)| (entity, it.health)).collect();
    for (guard, health) in guards {
        let amount = 1 + world.random().below(9);
        match world.random().below(40) {
            _ if health == 0 => world.despawn(guard)?,
            0 | 1 => world.insert(guard, Shield(amount))?,
            2 => _ = world.remove::<Shield>(guard),
            3 => _ = world.remove::<Sword>(guard),
            4 | 5 => world.insert(guard, Poisoned(amount))?,
            6 => _ = world.remove::<Poisoned>(guard),
            7 | 8 => world.do_later(guard, Patrol(amount))?,
            9 => world.do_now(guard, Sequence::new().then(Wait::seconds(0.05)).then(Patrol(amount)))?,
            10 | 11 => _ = world.get_mut::<Shield>(guard).map(|shield| shield.0 += amount),
            12 => world.unsubscribe::<Guard, Alarm>(guard)?,
            _ => {}
        }
    }
    match world.random().below(20) {
        0 | 1 => _ = world.spawn(Camp { guards: Vec::new() }),
        2..6 => world.send(None, To::All, Alarm::Near),
        6 => world.unsubscribe_resource::<Census, Alarm>()?,
        7 => world.subscribe_resource::<Census, Alarm>()?,
        _ => {}
    }
    Ok(())
}

#[system(stage = Late)]
fn inspect(armed: Query<&Shield, Added<Shield>>, time: Res<Time>, mut log: ResMut<Log>) {
    log.0.push(format!("tick {}: {} armed", time.tick(), armed.iter().count()));
}

const PREFABS: &str = r#"(version: 1, prefabs: [
    (name: "guard", components: { "Guard": (health: 20, promotions: 0) }, children: [(name: "dog")]),
])"#;

fn new_app() -> App {
    let mut app = App::new();
    app.discover(module_path!());
    app.world_mut().insert_resource(Census::default());
    app.world_mut().insert_resource(Living::default());
    app.world_mut().insert_resource(Log::default());
    app
}

fn new_game(seed: u64) -> App {
    let mut app = new_app();
    Scene::from_ron(PREFABS).unwrap().spawn(app.world_mut()).unwrap();
    app.world_mut().set_seed(seed);
    app
}

/// All that can be seen of the next tick, in the order in which the game sees it.
fn next_tick(app: &mut App) -> String {
    app.tick().unwrap();
    let log = std::mem::take(&mut app.world_mut().resource_mut::<Log>().unwrap().0);
    let world = app.world();
    let guards = world.view::<(Entity, &Guard, Option<&Shield>, Option<&Sword>, Option<&Poisoned>, &FromPrefab)>();
    let guards = guards.iter().map(|(entity, guard, shield, sword, poison, prefab)| {
        let has_dog = world.children(entity).first().copied() == prefab.entity("dog").ok();
        format!("{guard:?} {shield:?} {sword:?} {poison:?} {has_dog} {:?}", world.behaviour_names(entity))
    });
    let manned = |camp: &Camp| camp.guards.iter().filter(|&&guard| world.has::<Guard>(guard)).count();
    let camps: Vec<_> = world.view::<&Camp>().iter().map(manned).collect();
    let (census, living) = (world.resource::<Census>().unwrap(), world.resource::<Living>().unwrap().0);
    let counts = (world.len(), world.waiting_messages(), living, world.random().clone().u64());
    format!("{log:?}\n{:#?}\n{camps:?} {census:?} {counts:?}", guards.collect::<Vec<_>>())
}

fn indices(app: &App) -> Vec<u32> {
    app.world().view::<Entity>().iter().map(Entity::index).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default()
    })]

    #[test]
    fn a_game_that_is_saved_and_loaded_at_any_ticks_goes_as_one_that_never_was(
        seed: u64,
        saves in prop::collection::btree_map(0..60_u32, prop::sample::select(vec!["save.ron", "save.json"]), 1..5),
    ) {
        let (folder, mut original, mut resumed) = (tempfile::tempdir().unwrap(), new_game(seed), new_game(seed));
        for tick in 0..90 {
            if let Some(file) = saves.get(&tick) {
                resumed.world().save(folder.path().join(file)).unwrap();
                resumed = new_app();
                Scene::load(folder.path().join(file)).unwrap().spawn(resumed.world_mut()).unwrap();
            }
            prop_assert_eq!(next_tick(&mut resumed), next_tick(&mut original), "tick {}", tick);
            prop_assert_eq!(indices(&resumed), indices(&original), "tick {}", tick);
        }
    }
}

#[test]
fn the_guards_of_a_start_method_are_made_once() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), new_game(0));
    app.world_mut().spawn(Camp { guards: Vec::new() });
    for _ in 0..3 {
        app.world().save(folder.path().join("save.ron")).unwrap();
        app = new_app();
        Scene::load(folder.path().join("save.ron")).unwrap().spawn(app.world_mut()).unwrap();
        assert_eq!((app.world().view::<&Guard>().iter().count(), app.world().view::<&Banner>().iter().count()), (3, 3));
    }
}

#[test]
fn loading_in_a_running_game_replaces_it() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), new_game(3));
    let path = folder.path().join("save.ron");
    let summary = |app: &App| {
        let world = app.world();
        let mut guards: Vec<_> = world.view::<&Guard>().iter().map(|guard| format!("{guard:?}")).collect();
        guards.sort();
        let (time, living) = (world.resource::<Time>().unwrap().tick(), world.resource::<Living>().unwrap().0);
        (guards, world.len(), world.waiting_messages(), time, living, format!("{:?}", world.resource::<Census>()))
    };
    (0..30).for_each(|_| app.tick().unwrap());
    app.world().save(&path).unwrap();
    let saved = summary(&app);
    (0..30).for_each(|_| app.tick().unwrap());
    assert_ne!(summary(&app), saved);
    app.world_mut().load(&path).unwrap();
    assert_eq!(summary(&app), saved);
    (0..30).for_each(|_| app.tick().unwrap());

    let before = summary(&app);
    std::fs::write(&path, PREFABS).unwrap();
    assert!(app.world_mut().load(&path).unwrap_err().to_string().ends_with("use `Scene::spawn`"));
    assert_eq!(summary(&app), before);
}
