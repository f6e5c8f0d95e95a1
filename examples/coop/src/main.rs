//! The `coop` command.

use std::process::ExitCode;

fn main() -> graftwork::Result<ExitCode> {
    Ok(coop::game()?.run())
}
