//! `#[derive(Aspect)]`: a query with named fields.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Fields, GenericParam, Type, parse_quote};

use crate::support::params::{Lifetimes, is_named, referent};
use crate::support::{Errors, anonymous, argument_of, private, root};

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<DeriveInput>(input));
    let expansion = input.as_ref().and_then(|input| Some(expand(input, check(input, &mut errors)?)));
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

fn expand(input: &DeriveInput, fields: &Fields) -> TokenStream {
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

    let types: Vec<_> = fields
        .iter()
        .map(|field| field.ty.clone())
        .map(|mut ty| {
            Lifetimes("static").visit_type_mut(&mut ty);
            quote!(<#ty as #private::IsParam>::Checked)
        })
        .collect();
    let names: Vec<_> = (0..fields.len()).map(|n| format_ident!("field_{n}", span = Span::mixed_site())).collect();
    let members: Vec<_> = fields.members().collect();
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
                #ident { #(#members: #names),* }
            }

            #[inline]
            fn __assemble_shared<'__lent>(raw: #private::RawSharedItem<'__lent, Self>) -> Self::SharedItem<'__lent> {
                let #pattern = <#list as #root::ecs::Param>::__assemble_shared(raw);
                #shared { #(#members: #names),* }
            }
        }
    })
}
