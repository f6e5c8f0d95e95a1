//! What a save cannot keep is an error, unless it is marked.

use graftwork::prelude::*;
use graftwork::scene::SkipSave;

use crate::Points;
use crate::saves::reloaded;

#[derive(Component)]
struct Mana(u32);

struct Weather;

#[derive(Message, Clone)]
struct Boom;

#[derive(Clone)]
struct Dance;

#[behaviour]
impl Dance {
    fn update(&mut self) -> Status {
        Status::Running
    }
}

#[derive(Default)]
struct Cache;

#[system]
fn remember(_: Local<Cache>) {}

struct Wind;

impl Module for Wind {}

fn refusal(world: &World) -> String {
    let folder = tempfile::tempdir().unwrap();
    let error = world.save(folder.path().join("save.ron")).unwrap_err().to_string();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    error
}

#[test]
fn each_type_that_would_be_lost_is_named_with_its_fix_until_it_is_skipped() {
    let mut app = App::new();
    app.add_system(remember).add_module(Wind).tick().unwrap();
    let world = app.world_mut();
    let mage = world.spawn((Mana(3), Points(1)));
    world.spawn(Mana(4));
    world.insert_resource(Weather);
    world.send_after(9, None, To::All, Boom);
    world.send(None, To::All, Boom);
    world.do_later(mage, Dance).unwrap();
    let error = refusal(world);
    let expected = [
        (
            "the component `scene::unsaved::Mana` of entity 0v1",
            "derive `Authoring` for it, or mark it `#[component(skip_save)]`",
        ),
        ("the resource `scene::unsaved::Wind`", "or call `World::skip_save` for it"),
        ("the resource `scene::unsaved::Weather`", "`#[resource(skip_save)]`"),
        ("the waiting message `scene::unsaved::Boom`", "`#[message(skip_save)]`"),
        ("the system `scene::unsaved::remember`: `scene::unsaved::Cache`", "`World::skip_save`"),
    ];
    assert_eq!(error.lines().count(), expected.len(), "{error}");
    for (line, (what, fix)) in error.lines().zip(expected) {
        assert!(line.contains(&format!("{what} has no file form")) && line.contains(fix), "{line}");
    }

    world.skip_save::<Mana>();
    world.skip_save::<Wind>();
    world.skip_save::<Weather>();
    world.skip_save::<Boom>();
    world.skip_save::<Cache>();
    let error = refusal(world);
    assert!(
        error.contains("the behaviour `Dance` has no file form") && error.contains("`World::skip_save`"),
        "{error}"
    );
    world.skip_save::<Dance>();
    for (loaded, _) in reloaded(world) {
        assert_eq!((loaded.len(), loaded.view::<&Points>().iter().count(), loaded.waiting_messages()), (2, 1, 0));
    }
}

#[derive(Component, Authoring)]
#[component(skip_save)]
struct Glow;

#[derive(Component)]
#[component(outside)]
struct Sprite;

#[derive(Resource, Authoring, Clone)]
#[resource(skip_save)]
struct Volume(f32);

#[derive(Message)]
#[message(skip_save)]
struct Click;

#[test]
fn what_is_marked_is_left_out() {
    let mut world = World::new();
    let lamp = world.spawn((Points(1), Glow, Sprite));
    let [spark, ember] = [world.spawn((SkipSave, Mana(1))), world.spawn(Mana(2))];
    world.set_parent(spark, lamp).and(world.set_parent(ember, spark)).unwrap();
    world.insert_resource(Volume(0.5));
    world.send(None, To::All, Click);
    for (loaded, level) in reloaded(&world) {
        let [lamp] = level.entities()[..] else { panic!("{level:?}") };
        assert!(loaded.has::<Points>(lamp) && !loaded.has::<Glow>(lamp) && loaded.children(lamp).is_empty());
        assert!(!loaded.has_resource::<Volume>() && loaded.waiting_messages() == 0);
    }
}

#[derive(Component, Authoring)]
#[component(on_add = Self::added)]
struct Model {
    size: u32,
    #[authoring(skip)]
    area: u32,
}

impl Model {
    fn added(&mut self, cx: &mut Context) {
        self.area = self.size * self.size;
        cx.commands().insert(cx.entity(), Sprite);
        cx.commands().spawn((SkipSave, Glow));
    }
}

#[test]
fn add_hooks_make_again_what_is_not_saved() {
    let mut world = World::new();
    world.spawn(Model { size: 3, area: 0 });
    for (loaded, level) in reloaded(&world) {
        let model = level.entities()[0];
        assert_eq!((loaded.get::<Model>(model).unwrap().area, loaded.has::<Sprite>(model)), (9, true));
        assert_eq!((loaded.len(), loaded.view::<&Glow>().iter().count()), (2, 1));
    }
}
