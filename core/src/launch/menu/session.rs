//! What a game's window shows: the local session's game, and the menu that starts and ends it.

use std::time::Duration;

use super::backdrop::backdrop;
use super::form::{self, Answers, Choice, Field, Form};
use super::screens::{self, capitalised};
use crate::app::App;
use crate::input::{Control, Event, Key, Pad};
use crate::launch::local_session::{LocalSession, Status};
use crate::launch::native::address::{self, ANY_LOOPBACK_PORT, DEFAULT_LISTEN, parse_address};
use crate::launch::native::cli::SeatArgs;
use crate::launch::system::discovery::Search;
use crate::launch::system::signals;
use crate::launch::system::udp::ServerSocket;
use crate::launch::window::Opening;
use crate::launch::{usual_bots, usual_seats};
use crate::net::{Client, Link, check_name};
use crate::render::{Menu, Settings};
use crate::tools::WindowHost;
use crate::ui::Gui;
use crate::{Error, ErrorKind, Result};

const LONG_SILENCE: Duration = Duration::from_secs(1);

/// A choice that cannot be carried out, and the field that is to blame.
type Refusal = (Option<Field>, String);

/// A local session and its menu, as a window runs them.
pub(in crate::launch) struct WindowSession {
    pub local_session: LocalSession,
    /// Whether a window has advanced this session at least once.
    pub has_run: bool,
    /// Whether the Join screen looks for games on the local network.
    pub searches: bool,
    search: Option<Search>,
    /// The app that is drawn when there is no game to show.
    backdrop: App,
    is_backdrop_stale: bool,
    pub(super) form: Option<Form>,
    answers: Answers,
    is_bot: bool,
    is_watching: bool,
    /// The server as the player named it, or `None` if this process runs it.
    server: Option<String>,
    /// The connection's status when the screen was last chosen.
    status: Option<Status>,
    /// The connection error that is on the screen.
    failure: Option<Error>,
    has_quit: bool,
    /// The name in the settings when it was last looked at.
    saved_name: Option<String>,
    age: Duration,
    /// How many bytes had come from the server when it was last heard, and `age` at that time.
    heard: (u64, Duration),
}

impl WindowSession {
    pub fn new(local_session: LocalSession, seat: &SeatArgs, opening: Opening) -> Self {
        let server = if let Opening::Joining(host) = opening { Some(host.to_string()) } else { None };
        let (listen, bots) = (DEFAULT_LISTEN.to_string(), usual_bots(&local_session.game).to_string());
        let texts = [seat.name().to_owned(), server.clone().unwrap_or_default(), listen, bots];
        let (answers, backdrop) = (Answers { texts, is_listed: local_session.is_listed }, backdrop());
        let (is_bot, is_watching) = (seat.bot, matches!(opening, Opening::Watching));
        Self {
            local_session,
            has_run: false,
            searches: false,
            search: None,
            backdrop,
            is_backdrop_stale: false,
            form: None,
            answers,
            is_bot,
            is_watching,
            server,
            status: None,
            failure: None,
            has_quit: false,
            saved_name: None,
            age: Duration::ZERO,
            heard: (0, Duration::ZERO),
        }
    }

    /// A run that ends on a failure's screen has failed, as it would have with no window.
    pub fn outcome(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn main_menu(&self) -> Form {
        let playing = (self.local_session.status() == Status::Playing).then(|| {
            let place = match (&self.server, self.local_session.listening_address()) {
                _ if self.is_watching => return "The replay goes on while this is open.".to_owned(),
                (Some(server), _) => format!("Playing on {server}.\n"),
                (None, Ok(address)) if !address.ip().is_loopback() => format!("Hosting on port {}.\n", address.port()),
                (None, _) => String::new(),
            };
            place + "The game goes on while this is open."
        });
        let can_reach_a_server = !(cfg!(browser) && self.answers.text(Field::Server).is_empty());
        screens::main(
            &self.local_session.game.name,
            playing.as_deref(),
            self.local_session.can_host && !self.is_watching,
            !self.is_watching && can_reach_a_server,
        )
    }

    /// Changes the screen when the connection has changed.
    fn follow_status(&mut self) {
        let status = self.local_session.status();
        if self.status.replace(status.clone()).as_ref() == Some(&status) {
            return;
        }
        let server = self.server.as_deref();
        self.form = match &status {
            Status::Idle => self.form.take().or_else(|| Some(self.main_menu())),
            Status::Connecting => Some(screens::connecting(server)),
            Status::Playing => None,
            Status::Closed(_) if self.is_watching => None,
            Status::Closed(why) => Some(screens::ended("Disconnected", server, &Error::other(why))),
            Status::Unreachable(why) => Some(screens::ended("Cannot connect", server, why)),
            Status::Refused(why) => Some(screens::ended("Refused", server, why)),
            Status::Lost(why) => Some(screens::ended("Connection lost", server, why)),
        };
        self.has_quit |= self.is_watching && matches!(status, Status::Closed(_));
        if let Status::Unreachable(why) | Status::Refused(why) | Status::Lost(why) = status {
            self.failure = Some(self.with_server(why));
        }
    }

    fn with_server(&self, error: Error) -> Error {
        let verb = if self.has_game() { "lost" } else { "cannot join" };
        self.server.iter().fold(error, |error, server| error.context(format_args!("{verb} {server}")))
    }

    /// Before its first tick, a client's world is not one that its systems expect.
    fn has_game(&self) -> bool {
        self.local_session.clients().next().is_some_and(Client::has_started)
    }

    /// Whether the server has been silent for a while. The timeout comes much later, and a frozen game should say why.
    pub(super) fn is_server_silent(&self) -> bool {
        self.server.is_some() && self.has_game() && self.age - self.heard.1 > LONG_SILENCE
    }

    fn choose(&mut self, choice: Choice) -> Result<(), Refusal> {
        self.failure = None;
        match choice {
            Choice::Resume => self.form = None,
            // With the form closed, the last frame is of the game.
            Choice::Quit => (self.form, self.has_quit) = (None, true),
            Choice::MainMenu => self.form = Some(self.main_menu()),
            Choice::AskHost => self.form = Some(screens::host(self.local_session.game.bot.is_some())),
            Choice::AskJoin => self.form = Some(screens::join()),
            Choice::Cancel => {
                self.local_session.leave();
                self.form = Some(if self.server.is_some() { screens::join() } else { self.main_menu() });
            }
            Choice::Play => {
                let bots = usual_bots(&self.local_session.game);
                self.start(None, |local_session, player| {
                    local_session.host(ANY_LOOPBACK_PORT, bots + 1, Some(player), bots)
                })?;
            }
            Choice::Host => self.host()?,
            Choice::Page(title) => {
                self.app().world_mut().resource_mut().into_iter().for_each(|it: &mut Menu| it.open_page(&title))
            }
            Choice::JoinListed(address) => {
                self.answers.texts[Field::Server as usize] = address.to_string();
                self.choose(Choice::Join)?;
            }
            Choice::Join => {
                let text = Some(self.answers.text(Field::Server)).filter(|text| !text.is_empty());
                let host =
                    text.ok_or("type the server's name or address".to_owned()).and_then(str::parse::<address::Host>);
                let host = host.map_err(|why| (Some(Field::Server), why))?;
                self.start(Some(host.to_string()), |local_session, (name, is_bot)| {
                    local_session.join(&host, name, is_bot)
                })?;
            }
        }
        Ok(())
    }

    fn host(&mut self) -> Result<(), Refusal> {
        let text = self.answers.text(Field::Listen);
        let listen = text.parse().map(|port| (DEFAULT_LISTEN.ip(), port).into()).or_else(|_| parse_address(text));
        let listen = listen.map_err(|why| (Some(Field::Listen), why))?;
        let seats = usual_seats(&self.local_session.game);
        let bots = self.answers.text(Field::Bots).parse().ok().filter(|&bots| bots < seats);
        let bots = bots.ok_or((Some(Field::Bots), format!("there can be 0 to {} bots", seats - 1)))?;
        // The port is tried first, so that one which is in use does not end the game that is under way.
        if !self.local_session.listening_address().is_ok_and(|own| own.port() == listen.port()) {
            ServerSocket::listen(listen).map_err(|error| (Some(Field::Listen), error.to_string()))?;
        }
        self.local_session.is_listed = self.answers.is_listed;
        self.start(None, |local_session, player| local_session.host(listen, seats, Some(player), bots))?;
        self.local_session.listening_address().into_iter().for_each(|address| tracing::info!("listening on {address}"));
        Ok(())
    }

    fn start(
        &mut self,
        server: Option<String>,
        start: impl FnOnce(&mut LocalSession, (&str, bool)) -> Result<()>,
    ) -> Result<(), Refusal> {
        let name = self.answers.text(Field::Name);
        check_name(name).map_err(|why| (Some(Field::Name), why))?;
        // Added lag is reset, since the tools' switch starts each game at "off".
        let started = self
            .local_session
            .set_lag(Link::default())
            .and_then(|()| start(&mut self.local_session, (name, self.is_bot)));
        (self.server, self.status) = (server, None);
        started.map_err(|error| (None, error.to_string()))
    }

    /// Keeps the name on the screens and the one in the settings alike, once the player changes either.
    fn share_name(&mut self, typed_before: &str) {
        let typed = self.answers.texts[Field::Name as usize].clone();
        let Ok(settings) = self.app().world_mut().resource_mut::<Settings>() else { return };
        if typed != typed_before {
            settings.name = typed;
        }
        let saved = settings.name.clone();
        if self.saved_name.replace(saved.clone()).is_some_and(|before| before != saved) {
            self.answers.texts[Field::Name as usize] = saved;
        }
    }
}

impl WindowHost for WindowSession {
    fn app(&mut self) -> &mut App {
        let has_game = self.has_game();
        if has_game {
            // The window gives the backdrop the latest settings when it comes back, as it does a new app.
            self.is_backdrop_stale = true;
        } else if std::mem::take(&mut self.is_backdrop_stale) {
            self.backdrop = backdrop();
        }
        self.local_session.player_app().filter(|_| has_game).unwrap_or(&mut self.backdrop)
    }

    fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        (self.has_run, self.age) = (true, self.age + elapsed);
        let has_time = self.local_session.pass_time(elapsed);
        self.follow_status();
        let received = self.local_session.clients().next().map_or(0, |client| client.stats().bytes_received);
        if received != self.heard.0 {
            self.heard = (received, self.age);
        }
        if !has_time && !signals::has_come() && self.status == Some(Status::Connecting) {
            self.failure = Some(self.with_server(Error::new(ErrorKind::Io, "the time was up before the game began")));
        }
        Ok(has_time && !self.has_quit)
    }

    fn server_app(&mut self) -> Option<&mut App> {
        self.local_session.server_app()
    }

    fn add_lag(&mut self, link: Link) {
        self.local_session.set_lag(link).unwrap_or_else(|error| tracing::error!("{error}"));
    }

    fn why_read_only(&mut self, on_server: bool) -> Option<&'static str> {
        match self.local_session.server() {
            None => Some("Only the server's own window can change a value"),
            Some(_) if self.is_watching || self.local_session.record.is_some() => {
                Some("A recording cannot hold an edit")
            }
            Some(_) => (!on_server).then_some("F6 shows the server's world, where values can be changed"),
        }
    }

    fn has_screen(&self) -> bool {
        self.form.is_some()
    }

    fn open_menu(&mut self, event: &Event) -> bool {
        let is_asked =
            !self.has_quit && matches!(event, Event::Press(Control::Key(Key::Escape) | Control::Pad(Pad::Start)));
        self.form = is_asked.then(|| self.main_menu()).or(self.form.take());
        is_asked
    }

    fn draw(&mut self, gui: &Gui) {
        let menu = self.app().world().resource::<Menu>();
        let (pages, has_page) = menu.map_or((Vec::new(), false), |it| (it.pages.clone(), it.has_shown_page));
        let is_joining = self.searches && self.form.as_ref().is_some_and(Form::lists_games);
        self.search = self.search.take().filter(|_| is_joining).or_else(|| is_joining.then(Search::start));
        let games = self.search.as_mut().map_or_else(Vec::new, |search| search.games(&self.local_session.game.name));
        let name = self.answers.texts[Field::Name as usize].clone();
        let choice =
            self.form.as_mut().filter(|_| !has_page).and_then(|it| it.show(gui, &mut self.answers, &pages, &games));
        self.share_name(&name);
        if let Some(Err((field, why))) = choice.map(|choice| self.choose(choice)) {
            self.form.iter_mut().for_each(|form| form.refuse(field, capitalised(&why)));
        } else if self.form.is_none() && self.is_server_silent() {
            form::show_notice(gui, "Waiting for the server…");
        }
    }
}
