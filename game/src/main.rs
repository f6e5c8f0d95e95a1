//! The `capsules` command.

use std::process::ExitCode;

use graftwork::prelude::Side;

const BUILD: Side = match (cfg!(feature = "client"), cfg!(feature = "server")) {
    (true, false) => Side::Client,
    (false, true) => Side::Server,
    _ => Side::Both,
};

fn main() -> graftwork::Result<ExitCode> {
    Ok(capsules::game()?.run_as(BUILD))
}
