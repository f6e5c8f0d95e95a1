//! `cargo xtask new`: checks everything first, then writes a file and declares its module.

mod base;
mod component;
mod name;
mod template;
mod wiring;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use syn::Item;

use crate::cargo::{Package, Workspace};
use crate::source::{self, Module};
use name::Name;

#[derive(clap::Subcommand)]
pub enum Kind {
    /// A `#[hybrid_component]`, with a test
    Component {
        #[command(flatten)]
        args: Args,
        /// The `#[hybrid_component]` struct that it inherits from: a name, or the end of a path
        #[arg(long, value_name = "TYPE")]
        base: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct Args {
    /// In any usual spelling: HeavyShield, heavy_shield or heavy-shield
    name: String,
    /// The package to add it to [default: the one that `cargo run` starts]
    #[arg(long, short, value_name = "NAME")]
    package: Option<String>,
    /// Print the file, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(kind: &Kind) -> Result<()> {
    let Kind::Component { args, base } = kind;
    let name = Name::parse(&args.name)?;
    let workspace = Workspace::current()?;
    let destination = Destination::new(&workspace, args.package.as_deref())?;
    let file = destination.file_for(&name)?;
    let code = component::render(&name, base.as_deref(), &destination)?;
    let code = template::format(&code, &destination)?;

    let root_file = &destination.root.file;
    let (text, syntax) = source::read(root_file)?;
    let declaration = format!("pub mod {};", name.module);
    let (shown, shown_root) = (workspace.show(&file), workspace.show(root_file));
    if args.dry_run {
        println!("would add `{declaration}` to {shown_root}\nwould create {shown}:\n\n{code}");
    } else {
        write_both(&file, &code, root_file, &wiring::declare(&text, &syntax, &name.module, &declaration))?;
        println!("created {shown}\nadded `{declaration}` to {shown_root}");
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

/// The crate that gets the new module.
struct Destination<'a> {
    workspace: &'a Workspace,
    package: &'a Package,
    root: Module,
    /// What the package calls `graftwork`.
    runtime: String,
}

impl<'a> Destination<'a> {
    fn new(workspace: &'a Workspace, package: Option<&str>) -> Result<Self> {
        let package = workspace.package(package)?;
        let Some(runtime) = package.dependencies().find(|dependency| dependency.name == "graftwork") else {
            bail!("`{}` does not depend on graftwork; add that, or choose another with --package", package.name);
        };
        let root = Module::load_crate("crate", package.root_file()?)?;
        Ok(Self { workspace, package, root, runtime: runtime.crate_name() })
    }

    /// Where `name`'s file goes, if nothing has that name yet.
    fn file_for(&self, name: &Name) -> Result<PathBuf> {
        let Name { module, type_name, .. } = name;
        for scope in self.root.chains().iter().filter_map(|chain| chain.last()) {
            let taken = scope.items.iter().filter_map(declared_name).any(|name| name == type_name);
            ensure!(!taken, "{} already has a `{type_name}`; choose another name", self.workspace.show(&scope.file));
        }
        let in_root = self.root.items.iter().any(|item| match item {
            Item::Use(import) => source::imported_names(&import.tree).contains(module),
            other => declared_name(other).is_some_and(|name| name == module),
        });
        ensure!(!in_root, "{} already has a `{module}`; choose another name", self.workspace.show(&self.root.file));
        let is_crate = self.package.dependencies().any(|dependency| dependency.crate_name() == *module);
        ensure!(!is_crate, "a module `{module}` would hide the dependency of that name; choose another name");

        let file = self.root.file.with_file_name(format!("{module}.rs"));
        for path in [&file, &file.with_extension("").join("mod.rs")] {
            ensure!(path.symlink_metadata().is_err(), "{} already exists", self.workspace.show(path));
        }
        Ok(file)
    }
}

/// The name that an item takes among types and modules.
fn declared_name(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Enum(item) => Some(&item.ident),
        Item::Mod(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}
