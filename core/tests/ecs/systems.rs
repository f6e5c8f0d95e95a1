//! Stages, order, sides, conditions and parameters.

use std::time::Duration;

use graftwork::ecs::Predicted;
use graftwork::prelude::*;
use graftwork::{Error, Result};

use crate::types::*;

#[derive(Resource, Clone, Default)]
struct Log(Vec<&'static str>);

fn logging(mut app: App) -> App {
    app.world_mut().insert_resource(Log::default());
    app
}

fn log_of_tick(app: &mut App) -> Result<Vec<&'static str>> {
    app.tick()?;
    Ok(std::mem::take(&mut app.world_mut().resource_mut::<Log>()?.0))
}

macro_rules! loggers {
    ($(#[$attribute:meta] $name:ident)*) => {$(
        #[$attribute]
        pub fn $name(mut log: ResMut<super::Log>) {
            log.0.push(stringify!($name));
        }
    )*};
}

mod staged {
    use graftwork::prelude::*;

    loggers! {
        #[system(stage = Draw)] draw
        #[system(stage = Late)] late
        #[system] update
        #[system(stage = Deliver)] deliver
        #[system(stage = End)] end
        #[system(stage = Begin, side = Client)] begin
        #[system(stage = Behaviours, side = Server)] behaviours
        #[system(stage = Predict)] predict
        #[system(stage = Input)] input
        #[system(stage = Startup)] startup
    }
}

#[test]
fn stages_run_in_their_order_and_startup_once() -> Result<()> {
    let mut app = logging(App::new());
    app.discover("ecs::systems::staged").add_system(staged::late);
    let tick = ["input", "predict", "behaviours", "begin", "end", "deliver", "update", "late"];
    assert_eq!(log_of_tick(&mut app)?, [&["startup"], &tick[..]].concat());
    app.draw(0.0)?;
    assert_eq!(log_of_tick(&mut app)?, [&["draw"], &tick[..]].concat());
    Ok(())
}

#[test]
fn each_side_runs_its_own_systems() -> Result<()> {
    let run = |side| log_of_tick(logging(App::with_side(side)).discover("ecs::systems::staged"));
    assert_eq!(run(Side::Server)?, ["startup", "predict", "behaviours", "end", "deliver", "update", "late"]);
    assert_eq!(run(Side::Client)?, ["startup", "input", "predict", "begin", "end", "deliver", "update", "late"]);
    Ok(())
}

#[test]
fn discovery_goes_by_whole_module_names() -> Result<()> {
    assert!(log_of_tick(logging(App::new()).discover("ecs::systems::stage"))?.is_empty());
    Ok(())
}

mod ordered {
    use graftwork::prelude::*;

    fn is_odd(time: Res<Time>) -> bool {
        time.tick() % 2 == 1
    }

    loggers! {
        #[system(after = (b, c))] a
        #[system(run_if = is_odd)] b
        #[system(before = b)] c
    }
}

#[test]
fn order_and_conditions_are_kept() -> Result<()> {
    let mut app = logging(App::new());
    app.discover("ecs::systems::ordered");
    assert_eq!(log_of_tick(&mut app)?, ["c", "a"]);
    assert_eq!(log_of_tick(&mut app)?, ["c", "b", "a"]);
    Ok(())
}

mod circular {
    use graftwork::prelude::*;

    loggers! {
        #[system(after = egg)] hen
        #[system(after = hen)] egg
    }
}

#[test]
fn an_impossible_order_is_an_error_that_names_it() {
    let cycle = "circular::egg` runs after `ecs::systems::circular::hen` runs after `ecs::systems::circular::egg`";
    assert_names(App::new().discover("ecs::systems::circular").tick(), &[cycle]);
    let early = System::new(staged::input).after(staged::late);
    assert_names(App::new().add_system(early).add_system(staged::late).tick(), &["input", "late", "Input", "Late"]);
}

#[test]
fn errors_are_returned_after_the_whole_tick() {
    #[system]
    fn failing(mut commands: Commands) -> Result<()> {
        commands.despawn(Entity::PLACEHOLDER);
        Err(Error::other("out of cheese"))
    }

    let mut app = logging(App::new());
    app.add_system(failing).add_system(|_: Res<Wind>| {}).add_system(staged::late);
    assert_names(app.tick(), &["failing`: out of cheese", "does not exist", "no resource", "Wind"]);
    assert_eq!(app.world().resource::<Log>().unwrap().0, ["late"]);
}

#[test]
fn a_flood_of_errors_is_counted() {
    let mut world = World::new();
    (0..1000).for_each(|_| world.report(Error::other("again")));
    let message = world.take_errors().unwrap_err().to_string();
    assert_eq!((message.lines().count(), message.lines().last()), (65, Some("and 936 more errors")));
    assert_eq!(world.take_errors(), Ok(()));
}

#[test]
fn parameters_that_could_alias_stop_the_system_unless_filters_part_them() {
    let tick = |add: fn(&mut App) -> &mut App| add(&mut logging(App::new())).tick();
    let aliased = tick(|app| app.add_system(|_: Query<&mut Node>, _: Query<&Body>| -> () { panic!("it ran") }));
    assert_names(aliased, &["`&mut Node`", "`&Body`"]);
    assert_names(tick(|app| app.add_system(|_: Res<Log>, _: ResMut<Log>| {})), &["Res<", "ResMut<"]);
    assert_names(tick(|app| app.add_system(|_: Query<(&mut Node, &Body)>| {})), &["`&mut Node`", "`&Body`"]);
    assert!(tick(|app| app.add_system(|_: Query<&mut Wind, With<Node>>, _: Query<&Wind, Without<Body>>| {})).is_err());

    assert!(tick(|app| app.add_system(|_: Query<&mut Node, Without<Body>>, _: Query<&Body>| {})).is_ok());
    assert!(tick(|app| app.add_system(|_: Query<&mut Wind, With<Body>>, _: Query<&Wind, Without<Node>>| {})).is_ok());
}

#[test]
fn single_waits_for_exactly_one_and_local_persists() -> Result<()> {
    #[system]
    fn blow(mut wind: Single<&mut Wind>, mut runs: Local<u8>) {
        *runs += 1;
        wind.0 = f32::from(*runs);
    }

    let mut app = App::new();
    app.add_system(blow).tick()?;
    let first = app.world_mut().spawn(Wind(0.0));
    app.tick()?;
    app.tick()?;
    app.world_mut().spawn(Wind(0.0));
    app.tick()?;
    assert_eq!(app.world().get::<Wind>(first)?.0, 2.0);
    Ok(())
}

#[test]
fn commands_apply_before_the_next_system() -> Result<()> {
    #[system]
    fn count(world: &mut World) {
        let found = world.view::<(&Wind, &Node)>().iter().count();
        world.insert_resource(found);
    }

    let mut app = App::new();
    app.add_system(|mut commands: Commands, random: &Random| {
        let e = commands.spawn(Wind(random.f32()));
        commands.insert(e, body(0.0));
    });
    app.add_system(count).tick()?;
    assert_eq!(app.world().resource::<usize>()?, &1);
    Ok(())
}

#[test]
fn on_a_client_prediction_writes_only_what_is_predicted() -> Result<()> {
    #[system(stage = Predict)]
    fn blow(mut winds: Query<&mut Wind>, all: Query<Entity>) {
        for e in &all {
            winds.get_mut(e).into_iter().for_each(|wind| wind.0 += 1.0);
        }
        winds.for_each(|wind| wind.0 += 10.0);
    }

    let mut app = App::with_side(Side::Client);
    let both = [app.world_mut().spawn(Wind(0.0)), app.world_mut().spawn((Wind(0.0), Predicted))];
    app.add_system(blow).tick()?;
    assert_eq!(both.map(|e| app.world().get::<Wind>(e).unwrap().0), [0.0, 11.0]);
    Ok(())
}

#[test]
fn frames_become_ticks_and_a_stall_is_bounded() -> Result<()> {
    let mut app = App::new();
    app.set_tick_rate(50);
    assert_eq!((app.advance(Duration::from_millis(15))?, app.advance(Duration::from_millis(35))?), (0, 2));
    let time = app.world().resource::<Time>()?;
    assert_eq!((time.tick(), time.dt(), time.elapsed(), time.blend()), (2, 0.02, 0.04, 0.5));
    assert_eq!(app.advance(Duration::from_secs(60))?, 13);
    Ok(())
}
