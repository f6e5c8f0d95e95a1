//! A model's clips, offline and over the network. The bones of `Gltf::body` tell what plays, and how far it has got.

use graftwork::animation::Animate;
use graftwork::asset::Assets;
use graftwork::prelude::*;
use graftwork::render::{Mesh, ModelAnimator, OnBone, Playback};

use crate::files::Gltf;

fn assets(file: &Gltf) -> Assets {
    Assets::new("no such folder").with_file("body.glb", file.glb())
}

fn playing(file: &Gltf, playback: Playback) -> (App, Entity) {
    let mut app = crate::app();
    app.world_mut().insert_resource(assets(file));
    let body =
        app.world_mut().spawn((Transform::IDENTITY, Mesh::model("body.glb").unwrap(), ModelAnimator::new(playback)));
    (app, body)
}

fn play(app: &mut App, body: Entity, playback: Playback) {
    app.world_mut().get_mut::<ModelAnimator>(body).unwrap().play(playback);
}

fn run(app: &mut App, ticks: u32) {
    (0..ticks).for_each(|_| app.tick().unwrap());
}

#[track_caller]
fn assert_at(app: &App, body: Entity, bone: &str, expected: [f32; 3]) {
    let found = app.world().bone_transform(body, bone).unwrap().position;
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "`{bone}` is at {found}, not {expected:?}");
}

#[test]
fn a_clip_loops_holds_or_runs_backwards_and_asking_again_does_not_restart_it() {
    for (playback, expected) in [
        (Playback::looping("Walk"), 0.5),
        (Playback::hold("Walk"), 2.0),
        (Playback::looping("Walk").with_speed(0.5), 1.25),
        (Playback::looping("Walk").with_speed(-1.0), 1.5),
        (Playback::once("Walk"), 0.0),
    ] {
        let (mut app, body) = playing(&Gltf::body(), playback.clone());
        for _ in 0..100 {
            play(&mut app, body, playback.clone());
            run(&mut app, 1);
        }
        run(&mut app, 50);
        assert_at(&app, body, "legs", [expected, 0.0, 0.0]);
    }
}

#[test]
fn a_new_speed_goes_on_from_the_same_point_and_restart_does_not() {
    let (mut app, body) = playing(&Gltf::body(), Playback::looping("Walk"));
    run(&mut app, 30);
    play(&mut app, body, Playback::looping("Walk").with_speed(2.0));
    run(&mut app, 30);
    assert_at(&app, body, "legs", [1.5, 0.0, 0.0]);
    app.world_mut().get_mut::<ModelAnimator>(body).unwrap().restart(Playback::looping("Walk"));
    run(&mut app, 30);
    assert_at(&app, body, "legs", [0.5, 0.0, 0.0]);
}

#[test]
fn clips_cross_fade_and_a_blend_keeps_them_in_step() {
    let (mut app, body) = playing(&Gltf::body(), Playback::looping("Walk"));
    run(&mut app, 10);
    play(&mut app, body, Playback::looping("Run").with_fade(1.0));
    for height in [1.5, 2.0, 2.5, 3.0, 3.0] {
        run(&mut app, 15);
        assert_at(&app, body, "hand", [0.0, height, 0.0]);
    }
    // Half of each lasts 1.5 s, and takes the legs 6 m.
    let (mut app, body) = playing(&Gltf::body(), Playback::blend([("Run", 6.0), ("Walk", 2.0)], 4.0));
    run(&mut app, 45);
    assert_at(&app, body, "legs", [3.0, 0.0, 0.0]);
    play(&mut app, body, Playback::blend([("Run", 6.0), ("Walk", 2.0)], 99.0));
    run(&mut app, 15);
    assert_at(&app, body, "legs", [7.5, 0.0, 0.0]);
}

#[test]
fn a_layer_moves_only_its_bones_and_then_gives_way() {
    let (mut app, body) = playing(&Gltf::body(), Playback::looping("Run"));
    play(&mut app, body, Playback::once("Swing").from_bone("spine"));
    run(&mut app, 15);
    assert_at(&app, body, "hand", [0.0, 0.0, 0.25]);
    assert_at(&app, body, "legs", [2.5, 0.0, 0.0]);
    run(&mut app, 30);
    assert_at(&app, body, "hand", [0.0, 3.0, 0.0]);
    assert!(!app.world().get::<ModelAnimator>(body).unwrap().is_playing("Swing"));
}

#[test]
fn keys_are_stepped_splined_and_turned_as_the_specification_says() {
    // At a quarter of 2 s: the spline's weights are 27/32, 9/64 × 2, 5/32 and -3/64 × 2.
    let spline = [[9.0; 3], [1.0, 0.0, 0.0], [4.0, 0.0, 0.0], [8.0, 0.0, 0.0], [5.0, 0.0, 0.0], [9.0; 3]];
    for (interpolation, values, expected) in [("STEP", &spline[1..3], 1.0), ("CUBICSPLINE", &spline[..], 2.0)] {
        let mut file = Gltf::body();
        let (times, values) = (file.floats(&[[0.0], [2.0]]), file.floats(values));
        file.clip("Test", interpolation, &[(1, "translation", times, values)]);
        let (mut app, body) = playing(&file, Playback::hold("Test"));
        run(&mut app, 30);
        assert_at(&app, body, "legs", [expected, 0.0, 0.0]);
    }
    let mut file = Gltf::body();
    let turns = [Quat::IDENTITY, -Quat::from_rotation_y(2.8)].map(|it| it.to_array());
    let (times, values) = (file.floats(&[[0.0], [2.0]]), file.floats(&turns));
    file.clip("Test", "LINEAR", &[(2, "rotation", times, values)]);
    let (mut app, body) = playing(&file, Playback::hold("Test"));
    run(&mut app, 30);
    assert!(
        app.world().bone_transform(body, "hand").unwrap().rotation.angle_between(Quat::from_rotation_y(0.7)) < 2e-3
    );
}

#[test]
fn an_unknown_clip_or_bone_is_one_error_with_a_suggestion() {
    for (playback, expected) in [
        (Playback::looping("walk"), "the model `body.glb`: it has no clip `walk`; did you mean `Walk`?"),
        (Playback::looping("Run").from_bone("spin"), "it has no bone `spin`; did you mean `spine`?"),
    ] {
        let (mut app, body) = playing(&Gltf::body(), playback.clone());
        assert!(app.tick().unwrap_err().to_string().ends_with(expected));
        play(&mut app, body, playback);
        run(&mut app, 2);
    }
    let (mut app, body) = playing(&Gltf::body(), Playback::looping("Run"));
    let refusal = app.world_mut().do_later(body, Animate::new("Swung")).unwrap_err();
    assert!(refusal.to_string().ends_with("did you mean `Swing`?"), "{refusal}");
}

const WAITER: &str = r#"(version: 1, entities: [(name: "body", components: {
    "Transform": (),
    "ModelAnimator": (playing: [(clip: "Walk", speed: 0.5)]),
    "Behaviours": (queue: [Animate("Swing"), MoveBy(offset: (0, 0, 0), seconds: 9)]),
}, children: [
    (components: { "Transform": (position: (0, -1, 0)), "Mesh": Model(path: "body.glb") }),
    (name: "sword", components: { "Transform": (position: (7, 0, 0)), "OnBone": "hand" }),
])])"#;

#[test]
fn a_behaviour_waits_for_the_clip_of_a_childs_model_also_across_a_save() {
    let [mut app, mut loaded] = [(); 2].map(|()| crate::app());
    [&mut app, &mut loaded].into_iter().for_each(|app| app.world_mut().insert_resource(assets(&Gltf::body())));
    Scene::from_ron(WAITER).unwrap().spawn(app.world_mut()).unwrap();
    run(&mut app, 15);
    crate::copy_through_a_save(&app, &mut loaded);
    for app in [&mut app, &mut loaded] {
        let body = app.world().view::<(Entity, &ModelAnimator)>().iter().next().unwrap().0;
        let sword = app.world().view::<(Entity, &OnBone)>().iter().next().unwrap().0;
        let is_swinging = |app: &App| app.world().get::<ModelAnimator>(body).unwrap().is_playing("Swing");
        app.draw(1.0).unwrap();
        assert!(app.world().drawn_transform(sword).unwrap().position.abs_diff_eq(Vec3::new(7.0, -1.0, 0.25), 1e-3));
        run(app, 14);
        assert!(is_swinging(app));
        run(app, 1);
        assert!(!is_swinging(app));
        run(app, 30);
        assert_at(app, body, "legs", [0.5, -1.0, 0.0]);
    }
}

#[cfg(feature = "net")]
mod networked {
    use graftwork::net::{ClientId, Game, Lab, Link, Mine, Player, Stats};

    use super::*;

    #[derive(Component, Input, Clone, Debug, Default, PartialEq)]
    struct Orders {
        runs: bool,
        swings: bool,
    }

    const LEVEL: &str = r#"(version: 1, prefabs: [(name: "player", components: {
        "Transform": (), "Mesh": Model(path: "body.glb"), "ModelAnimator": (playing: [(clip: "Walk")]),
    }, children: [(components: { "Transform": (), "OnBone": "legs" })])])"#;

    fn obey(mut bodies: Query<(&Orders, &mut ModelAnimator)>) {
        for (orders, animator) in bodies.iter_mut() {
            animator.play(Playback::hold(if orders.runs { "Run" } else { "Walk" }).with_speed(0.1));
            if orders.swings {
                animator.play(Playback::once("Swing").from_bone("spine"));
            }
        }
    }

    /// Only the server knows of this, so its clients keep rolling back.
    fn shove(time: Res<Time>, mut players: Query<&mut Transform, With<Player>>) {
        players.iter_mut().for_each(|at| at.position.y = (time.tick() / 7 % 2) as f32);
    }

    fn start(stage: Stage, side: Side) -> (Lab, ClientId) {
        let setup = move |app: &mut App| {
            graftwork::render::install(app);
            app.world_mut().insert_resource(assets(&Gltf::body()));
            let obey = System::new(obey).stage(stage);
            app.add_system(if side == Side::Both { obey } else { obey.side(side) });
            app.add_system(System::new(shove).side(Side::Server));
        };
        let game = Game::new("clips", setup).scene(Scene::from_ron(LEVEL).unwrap()).player::<Orders>("player");
        let mut lab = Lab::new(&game, Link::default().rtt_ms(150).jitter_ms(15).loss_percent(5.0).seed(3)).unwrap();
        let ada = lab.join("Ada").unwrap();
        lab.run(60).unwrap();
        (lab, ada)
    }

    fn order(lab: &mut Lab, client: ClientId, orders: Orders) {
        let world = lab.client_mut(client).world_mut();
        world.query_filtered::<&mut Orders, With<Mine>>().for_each(|own| *own = orders.clone());
    }

    fn ada(app: &App) -> Entity {
        app.world().view::<(Entity, &Player)>().iter().find(|(_, it)| it.name() == "Ada").unwrap().0
    }

    /// How far Ada's legs are drawn, which `Run` moves a metre a second at the speed that it has here.
    fn drawn(app: &mut App) -> f32 {
        app.draw(app.world().resource::<Time>().unwrap().blend()).unwrap();
        app.world().drawn_transform(app.world().children(ada(app))[0]).unwrap().position.x
    }

    #[test]
    fn a_rollback_never_restarts_a_clip_whoever_plays_it() {
        for (stage, side) in
            [(Stage::Predict, Side::Both), (Stage::Update, Side::Server), (Stage::Update, Side::Client)]
        {
            let (mut lab, client) = start(stage, side);
            order(&mut lab, client, Orders { runs: true, swings: true });
            lab.run(60).unwrap();
            let rollbacks = |lab: &Lab| lab.client(client).world().resource::<Stats>().unwrap().rollbacks;
            let (before, mut last) = (rollbacks(&lab), drawn(lab.client_mut(client)));
            for tick in 0..240 {
                lab.run(1).unwrap();
                let now = drawn(lab.client_mut(client));
                let step = (now - std::mem::replace(&mut last, now)) * 60.0;
                assert!((0.8..1.2).contains(&step), "{stage:?} {side:?}: {step} ticks of the clip in tick {tick}");
            }
            assert!(rollbacks(&lab) > before + 20);
        }
    }

    #[test]
    fn the_owner_sees_it_at_once_and_a_late_joiner_at_the_point_where_the_others_do() {
        let (mut lab, client) = start(Stage::Predict, Side::Both);
        let early = lab.join("Bob").unwrap();
        order(&mut lab, client, Orders { runs: true, swings: false });
        lab.run(2).unwrap();
        let is_running = |app: &App| app.world().get::<ModelAnimator>(ada(app)).unwrap().is_playing("Run");
        assert!(is_running(lab.client(client)) && !is_running(lab.server()));
        lab.run(200).unwrap();
        let late = lab.join("Cy").unwrap();
        lab.run(120).unwrap();
        let real = lab.server().world().bone_transform(ada(lab.server()), "legs").unwrap().position.x;
        let [own, early, late] = [client, early, late].map(|it| drawn(lab.client_mut(it)) - real);
        // Each is as far ahead or behind as that client shows Ada.
        assert!(real > 5.0 && (0.0..0.3).contains(&own) && (-0.3..0.0).contains(&early), "{real} {own} {early}");
        assert!((early - late).abs() < 0.06, "{early} {late}");
        let animators = |app: &App| app.world().get::<ModelAnimator>(ada(app)).unwrap().clone();
        assert_eq!(animators(lab.client(client)), animators(lab.server()));
    }
}
