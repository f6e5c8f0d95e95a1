//! Helpers that read and name the items that macros are put on.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Path, Token, Type};

use super::private;

/// Hides generated items from the user's namespace and from lints that the user cannot act on.
pub fn anonymous(items: &TokenStream) -> TokenStream {
    quote! {
        #[allow(deprecated, unused_imports, unused_qualifications, unused_variables)]
        const _: () = { #items };
    }
}

/// For functions that the framework calls: excuses the signatures that it dictates from pedantic lints.
pub fn dictated_signatures() -> TokenStream {
    quote!(#[allow(clippy::needless_pass_by_value, clippy::trivially_copy_pass_by_ref, clippy::unused_self)])
}

/// An identifier as it is meant: `type` for `r#type`.
pub fn text(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// Tokens as one would write them: `Stack<u8>`.
pub fn spelled(tokens: impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    [(" ::", "::"), (":: ", "::"), (" <", "<"), ("< ", "<"), (" >", ">"), (" ,", ","), ("& ", "&")]
        .iter()
        .fold(spaced, |text, (from, to)| text.replace(from, to))
}

/// The `TypeName` of an item declared here, or of its `name = "…"` option.
pub fn name_of(ident: &Ident, overridden: Option<&syn::LitStr>) -> TokenStream {
    let (private, root, short) = (private(), super::root(), text(ident));
    match overridden {
        Some(name) => quote!(#root::registry::TypeName::__new("", #name, 0)),
        None => quote!(#private::name!(#short)),
    }
}

/// Attaches `value` to the type `to`, for the registry to find.
pub fn attach(to: impl ToTokens, label: &str, value: &TokenStream) -> TokenStream {
    let private = private();
    quote!(#private::inventory::submit! { #private::Attachment::to::<#to>(#private::name!(#label), const { &#value }) })
}

/// The type without the parentheses, visible or not, that `macro_rules!` and users put around it.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        other => other,
    }
}

/// The last segment of a type that is a path.
pub fn last_segment(ty: &Type) -> Option<&syn::PathSegment> {
    if let Type::Path(path) = bare(ty) { path.path.segments.last() } else { None }
}

/// The first type argument of `Name<T>`, where the type is called `name`.
pub fn argument_of<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let syn::PathArguments::AngleBracketed(list) = &last_segment(ty).filter(|it| it.ident == name)?.arguments else {
        return None;
    };
    list.args.iter().find_map(|it| if let syn::GenericArgument::Type(ty) = it { Some(ty) } else { None })
}

/// The elements of `(a, b)`, or `a` alone.
pub fn one_or_tuple(value: Option<&Expr>) -> Vec<&Expr> {
    match value {
        Some(Expr::Tuple(tuple)) => tuple.elems.iter().collect(),
        Some(Expr::Paren(paren)) => vec![&paren.expr],
        other => other.into_iter().collect(),
    }
}

/// Takes the derive called `name` out of the attributes, and returns it.
pub fn remove_derive(attributes: &mut [Attribute], name: &str) -> Option<Path> {
    attributes.iter_mut().filter(|attribute| attribute.path().is_ident("derive")).find_map(|attribute| {
        let derives = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok()?;
        let is_wanted = |path: &Path| path.segments.last().is_some_and(|last| last.ident == name);
        let (mut wanted, others): (Vec<_>, Vec<_>) = derives.into_iter().partition(is_wanted);
        let found = wanted.pop()?;
        *attribute = syn::parse_quote!(#[derive(#(#others),*)]);
        Some(found)
    })
}
