use graftwork::animation::{Animate, Jump, MoveBy, TurnBy};
use graftwork::behaviour::{If, Parallel, Race, Repeat, SendMessage, Sequence, Wait};
use graftwork::ecs::Checkpoint;
use graftwork::prelude::*;

use crate::clips::{animated, play};

#[derive(Message, Clone)]
struct Ping;

/// Queues its own successor.
#[derive(Clone)]
struct Again(u32);

#[behaviour]
impl Again {
    fn update(&mut self, transform: &mut Transform) -> Status {
        (transform.position.z, self.0) = (transform.position.z + 1.0, self.0 - 1);
        Status::done_if(self.0 == 0)
    }

    fn finish(&mut self, cx: &mut Context) {
        cx.commands().do_later(cx.entity(), Wait::seconds(0.05));
        cx.commands().do_later(cx.entity(), Again(3));
    }
}

#[test]
fn a_steady_tick_and_its_checkpoint_allocate_nothing_while_behaviours_come_and_go() {
    let mut stage = animated(Side::Both);
    play(&mut stage, "idle");
    let leap = Parallel::new().with(Jump::new(1.0, 0.1)).with(Repeat::times(2, MoveBy::new(Vec3::X, 0.05)));
    let spin = Race::new().with(TurnBy::new(Vec3::Y, 90.0, 1.0)).with(Animate::new("wave"));
    let signal = If::new(|_: &Context| true, SendMessage::new(To::All, Ping));
    stage.later(Repeat::forever(Sequence::new().then(leap).then(spin).then(signal)));
    let runners: Vec<_> = (0..100).map(|_| stage.world().spawn(Transform::IDENTITY)).collect();
    (1..).zip(&runners).for_each(|(ticks, &runner)| stage.world().do_later(runner, Again(ticks % 6 + 1)).unwrap());

    let mut checkpoint = Checkpoint::default();
    let mut run = |ticks| {
        for _ in 0..ticks {
            stage.app.tick().unwrap();
            stage.app.checkpoint_into(&mut checkpoint).unwrap();
        }
    };
    run(100);
    assert_eq!(allocation_counter::measure(|| run(120)).count_total, 0);
    assert_eq!(stage.world().get::<Transform>(runners[1]).unwrap().position.z, 111.0);
}
