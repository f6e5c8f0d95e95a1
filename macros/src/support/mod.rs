//! What all the macros share.

mod conditional;
mod errors;
mod items;
mod options;
pub mod params;
mod paths;
mod rewind;
#[cfg(test)]
pub mod snapshot;
mod source;

pub use conditional::resolve_parameter_cfgs;
pub use errors::Errors;
pub use items::{
    anonymous, argument_of, attach, bare, dictated_signatures, last_segment, name_of, one_or_tuple, remove_derive,
    spelled, text,
};
pub use options::{Options, cfgs, take_attributes};
pub use paths::{private, private_at, private_source, root, root_source};
pub use rewind::{bounded, is_packed, pair_method, refuse_lifetimes, rewind, rewind_options, shareable, visits};
pub use source::{IMPL_ATTRIBUTES, lexed, on_load, source_of};

/// Whether any of these names is among the tokens.
pub fn mentions(tokens: proc_macro2::TokenStream, parameters: &[&syn::Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(name) => parameters.contains(&&name),
        proc_macro2::TokenTree::Group(group) => mentions(group.stream(), parameters),
        _ => false,
    })
}
