use super::details::Detail;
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

fn frame(tools: &mut Tools, app: &mut App, pixels: Vec2) -> Canvas {
    let mut canvas = Canvas::default();
    canvas.begin_frame(pixels);
    app.tick().unwrap();
    tools.update(app, Duration::from_millis(300));
    tools.draw_marks(&mut canvas, app).unwrap();
    tools.draw_panels(&mut canvas, app);
    canvas
}

fn opened(app: &mut App) -> Tools {
    let mut tools = Tools::default();
    assert!(!tools.intercept(Event::Press(Key::PageDown), app) && tools.intercept(Event::Press(Key::F3), app));
    (0..4).for_each(|_| drop(frame(&mut tools, app, Vec2::new(1280.0, 720.0))));
    tools
}

#[test]
fn the_inspector_shows_bases_behaviours_and_messages() {
    let (mut app, tank) = app();
    assert_eq!(opened(&mut app).inspector.selected(), Some(tank));
    let details = details::of(app.world(), tank);
    let item = |name: &str, remark: &str| Detail::Item(name.into(), remark.into());
    assert_eq!(details[..3], [Detail::Section("BEHAVIOURS"), item("Wait", "running"), item("Wait", "waiting")]);
    let value = Detail::Value("(speed: 0.33, motto: \"v 1.2345 \")".into());
    assert!(
        details.windows(2).any(|it| it[0] == item("Tank", "› Vehicle · dyn Armoured") && it[1] == value),
        "{details:?}"
    );
    assert!(details.contains(&Detail::Value("(2, true)".into())), "{details:?}");
    assert_eq!(details.last(), Some(&item("Rumble ×3", "Бег� → all, tick 3")));
}

#[test]
fn the_tools_leave_the_state_and_the_games_keys_alone() {
    let ((mut watched, _), (mut plain, _)) = (app(), app());
    let mut tools = opened(&mut watched);
    (0..4).for_each(|_| plain.tick().unwrap());
    assert_eq!(watched.world().state_hash(), plain.world().state_hash());
    assert!(watched.checkpoint().is_ok());
    assert!(!tools.intercept(Event::Press(Key::W), &mut watched));
    plain.world_mut().insert_resource(NoTools);
    assert!(!Tools::default().intercept(Event::Press(Key::F3), &mut plain));
}

#[test]
fn keys_and_clicks_select_entities() {
    let (mut app, tank) = app();
    let mut tools = opened(&mut app);
    let mut select = |events: &[Event]| {
        events.iter().for_each(|&event| _ = tools.intercept(event, &mut app));
        frame(&mut tools, &mut app, Vec2::new(1280.0, 720.0));
        tools.inspector.selected().unwrap()
    };
    let click = |x, y, button| [Event::Point { pixel: Vec2::ZERO, spot: Vec2::new(x, y) }, Event::Click(button)];
    let other = select(&[Event::Press(Key::PageDown); 3]);
    assert_ne!(other, tank);
    assert_eq!(select(&click(1000.0, 45.0, MouseButton::Left)), tank);
    assert_eq!(select(&click(640.0, 100.0, MouseButton::Right)), tank);
    assert_eq!(select(&click(650.0, 350.0, MouseButton::Right)), other);
}

#[test]
fn the_panels_fit_the_window_and_outlive_their_entity() {
    let (mut app, tank) = app();
    let mut tools = opened(&mut app);
    for pixels in [[640.0, 360.0], [500.0, 1000.0], [3840.0, 2160.0]] {
        let canvas = frame(&mut tools, &mut app, pixels.into());
        assert!(canvas.area().contains(canvas.inked().at(1.0, 1.0)), "{pixels:?}: {:?}", canvas.inked());
    }
    app.world_mut().despawn(tank).unwrap();
    frame(&mut tools, &mut app, Vec2::ONE);
    assert_eq!(tools.inspector.heading(app.world()).1, "despawned");
}

#[test]
fn a_generic_message_is_named_without_modules() {
    let names = ["Msg::Heal", "Updated<game::score::Score>", "Pair<a::B<c::D>, e::F>"].map(messages::without_paths);
    assert_eq!(names, ["Msg::Heal", "Updated<Score>", "Pair<B<D>, F>"]);
}
