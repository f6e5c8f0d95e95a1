//! How generated code names the runtime.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use super::manifest::runtime_name;

/// `::graftwork`, under whatever name the user's manifest gives it.
pub fn root() -> TokenStream {
    root_at(Span::call_site())
}

/// `::graftwork::__private`.
pub fn private() -> TokenStream {
    private_at(Span::call_site())
}

/// [`private`], placed so that a failed bound behind it underlines the user's token at `span`.
pub fn private_at(span: Span) -> TokenStream {
    let root = root_at(span);
    quote_spanned!(span=> #root::__private)
}

fn root_at(span: Span) -> TokenStream {
    let name = Ident::new(&runtime_name(), span);
    quote_spanned!(span=> ::#name)
}
