//! The `flag, key = value` lists inside attributes.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Expr, Meta, Token};

use super::Errors;

/// The options of one attribute. Unknown and repeated keys are reported as they are parsed.
#[derive(Default)]
pub struct Options(Vec<Entry>);

struct Entry {
    key: Ident,
    value: Option<Expr>,
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let key = Ident::parse_any(input)?;
        let has_value = input.parse::<Option<Token![=]>>()?.is_some();
        let value = has_value.then(|| input.parse()).transpose()?;
        Ok(Self { key, value })
    }
}

impl Options {
    /// Parses the inside of `#[name(…)]`. `usage` shows each option as it is written: `"side = Server"`.
    pub fn parse(name: &str, tokens: TokenStream, usage: &[&str], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        options.add(name, tokens, usage, errors);
        options
    }

    /// Parses every `#[name(…)]` among `attributes` as one list.
    pub fn of(name: &str, attributes: &[Attribute], usage: &[&str], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident(name)) {
            match &attribute.meta {
                Meta::Path(_) => {}
                Meta::List(list) => options.add(name, list.tokens.clone(), usage, errors),
                Meta::NameValue(meta) => errors.at(meta, takes(name, usage)),
            }
        }
        options
    }

    fn add(&mut self, name: &str, tokens: TokenStream, usage: &[&str], errors: &mut Errors) {
        let parser = |input: ParseStream<'_>| input.parse_terminated(Entry::parse, Token![,]);
        let entries = parser
            .parse2(tokens)
            .map_err(|error| syn::Error::new(error.span(), format!("{error}; {}", takes(name, usage))));
        for entry in errors.keep(entries).into_iter().flatten() {
            let key = &entry.key;
            let forms: Vec<_> =
                usage.iter().filter(|form| form.split(' ').next().is_some_and(|word| key == word)).collect();
            if forms.is_empty() {
                errors.at(key, format!("unknown option `{key}`; {}", takes(name, usage)));
            } else if !forms.iter().any(|form| form.contains('=') == entry.value.is_some()) {
                errors.at(key, format!("write this option as `{}`", forms[0]));
            } else if self.0.iter().any(|earlier| earlier.key == *key) {
                errors.at(key, format!("`{key}` is given twice; remove one"));
            } else {
                self.0.push(entry);
            }
        }
    }

    /// The key's token, if it was given.
    pub fn flag(&self, key: &str) -> Option<&Ident> {
        self.0.iter().map(|entry| &entry.key).find(|given| *given == key)
    }

    /// What follows `key =`.
    pub fn value(&self, key: &str) -> Option<&Expr> {
        self.0.iter().find(|entry| entry.key == key)?.value.as_ref()
    }

    /// The value of `key = Word`, which must be one of `choices`. `Type::Word` is taken too.
    pub fn choice(&self, key: &str, choices: &[&str], errors: &mut Errors) -> Option<Ident> {
        let value = self.value(key)?;
        let path = syn::parse2::<syn::Path>(quote::quote!(#value)).ok();
        let word = path.and_then(|path| Some(path.segments.last()?.ident.clone()));
        let word = word.filter(|word| choices.iter().any(|choice| word == choice));
        if word.is_none() {
            errors.at(value, format!("`{key}` is one of `{}`", choices.join("`, `")));
        }
        word
    }

    /// The value of `key = "text"`.
    pub fn text(&self, key: &str, errors: &mut Errors) -> Option<syn::LitStr> {
        let value = self.value(key)?;
        let text = syn::parse2(quote::quote!(#value)).ok();
        if text.is_none() {
            errors.at(value, format!("`{key}` takes text in quotes: `{key} = \"…\"`"));
        }
        text
    }
}

fn takes(name: &str, usage: &[&str]) -> String {
    if usage.is_empty() {
        format!("`#[{name}]` takes no options here")
    } else {
        format!("`#[{name}]` takes `{}`", usage.join("`, `"))
    }
}

/// Removes the helper attributes called `name`, which the compiler would not know, and returns them.
pub fn take_attributes(attributes: &mut Vec<Attribute>, name: &str) -> Vec<Attribute> {
    attributes.extract_if(.., |attribute| attribute.path().is_ident(name)).collect()
}

/// The `#[cfg]`s of a field or method, for the code generated from it.
pub fn cfgs(attributes: &[Attribute]) -> TokenStream {
    let cfgs = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote::quote!(#(#cfgs)*)
}
