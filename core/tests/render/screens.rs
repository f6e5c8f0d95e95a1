#![cfg(feature = "render")]

use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud, Key, Menu, Pad, Settings};
use graftwork::ui::{Gui, egui};

use crate::app;

fn frames(app: &mut App) -> Gui {
    (0..4).for_each(|_| app.draw(1.0).unwrap());
    app.world().resource::<Gui>().unwrap().clone()
}

#[test]
fn a_games_window_takes_clicks_and_text() {
    #[derive(Default, Resource)]
    #[resource(outside)]
    struct Order(String, u32);

    let mut app = app();
    app.world_mut().insert_resource(Order("tea".into(), 0));
    let shop = |gui: Res<Gui>, mut order: ResMut<Order>| {
        egui::Window::new("Shop").show(&gui.context(), |ui| {
            ui.text_edit_singleline(&mut order.0);
            order.1 += u32::from(ui.button("Buy").clicked());
        });
    };
    app.add_system(System::new(shop).stage(Stage::Draw));
    let gui = frames(&mut app);
    assert!(gui.click("Buy!").unwrap_err().to_string().contains("did you mean `Buy`"));
    gui.click("tea").unwrap();
    gui.press(Key::End);
    gui.type_text(" и кофе");
    gui.click("Buy").unwrap();
    frames(&mut app);
    assert_eq!(app.world().resource().map(|it: &Order| (&*it.0, it.1)), Ok(("tea и кофе", 1)));
    assert!(gui.image("absent.png").unwrap_err().to_string().contains("absent.png") && app.checkpoint().is_ok());
}

#[test]
fn a_gamepad_alone_works_the_settings_page() {
    let mut app = app();
    app.world_mut().resource_mut::<Menu>().unwrap().open_page(Menu::SETTINGS);
    let gui = frames(&mut app);
    // From "Back", past the voices to the music, and up through the name to the tabs.
    let ups = |count| std::iter::repeat_n(Pad::Up, count);
    for pad in ups(2).chain([Pad::Left; 4]).chain(ups(6)).chain([Pad::South]).chain(ups(2)).chain([Pad::South]) {
        gui.press(pad);
        frames(&mut app);
    }
    let settings = app.world().resource::<Settings>().unwrap();
    assert!((settings.volumes.music - 0.8).abs() < 1e-6 && settings.full_screen, "{settings:?}");
    assert!(gui.texts().contains(&"Leap".to_owned()), "{:?}", gui.texts());
    gui.press(Pad::East);
    frames(&mut app);
    assert!(!app.world().resource::<Menu>().unwrap().is_open() && gui.texts().is_empty());
}

#[test]
fn a_page_that_nothing_offers_closes() {
    let mut app = app();
    app.world_mut().resource_mut::<Menu>().unwrap().open_page("Attic");
    frames(&mut app);
    let menu = app.world().resource::<Menu>().unwrap();
    assert!(!menu.is_open() && menu.pages() == [Menu::SETTINGS]);
}

#[test]
fn bars_are_kept_in_range_and_images_last_a_frame() {
    let mut app = app();
    let hud = app.world_mut().resource_mut::<Hud>().unwrap();
    assert_eq!([-1.0, 0.4, 9.0, f32::NAN].map(|it| hud.bar(Anchor::Top, "", it).bar().unwrap()), [0.0, 0.4, 1.0, 0.0]);
    assert!(hud.image(Anchor::Center, "../a.png", 9.0).is_err() && hud.image(Anchor::Center, "a.png", 9.0).is_ok());
    app.draw(1.0).unwrap();
    let hud = app.world_mut().resource_mut::<Hud>().unwrap();
    assert!(hud.images().is_empty() && hud.line(Anchor::Top, "").bar().is_none());
}
