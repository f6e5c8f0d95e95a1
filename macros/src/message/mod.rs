//! `#[derive(Message)]` and `#[messages]`.

mod ids;
mod module;
mod remote;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, LitStr, Variant};

pub use self::module::expand as module;
use crate::support::{
    Errors, Options, anonymous, bounded, lexed, name_of, private, private_source, refuse_lifetimes, rewind, root,
    shareable, text,
};

const USAGE: &[&str] = &["name = \"…\"", "skip_save", remote::USAGE[0], remote::USAGE[1], remote::ANY_OWNER];

struct Model<'a> {
    input: &'a DeriveInput,
    name: Option<LitStr>,
    rewind: String,
    /// For an enum, each variant and the name that its id is made from.
    variants: Option<Vec<(&'a Variant, String)>>,
    /// The extra impl of a message with the `net` option.
    remote: Option<TokenStream>,
}

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().and_then(|input| parse(input, &mut errors)).map(|model| expand(&model));
    quote!(#expansion #errors)
}

fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<Model<'a>> {
    let options = Options::of("message", &input.attrs, USAGE, errors);
    let name = options.text("name", errors);
    let variants = if let Data::Enum(data) = &input.data { Some(variants(data, errors)) } else { None };
    (!refuse_lifetimes(&input.generics, "a message waits for its delivery, so it", errors)).then(|| Model {
        input,
        name,
        rewind: rewind(input, &options),
        variants,
        remote: remote::expand(input, &options, errors),
    })
}

fn variants<'a>(data: &'a syn::DataEnum, errors: &mut Errors) -> Vec<(&'a Variant, String)> {
    let mut variants = Vec::<(&Variant, String)>::new();
    for variant in &data.variants {
        let options = Options::of("message", &variant.attrs, USAGE, errors);
        if let Some(key) = options.flag("net") {
            errors.at(key, "all of an enum's variants go the same way; move `net` above the enum");
        }
        if let Some(key) = options.flag(remote::ANY_OWNER) {
            errors.at(key, "all of an enum's variants reach the same listeners; move `any_owner` above the enum");
        }
        if let Some(key) = options.flag("skip_save") {
            errors.at(key, "a save keeps all of an enum's variants or none; move `skip_save` above the enum");
        }
        let renamed = options.text("name", errors);
        let name = renamed.as_ref().map_or_else(|| text(&variant.ident), LitStr::value);
        if let Some((earlier, _)) = variants.iter().find(|(_, other)| *other == name) {
            let place = renamed.map_or_else(
                || {
                    let ident = &variant.ident;
                    quote!(#ident)
                },
                |name| quote!(#name),
            );
            errors.at(
                place,
                format!("the id of the variant `{}` is made from this name too; choose another", earlier.ident),
            );
        }
        variants.push((variant, name));
    }
    variants
}

fn expand(Model { input, name, rewind, variants, remote }: &Model<'_>) -> TokenStream {
    let (root, private, ident) = (root(), private(), &input.ident);
    let generics = bounded(&input.generics, &shareable());
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (name, is_generic) = (name_of(ident, name.as_ref()), !generics.params.is_empty());
    let entry = (!is_generic).then(|| quote!(#private::inventory::submit! { #private::MessageEntry::of::<#ident>() }));

    let (mut listed, mut variant_of, mut ids) = (quote!(::core::option::Option::None), None, None);
    if let Some(variants) = variants {
        let idents: Vec<_> = variants.iter().map(|(variant, _)| &variant.ident).collect();
        let (in_code, in_path, positions) =
            (idents.iter().map(|ident| text(ident)), variants.iter().map(|it| &it.1), 0..idents.len());
        listed = quote!(::core::option::Option::Some(&[#((#in_code, #in_path)),*]));
        variant_of = Some(quote! {
            #[inline]
            fn __variant(&self) -> usize {
                match *self { #(Self::#idents { .. } => #positions,)* }
            }
        });
        ids = Some(variant_ids(input, &idents));
    }
    let items = lexed(&format!(
        "const REWIND: {runtime}::Rewind<Self> = {rewind};

        #[inline]
        fn __slot() -> &'static {runtime}::MessageSlot {{
            static SLOT: {runtime}::MessageSlot = {runtime}::MessageSlot::new();
            &SLOT
        }}",
        runtime = private_source(),
    ));
    let travels = crate::net::travels(input, remote.is_some());
    let impls = anonymous(&quote! {
        #[automatically_derived]
        impl #parameters #root::message::Message for #ident #arguments #bounds {
            const DESCRIPTION: #private::MessageDescription =
                #private::MessageDescription { name: #name, variants: #listed, is_generic: #is_generic };
            #items
            #variant_of
        }
        #entry
        #remote
        #travels
    });
    quote!(#ids #impls)
}

/// The enum's `…Id` twin, and its `id` method.
fn variant_ids(input: &DeriveInput, variants: &[&syn::Ident]) -> TokenStream {
    let (DeriveInput { ident, vis, .. }, ids) = (input, format_ident!("{}Id", input.ident));
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let is_generic = !input.generics.params.is_empty();
    let members = variants.iter().enumerate().map(|(position, variant)| ids::Member {
        ident: (*variant).clone(),
        cfgs: TokenStream::new(),
        message: (!is_generic).then(|| (quote!(#ident), position)),
    });
    let declaration = ids::declare(
        &quote!(#vis),
        &ids,
        &format!("The variants of `{ident}`, without their fields."),
        &members.collect::<Vec<_>>(),
    );
    quote! {
        #declaration

        #[automatically_derived]
        #[allow(dead_code, deprecated)]
        impl #parameters #ident #arguments #bounds {
            /// Which variant this is.
            #[must_use]
            #vis const fn id(&self) -> #ids {
                match *self { #(Self::#variants { .. } => #ids::#variants,)* }
            }
        }
    }
}
