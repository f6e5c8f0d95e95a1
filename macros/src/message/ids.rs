//! The generated enum that has a variant for each message.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::support::{root, text};

pub struct Member {
    pub ident: Ident,
    pub cfgs: TokenStream,
    /// The type and the variant's position in it; `None` if that is generic, and so has no one id.
    pub message: Option<(TokenStream, usize)>,
}

pub fn declare(vis: &TokenStream, ids: &Ident, summary: &str, members: &[Member]) -> TokenStream {
    let (idents, cfgs): (Vec<_>, Vec<_>) = members.iter().map(|member| (&member.ident, &member.cfgs)).unzip();
    let names: Vec<_> = idents.iter().map(|ident| text(ident)).collect();
    let docs = names.iter().map(|name| format!("`{name}`."));
    let messages = members.iter().map(|member| member.message.as_ref()).collect::<Option<Vec<_>>>();
    let conversions = messages.map(|messages| {
        let (root, types, positions) = (root(), messages.iter().map(|it| &it.0), messages.iter().map(|it| it.1));
        quote! {
            /// The id that tells it from every other message of the program.
            #[must_use]
            pub fn message_id(self) -> #root::message::MessageId {
                match self { #(#cfgs Self::#idents => #root::message::MessageType::of::<#types>()[#positions].id(),)* }
            }

            /// The one with this id, if it is among these.
            #[must_use]
            pub fn from_id(id: #root::message::MessageId) -> ::core::option::Option<Self> {
                ::core::iter::Iterator::find(&mut Self::ALL.iter(), |own| own.message_id() == id).copied()
            }
        }
    });
    quote! {
        #[doc = #summary]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq, ::core::cmp::Eq)]
        #[derive(::core::hash::Hash, ::core::cmp::PartialOrd, ::core::cmp::Ord)]
        #[allow(dead_code, clippy::enum_variant_names)]
        #vis enum #ids { #(#cfgs #[doc = #docs] #idents,)* }

        #[automatically_derived]
        #[allow(dead_code, deprecated)]
        impl #ids {
            /// Every one, in the order written.
            pub const ALL: [Self; <[&str]>::len(&[#(#cfgs #names),*])] = [#(#cfgs Self::#idents),*];

            /// Its name, as written.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self { #(#cfgs Self::#idents => #names,)* }
            }

            #conversions
        }
    }
}
