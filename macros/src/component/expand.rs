//! The impls that make a type a component.

use proc_macro2::TokenStream;
use quote::quote;

use super::model::Model;
use crate::support::{anonymous, bounded, name_of, private, rewind, root, shareable};

pub fn expand(model: &Model<'_>) -> TokenStream {
    let (root, private, Model { input, is_hybrid, options, .. }) = (root(), private(), model);
    let (ident, shareable) = (&input.ident, shareable());
    let clone = options.flag("clone").map(|_| quote!(+ ::core::clone::Clone));
    let generics = bounded(&input.generics, &quote!(#shareable #clone));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let header =
        |name: TokenStream| quote!(#[automatically_derived] impl #parameters #name for #ident #arguments #bounds);

    let component = header(quote!(#root::ecs::Component));
    let (rewind, description) = (rewind(input, options.flag("outside").is_some()), description(model));
    let (base_items, deref) = match &model.base {
        Some((member, base)) => (base_items(member, base), deref(member, base, &header)),
        None => (quote!(type Base = #private::NoBase;), TokenStream::new()),
    };
    let hybrid = is_hybrid.then(|| header(quote!(#root::ecs::Hybrid))).into_iter();
    let listed = model.implements.iter().map(|path| quote!(dyn #path));
    let listed = listed.chain(options.flag("listener").map(|_| quote!(#private::Handlers)));
    let lists = listed.map(|listed| header(quote!(#private::Lists<#listed>)));
    let entry = input
        .generics
        .params
        .is_empty()
        .then(|| quote!(#private::inventory::submit! { #private::ComponentEntry::of::<#ident>() }));

    anonymous(&quote! {
        #component {
            #base_items
            const EXTENSIBLE: bool = #is_hybrid;
            const REWIND: #private::Rewind<Self> = #rewind;
            const DESCRIPTION: &'static #private::Description<Self> = &#description;

            #[inline]
            fn __slot() -> &'static #private::PoolSlot {
                static SLOT: #private::PoolSlot = #private::PoolSlot::new();
                &SLOT
            }
        }
        #(#hybrid {})*
        #(#lists {})*
        #deref
        #entry
    })
}

fn description(model: &Model<'_>) -> TokenStream {
    let (private, options) = (private(), &model.options);
    let hook = |key| {
        let (method, function) = (options.flag(key)?, options.value(key)?);
        let world = syn::Ident::new("world", proc_macro2::Span::mixed_site());
        Some(quote!(#private::Setup(|#world| #world.#method::<Self>(#function))))
    };
    let attachments = (["on_add", "on_remove"].into_iter().filter_map(hook))
        .chain(model.implements.iter().map(|path| quote!(#private::Implementation::of::<Self, dyn #path>())))
        .chain(options.flag("listener").map(|_| quote!(<Self as #private::GenericListener>::HANDLERS)))
        .chain(options.flag("listener").map(|_| quote!(<Self as #private::GenericListener>::SETUP)));

    let name = name_of(&model.input.ident, model.name.as_ref());
    let flags = ["sparse", "skip_clone"].into_iter().filter_map(|key| options.flag(key));
    let plain = quote!(#private::Description::<Self>::new(#name, const { &[#(&#attachments),*] }) #(.#flags())*);
    match &model.base {
        // The closure compiles only if the field has exactly this type, and `Deref` only if it is aligned.
        Some((member, base)) => quote!({
            let (plain, offset) = (#plain, ::core::mem::offset_of!(Self, #member));
            let field: fn(&Self) -> *const #base = |this| &raw const this.#member;
            unsafe { plain.base::<#base>(offset, field) }
        }),
        None => plain,
    }
}

fn base_items(member: &syn::Member, base: &syn::Type) -> TokenStream {
    quote! {
        type Base = #base;

        #[inline]
        fn __base(&self) -> ::core::option::Option<&#base> {
            ::core::option::Option::Some(&self.#member)
        }

        #[inline]
        fn __base_mut(&mut self) -> ::core::option::Option<&mut #base> {
            ::core::option::Option::Some(&mut self.#member)
        }
    }
}

fn deref(member: &syn::Member, base: &syn::Type, header: &impl Fn(TokenStream) -> TokenStream) -> TokenStream {
    let (deref, deref_mut) = (header(quote!(::core::ops::Deref)), header(quote!(::core::ops::DerefMut)));
    quote! {
        #deref {
            type Target = #base;

            #[inline]
            fn deref(&self) -> &#base {
                &self.#member
            }
        }

        #deref_mut {
            #[inline]
            fn deref_mut(&mut self) -> &mut #base {
                &mut self.#member
            }
        }
    }
}
