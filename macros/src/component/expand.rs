//! The impls that make a type a component.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::model::Model;
use crate::support::{
    IMPL_ATTRIBUTES, bounded, lexed, on_load, pair_method, private, private_source, rewind_options, root_source,
    shareable, text, visits,
};

pub fn expand(model: &Model<'_>) -> TokenStream {
    let Model { input, is_hybrid, options, .. } = model;
    let (ident, root, private) = (&input.ident, root_source(), private_source());
    let generics = if input.generics.params.is_empty() {
        input.generics.clone()
    } else {
        let (shareable, clone) = (shareable(), options.flag("clone").map(|_| quote!(+ ::core::clone::Clone)));
        bounded(&input.generics, &quote!(#shareable #clone))
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let header = |keywords: &str, name: TokenStream| {
        let start = lexed(&format!("{IMPL_ATTRIBUTES} {keywords}"));
        quote!(#start #parameters #name for #ident #arguments #bounds)
    };
    let safe_header = |name| header("impl", name);

    // The impl vouches that its declaration probes `Self`.
    let component = header("unsafe impl", lexed(&format!("{root}::ecs::Component")));
    let (items, description) = (lexed(&items(model, &private)), description(model));
    let base_items = model.base.as_ref().map(|(member, base)| base_items(member, base));
    let deref = model.base.as_ref().map(|(member, base)| deref(member, base, &safe_header));
    let hybrid = is_hybrid.then(|| safe_header(lexed(&format!("{root}::ecs::Hybrid")))).into_iter();
    let listed = model.implements.iter().map(|path| quote!(dyn #path));
    let listed = listed.chain(options.flag("listener").map(|_| lexed(&format!("{private}::Handlers"))));
    let lists = listed.map(|listed| {
        let private = lexed(&private);
        safe_header(quote!(#private::Lists<#listed>))
    });

    quote! {
        #component { #items #description #base_items }
        #(#hybrid {})*
        #(#lists {})*
        #deref
    }
}

/// The source of the items that repeat no type or expression of the user's. Those that have a default are left out.
fn items(Model { input, is_hybrid, options, name, base, .. }: &Model<'_>, private: &str) -> String {
    let name = match name {
        Some(name) => format!(r#"module: "", short: {:?}, line: 0"#, name.value()),
        None => format!("module: ::core::module_path!(), short: {:?}, line: ::core::line!()", text(&input.ident)),
    };
    let on_load =
        if input.generics.params.is_empty() { on_load(private, "declare", &input.ident) } else { String::new() };
    let mut items = format!(
        "const DECLARATION: {private}::Declaration = {{
            use {private}::NotClone as _;
            static __STATICS: {private}::ComponentStatics = {private}::NEW_STATICS;
            {on_load}
            {private}::Declaration {{ {name}, statics: &__STATICS, cloning: {private}::Probe::<Self>::CLONING }}
        }};"
    );
    if base.is_none() {
        items += &format!("type Base = {private}::NoBase;");
    }
    if *is_hybrid {
        items += "const EXTENSIBLE: bool = true;";
    }
    let (options, visits) = (rewind_options(options), visits(input, "self"));
    if !options.is_empty() {
        items += &format!("const REWIND: {private}::Rewind<Self> = {private}::declared_rewind::<Self>(){options};");
    }
    if !visits.is_empty() {
        items += &format!("fn __fields(&self, __fields: &mut {private}::Fields<'_>) {{ {visits} }}");
    }
    items + &pair_method(input)
}

/// `None` where the trait's own will do.
fn description(model: &Model<'_>) -> Option<TokenStream> {
    let options = &model.options;
    let keys = ["on_add", "on_remove", "implements", "listener", "sparse", "skip_clone"];
    if model.base.is_none() && keys.iter().all(|key| options.flag(key).is_none()) {
        return None;
    }
    let private = private();
    let hook = |key| {
        let (method, function) = (options.flag(key)?, options.value(key)?);
        let world = Ident::new("world", Span::mixed_site());
        Some(quote!(#private::Setup(|#world| #world.#method::<Self>(#function))))
    };
    let attachments = (["on_add", "on_remove"].into_iter().filter_map(hook))
        .chain(model.implements.iter().map(|path| quote!(#private::Implementation::of::<Self, dyn #path>())))
        .chain(options.flag("listener").map(|_| quote!(<Self as #private::GenericListener>::HANDLERS)))
        .chain(options.flag("listener").map(|_| quote!(<Self as #private::GenericListener>::SETUP)));

    let flags = ["sparse", "skip_clone"].into_iter().filter_map(|key| options.flag(key));
    let plain = quote!(#private::Description::<Self>::new(const { &[#(&#attachments),*] }) #(.#flags())*);
    let description = match &model.base {
        // The closure compiles only if the field has exactly this type, and `Deref` only if it is aligned.
        Some((member, base)) => quote!({
            let (plain, offset) = (#plain, ::core::mem::offset_of!(Self, #member));
            let field: fn(&Self) -> *const #base = |this| &raw const this.#member;
            unsafe { plain.base::<#base>(offset, field) }
        }),
        None => plain,
    };
    Some(quote!(const DESCRIPTION: &'static #private::Description<Self> = &#description;))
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
