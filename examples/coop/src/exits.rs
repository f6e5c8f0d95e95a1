//! When no enemy is left and every hero stands on the exit, the next level begins.

use graftwork::physics::TriggerEvents;
use graftwork::prelude::*;

use crate::enemies::Enemy;
use crate::heroes::Hero;

/// A sensor.
#[derive(Component, Authoring, Clone, Debug)]
pub struct Exit {
    /// The next level's name; the last has none.
    to: Option<String>,
}

/// On the last level's exit, once everyone has reached it.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Won;

#[system(side = Server)]
fn leave(
    exit: Single<(Entity, &Exit, &TriggerEvents), Without<Won>>,
    heroes: Query<Entity, With<Hero>>,
    enemies: Query<&Enemy>,
    mut commands: Commands,
) {
    let (entity, exit, triggers) = *exit;
    let are_all_here = !heroes.is_empty() && heroes.iter().all(|hero| triggers.inside().any(|here| here == hero));
    if are_all_here && enemies.is_empty() {
        match &exit.to {
            Some(level) => commands.change_scene(level),
            None => commands.insert(entity, Won),
        }
    }
}
