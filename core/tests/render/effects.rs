use graftwork::prelude::*;
use graftwork::render::{Burst, Color, Particles, Sound, Sounds};

#[test]
fn sparks_fly_from_their_first_frame_and_are_gone_after_their_time() {
    let mut app = crate::app();
    (0..100).for_each(|_| app.tick().unwrap());
    app.world_mut().resource_mut::<Particles>().unwrap().burst(Burst::new(Vec3::X, Color::WHITE));
    let mut distances_after = |ticks| {
        (0..ticks).for_each(|_| app.tick().unwrap());
        app.draw(0.0).unwrap();
        let sparks = app.world().resource::<Particles>().unwrap().sparks();
        sparks.map(|(transform, _)| transform.position.distance(Vec3::X)).collect::<Vec<_>>()
    };
    assert_eq!(distances_after(0), [0.0; 28]);
    assert_eq!(distances_after(20).iter().filter(|distance| (0.8..3.0).contains(*distance)).count(), 28);
    assert_eq!((distances_after(21).len(), distances_after(2).len()), (28, 0));
}

#[test]
fn effects_that_no_window_takes_do_not_pile_up() {
    let (mut particles, mut sounds) = (Particles::default(), Sounds::default());
    for number in 0..1000 {
        let mut burst = Burst::new(Vec3::ZERO, Color::WHITE);
        burst.count = u32::MAX;
        particles.burst(burst);
        sounds.play(Sound::new(&format!("{number}.wav")).unwrap());
    }
    assert_eq!(particles.sparks().count(), 64 * 256);
    assert_eq!((sounds.waiting().len(), sounds.waiting()[63].path.as_str()), (64, "999.wav"));
}
