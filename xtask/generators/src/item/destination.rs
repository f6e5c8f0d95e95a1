//! The crate that gets the new module.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use syn::Item;

use crate::cargo::{Package, Workspace};
use crate::source::{self, Module};

pub struct Destination<'a> {
    pub workspace: &'a Workspace,
    pub package: &'a Package,
    pub root: Module,
    /// What the package calls `graftwork`.
    pub runtime: String,
}

impl<'a> Destination<'a> {
    pub fn new(workspace: &'a Workspace, package: Option<&str>) -> Result<Self> {
        let package = workspace.package(package)?;
        let Some(runtime) = package.dependencies().find(|dependency| dependency.name == "graftwork") else {
            bail!("`{}` does not depend on graftwork; add that, or choose another with --package", package.name);
        };
        let root = Module::load_crate("crate", package.root_file()?)?;
        Ok(Self { workspace, package, root, runtime: runtime.crate_name() })
    }

    /// Where the file of `module` goes, if neither its name nor any that `code` makes public is taken.
    pub fn file_for(&self, module: &str, code: &syn::File) -> Result<PathBuf> {
        for new in code.items.iter().filter_map(public_name) {
            for scope in self.root.chains().iter().filter_map(|chain| chain.last()) {
                let taken = scope.items.iter().any(|item| type_name(item).or(function_name(item)) == Some(new));
                ensure!(!taken, "{} already has a `{new}`; choose another name", self.workspace.show(&scope.file));
            }
        }
        let in_root = self.root.items.iter().any(|item| match item {
            Item::Use(import) => source::imported_names(&import.tree).iter().any(|name| name == module),
            other => type_name(other).is_some_and(|name| name == module),
        });
        ensure!(!in_root, "{} already has a `{module}`; choose another name", self.workspace.show(&self.root.file));
        let is_crate = self.package.dependencies().any(|dependency| dependency.crate_name() == module);
        ensure!(!is_crate, "a module `{module}` would hide the dependency of that name; choose another name");

        let file = self.root.file.with_file_name(format!("{module}.rs"));
        for path in [&file, &file.with_extension("").join("mod.rs")] {
            ensure!(path.symlink_metadata().is_err(), "{} already exists", self.workspace.show(path));
        }
        Ok(file)
    }

    /// Formats `code` by this crate's rustfmt settings, or leaves it as it is where rustfmt is not installed.
    pub fn format(&self, code: &str) -> Result<String> {
        if !Command::new("rustfmt").arg("--version").output().is_ok_and(|output| output.status.success()) {
            return Ok(code.to_owned());
        }
        let mut rustfmt = Command::new("rustfmt")
            .args(["--edition", &self.package.edition])
            .current_dir(self.root.file.parent().context("a crate's root is a file")?)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start rustfmt")?;
        rustfmt.stdin.take().context("rustfmt has no input")?.write_all(code.as_bytes())?;
        let output = rustfmt.wait_with_output()?;
        ensure!(output.status.success(), "rustfmt refused the generated code");
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// The name that an item takes among types and modules.
fn type_name(item: &Item) -> Option<&syn::Ident> {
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

fn function_name(item: &Item) -> Option<&syn::Ident> {
    if let Item::Fn(function) = item { Some(&function.sig.ident) } else { None }
}

fn public_name(item: &Item) -> Option<&syn::Ident> {
    let (visibility, name) = match item {
        Item::Enum(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Trait(item) => (&item.vis, &item.ident),
        _ => return None,
    };
    (!matches!(visibility, syn::Visibility::Inherited)).then_some(name)
}
