//! A floor of `core/src` names only itself and the floors below it.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::{Source, sources};

/// From the bottom up.
const FLOORS: &[&str] = &[
    "memory",
    "opaque",
    "error",
    "suggest",
    "platform",
    "registry",
    "ecs",
    "message",
    "behaviour",
    "app",
    "spatial",
    "binding",
    "animation",
    "asset",
    "scene",
    "physics",
    "net",
    "input",
    "audio",
    "settings",
    "ui",
    "render",
    "tools",
    "window",
    "launch",
];

/// These gather the floors' names for users and macros, so they stand above all floors.
const ROOF: &[&str] = &["lib", "prelude", "private"];

/// `render::Window` is the path that users know, so that one file re-exports it from above.
const REEXPORT: (&str, &str) = ("core/src/render/mod.rs", "window");

/// What the crate's root has besides floors, and any floor may name: errors, vectors and macros.
const GROUND: &str = "Error ErrorKind Result glam __name __rewind_of Aspect Authoring Component Message Resource \
    hybrid_component listener messages module_state notification system";

fn level(name: &str) -> Option<usize> {
    FLOORS.iter().position(|floor| *floor == name).or(GROUND.split(' ').any(|word| word == name).then_some(0))
}

/// Collects what paths name directly under the crate's root, from a module `depth` levels below it.
fn named_in_root(tokens: TokenStream, depth: usize, found: &mut Vec<Ident>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_word = |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(ident)) if ident == word);
    let is_colon = |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == ':');
    let leads_on = |at: usize, word: &str| is_word(at, word) && is_colon(at + 1) && is_colon(at + 2);
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let opens_module = group.delimiter() == Delimiter::Brace && at >= 2 && is_word(at - 2, "mod");
            named_in_root(group.stream(), depth + usize::from(opens_module), found);
        } else if leads_on(at, "crate") || leads_on(at, "graftwork") {
            // An exported macro expands in the user's crate, which has only this way in.
            let is_exported = at > 0 && tokens[at - 1].to_string() == "$" && is_word(at + 3, "__private");
            found.extend(heads(&tokens[at + 3]).into_iter().filter(|_| !is_exported));
        } else if (0..depth).all(|step| leads_on(at + 3 * step, "super")) {
            found.extend(heads(&tokens[at + 3 * depth]));
        }
    }
}

/// The first segment of a path, or of each path in `{a::b, c}`. A glob counts as the whole crate.
fn heads(token: &TokenTree) -> Vec<Ident> {
    match token {
        TokenTree::Ident(ident) => vec![ident.clone()],
        TokenTree::Group(group) => {
            let tokens: Vec<_> = group.stream().into_iter().collect();
            let paths = tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
            paths.filter_map(<[_]>::first).flat_map(heads).collect()
        }
        glob => vec![Ident::new("everything", glob.span())],
    }
}

fn faults(source: &Source) -> Vec<String> {
    let path = &source.path;
    let module = path.trim_start_matches("core/src/").trim_end_matches(".rs").trim_end_matches("/mod");
    let floor = module.split('/').next().unwrap();
    if ROOF.contains(&floor) {
        return Vec::new();
    }
    let Some(own) = level(floor) else { return vec![format!("{path}: `{floor}` is not in the list of floors")] };
    let mut named = Vec::new();
    named_in_root(source.tokens.clone(), module.split('/').count(), &mut named);
    named.retain(|name| level(&name.to_string()).is_none_or(|level| level > own));
    named.retain(|name| (path.as_str(), name.to_string().as_str()) != REEXPORT);
    let fault = |name: &Ident| format!("{path}:{}: `{name}` is not a floor below `{floor}`", name.span().start().line);
    named.iter().map(fault).collect()
}

#[test]
fn a_floor_names_only_the_floors_below_it() {
    let faults: Vec<_> = sources("core/src").iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "write `crate::floor::Item`, of a lower floor:\n{}", faults.join("\n"));
}

#[test]
fn every_way_of_reaching_up_is_seen() {
    let count = |code| faults(&Source::new("core/src/ecs/query/mod.rs", code)).len();
    for code in [
        "use crate::app::App;",
        "use crate::{registry::Id, net::{Game, Lab}};",
        "use crate::prelude::*;",
        "use crate::*;",
        "use crate::__private::App;",
        "fn f() { super::super::scene::load() }",
        "mod inner { use super::super::super::app::App; }",
        "macro_rules! m { () => { $crate::message::To } }",
        "type T = ::graftwork::physics::Physics;",
    ] {
        assert_eq!(count(code), 1, "{code}");
    }
    assert_eq!(count("/// [`crate::app::App`]\npub(crate) use crate::{Result, ecs::World, registry::Id};"), 0);
    assert_eq!(count("use super::app; mod tests { use super::super::*; }"), 0);
    assert_eq!(faults(&Source::new("core/src/attic.rs", "")).len(), 1);
}
