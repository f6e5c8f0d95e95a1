//! The loop of frames: input, ticks, the `Draw` stage with the picture, and what lies over that.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use glam::Vec2;
use macroquad::input::{is_quit_requested, prevent_quit};
use macroquad::miniquad::window::{clipboard_set, dpi_scale, screen_size};
use macroquad::window::next_frame;

use super::desktop::{Desktop, Showing};
use super::events::Events;
use super::faults::Faults;
use super::frame_times::FrameTimes;
use super::pacing::{self, LONGEST_STEP, Pacing};
use super::pads::Pads;
use super::routing::Router;
use super::sound::Sound;
use super::{Gamepads, Window, display, screenshot};
use crate::Result;
use crate::app::Time;
use crate::asset::Assets;
use crate::ecs::World;
use crate::input::Event;
use crate::platform::{Instant, sleep};
use crate::render::gpu::flat::Flat;
use crate::render::gpu::overlay::{self, Places};
use crate::render::gpu::painter::{self, Painter, PainterHandle};
use crate::render::{CloseWindow, Hud, Menu, Mouse, Renderer, Settings};
use crate::settings::SettingsFile;
use crate::tools::{Tools, WindowHost};

/// Without vertical sync, frames would otherwise take a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);
const HIDDEN_STEP: Duration = Duration::from_millis(4);
const LOOKS_AT_FILES_EVERY: Duration = Duration::from_millis(250);

impl Window {
    /// Shows `host` until it ends or the player closes the window, then saves the files that were asked for.
    ///
    /// If no window opens, the error's kind is `Missing`, and `host` has not been advanced.
    #[cfg(not(browser))]
    pub(crate) fn show(self, host: Rc<RefCell<dyn WindowHost>>) -> Result<()> {
        let outcome = Rc::new(std::cell::Cell::new(Ok(())));
        let report = Rc::clone(&outcome);
        self.show_then(host, move |shown| report.set(shown))?;
        outcome.replace(Ok(()))
    }

    /// Returns at once, since a page runs its frames after `main`. The page tells the player how they ended.
    #[cfg(browser)]
    pub(crate) fn show(self, host: Rc<RefCell<dyn WindowHost>>) -> Result<()> {
        self.show_then(host, crate::platform::page::end)
    }

    /// Calls `then` after the last frame.
    pub(crate) fn show_then(
        self,
        host: Rc<RefCell<dyn WindowHost>>,
        then: impl FnOnce(Result<()>) + 'static,
    ) -> Result<()> {
        self.screenshot.iter().try_for_each(|path| screenshot::SCREENSHOT.check(path))?;
        self.frame_times.iter().try_for_each(|path| super::frame_times::REPORT.check(path))?;
        display::open(&Desktop::first_title(&self.title), async move { then(self.run_frames(&host).await) })
    }

    async fn run_frames(&self, host: &RefCell<dyn WindowHost>) -> Result<()> {
        // Closing goes through this loop, so that there is a last frame to save.
        prevent_quit();
        // miniquad has just set a hook of its own.
        #[cfg(browser)]
        crate::platform::page::show_panics();
        display::fit_to_density();
        let mut frames = Frames::new(&self.title, self.frame_times.is_some());
        let outcome = frames.run_all(host).await;
        frames.save_settings();
        outcome?;
        self.screenshot.as_deref().map_or(Ok(()), screenshot::save)?;
        frames.times.zip(self.frame_times.as_deref()).map_or(Ok(()), |(times, path)| times.save(path))
    }
}

struct Frames {
    events: Events,
    gamepads: Option<Gamepads>,
    pads: Pads,
    router: Router,
    painter: Rc<RefCell<Painter>>,
    flat: Flat,
    sound: Sound,
    /// The player's settings, which pass from one game to the next.
    settings: Settings,
    file: SettingsFile,
    faults: Faults,
    times: Option<FrameTimes>,
    opened: Instant,
    /// When the game was last given time, and how long it then ticked.
    advanced: (Instant, Duration),
    /// When files were last looked at, and the settings saved.
    looked: Instant,
}

impl Frames {
    fn new(title: &str, is_measured: bool) -> Self {
        let (mut file, mut faults) = (SettingsFile::of_game(title), Faults::default());
        let warn = |why: &_| eprintln!("warning: playing without gamepads: {why}");
        Self {
            events: Events::subscribe(Desktop::attach(title)),
            gamepads: Gamepads::open().inspect_err(warn).ok(),
            pads: Pads::default(),
            router: Router::default(),
            painter: Rc::new(RefCell::new(Painter::new())),
            flat: Flat::default(),
            sound: Sound::default(),
            settings: file.load().map_err(|fault| faults.report(fault)).unwrap_or_default(),
            file,
            faults,
            times: is_measured.then(FrameTimes::new),
            opened: Instant::now(),
            advanced: (Instant::now(), Duration::ZERO),
            looked: Instant::now(),
        }
    }

    async fn run_all(&mut self, host: &RefCell<dyn WindowHost>) -> Result<()> {
        let mut pacing = Pacing::default();
        while self.run(&mut *host.borrow_mut())? && !is_quit_requested() {
            let drawn = Instant::now();
            next_frame().await;
            // A hidden page gets no frames from the browser, so its script asks for them.
            #[cfg(browser)]
            while crate::platform::page::is("hidden") {
                if !self.run_unseen(&mut *host.borrow_mut())? {
                    return Ok(());
                }
                next_frame().await;
            }
            pacing.shown(drawn.elapsed(), self.showing());
            let shown = Instant::now();
            while !is_quit_requested() && !pacing.is_frame_due(shown.elapsed(), self.showing()) {
                sleep(HIDDEN_STEP);
                if !self.run_unseen(&mut *host.borrow_mut())? {
                    break;
                }
            }
            sleep(SHORTEST_FRAME.saturating_sub(self.advanced.0.elapsed()));
        }
        Ok(())
    }

    /// Where the system does not tell, a window never pauses.
    fn showing(&mut self) -> Showing {
        self.events.desktop.showing().unwrap_or(Showing { has_focus: true, ..Showing::default() })
    }

    /// Ticks and plays sounds. Returns whether the game goes on.
    fn run_unseen(&mut self, host: &mut dyn WindowHost) -> Result<bool> {
        Event::LoseFocus.deliver(host.app().world_mut())?;
        let (goes_on, elapsed) = self.advance(host)?;
        self.sound.update(host.app().world_mut(), elapsed)?;
        Ok(goes_on && !host.app().world().has_resource::<CloseWindow>())
    }

    /// Returns whether another frame follows.
    fn run(&mut self, host: &mut dyn WindowHost) -> Result<bool> {
        self.times.iter_mut().for_each(FrameTimes::next_frame);
        self.adopt(host);
        let scale = self.router.gui.set_window(screen_size().into(), self.opened.elapsed().as_secs_f64());
        let events = self.take_events();
        self.router.route(&events, dpi_scale() / scale, host)?;
        let (goes_on, elapsed) = self.advance(host)?;
        self.times.iter_mut().for_each(FrameTimes::end_simulation);

        // The ticks may have opened a screen, or begun another game.
        self.router.route(&[], 1.0, host)?;
        self.draw_app(host)?;
        self.sound.update(host.app().world_mut(), elapsed)?;
        self.router.tools.update(host, elapsed);
        self.draw_over(host)?;
        self.keep_settings(host.app().world())?;
        let (picture, copied) = self.router.gui.finish();
        copied.as_deref().into_iter().for_each(clipboard_set);
        self.flat.show(picture)?;
        self.times.iter_mut().for_each(FrameTimes::end_drawing);
        Ok(goes_on && !host.app().world().has_resource::<CloseWindow>())
    }

    fn take_events(&mut self) -> Vec<Event> {
        let (mut events, mut of_pads) = (self.events.take(), Vec::new());
        while let Some((id, change)) = self.gamepads.as_mut().and_then(Gamepads::poll) {
            self.pads.change(id, change, self.settings.dead_zone, &mut of_pads);
        }
        of_pads.extend(self.pads.repeat(self.advanced.0.elapsed()));
        // Every window of every program is told of a gamepad.
        events.extend(of_pads.into_iter().filter(|_| self.events.has_focus));
        events
    }

    /// Returns whether the game goes on, and the time that it was given.
    fn advance(&mut self, host: &mut dyn WindowHost) -> Result<(bool, Duration)> {
        let now = Instant::now();
        let owed = pacing::owed(now - self.advanced.0, self.advanced.1);
        let steps = (owed.div_duration_f64(LONGEST_STEP).ceil() as u32).max(1);
        let goes_on =
            (0..steps).try_fold(true, |goes_on, _| if goes_on { host.advance(owed / steps) } else { Ok(false) })?;
        self.advanced = (now, now.elapsed());
        self.adopt(host);
        Ok((goes_on, owed))
    }

    /// Gives an app what is the window's, when that starts to show it.
    fn adopt(&mut self, host: &mut dyn WindowHost) {
        let app = host.app();
        if !app.world().has_resource::<PainterHandle>() {
            let world = app.world_mut();
            world.insert_resource(PainterHandle(Rc::downgrade(&self.painter)));
            world.insert_resource(self.router.gui.clone());
            world.insert_resource(self.settings.clone());
            app.add_module(Renderer::default());
            self.faults.change_game();
            self.sound.change_game();
            self.router.tools.change_game();
        }
    }

    fn draw_app(&mut self, host: &mut dyn WindowHost) -> Result<()> {
        let app = host.app();
        if self.looked.elapsed() >= LOOKS_AT_FILES_EVERY {
            self.looked = Instant::now();
            Assets::of(app.world()).refresh();
            self.save_settings();
        }
        if let Some(caps) = self.events.desktop.take_key_caps() {
            app.world_mut().resource_mut::<Settings>()?.input.key_caps = caps;
        }
        let mouse = app.world_mut().resource_mut::<Mouse>()?;
        mouse.set_window_size(Vec2::from(screen_size()) / dpi_scale());
        self.events.capture(mouse.is_captured() && self.events.has_focus);
        let blend = app.world().resource::<Time>()?.blend();
        app.draw(blend)
    }

    /// Draws the HUD, the tools, the faults and the host's screen.
    fn draw_over(&mut self, host: &mut dyn WindowHost) -> Result<()> {
        let Router { gui, tools, .. } = &mut self.router;
        if !host.app().world().resource::<Menu>()?.is_open() {
            if tools.is_open() {
                tools.draw_marks(gui, host)?;
                tools.draw_panels(gui, host);
            }
            draw_hud(gui, host.app().world_mut(), if tools.is_open() { Tools::WIDTHS } else { [0.0; 2] })?;
        }
        self.faults.tell(host.app().world().resource()?, gui);
        // The screen may end the game, whose settings would then be lost.
        self.keep_settings(host.app().world())?;
        host.draw(&self.router.gui);
        self.adopt(host);
        Ok(())
    }

    fn keep_settings(&mut self, world: &World) -> Result<()> {
        let settings = world.resource::<Settings>()?;
        if *settings != self.settings {
            self.settings = settings.clone();
        }
        self.events.desktop.set_full_screen(settings.full_screen);
        Ok(())
    }

    fn save_settings(&mut self) {
        self.file.save(&self.settings).unwrap_or_else(|fault| self.faults.report(fault));
    }
}

fn draw_hud(gui: &crate::ui::Gui, world: &mut World, inset: [f32; 2]) -> Result<()> {
    let (lens, hud) = (painter::lens(world)?, world.resource::<Hud>()?);
    let size = <[f32; 2]>::from(gui.context().content_rect().size()).into();
    let above = |entity| Some(lens.project(painter::top_of(world, entity)?, size)?.to_array().into());
    let places = &Places { inset, above: &above };
    let faults: Vec<_> = hud.images().iter().filter_map(|it| overlay::draw_image(gui, it, places).err()).collect();
    let lines = hud.lines().iter().filter(|line| !line.is_hidden(world, |entity| painter::top_of(world, entity)));
    overlay::draw_lines(gui, lines.collect(), places);
    overlay::draw_text_entry(gui, world.resource_mut()?);
    faults.into_iter().try_for_each(|fault| world.resource_mut().map(|it: &mut Renderer| it.report(fault)))
}
