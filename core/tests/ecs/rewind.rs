//! Checkpoints, hashes and the rewind check.

use std::sync::atomic::{AtomicU32, Ordering};

use graftwork::Result;
use graftwork::app::RewindCheck;
use graftwork::ecs::Checkpoint;
use graftwork::prelude::*;

use crate::types::*;

#[derive(Resource, Clone, Default)]
struct Seen(Vec<Entity>);

#[derive(Default)]
struct Counter(u32);

impl Module for Counter {
    fn work(&mut self, _: f32) {
        self.0 += 1;
    }

    fn save(&self) -> Option<Self> {
        Some(Self(self.0))
    }

    fn digest(&self, digest: &mut graftwork::registry::Digest) {
        digest.debug(&self.0);
    }
}

#[system]
fn churn(mut commands: Commands, random: &Random, mut runs: Local<u32>, mut placed: Query<(Entity, &mut dyn Placed)>) {
    *runs += 1;
    commands.spawn(body(*runs as f32));
    commands.spawn(Lens(random.f32()));
    for (entity, placed) in placed.iter_mut().take(6) {
        match random.below(5) {
            0 => commands.despawn(entity),
            1 => commands.insert(entity, Wind(placed.height())),
            _ => placed.lift(1.0),
        }
    }
}

#[system]
fn watch(changed: Query<Entity, Changed<Node>>, mut seen: ResMut<Seen>) {
    seen.0.extend(changed);
}

fn busy_app() -> App {
    let mut app = App::new();
    app.world_mut().insert_resource(Seen::default());
    app.add_module(Counter::default()).add_system(watch).add_system(churn);
    app
}

#[test]
fn a_restored_app_takes_the_same_course_again() -> Result<()> {
    for ticks_before in [0, 20] {
        let mut app = busy_app();
        (0..ticks_before).try_for_each(|_| app.tick())?;
        let checkpoint = app.checkpoint()?;
        let mut run = || -> Result<_> {
            app.restore(&checkpoint)?;
            (0..50).try_for_each(|_| app.tick())?;
            let (world, order) = (app.world(), app.world().view::<Entity>().iter().collect::<Vec<_>>());
            assert_eq!(world.resource::<Counter>()?.0, ticks_before + 50);
            Ok((world.state_hash(), order, world.resource::<Seen>()?.0.clone(), world.resource::<Time>()?.tick()))
        };
        assert_eq!(run()?, run()?);
    }
    Ok(())
}

#[test]
fn the_hash_follows_every_field_of_a_type_with_no_derives() -> Result<()> {
    #[hybrid_component]
    struct Plain(u8, #[base] Body);

    let hash = |first, y| {
        let mut world = World::new();
        world.spawn(Plain(first, body(y)));
        world.state_hash()
    };
    assert_eq!(hash(1, 1.0), hash(1, 1.0));
    assert!(hash(1, 1.0) != hash(2, 1.0) && hash(1, 1.0) != hash(1, 1.0_f32.next_up()));
    Ok(())
}

#[test]
fn the_rewind_check_passes_a_sound_app_and_names_the_type_that_strays() -> Result<()> {
    static HIDDEN: AtomicU32 = AtomicU32::new(0);

    let (mut app, mut check) = (busy_app(), RewindCheck::new());
    (0..30).try_for_each(|_| check.tick(&mut app))?;
    app.add_system(|mut winds: Query<&mut Wind>| {
        winds.for_each(|wind| wind.0 = HIDDEN.fetch_add(1, Ordering::Relaxed) as f32);
    });
    assert_eq!(
        check.tick(&mut app).unwrap_err().to_string(),
        "tick 30 went differently when run again, in `ecs::types::Wind`"
    );
    Ok(())
}

#[test]
fn all_state_that_cannot_be_copied_is_named() {
    #[derive(Component)]
    struct Socket;
    #[derive(Resource)]
    struct File;
    struct Plain;
    struct Audio;
    impl Module for Audio {}
    #[derive(Default)]
    struct Scratch;
    #[system]
    fn scratching(_: Local<Scratch>) {}

    let mut app = App::new();
    app.add_module(Audio).add_system(scratching).tick().unwrap();
    let world = app.world_mut();
    world.spawn(Socket);
    world.insert_resource(File);
    world.insert_resource(Plain);
    let mut checkpoint = Checkpoint::default();
    assert_names(world.checkpoint_into(&mut checkpoint), &["Socket", "File", "Plain", "Audio", "Scratch"]);
    assert_names(world.restore(&checkpoint), &["failed"]);
    assert_names(world.restore(&World::new().checkpoint().unwrap()), &["another world"]);
}

#[test]
fn what_stays_outside_is_left_alone_while_its_entity_lives() -> Result<()> {
    #[derive(Component)]
    #[component(outside, on_remove = |_, cx| *cx.resource_mut::<u8>().unwrap() += 1)]
    struct Voice(u8);
    #[derive(Resource)]
    #[resource(outside)]
    struct Volume(u8);

    let mut world = World::new();
    world.insert_resource(0_u8);
    world.keep_outside::<u8>();
    world.insert_resource(Volume(1));
    let old = world.spawn((Voice(1), Wind(1.0)));
    let (checkpoint, hash) = (world.checkpoint()?, world.state_hash());

    world.get_mut::<Voice>(old)?.0 = 2;
    world.remove::<Wind>(old)?;
    world.spawn(Voice(3));
    world.insert_resource(Volume(2));
    world.insert_resource(Seen::default());
    world.restore(&checkpoint)?;
    assert_eq!(world.view::<(&Voice, &Wind)>().iter().map(|(voice, _)| voice.0).collect::<Vec<_>>(), [2]);
    assert_eq!((world.pool::<Voice>().len(), world.resource::<Volume>()?.0, *world.resource::<u8>()?), (1, 2, 1));
    assert_eq!((world.has_resource::<Seen>(), world.state_hash(), world.restores()), (false, hash, 1));
    Ok(())
}

#[test]
fn a_clone_that_panics_in_a_restore_leaves_an_empty_world_that_works() -> Result<()> {
    static CLONES: AtomicU32 = AtomicU32::new(0);

    #[derive(Component)]
    struct Fickle;

    impl Clone for Fickle {
        fn clone(&self) -> Self {
            assert!(CLONES.fetch_add(1, Ordering::Relaxed) != 1, "fickle");
            Self
        }
    }

    let mut world = World::new();
    let (first, second) = (world.spawn(Wind(1.0)), world.spawn((Wind(2.0), Fickle)));
    let checkpoint = world.checkpoint()?;
    assert_eq!(panic_of(|| _ = world.restore(&checkpoint)), "fickle");
    assert!(world.is_empty() && world.view::<&Wind>().is_empty() && !world.contains(first));
    world.restore(&checkpoint)?;
    assert_eq!(world.get::<Wind>(second)?.0, 2.0);
    Ok(())
}

#[test]
fn a_restore_never_leaves_two_instances_in_one_pool() -> Result<()> {
    #[hybrid_component(outside, on_remove = |_, cx| cx.commands().insert(cx.entity(), Stubborn(Node::default())))]
    struct Stubborn(#[base] Node);

    let mut world = World::new();
    let e = world.spawn(Lens(1.0));
    let checkpoint = world.checkpoint()?;
    world.replace(e, Stubborn(Node::default()))?;
    world.restore(&checkpoint)?;
    assert_eq!((world.pool::<dyn Placed>().len(), world.get::<dyn Placed>(e)?.kind()), (1, "lens"));
    Ok(())
}

#[test]
fn a_resource_that_is_lent_out_stops_a_checkpoint_and_a_restore() -> Result<()> {
    let mut world = World::new();
    world.insert_resource(Seen::default());
    let checkpoint = world.checkpoint()?;
    world.resource_scope::<Seen, _>(|world, _| {
        assert_names(world.checkpoint(), &["Seen", "resource_scope"]);
        assert_names(world.restore(&checkpoint), &["Seen", "resource_scope"]);
    })?;
    world.restore(&checkpoint)
}

#[derive(Component, Clone)]
struct Ledger {
    flat: std::collections::HashMap<u32, String>,
    nested: Vec<Option<std::collections::HashMap<char, std::collections::HashSet<u8>>>>,
}

#[test]
fn the_hash_ignores_the_order_of_hash_maps_and_nothing_else_in_them() {
    let hash = |change: fn(&mut Ledger)| {
        let flat = (0..20).map(|key| (key, format!("a \"{{, }}\" \\ '{key}"))).collect();
        let nested = "{}',\"\\[(".chars().zip(0..).map(|(key, first)| (key, (first..first + 9).collect())).collect();
        let (mut ledger, mut world) = (Ledger { flat, nested: vec![None, Some(nested)] }, World::new());
        change(&mut ledger);
        world.spawn(ledger);
        world.state_hash()
    };
    let unchanged = hash(|_| {});
    assert!((0..20).all(|_| hash(|_| {}) == unchanged));
    let changes: [fn(&mut Ledger); 4] = [
        |it| _ = it.flat.remove(&3),
        |it| it.nested.reverse(),
        |it| _ = it.nested[1].as_mut().unwrap().get_mut(&'{').unwrap().insert(99),
        |it| {
            let [a, b] = it.flat.get_disjoint_mut([&1, &2]).map(Option::unwrap);
            std::mem::swap(a, b);
        },
    ];
    assert!(changes.into_iter().all(|change| hash(change) != unchanged));
}
