//! Tells the player and the terminal what is wrong with the game's files.

use std::time::Duration;

use crate::Error;
use crate::platform::{Instant, log};
use crate::render::Renderer;
use crate::render::gpu::overlay;
use crate::ui::Gui;

const SHOWN_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Faults {
    /// The window's own latest, which outlives a game.
    own: Option<(Error, Instant)>,
    /// How many of the renderer's have been printed, and when the latest was.
    printed: Option<(usize, Instant)>,
    /// The generation of the assets that those were faults of.
    generation: u64,
}

impl Faults {
    pub fn report(&mut self, fault: Error) {
        log(format_args!("error: {fault}"));
        self.own = Some((fault, Instant::now()));
    }

    pub fn change_game(&mut self) {
        self.printed = None;
    }

    pub fn tell(&mut self, renderer: &Renderer, gui: &Gui) {
        // The renderer forgets its faults when files are saved.
        if std::mem::replace(&mut self.generation, renderer.generation) != renderer.generation {
            self.printed = None;
        }
        let faults = renderer.faults();
        if let Some(new @ [_, ..]) = faults.get(self.printed.map_or(0, |(count, _)| count)..) {
            new.iter().for_each(|fault| log(format_args!("error: {fault}")));
            self.printed = Some((faults.len(), Instant::now()));
        }
        self.own.take_if(|(_, since)| since.elapsed() > SHOWN_FOR);
        let is_fresh = self.printed.is_some_and(|(_, since)| since.elapsed() < SHOWN_FOR);
        let shown: Vec<_> = faults.iter().filter(|_| is_fresh).chain(self.own.iter().map(|(fault, _)| fault)).collect();
        if !shown.is_empty() {
            overlay::draw_faults(gui, &shown);
        }
    }
}
