//! Reading Rust source: one file, or every module of a crate.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use syn::{Attribute, Item, ItemMod, Visibility};

/// The text of a file, and its syntax.
pub fn read(path: &Path) -> Result<(String, syn::File)> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let file = syn::parse_file(&text).map_err(|error| {
        let place = error.span().start();
        anyhow!("{}:{}:{}: {error}", path.display(), place.line, place.column + 1)
    })?;
    Ok((text, file))
}

/// Whether one of `attributes` is `#[name]`, by any path.
pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| ends_with(attribute.path(), name))
}

/// Whether the last segment of `path` is `name`.
pub fn ends_with(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|segment| segment.ident == name)
}

/// What the `#[derive]`s among `attributes` list.
pub fn derives(attributes: &[Attribute]) -> impl Iterator<Item = syn::Path> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let parser = syn::punctuated::Punctuated::<syn::Path, syn::Token![,]>::parse_terminated;
    lists.flat_map(move |list| list.parse_args_with(parser).unwrap_or_default())
}

/// A module with everything below it, except what only tests see.
pub struct Module {
    pub name: String,
    pub visibility: Visibility,
    pub file: PathBuf,
    pub items: Vec<Item>,
    pub children: Vec<Module>,
}

impl Module {
    /// Loads the crate whose root is `file`, and calls it `name`.
    pub fn load_crate(name: &str, file: &Path) -> Result<Self> {
        let folder = file.parent().context("a crate's root is a file")?;
        Self::new(name.to_owned(), syn::parse_quote!(pub), file, read(file)?.1.items, folder)
    }

    fn new(name: String, visibility: Visibility, file: &Path, items: Vec<Item>, folder: &Path) -> Result<Self> {
        let mut children = Vec::new();
        for item in &items {
            if let Item::Mod(declaration) = item
                && !is_for_tests(declaration)
            {
                children.extend(Self::child(declaration, file, folder)?);
            }
        }
        Ok(Self { name, visibility, file: file.to_owned(), items, children })
    }

    /// `None` if its file is missing, which is the compiler's to report.
    fn child(declaration: &ItemMod, parent: &Path, folder: &Path) -> Result<Option<Self>> {
        let (name, visibility) = (declaration.ident.to_string(), declaration.vis.clone());
        let folder = folder.join(name.trim_start_matches("r#"));
        if let Some((_, items)) = &declaration.content {
            return Self::new(name, visibility, parent, items.clone(), &folder).map(Some);
        }
        let usual = [folder.with_extension("rs"), folder.join("mod.rs")];
        let Some(file) = usual.into_iter().find(|file| file.is_file()) else { return Ok(None) };
        Self::new(name, visibility, &file, read(&file)?.1.items, &folder).map(Some)
    }

    /// Every module, each as the chain that leads to it from this one.
    pub fn chains(&self) -> Vec<Vec<&Self>> {
        let below = self.children.iter().flat_map(Self::chains).map(|chain| [vec![self], chain].concat());
        std::iter::once(vec![self]).chain(below).collect()
    }
}

/// Whether the module is marked `#[cfg(test)]`.
pub fn is_for_tests(module: &ItemMod) -> bool {
    let mut conditions = module.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.any(|condition| condition.parse_args::<syn::Ident>().is_ok_and(|name| name == "test"))
}

/// The names that a `use` brings in; a glob gives `*`.
pub fn imported_names(tree: &syn::UseTree) -> Vec<String> {
    match tree {
        syn::UseTree::Path(path) => imported_names(&path.tree),
        syn::UseTree::Name(name) => vec![name.ident.to_string()],
        syn::UseTree::Rename(rename) => vec![rename.rename.to_string()],
        syn::UseTree::Glob(_) => vec!["*".to_owned()],
        syn::UseTree::Group(group) => group.items.iter().flat_map(imported_names).collect(),
    }
}
