//! `Game::run` in a page, where the link takes the place of the command line. Each module here stands in for the one of
//! its name in `native`.

#[cfg(not(feature = "render"))]
compile_error!("a page needs a window; add the `render` feature");

pub mod udp;

use std::cell::RefCell;
use std::io::{self, Cursor};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;

use super::local_session::LocalSession;
use super::menu::WindowSession;
use super::native::address::{ANY_LOOPBACK_PORT, Host};
use super::native::cli::SeatArgs;
use super::report::Report;
use super::window::Opening;
use super::{invalid, replay, usual_bots};
use crate::Result;
use crate::ecs::Side;
use crate::net::{Game, Link, Replay, check_name};
use crate::platform::{Timer, files, log, page};
use crate::render::Window;

/// What the link asks for, as the page has read it.
#[derive(Deserialize)]
struct Invitation {
    /// `None` if the page has no server.
    server: Option<String>,
    name: String,
    token: Option<String>,
    bot: bool,
    rtt: f64,
    loss: f64,
    seconds: Option<f64>,
    replay: Option<String>,
}

pub(super) fn run(game: Game, _: Side) -> ExitCode {
    page::show_panics();
    _ = tracing_subscriber::fmt().with_writer(|| Console).with_target(false).without_time().try_init();
    let Err(error) = start(game) else { return ExitCode::SUCCESS };
    page::end(Err(error));
    ExitCode::FAILURE
}

fn start(game: Game) -> Result<()> {
    let link: Invitation = page::ask_for("link", []).ok_or_else(|| invalid("this page is of another version"))?;
    if let Some(file) = &link.replay {
        return check_recording(&game, Path::new(file)).map(|()| page::end(Ok(())));
    }
    check_name(&link.name).map_err(invalid)?;
    let host = link.server.as_deref().map(str::parse::<Host>).transpose().map_err(invalid)?;
    let token = link.token.as_deref().map(str::parse).transpose()?;
    let (window, bots, mut local_session) = (Window::new(&game.name), usual_bots(&game), LocalSession::new(game));
    local_session.set_time_limit(link.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()));
    local_session.set_lag(Link::default().rtt_ms(link.rtt as u32).loss_percent(link.loss))?;
    local_session.token = host.clone().zip(token);
    match &host {
        Some(host) => local_session.join(host, &link.name, link.bot)?,
        None => local_session.host(ANY_LOOPBACK_PORT, bots + 1, Some((&link.name, link.bot)), bots)?,
    }
    let seat = SeatArgs { name: Some(link.name), bot: link.bot, ..SeatArgs::default() };
    let opening = host.as_ref().map_or(Opening::Playing, Opening::Joining);
    let session = Rc::new(RefCell::new(WindowSession::new(local_session, &seat, opening)));
    window.show_then(Rc::<RefCell<WindowSession>>::clone(&session), move |shown| {
        let outcome = shown.and_then(|()| conclude(&mut session.borrow_mut()));
        // Dropping it would say goodbye.
        std::mem::forget(session);
        page::end(outcome);
    })
}

fn conclude(session: &mut WindowSession) -> Result<()> {
    let played = &mut session.local_session;
    // A page that is being reloaded wants its seat back.
    if !signals::has_come() || played.game.reconnect_within.is_zero() {
        played.disconnect_all()?;
    }
    page::ask("report", Report::of(&played.game, played.server(), played.clients()).json());
    session.outcome()
}

fn check_recording(game: &Game, path: &Path) -> Result<()> {
    let opened = files::read(path, usize::MAX).map_err(crate::Error::from);
    let opened = opened.and_then(|bytes| Replay::open(game, Cursor::new(bytes.unwrap_or_default())));
    let ((mut replay, mut server, game), timer) = (opened.map_err(|it| it.context(path.display()))?, Timer::start());
    page::ask("report", replay::run_headless(&game, &mut replay, &mut server, path, None)?.json());
    log(format_args!("replayed {} ticks in {} ms", server.ticks(), timer.elapsed().as_millis()));
    Ok(())
}

struct Console;

impl io::Write for Console {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        log(String::from_utf8_lossy(line).trim_end());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub mod signals {
    /// Whether the player is leaving the page.
    pub fn has_come() -> bool {
        super::page::is("closing")
    }
}

pub mod identity {
    use crate::net::Credential;

    /// A secret that the browser keeps for one tab and one site, so it outlives a reload and two tabs are two players.
    pub struct Identity(Credential);

    impl Identity {
        pub fn of_player(game: &str, name: &str) -> crate::Result<Self> {
            let secret = super::page::ask("secret", format!("{game}\n{name}")).and_then(|bytes| bytes.try_into().ok());
            secret.map(Self).ok_or_else(|| super::invalid("the browser keeps nothing for this page"))
        }

        pub fn credential(&self, _: std::net::SocketAddr) -> Credential {
            self.0
        }
    }
}

/// A page cannot reach the local network, so it lists no game and finds none.
pub mod discovery {
    use std::net::SocketAddr;

    pub enum Listing {}

    impl Listing {
        pub fn start(_game: &str, _host: Option<&str>, _: SocketAddr, _seats: usize) -> Option<Self> {
            None
        }

        pub fn set_players(&mut self, _: usize) {
            match *self {}
        }
    }

    pub struct Found {
        pub label: String,
        pub address: SocketAddr,
    }

    pub struct Search;

    impl Search {
        pub fn start() -> Self {
            Self
        }

        pub fn games(&mut self, _game: &str) -> Vec<Found> {
            Vec::new()
        }
    }
}
