//! `#[derive(Aspect)]`: a query with named fields.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Fields, GenericParam, Type, parse_quote};

use crate::support::params::{Lifetimes, is_named, referent};
use crate::support::{Errors, anonymous, argument_of, private, root, spelled};

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().and_then(|input| Some(expand(input, check(input, &mut errors)?, &mut errors)));
    quote!(#expansion #errors)
}

fn check<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<&'a Fields> {
    let Data::Struct(data) = &input.data else {
        errors.at(&input.ident, "an aspect is a struct; for parts that may be missing, use `Option<&'w T>` fields");
        return None;
    };
    if let Some(second) = input.generics.lifetimes().nth(1) {
        errors.at(second, "an aspect has one lifetime, which all its fields share; remove this one");
        return None;
    }
    Some(&data.fields)
}

/// Whether the field plainly only reads, so that the aspect needs no read-only twin.
fn only_reads(ty: &Type) -> bool {
    referent(ty).map_or_else(|| is_named(ty, "Entity") || argument_of(ty, "Option").is_some_and(only_reads), |it| !it.1)
}

/// The field's type as a query takes it; `None` if it is plainly owned.
fn lent_type(field: &syn::Field, input: &DeriveInput, errors: &mut Errors) -> Option<TokenStream> {
    let (mut ty, spelled) = (field.ty.clone(), spelled(&field.ty));
    Lifetimes("static").visit_type_mut(&mut ty);
    let is_generic = input.generics.type_params().any(|param| param.ident == spelled);
    if !spelled.contains(['\'', '&']) && !is_generic && !only_reads(&ty) {
        let lifetime = input.generics.lifetimes().next().map_or_else(|| "'w".to_owned(), |it| it.lifetime.to_string());
        errors.at(ty, format!("an aspect borrows its components: write `&{lifetime} T` or `&{lifetime} mut T`"));
        return None;
    }
    let private = private();
    Some(quote!(<#ty as #private::IsParam>::Checked))
}

fn expand(input: &DeriveInput, fields: &Fields, errors: &mut Errors) -> TokenStream {
    let (root, private, DeriveInput { ident, vis, .. }) = (root(), private(), input);
    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let lent = generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => quote!('__lent),
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            quote!(#ident)
        }
    });
    let lent = quote!(<#(#lent),*>);

    let checked: Vec<_> = fields.iter().map(|field| lent_type(field, input, errors)).collect();
    let types: Vec<_> = checked.iter().map(|ty| ty.clone().unwrap_or_else(|| quote!(()))).collect();
    let names: Vec<_> = (0..fields.len()).map(|n| format_ident!("field_{n}", span = Span::mixed_site())).collect();
    let values = (fields.members().zip(&names).zip(&checked)).map(|((member, name), ty)| {
        if ty.is_some() { quote!(#member: #name) } else { quote!(#member: (|| loop {})()) }
    });
    let values = quote!(#(#values),*);
    // Nested pairs, so that there is no limit on the number of fields.
    let list = types.iter().fold(quote!(()), |earlier, ty| quote!((#earlier, #ty)));
    let pattern = names.iter().fold(quote!(()), |earlier, name| quote!((#earlier, #name)));

    let (shared, twin) = match generics.lifetimes().next() {
        Some(syn::LifetimeParam { lifetime, .. }) if !fields.iter().all(|field| only_reads(&field.ty)) => {
            let shared = format_ident!("{ident}ReadOnly");
            let fields_of_twin = fields.iter().zip(&types).map(|(syn::Field { vis, ident, colon_token, .. }, ty)| {
                quote!(#vis #ident #colon_token <#ty as #root::ecs::Param>::SharedItem<#lifetime>)
            });
            let body = match fields {
                Fields::Named(_) => quote!(#bounds { #(#fields_of_twin),* }),
                _ => quote!((#(#fields_of_twin),*) #bounds;),
            };
            (shared.clone(), Some(quote!(#[doc(hidden)] #[allow(dead_code)] #vis struct #shared #parameters #body)))
        }
        _ => (ident.clone(), None),
    };

    anonymous(&quote! {
        #twin

        #[automatically_derived]
        impl #parameters #root::ecs::Param for #ident #arguments #bounds {
            type Item<'__lent> = #ident #lent;
            type SharedItem<'__lent> = #shared #lent;
            type Raw = <#list as #root::ecs::Param>::Raw;

            #[inline]
            fn __assemble<'__lent>(raw: #private::RawItem<'__lent, Self>) -> Self::Item<'__lent> {
                let #pattern = <#list as #root::ecs::Param>::__assemble(raw);
                #ident { #values }
            }

            #[inline]
            fn __assemble_shared<'__lent>(raw: #private::RawSharedItem<'__lent, Self>) -> Self::SharedItem<'__lent> {
                let #pattern = <#list as #root::ecs::Param>::__assemble_shared(raw);
                #shared { #values }
            }
        }
    })
}
