//! The list of entities, and the one that is selected.

use glam::Vec2;

use super::details::{self, Detail, label};
use super::{GAP, LABEL, NOTE, ROW, rows};
use crate::ecs::{Entity, World};
use crate::render::window::canvas::{Canvas, Pen, Rect};
use crate::render::window::lens::Lens;
use crate::render::window::widgets::{ACCENT, FAINT, RAISED, TEXT};
use crate::render::{Color, FollowCamera};
use crate::spatial::Transform;

/// How near an entity's origin a click must be.
const REACH: f32 = 80.0;
const ROWS_A_STEP: isize = 3;
const VALUE: Pen = Pen::regular(11.0, Color::rgb(170, 215, 255));

#[derive(Default)]
pub(super) struct Inspector {
    /// In order of id.
    entities: Vec<Entity>,
    selected: Option<Entity>,
    /// A click in the picture, which waits for a world to look in.
    picked: Option<Vec2>,
    /// Whether the list must move to show the selection.
    is_new_selection: bool,
    list: Scroll,
    details: Scroll,
}

#[derive(Default)]
struct Scroll {
    area: Rect,
    first: usize,
}

impl Scroll {
    /// Takes its place for this frame, and draws its bar. Returns how many rows show.
    fn show(&mut self, canvas: &mut Canvas, area: Rect, count: usize) -> usize {
        let shown = rows(area).count();
        (self.area, self.first) = (area, self.first.min(count.saturating_sub(shown)));
        if count > shown {
            let size = Vec2::new(3.0, (area.size.y * shown as f32 / count as f32).max(12.0));
            let bar = area.grown(8.0, 0.0).place(size, 1.0, self.first as f32 / (count - shown) as f32);
            canvas.fill(bar, 1.5, FAINT);
        }
        shown
    }
}

impl Inspector {
    pub fn selected(&self) -> Option<Entity> {
        self.selected
    }

    pub fn step(&mut self, steps: isize) {
        let position = self.position().unwrap_or(0).saturating_add_signed(steps);
        self.select(self.entities.get(position).copied());
    }

    pub fn click(&mut self, pointer: Vec2) {
        let row = rows(self.list.area).position(|row| row.contains(pointer));
        self.select(row.and_then(|row| self.entities.get(self.list.first + row)).copied());
    }

    pub fn pick(&mut self, pointer: Vec2) {
        self.picked = Some(pointer);
    }

    /// The size of a step depends on the platform, so only its direction counts.
    pub fn scroll(&mut self, pointer: Vec2, steps: f32) {
        for scroll in
            [&mut self.list, &mut self.details].into_iter().filter(|it| steps != 0.0 && it.area.contains(pointer))
        {
            scroll.first = scroll.first.saturating_add_signed(if steps > 0.0 { -ROWS_A_STEP } else { ROWS_A_STEP });
        }
    }

    fn select(&mut self, entity: Option<Entity>) {
        if entity.is_some() {
            (self.selected, self.is_new_selection, self.details.first) = (entity, true, 0);
        }
    }

    fn position(&self) -> Option<usize> {
        self.entities.binary_search(&self.selected?).ok()
    }

    /// Catches up with the world, and marks the selection in the picture.
    pub fn update(&mut self, canvas: &mut Canvas, world: &World, lens: &Lens) {
        self.entities.clear();
        self.entities.extend(world.entities());
        self.entities.sort_unstable();
        let size = canvas.area().size;
        let spot = |entity| lens.project(world.world_transform(entity).ok()?.position, size);
        if let Some(pointer) = self.picked.take() {
            let placed = self.entities.iter().filter(|&&entity| world.has::<Transform>(entity));
            let near =
                placed.filter_map(|&entity| Some((entity, spot(entity)?.distance(pointer))).filter(|it| it.1 < REACH));
            // Of a parent and a child in one place, the one with more to show.
            let weight = |entity| std::cmp::Reverse(world.types_of(entity).map_or(0, |types| types.len()));
            self.select(near.min_by_key(|&(entity, distance)| (distance as u32 / 8, weight(entity))).map(|it| it.0));
        }
        if self.selected.is_none() {
            self.select(self.entities.iter().copied().max_by_key(|&entity| interest(world, entity)));
        }
        if let Some(spot) = self.selected.filter(|&entity| world.has::<Transform>(entity)).and_then(spot) {
            let dot = Rect { corner: spot, size: Vec2::ZERO };
            canvas.fill(dot.grown(6.0, 6.0), 6.0, Color::BLACK.with_alpha(180));
            canvas.fill(dot.grown(4.0, 4.0), 4.0, ACCENT);
        }
    }

    pub fn heading(&self, world: &World) -> (String, String) {
        let Some(entity) = self.selected else { return ("No entity".into(), String::new()) };
        let remark = match world.parent(entity) {
            _ if !world.contains(entity) => "despawned".into(),
            Some(parent) => format!("{entity}, in {:.20}", label(world, parent)),
            None => entity.to_string(),
        };
        (label(world, entity), remark)
    }

    pub fn draw_list(&mut self, canvas: &mut Canvas, area: Rect, world: &World, pointer: Vec2) {
        if let Some(position) = self.position().filter(|_| std::mem::take(&mut self.is_new_selection)) {
            self.list.first = self.list.first.max((position + 1).saturating_sub(rows(area).count())).min(position);
        }
        self.list.show(canvas, area, self.entities.len());
        for (mut row, &entity) in rows(area).zip(&self.entities[self.list.first..]) {
            if Some(entity) == self.selected || row.contains(pointer) {
                canvas.fill(
                    row.grown(3.0, 0.0),
                    4.0,
                    if Some(entity) == self.selected { ACCENT.with_alpha(56) } else { RAISED },
                );
            }
            let (id, name) = (entity.to_string(), label(world, entity));
            canvas.text(&id, row.take_left(56.0), 0.0, NOTE);
            if name != id {
                canvas.text(&name, row.take_left((canvas.width(&name, LABEL) + GAP).min(row.size.x * 0.6)), 0.0, LABEL);
            }
            let types = world.types_of(entity).unwrap_or_default();
            let names: Vec<_> =
                types.iter().map(|ty| ty.name().short()).filter(|it| !EVERYWHERE.contains(it)).collect();
            canvas.text(&names.join(", "), row, 0.0, NOTE);
        }
    }

    pub fn draw_details(&mut self, canvas: &mut Canvas, area: Rect, world: &World) {
        let mut lines = Vec::new();
        for detail in self.selected.into_iter().flat_map(|entity| details::of(world, entity)) {
            match &detail {
                Detail::Value(value) => {
                    // A short value goes beside its name.
                    if let Some(Detail::Item(name, remark)) = lines.last_mut()
                        && remark.is_empty()
                        && canvas.width(name, NAME) + GAP + canvas.width(value, VALUE) < area.size.x
                    {
                        *lines.last_mut().expect("just seen") = Detail::Pair(std::mem::take(name), value.clone());
                    } else {
                        let parts = canvas.wrap(value, area.size.x - 2.0 * GAP, VALUE);
                        lines.extend(parts.into_iter().map(|part| Detail::Value(part.to_owned())));
                    }
                }
                _ => lines.push(detail),
            }
        }
        self.details.show(canvas, area, lines.len());
        for (mut row, line) in rows(area).zip(&lines[self.details.first..]) {
            match line {
                Detail::Section(title) => {
                    canvas.text(title, row.place(row.size.with_y(ROW - 3.0), 0.0, 1.0), 0.0, Pen::bold(10.0, ACCENT))
                }
                Detail::Item(name, beside) | Detail::Pair(name, beside) => {
                    canvas.text(name, row.take_left((canvas.width(name, NAME) + GAP).min(row.size.x)), 0.0, NAME);
                    canvas.text(beside, row, 0.0, if matches!(line, Detail::Pair(..)) { VALUE } else { NOTE });
                }
                Detail::Value(value) => {
                    canvas.text(value, row.place(row.size - Vec2::X * 2.0 * GAP, 1.0, 0.0), 0.0, VALUE)
                }
            }
        }
    }
}

const NAME: Pen = Pen::bold(12.0, TEXT);

/// Components that say nothing of what an entity is.
const EVERYWHERE: [&str; 5] = ["Transform", "Name", "Parent", "Children", "FromPrefab"];

/// The most interesting entity is selected at first.
fn interest(world: &World, entity: Entity) -> impl Ord {
    #[cfg(feature = "net")]
    let is_mine = world.has::<crate::net::Mine>(entity);
    #[cfg(not(feature = "net"))]
    let is_mine = false;
    (is_mine, world.has::<FollowCamera>(entity), std::cmp::Reverse(entity))
}
