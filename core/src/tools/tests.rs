use glam::Vec2;

use super::*;
use crate::behaviour::Wait;
use crate::ecs::{Entity, World};
use crate::message::To;
use crate::scene::{Authoring, Name};
use crate::spatial::Transform;
use crate::{Message, hybrid_component};

#[hybrid_component]
trait Armoured {}

#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
struct Vehicle {
    speed: f32,
}

#[hybrid_component]
impl Armoured for Vehicle {}

#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
struct Tank {
    #[base]
    vehicle: Vehicle,
    motto: String,
}

#[derive(crate::Component, Clone)]
struct Fuel(f32, bool);

#[derive(Message, Clone, Debug)]
struct Rumble;

fn app() -> (App, Entity) {
    let mut app = App::new();
    crate::render::install(&mut app);
    let tank = Tank { vehicle: Vehicle { speed: 1.0 / 3.0 }, motto: "v 1.2345 ".into() };
    let tank = app.world_mut().spawn((tank, Fuel(2.004, true), Name::new("Бег\n")));
    app.world_mut().spawn(Transform::default());
    (0..2).for_each(|_| app.world_mut().do_later(tank, Wait::seconds(9.0)).unwrap());
    app.add_system(move |world: &mut World| world.send(tank, To::All, Rumble));
    (app, tank)
}

/// The tools on an app, with no window.
struct Desk {
    tools: Tools,
    app: App,
    gui: Gui,
}

impl Desk {
    fn open(app: App) -> Self {
        let mut desk = Self { tools: Tools::default(), gui: app.world().resource::<Gui>().unwrap().clone(), app };
        assert!(!desk.press(Key::PageDown) && desk.press(Key::F3));
        desk.frames(4);
        desk
    }

    fn press(&mut self, control: impl Into<Control>) -> bool {
        self.tools.intercept(&Event::Press(control.into()), &mut self.app)
    }

    fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.app.tick().and_then(|()| self.app.draw(1.0)).unwrap();
            self.tools.update(&mut self.app, Duration::from_millis(300));
            self.tools.draw_marks(&self.gui, &mut self.app).unwrap();
            self.tools.draw_panels(&self.gui, &mut self.app);
        }
    }

    fn click(&mut self, text: &str) {
        self.gui.click(text).unwrap();
        self.frames(3);
    }

    fn shows(&self, texts: &[&str]) -> bool {
        self.gui.texts().windows(texts.len()).any(|shown| shown == texts)
    }
}

const TANK: &str = "(speed: 0.33, motto: \"v 1.2345 \")";

#[test]
fn the_inspector_shows_bases_behaviours_and_messages() {
    let desk = Desk::open(app().0);
    for texts in [
        &["BEHAVIOURS", "Wait", "running", "Wait", "waiting"][..],
        &["Tank", "› Vehicle · dyn Armoured", TANK],
        &["Fuel", "(2, true)"],
        &["Rumble ×3", "Бег� → all, tick 3"],
    ] {
        assert!(desk.shows(texts), "{texts:?} in {:?}", desk.gui.texts());
    }
}

#[test]
fn the_tools_leave_the_state_and_the_games_keys_alone() {
    let (mut desk, (mut plain, _)) = (Desk::open(app().0), app());
    (0..4).for_each(|_| plain.tick().and_then(|()| plain.draw(1.0)).unwrap());
    assert_eq!(desk.app.world().state_hash(), plain.world().state_hash());
    assert!(desk.app.checkpoint().is_ok() && !desk.press(Key::W));
    plain.world_mut().insert_resource(NoTools);
    assert!(!Tools::default().intercept(&Event::Press(Key::F3.into()), &mut plain));
}

#[test]
fn a_value_is_edited_and_a_wrong_one_changes_nothing() {
    let (app, tank) = app();
    let mut desk = Desk::open(app);
    desk.click(TANK);
    for (text, speed) in [("(speed: 9, moto: \"\")", 1.0 / 3.0), ("(speed: 9, motto: \"\")", 9.0)] {
        desk.gui.send(&Event::Shortcut(Key::A), 1.0);
        desk.gui.type_text(text);
        desk.gui.press(Key::Enter);
        desk.frames(3);
        assert_eq!(desk.app.world().get::<Vehicle>(tank).unwrap().speed, speed);
        assert_eq!(desk.gui.texts().iter().any(|it| it.contains("did you mean `motto`")), speed < 1.0);
    }
    desk.click("(2, true)");
    assert!(desk.shows(&["`Fuel` does not derive `Authoring`"]));
}

#[test]
fn keys_and_clicks_select_entities() {
    let (app, tank) = app();
    let mut desk = Desk::open(app);
    assert!((0..3).all(|_| desk.press(Key::PageDown)));
    let other = desk.tools.inspector.selected().unwrap();
    assert_ne!(other, tank);
    desk.frames(1);
    desk.click("Бег�");
    for (x, y, picked) in [(640.0, 100.0, tank), (650.0, 350.0, other)] {
        desk.gui.send(&Event::Point(Vec2::new(x, y)), 1.0);
        desk.press(MouseButton::Right);
        desk.frames(1);
        assert_eq!(desk.tools.inspector.selected(), Some(picked));
    }
}

#[test]
fn the_panels_fit_the_window_and_outlive_their_entity() {
    let (app, tank) = app();
    let mut desk = Desk::open(app);
    for pixels in [[640.0, 360.0], [500.0, 1000.0], [3840.0, 2160.0]] {
        desk.gui.set_window(pixels.into(), 1.0);
        desk.frames(3);
        assert!(desk.shows(&["Messages", "newest first"]) || desk.shows(&["newest first", "Messages"]), "{pixels:?}");
    }
    desk.app.world_mut().despawn(tank).unwrap();
    desk.gui.set_window(Vec2::ONE, 1.0);
    desk.frames(2);
    assert_eq!(desk.tools.inspector.heading(desk.app.world()).1, "despawned");
}

#[test]
fn a_generic_message_is_named_without_modules() {
    let names = ["Msg::Heal", "Updated<game::score::Score>", "Pair<a::B<c::D>, e::F>"].map(messages::without_paths);
    assert_eq!(names, ["Msg::Heal", "Updated<Score>", "Pair<B<D>, F>"]);
}
