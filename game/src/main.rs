//! The `capsules` command.

use std::process::ExitCode;

fn main() -> graftwork::Result<ExitCode> {
    Ok(capsules::game()?.run())
}
