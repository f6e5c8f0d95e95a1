//! Draws a [`Form`] in the middle of the window.

use glam::{Vec2, Vec3};

use super::form::{Answers, Form, Row};
use crate::app::App;
use crate::render::ui::{ACCENT, ALARM, Canvas, FAINT, MARGIN, PANEL, Pen, RAISED, ROUNDING, Rect, TEXT};
use crate::render::{self, Camera, Color, Material, Mesh, Pattern, Sky};
use crate::spatial::Transform;

const WIDTH: f32 = 440.0;
const PADDING: f32 = 32.0;
const ROW: f32 = 46.0;
const GAP: f32 = 10.0;
const HINTS: f32 = 30.0;
/// Of a note or a fault, which may come from a server.
const MAX_LINES: usize = 7;

const TITLE: Pen = Pen::bold(30.0, TEXT);
const NOTE: Pen = Pen::regular(15.0, FAINT);
const FAULT: Pen = Pen::regular(16.0, ALARM);
const ANSWER: Pen = Pen::regular(17.0, TEXT);
const INK: Color = PANEL.with_alpha(u8::MAX);

/// `seconds` moves the sign that it waits.
pub(super) fn draw(canvas: &mut Canvas, form: &mut Form, answers: &Answers, pointer: Vec2, seconds: f32) {
    let window = canvas.area();
    canvas.fill(window, 0.0, Color::rgb(8, 12, 24).with_alpha(120));
    let width = WIDTH.min(window.size.x - 2.0 * MARGIN) - 2.0 * PADDING;
    let paragraphs = [(&form.title, TITLE), (&form.note, NOTE), (&form.fault, FAULT)].map(|(text, pen)| {
        let lines = text.lines().flat_map(|line| canvas.wrap(line, width, pen)).take(MAX_LINES);
        (lines.collect::<Vec<_>>(), pen)
    });
    let paragraphs = paragraphs.iter().filter(|(lines, _)| !lines.is_empty());
    let text_height: f32 = paragraphs.clone().map(|(lines, pen)| lines.len() as f32 * pen.line_height() + GAP).sum();
    let waiting_height = if form.is_waiting { 30.0 } else { 0.0 };
    let height = text_height + waiting_height + form.rows.len() as f32 * (GAP + ROW) + HINTS;

    let mut rest = window.place(Vec2::new(width, height), 0.5, 0.47);
    canvas.fill(rest.grown(PADDING, PADDING - 6.0), 2.0 * ROUNDING, PANEL.with_alpha(246));
    for (lines, pen) in paragraphs {
        lines.iter().for_each(|line| canvas.text(line, rest.take_top(pen.line_height()), 0.5, *pen));
        rest.take_top(GAP);
    }
    if form.is_waiting {
        draw_dots(canvas, rest.take_top(waiting_height).at(0.5, 0.5), seconds);
    }
    form.places.clear();
    for (number, &row) in form.rows.iter().enumerate() {
        rest.take_top(GAP);
        let place = rest.take_top(ROW);
        draw_row(canvas, row, place, answers, number == form.focus, place.contains(pointer));
        form.places.push(place);
    }
    let hints = if form.on_escape.is_some() {
        "↑ ↓  move      Enter  choose      Esc  back"
    } else {
        "↑ ↓  move      Enter  choose"
    };
    rest.take_top(HINTS / 2.0);
    canvas.text(hints, rest, 0.5, Pen::regular(12.0, FAINT));
}

pub(super) fn draw_notice(canvas: &mut Canvas, text: &str) {
    let pen = Pen::bold(18.0, ALARM);
    let place = canvas.area().place(Vec2::new(canvas.width(text, pen), ROW), 0.5, 0.3);
    canvas.fill(place.grown(20.0, 0.0), ROUNDING, PANEL);
    canvas.text(text, place, 0.5, pen);
}

/// A plain with a few shapes on it, for when there is no game to show.
pub(super) fn backdrop() -> App {
    let mut app = App::new();
    let world = app.world_mut();
    world.insert_resource(Camera { target: Vec3::Y * 8.0, ..Camera::default() });
    let floor = Material::new(Color::rgb(120, 160, 215)).with_pattern(Pattern::Checker { size: 5.0, contrast: 0.12 });
    let plain = Mesh::Cuboid { half_extents: Vec3::new(400.0, 1.0, 400.0) };
    world.spawn((Transform::default(), plain, floor.without_shadow()));
    world.insert_resource(Sky { horizon: Color::rgb(150, 205, 255), ..Sky::default() });
    let (ball, capsule) = (Mesh::Ball { radius: 2.0 }, Mesh::Capsule { height: 6.0, radius: 1.5 });
    let cube = Mesh::Cuboid { half_extents: Vec3::splat(1.5) };
    for (x, z, mesh, color) in [
        (-14.0, -6.0, &capsule, Color::rgb(255, 160, 60)),
        (-24.0, -20.0, &cube, Color::rgb(255, 216, 58)),
        (-22.0, -40.0, &ball, Color::rgb(255, 130, 200)),
        (15.0, -8.0, &ball, Color::rgb(50, 220, 210)),
        (27.0, -22.0, &capsule, Color::rgb(195, 145, 255)),
        (24.0, -42.0, &cube, Color::rgb(255, 216, 58)),
    ] {
        let place = Transform::from_xyz(x, 1.0 + mesh.half_extents().y, z);
        world.spawn((place, mesh.clone(), Material::new(color).with_glow(0.3)));
    }
    render::install(&mut app);
    app
}

fn draw_row(canvas: &mut Canvas, row: Row, mut place: Rect, answers: &Answers, has_focus: bool, is_pointed_at: bool) {
    let raised = if is_pointed_at { RAISED.with_alpha(44) } else { RAISED };
    match row {
        Row::Button(_, label) => {
            canvas.fill(place, ROUNDING, if has_focus { ACCENT } else { raised });
            canvas.text(label, place, 0.5, Pen::bold(18.0, if has_focus { INK } else { TEXT }));
        }
        Row::Field(field, label) => {
            canvas.text(label, place.take_left(92.0), 0.0, Pen::bold(15.0, if has_focus { ACCENT } else { FAINT }));
            canvas.fill(place, ROUNDING, if has_focus { ACCENT } else { raised.with_alpha(raised.a * 2) });
            canvas.fill(place.grown(-2.0, -2.0), ROUNDING - 2.0, Color::rgb(8, 12, 22));
            if has_focus {
                canvas.editor(answers.editor(field), place.grown(-14.0, 0.0), ANSWER);
            } else {
                canvas.text(answers.editor(field).text(), place.grown(-14.0, 0.0), 0.0, ANSWER);
            }
        }
    }
}

fn draw_dots(canvas: &mut Canvas, middle: Vec2, seconds: f32) {
    for dot in [-1.0, 0.0, 1.0] {
        let brightness = 160.0 + 95.0 * (seconds * 6.0 - dot).sin();
        let place = Rect { corner: middle + Vec2::X * dot * 22.0, size: Vec2::ZERO }.grown(6.0, 6.0);
        canvas.fill(place, 6.0, ACCENT.with_alpha(brightness as u8));
    }
}
