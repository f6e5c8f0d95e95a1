//! `#[derive(Authoring)]`: a type's file form, and its entry in the list of types that scenes may name.

mod body;
mod expand;
mod model;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::support::Errors;

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().and_then(|input| model::parse(input, &mut errors)).map(|ty| expand::expand(&ty));
    quote!(#errors #expansion)
}

/// Derives for types that are defined elsewhere in the crate, from a copy of their definitions.
pub fn mirrors(input: TokenStream) -> TokenStream {
    match syn::parse2::<syn::File>(input) {
        Ok(file) => file.items.iter().map(|item| derive(quote!(#item))).collect(),
        Err(error) => error.into_compile_error(),
    }
}
