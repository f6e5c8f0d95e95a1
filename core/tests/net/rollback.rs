//! Rollback does not leak into game code.

use graftwork::app::System;
use graftwork::net::{ClientId, Game, Lab, Link, Predicted};
use graftwork::prelude::*;

use crate::walkers::*;

const FIRE: Controls = Controls { x: 0, throttle: 1.0 };
const FUSE_TICKS: u32 = 4;

#[derive(Message, Clone)]
struct Bang;

#[derive(Message, Clone)]
struct Echo;

#[derive(Message, Clone)]
#[message(net = to_server)]
struct Boast;

#[derive(Component, Authoring, Replicate, Clone, Debug, Default, PartialEq)]
struct Gun {
    jammed: bool,
    shots: u32,
    echoes: u32,
    luck: u64,
}

/// Not replicated, so only rewinding keeps it right.
#[derive(Component, Authoring, Clone, Debug, Default, PartialEq)]
struct Tally(u32);

/// What has happened for good.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
#[resource(outside)]
struct Log {
    runs: u32,
    effects: u32,
    boasts: u32,
}

#[derive(Resource, Clone, Default)]
struct Bangs(u32);

#[derive(Resource, Clone, Default)]
struct Updates(u64);

#[derive(Component, Replicate, Clone)]
struct Shell;

#[derive(Default)]
struct Speakers {
    made: u32,
    destroyed: u32,
}

impl Module for Speakers {
    const OUTSIDE: bool = true;
}

#[derive(Component, Clone)]
struct Whistle;

#[binding(module = Speakers)]
impl Whistle {
    #[make]
    fn make(&mut self, speakers: &mut Speakers) {
        speakers.made += 1;
    }

    #[destroy]
    fn destroy(&mut self, speakers: &mut Speakers) {
        speakers.destroyed += 1;
    }
}

#[system(stage = Predict)]
fn pull(guns: Query<(Entity, &Controls, &mut Gun)>, mut commands: Commands) {
    for (entity, ..) in guns.iter().filter(|(_, controls, gun)| controls.throttle > 0.5 && !gun.jammed) {
        commands.send(entity, To::Entity(entity), Bang);
    }
}

#[listener]
impl Gun {
    #[on(Bang)]
    fn fire(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        (self.shots, self.luck) = (self.shots + 1, cx.random().u64());
        cx.resource_mut::<Log>()?.runs += 1;
        cx.resource_mut::<Bangs>()?.0 += 1;
        cx.send_after(FUSE_TICKS, To::Entity(cx.entity()), Echo);
        cx.commands().spawn((Shell, Transform::IDENTITY, Whistle));
        if cx.side() == Side::Client {
            cx.send(To::All, Boast);
        }
        Ok(())
    }

    #[on(Echo)]
    fn echo(&mut self) {
        self.echoes += 1;
    }
}

#[listener]
impl Tally {
    #[on(Bang)]
    fn count(&mut self) {
        self.0 += 1;
    }

    #[on(Bang, effect)]
    fn flash(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        cx.resource_mut::<Log>().map(|log| log.effects += 1)
    }
}

#[listener]
impl Log {
    #[on(Boast, side = Server)]
    fn hear(&mut self) {
        self.boasts += 1;
    }
}

fn range() -> Game {
    let gun = r#""Health": 100, "Tally": 0, "Gun": (jammed: false, shots: 0, echoes: 0, luck: 0)"#;
    game_with(&LEVEL.replace(r#""Health": 100"#, gun), |app| {
        app.discover(module_path!());
        app.add_module(Speakers::default());
        app.add_system(System::new(|mut updates: ResMut<Updates>| updates.0 += 1));
        app.world_mut().insert_resource(Log::default());
        app.world_mut().insert_resource(Bangs::default());
        app.world_mut().insert_resource(Updates::default());
    })
}

fn ready() -> (Lab, ClientId, Entity) {
    let (mut lab, client) = lab(&range(), Link::default().rtt_ms(300));
    settle(&mut lab);
    let shooter = player(lab.server(), "first");
    (lab, client, shooter)
}

fn fire_once(lab: &mut Lab, client: ClientId) {
    steer(lab, client, FIRE);
    lab.run(1).unwrap();
    steer(lab, client, Controls::default());
}

/// No client can foresee this, so every snapshot causes a rollback.
fn surprise(lab: &mut Lab, shooter: Entity, ticks: u32) {
    for _ in 0..ticks {
        lab.server_mut().world_mut().get_mut::<Health>(shooter).unwrap().0 += 1;
        lab.run(1).unwrap();
    }
}

fn jam(lab: &mut Lab, shooter: Entity, jammed: bool) {
    lab.server_mut().world_mut().get_mut::<Gun>(shooter).unwrap().jammed = jammed;
}

fn log(app: &App) -> &Log {
    app.world().resource().unwrap()
}

fn speakers(app: &App) -> (u32, u32) {
    app.world().resource::<Speakers>().map(|it| (it.made, it.destroyed)).unwrap()
}

fn shells(app: &App) -> Vec<Entity> {
    app.world().view_filtered::<Entity, With<Shell>>().iter().collect()
}

#[test]
fn a_shot_that_is_replayed_five_times_has_one_effect_one_rpc_and_one_object() {
    let (mut lab, client, shooter) = ready();
    surprise(&mut lab, shooter, 30);
    fire_once(&mut lab, client);
    let (shell, foreseen) = (shells(lab.client(client)), all::<Gun>(lab.client(client)));
    assert_eq!((shell.len(), foreseen[0].shots, all::<Gun>(lab.server())[0].shots), (1, 1, 0));
    for _ in 0..90 {
        surprise(&mut lab, shooter, 1);
        let app = lab.client(client);
        assert_eq!((all::<Gun>(app)[0].shots, all::<Tally>(app), shells(app)), (1, vec![Tally(1)], shell.clone()));
    }
    let app = lab.client(client);
    assert!(log(app).runs > 5, "{:?}", log(app));
    assert_eq!((log(app).effects, log(lab.server()).effects, log(lab.server()).boasts), (1, 0, 1));
    assert_eq!(speakers(app), (1, 0));
    assert_eq!(lab.on_client(client, shells(lab.server())[0]), Some(shell[0]));
    // The timer and the random number came out as on the server.
    assert_eq!(all::<Gun>(lab.server()), [Gun { echoes: 1, ..foreseen[0].clone() }]);
    assert_eq!(all::<Gun>(app), all::<Gun>(lab.server()));
    assert_eq!(app.world().resource::<Bangs>().unwrap().0, 1);
}

#[test]
fn a_rollback_leaves_alone_the_resources_that_prediction_never_wrote() {
    let (mut lab, client, shooter) = ready();
    let counts = |lab: &Lab| {
        let world = lab.client(client).world();
        world.resource::<Time>().unwrap().tick() - world.resource::<Updates>().unwrap().0
    };
    let before = counts(&lab);
    surprise(&mut lab, shooter, 60);
    assert!(stats(&lab, client).rollbacks > 10);
    assert_eq!(counts(&lab), before);
}

#[test]
fn an_effect_that_first_occurs_in_a_replay_happens_once() {
    let (mut lab, client, shooter) = ready();
    jam(&mut lab, shooter, true);
    settle(&mut lab);
    jam(&mut lab, shooter, false);
    fire_once(&mut lab, client);
    assert_eq!(log(lab.client(client)).runs, 0);
    surprise(&mut lab, shooter, 90);
    assert!(log(lab.client(client)).runs > 1);
    assert_eq!((log(lab.client(client)).effects, log(lab.server()).boasts), (1, 1));
    assert_eq!(shells(lab.client(client)).len(), 1);
}

#[test]
fn what_prediction_spawned_is_removed_if_the_server_disagrees() {
    let (mut lab, client, shooter) = ready();
    jam(&mut lab, shooter, true);
    fire_once(&mut lab, client);
    assert_eq!(shells(lab.client(client)).len(), 1);
    settle(&mut lab);
    let app = lab.client(client);
    assert_eq!((shells(app), all::<Tally>(app), speakers(app)), (vec![], vec![Tally(0)], (1, 1)));
    assert_eq!(all::<Gun>(app), all::<Gun>(lab.server()));
}

#[test]
fn what_prediction_despawned_comes_back_as_itself_if_the_server_disagrees() {
    fn take(
        guns: Query<(&Controls, &Gun)>,
        coins: Query<Entity, (With<Paint>, With<Predicted>)>,
        mut commands: Commands,
    ) {
        if guns.iter().any(|(controls, gun)| controls.x == 1 && !gun.jammed) {
            coins.iter().for_each(|coin| commands.despawn(coin));
        }
    }
    for is_refused in [false, true] {
        let gun = r#""Gun": (jammed: false, shots: 0, echoes: 0, luck: 0)"#;
        let level =
            LEVEL.replace(r#""Health": 100"#, gun).replace(r#""Paint": "gold""#, r#""Paint": "gold", "Predicted": ()"#);
        let game = game_with(&level, |app| _ = app.add_system(System::new(take).stage(Stage::Predict)));
        let (mut lab, client) = lab(&game, Link::default().rtt_ms(150));
        settle(&mut lab);
        let (coin, shooter) = (named(lab.client(client), "coin").unwrap(), player(lab.server(), "first"));
        jam(&mut lab, shooter, is_refused);
        steer(&mut lab, client, towards(1));
        lab.run(1).unwrap();
        assert!(!lab.client(client).world().contains(coin));
        settle(&mut lab);
        assert_eq!(lab.client(client).world().get::<Paint>(coin).ok(), is_refused.then_some(&Paint("gold".into())));
    }
}

#[test]
fn state_that_prediction_writes_and_cannot_rewind_is_an_error_that_names_it() {
    struct Ledger;
    let game = game_with(LEVEL, |app| {
        app.world_mut().insert_resource(Ledger);
        app.add_system(System::new(|_: ResMut<Ledger>| {}).stage(Stage::Predict));
    });
    let mut lab = Lab::new(&game, Link::default()).unwrap();
    let error = lab.join("first").and_then(|_| lab.run(10)).unwrap_err().to_string();
    assert!(error.contains("a rollback cannot rewind it") && error.contains("Ledger"), "{error}");
}
