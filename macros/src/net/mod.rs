//! `#[derive(Replicate)]` and `#[derive(Input)]`: both turn a type's fields into words and back.

mod expand;
mod model;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::support::{Errors, anonymous};
use model::{Derive, Model};

pub fn replicate(input: TokenStream) -> TokenStream {
    derive(input, Derive::Replicate, expand::replicate)
}

pub fn input(input: TokenStream) -> TokenStream {
    derive(input, Derive::Input, expand::input)
}

/// What a message with `net` needs to travel to `destination`, a variant of `Side`.
pub fn rpc(input: &DeriveInput, destination: &syn::Ident, errors: &mut Errors) -> TokenStream {
    expand::rpc(&Model::parse(input, Derive::Message, errors), destination)
}

fn derive(input: TokenStream, derive: Derive, expand: fn(&Model<'_>) -> TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().map(|input| anonymous(&expand(&Model::parse(input, derive, &mut errors))));
    quote!(#errors #expansion)
}
