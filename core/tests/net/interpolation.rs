use graftwork::net::Link;
use graftwork::prelude::*;

use crate::walkers::*;

#[derive(Component, Replicate, Clone)]
struct Dial {
    #[replicate(interpolate)]
    smooth: f32,
    stepping: f32,
}

#[test]
fn a_moving_player_never_steps_back_and_rarely_stalls_over_a_bad_link() {
    for seed in 0..3 {
        let (mut lab, walker) = lab(&game(), bad_link().seed(seed));
        let watcher = lab.join("watcher").unwrap();
        steer(&mut lab, walker, towards(1));
        // Until it is too far away to be predicted.
        lab.run(180).unwrap();
        let seen = player(lab.client(watcher), "first");
        let path: Vec<_> =
            (0..3600).map(|_| lab.run(1).map(|()| position(lab.client(watcher), seen).x).unwrap()).collect();
        let steps: Vec<_> = path.windows(2).map(|pair| (pair[1] - pair[0]) / (SPEED / 60.0)).collect();
        assert!(steps.iter().all(|step| (0.0..1.2).contains(step)), "seed {seed}");
        let stalls = steps.iter().filter(|&&step| step < 0.5).count();
        assert!(stalls < 36, "seed {seed}: {stalls}");
        let ticks_behind = (position(lab.server(), player(lab.server(), "first")).x - path[3599]) / (SPEED / 60.0);
        assert!(ticks_behind < 18.0, "seed {seed}: {ticks_behind}");
    }
}

#[test]
fn only_marked_fields_move_between_snapshots_and_all_come_to_rest_exactly() {
    let (mut lab, client) = lab(&game(), Link::default());
    let dial = lab.server_mut().world_mut().spawn(Dial { smooth: 0.0, stepping: 0.0 });
    settle(&mut lab);
    lab.server_mut().world_mut().insert(dial, Dial { smooth: 3.0, stepping: 3.0 }).unwrap();
    let mut seen = Vec::new();
    for _ in 0..20 {
        lab.run(1).unwrap();
        seen.extend(all::<Dial>(lab.client(client)).iter().map(|dial| (dial.smooth, dial.stepping)));
    }
    seen.dedup();
    let [(0.0, 0.0), between @ .., (3.0, 3.0)] = &seen[..] else { panic!("{seen:?}") };
    assert!(between.len() >= 2 && between.iter().all(|&(_, stepping)| stepping == 0.0), "{seen:?}");
    assert!(between.windows(2).all(|pair| (pair[1].0 - pair[0].0 - 1.0).abs() < 0.01), "{seen:?}");
}
