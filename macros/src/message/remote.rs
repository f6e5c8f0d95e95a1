//! `#[message(net = …)]`: a message that is delivered on the other side of the network.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Data, DeriveInput, Field};

use crate::support::{Errors, Options, private_at};

pub const USAGE: [&str; 2] = ["net = to_server", "net = to_client"];
pub const ANY_OWNER: &str = "any_owner";

/// The value of `net`, if it is given and sound.
pub fn direction(options: &Options, errors: &mut Errors) -> Option<Ident> {
    options.choice("net", &["to_server", "to_client"], errors)
}

/// The `Rpc` impl of a message with `net`; `None` for a message that stays in its world.
pub fn expand(input: &DeriveInput, options: &Options, errors: &mut Errors) -> Option<TokenStream> {
    let any_owner = options.flag(ANY_OWNER);
    let misplaced = "`any_owner` says whose entities a client's message may reach, so it needs `net = to_server`";
    let Some(key) = options.flag("net") else {
        any_owner.into_iter().for_each(|key| errors.at(key, misplaced));
        refuse_field_options(input, errors);
        return None;
    };
    let direction = direction(options, errors)?;
    any_owner.into_iter().filter(|_| direction != "to_server").for_each(|key| errors.at(key, misplaced));
    if !input.generics.params.is_empty() {
        let why = "because both sides must list the same types";
        errors.at(&input.generics, format!("a message with `net` cannot be generic, {why}; use concrete types"));
        return None;
    }
    let destination = Ident::new(if direction == "to_server" { "Server" } else { "Client" }, Span::call_site());
    let (private, items) = (private_at(key.span()), crate::net::rpc(input, &destination, any_owner.is_some(), errors));
    let guard = quote_spanned!(key.span()=> #private::needs_net!);
    Some(quote!(#guard { #items }))
}

fn refuse_field_options(input: &DeriveInput, errors: &mut Errors) {
    let fields: Vec<&Field> = match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    };
    for attribute in fields.iter().flat_map(|field| &field.attrs).filter(|it| it.path().is_ident("message")) {
        let advice = "remove them, or write `#[message(net = to_server)]` or `to_client` above the type";
        errors.at(attribute, format!("a field's options say how it is sent, and this message is not; {advice}"));
    }
}

/// Whether the type says `net` for itself.
pub fn is_declared(attributes: &[syn::Attribute]) -> bool {
    let lists =
        attributes.iter().filter(|it| it.path().is_ident("message")).filter_map(|it| it.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).any(|token| token.to_token_stream().to_string() == "net")
}
