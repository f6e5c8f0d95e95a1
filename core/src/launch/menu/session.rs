//! What a game's window shows: the party's game, and the menu that starts and ends it.

use std::time::Duration;

use glam::Vec2;

use super::form::{Answers, Choice, Field, Form};
use super::screens::{self, capitalised};
use super::view;
use crate::app::App;
use crate::launch::address::{self, ANY_LOOPBACK_PORT, DEFAULT_LISTEN, parse_address};
use crate::launch::cli::SeatArgs;
use crate::launch::party::{Party, Status};
use crate::launch::window::Opening;
use crate::launch::{signals, usual_bots, usual_seats};
use crate::net::{Client, Link, Socket, check_name};
use crate::render::ui::{Canvas, Editor, Event};
use crate::render::{Host, Key};
use crate::{Error, ErrorKind, Result};

const LONG_SILENCE: Duration = Duration::from_secs(1);

/// A choice that cannot be carried out, and the field that is to blame.
type Refusal = (Option<Field>, String);

pub(in crate::launch) struct Session {
    pub party: Party,
    /// Whether a window has shown it at all.
    pub has_run: bool,
    /// For when there is no game to show.
    backdrop: App,
    pub(super) form: Option<Form>,
    answers: Answers,
    is_bot: bool,
    is_watching: bool,
    /// As the player named it; `None` if this process runs it.
    server: Option<String>,
    /// The last that a screen has answered to.
    status: Option<Status>,
    /// The one that is on the screen.
    failure: Option<Error>,
    has_quit: bool,
    pointer: Vec2,
    age: Duration,
    /// How many bytes the server had sent when it was last heard, and the age then.
    heard: (u64, Duration),
}

impl Session {
    pub fn new(party: Party, seat: &SeatArgs, opening: Opening) -> Self {
        let server = if let Opening::Joining(host) = opening { Some(host.to_string()) } else { None };
        let answers = Answers([
            Editor::new(&seat.name, 32),
            Editor::new(server.as_deref().unwrap_or_default(), 260),
            Editor::new(&DEFAULT_LISTEN.to_string(), 60),
            Editor::new(&usual_bots(&party.game).to_string(), 3),
        ]);
        let backdrop = view::backdrop();
        let (is_bot, is_watching) = (seat.bot, matches!(opening, Opening::Watching));
        let (has_run, form, status, failure, has_quit, pointer, age, heard) = Default::default();
        Self {
            party,
            has_run,
            backdrop,
            form,
            answers,
            is_bot,
            is_watching,
            server,
            status,
            failure,
            has_quit,
            pointer,
            age,
            heard,
        }
    }

    /// A run that ends on a failure's screen has failed, as it would have with no window.
    pub fn outcome(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn main_menu(&self) -> Form {
        let playing = (self.party.status() == Status::Playing).then(|| {
            let place = match (&self.server, self.party.listening_address()) {
                _ if self.is_watching => return "The replay goes on while this is open.".to_owned(),
                (Some(server), _) => format!("Playing on {server}.\n"),
                (None, Ok(address)) if !address.ip().is_loopback() => format!("Hosting on port {}.\n", address.port()),
                (None, _) => String::new(),
            };
            place + "The game goes on while this is open."
        });
        screens::main(
            &self.party.game.name,
            playing.as_deref(),
            self.party.can_host && !self.is_watching,
            !self.is_watching,
        )
    }

    /// Changes the screen when the connection has changed.
    fn follow_status(&mut self) {
        let status = self.party.status();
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
        self.party.clients().next().is_some_and(Client::has_started)
    }

    /// Giving the server up takes much longer, and a game that has frozen should say why.
    pub(super) fn is_left_waiting(&self) -> bool {
        self.server.is_some() && self.has_game() && self.age - self.heard.1 > LONG_SILENCE
    }

    fn choose(&mut self, choice: Choice) -> Result<(), Refusal> {
        self.failure = None;
        match choice {
            Choice::Resume => self.form = None,
            // With the form closed, the last frame is of the game.
            Choice::Quit => (self.form, self.has_quit) = (None, true),
            Choice::MainMenu => self.form = Some(self.main_menu()),
            Choice::AskHost => self.form = Some(screens::host(self.party.game.bot.is_some())),
            Choice::AskJoin => self.form = Some(screens::join()),
            Choice::Cancel => {
                self.party.leave();
                self.form = Some(if self.server.is_some() { screens::join() } else { self.main_menu() });
            }
            Choice::Play => {
                let bots = usual_bots(&self.party.game);
                self.start(None, |party, player| party.host(ANY_LOOPBACK_PORT, bots + 1, Some(player), bots))?;
            }
            Choice::Host => self.host()?,
            Choice::Join => {
                let text = Some(self.answers.text(Field::Server)).filter(|text| !text.is_empty());
                let host =
                    text.ok_or("type the server's name or address".to_owned()).and_then(str::parse::<address::Host>);
                let host = host.map_err(|why| (Some(Field::Server), why))?;
                self.start(Some(host.to_string()), |party, (name, is_bot)| party.join(&host, name, is_bot))?;
            }
        }
        Ok(())
    }

    fn host(&mut self) -> Result<(), Refusal> {
        let text = self.answers.text(Field::Listen);
        let listen = text.parse().map(|port| (DEFAULT_LISTEN.ip(), port).into()).or_else(|_| parse_address(text));
        let listen = listen.map_err(|why| (Some(Field::Listen), why))?;
        let seats = usual_seats(&self.party.game);
        let bots = self.answers.text(Field::Bots).parse().ok().filter(|&bots| bots < seats);
        let bots = bots.ok_or((Some(Field::Bots), format!("there can be 0 to {} bots", seats - 1)))?;
        // Tried first, so that a port that is taken does not cost the game that is under way.
        if !self.party.listening_address().is_ok_and(|own| own.port() == listen.port()) {
            Socket::listen(listen).map_err(|error| (Some(Field::Listen), error.to_string()))?;
        }
        self.start(None, |party, player| party.host(listen, seats, Some(player), bots))?;
        self.party.listening_address().into_iter().for_each(|address| tracing::info!("listening on {address}"));
        Ok(())
    }

    fn start(
        &mut self,
        server: Option<String>,
        start: impl FnOnce(&mut Party, (&str, bool)) -> Result<()>,
    ) -> Result<(), Refusal> {
        let name = self.answers.text(Field::Name);
        check_name(name).map_err(|why| (Some(Field::Name), why))?;
        // The tools' switch starts each game at "off".
        let started = self.party.set_lag(Link::default()).and_then(|()| start(&mut self.party, (name, self.is_bot)));
        (self.server, self.status) = (server, None);
        started.map_err(|error| (None, error.to_string()))
    }
}

impl Host for Session {
    fn app(&mut self) -> &mut App {
        let has_game = self.has_game();
        self.party.player_app().filter(|_| has_game).unwrap_or(&mut self.backdrop)
    }

    fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        (self.has_run, self.age) = (true, self.age + elapsed);
        let has_time = self.party.pass_time(elapsed);
        self.follow_status();
        let received = self.party.clients().next().map_or(0, |client| client.stats().bytes_received);
        if received != self.heard.0 {
            self.heard = (received, self.age);
        }
        if !has_time && !signals::has_come() && self.status == Some(Status::Connecting) {
            self.failure = Some(self.with_server(Error::new(ErrorKind::Io, "the time was up before the game began")));
        }
        Ok(has_time && !self.has_quit)
    }

    fn server_app(&mut self) -> Option<&mut App> {
        self.party.server_app()
    }

    fn add_lag(&mut self, link: Link) {
        self.party.set_lag(link).unwrap_or_else(|error| tracing::error!("{error}"));
    }

    fn is_modal(&self) -> bool {
        self.form.is_some()
    }

    fn intercept(&mut self, event: Event) -> bool {
        if let Event::Point { spot, .. } = event {
            self.pointer = spot;
        }
        let Some(form) = &mut self.form else {
            self.form = (event == Event::Press(Key::Escape) && !self.has_quit).then(|| self.main_menu());
            return self.form.is_some();
        };
        if let Some(choice) = form.take(event, self.pointer, &mut self.answers)
            && let Err((field, why)) = self.choose(choice)
        {
            self.form.iter_mut().for_each(|form| form.refuse(field, capitalised(&why)));
        }
        true
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        if let Some(form) = &mut self.form {
            view::draw(canvas, form, &self.answers, self.pointer, self.age.as_secs_f32());
        } else if self.is_left_waiting() {
            view::draw_notice(canvas, "Waiting for the server…");
        }
    }
}
