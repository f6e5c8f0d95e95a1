use graftwork::animation::{Animator, Tint};
use graftwork::behaviour::{Condition, If, Sequence};
use graftwork::prelude::*;
use graftwork::scene::{Name, Section, types};

use crate::common::assert_names;
use crate::stage::{Climb, Height, Meddle, Stage, note, steps};

#[derive(Authoring, Clone)]
struct Above(f32);

impl Condition for Above {
    fn holds(&self, cx: &Context) -> bool {
        cx.get::<Height>(cx.entity()).is_ok_and(|height| height.0 > self.0)
    }
}

#[derive(Message, Authoring, Clone)]
enum Bell {
    Ring { times: u8 },
}

#[derive(Component, Authoring)]
struct Porter;

#[listener]
impl Porter {
    #[on(Bell::Ring { times })]
    fn ring(&mut self, times: &u8, cx: &mut Context) {
        note(cx, format_args!("{times} rings"));
    }
}

/// Lifts another entity.
#[derive(Authoring, Clone)]
struct Lift {
    whom: Entity,
}

#[behaviour]
impl Lift {
    fn update(&mut self, cx: &mut Context) -> graftwork::Result<Status> {
        cx.get_mut::<Height>(self.whom)?.0 += 10.0;
        Ok(Status::Done)
    }
}

const LEVEL: &str = r#"(version: 1, entities: [
    (name: "actor", components: {
        "Behaviours": (queue: [
            Repeat(times: 2, behaviour: Sequence([
                Parallel([MoveBy(offset: (3, 0, 0), seconds: 0.1), Jump(height: 1, seconds: 0.2), Steps(name: "a", left: 3)]),
                Parallel([Sequence([Wait(seconds: 0.05), Animate("nod")]), Animate("bob")]),
                TurnBy(axis: (0, 1, 0), degrees: 45, seconds: 0.05),
            ])),
            Repeat(until: Above(3), behaviour: Race([Climb, Wait(seconds: 0.05)])),
            If(condition: Above(100), then: Climb, otherwise: SendMessage(to: Entity("porter"), message: Bell(Ring(times: 2)))),
            Lift(whom: "porter"),
            MoveTo(target: (1, 2, 3), seconds: 0.05),
            TurnTo(rotation: (0, 180, 0), seconds: 0.05),
        ]),
        "Transform": (),
        "Height": 0,
        "Animator": (playing: "bob", clips: [
            (name: "bob", looping: true, position: [(0, (0, 0, 0)), (0.1, (0, 0.5, 0)), (0.2, (0, 0, 0))]),
            (name: "nod", rotation: [(0, (0, 0, 0)), (0.1, (30, 0, 0))], color: [(0.1, (1, 0, 0, 1))]),
        ]),
    }),
    (name: "porter", components: { "Porter": (), "Height": 0 }),
])"#;

fn spawned(scene: &Scene) -> Stage {
    let mut stage = Stage::new();
    stage.with(World::despawn).unwrap();
    stage.actor = scene.spawn(stage.world()).unwrap().entity("actor").unwrap();
    stage
}

fn with_queue(queue: &str) -> graftwork::Result<Scene> {
    let actor = format!(r#"(name: "actor", components: {{ "Height": 0, "Behaviours": {queue} }})"#);
    Scene::from_ron(&format!("(version: 1, entities: [\n{actor}\n])"))
}

fn reloaded(stage: &mut Stage, file: &str) -> graftwork::Result<Stage> {
    let folder = tempfile::tempdir()?;
    stage.world().save(folder.path().join(file))?;
    Ok(spawned(&Scene::load(folder.path().join(file))?))
}

/// All that can be seen of the next tick.
fn next_tick(stage: &mut Stage) -> String {
    stage.run(1);
    let calls: Vec<_> = stage.log().split(", ").filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect();
    let (world, actor) = (stage.app.world(), stage.actor);
    let mut heights: Vec<_> = world.view::<(&Name, &Height)>().iter().map(|it| format!("{it:?}")).collect();
    heights.sort();
    let looks = (stage.get::<Transform>(), world.get::<Tint>(actor).ok(), stage.get::<Animator>().current());
    format!("{calls:?} {heights:?} {looks:?} {:?}", world.behaviour_names(actor))
}

#[test]
fn a_scene_gives_orders_with_conditions_messages_and_names() {
    let mut stage = spawned(&Scene::from_ron(LEVEL).unwrap());
    assert_eq!(stage.log(), "0 a.start");
    assert_eq!(stage.run_out(), 2 * (12 + 12 + 3) + 6 + 1 + 1 + 3 + 3);
    assert!(stage.log().ends_with("60 climb.cancel at 6, 61 2 rings"));
    let mut heights: Vec<_> = stage.world().view::<&Height>().iter().map(|height| height.0).collect();
    heights.sort_by(f32::total_cmp);
    assert_eq!(heights, [6.0, 10.0]);
}

#[test]
fn a_save_from_any_tick_goes_on_exactly_as_the_world_did() {
    let scene = Scene::from_ron(LEVEL).unwrap();
    let mut original = spawned(&scene);
    original.log();
    let expected: Vec<_> = (0..70).map(|_| next_tick(&mut original)).collect();

    // Each tick is that of a world loaded from the save of the one before.
    let mut stage = spawned(&scene);
    for (tick, expected) in expected.iter().enumerate() {
        stage = reloaded(&mut stage, ["save.ron", "save.json"][tick % 2]).unwrap();
        assert_eq!(stage.log(), "", "loading calls nothing");
        assert_eq!(next_tick(&mut stage), *expected, "tick {tick}");
    }
}

#[test]
fn a_loaded_behaviour_is_still_owed_its_cancel_and_a_pause_is_kept() {
    let mut stage = spawned(&with_queue("(queue: [Sequence([Climb])])").unwrap());
    stage.run(2);
    stage.with(World::pause_behaviours).unwrap();
    let mut stage = reloaded(&mut stage, "save.ron").unwrap();
    stage.run(2);
    stage.with(World::remove::<Height>).unwrap();
    assert_eq!(stage.log(), "2 climb.cancel at 2");
}

#[test]
fn each_copy_of_a_prefab_has_its_own_orders() {
    let text =
        r#"(version: 1, prefabs: [(name: "climber", components: { "Height": 0, "Behaviours": (queue: [Climb]) })])"#;
    let mut stage = Stage::new();
    Scene::from_ron(text).unwrap().spawn(stage.world()).unwrap();
    let climbers = [(); 2].map(|()| {
        let climber = stage.world().spawn_prefab("climber").unwrap();
        stage.run(1);
        climber
    });
    assert_eq!(climbers.map(|climber| stage.world().get::<Height>(climber).unwrap().0), [2.0, 1.0]);
}

#[test]
fn faults_are_found_when_the_scene_loads() {
    #[derive(Authoring)]
    struct Unique;

    #[behaviour(animation = "wave")]
    impl Unique {}

    let cases = [
        ("Climbb", "unknown behaviour `Climbb`; did you mean `Climb`?"),
        ("Wait", "`Wait` lacks `seconds`; add `seconds: 1.5`"),
        ("Wait(seconds: -1)", "`seconds` cannot be negative"),
        ("Height(1)", "`Height` is a component, not a behaviour"),
        ("Unique", "`Unique` is not a behaviour that is `Clone`"),
        ("7", "takes a behaviour, not"),
        ("Repeat(until: Abov(1), behaviour: Climb)", "did you mean `Above`?"),
        ("Sequence([Climb, Jump(height: 1, seconds: 1)])", "`Jump` needs a `Transform`; add one"),
        ("TurnBy(axis: (0, 0, 0), degrees: 1, seconds: 1)", "`axis` must be finite and not zero"),
        (&format!("{}Climb{}", "Sequence([".repeat(70), "])".repeat(70)), "64"),
    ];
    for (behaviour, fault) in cases {
        assert_names(with_queue(&format!("(queue: [{behaviour}])")), &[":2:", fault]);
    }
    let changed = |from, to| Scene::from_ron(&LEVEL.replace(from, to));
    assert_names(changed(r#"Animate("nod")"#, r#"Animate("node")"#), &["`Animate`", r#"no clip "node""#]);
    assert_names(changed(r#"playing: "bob""#, r#"playing: "bop""#), &[":17:", r#"no clip "bop""#]);
    assert_names(changed("(0.2, (0, 0, 0))", "(0.05, (0, 0, 0))"), &[":18:", "must come before the one at 0.1"]);
}

#[test]
fn a_save_leaves_out_a_type_that_is_skipped_but_never_half_a_combination() {
    let unsaved = Meddle { method: "", act: |_| Ok(()) };
    let mut stage = spawned(&with_queue("()").unwrap());
    stage.later(unsaved.clone());
    stage.later(steps("a", 1));
    assert_names(reloaded(&mut stage, "save.ron"), &["`Meddle`", "`World::skip_save`"]);
    stage.world().skip_save::<Meddle>();
    assert_eq!(reloaded(&mut stage, "save.ron").unwrap().log(), "0 a.start");

    stage.now(Sequence::new().then(unsaved));
    assert_names(reloaded(&mut stage, "save.ron"), &["behaviours of 0v2", "`Meddle`", "`Authoring`"]);
    stage.now(If::new(|_: &Context| true, Climb));
    assert_names(reloaded(&mut stage, "save.ron"), &["the condition", "closure", "`Authoring`"]);
}

#[test]
fn behaviours_conditions_and_messages_are_listed_for_tools() {
    let section = |name| types().find(|ty| ty.name() == name).map(|ty| ty.section());
    let expected = [Section::Behaviours, Section::Behaviours, Section::Conditions, Section::Messages].map(Some);
    assert_eq!(["MoveBy", "Lift", "Above", "Bell"].map(section), expected);
}
