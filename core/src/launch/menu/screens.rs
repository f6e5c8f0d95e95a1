//! What each screen says and offers.

use super::form::{Choice, Field, Form, Row};
use crate::Error;

const NAME: Row = Row::Field(Field::Name, "Name");
/// A page cannot listen, reaches only the server that it came from, and is left by closing it.
const IS_PAGE: bool = cfg!(browser);
const BACK: Row = Row::Button(Choice::MainMenu, "Back");

fn form(title: &str, note: &str, rows: impl IntoIterator<Item = Option<Row>>, on_escape: Option<Choice>) -> Form {
    let rows = rows.into_iter().flatten().collect();
    Form { title: title.into(), note: note.into(), rows, on_escape, ..Form::default() }
}

/// `playing` is the note that describes the game behind the menu, if one is under way.
pub(super) fn main(game: &str, playing: Option<&str>, can_host: bool, can_join: bool) -> Form {
    let play = match playing {
        _ if IS_PAGE && can_join => "Play alone",
        Some(_) => "New game",
        None => "Play",
    };
    let rows = [
        playing.map(|_| Row::Button(Choice::Resume, "Resume")),
        can_host.then_some(Row::Button(Choice::Play, play)),
        (can_host && !IS_PAGE).then_some(Row::Button(Choice::AskHost, "Host a game")),
        can_join.then_some(Row::Button(Choice::AskJoin, if IS_PAGE { "Join the game" } else { "Join a game" })),
        Some(Row::Pages),
        (!IS_PAGE).then_some(Row::Button(Choice::Quit, "Quit")),
    ];
    form(&capitalised(game), playing.unwrap_or_default(), rows, playing.map(|_| Choice::Resume))
}

pub(super) fn host(has_bots: bool) -> Form {
    let rows = [
        Some(NAME),
        Some(Row::Field(Field::Listen, "Listen on")),
        has_bots.then_some(Row::Field(Field::Bots, "Bots")),
        Some(Row::Listed),
        Some(Row::Button(Choice::Host, "Start")),
        Some(BACK),
    ];
    form("Host a game", "Anyone who can reach this UDP port can join.", rows, Some(Choice::MainMenu))
}

pub(super) fn join() -> Form {
    if IS_PAGE {
        let rows = [NAME, Row::Button(Choice::Join, "Join"), BACK].map(Some);
        return form("Join the game", "", rows, Some(Choice::MainMenu));
    }
    let rows =
        [NAME, Row::Field(Field::Server, "Server"), Row::Button(Choice::Join, "Join"), Row::Games, BACK].map(Some);
    let note =
        "Type the server's name or address, or choose a game below. The port is 7979 unless you add one after a colon.";
    Form { focus: 1, ..form("Join a game", note, rows, Some(Choice::MainMenu)) }
}

pub(super) fn connecting(server: Option<&str>) -> Form {
    let (title, rows) =
        (if server.is_some() { "Connecting" } else { "Starting" }, [Some(Row::Button(Choice::Cancel, "Cancel"))]);
    Form { is_waiting: true, ..form(title, server.unwrap_or_default(), rows, Some(Choice::Cancel)) }
}

/// `server` is the server that was joined, or `None` if this process ran it.
pub(super) fn ended(title: &str, server: Option<&str>, why: &Error) -> Form {
    let rows = [
        server.map(|_| Row::Button(Choice::Join, "Try again")),
        server.map(|_| Row::Button(Choice::AskJoin, if IS_PAGE { "Change name" } else { "Change name or server" })),
        Some(Row::Button(Choice::MainMenu, "Menu")),
    ];
    let why = why.to_string();
    let fault = capitalised(why.strip_prefix("refused: ").unwrap_or(&why));
    Form { fault, ..form(title, server.unwrap_or_default(), rows, Some(Choice::MainMenu)) }
}

pub(super) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
