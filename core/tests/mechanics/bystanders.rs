//! Predicted code leaves the server's other entities as the server has them, and a client loses nothing of its own.

use graftwork::net::{ClientId, Game, Lab};
use graftwork::prelude::*;
use graftwork::render::{Burst, Color, Particles, Sound, SoundHandle, Sounds};

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    act: bool,
}

/// The server changes `noise` in every tick, so every snapshot causes a rollback.
#[derive(Component, Authoring, Replicate, Clone, Default)]
#[authoring(default)]
struct Hero {
    noise: u32,
    is_asleep: bool,
}

#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
struct Bell(u32);

#[derive(Component, Authoring, Replicate, Clone)]
struct Cursed;

#[derive(Component, Authoring, Replicate, Clone)]
struct Balloon;

/// The rest exist on the client alone.
#[derive(Component, Clone)]
struct Hint;

#[derive(Component, Clone)]
struct Read;

#[derive(Component)]
struct Label(&'static str);

#[derive(Component)]
#[component(outside, on_add = Self::start, on_remove = Self::stop)]
struct Hum(u32);

#[derive(Resource, Default)]
#[resource(outside)]
struct Humming(i32);

impl Hum {
    fn start(&mut self, cx: &mut Context) {
        cx.resource_mut::<Humming>().unwrap().0 += 1;
    }

    fn stop(&mut self, cx: &mut Context) {
        cx.resource_mut::<Humming>().unwrap().0 -= 1;
    }
}

#[derive(Resource, Clone, Default)]
struct Tally(u32);

#[system(side = Server)]
fn disturb(mut heroes: Query<&mut Hero>) {
    heroes.for_each(|hero| hero.noise += 1);
}

fn all<T: Component>(world: &World) -> Vec<Entity> {
    world.view_filtered::<Entity, With<T>>().iter().collect()
}

/// A game in which a key press runs `act` in `Predict`, with the hero.
fn pressing(act: fn(&mut World, Entity)) -> (Lab, ClientId, Entity) {
    let level = r#"(version: 1, prefabs: [
        (name: "player", components: { "Hero": (), "Transform": () }),
        (name: "balloon", components: { "Balloon": (), "PredictedBy": Everyone }),
    ], entities: [(name: "bell", components: { "Bell": 0, "Cursed": (), "Transform": (position: (50, 0, 0)) })])"#;
    let system = move |world: &mut World| {
        let heroes = world.view::<(Entity, &Controls, &Hero)>();
        let acting: Vec<_> = heroes.iter().filter(|(_, it, hero)| it.act && !hero.is_asleep).map(|it| it.0).collect();
        acting.into_iter().for_each(|hero| act(world, hero));
    };
    let setup = move |app: &mut App| {
        let world = app.discover(module_path!()).add_system(System::new(system).stage(Stage::Predict)).world_mut();
        world.insert_resource(Humming(0));
        world.insert_resource(Tally(0));
    };
    with_ann(
        &Game::new("bystanders", setup).scene(Scene::from_ron(level).unwrap()).player::<Controls>("player"),
        link(),
    )
}

fn press(lab: &mut Lab, client: ClientId) {
    steer(lab, client, Controls { act: true });
    lab.run(1).unwrap();
    steer(lab, client, Controls { act: false });
}

/// Presses just after the server has put the hero to sleep, so the client acts and the server does not.
fn press_in_vain(lab: &mut Lab, client: ClientId, hero: Entity) {
    server(lab).get_mut::<Hero>(hero).unwrap().is_asleep = true;
    lab.run(2).unwrap();
    press(lab, client);
}

#[test]
fn the_whole_world_changes_nothing_of_the_servers_that_is_not_predicted() {
    let acts: [fn(&mut World, Entity); 8] = [
        |world, _| world.query::<&mut Bell>().for_each(|bell| bell.0 += 1),
        |world, _| world.get_mut::<Bell>(all::<Bell>(world)[0]).unwrap().0 += 1,
        |world, _| world.query_one::<&mut Transform>(all::<Bell>(world)[0]).unwrap().position.y += 1.0,
        |world, _| world.insert(all::<Bell>(world)[0], (Bell(7), Balloon)).unwrap(),
        |world, _| world.remove::<Cursed>(all::<Bell>(world)[0]).unwrap(),
        |world, _| world.despawn(all::<Bell>(world)[0]).unwrap(),
        |world, me| world.commands().set_parent(all::<Bell>(world)[0], me),
        |world, _| world.commands().set_world_transform(all::<Bell>(world)[0], Transform::IDENTITY),
    ];
    for (number, act) in acts.into_iter().enumerate() {
        for is_in_vain in [true, false] {
            let (mut lab, client, ann) = pressing(act);
            if is_in_vain {
                press_in_vain(&mut lab, client, ann)
            } else {
                press(&mut lab, client)
            }
            lab.run(60).unwrap();
            let differences = lab.differences(client);
            let wrong: Vec<_> = differences.iter().map(ToString::to_string).filter(|it| !it.contains("Hero")).collect();
            assert_eq!(wrong, [""; 0], "act {number}, in vain: {is_in_vain}");
        }
    }
}

#[test]
fn commands_change_a_clients_own_entities_once_and_a_wrong_prediction_is_taken_back() {
    fn act(world: &mut World, _: Entity) {
        for hint in all::<Hint>(world) {
            world.resource_mut::<Tally>().unwrap().0 += 1;
            world.get_mut::<Transform>(hint).unwrap().position.x += 1.0;
            if world.has::<Read>(hint) { world.commands().despawn(hint) } else { world.commands().insert(hint, Read) }
        }
    }
    let (mut lab, client, ann) = pressing(act);
    let hint = lab.client_mut(client).world_mut().spawn((Hint, Label("press"), Hum(5), Transform::IDENTITY));
    let state = |lab: &Lab| {
        let app = lab.client(client);
        let x = app.world().get::<Transform>(hint).map(|it| it.position.x).ok();
        (log::<Tally>(app).0, x, app.world().has::<Read>(hint), log::<Humming>(app).0)
    };
    let steps = [(0, Some(0.0), false, 1), (1, Some(1.0), true, 1), (2, None, false, 0)];
    for pair in steps.windows(2) {
        press_in_vain(&mut lab, client, ann);
        assert_eq!(state(&lab), pair[1]);
        lab.run(60).unwrap();
        assert_eq!(state(&lab), pair[0]);
        assert_eq!(lab.client(client).world().get::<Label>(hint).unwrap().0, "press");

        server(&mut lab).get_mut::<Hero>(ann).unwrap().is_asleep = false;
        lab.run(30).unwrap();
        press(&mut lab, client);
        for _ in 0..40 {
            lab.run(1).unwrap();
            assert_eq!(state(&lab), pair[1]);
        }
    }
}

/// Gives the client's balloon a hum, and a label on a child of a child.
fn decorate(lab: &mut Lab, client: ClientId) -> [Entity; 3] {
    let world = lab.client_mut(client).world_mut();
    let [balloon, string, label] = [all::<Balloon>(world)[0], world.spawn(()), world.spawn(Label("Ann's"))];
    world.insert(balloon, Hum(7)).unwrap();
    world.set_parent(string, balloon).and_then(|()| world.set_parent(label, string)).unwrap();
    [balloon, string, label]
}

#[track_caller]
fn assert_decorated(lab: &Lab, client: ClientId, [balloon, string, label]: [Entity; 3]) {
    let (app, world) = (lab.client(client), lab.client(client).world());
    assert_eq!((world.get::<Hum>(balloon).unwrap().0, log::<Humming>(app).0), (7, 1));
    assert_eq!([world.children(balloon), world.children(string)], [[string], [label]]);
    assert_eq!(world.get::<Label>(label).unwrap().0, "Ann's");
}

#[test]
fn what_a_client_adds_to_a_predicted_spawn_outlasts_the_rollbacks() {
    let (mut lab, client, _) = pressing(|world, _| _ = world.commands().spawn_prefab("balloon"));
    press(&mut lab, client);
    let parts = decorate(&mut lab, client);
    for _ in 0..40 {
        lab.run(1).unwrap();
        assert_decorated(&lab, client, parts);
    }
}

#[test]
fn it_comes_back_with_an_entity_that_was_wrongly_despawned() {
    let (mut lab, client, ann) = pressing(|world, _| world.commands().despawn(all::<Balloon>(world)[0]));
    server(&mut lab).spawn_prefab("balloon").unwrap();
    lab.run(30).unwrap();
    let parts = decorate(&mut lab, client);
    let is_gone = |lab: &Lab| {
        log::<Humming>(lab.client(client)).0 == 0 && parts.iter().all(|&it| !lab.client(client).world().contains(it))
    };

    // The server disagrees before the tick of the press, and the second time only at that tick.
    press_in_vain(&mut lab, client, ann);
    assert!(is_gone(&lab));
    lab.run(60).unwrap();
    assert_decorated(&lab, client, parts);

    server(&mut lab).get_mut::<Hero>(ann).unwrap().is_asleep = false;
    lab.run(30).unwrap();
    press(&mut lab, client);
    assert!(is_gone(&lab));
    server(&mut lab).get_mut::<Hero>(ann).unwrap().is_asleep = true;
    lab.run(60).unwrap();
    assert_decorated(&lab, client, parts);

    server(&mut lab).get_mut::<Hero>(ann).unwrap().is_asleep = false;
    lab.run(30).unwrap();
    press(&mut lab, client);
    lab.run(60).unwrap();
    assert!(is_gone(&lab));
}

#[test]
fn a_write_that_cannot_be_taken_back_is_an_error_that_names_the_type() {
    let (mut lab, client, _) =
        pressing(|world, _| all::<Label>(world).into_iter().for_each(|it| world.get_mut::<Label>(it).unwrap().0 = ""));
    lab.client_mut(client).world_mut().spawn(Label("press"));
    steer(&mut lab, client, Controls { act: true });
    let error = lab.run(2).unwrap_err().to_string();
    assert!(error.contains("Label") && error.contains("Clone"), "{error}");
}

#[derive(Clone)]
struct Glint;

#[behaviour(side = Client)]
impl Glint {
    fn update(&mut self, mut tally: ResMut<Tally>) -> Status {
        tally.0 += 1;
        Status::Done
    }
}

#[test]
fn a_behaviour_that_prediction_gives_to_what_it_does_not_predict_runs_once() {
    let (mut lab, client, _) = pressing(|world, _| world.commands().do_later(all::<Bell>(world)[0], Glint));
    for presses in 1..=3 {
        press(&mut lab, client);
        lab.run(40).unwrap();
        assert_eq!(log::<Tally>(lab.client(client)).0, presses);
    }
}

#[test]
fn a_sound_and_a_burst_from_predicted_code_come_once() {
    let (mut lab, client, _) = pressing(|world, _| {
        world.resource_mut::<Sounds>().into_iter().for_each(|sounds| sounds.play(Sound::new("bell.wav").unwrap()));
        world.resource_mut::<Particles>().into_iter().for_each(|it| it.burst(Burst::new(Vec3::ZERO, Color::WHITE)));
    });
    for presses in 1..=3 {
        press(&mut lab, client);
        lab.run(40).unwrap();
        assert_eq!(log::<Sounds>(lab.client(client)).waiting().len(), presses);
        assert_eq!(log::<Particles>(lab.client(client)).bursts().count(), presses);
    }
}

/// Counts the presses that find no shield.
fn raise<Shield: Component>(world: &mut World, hero: Entity, shield: Shield) {
    let is_new = !world.has::<Shield>(hero);
    world.resource_mut::<Tally>().unwrap().0 += u32::from(is_new);
    world.insert(hero, shield).unwrap();
}

#[test]
fn every_rollback_undoes_an_insert_that_prediction_made() {
    let shields: [fn(&mut World, Entity); 2] =
        [|world, hero| raise(world, hero, Hint), |world, hero| raise(world, hero, Cursed)];
    for shield in shields {
        let (mut lab, client, _) = pressing(shield);
        press(&mut lab, client);
        for tick in 0..40 {
            assert_eq!(log::<Tally>(lab.client(client)).0, 1, "{tick} ticks after the press");
            lab.run(1).unwrap();
        }
    }
}

#[test]
fn a_mispredicted_insert_goes_however_many_rollbacks_have_repeated_it() {
    let (mut lab, client, hero) = pressing(|world, hero| world.insert(hero, Hint).unwrap());
    press(&mut lab, client);
    // The server falls asleep just before the press reaches it.
    lab.run(2).unwrap();
    server(&mut lab).get_mut::<Hero>(hero).unwrap().is_asleep = true;
    assert!(seen::<Hint>(&lab, client, hero).is_some());
    lab.run(40).unwrap();
    assert!(!lab.server().world().has::<Hint>(hero) && seen::<Hint>(&lab, client, hero).is_none());
}

#[derive(Component, Clone)]
struct Engine(SoundHandle);

fn toggle_engine(world: &mut World, hero: Entity) {
    let running = world.get_optional::<Engine>(hero).map(|engine| engine.0);
    let Ok(sounds) = world.resource_mut::<Sounds>() else { return };
    if let Some(sound) = running {
        sounds.stop(sound, 0.0);
        world.remove::<Engine>(hero).unwrap();
    } else {
        let sound = sounds.start(Sound::new("engine.wav").unwrap().looping());
        world.insert(hero, Engine(sound)).unwrap();
    }
}

#[test]
fn a_loop_from_predicted_code_starts_once_and_keeps_its_handle() {
    // The short pauses put several presses into one replay.
    for pause in [1, 4, 40] {
        let (mut lab, client, hero) = pressing(toggle_engine);
        let mut handles = Vec::new();
        for presses in 1..=5 {
            press(&mut lab, client);
            handles.extend(seen::<Engine>(&lab, client, hero).map(|engine| engine.0));
            assert_eq!(seen::<Engine>(&lab, client, hero).is_some(), presses % 2 == 1);
            lab.run(pause).unwrap();
        }
        lab.run(40).unwrap();
        let sounds = log::<Sounds>(lab.client(client));
        assert_eq!(sounds.waiting().len(), 3);
        assert_eq!(handles.iter().map(|&it| sounds.is_playing(it)).collect::<Vec<_>>(), [false, false, true]);
        assert_eq!(seen::<Engine>(&lab, client, hero).unwrap().0, handles[2]);
    }
}

#[test]
fn a_mispredicted_loop_stops() {
    let (mut lab, client, hero) = pressing(toggle_engine);
    press_in_vain(&mut lab, client, hero);
    let Engine(sound) = seen(&lab, client, hero).unwrap();
    assert!(log::<Sounds>(lab.client(client)).is_playing(sound));
    lab.run(40).unwrap();
    let sounds = log::<Sounds>(lab.client(client));
    assert!(seen::<Engine>(&lab, client, hero).is_none() && !sounds.is_playing(sound) && sounds.waiting().len() == 1);
}

#[derive(Component, Default)]
#[component(outside, on_add = Self::start, on_remove = Self::stop)]
struct Whistle(Option<SoundHandle>);

impl Whistle {
    fn start(&mut self, cx: &mut Context) {
        self.0 = cx.resource_mut::<Sounds>().ok().map(|it| it.start(Sound::new("air.wav").unwrap().looping()));
    }

    fn stop(&mut self, cx: &mut Context) {
        self.0.into_iter().for_each(|sound| cx.resource_mut::<Sounds>().unwrap().stop(sound, 0.0));
    }
}

#[test]
fn a_loop_that_the_hooks_of_a_predicted_spawn_keep_goes_on_playing() {
    let (mut lab, client, _) = pressing(|world, _| {
        let balloon = world.commands().spawn_prefab("balloon");
        world.commands().insert(balloon, Whistle::default());
    });
    press(&mut lab, client);
    for _ in 0..40 {
        lab.run(1).unwrap();
        let (whistles, sounds) = (lab.client(client).world().view::<&Whistle>(), log::<Sounds>(lab.client(client)));
        assert_eq!(whistles.iter().map(|it| sounds.is_playing(it.0.unwrap())).collect::<Vec<_>>(), [true]);
    }
}
