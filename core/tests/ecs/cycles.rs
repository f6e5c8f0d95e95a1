//! Commands and notifications that cause each other without end.

use graftwork::prelude::*;
use graftwork::{ErrorKind, Result};

use crate::memory::within_mib;

/// The one error of a world that must be usable afterwards.
#[track_caller]
fn only_error(world: &mut World) -> String {
    let error = world.take_errors().unwrap_err();
    assert_eq!((error.kind(), error.to_string().lines().count()), (ErrorKind::Limit, 1), "{error}");
    let spawned = world.commands().spawn(());
    world.flush();
    assert!(world.contains(spawned) && world.take_errors().is_ok());
    error.to_string()
}

#[test]
fn an_endless_cycle_of_hooks_is_an_error_that_names_its_commands() {
    #[derive(Component)]
    #[component(
        on_add = |_, cx| cx.commands().remove::<Flicker>(cx.entity()),
        on_remove = |_, cx| cx.commands().insert(cx.entity(), Flicker),
    )]
    struct Flicker;

    let mut world = World::new();
    within_mib(1, || world.spawn(Flicker));
    let error = only_error(&mut world);
    assert!(error.starts_with("an endless cycle of commands: `Commands::"), "{error}");
    assert!(
        ["insert<ecs::cycles::", "remove<ecs::cycles::", "::Flicker>"].iter().all(|it| error.contains(it)),
        "{error}"
    );
}

#[notification]
trait Rumour {
    fn hear(&mut self, commands: &mut Commands<'_>);
}

#[derive(Component)]
struct Gossip;

#[notification]
impl Rumour for Gossip {
    fn hear(&mut self, commands: &mut Commands<'_>) {
        commands.run(|world| {
            spread(world);
            Ok(())
        });
    }
}

fn spread(world: &mut World) {
    world.notify_with::<dyn Rumour>(|gossip, cx| gossip.hear(&mut cx.commands()));
}

#[test]
fn an_endless_cycle_of_notifications_ends_however_it_branches() {
    for gossips in [1, 2, 300] {
        let mut world = World::new();
        (0..gossips).for_each(|_| _ = world.spawn(Gossip));
        within_mib(256, || spread(&mut world));
        let error = only_error(&mut world);
        assert!(error.contains("Gossip as ecs::cycles::Rumour>::hear"), "{error}");
    }
}

#[derive(Resource, Default)]
struct Chores(u32);

fn again(world: &mut World) -> Result<()> {
    world.commands().run(again);
    world.commands().run(again);
    world.flush();
    Ok(())
}

#[test]
fn an_endless_cycle_of_flushes_takes_no_other_command_with_it() -> Result<()> {
    let chore = |world: &mut World| world.resource_mut::<Chores>().map(|chores| chores.0 += 1);
    let mut world = World::new();
    world.insert_resource(Chores::default());
    world.commands().run(move |world| {
        world.commands().run(again);
        world.commands().run(chore);
        Ok(())
    });
    world.commands().run(chore);
    within_mib(256, || world.flush());
    assert!(only_error(&mut world).contains("`ecs::cycles::again`"));
    assert_eq!(world.resource::<Chores>()?.0, 2);
    Ok(())
}

#[test]
fn a_chain_of_just_under_a_million_commands_is_no_cycle() -> Result<()> {
    fn count(world: &mut World) -> Result<()> {
        let chores = world.resource_mut::<Chores>()?;
        chores.0 += 1;
        if chores.0 < 999_999 {
            world.commands().run(count);
        }
        Ok(())
    }

    let mut world = World::new();
    world.insert_resource(Chores::default());
    world.commands().run(count);
    world.flush();
    assert_eq!(world.resource::<Chores>()?.0, 999_999);
    world.take_errors()
}
