//! The impls. The writer and the reader come from the same list of fields, so they cannot disagree.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::model::{Audience, Field, Model, TypeBody};
use crate::support::{mentions, private, private_at};

pub fn replicate(model: &Model<'_>) -> TokenStream {
    let (private, name) = (private(), model.name);
    let (parameters, arguments, bounds) = model.generics.split_for_impl();
    let Codec { layout, write, read } = Codec::of(model);
    let (out, from, step) = (local("out"), local("from"), local("_step"));
    let (merging, interpolated) = match &model.body {
        TypeBody::Struct(fields) => (merging(fields), fields.iter().any(|field| field.interpolate)),
        TypeBody::Enum(_) | TypeBody::Unsupported => (quote!(), false),
    };
    let lifelong = model.generics.params.first().map(|_| quote!(Self: 'static,));
    let (needed, own) = (field_bounds(model), bounds.map(|bounds| &bounds.predicates));
    let bounds = quote!(#needed #own);
    let interpolated = interpolated.then(|| {
        quote!(#[automatically_derived] impl #parameters #private::net::Interpolated for #name #arguments where #bounds {})
    });
    let text = name.unraw().to_string();
    let registration = match model.body {
        TypeBody::Unsupported => quote!(),
        _ if lifelong.is_some() => {
            quote!(#private::inventory::submit! { #private::net::Generic(#private::name!(#text)) })
        }
        _ => quote! {
            #private::register_replicated!(#name, #text, false);
            #private::inventory::submit! {
                #private::net::BinaryEntry(|| {
                    use #private::net::{BinaryProbe as _, NoBinaryProbe as _};
                    (&#private::net::Probe::<#name>::NEW).binary_form()
                })
            }
        },
    };
    quote! {
        #[automatically_derived]
        impl #parameters #private::net::Replicate for #name #arguments where #lifelong #bounds {
            const LAYOUT: ::core::primitive::u64 = #layout;

            fn to_words(&self, #out: &mut #private::net::Writer<'_>, #step: ::core::primitive::f64) {
                #write
            }

            fn from_words(#from: &mut #private::net::Reader<'_>, #step: ::core::primitive::f64) -> ::core::option::Option<Self> {
                #read
            }

            #merging
        }

        #interpolated
        #registration
    }
}

/// What a generic type asks of each field whose type mentions a parameter.
fn field_bounds(model: &Model<'_>) -> TokenStream {
    let types = model.generics.type_params().map(|it| &it.ident);
    let parameters: Vec<_> = types.chain(model.generics.const_params().map(|it| &it.ident)).collect();
    let fields: Vec<_> = match &model.body {
        TypeBody::Struct(fields) => fields.iter().collect(),
        TypeBody::Enum(variants) => variants.iter().flat_map(|(_, fields)| fields).collect(),
        TypeBody::Unsupported => Vec::new(),
    };
    let private = private();
    let bounds =
        fields.into_iter().filter(|field| mentions(field.ty.to_token_stream(), &parameters)).flat_map(|field| {
            let needs = [
                (field.is_sent(), "Replicate"),
                (field.audience != Audience::Everyone, "Unsent"),
                (field.step.is_some(), "Stepped"),
                (field.interpolate, "Interpolated"),
            ];
            needs.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, name)| (field.ty, format_ident!("{name}")))
        });
    bounds.map(|(ty, name)| quote!(#ty: #private::net::#name,)).collect()
}

pub fn input(model: &Model<'_>) -> TokenStream {
    if matches!(model.body, TypeBody::Unsupported) && !model.generics.params.is_empty() {
        return quote!();
    }
    let (private, name) = (private(), model.name);
    let Codec { layout, write, read } = Codec::of(model);
    let (out, from) = (local("out"), local("from"));
    quote! {
        #[automatically_derived]
        impl #private::net::Input for #name {
            const INPUT_LAYOUT: ::core::primitive::u64 = #layout;

            fn write_input(&self, #out: &mut #private::net::Writer<'_>) {
                #write
            }

            fn read_input(#from: &mut #private::net::Reader<'_>) -> ::core::option::Option<Self> {
                #read
            }
        }
    }
}

/// The `Rpc` impl and its registration. `destination` is a variant of `Side`.
pub fn rpc(model: &Model<'_>, destination: &Ident, any_owner: bool) -> TokenStream {
    let any_owner = any_owner.then(|| {
        quote!(
            const ANY_OWNER: ::core::primitive::bool = true;
        )
    });
    let (private, root, name) = (private(), crate::support::root(), model.name);
    let Codec { layout, write, read } = Codec::of(model);
    let (out, from) = (local("out"), local("from"));
    quote! {
        #[automatically_derived]
        impl #private::net::Rpc for #name {
            const DESTINATION: #root::ecs::Side = #root::ecs::Side::#destination;
            #any_owner
            const FIELDS_LAYOUT: ::core::primitive::u64 = #layout;

            fn write_fields(&self, #out: &mut #private::net::Writer<'_>) {
                #write
            }

            fn read_fields(#from: &mut #private::net::Reader<'_>) -> ::core::option::Option<Self> {
                #read
            }
        }

        #private::inventory::submit! { #private::net::RpcType::of::<#name>() }
    }
}

/// The `Travels` impl, which lets a server pass a message on to effects. If a field cannot be sent, the impl does not
/// apply, and that is no error: `for<'_>` keeps the compiler from checking its bounds here.
pub fn travels(model: &Model<'_>, is_rpc: bool) -> TokenStream {
    let (private, root, name) = (private(), crate::support::root(), model.name);
    let (parameters, arguments, bounds) = model.generics.split_for_impl();
    let fields: Vec<_> = match &model.body {
        TypeBody::Struct(fields) => fields.iter().collect(),
        TypeBody::Enum(variants) => variants.iter().flat_map(|(_, fields)| fields).collect(),
        TypeBody::Unsupported => return quote!(),
    };
    if is_rpc {
        return quote!(#private::if_net! { #[automatically_derived] impl #private::net::Travels for #name {} });
    }
    let Codec { layout, write, read } = Codec::of(model);
    let (out, from, own) = (local("out"), local("from"), bounds.map(|bounds| &bounds.predicates));
    let types = fields.iter().map(|field| field.ty);
    quote! {
        #private::if_net! {
            #[automatically_derived]
            impl #parameters #private::net::Travels for #name #arguments
            where
                Self: #root::message::Message, #(for<'__any> #types: #private::net::EffectField,)* #own
            {
                fn layout() -> ::core::option::Option<::core::primitive::u64> {
                    ::core::option::Option::Some(#layout)
                }

                fn write_fields(&self, #out: &mut #private::net::Writer<'_>) {
                    #write
                }

                fn read_fields(#from: &mut #private::net::Reader<'_>) -> ::core::option::Option<Self> {
                    #read
                }
            }
        }
    }
}

/// A name that the user's expressions cannot see.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The expression for a type's layout hash, and the bodies of its write and read methods.
struct Codec {
    layout: TokenStream,
    write: TokenStream,
    read: TokenStream,
}

impl Codec {
    fn of(model: &Model<'_>) -> Self {
        let (private, from) = (private(), local("from"));
        let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let (description, fields, write, read): (String, Vec<_>, _, _) = match &model.body {
            TypeBody::Struct(fields) => {
                let writes = fields.iter().map(|field @ Field { member, .. }| field.write(&quote!(&self.#member)));
                let reads = fields.iter().map(Field::read);
                (describe(fields), fields.iter().collect(), quote!(#(#writes)*), quote!(#some(Self { #(#reads),* })))
            }
            TypeBody::Enum(variants) => {
                let numbered = || variants.iter().zip((0..).map(Literal::i64_unsuffixed));
                let writes = numbered().map(|((name, fields), number)| write_variant(name, fields, &number));
                let reads = numbered().map(|((name, fields), number)| {
                    let reads = fields.iter().map(Field::read);
                    quote!(#number => #some(Self::#name { #(#reads),* }),)
                });
                (
                    variants.iter().map(|(name, fields)| format!("{name}({})", describe(fields))).collect(),
                    variants.iter().flat_map(|(_, fields)| fields).collect(),
                    quote!(match self { #(#writes)* }),
                    quote!(match #from.word()? { #(#reads)* _ => #none }),
                )
            }
            TypeBody::Unsupported => (String::new(), Vec::new(), quote!(), none),
        };
        let parts = fields.into_iter().filter(|field| field.is_sent()).map(Field::layout);
        let layout = quote!(#private::net::layout(#description, &[#(#parts),*]));
        Self { layout, write, read }
    }
}

fn write_variant(name: &Ident, fields: &[Field<'_>], number: &Literal) -> TokenStream {
    let out = local("out");
    let sent: Vec<_> = fields.iter().filter(|field| field.is_sent()).collect();
    let members = sent.iter().map(|field| &field.member);
    let values: Vec<_> =
        (0..sent.len()).map(|index| format_ident!("field_{index}", span = Span::mixed_site())).collect();
    let writes = sent.iter().zip(&values).map(|(field, value)| field.write(&value.to_token_stream()));
    quote!(Self::#name { #(#members: #values,)* .. } => { #out.word(#number); #(#writes)* })
}

/// Describes the names and audiences of the sent fields, for the layout hash.
fn describe(fields: &[Field<'_>]) -> String {
    let described = fields.iter().filter(|field| field.is_sent()).map(|field| {
        let audience = if field.audience == Audience::Owner { " owner_only" } else { "" };
        format!("{}{audience}", field.member.to_token_stream())
    });
    described.collect::<Vec<_>>().join(", ")
}

/// The methods through which a struct's fields are treated one by one on a client.
fn merging(fields: &[Field<'_>]) -> TokenStream {
    let [sent, from, to, progress, base] = ["sent", "from", "to", "progress", "base"].map(local);
    let sent_fields = || fields.iter().filter(|field| field.is_sent());
    let takes = sent_fields().map(|field @ Field { member, .. }| {
        let take = field.item("take_sent");
        quote!(#take(&mut self.#member, &mut #sent.#member);)
    });
    let blended: Vec<_> = sent_fields().filter(|field| field.interpolate || field.is_base).collect();
    let blending = (!blended.is_empty()).then(|| {
        let flags = blended
            .iter()
            .map(|field| field.item_of(if field.interpolate { "Interpolated" } else { "Replicate" }, "BLENDS"));
        let blends = blended.iter().map(|field @ Field { member, .. }| {
            let blend = field.item("blend_between");
            quote!(#blend(&mut self.#member, &#from.#member, &#to.#member, #progress);)
        });
        quote! {
            const BLENDS: ::core::primitive::bool = #(#flags)|*;

            fn blend_between(&mut self, #from: &Self, #to: &Self, #progress: ::core::primitive::f32) {
                #(#blends)*
            }
        }
    });
    let carrying = sent_fields().find(|field| field.is_base).map(|field @ Field { ty, .. }| {
        let further = field.item("carries_base");
        quote! {
            fn carries_base(#base: ::core::any::TypeId) -> ::core::primitive::bool {
                #base == ::core::any::TypeId::of::<#ty>() || #further(#base)
            }
        }
    });
    quote! {
        fn take_sent(&mut self, #sent: &mut Self) {
            #(#takes)*
        }

        #blending
        #carrying
    }
}

impl Field<'_> {
    fn is_sent(&self) -> bool {
        self.audience != Audience::Nobody
    }

    fn item(&self, item: &str) -> TokenStream {
        self.item_of("Replicate", item)
    }

    /// `<Type as Trait>::item`, placed so that a missing impl is reported once, on the field's type.
    fn item_of(&self, owner: &str, item: &str) -> TokenStream {
        let (ty, span) = (self.ty, self.ty.span());
        let (private, owner, item) = (private_at(span), Ident::new(owner, span), Ident::new(item, span));
        quote_spanned!(span=> <#ty as #private::net::#owner>::#item)
    }

    fn step(&self) -> TokenStream {
        let private = private();
        self.step.as_ref().map_or_else(|| quote!(#private::net::EXACT), |step| quote!(#step))
    }

    fn layout(&self) -> TokenStream {
        let (private, ty, layout) = (private(), self.ty, self.item("LAYOUT"));
        match &self.step {
            Some(step) => quote!(#layout, #private::net::step::<#ty>(#step)),
            None => layout,
        }
    }

    fn write(&self, value: &TokenStream) -> TokenStream {
        let (write, out, step) = (self.item("to_words"), local("out"), self.step());
        if let Some(range) = self.range.as_ref().filter(|_| self.is_clamped) {
            let clamped = self.item_of("Ranged", "clamped");
            let clamped = quote_spanned!(self.ty.span()=> #clamped(#value, #range));
            return quote!(#write(&#clamped, #out, #step););
        }
        match self.audience {
            Audience::Everyone => quote!(#write(#value, #out, #step);),
            Audience::Owner => quote!(if #out.owner_only() { #write(#value, #out, #step); }),
            Audience::Nobody => quote!(),
        }
    }

    /// `member: value`, for a struct expression.
    fn read(&self) -> TokenStream {
        let (read, from, step, member) = (self.item("from_words"), local("from"), self.step(), &self.member);
        let mut value = quote_spanned!(self.ty.span()=> #read(#from, #step)?);
        if let Some(range) = &self.range {
            let within = self.item_of("Ranged", "within");
            value = quote_spanned!(self.ty.span()=> #within(#value, #range, #step)?);
        }
        let unsent = self.item_of("Unsent", "unsent");
        match self.audience {
            Audience::Everyone => quote!(#member: #value),
            Audience::Owner => quote!(#member: if #from.flag()? { #value } else { #unsent() }),
            Audience::Nobody => quote!(#member: #unsent()),
        }
    }
}
