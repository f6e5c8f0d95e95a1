//! The loop of frames: input, ticks, the `Draw` stage with the picture, and what lies over that.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::Vec2;
use macroquad::input::{is_quit_requested, prevent_quit};
use macroquad::miniquad::window::{dpi_scale, screen_size};
use macroquad::window::next_frame;

use super::canvas::Canvas;
use super::events::{Event, Events};
use super::frame_times::FrameTimes;
use super::painter::{self, Easel, Painter};
use super::tools::Tools;
use super::{Renderer, Window, display, overlay, screenshot};
use crate::Result;
use crate::app::{App, Time};
use crate::ecs::World;
use crate::render::{CloseWindow, Keyboard, Mouse, Sounds, TextEntry};

/// Without vertical sync, frames would otherwise take a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(2);
const FAULTS_SHOW_FOR: Duration = Duration::from_secs(10);

/// What a window shows, and what moves it on.
pub(crate) trait Host {
    /// The app to draw, on which [`install`](crate::render::install) has been called. It may change between frames.
    fn app(&mut self) -> &mut App;

    /// Runs the ticks that `elapsed` holds. `false` makes this frame the last.
    fn advance(&mut self, elapsed: Duration) -> Result<bool>;

    /// The app of a server that runs in this process.
    fn server_app(&mut self) -> Option<&mut App> {
        None
    }

    /// Sends the player's datagrams through `link` as well as the real network.
    #[cfg(feature = "net")]
    fn add_lag(&mut self, _link: crate::net::Link) {}

    /// Whether it has a menu open, which takes the place of the HUD and has every key.
    fn is_modal(&self) -> bool {
        false
    }

    /// Sees each event before the game does, and says whether it keeps it.
    fn intercept(&mut self, _event: Event) -> bool {
        false
    }

    /// Draws over everything else.
    fn draw(&mut self, _canvas: &mut Canvas) {}
}

impl Window {
    /// Shows `host` until it ends or the player closes the window, then saves the files that were asked for.
    ///
    /// If no window opens, the error's kind is `Missing`, and `host` has not been advanced.
    pub(crate) fn show(self, host: Rc<RefCell<dyn Host>>) -> Result<()> {
        self.screenshot.iter().chain(&self.frame_times).try_for_each(|path| screenshot::check_destination(path))?;
        let outcome = Rc::new(Cell::new(Ok(())));
        let report = Rc::clone(&outcome);
        display::open(&self.title.clone(), async move { report.set(self.run_frames(&host).await) })?;
        outcome.replace(Ok(()))
    }

    async fn run_frames(&self, host: &RefCell<dyn Host>) -> Result<()> {
        // Closing goes through this loop, so that there is a last frame to save.
        prevent_quit();
        display::fit_to_density();
        let mut frames = Frames::new(self.frame_times.is_some())?;
        let mut previous = Instant::now();
        loop {
            std::thread::sleep(SHORTEST_FRAME.saturating_sub(previous.elapsed()));
            let now = Instant::now();
            if !frames.run(&mut *host.borrow_mut(), now - previous)? || is_quit_requested() {
                break;
            }
            previous = now;
            next_frame().await;
        }
        self.screenshot.as_deref().map_or(Ok(()), screenshot::save)?;
        frames.times.zip(self.frame_times.as_deref()).map_or(Ok(()), |(times, path)| times.save(path))
    }
}

struct Frames {
    events: Events,
    painter: Rc<RefCell<Painter>>,
    canvas: Canvas,
    tools: Tools,
    #[cfg(feature = "audio")]
    speaker: super::speaker::Speaker,
    times: Option<FrameTimes>,
    /// How many of the renderer's faults have been told, and when the latest was.
    faults: (usize, Instant),
}

impl Frames {
    fn new(is_measured: bool) -> Result<Self> {
        Ok(Self {
            events: Events::subscribe(),
            painter: Rc::new(RefCell::new(Painter::new()?)),
            canvas: Canvas::default(),
            tools: Tools::default(),
            #[cfg(feature = "audio")]
            speaker: Default::default(),
            times: is_measured.then(FrameTimes::new),
            faults: (0, Instant::now()),
        })
    }

    /// Returns whether another frame follows.
    fn run(&mut self, host: &mut dyn Host, elapsed: Duration) -> Result<bool> {
        self.times.iter_mut().for_each(FrameTimes::next_frame);
        self.canvas.begin_frame(screen_size().into());
        self.route_events(host)?;
        let goes_on = host.advance(elapsed)?;
        self.times.iter_mut().for_each(FrameTimes::end_simulation);

        self.draw_app(host.app())?;
        self.play_sounds(host.app().world_mut())?;
        self.tools.update(host, elapsed);
        if self.tools.is_open() && !host.is_modal() {
            self.tools.draw_marks(&mut self.canvas, host)?;
            self.draw_hud(host.app().world(), Tools::WIDTHS)?;
            self.tools.draw_panels(&mut self.canvas, host);
        } else if !host.is_modal() {
            self.draw_hud(host.app().world(), [0.0; 2])?;
        }
        self.tell_faults(host.app().world())?;
        host.draw(&mut self.canvas);
        self.canvas.show();
        self.times.iter_mut().for_each(FrameTimes::end_drawing);
        Ok(goes_on && !host.app().world().has_resource::<CloseWindow>())
    }

    fn route_events(&mut self, host: &mut dyn Host) -> Result<()> {
        let is_typing = |host: &mut dyn Host| host.app().world().resource().is_ok_and(TextEntry::is_open);
        if is_typing(host) {
            host.app().world_mut().resource_mut::<Keyboard>()?.release_all();
        }
        for event in self.events.take(&self.canvas) {
            let is_taken = (host.is_modal() || !is_typing(host))
                && (host.intercept(event) || (!host.is_modal() && self.tools.intercept(event, host)));
            if !is_taken || event.is_for_all() {
                event.deliver(host.app().world_mut())?;
            }
        }
        if host.is_modal() {
            Event::LoseFocus.deliver(host.app().world_mut())?;
        }
        Ok(())
    }

    fn draw_app(&mut self, app: &mut App) -> Result<()> {
        if !app.world().has_resource::<Easel>() {
            app.world_mut().insert_resource(Easel(Rc::downgrade(&self.painter)));
            app.add_module(Renderer::default());
            self.faults.0 = 0;
            self.tools.change_game();
        }
        app.world_mut().resource_mut::<Mouse>()?.set_window_size(Vec2::from(screen_size()) / dpi_scale());
        let blend = app.world().resource::<Time>()?.blend();
        app.draw(blend)
    }

    fn play_sounds(&mut self, world: &mut World) -> Result<()> {
        let _sounds = std::mem::take(&mut world.resource_mut::<Sounds>()?.waiting);
        #[cfg(feature = "audio")]
        for sound in _sounds {
            if let Err(fault) = self.speaker.play(&sound, world) {
                world.resource_mut::<Renderer>()?.report(fault);
            }
        }
        Ok(())
    }

    fn draw_hud(&mut self, world: &World, inset: [f32; 2]) -> Result<()> {
        let (lens, size) = (painter::lens(world)?, self.canvas.area().size);
        overlay::draw_hud(&mut self.canvas, world.resource()?, inset, |entity| {
            lens.project(painter::top_of(world, entity)?, size)
        });
        overlay::draw_text_entry(&mut self.canvas, world.resource()?);
        Ok(())
    }

    fn tell_faults(&mut self, world: &World) -> Result<()> {
        let faults = world.resource::<Renderer>()?.faults();
        if let Some(new @ [_, ..]) = faults.get(self.faults.0..) {
            new.iter().for_each(|fault| eprintln!("error: {fault}"));
            self.faults = (faults.len(), Instant::now());
        }
        if self.faults.1.elapsed() < FAULTS_SHOW_FOR {
            overlay::draw_faults(&mut self.canvas, faults);
        }
        Ok(())
    }
}
