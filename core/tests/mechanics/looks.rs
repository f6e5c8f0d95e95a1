//! Meshes and materials follow the server, and a client may still dress things for itself.

use graftwork::net::{Game, Mine};
use graftwork::physics::Velocity;
use graftwork::prelude::*;
use graftwork::render::{Color, Material, Mesh};

use crate::support::*;

const RED: Color = Color::rgb(255, 0, 0);

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    blush: bool,
}

/// Clients do not know of it.
#[derive(Component, Clone)]
struct Stoic;

#[system(stage = Predict)]
fn blush(mut players: Query<(Entity, &Controls), Without<Stoic>>, mut commands: Commands) {
    players.for_each(|(player, controls)| {
        if controls.blush {
            commands.insert(player, Material::new(RED));
        }
    });
}

fn wardrobe() -> Game {
    let statue = r#"(name: "statue", components: { "Transform": (), "Mesh": Ball(radius: 1), "Material": () }),"#;
    game::<Controls>(module_path!(), yard("", statue), |_| ())
}

#[test]
fn a_look_that_is_changed_removed_and_put_back_reaches_early_and_late_clients() {
    let (mut lab, client, ann) = with_ann(&wardrobe(), lossy());
    let (mut clients, both) = (vec![client], [ann, named(lab.server(), "statue")]);
    let changes: [fn(&mut World, Entity); 4] = [
        |world, it| world.get_mut::<Material>(it).unwrap().color = RED,
        |world, it| world.remove::<Mesh>(it).unwrap(),
        |world, it| world.insert(it, Mesh::model("models/ship.glb").unwrap()).unwrap(),
        |world, it| world.insert(it, Material::default()).unwrap(),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        both.into_iter().for_each(|entity| change(server(&mut lab), entity));
        clients.push(join_at(&mut lab, &format!("late-{number}"), 4.0 + 8.0 * number as f32));
        for (&client, entity) in clients.iter().flat_map(|client| both.map(|entity| (client, entity))) {
            let world = lab.server().world();
            let truth = (world.get_optional::<Mesh>(entity).cloned(), world.get_optional::<Material>(entity).cloned());
            assert_eq!((seen(&lab, client, entity), seen(&lab, client, entity)), truth, "change {number}");
        }
    }
}

#[test]
fn a_client_s_own_look_lasts_through_rollbacks_and_causes_none() {
    let (mut lab, client, ann) = with_ann(&wardrobe(), link());
    let world = lab.client_mut(client).world_mut();
    let me = world.view_filtered::<Entity, With<Mine>>().iter().next().unwrap();
    world.remove::<Mesh>(me).unwrap();
    world.get_mut::<Material>(me).unwrap().glow = 1.0;
    let before = stats(&lab, client).rollbacks;
    lab.run(60).unwrap();
    assert_eq!(stats(&lab, client).rollbacks, before);
    server(&mut lab).insert(ann, Velocity::linear(Vec3::Y * 3.0)).unwrap();
    lab.run(90).unwrap();
    assert!(stats(&lab, client).rollbacks > before);
    assert_eq!((seen::<Mesh>(&lab, client, ann), seen::<Material>(&lab, client, ann).unwrap().glow), (None, 1.0));

    server(&mut lab).get_mut::<Material>(ann).unwrap().color = RED;
    lab.run(60).unwrap();
    assert_eq!((seen::<Mesh>(&lab, client, ann), seen(&lab, client, ann)), (None, Some(Material::new(RED))));
}

#[test]
fn a_look_that_predicted_code_sets_shows_at_once_and_is_taken_back_if_the_server_disagrees() {
    for (is_stoic, last) in [(false, Material::new(RED)), (true, Material::default())] {
        let (mut lab, client, ann) = with_ann(&wardrobe(), link());
        if is_stoic {
            server(&mut lab).insert(ann, Stoic).unwrap();
        }
        let before = stats(&lab, client).rollbacks;
        steer(&mut lab, client, Controls { blush: true });
        lab.run(2).unwrap();
        steer(&mut lab, client, Controls::default());
        assert_eq!(seen(&lab, client, ann), Some(Material::new(RED)));
        lab.run(60).unwrap();
        assert_eq!((seen(&lab, client, ann), stats(&lab, client).rollbacks > before), (Some(last), is_stoic));
    }
}
