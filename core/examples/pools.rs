//! One instance, seen through its own pool, its base's and a trait's.
#![allow(dead_code)]

use graftwork::prelude::*;

#[derive(Component)] // plain data
struct Wind(Vec3);

#[hybrid_component] // a pool of every implementor, at most one on an entity
trait Placed {
    fn height(&self) -> f32;
}

#[hybrid_component] // may be a base, have a base, and implement pool traits
struct Node {
    position: Vec3,
}

#[hybrid_component] // leaving this line out is a compile error that says so
impl Placed for Node {
    fn height(&self) -> f32 {
        self.position.y
    }
}

#[hybrid_component] // inherits Node and Placed; its own `impl Placed` would override
struct Body {
    #[base]
    node: Node,
    mass: f32,
}

#[derive(Aspect)] // a query with named fields
struct Blown<'w> {
    node: &'w mut Node,
    wind: &'w Wind,
}

fn main() -> graftwork::Result<()> {
    let mut world = World::new();
    let e = world.spawn((Wind(Vec3::Y),));
    let body = Body { node: Node { position: Vec3::ZERO }, mass: 2.0 };
    world.pool::<dyn Placed>().add(e, body)?; // the same as world.insert(e, body)

    world.get_mut::<Node>(e)?.position.y = 3.0; // one instance, seen through three pools
    assert_eq!(world.get::<dyn Placed>(e)?.height(), 3.0);
    assert_eq!(world.get::<Body>(e)?.position.y, 3.0); // Deref to the base

    for blown in world.query::<Blown>() {
        blown.node.position += blown.wind.0;
    }
    world.query::<(Entity, &dyn Placed)>().for_each(|(e, p)| println!("{e} {}", p.height()));
    assert!(world.query_filtered::<&Node, Without<Body>>().is_empty());

    world.remove::<dyn Placed>(e)?; // leaves every pool
    assert!(!world.has::<Body>(e) && !world.has::<Node>(e));
    world.despawn(e)
}
