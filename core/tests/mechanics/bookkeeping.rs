//! State that the server never sends, and that predicted code shares with code that runs once, ends as it does offline.

use graftwork::net::{ClientId, Game, Lab};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    fire: bool,
}

#[derive(Message, Clone)]
struct Fired;

/// The server changes it in every tick, so every snapshot causes a rollback.
#[derive(Component, Authoring, Replicate, Clone)]
struct Noise(u32);

#[derive(Component, Authoring, Replicate, Clone, Debug, Default, PartialEq)]
#[authoring(default)]
struct Gun {
    fired: u32,
    is_jammed: bool,
    #[replicate(skip)]
    bangs: u32,
}

/// Neither `PartialEq` nor `Debug`, so nothing can tell who has changed it.
#[derive(Clone, Default)]
struct Opaque(u32);

#[hybrid_component]
#[derive(Authoring, Clone, Default)]
#[authoring(default)]
struct Surface {
    dents: u32,
    age: u32,
}

#[hybrid_component]
#[derive(Authoring, Clone, Default)]
#[authoring(default)]
struct Target {
    #[base]
    surface: Surface,
    hits: u32,
    heat: u32,
    #[authoring(skip)]
    holes: Opaque,
}

#[derive(Component, Authoring, Replicate, Clone, Debug, Default, PartialEq)]
#[authoring(default)]
struct Shield {
    charge: u32,
    #[replicate(skip)]
    ripples: u32,
}

#[derive(Component, Clone)]
struct Recoil;

#[derive(Component, Clone)]
struct Boost(u32);

#[derive(Resource, Clone, Debug, Default, PartialEq)]
struct Stats {
    shots: u32,
    bangs: u32,
    ticks: u32,
    recoils: u32,
    boosted: u32,
    news: Vec<u32>,
    read: Vec<u32>,
}

#[derive(Resource, Replicate, Clone, Debug, Default, PartialEq)]
struct Score {
    points: u32,
    #[replicate(skip)]
    cheers: u32,
}

fn only<T: Component>(world: &World) -> Entity {
    world.view_filtered::<Entity, With<T>>().iter().next().unwrap()
}

#[system(stage = Predict)]
fn fire(guns: Query<(Entity, &Controls, &Gun)>, mut mail: Mailbox) {
    for (me, ..) in guns.iter().filter(|(_, controls, gun)| controls.fire && !gun.is_jammed) {
        mail.send(me, To::Me, Fired);
    }
}

#[listener]
impl Gun {
    #[on(Fired)]
    fn shoot(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        self.fired += 1;
        let (me, target) = (cx.entity(), cx.view_filtered::<Entity, With<Target>>()?.iter().next().unwrap());
        cx.get_mut::<Surface>(target)?.dents += 1;
        cx.resource_mut::<Score>()?.points += 10;
        let stats = cx.resource_mut::<Stats>()?;
        stats.shots += 1;
        stats.news.push(self.fired);
        cx.commands().insert(me, Recoil);
        cx.commands().run(move |world| {
            world.get_mut::<Target>(target)?.hits += 1;
            let (target, shield) = world.query_one::<(&mut Target, &mut Shield)>(target)?;
            (target.heat, target.holes.0) = (target.heat + 20, target.holes.0 + 1);
            (shield.charge, shield.ripples) = (shield.charge + 1, shield.ripples + 1);
            Ok(())
        });
        Ok(())
    }

    #[on(Fired, effect)]
    fn bang(&mut self, mut stats: ResMut<Stats>, mut score: ResMut<Score>) {
        self.bangs += 1;
        stats.bangs += 1;
        score.cheers += 1;
    }
}

#[system(stage = Predict)]
fn spend_boosts(mut boosts: Query<&mut Boost>, mut stats: ResMut<Stats>) {
    for boost in boosts.iter_mut().filter(|boost| boost.0 > 0) {
        boost.0 -= 1;
        stats.boosted += 1;
    }
}

#[system]
fn cool(mut targets: Query<&mut Target>) {
    targets.for_each(|target| (target.heat, target.age) = (target.heat.saturating_sub(1), target.age + 1));
}

#[system]
fn read_the_news(mut stats: ResMut<Stats>) {
    let Stats { ticks, news, read, .. } = &mut *stats;
    read.append(news);
    *ticks += 1;
}

#[system]
fn absorb(recoiling: Query<Entity, With<Recoil>>, mut stats: ResMut<Stats>, mut commands: Commands) {
    for entity in recoiling.iter() {
        stats.recoils += 1;
        commands.remove::<Recoil>(entity);
        commands.insert(entity, Boost(4));
    }
}

#[system(side = Server)]
fn disturb(mut noises: Query<&mut Noise>) {
    noises.for_each(|noise| noise.0 += 1);
}

fn level() -> Scene {
    let level = r#"(version: 1, prefabs: [(name: "player", components: { "Gun": (), "Noise": 0 })],
        entities: [(components: { "Target": (), "Shield": () })])"#;
    Scene::from_ron(level).unwrap()
}

fn setup(app: &mut App) {
    let world = app.discover(module_path!()).world_mut();
    world.insert_resource(Stats::default());
    world.insert_resource(Score::default());
}

fn range() -> Game {
    Game::new("range", setup).scene(level()).player::<Controls>("player")
}

/// All that the game has counted.
#[derive(Debug, PartialEq)]
struct Books {
    gun: Gun,
    target: [u32; 5],
    ripples: u32,
    stats: Stats,
    score: Score,
}

/// The books, with the clocks counted from when they read `start`.
fn books(world: &World, start: u32) -> Books {
    let target = world.get::<Target>(only::<Target>(world)).unwrap();
    let stats = world.resource::<Stats>().unwrap();
    Books {
        gun: world.get::<Gun>(only::<Gun>(world)).unwrap().clone(),
        target: [target.dents, target.age - start, target.hits, target.heat, target.holes.0],
        ripples: world.get::<Shield>(only::<Shield>(world)).unwrap().ripples,
        stats: Stats { ticks: stats.ticks - start, ..stats.clone() },
        score: world.resource::<Score>().unwrap().clone(),
    }
}

fn ticks_run(lab: &Lab, client: ClientId) -> u32 {
    log::<Stats>(lab.client(client)).ticks
}

/// Runs until the client has run one more tick, as its clock now and then waits for the server's.
fn run_one_tick(lab: &mut Lab, client: ClientId) {
    let before = ticks_run(lab, client);
    while ticks_run(lab, client) == before {
        lab.run_frame(std::time::Duration::from_millis(4)).unwrap();
    }
    assert_eq!(ticks_run(lab, client), before + 1);
}

#[test]
fn every_tick_has_the_books_of_the_offline_game() {
    for link in [link(), lossy(), link_of(250)] {
        let mut offline = App::new();
        setup(&mut offline);
        level().spawn(offline.world_mut()).unwrap();
        let hero = offline.world_mut().spawn_prefab("player").unwrap();

        let (mut lab, client, _) = with_ann(&range(), link);
        let (start, rollbacks) = (ticks_run(&lab, client), stats(&lab, client).rollbacks);
        for tick in 0..200 {
            let controls = Controls { fire: (5..140).contains(&tick) && (tick % 7 == 0 || tick % 11 == 0) };
            offline.world_mut().insert(hero, controls.clone()).unwrap();
            offline.tick().unwrap();
            steer(&mut lab, client, controls);
            run_one_tick(&mut lab, client);
            assert_eq!(books(lab.client(client).world(), start), books(offline.world(), 0), "at tick {tick}");
        }
        assert_eq!(books(offline.world(), 0).stats.shots, 30);
        assert!(stats(&lab, client).rollbacks > rollbacks + 50);
        assert_eq!(lab.client(client).world().view::<&Shield>().iter().next().unwrap().charge, 30);
    }
}

#[test]
fn a_wrong_prediction_is_taken_back_and_its_effect_stays() {
    let (mut lab, client, ann) = with_ann(&range(), link());
    server(&mut lab).get_mut::<Gun>(ann).unwrap().is_jammed = true;
    lab.run(2).unwrap();
    steer(&mut lab, client, Controls { fire: true });
    run_one_tick(&mut lab, client);
    steer(&mut lab, client, Controls { fire: false });
    assert_eq!(books(lab.client(client).world(), 0).stats.shots, 1);

    lab.run(60).unwrap();
    let Books { gun, target: [dents, age, hits, ..], ripples, stats, score } = books(lab.client(client).world(), 0);
    assert_eq!([gun.fired, dents, hits, ripples, stats.shots, score.points], [0; 6]);
    assert_eq!([gun.bangs, stats.bangs, score.cheers], [1; 3]);
    assert_eq!(age, stats.ticks);
}

#[derive(Resource, Clone, Default)]
struct Census(i32);

#[derive(Component, Replicate, Clone)]
#[component(on_add = Self::born, on_remove = Self::died)]
struct Sheep;

impl Sheep {
    fn born(&mut self, cx: &mut Context) {
        cx.resource_mut::<Census>().unwrap().0 += 1;
    }

    fn died(&mut self, cx: &mut Context) {
        cx.resource_mut::<Census>().unwrap().0 -= 1;
    }
}

#[test]
fn hooks_count_what_is_predicted_and_what_is_not_in_one_field() {
    let count_sheep = |app: &mut App| {
        setup(app);
        app.world_mut().insert_resource(Census(0));
    };
    let game = Game::new("range", count_sheep).scene(level()).player::<Controls>("player");
    let (mut lab, client, _) = with_ann(&game, lossy());
    let mut flock = Vec::new();
    for tick in 0..300 {
        match tick % 5 {
            0 => flock.push(server(&mut lab).spawn((Sheep, graftwork::ecs::Predicted))),
            1 | 2 => flock.push(server(&mut lab).spawn(Sheep)),
            3 if tick > 60 => server(&mut lab).despawn(flock.remove(tick % 7)).unwrap(),
            _ => {}
        }
        lab.run(1).unwrap();
        let world = lab.client(client).world();
        assert_eq!(log::<Census>(lab.client(client)).0, world.view::<&Sheep>().iter().count() as i32, "at tick {tick}");
    }
    assert!(log::<Census>(lab.client(client)).0 > 100);
}

#[derive(Component, Clone)]
struct Tool(u32);

#[derive(Resource, Default)]
#[resource(outside)]
struct Clicks(u32);

fn click(changed: Query<&Tool, Changed<Tool>>, mut clicks: ResMut<Clicks>) {
    clicks.0 += changed.iter().count() as u32;
}

/// What a predicted system has seen of the tool: how often it changed, and the sum of its values in each tick.
#[derive(Resource, Clone, Default)]
struct Wear(u32, u32);

fn wear(tools: Query<&Tool>, changed: Query<&Tool, Changed<Tool>>, mut wear: ResMut<Wear>) {
    wear.0 += changed.iter().count() as u32;
    wear.1 += tools.iter().map(|tool| tool.0).sum::<u32>();
}

#[test]
fn a_replay_sees_what_other_code_wrote_in_the_tick_that_it_first_did() {
    let (mut lab, client, ann) = with_ann(&range(), link());
    let me = lab.on_client(client, ann).unwrap();
    let world = lab.client_mut(client).add_system(System::new(wear).stage(Stage::Predict)).world_mut();
    world.insert_resource(Wear::default());
    world.insert(me, Tool(0)).unwrap();
    for _ in 0..6 {
        (0..20).for_each(|_| run_one_tick(&mut lab, client));
        lab.client_mut(client).world_mut().get_mut::<Tool>(me).unwrap().0 += 1;
    }
    (0..20).for_each(|_| run_one_tick(&mut lab, client));
    let Wear(changes, sum) = *log(lab.client(client));
    assert_eq!((changes, sum), (7, 20 * (1..=6).sum::<u32>()));
}

#[test]
fn what_prediction_never_writes_is_not_changed_by_a_rollback() {
    let (mut lab, client, ann) = with_ann(&range(), link());
    let me = lab.on_client(client, ann).unwrap();
    let world = lab.client_mut(client).add_system(click).world_mut();
    world.insert_resource(Clicks(0));
    world.insert(me, Tool(0)).unwrap();
    for _ in 0..5 {
        lab.run(20).unwrap();
        lab.client_mut(client).world_mut().get_mut::<Tool>(me).unwrap().0 += 1;
    }
    lab.run(20).unwrap();
    assert_eq!((log::<Clicks>(lab.client(client)).0, seen::<Tool>(&lab, client, ann).unwrap().0), (6, 5));
}
