//! Finds the struct that `--base` names, and the path by which a new module can import it.

use anyhow::{Context, Result, bail, ensure};
use syn::{Item, ItemImpl, ItemStruct, Type, Visibility};

use super::Destination;
use crate::name::Name;
use crate::source::{self, Module};

pub struct Base {
    pub name: String,
    pub import: String,
    pub is_public: bool,
    /// The last segments of the traits that it derives, or implements beside its definition.
    pub traits: Vec<String>,
}

/// What a base has to be.
#[derive(Clone, Copy)]
pub enum Role {
    Component,
    Behaviour,
}

impl Role {
    fn attribute(self) -> &'static str {
        match self {
            Self::Component => "hybrid_component",
            Self::Behaviour => "behaviour",
        }
    }
}

/// A struct, and the modules that lead to it.
struct Candidate<'a> {
    role: Role,
    chain: Vec<&'a Module>,
    item: &'a ItemStruct,
}

/// Looks in the destination, and in the packages of its workspace that it depends on.
pub fn find(typed: &str, role: Role, destination: &Destination) -> Result<Base> {
    let libraries = libraries(destination)?;
    let all: Vec<_> =
        std::iter::once(&destination.root).chain(&libraries).flat_map(|root| structs(root, role)).collect();
    let mut matching: Vec<_> = all.iter().filter(|candidate| candidate.is_called(typed)).collect();
    if matching.iter().any(|candidate| candidate.is_marked()) {
        matching.retain(|candidate| candidate.is_marked());
    }
    match matching[..] {
        [only] => only.to_base(),
        [] => {
            let usable = all.iter().filter_map(|candidate| candidate.to_base().ok()).map(|base| base.name);
            let usable = usable.collect::<Vec<_>>().join(", ");
            let hint = if usable.is_empty() {
                format!("it has no #[{}] struct yet", role.attribute())
            } else {
                format!("it can use: {usable}")
            };
            bail!("there is no base `{typed}` for `{}`; {hint}", destination.package.name)
        }
        _ => {
            let paths: Vec<_> = matching.iter().map(|candidate| candidate.definition_path()).collect();
            bail!("`{typed}` is ambiguous; give --base one of: {}", paths.join(", "))
        }
    }
}

fn libraries(destination: &Destination) -> Result<Vec<Module>> {
    let mut libraries = Vec::new();
    for dependency in destination.package.dependencies() {
        if let Ok(package) = destination.workspace.package(Some(&dependency.name)) {
            libraries.push(Module::load_crate(&dependency.crate_name(), package.root_file()?)?);
        }
    }
    Ok(libraries)
}

fn structs(root: &Module, role: Role) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    for chain in root.chains() {
        for item in &chain[chain.len() - 1].items {
            if let Item::Struct(item) = item {
                candidates.push(Candidate { role, chain: chain.clone(), item });
            }
        }
    }
    candidates
}

impl Candidate<'_> {
    fn home(&self) -> &Module {
        self.chain[self.chain.len() - 1]
    }

    fn is_marked(&self) -> bool {
        let has_mark = |attributes| source::has_attribute(attributes, self.role.attribute());
        match self.role {
            Role::Component => has_mark(&self.item.attrs),
            Role::Behaviour => self.impls().any(|block| has_mark(&block.attrs)),
        }
    }

    /// Those beside its definition.
    fn impls(&self) -> impl Iterator<Item = &ItemImpl> {
        let is_self =
            |ty: &Type| matches!(ty, Type::Path(ty) if source::ends_with(&ty.path, &self.item.ident.to_string()));
        self.home().items.iter().filter_map(move |item| match item {
            Item::Impl(block) if is_self(&block.self_ty) => Some(block),
            _ => None,
        })
    }

    fn definition_path(&self) -> String {
        self.path_through(&self.chain)
    }

    fn path_through(&self, chain: &[&Module]) -> String {
        chain.iter().map(|module| format!("{}::", module.name)).collect::<String>() + &self.item.ident.to_string()
    }

    fn is_called(&self, typed: &str) -> bool {
        let ends_as_typed = |path: String| format!("::{path}").ends_with(&format!("::{typed}"));
        ends_as_typed(self.definition_path())
            || self.import().is_some_and(ends_as_typed)
            || Name::parse(typed).is_ok_and(|name| self.item.ident == name.type_name)
    }

    fn to_base(&self) -> Result<Base> {
        let (name, file) = (self.item.ident.to_string(), self.home().file.display());
        let mark = self.role.attribute();
        ensure!(self.is_marked(), "`{name}` cannot be a base until it is marked #[{mark}], in {file}");
        ensure!(self.item.generics.params.is_empty(), "`{name}` is generic; write the field that holds it by hand");
        let import = self.import().with_context(|| {
            format!("`{}` is private; make it and its modules `pub`, or re-export it", self.definition_path())
        })?;
        Ok(Base { name, import, is_public: matches!(self.item.vis, Visibility::Public(_)), traits: self.traits() })
    }

    /// Its path from a child of the destination's root: to its own module, or to the last visible one on the way
    /// there if that re-exports it.
    fn import(&self) -> Option<String> {
        let is_local = self.chain[0].name == "crate";
        let is_visible = |visibility: &Visibility, depth: usize| match visibility {
            Visibility::Public(_) => true,
            Visibility::Restricted(to) if to.path.is_ident("crate") => is_local,
            Visibility::Restricted(to) if to.path.is_ident("super") => is_local && depth <= 1,
            _ => is_local && depth == 0,
        };
        let open =
            1 + self.chain[1..].iter().zip(0..).take_while(|&(m, depth)| is_visible(&m.visibility, depth)).count();
        let offers_it = |item: &Item| match item {
            Item::Use(import) if is_visible(&import.vis, open - 1) => {
                source::imported_names(&import.tree).iter().any(|name| name == "*" || self.item.ident == name)
            }
            _ => false,
        };
        let reachable = open == self.chain.len() || self.chain[open - 1].items.iter().any(offers_it);
        (reachable && is_visible(&self.item.vis, self.chain.len() - 1)).then(|| self.path_through(&self.chain[..open]))
    }

    fn traits(&self) -> Vec<String> {
        let implemented = self.impls().filter_map(|block| block.trait_.as_ref().map(|(path, _)| path.clone()));
        let paths = source::derives(&self.item.attrs).chain(implemented);
        paths.filter_map(|path| Some(path.segments.last()?.ident.to_string())).collect()
    }
}
