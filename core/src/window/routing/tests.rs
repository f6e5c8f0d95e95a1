use glam::Vec2;

use super::*;
use crate::app::{App, Stage, System};
use crate::ecs::Res;
use crate::input::{ActionState, Keyboard, MouseButton, Pad};

#[derive(graftwork_macros::Actions, Default)]
struct Moves {
    #[action(held = [Key::Space, Pad::South])]
    jump: bool,
    #[action(held = Key::C)]
    duck: bool,
}

struct Desk(Router, App);

impl Desk {
    fn new() -> Self {
        let mut app = App::new();
        crate::render::install(&mut app);
        Self(Router { gui: app.world().resource::<Gui>().unwrap().clone(), ..Router::default() }, app)
    }

    fn send(&mut self, events: &[Event]) {
        self.0.route(events, 1.0, &mut self.1).unwrap();
        (0..3).for_each(|_| self.1.draw(1.0).unwrap());
        self.0.gui.texts();
    }

    fn tap(&mut self, control: impl Into<Control> + Copy) {
        self.send(&[Event::Press(control.into()), Event::Release(control.into())]);
    }

    fn click(&mut self, text: &str) {
        let (_, place) = self.0.gui.shown().into_iter().find(|it| it.0 == text).expect(text);
        self.send(&[Event::Point(<[f32; 2]>::from(place.center()).into())]);
        self.send(&[Event::Press(MouseButton::Left.into())]);
        assert!(!self.get::<Mouse>().held(MouseButton::Left), "the game has the click on {text}");
        self.send(&[Event::Release(MouseButton::Left.into())]);
    }

    fn get<R: 'static>(&mut self) -> &mut R {
        self.1.world_mut().resource_mut().unwrap()
    }
}

#[test]
fn a_key_is_rebound_cleared_and_reset_on_the_settings_page() {
    let mut desk = Desk::new();
    desk.get::<Menu>().open_page(Menu::SETTINGS);
    desk.send(&[]);
    desk.click("Controls");
    desk.click("Space");
    desk.tap(Key::Escape);
    assert!(desk.get::<Menu>().is_open(), "Esc only cancels");
    for (slot, control) in [("Space", Control::Key(Key::J)), ("Pad A", Pad::East.into()), ("C", Key::Backspace.into())]
    {
        desk.click(slot);
        desk.tap(control);
    }
    let input = &desk.get::<Settings>().input;
    assert_eq!(
        [Moves::JUMP, Moves::DUCK].map(|it| input.controls(it)),
        [vec![Key::J.into(), Pad::East.into()], vec![]]
    );
    desk.tap(Key::Escape);
    desk.send(&[Event::Press(Key::J.into())]);
    assert!(desk.get::<ActionState<Moves>>().jump);
    desk.tap(Pad::North);
    assert_eq!(desk.get::<Settings>().prompt(Moves::JUMP), "Pad B");

    desk.get::<Menu>().open_page(Menu::SETTINGS);
    desk.send(&[]);
    assert!(!desk.get::<ActionState<Moves>>().jump, "the menu lets the keys go");
    desk.click("Controls");
    desk.click("Reset the controls");
    assert_eq!(desk.get::<Settings>().to_ron(), Settings::default().to_ron());
}

#[test]
fn a_games_window_keeps_its_clicks_and_its_typing_and_nothing_else() {
    let (mut desk, text) = (Desk::new(), std::rc::Rc::new(std::cell::RefCell::new("a".to_owned())));
    let typed = std::rc::Rc::clone(&text);
    let note = move |gui: Res<Gui>| {
        _ = egui::Window::new("Note").show(&gui.context(), |ui| ui.text_edit_singleline(&mut *typed.borrow_mut()))
    };
    desk.1.add_system(System::new(note).stage(Stage::Draw));
    desk.send(&[Event::Press(Key::Tab.into()), Event::Press(Key::W.into()), Event::Type("w".into())]);
    assert!(desk.get::<Keyboard>().held(Key::W));
    desk.click("a");
    desk.send(&[Event::Press(Key::End.into()), Event::Press(Key::S.into()), Event::Type("s".into())]);
    assert!([Key::W, Key::S].iter().all(|&key| !desk.get::<Keyboard>().held(key)) && *text.borrow() == "as");
    desk.send(&[Event::Point(Vec2::new(900.0, 600.0)), Event::Press(MouseButton::Left.into())]);
    desk.send(&[Event::Press(Key::D.into())]);
    assert!(desk.get::<Keyboard>().held(Key::D));
}

#[test]
fn the_pointer_is_freed_with_the_focus_and_the_click_that_returns_it_is_no_shot() {
    let mut desk = Desk::new();
    desk.get::<Mouse>().capture(true);
    for leaving in [Event::LoseFocus, Event::Press(Key::Escape.into())] {
        desk.send(&[leaving]);
        desk.0.route(&[Event::Point(Vec2::ZERO), Event::Point(Vec2::ONE)], 1.0, &mut desk.1).unwrap();
        desk.1.draw(1.0).unwrap();
        assert!(!desk.get::<Mouse>().is_captured() && desk.get::<Mouse>().motion() == Vec2::ZERO);
        for is_shot in [false, true] {
            desk.send(&[Event::Press(MouseButton::Left.into())]);
            assert_eq!(
                (desk.get::<Mouse>().is_captured(), desk.get::<Mouse>().held(MouseButton::Left)),
                (true, is_shot)
            );
            desk.send(&[Event::Release(MouseButton::Left.into())]);
        }
    }
}

#[test]
fn an_open_text_entry_has_every_key_until_enter() {
    let mut desk = Desk::new();
    let draw = |gui: Res<Gui>, mut entry: crate::ecs::ResMut<TextEntry>| {
        crate::render::gpu::overlay::draw_text_entry(&gui, &mut entry)
    };
    desk.1.add_system(System::new(draw).stage(Stage::Draw));
    desk.get::<TextEntry>().open("Say");
    desk.send(&[]);
    let [enter, w, d] = [Key::Enter, Key::W, Key::D].map(Control::Key);
    let typing = [Event::Repeat(enter), Event::Type("w".into()), Event::Press(w), Event::Type("ж".into())];
    desk.send(
        &[typing, [Event::Press(enter), Event::Repeat(enter), Event::Type("d".into()), Event::Press(d)]].concat(),
    );
    desk.send(&[]);
    assert_eq!(desk.get::<TextEntry>().take_line().as_deref(), Some("wж"));
    assert_eq!([Key::W, Key::Enter, Key::D].map(|key| desk.get::<Keyboard>().held(key)), [false, false, true]);
}
