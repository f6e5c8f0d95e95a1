use graftwork::prelude::*;

fn think() {}

#[test]
fn timing_counts_each_systems_runs_and_leaves_the_state_alone() {
    let [mut timed, mut plain] = [App::new(), App::new()];
    timed.time_systems(true);
    for app in [&mut timed, &mut plain] {
        app.add_system(think);
        let checkpoint = app.checkpoint().unwrap();
        (0..2).for_each(|_| app.tick().unwrap());
        app.restore(&checkpoint).unwrap();
        app.tick().unwrap();
    }
    let runs: Vec<_> = timed.take_timings().iter().map(|it| (it.stage, it.name, it.runs)).collect();
    let own_work = [(Stage::Behaviours, "behaviours", 3), (Stage::End, "modules", 3), (Stage::Deliver, "messages", 3)];
    assert_eq!(runs, [&own_work[..], &[(Stage::Update, "render::timings::think", 3)]].concat());
    assert_eq!((timed.take_timings(), plain.take_timings()), (vec![], vec![]));
    assert_eq!(timed.world().state_hash(), plain.world().state_hash());
}
