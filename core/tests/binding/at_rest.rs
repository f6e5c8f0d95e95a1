//! What objects cost while nothing happens to them.

use crate::widgets::*;

#[test]
fn ten_thousand_objects_at_rest_cause_no_apply_and_no_allocation() {
    let (mut app, log) = app();
    let window = |index| (Window::default(), Size(1.0), Pos(index), Color(0), Title("title".into()));
    app.world_mut().spawn_batch((0..10_000).map(window));
    assert_eq!(tick(&mut app).len(), 50_000);
    let mut idle = || {
        // Borrowed mutably, but left equal.
        app.world_mut().query::<&mut Title>().for_each(|_| ());
        app.tick().unwrap();
    };
    idle();
    let allocations = allocation_counter::measure(|| (0..5).for_each(|_| idle()));
    assert_eq!((allocations.count_total, log.take().len()), (0, 0));
}
