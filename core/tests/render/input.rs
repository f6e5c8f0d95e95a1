use graftwork::prelude::*;
use graftwork::render::{self, Key, Keyboard, Mouse, MouseButton};

/// How often systems saw the space bar pressed, held and released.
#[derive(Default)]
struct Seen {
    ticks: [u32; 3],
    late: [u32; 3],
    frames: [u32; 3],
}

fn count(counts: &mut [u32; 3], keys: &Keyboard) {
    for (count, seen) in counts.iter_mut().zip([Keyboard::pressed, Keyboard::held, Keyboard::released]) {
        *count += u32::from(seen(keys, Key::Space));
    }
}

/// Its systems are added first, as they are when an app is handed to a window.
fn counting_app() -> App {
    let mut app = App::new();
    app.world_mut().insert_resource(Seen::default());
    app.add_system(
        System::new(|keys: Res<Keyboard>, mut seen: ResMut<Seen>| count(&mut seen.ticks, &keys)).stage(Stage::Input),
    );
    app.add_system(
        System::new(|keys: Res<Keyboard>, mut seen: ResMut<Seen>| count(&mut seen.late, &keys)).stage(Stage::Late),
    );
    app.add_system(
        System::new(|keys: Res<Keyboard>, mut seen: ResMut<Seen>| count(&mut seen.frames, &keys)).stage(Stage::Draw),
    );
    render::install(&mut app);
    render::install(&mut app);
    app
}

fn keyboard(app: &mut App) -> &mut Keyboard {
    app.world_mut().resource_mut().unwrap()
}

fn tap(app: &mut App) {
    keyboard(app).press(Key::Space);
    keyboard(app).release(Key::Space);
}

fn play<'a>(app: &'a mut App, ticks_per_frame: &[u32]) -> &'a Seen {
    for &ticks in ticks_per_frame {
        (0..ticks).for_each(|_| app.tick().unwrap());
        app.draw(0.5).unwrap();
    }
    app.world().resource().unwrap()
}

#[test]
fn a_tap_counts_once_whether_its_frame_has_no_tick_or_three() {
    for frames in [[0, 0, 1, 1], [1, 1, 1, 1], [3, 3, 0, 3]] {
        let mut app = counting_app();
        tap(&mut app);
        let seen = play(&mut app, &frames);
        assert_eq!([seen.ticks, seen.late, seen.frames], [[1; 3]; 3], "with frames of {frames:?} ticks");
    }
}

#[test]
fn a_tap_reaches_the_very_next_tick() {
    let mut app = counting_app();
    tap(&mut app);
    assert_eq!(play(&mut app, &[1]).ticks, [1; 3]);
}

#[test]
fn taps_between_two_ticks_each_count_up_to_four() {
    for (taps, counted) in [(2, 2), (4, 4), (50, 4)] {
        let mut app = counting_app();
        (0..taps).for_each(|_| tap(&mut app));
        assert_eq!(play(&mut app, &[60]).ticks, [counted; 3]);
    }
}

#[test]
fn a_held_key_is_pressed_once_despite_repeats_and_let_go_with_the_focus() {
    let mut app = counting_app();
    for _ in 0..5 {
        keyboard(&mut app).press(Key::Space);
        play(&mut app, &[2]);
    }
    keyboard(&mut app).release_all();
    assert_eq!(play(&mut app, &[2]).ticks, [1, 10, 1]);
}

#[test]
fn opposite_keys_cancel_and_twin_keys_do_not_add_up() {
    let mut keys = Keyboard::default();
    let axes = [Key::D, Key::Right, Key::A].map(|key| {
        keys.press(key);
        keys.axis(&[Key::A, Key::Left], &[Key::D, Key::Right])
    });
    assert_eq!(axes, [1, 1, 0]);
}

#[test]
fn the_mouse_reports_its_travel_and_clicks_to_one_tick_and_one_frame() {
    let mut app = crate::app();
    let mouse = app.world_mut().resource_mut::<Mouse>().unwrap();
    assert_eq!(mouse.position(), None);
    [(100.0, 100.0), (103.0, 100.0), (105.0, 96.0)].into_iter().for_each(|point| mouse.move_to(point.into()));
    mouse.scroll(1.0);
    mouse.scroll(1.0);
    mouse.press(MouseButton::Right);
    let news = |app: &App| {
        let mouse = app.world().resource::<Mouse>().unwrap();
        assert_eq!((mouse.position(), mouse.held(MouseButton::Right)), (Some(Vec2::new(105.0, 96.0)), true));
        (mouse.motion(), mouse.wheel(), mouse.pressed(MouseButton::Right))
    };
    for expected in [(Vec2::new(5.0, -4.0), 2.0, true), (Vec2::ZERO, 0.0, false)] {
        app.tick().unwrap();
        assert_eq!(news(&app), expected);
        app.draw(0.0).unwrap();
        assert_eq!(news(&app), expected);
    }
}
