//! A vehicle. Getting in moves the player's ownership and controls to it, and makes the soldier its child.

use graftwork::net::{Left, Owner};
use graftwork::physics::{CharacterController, Collider, RigidBody, Velocity};
use graftwork::prelude::*;

use crate::controls::Controls;
use crate::lives::{Health, Hurt};

const REACH: f32 = 3.5;
const SEAT: Vec3 = Vec3::new(0.0, 0.7, 0.2);
const DOOR: Vec3 = Vec3::new(0.0, 1.8, 0.0);

#[derive(Component, Authoring, Replicate, Clone, Debug)]
pub struct Buggy {
    top_speed: f32,
    #[authoring(skip)]
    pub driver: Option<Entity>,
}

/// What a soldier stands with, kept while he sits.
#[derive(Component, Clone)]
struct Legs(RigidBody, Collider, CharacterController);

/// It turns towards the keys, and goes the way that it points.
#[system(stage = Predict)]
fn drive(time: Res<Time>, mut buggies: Query<(&Controls, &Buggy, &Transform, &mut Velocity)>) {
    for (controls, buggy, at, velocity) in buggies.iter_mut() {
        let (heading, forward) = (controls.heading(), at.rotation * Vec3::NEG_Z);
        let turn = forward.cross(heading).y.atan2(forward.dot(heading));
        velocity.angular.y = if heading == Vec3::ZERO { 0.0 } else { (6.0 * turn).clamp(-3.0, 3.0) };
        let wanted = forward * heading.length() * buggy.top_speed;
        velocity.linear = velocity.linear.move_towards(wanted.with_y(velocity.linear.y), 25.0 * time.dt());
    }
}

#[system(side = Server)]
fn board(
    soldiers: Query<(Entity, &Controls, &Health, &Transform)>,
    buggies: Query<(Entity, &Buggy, &Transform, Option<&Controls>)>,
    mut commands: Commands,
) {
    for (entity, buggy, at, controls) in buggies.iter() {
        let is_asking = |(_, controls, health, there): &(_, &Controls, &Health, &Transform)| {
            controls.board && health.is_alive() && there.position.distance(at.position) < REACH
        };
        match (buggy.driver, soldiers.iter().find(is_asking)) {
            (Some(driver), _) if controls.is_some_and(|it| it.board) => {
                commands.run(move |world| get_out(world, driver))
            }
            (None, Some((soldier, ..))) => commands.run(move |world| get_in(world, soldier, entity)),
            _ => {}
        }
    }
}

fn get_in(world: &mut World, soldier: Entity, buggy: Entity) -> graftwork::Result<()> {
    let controller = world.take(soldier)?;
    let legs = Legs(world.take(soldier)?, world.take(soldier)?, controller);
    world.remove::<Controls>(soldier)?;
    world.set_parent(soldier, buggy)?;
    world.insert(soldier, (legs, Transform::from_position(SEAT)))?;
    world.get_mut::<Buggy>(buggy)?.driver = Some(soldier);
    world.insert(buggy, (*world.get::<Owner>(soldier)?, Controls::default()))
}

/// Does nothing for one who is on foot.
pub fn get_out(world: &mut World, soldier: Entity) -> graftwork::Result<()> {
    let Some(buggy) = world.parent(soldier) else { return Ok(()) };
    world.get_mut::<Buggy>(buggy)?.driver = None;
    world.remove::<Owner>(buggy)?;
    world.remove::<Controls>(buggy)?;
    let (Legs(body, collider, controller), door) =
        (world.take(soldier)?, world.get::<Transform>(buggy)?.position + DOOR);
    world.clear_parent(soldier)?;
    world.insert(
        soldier,
        (Transform::from_position(door), Velocity::ZERO, body, collider, controller, Controls::default()),
    )
}

#[listener(side = Server)]
impl Buggy {
    /// Its armour takes half.
    #[on]
    fn pass_on(&self, hurt: &Hurt, cx: &mut Context) {
        if let Some(driver) = self.driver {
            cx.send(To::Entity(driver), Hurt { amount: hurt.amount / 2, ..*hurt });
        }
    }

    #[on]
    fn let_go(&self, left: &Left, cx: &mut Context) {
        if let Some(driver) = self.driver.filter(|&driver| driver == left.player) {
            cx.commands().run(move |world| get_out(world, driver));
        }
    }
}
