//! One new source file: checks everything first, then writes it and declares its module.

mod base;
mod code;
mod destination;
mod wiring;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::cargo::Workspace;
use crate::name::Name;
use crate::source;
use destination::Destination;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Component,
    Message,
    Listener,
    Behaviour,
    System,
    Actions,
}

impl Kind {
    /// As the command line and the templates spell it.
    fn word(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Message => "message",
            Self::Listener => "listener",
            Self::Behaviour => "behaviour",
            Self::System => "system",
            Self::Actions => "actions",
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// In any usual spelling: HeavyShield, heavy_shield or heavy-shield
    name: String,
    /// What a component or a listener inherits from, or a behaviour extends: a name, or the end of a path
    #[arg(long, value_name = "TYPE")]
    base: Option<String>,
    /// The package to add it to [default: the one that `cargo run` starts]
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// Print the file, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(kind: Kind, args: &Args) -> Result<()> {
    let name = Name::parse(&args.name)?;
    let workspace = Workspace::current()?;
    let destination = Destination::new(&workspace, args.package.as_deref())?;
    let (code, syntax) = code::render(kind, &name, args.base.as_deref(), &destination)?;
    let file = destination.file_for(&name.module, &syntax)?;
    let code = destination.format(&code)?;

    let root_file = &destination.root.file;
    let (text, syntax) = source::read(root_file)?;
    let declaration = format!("pub mod {};", name.module);
    let (shown, shown_root) = (workspace.show(&file), workspace.show(root_file));
    if args.dry_run {
        println!("would add `{declaration}` to {shown_root}\nwould create {shown}:\n\n{code}");
        return Ok(());
    }
    write_both(&file, &code, root_file, &wiring::declare(&text, &syntax, &name.module, &declaration))?;
    println!("created {shown}\nadded `{declaration}` to {shown_root}");
    if kind == Kind::System && !text.contains("discover(module_path!())") {
        println!("to run it, call `app.add_system({0}::{0})`, or `app.discover(module_path!())` there", name.module);
    }
    Ok(())
}

/// Creates `file` and replaces `root_file`, or does neither.
fn write_both(file: &Path, code: &str, root_file: &Path, root_code: &str) -> Result<()> {
    let draft = root_file.with_extension("rs.new");
    let write = |path: &Path, text| fs::write(path, text).with_context(|| format!("cannot write {}", path.display()));
    let replace = || fs::rename(&draft, root_file).with_context(|| format!("cannot replace {}", root_file.display()));
    write(file, code).and_then(|()| write(&draft, root_code)).and_then(|()| replace()).inspect_err(|_| {
        _ = fs::remove_file(file);
        _ = fs::remove_file(&draft);
    })
}
