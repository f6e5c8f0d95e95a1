use graftwork::prelude::*;
use graftwork::render::{
    ActionState, Control, FirstPersonCamera, Gamepad, Key, Keyboard, Mouse, MouseButton, Pad, Settings, ViewAngles,
};

use crate::app;

#[derive(Actions, Component, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "net", derive(Input))]
pub struct Controls {
    #[action(wasd)]
    walk: Vec2,
    #[action(negative = Key::Q, positive = [Key::E])]
    lean: i8,
    #[action(held = [MouseButton::Left, Pad::RightTrigger])]
    throttle: f32,
    #[action(pressed = [Key::Space, Pad::South], label = "Leap")]
    pub jump: bool,
    #[action(yaw)]
    yaw: f32,
    weapon: u8,
}

fn state(app: &App) -> Controls {
    Controls::clone(app.world().resource::<ActionState<Controls>>().unwrap())
}

fn device<R: 'static>(app: &mut App) -> &mut R {
    app.world_mut().resource_mut().unwrap()
}

#[test]
fn a_component_follows_every_device_and_keeps_its_other_fields() {
    let mut app = app();
    let hero = app.world_mut().spawn(Controls { weapon: 3, ..Controls::default() });
    [Key::W, Key::Right, Key::Q, Key::Space].into_iter().for_each(|key| device::<Keyboard>(&mut app).press(key));
    device::<Gamepad>(&mut app).set(Pad::RightTrigger, 0.25);
    device::<ViewAngles>(&mut app).yaw = 1.5;
    let walk = Vec2::new(1.0, -1.0).clamp_length_max(1.0);
    let expected = Controls { walk, lean: -1, throttle: 0.25, jump: true, yaw: 1.5, weapon: 3 };
    app.tick().unwrap();
    assert_eq!(app.world().get(hero), Ok(&expected));
    device::<Mouse>(&mut app).press(MouseButton::Left);
    app.tick().unwrap();
    assert_eq!(app.world().get(hero), Ok(&Controls { throttle: 1.0, jump: false, ..expected }));
    assert!(app.checkpoint().is_ok());
}

#[test]
fn a_tap_reaches_one_tick_and_one_frame() {
    let mut app = app();
    [1.0, 0.0].into_iter().for_each(|strength| device::<Gamepad>(&mut app).set(Pad::South, strength));
    let steps: [fn(&mut App) -> graftwork::Result<()>; 4] =
        [|it| it.draw(1.0), |it| it.draw(1.0), App::tick, App::tick];
    assert_eq!(steps.map(|step| step(&mut app).map(|()| state(&app).jump).unwrap()), [true, false, true, false]);
}

#[test]
fn a_stick_has_a_round_dead_zone_and_keeps_its_direction() {
    let mut app = app();
    device::<Settings>(&mut app).dead_zone = 0.35;
    app.tick().unwrap();
    for (length, expected) in [(0.3, 0.0), (0.65, 0.5), (1.3, 1.0), (f32::NAN, 0.0)] {
        let way = Vec2::new(0.6, -0.8);
        device::<Gamepad>(&mut app).tilt(way * length, Vec2::ZERO);
        app.tick().unwrap();
        assert!(state(&app).walk.abs_diff_eq(way * expected, 1e-5), "{length}: {}", state(&app).walk);
    }
}

#[test]
fn an_action_is_rebound_named_and_saved() {
    let mut app = app();
    let settings = device::<Settings>(&mut app);
    assert_eq!(
        [Controls::WALK, Controls::LEAN, Controls::THROTTLE].map(|it| settings.prompt(it)),
        ["WASD", "Q / E", "Left mouse"]
    );
    settings.input.rebind(Controls::JUMP, [Key::Digit1]).unwrap();
    assert!(settings.input.rebind(Controls::WALK, [Key::I]).unwrap_err().to_string().contains("several directions"));
    let sticks = [Pad::RightStickUp, Pad::RightStickLeft, Pad::RightStickDown, Pad::RightStickRight];
    Controls::WALK.directions().zip(sticks).for_each(|(action, pad)| settings.input.rebind(action, [pad]).unwrap());
    *settings = Settings::from_ron(&settings.to_ron()).unwrap();
    assert_eq!([Controls::WALK, Controls::JUMP].map(|it| settings.prompt(it)), ["R stick", "1"]);
    assert_eq!(
        (Controls::JUMP.label(), settings.input.controls(Controls::JUMP)),
        ("Leap", vec![Control::Key(Key::Digit1)])
    );
    for (key, jumps) in [(Key::Space, false), (Key::Digit1, true)] {
        device::<Keyboard>(&mut app).press(key);
        app.tick().unwrap();
        assert_eq!(state(&app).jump, jumps);
    }
}

#[test]
fn the_view_turns_in_the_frame_of_the_motion_by_the_players_settings() {
    let mut app = app();
    app.world_mut().spawn((Transform::default(), FirstPersonCamera::default()));
    let settings = device::<Settings>(&mut app);
    (settings.sensitivity, settings.invert_y) = (2.0, true);
    device::<Mouse>(&mut app).move_by(Vec2::new(100.0, 40.0));
    app.draw(0.0).unwrap();
    let angles = |app: &mut App| Vec2::new(device::<ViewAngles>(app).yaw, device::<ViewAngles>(app).pitch);
    assert!(angles(&mut app).abs_diff_eq(Vec2::new(-0.5, 0.2), 1e-5) && (state(&app).yaw + 0.5).abs() < 1e-5);
    device::<Gamepad>(&mut app).tilt(Vec2::ZERO, Vec2::NEG_X);
    (0..12).for_each(|_| app.tick().and_then(|()| app.draw(0.0)).unwrap());
    assert!(angles(&mut app).abs_diff_eq(Vec2::new(0.9, 0.2), 1e-3), "{}", angles(&mut app));
}

#[cfg(feature = "net")]
#[test]
fn each_player_fills_in_their_own_input_and_the_server_none() {
    use graftwork::net::{Game, Lab, Link, Player};

    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    let game = Game::new("actions", |_| {}).scene(scene).player::<Controls>("player");
    let mut lab = Lab::new(&game, Link::default().rtt_ms(150)).unwrap();
    let clients = ["Ada", "Bob"].map(|name| lab.join(name).unwrap());
    clients.into_iter().zip([Key::Q, Key::E]).for_each(|(it, key)| device::<Keyboard>(lab.client_mut(it)).press(key));
    lab.run(90).unwrap();
    for app in [lab.server(), lab.client(clients[0]), lab.client(clients[1])] {
        let players = app.world().view::<(&Player, &Controls)>();
        let mut leans: Vec<_> = players.iter().map(|(player, it)| (player.name(), it.lean)).collect();
        leans.sort_unstable();
        assert_eq!(leans, [("Ada", -1), ("Bob", 1)]);
    }
}
