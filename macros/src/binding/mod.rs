//! `#[binding]`: a main component's methods, as the steps that drive a module's objects.

mod expand;
mod model;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use crate::support::{Errors, dictated_signatures};
use model::Binding;

pub fn attribute(options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(Item::Impl(mut block)) = syn::parse2(input.clone()) else {
        let message =
            "`#[binding]` goes on the `impl` block of a component: `#[binding(module = Gui)] impl Widget { … }`";
        errors.here(message);
        return quote!(#input #errors);
    };
    let registration = Binding::parse(options, &mut block, &mut errors).map(|binding| expand::registration(&binding));
    // After an error nothing calls the methods, which should not add a dead-code warning.
    let unused = (errors.count() > 0).then(|| quote!(#[allow(dead_code)]));
    let excuses = dictated_signatures();
    quote!(#unused #excuses #block #registration #errors)
}
