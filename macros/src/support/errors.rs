//! Gathers every mistake, so that one compile reports them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

/// The mistakes found so far. A macro expands what it can and emits these beside it.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    /// Underlines the user's `tokens`. The message says how to fix them.
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    /// Underlines the macro's own attribute.
    pub fn here(&mut self, message: impl Display) {
        self.0.push(syn::Error::new(proc_macro2::Span::call_site(), message));
    }

    /// Keeps the error of `result`, if it has one.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}
