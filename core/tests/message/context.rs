//! A handler's parameters, and what its context may reach.

use graftwork::prelude::*;
use graftwork::{ErrorKind, Result};

use crate::common::*;

#[hybrid_component]
struct Unit(i32);

#[hybrid_component]
struct Knight(#[base] Unit);

#[derive(Component)]
struct Armour(i32);

#[derive(Component)]
struct Shield(i32);

/// Runs its function inside a handler that holds `&mut Unit`, `&Armour`, a `Shield` if there is one, and a `u8`.
#[derive(Message)]
struct Try(fn(&mut Context) -> Result<()>);

#[listener]
impl Unit {
    #[on]
    fn run(
        &mut self,
        it: &Try,
        armour: &Armour,
        cx: &mut Context,
        shield: Option<&mut Shield>,
        n: Res<u8>,
    ) -> Result<()> {
        self.0 += armour.0 + shield.map_or(0, |shield| shield.0) + i32::from(*n);
        (it.0)(cx)
    }
}

fn tried(work: fn(&mut Context) -> Result<()>) -> Result<World> {
    let mut world = World::new();
    world.insert_resource(100_u8);
    world.insert_resource(0_u16);
    let (knight, other) = (world.spawn((Knight(Unit(0)), Armour(1), Shield(10))), world.spawn(Unit(5)));
    world.send(other, To::Entity(knight), Try(work));
    world.deliver();
    world.take_errors().map(|()| world)
}

#[test]
fn a_handler_gets_its_parameters_and_reaches_the_rest_through_its_context() -> Result<()> {
    let world = tried(|cx| {
        let other = cx.sender().unwrap();
        cx.get_mut::<Unit>(other)?.0 += cx.get::<Armour>(cx.entity())?.0;
        *cx.resource_mut::<u16>()? = u16::from(*cx.resource::<u8>()?);
        assert_eq!(cx.view_filtered::<&Unit, Without<Armour>>()?.iter().map(|unit| unit.0).sum::<i32>(), 6);
        assert_eq!((cx.view::<&Armour>()?.iter().count(), cx.has::<Knight>(other), cx.dt()), (1, false, 1.0 / 60.0));
        assert_eq!(cx.random().u64(), Random::new(0).u64());
        Ok(())
    })?;
    assert_eq!(world.view::<&Unit>().iter().map(|unit| unit.0).collect::<Vec<_>>(), [111, 6]);
    assert_eq!(world.resource::<u16>()?, &100);
    Ok(())
}

#[test]
fn asking_for_what_the_handler_holds_is_an_error() {
    let attempts: [fn(&mut Context) -> Result<()>; 8] = [
        |cx| cx.get::<Unit>(cx.entity()).map(drop),
        |cx| cx.get::<Knight>(cx.entity()).map(drop),
        |cx| cx.get::<Shield>(cx.entity()).map(drop),
        |cx| cx.get_mut::<Armour>(cx.entity()).map(drop),
        |cx| cx.resource_mut::<u8>().map(drop),
        |cx| cx.view::<&Unit>().map(drop),
        |cx| cx.view::<(Entity, Option<&Knight>)>().map(drop),
        |cx| cx.view::<All<&Shield>>().map(drop),
    ];
    for attempt in attempts {
        assert_eq!(tried(attempt).err().map(|error| error.kind()), Some(ErrorKind::Aliased));
    }
    assert_names(tried(attempts[1]), &["Unit::run", "`Knight`", "`&mut Unit`"]);
}

#[test]
fn a_missing_parameter_is_an_error_that_names_it() {
    for to_all in [false, true] {
        let mut world = World::new();
        let e = world.spawn(Unit(0));
        let mut errors_after = |change: fn(&mut World, Entity)| {
            change(&mut world, e);
            world.send(None, if to_all { To::All } else { To::Entity(e) }, Try(|_| Ok(())));
            world.deliver();
            world.take_errors()
        };
        assert_names(errors_after(|_, _| {}), &["Unit::run", "no resource `u8`"]);
        assert_names(errors_after(|world, _| world.insert_resource(0_u8)), &["Unit::run", &e.to_string(), "`Armour`"]);
        assert_eq!(errors_after(|world, e| world.insert(e, Armour(0)).unwrap()), Ok(()));
    }
}

#[derive(Message)]
struct Inspect;

#[listener]
impl Knight {
    #[on(Inspect)]
    fn inspect(&mut self, _: &Unit) {
        panic!("it ran");
    }
}

#[test]
fn parameters_that_could_alias_are_an_error_before_the_handler_runs() {
    let mut world = World::new();
    let e = world.spawn(Knight(Unit(0)));
    for to in [To::Me, To::All] {
        world.send(e, to, Inspect);
        world.deliver();
        assert_names(world.take_errors(), &["Knight::inspect", "`&mut Knight`", "`&Unit`"]);
    }
}

#[derive(Message)]
struct Dent;

#[listener]
impl Armour {
    #[on(Dent)]
    fn dent(&mut self) -> Result<()> {
        self.0 -= 1;
        if self.0 < 0 { Err(graftwork::Error::other("broken")) } else { Ok(()) }
    }
}

#[test]
fn handling_counts_as_a_change_and_an_error_stops_no_other_receiver() -> Result<()> {
    let mut world = World::new();
    let (weak, strong) = (world.spawn(Armour(0)), world.spawn(Armour(5)));
    let changed = |world: &mut World| world.query_filtered::<Entity, Changed<Armour>>().iter().collect::<Vec<_>>();
    changed(&mut world);
    world.send(strong, To::Me, Dent);
    world.deliver();
    assert_eq!(changed(&mut world), [strong]);

    world.send(None, To::All, Dent);
    world.deliver();
    assert_eq!((changed(&mut world), world.get::<Armour>(strong)?.0), (vec![weak, strong], 3));
    assert_names(world.take_errors(), &["Armour::dent", &weak.to_string(), "broken"]);
    Ok(())
}
