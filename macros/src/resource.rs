//! `#[derive(Resource)]`: how a resource takes part in checkpoints.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::support::{
    Errors, IMPL_ATTRIBUTES, Options, bounded, lexed, on_load, pair_method, private_source, refuse_lifetimes, rewind,
    root_source,
};

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let expansion = errors.keep(syn::parse2::<DeriveInput>(input)).and_then(|input| {
        let options = Options::of("resource", &input.attrs, &["outside", "skip_save"], &mut errors);
        (!refuse_lifetimes(&input.generics, "a resource", &mut errors)).then(|| expand(&input, &options))
    });
    quote!(#expansion #errors)
}

fn expand(input: &DeriveInput, options: &Options) -> TokenStream {
    let is_outside = options.flag("outside").is_some();
    let (root, private, ident, rewind) = (root_source(), private_source(), &input.ident, rewind(input, options));
    let generics =
        bounded(&input.generics, &if is_outside { quote!('static) } else { quote!(::core::clone::Clone + 'static) });
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let mut items = format!("const REWIND: {private}::Rewind<Self> = {rewind};");
    if !is_outside {
        items += &pair_method(input);
    }
    if generics.params.is_empty() {
        let on_load = on_load(&private, "declare_resource", ident);
        items += &format!(
            "const LINK: ::core::option::Option<&'static {private}::AttachmentLink> = {{
                static __LINK: {private}::AttachmentLink = {private}::AttachmentLink::NEW;
                {on_load}
                ::core::option::Option::Some(&__LINK)
            }};"
        );
    }
    let (start, resource) = (lexed(IMPL_ATTRIBUTES), lexed(&format!("{root}::ecs::Resource")));
    let items = lexed(&items);
    quote!(#start impl #parameters #resource for #ident #arguments #bounds { #items })
}
