//! A listener's handlers, checked.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Attribute, Expr, ImplItem, ImplItemFn, ItemImpl, Pat, PatType, Signature, Type};

use super::trigger::{self, Pattern};
use crate::support::params::{self, Params, is_named, referent};
use crate::support::{Errors, Options, cfgs, take_attributes};

pub struct Model {
    pub order: Option<Expr>,
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    pub signature: Signature,
    pub cfgs: TokenStream,
    pub trigger: Trigger,
    pub params: Params,
    pub is_manual: bool,
    pub is_effect: bool,
    pub side: Option<TokenStream>,
}

pub enum Trigger {
    /// A `#[start]` method. The attribute is kept so that an error can point at it.
    Start(Box<Attribute>),
    Any,
    Message(Box<Type>),
    Pattern(Box<Pattern>),
}

/// The name that generated closures give the message.
pub fn message() -> Ident {
    Ident::new("message", Span::mixed_site())
}

impl Model {
    /// Takes the helper attributes off the methods. `None` if there can be no dispatch.
    pub fn parse(options: TokenStream, item: &mut ItemImpl, errors: &mut Errors) -> Option<Self> {
        let options = Options::parse("listener", options, &["order = 0", "side = Server"], errors);
        let (side, mut handlers, mut marked) = (params::side(&options, errors), Vec::new(), 0);
        for method in
            item.items.iter_mut().filter_map(|it| if let ImplItem::Fn(method) = it { Some(method) } else { None })
        {
            let attributes =
                [take_attributes(&mut method.attrs, "on"), take_attributes(&mut method.attrs, "start")].concat();
            marked += attributes.len();
            for attribute in attributes {
                let handler = Handler::parse(attribute, method, errors);
                handlers.extend(handler.map(|handler| Handler { side: handler.side.or(side.clone()), ..handler }));
            }
        }
        if let Some((path, _)) = &item.trait_ {
            errors.at(
                path,
                "handlers go in the type's own impl; to serve every implementor of a trait, write `impl dyn Trait`",
            );
            return None;
        } else if marked == 0 {
            errors.at(
                &item.self_ty,
                "this listener hears nothing; write `#[on]` above each method that handles a message",
            );
        }
        Some(Self { order: options.value("order").cloned(), handlers })
    }
}

impl Handler {
    fn parse(attribute: Attribute, method: &ImplItemFn, errors: &mut Errors) -> Option<Self> {
        let (signature, before, is_start) = (&method.sig, errors.count(), attribute.path().is_ident("start"));
        let (pattern, options) = if is_start {
            (None, Options::of("start", std::slice::from_ref(&attribute), &["side = Server"], errors))
        } else {
            trigger::parse(&attribute, errors)
        };
        let side = params::side(&options, errors);
        let effect = (!is_start).then(|| options.flag("effect")).flatten();
        if let (Some(effect), Some(_)) = (effect, &side) {
            errors.at(effect, "an effect is for players to see and hear, so it runs on clients; remove `side`");
        }
        let side = side.or(effect.map(|_| {
            let root = crate::support::root();
            quote!(#root::ecs::Side::Client)
        }));
        match signature.receiver() {
            Some(syn::Receiver { kind: syn::ReceiverKind::Reference(..), .. }) => {}
            Some(receiver) => {
                errors.at(receiver, "the world keeps the listener, so a handler takes `&mut self` or `&self`")
            }
            None => errors.at(&signature.ident, "a handler is a method; give it `&mut self` as its first parameter"),
        }
        if let Some(any) = options.flag("any").filter(|_| pattern.is_some()) {
            errors.at(any, "`any` takes every message; remove it, or the pattern");
        }
        if !params::check_callable(signature, "a handler", errors) || errors.count() > before {
            return None;
        }

        let inputs: Vec<_> = params::typed(signature).collect();
        let (trigger, params) = match pattern {
            _ if is_start => (Trigger::Start(Box::new(attribute)), Params::of_method(inputs, errors)),
            Some(pattern) => {
                let params = bind_by_name(&pattern, &inputs, errors);
                (Trigger::Pattern(Box::new(pattern)), params)
            }
            None => {
                let trigger = first_parameter(signature, options.flag("any").is_some(), errors)?;
                let mut params = Params::of_method(inputs[1..].iter().copied(), errors);
                params.arguments.insert(0, message());
                (trigger, params)
            }
        };
        let (cfgs, is_manual) = (cfgs(&method.attrs), options.flag("manual").is_some());
        (errors.count() == before).then(|| Self {
            signature: signature.clone(),
            cfgs,
            trigger,
            params,
            is_manual,
            is_effect: options.flag("effect").is_some(),
            side,
        })
    }
}

/// What a handler with no pattern hears, which its first parameter says.
fn first_parameter(signature: &Signature, is_any: bool, errors: &mut Errors) -> Option<Trigger> {
    let example = if is_any { "envelope: &Envelope" } else { "message: &Damage" };
    let first = params::typed(signature).next().map(|input| &*input.ty);
    let Some(ty) = first.filter(|ty| !["Context", "Res", "ResMut"].iter().any(|name| is_named(ty, name))) else {
        let place = first.map_or_else(
            || {
                let ident = &signature.ident;
                quote!(#ident)
            },
            |ty| quote!(#ty),
        );
        errors.at(place, format!("a handler takes its message right after `self`, as in `{example}`"));
        return None;
    };
    match (referent(ty), is_any, is_named(ty, "Envelope")) {
        (_, true, false) => {
            errors.at(ty, format!("`#[on(any)]` gets messages of every type; take them as `{example}`"))
        }
        (_, false, true) => errors.at(ty, "an envelope holds any message; write `#[on(any)]` above this method"),
        (None | Some((_, true)), ..) => {
            let name = crate::support::spelled(referent(ty).map_or(ty, |it| it.0));
            errors.at(ty, format!("all listeners share the message, so take it as `&{name}`"));
        }
        (Some(_), true, true) => return Some(Trigger::Any),
        (Some((message, _)), false, false) => return Some(Trigger::Message(Box::new(message.clone()))),
    }
    None
}

/// Parameters that are named like a binding of the pattern get that; the rest are lent as usual.
fn bind_by_name(pattern: &Pattern, inputs: &[&PatType], errors: &mut Errors) -> Params {
    let binding_of = |input: &PatType| {
        let Pat::Ident(name) = &*input.pat else { return None };
        pattern.bindings.iter().find(|binding| **binding == name.ident)
    };
    for binding in
        pattern.bindings.iter().filter(|binding| inputs.iter().all(|input| binding_of(input) != Some(binding)))
    {
        errors.at(
            binding,
            format!("fields are passed by name, but no parameter is called `{binding}`; add one, or write `_` here"),
        );
    }
    let mut params = Params::of_method(inputs.iter().copied().filter(|input| binding_of(input).is_none()), errors);
    for (position, input) in inputs.iter().enumerate() {
        let Some(binding) = binding_of(input) else { continue };
        if referent(&input.ty).is_none_or(|(_, is_mutable)| is_mutable) {
            let name = crate::support::spelled(referent(&input.ty).map_or(&*input.ty, |it| it.0));
            errors.at(&input.ty, format!("all listeners share the message, so take its field as `&{name}`"));
        }
        params.arguments.insert(position.min(params.arguments.len()), binding.clone());
    }
    params
}
