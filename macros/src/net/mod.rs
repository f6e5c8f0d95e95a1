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
pub fn rpc(input: &DeriveInput, destination: &syn::Ident, any_owner: bool, errors: &mut Errors) -> TokenStream {
    expand::rpc(&Model::parse(input, Derive::Message, errors), destination, any_owner)
}

/// The impl that lets a message travel to an effect. It is empty for a packed type, whose fields cannot be borrowed.
pub fn travels(input: &DeriveInput, is_rpc: bool) -> TokenStream {
    // `if_net!` would drop it.
    if !cfg!(any(feature = "net", test)) {
        return TokenStream::new();
    }
    // The message's own derive reports what is wrong with it.
    let model = Model::parse(input, Derive::Effect, &mut Errors::default());
    if crate::support::is_packed(input) { quote!() } else { expand::travels(&model, is_rpc) }
}

fn derive(input: TokenStream, derive: Derive, expand: fn(&Model<'_>) -> TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().map(|input| anonymous(&expand(&Model::parse(input, derive, &mut errors))));
    quote!(#errors #expansion)
}
