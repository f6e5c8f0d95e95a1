//! A ball that rolls through a trigger.

use graftwork::physics::{Collider, Physics, RigidBody, Sensor, Trigger, TriggerState, Velocity};
use graftwork::prelude::*;

#[derive(Component)]
struct Visits(u32);

#[listener]
impl Visits {
    #[on] // both entities get it; systems read the TriggerEvents component instead
    fn trigger(&mut self, trigger: &Trigger) {
        if trigger.state == TriggerState::Enter {
            println!("{} came in", trigger.other);
            self.0 += 1;
        }
    }
}

fn main() -> graftwork::Result<()> {
    let mut app = App::new();
    app.add_module(Physics::with_gravity(Vec3::ZERO));
    let world = app.world_mut();
    let gate = world.spawn((Transform::from_xyz(2.0, 0.0, 0.0), Collider::cuboid(Vec3::splat(0.5)), Sensor, Visits(0)));
    world.spawn((Transform::default(), RigidBody::dynamic(), Collider::ball(0.25), Velocity::linear(Vec3::X * 3.0)));
    for _ in 0..120 {
        app.tick()?;
    } // 60 ticks a second; cuboid takes half extents
    assert_eq!(app.world().get::<Visits>(gate)?.0, 1);
    Ok(())
}
