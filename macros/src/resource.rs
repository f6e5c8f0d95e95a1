//! `#[derive(Resource)]`: how a resource takes part in checkpoints.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::support::{Errors, Options, anonymous, attach, bounded, private, refuse_lifetimes, rewind, root};

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let expansion = errors.keep(syn::parse2::<DeriveInput>(input)).and_then(|input| {
        let outside = Options::of("resource", &input.attrs, &["outside"], &mut errors).flag("outside").is_some();
        (!refuse_lifetimes(&input.generics, "a resource", &mut errors)).then(|| expand(&input, outside))
    });
    quote!(#expansion #errors)
}

fn expand(input: &DeriveInput, outside: bool) -> TokenStream {
    let (root, private, ident, rewind) = (root(), private(), &input.ident, rewind(input, outside));
    let generics =
        bounded(&input.generics, &if outside { quote!('static) } else { quote!(::core::clone::Clone + 'static) });
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let attachment = generics
        .params
        .is_empty()
        .then(|| attach(ident, "Resource", &quote!(<#ident as #root::ecs::Resource>::REWIND)));
    anonymous(&quote! {
        #[automatically_derived]
        impl #parameters #root::ecs::Resource for #ident #arguments #bounds {
            const REWIND: #private::Rewind<Self> = #rewind;
        }
        #attachment
    })
}
