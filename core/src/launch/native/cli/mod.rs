//! Reads the command line, and says in one line what is wrong with it.

mod grammar;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches};
pub(in crate::launch) use grammar::*;

use crate::ecs::Side;
use crate::net::Game;

pub(in crate::launch) enum Parsed {
    Run(Box<Command>),
    Help(String),
    /// What is wrong with the command line, in one line.
    Wrong(String),
}

/// `build` is the side that this program can be.
pub(in crate::launch) fn parse(game: &Game, build: Side, words: impl IntoIterator<Item = OsString>) -> Parsed {
    let mut grammar = Cli::command().mut_subcommands(|command| {
        let is_absent = !has_command(build, command.get_name());
        command.hide(is_absent)
    });
    if game.bot.is_none() {
        grammar = hide_bots(grammar).mut_subcommands(hide_bots);
    }
    let parsed = grammar.try_get_matches_from(words).and_then(|it| Ok((Cli::from_arg_matches(&it)?, it)));
    match parsed {
        Ok((_, matches)) if !has_command(build, matches.subcommand_name().unwrap_or_default()) => {
            let (side, command) = if build == Side::Server { ("server", "server") } else { ("client", "join HOST") };
            Parsed::Wrong(format!("this build is only a {side}; run it with `{command}` (see --help)"))
        }
        Ok((Cli { command: None, local }, _))
            if build == Side::Client && (local.bots.is_some() || local.world.record.is_some()) =>
        {
            Parsed::Wrong("--bots and --record need a server, and this build is only a client".to_owned())
        }
        Ok((cli, _)) => {
            let command = cli.command.unwrap_or(Command::Local(cli.local));
            find_conflict(game, &command).map_or(Parsed::Run(Box::new(command)), Parsed::Wrong)
        }
        Err(error) if error.use_stderr() => Parsed::Wrong(one_line(&error.to_string())),
        Err(help) => Parsed::Help(help.to_string()),
    }
}

impl ServerArgs {
    pub fn seats(&self, game: &Game) -> usize {
        self.max_players.unwrap_or(crate::launch::usual_seats(game))
    }
}

/// Whether a build has the command `name`. The empty name stands for no command, with which a client opens its menu.
fn has_command(build: Side, name: &str) -> bool {
    match name {
        "swarm" | "check" => true,
        "" | "join" => build != Side::Server,
        "server" | "simulate" | "replay" | "key" | "token" => build != Side::Client,
        _ => build == Side::Both,
    }
}

fn find_conflict(game: &Game, command: &Command) -> Option<String> {
    let limit = game.max_players.map(|most| (most, format!("this game's limit of {most} players")));
    let over_limit = |flag, count, with_you| excess(flag, count?, with_you, limit.clone()?);
    let (server, with_you) = match command {
        Command::Local(local) => return over_limit("--bots", local.bots, true),
        Command::Simulate(simulate) => return over_limit("--clients", simulate.clients, false),
        Command::Server(server) => (server, false),
        Command::Host(host) => (&host.server, true),
        _ => return None,
    };
    if server.service.agones && cfg!(not(feature = "agones")) {
        return Some("--agones needs a build with the `agones` feature".to_owned());
    }
    if server.service.web.is_some() && cfg!(not(web)) {
        return Some("--web needs a build with the `web` feature; add `--features graftwork/web`".to_owned());
    }
    let seats = server.seats(game);
    over_limit("--max-players", server.max_players, false)
        .or_else(|| over_limit("--bots", server.bots, with_you))
        .or_else(|| excess("--bots", server.bots?, with_you, (seats, format!("--max-players {seats}"))))
}

fn excess(flag: &str, count: usize, with_you: bool, (most, limit): (usize, String)) -> Option<String> {
    let verb = if with_you { "and you are" } else { "is" };
    (count + usize::from(with_you) > most).then(|| format!("{flag} {count} {verb} more than {limit}"))
}

fn hide_bots(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| if matches!(arg.get_id().as_str(), "bot" | "bots") { arg.hide(true) } else { arg })
}

/// Shortens clap's message to its cause and its tip, without the usage.
fn one_line(message: &str) -> String {
    let paragraphs = message.trim_start_matches("error: ").split("\n\n");
    let kept = paragraphs.take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    let lines: Vec<_> = kept.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    format!("{} (see --help)", lines.join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_of_one_side_has_only_that_side_s_commands() {
        let lines = ["", "host", "server", "join home", "swarm home --clients 1", "simulate", "replay a", "check a"];
        let parsed = |build, line: &str| {
            parse(
                &Game::new("game", |_| {}),
                build,
                ["game"].into_iter().chain(line.split_whitespace()).map(Into::into),
            )
        };
        let runs = |build| lines.map(|line| matches!(parsed(build, line), Parsed::Run(_)));
        assert_eq!(runs(Side::Both), [true; 8]);
        assert_eq!(runs(Side::Server), [false, false, true, false, true, true, true, true]);
        assert_eq!(runs(Side::Client), [true, false, false, true, true, false, false, true]);
        assert!(matches!(parsed(Side::Client, "--help"), Parsed::Help(text) if !text.contains("simulate")));
        assert!(matches!(parsed(Side::Client, "--bots 1"), Parsed::Wrong(line) if line.contains("need a server")));
        assert!(matches!(parsed(Side::Server, ""), Parsed::Wrong(line) if line.contains("only a server")));
    }

    #[test]
    fn no_flag_goes_past_a_game_s_limit_of_players() {
        let game = Game::new("duel", |_| {}).max_players(2);
        let fault = |line: &str| match parse(&game, Side::Both, line.split(' ').map(Into::into)) {
            Parsed::Wrong(fault) => Some(fault),
            _ => None,
        };
        for line in ["duel", "duel --bots 1", "duel server --bots 2 --max-players 2", "duel simulate --clients 2"] {
            assert_eq!(fault(line), None, "{line}");
        }
        for (line, start) in [
            ("duel --bots 2", "--bots 2 and you are"),
            ("duel host --bots 2", "--bots 2 and you are"),
            ("duel server --bots 3", "--bots 3 is"),
            ("duel server --max-players 3", "--max-players 3 is"),
            ("duel simulate --clients 3", "--clients 3 is"),
        ] {
            assert_eq!(fault(line), Some(format!("{start} more than this game's limit of 2 players")));
        }
    }
}
