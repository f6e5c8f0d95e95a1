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

fn derive(input: TokenStream, derive: Derive, expand: fn(&Model<'_>) -> TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().map(|input| anonymous(&expand(&Model::parse(input, derive, &mut errors))));
    quote!(#errors #expansion)
}
