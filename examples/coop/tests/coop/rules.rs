use coop::enemies::{Bomb, Enemy, Sentry, Slime};
use coop::health::{Damage, Health};
use coop::heroes::Hero;
use coop::pickups::RepairKit;
use graftwork::net::{Lab, Link};
use graftwork::prelude::*;

use crate::{SECOND, all, lab, position};

/// The first level, with one hero who stands still.
fn yard() -> (Lab, Entity) {
    let mut lab = lab(Link::default());
    lab.join("ada").unwrap();
    let hero = all::<Hero>(lab.server())[0];
    (lab, hero)
}

fn hurt(lab: &mut Lab, victim: Entity, points: u8) {
    lab.server_mut().world_mut().send(None, To::Entity(victim), Damage(points));
    lab.run(3).unwrap();
}

fn put(lab: &mut Lab, hero: Entity, at: Vec3) {
    lab.server_mut().world_mut().get_mut::<Transform>(hero).unwrap().position = at;
    lab.run(2).unwrap();
}

fn health(lab: &Lab, creature: Entity) -> u8 {
    lab.server().world().get::<Health>(creature).unwrap().points()
}

#[test]
fn a_slime_splits_into_two_that_simply_die() {
    let (mut lab, _) = yard();
    let (slime, before) = (all::<Slime>(lab.server())[0], all::<Enemy>(lab.server()));
    hurt(&mut lab, slime, 2);
    assert_eq!(all::<Enemy>(lab.server()).len(), 3);
    hurt(&mut lab, slime, 1);
    let halves: Vec<_> = all::<Enemy>(lab.server()).into_iter().filter(|it| !before.contains(it)).collect();
    assert_eq!((all::<Slime>(lab.server()).len(), halves.len()), (0, 2));
    halves.into_iter().for_each(|half| hurt(&mut lab, half, 1));
    assert_eq!(all::<Enemy>(lab.server()).len(), 2);
}

#[test]
fn a_bomb_hurts_what_is_near_it() {
    let (mut lab, hero) = yard();
    let (bomb, slime) = (all::<Bomb>(lab.server())[0], all::<Slime>(lab.server())[0]);
    let beside = position(lab.server(), bomb) + Vec3::Z * 3.0;
    put(&mut lab, hero, beside);
    hurt(&mut lab, bomb, 2);
    assert_eq!((all::<Bomb>(lab.server()).len(), health(&lab, hero), health(&lab, slime)), (0, 4, 3));
}

#[test]
fn a_sentry_shoots_on_sight_and_leaves_a_kit_that_repairs() {
    let (mut lab, hero) = yard();
    let sentry = all::<Sentry>(lab.server())[0];
    let post = position(lab.server(), sentry);
    put(&mut lab, hero, post + Vec3::Z * 11.5);
    lab.run(2 * SECOND).unwrap();
    assert_eq!(health(&lab, hero), 6, "the wall is between them");
    put(&mut lab, hero, post + Vec3::Z * 5.0);
    lab.run(SECOND).unwrap();
    assert_eq!(health(&lab, hero), 5);

    hurt(&mut lab, sentry, 6);
    assert_eq!(all::<RepairKit>(lab.server()).len(), 1);
    put(&mut lab, hero, post);
    assert_eq!((health(&lab, hero), all::<RepairKit>(lab.server())), (6, vec![]));
}

#[test]
fn a_patrol_goes_8_metres_and_back_and_bites_a_hero_in_its_way() {
    let (mut lab, hero) = yard();
    let slime = all::<Slime>(lab.server())[0];
    let places: Vec<_> =
        (0..9 * SECOND).map(|_| lab.run(1).map(|()| position(lab.server(), slime).x).unwrap()).collect();
    let ends = [f32::min, f32::max].map(|pick| places.iter().copied().reduce(pick).unwrap().round());
    assert_eq!(ends, [-4.0, 4.0]);

    let in_its_way = position(lab.server(), slime) + Vec3::X;
    put(&mut lab, hero, in_its_way);
    lab.run(2).unwrap();
    assert_eq!(health(&lab, hero), 5);
}

#[test]
fn a_hero_who_dies_is_rebuilt_at_the_start() {
    let (mut lab, hero) = yard();
    put(&mut lab, hero, Vec3::new(-9.0, 0.8, 1.0));
    hurt(&mut lab, hero, 200);
    assert!(health(&lab, hero) == 6 && position(lab.server(), hero).distance(Vec3::new(0.0, 0.8, 9.0)) < 0.05);
}
