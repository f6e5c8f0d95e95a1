//! The messages of the latest ticks.

use std::collections::VecDeque;

use egui::{RichText, Ui};

use super::labels::label;
use super::{ROW, faint, row};
use crate::Resource;
use crate::app::{App, Stage, System, Time};
use crate::ecs::{Entity, World};
use crate::message::{MessageType, To};
use crate::ui::theme::{ACCENT, TEXT};

const MAX_ENTRIES: usize = 256;
const ROWS: usize = 7;
pub(super) const HEIGHT: f32 = ROWS as f32 * ROW;

#[derive(Default, Resource)]
#[resource(outside)]
pub(super) struct Log {
    is_on: bool,
    /// The first tick that is yet to be logged, so that a replayed tick is not logged again.
    next_tick: u64,
    /// The log, newest first.
    entries: VecDeque<Entry>,
}

/// Messages of one type, sender and receiver share an entry, or a trigger's `Stay` would push all else out.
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
        app.add_system(System::new(log_messages).stage(Stage::End));
    }
    if app.world().has_resource::<Log>() {
        app.world_mut().resource_mut().into_iter().for_each(|log: &mut Log| log.is_on = on);
    }
}

fn log_messages(world: &mut World) -> crate::Result<()> {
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

/// Strips the module paths from the arguments of a generic message's name.
pub(super) fn without_paths(name: &str) -> String {
    let Some((own, arguments)) = name.split_once('<') else { return name.to_owned() };
    let arguments = arguments.split_inclusive(['<', ' ']).filter_map(|argument| argument.rsplit("::").next());
    [own, "<"].into_iter().chain(arguments).collect()
}

pub(super) fn draw(ui: &mut Ui, world: &World, selected: Option<Entity>) {
    ui.set_min_height(HEIGHT);
    if entries(world).next().is_none() {
        ui.weak("none since the tools were opened");
    }
    for entry in entries(world).take(ROWS) {
        let name = RichText::new(entry.name()).color(if selected.is_some_and(|it| entry.concerns(it)) {
            ACCENT
        } else {
            TEXT
        });
        row(ui, [(faint(entry.latest_tick.to_string()), 52.0), (name, 134.0), (faint(entry.route(world)), 0.0)]);
    }
}
