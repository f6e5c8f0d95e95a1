//! How a derived type is copied and hashed for checkpoints.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields, Generics, parse_quote};

use super::{Errors, private};

/// A `Rewind<Self>`: it copies if the type is `Clone`, and hashes each field that is `Debug`.
pub fn rewind(input: &DeriveInput, outside: bool) -> TokenStream {
    let private = private();
    let (value, digest) =
        (format_ident!("value", span = Span::mixed_site()), format_ident!("digest", span = Span::mixed_site()));
    let arms: Vec<_> = match &input.data {
        Data::Struct(data) if !is_packed(input) => {
            vec![arm(&quote!(Self), &data.fields, None, &digest)]
        }
        Data::Enum(data) if !data.variants.is_empty() => (data.variants.iter().enumerate())
            .map(|(number, syn::Variant { ident, fields, .. })| {
                arm(&quote!(Self::#ident), fields, Some(number), &digest)
            })
            .collect(),
        // No field of these can be borrowed.
        _ => vec![quote!(_ => #private::Field(#value).digest(#digest),)],
    };
    let outside = outside.then(|| quote!(.outside()));
    quote!({
        use #private::{FieldFallback as _, ProbeFallback as _};
        #private::Probe::<Self>::REWIND.hashed_by(|#value, #digest| match #value { #(#arms)* }) #outside
    })
}

fn arm(path: &TokenStream, fields: &Fields, variant: Option<usize>, digest: &syn::Ident) -> TokenStream {
    let private = private();
    let members = fields.members();
    let names: Vec<_> = (0..fields.len()).map(|n| format_ident!("field_{n}", span = Span::mixed_site())).collect();
    let methods = fields.iter().map(|field| {
        if field.attrs.iter().any(|it| it.path().is_ident("base")) { quote!(digest_base) } else { quote!(digest) }
    });
    let variant = variant.map(|number| quote!(#digest.debug(&#number);));
    quote!(#path { #(#members: #names,)* } => { #variant #(#private::Field(#names).#methods(#digest);)* })
}

/// Reports a lifetime parameter, which nothing that a world stores can have. Returns whether there was one.
pub fn refuse_lifetimes(generics: &Generics, what: &str, errors: &mut Errors) -> bool {
    let first = generics.lifetimes().next();
    if let Some(lifetime) = first {
        errors.at(lifetime, format!("{what} cannot borrow; own the data, or store an `Entity` that leads to it"));
    }
    first.is_some()
}

/// The generics, with `Self: bounds` required of each instantiation.
pub fn bounded(generics: &Generics, bounds: &TokenStream) -> Generics {
    let mut generics = generics.clone();
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: #bounds));
    }
    generics
}

/// `Send + Sync + 'static`.
pub fn shareable() -> TokenStream {
    quote!(::core::marker::Send + ::core::marker::Sync + 'static)
}

/// Whether its fields may be unaligned.
pub fn is_packed(input: &DeriveInput) -> bool {
    input.attrs.iter().any(|it| it.path().is_ident("repr") && quote!(#it).to_string().contains("packed"))
}
