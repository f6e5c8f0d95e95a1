//! A short form of the netcode example's `soak`.

#[path = "../../examples/netcode/visits.rs"]
mod visits;

use graftwork::prelude::*;

use self::visits::Visits;
use crate::bad_link;

const YARD: &str = r#"entities: [
    (components: { "Round": (seconds: 4, break_seconds: 2) }),
    (components: { "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (90, 1, 90))) }),
    (prefab: "spot", components: { "Transform": (position: (6, 1, 0)) }),
    (prefab: "spot", components: { "Transform": (position: (-9, 1, 4)) }),
])"#;

#[test]
fn visitors_and_rounds_leave_nothing_behind_and_every_client_ends_equal_to_the_server() {
    let (prefabs, _) = capsules::ARENA.split_once("entities: [").unwrap();
    let game = capsules::game().unwrap().scene(Scene::from_ron(&format!("{prefabs}{YARD}")).unwrap());
    let mut visits = Visits::new(game, bad_link()).unwrap();
    let mut visit = || {
        let mut entities = [0; 2];
        let heap = allocation_counter::measure(|| {
            visits.visit(4, 2).unwrap();
            entities = visits.entities().unwrap();
        });
        (entities, heap.bytes_current)
    };
    let [(entities, _), _, (later_entities, growth)] = [(); 3].map(|()| visit());
    assert_eq!(later_entities, entities);
    // Buffers are still finding their size.
    assert!(growth < 40_000, "{growth} bytes");
    visits.finish().unwrap();
    assert_eq!(visits.disagreements, [""; 0]);
    assert!(visits.restarts >= 4, "{}", visits.restarts);
}
