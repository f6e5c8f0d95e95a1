//! The list of entities, and the one that is selected.

use egui::{AtomExt, Button, Color32, Label, Painter, RichText, ScrollArea, Ui, vec2};

use super::details::{self, Detail};
use super::editing::Edit;
use super::labels::label;
use super::{ROW, faint};
use crate::ecs::{Entity, World};
use crate::render::FollowCamera;
use crate::render::gpu::lens::Lens;
use crate::spatial::Transform;
use crate::ui::theme::{ACCENT, bold, regular};

/// How near an entity's origin a click must be, in points.
const REACH: f32 = 80.0;
const LIST_HEIGHT: f32 = 7.0 * ROW;
const VALUE: Color32 = Color32::from_rgb(170, 215, 255);

#[derive(Default)]
pub(super) struct Inspector {
    /// The world's entities, in order of id.
    entities: Vec<Entity>,
    selected: Option<Entity>,
    /// Whether the next `update` selects what is under the pointer.
    is_picking: bool,
    /// Whether the list must move to show the selection.
    is_new_selection: bool,
    edit: Option<Edit>,
}

impl Inspector {
    pub fn selected(&self) -> Option<Entity> {
        self.selected
    }

    pub fn step(&mut self, steps: isize) {
        let position = self.position().unwrap_or(0).saturating_add_signed(steps);
        self.select(self.entities.get(position).copied());
    }

    pub fn pick(&mut self) {
        self.is_picking = true;
    }

    fn select(&mut self, entity: Option<Entity>) {
        if entity.is_some() {
            (self.selected, self.is_new_selection, self.edit) = (entity, true, None);
        }
    }

    fn position(&self) -> Option<usize> {
        self.entities.binary_search(&self.selected?).ok()
    }

    /// Catches up with the world, and marks the selection in the picture.
    pub fn update(&mut self, painter: &Painter, world: &World, lens: &Lens) {
        self.entities.clear();
        self.entities.extend(world.entities());
        self.entities.sort_unstable();
        let size = <[f32; 2]>::from(painter.clip_rect().size()).into();
        let spot = |entity| {
            Some(egui::Pos2::from(lens.project(world.world_transform(entity).ok()?.position, size)?.to_array()))
        };
        if let (true, Some(pointer)) = (std::mem::take(&mut self.is_picking), painter.ctx().pointer_latest_pos()) {
            let placed = self.entities.iter().filter(|&&entity| world.has::<Transform>(entity));
            let near =
                placed.filter_map(|&entity| Some((entity, spot(entity)?.distance(pointer))).filter(|it| it.1 < REACH));
            // Of a parent and a child in one place, the one with more components is picked.
            let weight = |entity| std::cmp::Reverse(world.types_of(entity).map_or(0, |types| types.len()));
            self.select(near.min_by_key(|&(entity, distance)| (distance as u32 / 8, weight(entity))).map(|it| it.0));
        }
        if self.selected.is_none() {
            self.select(self.entities.iter().copied().max_by_key(|&entity| interest(world, entity)));
        }
        if let Some(spot) = self.selected.filter(|&entity| world.has::<Transform>(entity)).and_then(spot) {
            painter.circle(spot, 4.0, ACCENT, (2.0, Color32::from_black_alpha(180)));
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

    pub fn draw_list(&mut self, ui: &mut Ui, world: &World) {
        let mut list = ScrollArea::vertical().id_salt("entities").auto_shrink(false).max_height(LIST_HEIGHT);
        if let Some(position) = self.position().filter(|_| std::mem::take(&mut self.is_new_selection)) {
            list = list.vertical_scroll_offset((position as f32 - 3.0).max(0.0) * ROW);
        }
        list.min_scrolled_height(LIST_HEIGHT).show_rows(ui, ROW, self.entities.len(), |ui, shown| {
            for &entity in self.entities.get(shown).unwrap_or_default() {
                let (id, name, types) = (entity.to_string(), label(world, entity), world.types_of(entity));
                let types = types.unwrap_or_default().into_iter().map(|ty| ty.name().short());
                let types = types.filter(|it| !EVERYWHERE.contains(it)).collect::<Vec<_>>().join(", ");
                let name = if name == id { String::new() } else { format!("{name:.24}") };
                let button = Button::selectable(
                    Some(entity) == self.selected,
                    (faint(id), name, faint(types).atom_shrink(true)),
                );
                if ui.add(button.min_size(vec2(ui.available_width(), ROW))).clicked() {
                    (self.selected, self.edit) = (Some(entity), None);
                }
            }
        });
    }

    /// A click on a value edits it, unless `read_only` says why not.
    pub fn draw_details(&mut self, ui: &mut Ui, height: f32, world: &mut World, read_only: Option<&str>) {
        let Some(entity) = self.selected else { return };
        let list = ScrollArea::vertical().id_salt(entity).auto_shrink(false);
        list.max_height(height.max(ROW)).min_scrolled_height(height.max(ROW)).show(ui, |ui| {
            for detail in details::of(world, entity) {
                match detail {
                    Detail::Section(title) => {
                        ui.add_space(4.0);
                        ui.label(RichText::new(title).font(bold(10.0)).color(ACCENT));
                    }
                    Detail::Item(name, remark) => {
                        ui.horizontal(|ui| (ui.label(RichText::new(name).font(bold(12.0))), ui.weak(remark)));
                    }
                    Detail::Value(ty, _) if self.edit.as_ref().is_some_and(|edit| edit.is_of(ty)) => {
                        self.edit.take_if(|edit| !edit.show(ui, world, entity));
                    }
                    Detail::Value(ty, value) => {
                        let text = Label::new(RichText::new(value).font(regular(11.0)).color(VALUE)).wrap();
                        let shown = ui.add(text.sense(egui::Sense::click()));
                        if shown.on_hover_text(read_only.unwrap_or("Click to edit")).clicked() {
                            self.edit = Some(Edit::new(world, entity, ty, read_only));
                        }
                    }
                }
            }
        });
    }
}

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
