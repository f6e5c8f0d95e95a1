//! The attribute on an impl of a pool trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ImplItem, ItemImpl};

use super::PoolAttribute;
use crate::support::{Errors, Options, anonymous, attach, bounded, cfgs, private, shareable, spelled, text};

pub fn expand(kind: PoolAttribute, options: TokenStream, mut item: ItemImpl, errors: &mut Errors) -> TokenStream {
    Options::parse(kind.attribute(), options, &[], errors);
    let Some((path, _)) = item.trait_.clone() else {
        let attribute = kind.attribute();
        errors.at(
            &item.self_ty,
            format!("`#[{attribute}]` is for `impl Trait for Type`; an impl with no trait needs none, so remove it"),
        );
        return item.into_token_stream();
    };
    let private = private();
    item.generics = bounded(&item.generics, &shareable());
    let (ty, (parameters, _, bounds)) = (&item.self_ty, item.generics.split_for_impl());

    let object = quote_spanned!(path.span()=> dyn #path);
    // Only this expression needs the trait to have a pool. It is emitted once, so a trait without one gives one error.
    let implementation = quote!(#private::Implementation::of::<#ty, #object>());
    let provided: Vec<_> = (item.items.iter())
        .filter_map(|it| {
            if let ImplItem::Fn(method) = it { Some((cfgs(&method.attrs), text(&method.sig.ident))) } else { None }
        })
        .collect();
    let arms = provided.iter().map(|(cfgs, name)| quote!(#cfgs #name => ::core::option::Option::Some(self),));
    let arms = quote!(#(#arms)*);
    let names: Vec<_> = provided.iter().map(|(cfgs, name)| quote!(#cfgs #name)).collect();

    let emptiness = provided.is_empty().then(|| {
        quote!(
            const HAS_METHODS: ::core::primitive::bool = false;
        )
    });

    let nearest = quote!(#private::Probe::<#ty>::IT.bases::<#object>().nearest());
    let fail = quote_spanned!(path.span()=> ::core::panic!("{}", message.as_str()));
    let message = quote_spanned!(path.span()=> message);
    let is_complete = |implementation: &TokenStream| {
        let left_out = quote!(#private::left_out(&|| #nearest, &#implementation, &[#(#names),*]));
        quote!(if let ::core::option::Option::Some(#message) = #left_out { #fail })
    };
    let (in_each_instantiation, once) = if item.generics.params.is_empty() {
        let name = quote!(__IMPLEMENTATION);
        let (is_complete, attachment) = (is_complete(&name), attach(ty, &spelled(&path), &name));
        let once = quote! {
            const #name: #private::Implementation = #implementation;
            const _: () = #is_complete;
            #attachment
        };
        (None, once)
    } else {
        let is_complete = is_complete(&implementation);
        (Some(quote!(const { #private::assert_listed::<#ty, #object>(); #is_complete };)), TokenStream::new())
    };

    let hidden = anonymous(&quote! {
        use #private::NotAComponent as _;

        unsafe impl #parameters #private::Provides<#object> for #ty #bounds {
            #emptiness

            fn cast(this: *mut Self) -> *mut (#object + 'static) {
                #in_each_instantiation
                this
            }

            #[inline]
            fn provider(&self, method: &'static str) -> ::core::option::Option<&(#object + 'static)> {
                match method { #arms _ => #nearest.provider(self, method) }
            }

            #[inline]
            fn provider_mut(&mut self, method: &'static str) -> ::core::option::Option<&mut (#object + 'static)> {
                match method { #arms _ => #nearest.provider_mut(self, method) }
            }
        }

        #once
    });
    quote!(#item #hidden)
}
