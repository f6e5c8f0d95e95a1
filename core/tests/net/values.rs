use graftwork::net::{Link, Owner};
use graftwork::prelude::*;
use proptest::prelude::*;

use crate::walkers::*;

#[derive(Replicate, Clone, Debug, PartialEq)]
enum Mood {
    Calm,
    Counting(u64, i8),
    Saying { text: String, loud: bool },
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Everything {
    moods: Vec<Option<Mood>>,
    letters: [char; 2],
    exact: f64,
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Purse {
    #[replicate(step = 0.25)]
    size: Vec2,
    #[replicate(owner_only)]
    coins: u32,
    #[replicate(skip)]
    lint: u8,
}

fn mood() -> impl Strategy<Value = Mood> {
    prop_oneof![
        Just(Mood::Calm),
        (any::<u64>(), any::<i8>()).prop_map(|(big, small)| Mood::Counting(big, small)),
        (".{0,12}", any::<bool>()).prop_map(|(text, loud)| Mood::Saying { text, loud }),
    ]
}

#[test]
fn fields_are_rounded_kept_for_the_owner_or_left_alone_as_marked() {
    let (mut lab, owner) = lab(&game(), Link::default());
    let other = lab.join("other").unwrap();
    let owned_by =
        |lab: &graftwork::net::Lab, name| *lab.server().world().get::<Owner>(player(lab.server(), name)).unwrap();
    let first = owned_by(&lab, "first");
    let purse = lab.server_mut().world_mut().spawn((Purse { size: Vec2::new(0.3, -1.4), coins: 12, lint: 1 }, first));
    settle(&mut lab);
    let size = Vec2::new(0.25, -1.5);
    assert_eq!(all::<Purse>(lab.client(owner)), [Purse { size, coins: 12, lint: 0 }]);
    assert_eq!(all::<Purse>(lab.client(other)), [Purse { size, coins: 0, lint: 0 }]);

    lab.client_mut(other).world_mut().query::<&mut Purse>().for_each(|purse| purse.lint = 5);
    let second = owned_by(&lab, "other");
    lab.server_mut().world_mut().insert(purse, second).unwrap();
    settle(&mut lab);
    assert_eq!(all::<Purse>(lab.client(owner)), [Purse { size, coins: 0, lint: 0 }]);
    assert_eq!(all::<Purse>(lab.client(other)), [Purse { size, coins: 12, lint: 5 }]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn any_value_arrives_equal(
        values in prop::collection::vec((prop::collection::vec(prop::option::of(mood()), 0..6), any::<[char; 2]>(), any::<f64>()), 1..4),
    ) {
        let (mut lab, client) = lab(&game(), Link::default());
        let entity = lab.server_mut().world_mut().spawn(());
        for (moods, letters, exact) in values {
            let value = Everything { moods, letters, exact };
            lab.server_mut().world_mut().insert(entity, value.clone()).unwrap();
            lab.run(12).unwrap();
            prop_assert_eq!(all::<Everything>(lab.client(client)), [value]);
        }
    }

    #[test]
    fn any_transform_arrives_within_its_steps(place in [-1000.0..1000.0_f32, -1.0..1.0, 0.1..9.0], turn in [-7.0..7.0_f32, -7.0..7.0, -7.0..7.0]) {
        let (mut lab, client) = lab(&game(), Link::default());
        let sent = Transform { position: place.into(), rotation: Quat::from_scaled_axis(turn.into()), scale: Vec3::splat(place[2]) };
        let crate_ = named(lab.server(), "crate").unwrap();
        lab.server_mut().world_mut().insert(crate_, sent).unwrap();
        lab.run(12).unwrap();
        let got = lab.client(client).world().get::<Transform>(named(lab.client(client), "crate").unwrap()).unwrap();
        prop_assert!(got.position.abs_diff_eq(sent.position, 0.0006) && got.scale.abs_diff_eq(sent.scale, 0.0006));
        prop_assert!(Vec3::AXES.iter().all(|&axis| (got.rotation * axis).distance(sent.rotation * axis) < 0.001));
    }
}
