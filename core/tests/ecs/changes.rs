//! Change detection, hooks, commands, and unusual components.

use std::sync::atomic::{AtomicUsize, Ordering};

use graftwork::ecs::{Filter, QueryState};
use graftwork::prelude::*;
use graftwork::{ErrorKind, Result};

use crate::types::*;

fn passing<F: Filter + 'static>(world: &mut World) -> Vec<Entity> {
    let mut entities: Vec<_> = world.query_filtered::<Entity, F>().iter().collect();
    entities.sort();
    entities
}

#[test]
fn a_change_through_one_view_shows_in_all() -> Result<()> {
    let mut world = World::new();
    let [body, node, lens] = trio(&mut world);
    let seen = |world: &mut World| {
        [passing::<Changed<Body>>(world), passing::<Changed<Node>>(world), passing::<Changed<dyn Placed>>(world)]
    };
    assert_eq!(seen(&mut world), [vec![body], vec![body, node], vec![body, node, lens]]);
    assert_eq!(seen(&mut world), [[]; 3]);

    world.get_mut::<dyn Placed>(body)?.lift(1.0);
    world.query::<&mut Node>().iter().for_each(drop);
    assert_eq!(seen(&mut world), [[body]; 3]);

    world.query::<&mut Lens>().for_each(|_| {});
    world.insert(node, Wind(0.0))?;
    assert_eq!(seen(&mut world), [vec![], vec![], vec![lens]]);
    Ok(())
}

#[test]
fn only_the_items_that_were_lent_count_as_changed() {
    let mut world = World::new();
    let winds = [0.0, 1.0, 2.0].map(|speed| world.spawn(Wind(speed)));
    passing::<Changed<Wind>>(&mut world);
    world.query::<&mut Wind>().iter_mut().find(|wind| wind.0 == 1.0);
    assert_eq!(passing::<Changed<Wind>>(&mut world), winds[..2]);
}

#[test]
fn added_means_added_or_overwritten_and_each_watcher_has_its_own_memory() -> Result<()> {
    let mut world = World::new();
    let [a, b] = [(); 2].map(|()| QueryState::<Entity, Added<Node>>::new(&mut world).unwrap());
    let (first, second) = (world.spawn(body(0.0)), world.spawn(body(0.0)));
    assert_eq!(a.query(&mut world)?.iter().count(), 2);
    world.get_mut::<Node>(first)?;
    world.insert(second, body(1.0))?;
    assert_eq!(a.query(&mut world)?.iter().collect::<Vec<_>>(), [second]);
    assert_eq!(b.query(&mut world)?.iter().count(), 2);
    assert_names(a.query(&mut World::new()).map(drop), &["another world"]);
    Ok(())
}

#[test]
fn a_system_sees_others_changes_and_not_its_own() -> Result<()> {
    #[system]
    fn double(mut winds: Query<&mut Wind, Changed<Wind>>) {
        winds.for_each(|wind| wind.0 *= 2.0);
    }

    let mut app = App::new();
    let e = app.world_mut().spawn(Wind(1.0));
    app.add_system(double);
    (0..3).try_for_each(|_| app.tick())?;
    app.world_mut().get_mut::<Wind>(e)?.0 += 1.0;
    (0..3).try_for_each(|_| app.tick())?;
    assert_eq!(app.world().get::<Wind>(e)?.0, 6.0);
    Ok(())
}

type Log = Vec<&'static str>;

fn log(cx: &mut Context, line: &'static str) {
    cx.resource_mut::<Log>().unwrap().push(line);
}

static DROPS: AtomicUsize = AtomicUsize::new(0);

#[hybrid_component(on_add = |_, cx| log(cx, "+lamp"), on_remove = |_, cx| log(cx, "-lamp"))]
struct Lamp(#[base] Body);

impl Drop for Lamp {
    fn drop(&mut self) {
        DROPS.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn leaving_by_any_way_runs_each_hook_once_and_drops_once_at_once() -> Result<()> {
    let ways: [fn(&mut World, Entity) -> Result<()>; 5] = [
        |world, e| world.remove::<Lamp>(e),
        |world, e| world.remove::<Node>(e),
        |world, e| world.pool::<dyn Placed>().remove(e),
        |world, e| world.replace(e, Lens(0.0)),
        World::despawn,
    ];
    for (earlier, leave) in ways.into_iter().enumerate() {
        let mut world = World::new();
        world.insert_resource(Log::new());
        world.on_add::<Node>(|_, cx| log(cx, if cx.has::<Wind>(cx.entity()) { "+node" } else { "too early" }));
        world.on_remove::<dyn Placed>(|placed, cx| log(cx, placed.kind()));
        let e = world.spawn((Lamp(body(0.0)), Wind(0.0)));
        leave(&mut world, e)?;
        assert_eq!(world.resource::<Log>()?, &["+node", "+lamp", "-lamp", "node"]);
        assert!(!world.has::<Lamp>(e) && !world.has::<Body>(e) && !world.has::<Node>(e));
        assert_eq!(DROPS.load(Ordering::Relaxed), earlier + 1);
    }
    Ok(())
}

#[test]
fn postponed_hooks_see_all_that_was_built_and_skip_what_was_undone() -> Result<()> {
    let mut world = World::new();
    world.insert_resource(Log::new());
    world.on_add::<Wind>(|_, cx| log(cx, if cx.has::<Lens>(cx.entity()) { "whole" } else { "half" }));
    world.on_remove::<Wind>(|_, cx| log(cx, "removed"));
    world.postpone_hooks(|world| {
        let (kept, undone) = (world.spawn(Wind(0.0)), world.spawn(Wind(0.0)));
        world.insert(kept, Lens(0.0)).and_then(|()| world.despawn(undone))
    })?;
    assert_eq!(world.resource::<Log>()?, &["whole"]);
    Ok(())
}

#[test]
fn a_long_chain_of_hooks_needs_no_stack() -> Result<()> {
    #[derive(Component)]
    #[component(on_remove = |link, cx| cx.commands().despawn_if_alive(link.0))]
    struct Link(Entity);

    let mut world = World::new();
    let head = (0..100_000).fold(Entity::PLACEHOLDER, |next, _| world.spawn(Link(next)));
    world.despawn(head)?;
    assert!(world.is_empty());
    Ok(())
}

#[test]
fn the_end_of_an_app_runs_the_remove_hooks() {
    let (sender, removed) = std::sync::mpsc::channel();
    let mut app = App::new();
    app.world_mut().on_remove::<Wind>(move |wind, _| sender.send(wind.0).unwrap());
    app.world_mut().spawn(Wind(4.0));
    drop(app);
    assert_eq!(removed.iter().collect::<Vec<_>>(), [4.0]);
}

#[test]
fn a_stale_entity_is_an_error_everywhere() -> Result<()> {
    let mut world = World::new();
    let stale = world.spawn(Wind(1.0));
    world.despawn(stale)?;
    let heir = world.spawn(Wind(2.0));
    assert_eq!((heir.index(), Entity::from_bits(heir.to_bits())), (stale.index(), Some(heir)));
    let results = [
        world.get::<Wind>(stale).map(drop),
        world.query::<&mut Wind>().get_mut(stale).map(drop),
        world.insert(stale, Lens(0.0)),
        world.remove::<Wind>(stale),
        world.clone_entity(stale).map(drop),
        world.despawn(stale),
    ];
    assert_eq!(results.map(|result| result.map_err(|error| error.kind())), [Err(ErrorKind::NoEntity); 6]);
    assert_eq!(world.get::<Wind>(heir)?.0, 2.0);
    Ok(())
}

#[test]
fn a_panic_in_a_hook_a_command_or_an_iterator_leaves_the_world_whole() -> Result<()> {
    let mut world = World::new();
    world.on_remove::<Lens>(|lens, _| assert!(lens.0 == 0.0, "hook"));
    let e = world.spawn((Lens(1.0), Wind(1.0)));
    assert_eq!(panic_of(|| _ = world.despawn(e)), "hook");
    world.get_mut::<Lens>(e)?.0 = 0.0;

    world.commands().run(|_| panic!("command"));
    assert_eq!(panic_of(|| world.flush()), "command");
    world.commands().despawn(e);
    world.flush();

    assert_eq!(
        panic_of(|| world.spawn_batch((0..9).map(|n| if n < 5 { Wind(1.0) } else { panic!("batch") }))),
        "batch"
    );
    assert_eq!((world.len(), world.view::<&Wind>().iter().count()), (5, 5));
    Ok(())
}

#[test]
fn a_parallel_loop_visits_each_match_once() {
    #[derive(Component)]
    #[component(sparse)]
    struct Gust;

    let mut world = World::new();
    world.spawn_batch((0..1000).map(|_| body(0.0)));
    world.spawn_batch((0..300).map(|_| (Lens(0.0), Gust)));
    passing::<Changed<Lens>>(&mut world);
    world.query::<&mut dyn Placed>().par_for_each(|placed| placed.lift(1.0));
    world.query_filtered::<&mut Lens, With<Gust>>().par_for_each(|lens| lens.0 += 1.0);
    assert_eq!(world.view::<&dyn Placed>().iter().map(Placed::height).sum::<f32>(), 1600.0);
    assert_eq!(passing::<Changed<Lens>>(&mut world).len(), 300);
}

#[test]
fn a_parallel_loop_can_read_another_query() -> Result<()> {
    let mut app = App::new();
    app.world_mut().spawn_batch((0..100).map(|n| (Lens(0.0), Wind(n as f32))));
    app.add_system(|mut lenses: Query<(Entity, &mut Lens)>, winds: Query<&Wind>| {
        lenses.par_for_each(|(entity, lens)| lens.0 = winds.get(entity).unwrap().0);
    });
    app.tick()?;
    assert!(app.world().view::<(&Lens, &Wind)>().iter().all(|(lens, wind)| lens.0 == wind.0));
    Ok(())
}

#[test]
fn resources_come_and_go() -> Result<()> {
    let mut world = World::new();
    assert_names(world.resource::<String>(), &["no resource", "String"]);
    world.insert_resource(std::rc::Rc::new(1_u8));
    world.insert_resource(String::from("a"));
    world.resource_scope::<String, _>(|world, text| text.push_str(&world.has_resource::<String>().to_string()))?;
    panic_of(|| _ = world.resource_scope::<String, ()>(|_, _| panic!("scope")));
    assert_eq!(world.remove_resource::<String>()?, "afalse");
    assert!(!world.has_resource::<String>() && world.has_resource::<std::rc::Rc<u8>>());
    Ok(())
}
