//! The messages of the latest ticks.

use std::collections::VecDeque;

use super::details::label;
use super::{LABEL, NOTE, rows};
use crate::Resource;
use crate::app::{App, Stage, System, Time};
use crate::ecs::{Entity, World};
use crate::message::{MessageType, To};
use crate::render::window::canvas::{Canvas, Pen, Rect};
use crate::render::window::widgets::ACCENT;

const MAX_ENTRIES: usize = 256;

#[derive(Default, Resource)]
#[resource(outside)]
pub(super) struct Log {
    is_on: bool,
    /// A replayed tick is not written down again.
    next_tick: u64,
    /// Newest first.
    entries: VecDeque<Entry>,
}

/// Messages that are alike share one, or a trigger's `Stay` would push all else out.
pub(super) struct Entry {
    pub ty: &'static MessageType,
    pub sender: Option<Entity>,
    pub receiver: To,
    pub count: u64,
    pub latest_tick: u64,
}

pub(super) fn record(app: &mut App, on: bool) {
    if on && !app.world().has_resource::<Log>() {
        app.world_mut().insert_resource(Log::default());
        app.add_system(System::new(write_down).stage(Stage::End));
    }
    if app.world().has_resource::<Log>() {
        app.world_mut().resource_mut().into_iter().for_each(|log: &mut Log| log.is_on = on);
    }
}

fn write_down(world: &mut World) -> crate::Result<()> {
    let tick = world.resource::<Time>()?.tick();
    world.resource_scope(|world, log: &mut Log| {
        if !log.is_on || tick < log.next_tick {
            return;
        }
        log.next_tick = tick + 1;
        world.peek_at_mail(|envelope| {
            let (ty, sender, receiver) = (envelope.message_type(), envelope.sender(), envelope.receiver());
            let is_alike = |it: &Entry| (it.ty.id(), it.sender, it.receiver) == (ty.id(), sender, receiver);
            match log.entries.iter_mut().find(|it| it.latest_tick + 1 >= tick && is_alike(it)) {
                Some(entry) => (entry.count, entry.latest_tick) = (entry.count + 1, tick),
                None => log.entries.push_front(Entry { ty, sender, receiver, count: 1, latest_tick: tick }),
            }
            log.entries.truncate(MAX_ENTRIES);
        });
    })
}

pub(super) fn entries(world: &World) -> impl Iterator<Item = &Entry> {
    world.resource::<Log>().into_iter().flat_map(|log| &log.entries)
}

impl Entry {
    pub fn concerns(&self, entity: Entity) -> bool {
        self.sender == Some(entity) || self.receiver == To::Entity(entity)
    }

    pub fn name(&self) -> String {
        let name = without_paths(self.ty.name());
        if self.count == 1 { name } else { format!("{name} ×{}", self.count) }
    }

    pub fn route(&self, world: &World) -> String {
        let from = self.sender.map(|sender| label(world, sender) + " ").unwrap_or_default();
        let to = if let To::Entity(receiver) = self.receiver { label(world, receiver) } else { "all".to_owned() };
        format!("{from}→ {to}")
    }
}

/// A generic message's arguments come with their modules.
pub(super) fn without_paths(name: &str) -> String {
    let Some((own, arguments)) = name.split_once('<') else { return name.to_owned() };
    let arguments = arguments.split_inclusive(['<', ' ']).filter_map(|argument| argument.rsplit("::").next());
    [own, "<"].into_iter().chain(arguments).collect()
}

pub(super) fn draw(canvas: &mut Canvas, area: Rect, world: &World, selected: Option<Entity>) {
    if entries(world).next().is_none() {
        rows(area).take(1).for_each(|row| canvas.text("none since the tools were opened", row, 0.0, NOTE));
    }
    for (mut row, entry) in rows(area).zip(entries(world)) {
        let pen = if selected.is_some_and(|it| entry.concerns(it)) { Pen::regular(LABEL.size, ACCENT) } else { LABEL };
        canvas.text(&entry.latest_tick.to_string(), row.take_left(52.0), 0.0, NOTE);
        canvas.text(&entry.name(), row.take_left(132.0), 0.0, pen);
        canvas.text(&entry.route(world), row.grown(-2.0, 0.0), 0.0, NOTE);
    }
}
