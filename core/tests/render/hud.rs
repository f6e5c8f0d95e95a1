use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud, HudLine, TextEntry};

#[test]
fn each_frame_starts_with_an_empty_hud_and_plain_lines() {
    let mut app = crate::app();
    let write = |mut hud: ResMut<Hud>, mut frame: Local<u32>| {
        *frame += 1;
        let line = hud.line(Anchor::Top, *frame);
        if *frame == 1 {
            line.set_value("first").set_color(Color::BLACK).set_size(40.0);
        }
    };
    app.add_system(System::new(write).stage(Stage::Draw));
    (0..2).for_each(|_| app.draw(0.0).unwrap());
    let [line] = app.world().resource::<Hud>().unwrap().lines() else { panic!("expected one line") };
    assert_eq!((line.text(), line.value(), line.color(), line.size()), ("2", "", Color::WHITE, 18.0));
}

#[test]
fn a_players_text_stays_on_one_line_of_limited_length_and_size() {
    let mut hud = Hud::default();
    let line = hud.line(Anchor::Top, "Zoë\n\u{1b}[2J").set_value("é".repeat(10_000)).set_size(1e9);
    assert_eq!((line.text(), line.value().chars().count(), line.size()), ("Zoë��[2J", HudLine::MAX_CHARS, 120.0));
}

#[test]
fn a_players_text_cannot_add_a_column() {
    let mut hud = Hud::default();
    let line = hud.line(Anchor::Center, "name").set_value("old").set_value("a\tb").add_value("").add_value(3);
    assert_eq!(line.values().collect::<Vec<_>>(), ["a�b", "", "3"]);
}

#[test]
fn a_typed_line_is_taken_once_unless_it_is_blank_or_dropped() {
    let mut entry = TextEntry::default();
    let long = format!(" γεια\n{}", "я".repeat(500));
    for (text, finish) in
        [(&*long, TextEntry::submit as fn(&mut _)), ("  ", TextEntry::submit), ("no", TextEntry::cancel)]
    {
        entry.open("Say");
        entry.insert(text);
        finish(&mut entry);
    }
    assert_eq!(entry.take_line(), Some(format!("γεια{}", "я".repeat(195))));
    assert_eq!((entry.take_line(), entry.is_open()), (None, false));
}
