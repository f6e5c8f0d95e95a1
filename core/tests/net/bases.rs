use graftwork::net::Link;
use graftwork::prelude::*;

use crate::walkers::*;

#[hybrid_component]
#[derive(Authoring, Replicate, Clone, Debug, PartialEq)]
struct Enemy {
    rage: u8,
    prey: Option<Entity>,
}

#[hybrid_component]
#[derive(Replicate, Clone, Debug, PartialEq)]
struct Ghost {
    #[base]
    enemy: Enemy,
    chill: u8,
}

#[hybrid_component]
#[derive(Replicate, Clone, Debug, PartialEq)]
struct Troll {
    #[base]
    enemy: Enemy,
}

/// Only its base is replicated.
#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
struct Statue {
    #[base]
    enemy: Enemy,
    weight: u8,
}

fn enemy(rage: u8) -> Enemy {
    Enemy { rage, prey: None }
}

#[test]
fn a_derived_component_arrives_as_itself_with_the_references_in_its_base_mapped() {
    let (mut lab, client) = lab(&game(), bad_link());
    let prey = Some(player(lab.server(), "first"));
    lab.server_mut().world_mut().spawn(Ghost { enemy: Enemy { rage: 3, prey }, chill: 7 });
    settle(&mut lab);
    let enemy = Enemy { rage: 3, prey: Some(mine(lab.client(client))) };
    assert_ne!(enemy.prey, prey);
    assert_eq!(all::<Ghost>(lab.client(client)), [Ghost { enemy, chill: 7 }]);
}

#[test]
fn a_component_swapped_for_a_sibling_or_its_base_arrives_as_that() {
    let (mut lab, client) = lab(&game(), Link::default());
    let entity = lab.server_mut().world_mut().spawn(Ghost { enemy: enemy(1), chill: 7 });
    let kinds = |app: &App| (all::<Ghost>(app).len(), all::<Troll>(app).len(), all::<Enemy>(app));
    settle(&mut lab);
    lab.server_mut().world_mut().replace(entity, Troll { enemy: enemy(2) }).unwrap();
    settle(&mut lab);
    assert_eq!(kinds(lab.client(client)), (0, 1, vec![enemy(2)]));
    lab.server_mut().world_mut().replace(entity, enemy(3)).unwrap();
    settle(&mut lab);
    assert_eq!(kinds(lab.client(client)), (0, 0, vec![enemy(3)]));
}

#[test]
fn a_replicated_base_is_kept_up_to_date_inside_a_type_that_is_not() {
    let level = LEVEL.replace(r#""Paint": "gold""#, r#""Statue": (rage: 1, weight: 50)"#);
    let (mut lab, client) = lab(&game_with(&level, |_| {}), Link::default());
    let statue = named(lab.server(), "coin").unwrap();
    *lab.server_mut().world_mut().get_mut::<Statue>(statue).unwrap() = Statue { enemy: enemy(2), weight: 60 };
    settle(&mut lab);
    assert_eq!(all::<Statue>(lab.client(client)), [Statue { enemy: enemy(2), weight: 50 }]);
}
