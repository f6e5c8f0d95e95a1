//! The command line, the sockets and the window all come from `Game::run`.

fn main() -> graftwork::Result<std::process::ExitCode> {
    Ok(my_game::game()?.run())
}
