//! One instance in many pools.

use graftwork::ecs::AnyComponent;
use graftwork::prelude::*;
use graftwork::{ErrorKind, Result};

use crate::types::*;

fn pools_of(world: &World, e: Entity) -> [bool; 4] {
    [world.has::<Body>(e), world.has::<Node>(e), world.has::<dyn Placed>(e), world.has::<Lens>(e)]
}

#[test]
fn the_instance_decides_its_pools_however_it_is_added() -> Result<()> {
    let ways: [fn(&mut World, Entity) -> Result<()>; 6] = [
        |world, e| world.pool::<Body>().add(e, body(1.0)),
        |world, e| world.pool::<Node>().add(e, body(1.0)),
        |world, e| world.pool::<dyn Placed>().add(e, body(1.0)),
        |world, e| world.insert_boxed(e, Box::new(body(1.0))),
        |world, e| world.insert_boxed::<dyn AnyComponent>(e, Box::new(body(1.0))),
        |world, e| world.insert_boxed::<dyn Placed>(e, Box::new(Crate(body(1.0)))),
    ];
    for add in ways {
        let mut world = World::new();
        let e = world.spawn(());
        add(&mut world, e)?;
        assert_eq!(pools_of(&world, e), [true, true, true, false]);
        assert_eq!(world.get::<Body>(e)?, &body(1.0));
        assert_names(world.get::<Lens>(e), &[&e.to_string(), "Lens"]);
    }
    Ok(())
}

/// Overrides one method, two levels below the impl that it inherits the rest from.
#[hybrid_component]
#[derive(Clone)]
struct Crate(#[base] Body);

#[hybrid_component]
impl Placed for Crate {
    fn height(&self) -> f32 {
        self.node.height() + 10.0
    }
}

#[hybrid_component]
struct Labelled {
    _label: u8,
    #[base]
    inner: Crate,
}

#[hybrid_component]
impl Placed for Labelled {
    fn describe(&self) -> String {
        "labelled".into()
    }
}

#[hybrid_component]
struct Parcel(#[base] Labelled);

#[hybrid_component]
impl Placed for Parcel {}

#[test]
fn a_dyn_call_runs_the_most_derived_method_and_the_rest_fall_to_the_bases() -> Result<()> {
    let mut world = World::new();
    let (plain, overriding) = (world.spawn(body(1.0)), world.spawn(Crate(body(1.0))));
    let deep = world.spawn(Parcel(Labelled { _label: 0, inner: Crate(body(1.0)) }));
    world.query::<&mut dyn Placed>().for_each(|placed| placed.lift(1.0));

    assert_eq!(world.get::<dyn Placed>(plain)?.describe(), "node at 2");
    assert_eq!(world.get::<dyn Placed>(overriding)?.describe(), "node at 12", "a default method stays virtual");
    assert_eq!(world.get::<dyn Placed>(deep)?.describe(), "labelled");
    assert_eq!(world.get::<dyn Placed>(deep)?.height(), 12.0);
    assert_eq!(world.get::<Node>(deep)?.height(), 2.0, "a call on the base itself is not virtual");
    Ok(())
}

#[test]
fn every_view_is_the_same_instance() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(body(0.0));
    world.get_mut::<Node>(e)?.y = 3.0;
    assert_eq!((world.get::<dyn Placed>(e)?.height(), world.get::<Body>(e)?.y), (3.0, 3.0));
    assert!(std::ptr::eq(world.get::<Node>(e)?, &world.get::<Body>(e)?.node));
    assert_eq!(world.concrete_type::<dyn Placed>(e)?.name().short(), "Body");
    assert_eq!(world.concrete_type::<Node>(e)?.base().map(|base| base.name().short()), Some("Node"));
    Ok(())
}

#[derive(Aspect)]
struct Blown<'w> {
    entity: Entity,
    node: &'w mut Node,
    wind: Option<&'w Wind>,
}

#[test]
fn queries_filters_aspects_and_pools_agree() -> Result<()> {
    let mut world = World::new();
    let [body, node, lens] = trio(&mut world);
    assert_eq!(world.query::<&dyn Placed>().iter().count(), 3);
    assert_eq!(world.query::<&Node>().iter().count(), 2);
    assert_eq!(world.query::<&Body>().iter().count(), 1);
    assert_eq!(
        world.query_filtered::<(Entity, &Node), Without<Body>>().iter().map(|it| it.0).collect::<Vec<_>>(),
        [node]
    );
    assert_eq!(world.view_filtered::<Entity, Or<(With<Body>, With<Lens>)>>().iter().collect::<Vec<_>>(), [body, lens]);
    assert_eq!((world.pool::<dyn Placed>().len(), world.pool::<Node>().len(), world.pool::<Body>().len()), (3, 2, 1));

    world.insert(body, Wind(5.0))?;
    for blown in world.query::<Blown>() {
        assert_eq!(blown.wind.is_some(), blown.entity == body);
        blown.node.y += blown.wind.map_or(0.0, |wind| wind.0);
    }
    let seen: Vec<_> = world.query::<Blown>().iter().map(|blown| (blown.entity, blown.node.y)).collect();
    assert_eq!(seen, [(node, 2.0), (body, 6.0)]);
    assert_eq!([body, node, lens].map(|e| world.matches::<Blown>(e)), [true, true, false]);
    Ok(())
}

#[test]
fn a_second_claimant_is_refused_with_its_whole_bundle() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(body(1.0));
    world.insert(e, body(2.0))?;
    assert_eq!(world.get::<Node>(e)?.y, 2.0);

    assert_names(world.insert(e, (Wind(1.0), Lens(0.0))), &["`Lens`", "`Body`", "`dyn Placed`", &e.to_string()]);
    assert_eq!(world.insert(e, Node::default()).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!((pools_of(&world, e), world.has::<Wind>(e)), ([true, true, true, false], false));

    world.replace(e, (Wind(1.0), Lens(0.0)))?;
    assert_eq!((pools_of(&world, e), world.has::<Wind>(e)), ([false, false, true, true], true));
    assert_names(world.pool::<Node>().add(e, Lens(0.0)), &["`Lens`", "`Node`"]);
    Ok(())
}

#[test]
fn a_bundle_that_conflicts_with_itself_spawns_nothing() {
    let mut world = World::new();
    assert_names(world.try_spawn((body(0.0), Lens(0.0))), &["`Lens`", "`Body`", "`dyn Placed`"]);
    assert_names(world.try_spawn((Wind(0.0), (Wind(0.0),))), &["`Wind` twice"]);
    assert!(panic_of(|| _ = world.spawn((body(0.0), Node::default()))).contains("`Node`"));
    world.commands().spawn((body(0.0), Lens(0.0)));
    world.flush();
    assert_names(world.take_errors(), &["conflicts with itself"]);
    assert!(world.is_empty());
}

#[test]
fn a_query_that_could_alias_is_refused_when_it_is_built() {
    let mut world = World::new();
    let message = panic_of(|| _ = world.query::<(&mut Node, &Body)>());
    assert!(message.contains("`&mut Node`") && message.contains("`&Body`"), "{message}");
    panic_of(|| _ = world.query::<(&dyn Placed, Option<&mut Lens>)>());
    panic_of(|| _ = world.query::<(&mut Wind, &mut Wind)>());
    assert!(world.query::<(&Node, &Body, &mut Wind)>().is_empty());
    assert!(world.query_filtered::<(&mut Node, Option<&Body>), Without<Body>>().is_empty());
}

#[hybrid_component]
trait Left {
    fn size(&self) -> usize;
}

#[hybrid_component]
trait Right {}

#[hybrid_component(implements = Left)]
struct Stack<T>(Vec<T>);

#[hybrid_component]
impl<T> Left for Stack<T> {
    fn size(&self) -> usize {
        self.0.len()
    }
}

#[hybrid_component]
impl Right for Stack<i64> {}

#[test]
fn a_type_registered_later_is_found_and_checked() {
    let mut world = World::new();
    let mut app = App::new();
    app.add_system(|_: Query<&mut dyn Left>, _: Query<&dyn Right>| {});
    assert!(world.query::<(&mut dyn Left, &dyn Right)>().is_empty() && world.query::<&dyn Left>().is_empty());
    app.tick().unwrap();

    world.spawn(Stack(vec![1_u8, 2]));
    world.spawn(Stack(vec!["a", "b", "c"]));
    assert_eq!(world.query::<&dyn Left>().iter().map(Left::size).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(world.query::<&Stack<u8>>().iter().count(), 1);

    world.register::<Stack<i64>>();
    assert!(panic_of(|| _ = world.query::<(&mut dyn Left, &dyn Right)>()).contains("`Stack`"));
    assert_names(app.tick(), &["`&mut dyn Left`", "`&dyn Right`"]);
}

#[hybrid_component(multiple)]
trait Bonus {
    fn amount(&mut self) -> &mut i32;
}

macro_rules! bonuses {
    ($($(#[$option:meta])? $Name:ident),*) => {$(
        #[derive(Component)]
        $(#[$option])?
        struct $Name(i32);

        #[hybrid_component]
        impl Bonus for $Name {
            fn amount(&mut self) -> &mut i32 {
                &mut self.0
            }
        }
    )*};
}

bonuses!(
    Ring,
    Amulet,
    #[component(sparse)]
    Potion
);

#[test]
fn an_entity_holds_several_implementors_of_a_multiple_trait() -> Result<()> {
    let mut world = World::new();
    let (rich, poor) = (world.spawn((Ring(1), Amulet(2))), world.spawn(Ring(4)));
    world.spawn((Ring(5), Amulet(6)));
    world.spawn(Wind(0.0));
    let amounts = |world: &mut World| -> Vec<Vec<i32>> {
        world.query::<All<&mut dyn Bonus>>().into_iter().map(|all| all.map(|it| *it.amount()).collect()).collect()
    };
    assert_eq!(amounts(&mut world), [vec![2, 1], vec![6, 5], vec![4]]);
    world.insert(rich, Potion(3))?;
    assert_eq!(amounts(&mut world), [vec![2, 1, 3], vec![6, 5], vec![4]]);
    assert_eq!(world.pool::<dyn Bonus>().len(), 6);

    world.remove::<dyn Bonus>(rich)?;
    assert_eq!((world.has::<dyn Bonus>(rich), world.has::<dyn Bonus>(poor)), (false, true));
    Ok(())
}

#[hybrid_component]
trait Holder<T> {
    fn held(&self, pair: (u8, u8)) -> T;

    fn first(&self, (a, _): (u8, u8), _: bool) -> u8 {
        a
    }
}

#[hybrid_component]
impl Holder<f32> for Wind {
    fn held(&self, _: (u8, u8)) -> f32 {
        self.0
    }
}

#[test]
fn each_instantiation_of_a_generic_trait_is_a_pool() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(Wind(2.0));
    let holder = world.get::<dyn Holder<f32>>(e)?;
    assert_eq!((holder.held((0, 0)), holder.first((7, 0), true)), (2.0, 7));
    assert!(!world.has::<dyn Holder<u8>>(e));
    Ok(())
}

#[test]
fn a_pool_retains_and_clears_through_any_view() {
    let mut world = World::new();
    let [body, node, lens] = trio(&mut world);
    world.pool::<dyn Placed>().retain(|_, placed| placed.height() != 2.0);
    assert_eq!([body, node, lens].map(|e| world.has::<dyn Placed>(e)), [true, false, true]);
    world.pool::<Node>().clear();
    assert_eq!([body, node, lens].map(|e| world.has::<dyn Placed>(e)), [false, false, true]);
    assert_eq!(world.len(), 3);
}

#[test]
fn a_clone_keeps_the_concrete_types_or_makes_nothing() -> Result<()> {
    #[derive(Component)]
    #[component(skip_clone)]
    struct Handle;

    let mut world = World::new();
    let original = world.spawn((body(4.0), Wind(1.0), Handle));
    let clone = world.clone_entity(original)?;
    assert_eq!((world.get::<Body>(clone)?, world.get::<Wind>(clone)?), (&body(4.0), &Wind(1.0)));
    assert!(!world.has::<Handle>(clone));

    world.insert(original, Ring(0))?;
    assert_names(world.clone_entity(original), &["`Ring`", "Clone"]);
    assert_eq!(world.len(), 2);
    Ok(())
}

#[test]
fn only_the_concrete_type_can_be_taken() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(body(4.0));
    assert_names(world.take::<Node>(e), &["`Node`", "`Body`"]);
    assert_eq!(world.take::<Body>(e)?, body(4.0));
    assert_eq!(pools_of(&world, e), [false; 4]);
    Ok(())
}

mod supertraits {
    use graftwork::prelude::*;

    #[hybrid_component]
    trait Named: std::fmt::Debug + Send {
        fn name(&self) -> &'static str;
    }

    #[hybrid_component]
    trait Greeter: Named {}

    #[hybrid_component]
    #[derive(Debug)]
    struct Person;

    #[hybrid_component]
    impl Named for Person {
        fn name(&self) -> &'static str {
            "someone"
        }
    }

    #[hybrid_component]
    impl Greeter for Person {}

    macro_rules! person {
        ($Type:ident { $($method:item)? } $($Also:ident)?) => {
            #[hybrid_component]
            #[derive(Debug)]
            struct $Type(#[base] Person);

            #[hybrid_component]
            impl Named for $Type { $($method)? }

            $(#[hybrid_component] impl $Also for $Type {})?
        };
    }

    person!(Guest {});
    person!(Host { fn name(&self) -> &'static str { "the host" } } Greeter);
    person!(Baker { fn name(&self) -> &'static str { "the baker" } });

    #[test]
    fn an_override_that_a_subtrait_would_miss_is_an_error_with_the_fix() {
        let mut world = World::new();
        let people = [world.spawn(Guest(Person)), world.spawn(Host(Person))];
        assert_eq!(people.map(|it| world.get::<dyn Greeter>(it).unwrap().name()), ["someone", "the host"]);
        world.take_errors().unwrap();

        world.spawn(Baker(Person));
        let error = world.take_errors().unwrap_err().to_string();
        assert!(error.contains("`Baker` overrides `Named`") && error.contains("`impl Greeter`"), "{error}");
    }
}
