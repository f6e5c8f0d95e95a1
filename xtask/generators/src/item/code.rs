//! The text of a new source file.

use anyhow::{Result, anyhow, bail, ensure};
use heck::ToSnakeCase;
use proc_macro2::{TokenStream, TokenTree};

use super::base::{self, Base, Role};
use super::{Destination, Kind};
use crate::name::{self, Name};
use crate::template::Template;

/// What a new type derives. One with a base gets those that its base has.
const DERIVES: &[&str] = &["Debug", "Clone", "Default", "PartialEq", "Authoring"];

pub fn render(kind: Kind, name: &Name, base: Option<&str>, destination: &Destination) -> Result<(String, syn::File)> {
    let base = base.map(|typed| find_base(kind, typed, destination)).transpose()?;
    if let Some(base) = &base {
        ensure!(base.name != name.type_name, "`{}` cannot have a base of its own name; choose another name", base.name);
    }
    let file = format!("{}{}.rs.in", if base.is_some() { "derived_" } else { "" }, kind.word());
    let template = Template::load(&file, destination.workspace)?;

    let code = fill(&template, kind, name, base.as_ref(), destination)?;
    let syntax = syn::parse_file(&code)
        .map_err(|error| anyhow!("templates/{file}:{}: this is not Rust: {error}", error.span().start().line))?;

    // Under another name, whatever still spells this one is something that the new type would hide.
    let other = Name::parse(&format!("other {}", name.module))?;
    let tokens = fill(&template, kind, &other, base.as_ref(), destination)?.parse().unwrap_or_default();
    let declares = |item: &syn::Item| matches!(item, syn::Item::Struct(item) if item.ident == name.type_name);
    if syntax.items.iter().any(declares) && names_unqualified(tokens, &name.type_name) {
        bail!("a {} needs the name `{}` for something else; choose another name", kind.word(), name.type_name);
    }
    Ok((code, syntax))
}

fn find_base(kind: Kind, typed: &str, destination: &Destination) -> Result<Base> {
    match kind {
        Kind::Component | Kind::Listener => base::find(typed, Role::Component, destination),
        Kind::Behaviour => base::find(typed, Role::Behaviour, destination),
        Kind::Actions => bail!("actions have no base; --base is for a component, a listener or a behaviour"),
        Kind::Message | Kind::System => {
            bail!("a {} has no base; --base is for a component, a listener or a behaviour", kind.word())
        }
    }
}

fn fill(template: &Template, kind: Kind, name: &Name, base: Option<&Base>, to: &Destination) -> Result<String> {
    let common = [("Name", &*name.type_name), ("name", &name.module), ("graftwork", &to.runtime)];
    let Some(base) = base else {
        return template.fill(&[&common[..], &[("derives", &DERIVES.join(", "))]].concat());
    };
    let inherited = DERIVES.iter().chain(&["Replicate"]).filter(|name| base.traits.iter().any(|has| has == *name));
    let derives: Vec<_> = inherited.copied().collect();
    let field = Some(base.name.to_snake_case()).filter(|field| !name::is_keyword(field) && field != "value");
    let of_base = [
        ("Base", &*base.name),
        ("base_path", &base.import),
        ("base_field", field.as_deref().unwrap_or("base")),
        ("derives", &derives.join(", ")),
        // A type cannot be more visible than the base that it dereferences to.
        ("visibility", if base.is_public { "pub" } else { "pub(crate)" }),
    ];
    let values = [&common[..], &of_base].concat();

    // Without a `Default`, a test cannot make a value of the base.
    let tests = match (kind, derives.contains(&"Default")) {
        (_, true) => format!("derived_{}_test.rs.in", kind.word()),
        (Kind::Behaviour, false) => "derived_behaviour_type_test.rs.in".to_owned(),
        (_, false) => "derived_component_alias_test.rs.in".to_owned(),
    };
    let tests = Template::load(&tests, to.workspace)?.fill(&values)?;
    let code = template.fill(&[&values[..], &[("tests", tests.trim_end())]].concat())?;
    Ok(code.replace("#[derive()]\n", ""))
}

/// Whether `word` stands anywhere in `tokens` but after a `::`.
fn names_unqualified(tokens: TokenStream, word: &str) -> bool {
    let mut colons = 0;
    tokens.into_iter().any(|token| {
        let is_qualified = colons == 2;
        colons = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(ident) => ident == word && !is_qualified,
            TokenTree::Group(group) => names_unqualified(group.stream(), word),
            _ => false,
        }
    })
}
