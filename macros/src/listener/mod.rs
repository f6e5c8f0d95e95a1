//! `#[listener]`: the dispatch from messages to an impl's methods.

mod expand;
mod model;
mod trigger;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemImpl;

use self::model::Model;
use crate::support::{Errors, dictated_signatures};

pub fn expand(options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut item) = syn::parse2::<ItemImpl>(input.clone()) else {
        errors.here("`#[listener]` goes above the impl block that has the handlers: `impl Health { #[on] fn … }`");
        return quote!(#input #errors);
    };
    let dispatch = Model::parse(options, &mut item, &mut errors).map(|model| expand::expand(&item, &model));
    let excuses = dictated_signatures();
    quote!(#excuses #item #dispatch #errors)
}
