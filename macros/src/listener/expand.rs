//! A listener's table of handlers.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ItemImpl, Type};

use super::model::{Handler, Model, Trigger, message};
use crate::support::params::{self, context};
use crate::support::{anonymous, attach, bounded, mentions, private, shareable, spelled, text};

pub fn expand(item: &ItemImpl, model: &Model) -> TokenStream {
    let (private, ty) = (private(), &*item.self_ty);
    let order = model.order.as_ref().map_or_else(|| quote!(0), |order| quote!(#order));
    let handlers = model.handlers.iter().map(|handler| expand_handler(ty, handler));
    let table =
        quote!(#private::Handlers { pool: #private::Probe::<#ty>::POOL, order: #order, handlers: &[#(#handlers),*] });

    let declaration = if item.generics.params.is_empty() {
        let (table, label) = (replace_self(table, ty), spelled(ty));
        let start = model
            .handlers
            .iter()
            .find_map(|it| if let Trigger::Start(attribute) = &it.trigger { Some(attribute) } else { None });
        let setup = start.map(|attribute| {
            let fail = quote_spanned! {attribute.path().span()=>
                ::core::panic!("`#[start]` runs when a component is added, but this type is no component; derive `Component`, or use a `Startup` system")
            };
            let setup = attach(ty, &label, &quote!(#private::Setup(|world| #private::setup_listener(world, &__HANDLERS))));
            quote!(const _: () = if #private::Probe::<#ty>::POOL.is_none() { #fail }; #setup)
        });
        let attachment = attach(ty, &label, &quote!(__HANDLERS));
        quote!(const __HANDLERS: #private::Handlers = #table; #attachment #setup)
    } else {
        let generics = bounded(&item.generics, &shareable());
        let (parameters, _, bounds) = generics.split_for_impl();
        quote! {
            impl #parameters #private::GenericListener for #ty #bounds {
                const HANDLERS: #private::Handlers = {
                    #private::assert_listed::<#ty, #private::Handlers>();
                    #table
                };
            }
        }
    };
    let effects = model.handlers.iter().filter(|handler| handler.is_effect).map(|it| list_effect(item, it));
    anonymous(&quote!(use #private::{NoPool as _, NotPooled as _}; #declaration #(#effects)*))
}

/// Lists an effect's message, so that a server passes it on.
fn list_effect(item: &ItemImpl, Handler { signature, cfgs, trigger, .. }: &Handler) -> TokenStream {
    let private = private();
    let refuse = |why: &str| {
        let text =
            format!("a server cannot pass on {why}; name the message, or write `side = Client` in place of `effect`");
        quote_spanned!(signature.ident.span()=> ::core::compile_error!(#text);)
    };
    let message = match trigger {
        Trigger::Message(ty) => Some(quote!(#ty)),
        Trigger::Pattern(it) => Some(it.message.to_token_stream()),
        Trigger::Start(_) | Trigger::Any => None,
    };
    let types = item.generics.type_params().map(|it| &it.ident);
    let parameters: Vec<_> = types.chain(item.generics.const_params().map(|it| &it.ident)).collect();
    let entry = match message.map(|message| replace_self(message, &item.self_ty)) {
        Some(message) if mentions(message.clone(), &parameters) => refuse("a message that depends on a parameter"),
        Some(message) => quote!(#private::inventory::submit! { #private::net::EffectType::of::<#message>() }),
        None => refuse("every message"),
    };
    quote!(#cfgs #private::if_net! { #entry })
}

fn expand_handler(ty: &Type, handler: &Handler) -> TokenStream {
    let Handler { signature, cfgs, trigger, params, is_manual, is_effect, side } = handler;
    let (private, method, arguments, has_context) =
        (private(), &signature.ident, &params.arguments, params.has_context);
    let (this, message, context) = (Ident::new("this", Span::mixed_site()), message(), context());
    let (list, items) = (params.list("param"), params.pattern(quote!(((), #this))));
    let list = quote!(#private::Probe::<#ty>::IT.receiver() #list);
    let call = params::outcome(signature, &quote!(()), &quote!(<#ty>::#method(#this, #(#arguments),*)));
    let typed = |ty: TokenStream, variants: &[String], body: TokenStream| {
        let hears = quote!(Message(::core::any::TypeId::of::<#ty>(), &[#(#variants),*]));
        (hears, quote!(on::<#ty, _>(#list, |#items, #message, #context| #body)))
    };
    let (hears, run) = match trigger {
        Trigger::Start(_) => (quote!(Start), quote!(on_start(#list, |#items, #context| #call))),
        Trigger::Any => (quote!(Any), quote!(on_any(#list, |#items, #message, #context| #call))),
        Trigger::Message(ty) => typed(quote!(#ty), &[], call),
        Trigger::Pattern(it) => {
            let body = match &it.pattern {
                Some(pattern) => {
                    quote!(match #message { #pattern => #call, #[allow(unreachable_patterns)] _ => ::core::result::Result::Ok(()) })
                }
                None => call,
            };
            let ty = &it.message;
            typed(quote!(#ty), &it.variants, body)
        }
    };
    let name = format!("{}::{}", spelled(ty), text(method));
    let side = side.as_ref().map_or_else(|| quote!(None), |side| quote!(Some(#side)));
    quote! {
        #cfgs
        #private::Handler {
            name: #name,
            hears: #private::Hears::#hears,
            is_manual: #is_manual,
            is_effect: #is_effect,
            side: ::core::option::Option::#side,
            has_context: #has_context,
            run: |call| call.#run,
        }
    }
}

/// Replaces `Self` with `ty`, because the table of handlers is emitted outside the impl.
fn replace_self(tokens: TokenStream, ty: &Type) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => quote!(#ty),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), ty));
            replaced.set_span(group.span());
            quote!(#replaced)
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}
