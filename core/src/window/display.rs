//! Opens the window, turning miniquad's panics into errors.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use macroquad::miniquad::conf::{Conf, LinuxBackend, Platform, WebGLVersion};
use macroquad::window::{request_new_screen_size, screen_dpi_scale, screen_width};

use crate::render::gpu::driver::has_graphics_card;
use crate::{Error, ErrorKind, Result};

const WIDTH: u16 = 1280;
const HEIGHT: u16 = 720;

/// macroquad keeps its state in a static, and miniquad can set its own only once.
static OPENED: AtomicBool = AtomicBool::new(false);

/// Whether there is a display to try. Only Linux can be without one.
pub(crate) fn display_available() -> bool {
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub(super) fn is_x11() -> bool {
    cfg!(target_os = "linux") && is_set("DISPLAY")
}

/// Opens the window and runs `frames` in it. Returns when that ends.
pub(super) fn open(title: &str, frames: impl Future<Output = ()> + 'static) -> Result<()> {
    if !display_available() {
        return Err(no_window("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"));
    }
    if OPENED.swap(true, Ordering::Relaxed) {
        return Err(Error::new(ErrorKind::Limit, "cannot open a window: a process can open only 1"));
    }
    let opening = silence_panics();
    let still_opening = Arc::clone(&opening);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        macroquad::Window::from_config(settings(title), async move {
            still_opening.store(false, Ordering::Relaxed);
            frames.await;
        });
    }));
    match (outcome, opening.swap(false, Ordering::Relaxed)) {
        (Ok(()), _) => Ok(()),
        (Err(panic), true) => Err(no_window(&diagnose(&*panic))),
        (Err(games_own), false) => panic::resume_unwind(games_own),
    }
}

/// X11 takes a window's size in the display's own pixels, which on a dense one makes a tiny window.
pub(super) fn fit_to_density() {
    if !cfg!(browser) && screen_dpi_scale() > 1.0 && screen_width() < f32::from(WIDTH) - 1.0 {
        request_new_screen_size(WIDTH.into(), HEIGHT.into());
    }
}

/// Keeps this thread's panics from being printed, until the flag is cleared.
fn silence_panics() -> Arc<AtomicBool> {
    let silent = Arc::new(AtomicBool::new(true));
    let (flag, this_thread, usual_hook) = (Arc::clone(&silent), thread::current().id(), panic::take_hook());
    panic::set_hook(Box::new(move |info| {
        if !flag.load(Ordering::Relaxed) || thread::current().id() != this_thread {
            usual_hook(info);
        }
    }));
    silent
}

fn diagnose(panic: &(dyn Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    match message.unwrap_or("unknown failure") {
        message if message.contains("XOpenDisplay") => {
            format!("no display answers or lets us in at DISPLAY={:?}", env::var_os("DISPLAY").unwrap_or_default())
        }
        message => format!("the display or its OpenGL library failed ({})", message.replace('\n', " ")),
    }
}

fn settings(title: &str) -> macroquad::conf::Conf {
    let linux_backend = if is_x11() { LinuxBackend::X11Only } else { LinuxBackend::WaylandOnly };
    macroquad::conf::Conf {
        miniquad_conf: Conf {
            window_title: title.to_owned(),
            window_width: WIDTH.into(),
            window_height: HEIGHT.into(),
            high_dpi: true,
            // Smooth edges cost a graphics card nothing, and a software renderer most of its frames.
            sample_count: if has_graphics_card() { 4 } else { 1 },
            platform: Platform { linux_backend, webgl_version: WebGLVersion::WebGL2, ..Default::default() },
            ..Default::default()
        },
        // For `Draw` systems that call macroquad, which cuts off a mesh with more.
        draw_call_vertex_capacity: 12_000,
        draw_call_index_capacity: 60_000,
        ..Default::default()
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn no_window(reason: &str) -> Error {
    Error::new(ErrorKind::Missing, format!("cannot open a window: {reason}"))
}
