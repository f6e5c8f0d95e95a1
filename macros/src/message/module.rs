//! `#[messages]`: a module of message structs, with one enum of their ids.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Item, ItemMod, ItemStruct, Visibility, parse_quote};

use super::ids::{Member, declare};
use super::remote;
use crate::support::{Errors, Options, cfgs, remove_derive, root};

pub fn expand(options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let direction = remote::direction(&Options::parse("messages", options, &remote::USAGE, &mut errors), &mut errors);
    let Some(mut module) = syn::parse2::<ItemMod>(input.clone()).ok().filter(|module| module.content.is_some()) else {
        errors.here(
            "`#[messages]` goes above a module with braces, `mod name { … }`; for one type, write `#[derive(Message)]`",
        );
        return quote!(#input #errors);
    };
    let (summary, ids) = (format!("The messages of `{}`.", module.ident), Ident::new("MsgId", Span::call_site()));
    let items = &mut module.content.get_or_insert_default().1;
    let (mut members, mut methods) = (Vec::new(), Vec::new());
    for message in
        items.iter_mut().filter_map(|item| if let Item::Struct(message) = item { Some(message) } else { None })
    {
        if make_message(message, &mut errors) {
            if let Some(direction) = direction.as_ref().filter(|_| !remote::is_declared(&message.attrs)) {
                message.attrs.push(parse_quote!(#[message(net = #direction)]));
            }
            let (ident, vis, cfgs) = (&message.ident, &message.vis, cfgs(&message.attrs));
            methods.push(quote! {
                #cfgs
                #[automatically_derived]
                #[allow(dead_code, deprecated, clippy::unused_self)]
                impl #ident {
                    /// Which message of its module this is.
                    #[must_use]
                    #vis const fn id(&self) -> #ids { #ids::#ident }
                }
            });
            members.push(Member { ident: ident.clone(), cfgs, message: Some((quote!(#ident), 0)) });
        }
    }
    let vis =
        if matches!(module.vis, Visibility::Public(_)) { quote!(pub) } else { quote!(#[allow(unreachable_pub)] pub) };
    let declaration = declare(&vis, &ids, &summary, &members);
    items.push(Item::Verbatim(quote!(#declaration #(#methods)*)));
    quote!(#module #errors)
}

/// Adds the derive. Returns whether the struct can be a variant of the ids.
fn make_message(message: &mut ItemStruct, errors: &mut Errors) -> bool {
    if let Some(derive) = remove_derive(&mut message.attrs, "Message") {
        errors.at(derive, "`#[messages]` already makes each struct a message; remove `Message`");
    }
    let root = root();
    message.attrs.insert(0, parse_quote!(#[derive(#root::Message)]));
    if let Some(param) = message.generics.type_params().next() {
        errors
            .at(param, "a generic struct has no one id; move it out of this module, and give it `#[derive(Message)]`");
    }
    message.generics.params.is_empty()
}
