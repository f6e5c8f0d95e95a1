//! Writes the impl and the registration.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote};

use super::body::{runtime, runtime_at};
use super::model::{Fields, Form, Type, Variant};
use crate::support::{anonymous, private};

/// The bodies of the trait's methods.
struct Methods {
    read: TokenStream,
    write: TokenStream,
    visit: TokenStream,
    body: TokenStream,
    /// Whole methods, which let a struct with named fields be a base.
    as_base: Option<TokenStream>,
}

pub fn expand(ty: &Type<'_>) -> TokenStream {
    let (private, runtime) = (private(), runtime());
    let Methods { read, write, visit, body, as_base } = match &ty.form {
        Form::Struct(fields, default) => structure(ty, fields, default.as_ref()),
        Form::Enum(variants) => enumeration(ty, variants),
        Form::Via(form) => via(ty, form),
    };
    let mut generics = ty.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(#runtime::Authoring)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (ident, names, docs, registration) = (ty.ident, &ty.names, &ty.docs, registration(ty));
    anonymous(&quote! {
        use #private::authoring::{self as #runtime, fallbacks::*};

        #[automatically_derived]
        impl #parameters #runtime::Authoring for #ident #arguments #bounds {
            fn read_form(__input: #runtime::Input<'_>) -> #runtime::Read<Self> { #read }

            fn write_form(&self, __output: &mut #runtime::Output<'_>) { #write }

            fn visit_entities(&mut self, __visit: &mut dyn ::core::ops::FnMut(&mut #runtime::Entity)) { #visit }

            fn form_shape() -> #runtime::Shape {
                #runtime::Shape::named::<Self>(#names, #docs, || #body)
            }

            #as_base
        }

        #registration
    })
}

/// Ends a read that has bound `__value`.
fn finish(ty: &Type<'_>, reader: &TokenStream) -> TokenStream {
    match &ty.check {
        Some(check) => quote!(#reader.checked(__value, #check)),
        None => quote!(::core::result::Result::Ok(__value)),
    }
}

fn structure(ty: &Type<'_>, fields: &Fields<'_>, default: Option<&Ident>) -> Methods {
    let (runtime, own) = (runtime(), quote!(Self));
    let reads = default.map_or_else(|| fields.read(&own), |option| fields.read_over_default(option));
    let (pattern, writes, visits, brackets) = (fields.pattern(&own), fields.write(), fields.visit(), fields.brackets());
    let (visit, body) = (quote!(let #pattern = self; #visits), fields.shape(default.is_some()));
    let shape = quote!(<Self as #runtime::Authoring>::form_shape);
    if !fields.named {
        let (name, count, finish) = (&ty.names.0[0], fields.written().count(), finish(ty, &quote!(__input)));
        let read = quote!(let mut __fields = __input.parts(#name, #count, #shape)?; #reads #finish);
        let write = quote!(let #pattern = self; __output.#brackets(|__output| { #writes }););
        return Methods { read, write, visit, body, as_base: None };
    }
    let finish = finish(ty, &quote!(__fields));
    let as_base = quote! {
        fn read_form_fields(__fields: &mut #runtime::Fields<'_>, _: #runtime::FieldNames) -> #runtime::Read<Self> {
            #reads
            #finish
        }

        fn write_form_fields(&self, _: &::core::primitive::str, __output: &mut #runtime::Output<'_>) {
            let #pattern = self;
            #writes
        }
    };
    let read =
        quote!(__input.record(#shape, |__fields| <Self as #runtime::Authoring>::read_form_fields(__fields, &[])));
    let write = quote!(__output.record(|__output| #runtime::Authoring::write_form_fields(self, "", __output)););
    Methods { read, write, visit, body, as_base: Some(as_base) }
}

fn enumeration(ty: &Type<'_>, variants: &[Variant<'_>]) -> Methods {
    let runtime = runtime();
    let shape = quote!(<Self as #runtime::Authoring>::form_shape);
    let (mut reads, mut writes, mut visits, mut shapes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, Variant { ident, names, docs, fields }) in variants.iter().enumerate() {
        let (constructor, name, count) = (quote!(Self::#ident), &names.0[0], fields.written().count());
        let (read, pattern, own_shape) =
            (fields.read(&constructor), fields.pattern(&constructor), quote!(|| #shape().variant(#index)));
        let read = if fields.named {
            quote!(__content.record(#own_shape, |__fields| { #read ::core::result::Result::Ok(__value) }))
        } else {
            quote!({ let mut __fields = __content.parts("", #count, #own_shape)?; #read ::core::result::Result::Ok(__value) })
        };
        reads.push(quote!((#names, |__content| #read)));
        let (write, brackets, visit, body) = (fields.write(), fields.brackets(), fields.visit(), fields.shape(false));
        writes.push(match count {
            0 => quote!(#pattern => __output.unit_variant(#name)),
            _ => quote!(#pattern => __output.variant(#name, |__output| __output.#brackets(|__output| { #write }))),
        });
        visits.push(quote!(#pattern => { #visit }));
        shapes.push(quote!(#runtime::Shape::named::<Self>(#names, #docs, || #body)));
    }
    let finish = finish(ty, &quote!(__input));
    // A reference to an enum without variants is not itself empty.
    let matched = if variants.is_empty() { quote!(*self) } else { quote!(self) };
    Methods {
        read: quote!(__input.variant::<Self>(&[#(#reads),*]).and_then(|__value| #finish)),
        write: quote!(match #matched { #(#writes,)* }),
        visit: quote!(match #matched { #(#visits)* }),
        body: quote!(#runtime::Body::Variants(::std::vec![#(#shapes),*])),
        as_base: None,
    }
}

fn via(ty: &Type<'_>, form: &Expr) -> Methods {
    let (runtime, finish) = (runtime_at(form.span()), finish(ty, &quote!(__input)));
    let via = quote_spanned!(form.span()=> <#form as #runtime::FormOf<Self>>::codec());
    Methods {
        read: quote!(let __value = #via.read(__input)?; #finish),
        write: quote!(#via.write(self, __output);),
        visit: quote!(#via.visit(self, __visit);),
        body: quote!(#runtime::Body::Via(#via.shape())),
        as_base: None,
    }
}

/// Registers the type so that scenes can name it. `None` for a generic type, which no scene can name.
fn registration(ty: &Type<'_>) -> Option<TokenStream> {
    let (private, runtime, ident) = (private(), runtime(), ty.ident);
    let convert = ty.convert.as_ref().map(|option| {
        let runtime = runtime_at(option.span());
        quote_spanned!(option.span()=> <#ident as #runtime::Converts>::role(),)
    });
    ty.generics.params.is_empty().then(|| {
        quote! {
            #private::inventory::submit! {
                #runtime::Registration::new::<#ident>(::core::module_path!(), || ::std::vec![
                    #convert
                    #runtime::Probe::<#ident>::component(),
                    #runtime::Probe::<#ident>::resource(),
                    #runtime::Probe::<#ident>::behaviour(),
                    #runtime::Probe::<#ident>::condition(),
                    #runtime::Probe::<#ident>::message(),
                ])
            }
        }
    })
}
