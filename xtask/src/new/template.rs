//! Filling in a template, and formatting the result.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::Destination;

/// Replaces each `{{key}}`.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    values.iter().fold(template.to_owned(), |text, (key, value)| text.replace(&["{{", key, "}}"].concat(), value))
}

/// Formats `code` by the destination's rustfmt settings, or leaves it as it is where rustfmt is not installed.
pub fn format(code: &str, destination: &Destination) -> Result<String> {
    if !Command::new("rustfmt").arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Ok(code.to_owned());
    }
    let mut rustfmt = Command::new("rustfmt")
        .args(["--edition", &destination.package.edition])
        .current_dir(destination.root.file.parent().context("a crate's root is a file")?)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start rustfmt")?;
    rustfmt.stdin.take().context("rustfmt has no input")?.write_all(code.as_bytes())?;
    let output = rustfmt.wait_with_output()?;
    ensure!(output.status.success(), "rustfmt refused the generated code");
    Ok(String::from_utf8(output.stdout)?)
}
