//! `#[derive(Component)]`, and `#[hybrid_component]` on a type.

mod expand;
mod model;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use self::model::Model;
use crate::support::{Errors, private, remove_derive};

/// Carries the options of `#[hybrid_component]` to the derive that it adds.
const HYBRID_OPTIONS: &str = "__hybrid_component";

pub fn derive(input: TokenStream, is_hybrid: bool) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let model = input.as_ref().and_then(|input| Model::parse(input, is_hybrid, &mut errors));
    let expansion = model.map(|model| expand::expand(&model));
    quote!(#expansion #errors)
}

/// Hands over to a derive, which sees the fields after `cfg` is applied and makes `#[base]` a known attribute.
pub fn hybrid(options: TokenStream, mut input: DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    if let Some(derive) = remove_derive(&mut input.attrs, "Component") {
        errors.at(derive, "`#[hybrid_component]` already makes this a component; remove `Component`");
    }
    let (private, carrier) = (private(), quote::format_ident!("{HYBRID_OPTIONS}"));
    let options = (!options.is_empty()).then(|| quote!(#[#carrier(#options)]));
    quote!(#[derive(#private::HybridComponent)] #options #input #errors)
}
