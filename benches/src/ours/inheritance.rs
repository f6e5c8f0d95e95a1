//! Components seen through a base or a trait.

use graftwork::prelude::*;
use harness::task::{self, Size, Vector, checksum, count};
use harness::{Meter, mail};

use super::new_world;

#[hybrid_component]
#[derive(Clone)]
pub struct Node {
    pub position: Vector,
}

#[hybrid_component]
#[derive(Clone)]
pub struct Body {
    #[base]
    pub node: Node,
    pub mass: f32,
}

#[hybrid_component]
struct Mover {
    #[base]
    node: Node,
    velocity: Vector,
}

pub fn iterate_base(meter: &mut Meter) -> u64 {
    let mut world = new_world();
    let mover = |index| Mover { node: Node { position: task::position(index) }, velocity: task::velocity(index) };
    (0..count()).for_each(|index| _ = world.spawn(mover(index)));
    meter.repeat(|| world.query::<&mut Node>().for_each(|node| task::advance(&mut node.position, &task::NUDGE)));
    checksum(world.view::<&Mover>().iter().map(|mover| (mover.position, mover.velocity)))
}

#[hybrid_component]
pub trait Shape {
    fn area(&self) -> u32;
    fn grow(&mut self, amount: i32);
}

macro_rules! shapes {
    ($($kind:literal $name:ident),*) => {
        $(
            #[hybrid_component]
            #[derive(Clone)]
            struct $name(Size);

            #[hybrid_component]
            impl Shape for $name {
                fn area(&self) -> u32 {
                    task::area::<$kind>(&self.0)
                }

                fn grow(&mut self, amount: i32) {
                    mail::grow::<$kind>(&mut self.0, amount);
                }
            }
        )*

        pub fn give_shape(world: &mut World, entity: Entity, index: usize) {
            match task::kind(index) {
                $($kind => world.insert(entity, $name(task::size(index))).unwrap(),)*
                _ => unreachable!("there are four kinds"),
            }
        }
    };
}
shapes!(0 Square, 1 Rectangle, 2 Triangle, 3 Trapezium);

fn populate() -> (World, Vec<Entity>) {
    let mut world = new_world();
    let entities: Vec<_> = (0..count()).map(|_| world.spawn(())).collect();
    entities.iter().enumerate().for_each(|(index, &entity)| give_shape(&mut world, entity, index));
    (world, entities)
}

pub fn iterate_trait(meter: &mut Meter) -> u64 {
    let ((mut world, _), mut sum) = (populate(), 0);
    meter.repeat(|| sum += world.query::<&dyn Shape>().iter().map(|shape| u64::from(shape.area())).sum::<u64>());
    sum
}

pub fn get_trait(meter: &mut Meter) -> u64 {
    let (mut world, entities) = populate();
    let (order, mut sum) = (task::shuffled(&entities), 0);
    meter.repeat(|| {
        let query = world.query::<&dyn Shape>();
        sum += order.iter().map(|&entity| u64::from(query.get(entity).unwrap().area())).sum::<u64>();
    });
    sum
}
