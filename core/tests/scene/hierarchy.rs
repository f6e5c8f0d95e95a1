use std::f32::consts::FRAC_PI_2;

use graftwork::ErrorKind;
use graftwork::prelude::*;
use graftwork::spatial::{Children, Parent, Placement};

use crate::{assert_near, spawn};

const NESTED: &str = r#"entities: [
    (name: "parent", components: { "Transform": (position: (10, 0, 5), rotation: (0, 90, 0), scale: (2, 2, 2)) }, children: [
        (name: "group", children: [
            (name: "child", components: { "Transform": (position: (0, 0, 10), rotation: (0, 90, 0)) }),
        ]),
    ]),
    (name: "other"),
]"#;

fn family(world: &mut World) -> [Entity; 3] {
    let [parent, child, grandchild] = [(); 3].map(|()| world.spawn(Transform::from_xyz(1.0, 0.0, 0.0)));
    world.set_parent(child, parent).unwrap();
    world.set_parent(grandchild, child).unwrap();
    [parent, child, grandchild]
}

#[test]
fn a_world_transform_is_right_before_any_tick_with_rotations_in_degrees() {
    let (world, level) = spawn(NESTED);
    let child = world.world_transform(level.entity("child").unwrap()).unwrap();
    assert_near(child.position, [30.0, 0.0, 5.0]);
    assert_near(child.rotation * Vec3::Z, [0.0, 0.0, -1.0]);
    assert_near(child.scale, [2.0; 3]);
}

#[test]
fn a_system_sees_world_transforms_in_its_first_tick() {
    struct Seen(Vec<Vec3>);
    let mut app = App::new();
    let [_, _, grandchild] = family(app.world_mut());
    app.world_mut().insert_resource(Seen(Vec::new()));
    app.add_system(move |placed: Query<Placement>, mut seen: ResMut<Seen>| {
        seen.0.push(placed.world_transform(grandchild).unwrap().position);
    });
    app.tick().unwrap();
    assert_eq!(app.world().resource::<Seen>().unwrap().0, [Vec3::X * 3.0]);
}

#[test]
fn degrees_turn_about_z_then_x_then_y() {
    let (world, level) = spawn(r#"entities: [(name: "a", components: { "Transform": (rotation: (10, 20, 30)) })]"#);
    let [x, y, z] = [10f32, 20.0, 30.0].map(f32::to_radians);
    let expected = Quat::from_rotation_y(y) * Quat::from_rotation_x(x) * Quat::from_rotation_z(z);
    assert!(world.get::<Transform>(level.entity("a").unwrap()).unwrap().rotation.abs_diff_eq(expected, 1e-6));
}

#[test]
fn an_uneven_scale_stretches_the_axis_that_a_turned_child_lays_along_it() {
    let parent = Transform::IDENTITY.with_scale(Vec3::new(5.0, 1.0, 1.0));
    let child = Transform::from_xyz(1.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    assert_near((parent * child).position, [5.0, 1.0, 0.0]);
    assert_near((parent * child).scale, [1.0, 1.0, 5.0]);
    assert_near((parent * child).relative_to(&parent).scale, [1.0; 3]);
}

#[test]
fn setting_a_world_transform_undoes_every_parent() {
    let mut world = World::new();
    let [parent, child, grandchild] = family(&mut world);
    world.get_mut::<Transform>(parent).unwrap().scale = Vec3::new(1.0, 2.0, 3.0);
    world.get_mut::<Transform>(child).unwrap().rotation = Quat::from_rotation_y(0.7);
    let wanted = Transform::from_xyz(4.0, 5.0, 6.0).looking_at(Vec3::new(9.0, 5.0, 6.0), Vec3::Y);
    world.set_world_transform(grandchild, wanted).unwrap();
    let found = world.world_transform(grandchild).unwrap();
    assert_near(found.position, [4.0, 5.0, 6.0]);
    assert_near(found.rotation * Vec3::NEG_Z, [1.0, 0.0, 0.0]);
    assert_near(found.scale, [1.0; 3]);
}

#[test]
fn despawning_a_parent_takes_its_descendants_and_no_one_else() {
    let (mut world, level) = spawn(NESTED);
    world.despawn(level.entity("parent").unwrap()).unwrap();
    assert_eq!(world.entities().collect::<Vec<_>>(), [level.entity("other").unwrap()]);
}

#[test]
fn a_chain_of_100_000_is_despawned_without_recursion() {
    let mut world = World::new();
    let chain: Vec<_> = (0..100_000).map(|_| world.spawn(())).collect();
    chain.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
    world.despawn(chain[0]).unwrap();
    assert_eq!(world.len(), 0);
}

fn brood(count: usize) -> (World, Entity, Vec<Entity>) {
    let mut world = World::new();
    let (parent, children): (_, Vec<_>) = (world.spawn(()), (0..count).map(|_| world.spawn(())).collect());
    children.iter().for_each(|&child| world.set_parent(child, parent).unwrap());
    (world, parent, children)
}

#[test]
fn a_brood_of_100_000_leaves_one_by_one_from_either_end() {
    let (mut world, parent, children) = brood(100_000);
    children[..90_000].iter().chain(children[90_002..].iter().rev()).for_each(|&child| world.despawn(child).unwrap());
    assert_eq!(world.children(parent), &children[90_000..90_002]);
}

#[test]
fn children_keep_their_order_whichever_leaves() {
    let ((mut world, parent, mut children), random) = (brood(400), Random::new(1));
    while children.len() > 20 {
        world.despawn(children.remove(random.below(children.len()))).unwrap();
        if random.below(3) == 0 {
            children.push(world.spawn(()));
            world.set_parent(children[children.len() - 1], parent).unwrap();
        }
        assert_eq!(world.children(parent), children);
    }
    world.despawn(parent).unwrap();
    assert!(world.is_empty());
}

#[test]
fn a_child_that_leaves_in_any_way_is_forgotten_by_its_parent() {
    let mut world = World::new();
    let (parent, other) = (world.spawn(()), world.spawn(()));
    let [moved, freed, stripped, gone, kept] = [(); 5].map(|()| world.spawn(()));
    [moved, freed, stripped, gone, kept, kept].into_iter().for_each(|child| world.set_parent(child, parent).unwrap());
    world.set_parent(moved, other).unwrap();
    world.clear_parent(freed).unwrap();
    world.remove::<Parent>(stripped).unwrap();
    world.despawn(gone).unwrap();
    assert_eq!((world.children(parent), world.children(other)), (&[kept][..], &[moved][..]));
    world.despawn(parent).unwrap();
    assert_eq!(world.len(), 4);
}

#[test]
fn removing_the_list_of_children_frees_them() {
    let mut world = World::new();
    let [parent, child, _] = family(&mut world);
    world.remove::<Children>(parent).unwrap();
    assert_eq!((world.parent(child), world.len()), (None, 3));
}

#[test]
fn a_clone_is_a_sibling_without_children() {
    let mut world = World::new();
    let [parent, child, grandchild] = family(&mut world);
    let clone = world.clone_entity(child).unwrap();
    assert_eq!((world.children(parent), world.children(clone)), (&[child, clone][..], &[][..]));
    world.despawn(clone).unwrap();
    assert!(world.contains(grandchild));
}

#[test]
fn a_cycle_or_a_dead_parent_is_refused_and_changes_nothing() {
    let mut world = World::new();
    let [parent, _, grandchild] = family(&mut world);
    assert_eq!(world.set_parent(parent, grandchild).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(world.set_parent(grandchild, grandchild).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(world.set_parent(parent, Entity::PLACEHOLDER).unwrap_err().kind(), ErrorKind::NoEntity);
    assert_eq!(world.parent(parent), None);
}

#[test]
fn a_checkpoint_brings_a_despawned_family_back() {
    let mut world = World::new();
    let [parent, child, grandchild] = family(&mut world);
    let checkpoint = world.checkpoint().unwrap();
    world.despawn(parent).unwrap();
    world.restore(&checkpoint).unwrap();
    assert_eq!((world.children(child), world.parent(child)), (&[grandchild][..], Some(parent)));
}
