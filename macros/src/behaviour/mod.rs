//! `#[behaviour]`: a type's `start`, `update`, `finish` and `cancel`, as an action that actors can queue.

mod expand;
mod model;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use crate::support::{Errors, dictated_signatures};
use model::Behaviour;

pub fn attribute(options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(Item::Impl(block)) = syn::parse2(input.clone()) else {
        errors.here(
            "`#[behaviour]` goes on an `impl` block: `#[behaviour] impl Jump { fn update(&mut self) -> Status { … } }`",
        );
        return quote!(#input #errors);
    };
    let implementation = expand::implementation(&Behaviour::parse(options, &block, &mut errors));
    let dictated = dictated_signatures();
    // After an error some methods are never called, which should not add a dead-code warning.
    let unused = (errors.count() > 0).then(|| quote!(#[allow(dead_code)]));
    quote!(#dictated #unused #block #implementation #errors)
}
