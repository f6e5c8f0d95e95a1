//! `cargo xtask expand`: runs Graftwork's macros, and no others, on a file. Nothing is compiled, so the file may
//! have errors or belong to no crate.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Item, Meta};

use crate::source;

#[derive(clap::Args)]
pub struct Args {
    /// A Rust source file
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let path = args.file.display();
    let mut annotated = Annotated::default();
    annotated.visit_file_mut(&mut source::read(&args.file)?.1);
    if annotated.0.is_empty() {
        eprintln!("{path} has no item with one of Graftwork's macros on it");
    }
    let (mut sections, mut complaints) = (Vec::new(), Vec::new());
    for item in annotated.0 {
        let line = item.span().start().line;
        let items = expand(item).with_context(|| format!("{path}:{line}: a macro wrote code that is not Rust"))?;
        for (error_line, message) in items.iter().filter_map(compile_error) {
            // An error that is on no token of the file belongs to the whole item.
            complaints.push(format!("{path}:{}: {message}", error_line.max(line)));
        }
        let mut file: syn::File = syn::parse_quote!();
        file.items = items;
        sections.push(format!("// {path}:{line}\n{}", prettyplease::unparse(&file)));
    }
    match io::stdout().write_all(sections.join("\n").as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
        _ => ensure!(complaints.is_empty(), "{}", complaints.join("\nerror: ")),
    }
    Ok(())
}

/// The outermost items that carry one of the macros, in modules and functions too.
#[derive(Default)]
struct Annotated(Vec<Item>);

impl VisitMut for Annotated {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if attributes(item).is_some_and(|all| attribute_macro(all).is_some() || !derive_macros(all).is_empty()) {
            self.0.push(item.clone());
        } else {
            visit_mut::visit_item_mut(self, item);
        }
    }
}

/// What the item becomes once none of the macros is left to run. As in the compiler, attributes go first.
fn expand(mut item: Item) -> syn::Result<Vec<Item>> {
    let Some(all) = attributes(&mut item) else { return Ok(vec![item]) };
    if let Some((index, run)) = attribute_macro(all) {
        let options = if let Meta::List(list) = all.remove(index).meta { list.tokens } else { TokenStream::new() };
        return expand_all(run(options, item.into_token_stream()));
    }
    let derived: TokenStream = derive_macros(all).into_iter().map(|run| run(item.to_token_stream())).collect();
    if let Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) = &mut item {
        *items = expand_all(items.iter().map(ToTokens::to_token_stream).collect())?;
    }
    Ok([vec![item], expand_all(derived)?].concat())
}

fn expand_all(items: TokenStream) -> syn::Result<Vec<Item>> {
    let items = syn::parse2::<syn::File>(items)?.items;
    Ok(items.into_iter().map(expand).collect::<syn::Result<Vec<_>>>()?.concat())
}

fn attributes(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Enum(item) => Some(&mut item.attrs),
        Item::Fn(item) => Some(&mut item.attrs),
        Item::Impl(item) => Some(&mut item.attrs),
        Item::Mod(item) => Some(&mut item.attrs),
        Item::Struct(item) => Some(&mut item.attrs),
        Item::Trait(item) => Some(&mut item.attrs),
        Item::Union(item) => Some(&mut item.attrs),
        _ => None,
    }
}

fn named<T: Copy>(macros: &[(&str, T)], path: &syn::Path) -> Option<T> {
    macros.iter().find(|(name, _)| source::ends_with(path, name)).map(|&(_, run)| run)
}

/// The first attribute macro, and its place in the list.
fn attribute_macro(all: &[Attribute]) -> Option<(usize, expanders::Attribute)> {
    all.iter().enumerate().find_map(|(index, attribute)| Some((index, named(expanders::ATTRIBUTES, attribute.path())?)))
}

fn derive_macros(all: &[Attribute]) -> Vec<expanders::Derive> {
    source::derives(all).filter_map(|path| named(expanders::DERIVES, &path)).collect()
}

/// The line and the text of a `compile_error!`.
fn compile_error(item: &Item) -> Option<(usize, String)> {
    let Item::Macro(item) = item else { return None };
    let message: syn::LitStr =
        item.mac.parse_body().ok().filter(|_| source::ends_with(&item.mac.path, "compile_error"))?;
    Some((item.mac.path.span().start().line, message.value()))
}
