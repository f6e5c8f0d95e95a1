//! The code for the fields of one struct or variant.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{Fallback, Field, Fields, Names, text};

/// The name under which the expansion imports the runtime's support, placed so that a failed bound behind it
/// underlines the user's token at `span`.
pub fn runtime_at(span: Span) -> TokenStream {
    quote_spanned!(span=> __rt)
}

pub fn runtime() -> TokenStream {
    runtime_at(Span::call_site())
}

impl ToTokens for Names {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let names = &self.0;
        tokens.extend(quote!(&[#(#names),*]));
    }
}

fn local(index: usize) -> Ident {
    format_ident!("__field{index}")
}

impl Field<'_> {
    fn codec(&self) -> TokenStream {
        let (ty, runtime) = (self.ty, runtime_at(self.ty.span()));
        if self.is_base {
            quote_spanned!(ty.span()=> <#ty as #runtime::BaseField>::codec())
        } else {
            quote_spanned!(ty.span()=> #runtime::Probe::<#ty>::codec())
        }
    }

    fn fallback(&self) -> Option<TokenStream> {
        let (ty, runtime) = (self.ty, runtime_at(self.ty.span()));
        Some(match self.default.as_ref()? {
            Fallback::Default => quote_spanned!(ty.span()=> <#ty as #runtime::LeftOut>::value()),
            Fallback::Given(value) if text(value).is_some() => {
                quote_spanned!(value.span()=> ::core::convert::From::from(#value))
            }
            Fallback::Given(value) => quote!(#value),
        })
    }
}

impl Fields<'_> {
    /// Asks `__fields` for every field before it gives up on any, so that all faults are reported.
    fn ask(&self, all_optional: bool) -> TokenStream {
        let asks = self.written().map(|(index, field)| {
            let (local, names, codec) = (local(index), &field.names, field.codec());
            let names = self.named.then(|| quote!(#names,));
            let method = match field {
                Field { is_base: true, .. } => quote!(base),
                Field { default: None, .. } if !all_optional => quote!(required),
                _ => quote!(optional),
            };
            quote!(let #local = __fields.#method(#names #codec);)
        });
        quote!(#(#asks)*)
    }

    /// Statements that end in the value built by `constructor`.
    pub fn read(&self, constructor: &TokenStream) -> TokenStream {
        let asks = self.ask(false);
        let values = self.all.iter().enumerate().map(|(index, field)| {
            let (member, local) = (&field.member, local(index));
            match field.fallback().filter(|_| !field.is_base) {
                Some(fallback) if field.skipped => quote!(#member: #fallback),
                Some(fallback) => quote!(#member: #local?.unwrap_or_else(|| #fallback)),
                None => quote!(#member: #local?),
            }
        });
        quote!(#asks let __value = #constructor { #(#values),* };)
    }

    /// Like [`read`](Self::read), but starts from the struct's `Default`, which `option` asks for.
    pub fn read_over_default(&self, option: &Ident) -> TokenStream {
        let asks = self.ask(true);
        let assignments = self.all.iter().enumerate().map(|(index, field)| {
            let (member, local) = (&field.member, local(index));
            let own = field.fallback().filter(|_| matches!(field.default, Some(Fallback::Given(_))) || !field.skipped);
            match own {
                _ if field.is_base => quote!(__value.#member = #local?;),
                Some(fallback) if field.skipped => quote!(__value.#member = #fallback;),
                Some(fallback) => quote!(__value.#member = #local?.unwrap_or_else(|| #fallback);),
                None if field.skipped => quote!(),
                None => quote!(if let ::core::option::Option::Some(__given) = #local? { __value.#member = __given; }),
            }
        });
        let runtime = runtime_at(option.span());
        let default = quote_spanned!(option.span()=> <Self as #runtime::LeftOut>::value());
        quote!(#asks let mut __value = #default; #(#assignments)*)
    }

    /// Binds the fields that files hold.
    pub fn pattern(&self, constructor: &TokenStream) -> TokenStream {
        let (members, locals): (Vec<_>, Vec<_>) = self.written().map(|(i, field)| (&field.member, local(i))).unzip();
        quote!(#constructor { #(#members: #locals,)* .. })
    }

    /// Writes what [`pattern`](Self::pattern) bound, without brackets.
    pub fn write(&self) -> TokenStream {
        let writes = self.written().map(|(index, field)| {
            let (local, name, codec) = (local(index), &field.names.0[0], field.codec());
            match (self.named, field.is_base) {
                (true, true) => quote!(__output.base(#name, #codec, #local);),
                (true, false) => quote!(__output.field(#name, #codec, #local);),
                (false, _) => quote!(__output.part(#codec, #local);),
            }
        });
        quote!(#(#writes)*)
    }

    /// The method of `Output` that writes the brackets.
    pub fn brackets(&self) -> TokenStream {
        match self.written().count() {
            _ if self.named => quote!(record),
            1 => quote!(newtype),
            _ => quote!(tuple),
        }
    }

    /// Visits what [`pattern`](Self::pattern) bound.
    pub fn visit(&self) -> TokenStream {
        let (codecs, locals): (Vec<_>, Vec<_>) = self.written().map(|(i, field)| (field.codec(), local(i))).unzip();
        quote!(#(#codecs.visit(#locals, __visit);)*)
    }

    /// An expression of type `Body`.
    pub fn shape(&self, all_optional: bool) -> TokenStream {
        let runtime = runtime();
        let shapes = self.written().map(|(_, field)| {
            let (names, docs, codec) = (&field.names, &field.docs, field.codec());
            let has_default = all_optional || field.default.is_some();
            match (self.named, field.is_base) {
                (true, true) => quote!(#runtime::FieldShape::base(#names, #docs, #codec)),
                (true, false) => quote!(#runtime::FieldShape::new(#names, #docs, #codec, #has_default)),
                (false, _) => quote!(#runtime::FieldShape::new(&[""], #docs, #codec, #has_default)),
            }
        });
        let kind = if self.named { quote!(Fields) } else { quote!(Parts) };
        quote!(#runtime::Body::#kind(::std::vec![#(#shapes),*]))
    }
}
