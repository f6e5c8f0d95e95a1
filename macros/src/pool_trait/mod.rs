//! `#[hybrid_component]` and `#[notification]`: traits whose implementors form a pool.

mod declaration;
mod implementation;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Item, Signature};

use crate::component;
use crate::support::Errors;

/// Which of the two attributes it is.
#[derive(Clone, Copy, PartialEq)]
pub enum PoolAttribute {
    Hybrid,
    Notification,
}

impl PoolAttribute {
    fn attribute(self) -> &'static str {
        match self {
            Self::Hybrid => "hybrid_component",
            Self::Notification => "notification",
        }
    }
}

pub fn expand(kind: PoolAttribute, options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let expansion = match (errors.keep(syn::parse2(input.clone())), kind) {
        (Some(Item::Trait(item)), _) => declaration::expand(kind, options, item, &mut errors),
        (Some(Item::Impl(item)), _) => implementation::expand(kind, options, item, &mut errors),
        (Some(Item::Struct(item)), PoolAttribute::Hybrid) => component::hybrid(options, item.into()),
        (Some(Item::Enum(item)), PoolAttribute::Hybrid) => component::hybrid(options, item.into()),
        (Some(_), _) => {
            let types = if kind == PoolAttribute::Hybrid { "a struct, an enum, " } else { "" };
            errors.here(format!("`#[{}]` goes above {types}a trait, or an impl of such a trait", kind.attribute()));
            input
        }
        (None, _) => input,
    };
    quote!(#expansion #errors)
}

/// For a method that can fall to a base, whether it takes `&mut self`.
fn inheritable(signature: &Signature) -> Option<bool> {
    let syn::ReceiverKind::Reference(_, _, mutability) = &signature.receiver()?.kind else { return None };
    let is_plain = !matches!(signature.safety, syn::Safety::Unsafe(_)) && !needs_sized(&signature.generics);
    is_plain.then_some(mutability.is_some())
}

/// Whether there is a `where Self: Sized`, which keeps an item off `dyn Trait`.
fn needs_sized(generics: &syn::Generics) -> bool {
    generics.where_clause.iter().flat_map(|clause| &clause.predicates).any(|predicate| {
        let text = quote!(#predicate).to_string();
        text.starts_with("Self :") && text.contains("Sized")
    })
}
