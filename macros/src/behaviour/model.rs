//! What a `#[behaviour]` block says, checked.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{ImplItem, ImplItemFn, ItemImpl, LitStr, Member, ReturnType, Signature};

use crate::support::params::{self, Params};
use crate::support::{Errors, Options, refuse_lifetimes, text};

const USAGE: &[&str] = &["extends = field", "animation = \"clip\"", "side = Server"];

pub const METHODS: [&str; 4] = ["start", "update", "finish", "cancel"];

pub struct Behaviour<'a> {
    pub block: &'a ItemImpl,
    pub extends: Option<Member>,
    pub animation: Option<LitStr>,
    pub side: Option<TokenStream>,
    /// The methods that parsed without an error.
    pub methods: Vec<Method<'a>>,
}

pub struct Method<'a> {
    pub item: &'a ImplItemFn,
    pub params: Params,
}

impl<'a> Behaviour<'a> {
    /// Returns a behaviour even after an error, so that the code that queues it raises no further error.
    pub fn parse(options: TokenStream, block: &'a ItemImpl, errors: &mut Errors) -> Self {
        let before = errors.count();
        let options = Options::parse("behaviour", options, USAGE, errors);
        let may_inherit = errors.count() > before || options.flag("extends").or(options.flag("animation")).is_some();
        let (extends, animation) = (extends(&options, errors), options.text("animation", errors));
        let side = params::side(&options, errors);
        let mut behaviour = Self { block, extends, animation, side, methods: Vec::new() };
        if refuse_lifetimes(&block.generics, "a behaviour", errors) {
            return behaviour;
        }
        if let Some((path, _)) = &block.trait_ {
            errors.at(path, "`#[behaviour]` goes on the type's own `impl`, with no trait; move the methods there");
            return behaviour;
        }

        let items = block.items.iter().filter_map(|item| if let ImplItem::Fn(item) = item { Some(item) } else { None });
        let (known, others): (Vec<_>, Vec<_>) = items.partition(|item| is_called_by_queues(item));
        behaviour.methods = known.iter().filter_map(|item| Method::parse(item, errors)).collect();
        let has = |name: &str| known.iter().any(|item| item.sig.ident == name);
        let mut has_update = has("update");
        for Signature { ident, .. } in others.iter().map(|item| &item.sig).filter(|it| it.receiver().is_some()) {
            if let Some(meant) = meant_by(&text(ident)).filter(|meant| !has(meant)) {
                let advice = "or if it is only a helper, move it to an `impl` block without `#[behaviour]`";
                errors.at(ident, format!("nothing will call `{ident}`; name it `{meant}`, {advice}"));
                has_update |= meant == "update";
            }
        }
        if !has_update && !may_inherit {
            let others = "or take one from a field with `extends = field`, or last as long as a clip with `animation = \"clip\"`";
            errors.at(
                &block.self_ty,
                format!("this behaviour would never end; add `fn update(&mut self) -> Status`, {others}"),
            );
        }
        behaviour
    }
}

fn is_called_by_queues(item: &ImplItemFn) -> bool {
    METHODS.contains(&&*text(&item.sig.ident))
}

/// The method that `name` probably means: the same letters in any order or case, with or without `on_` in front.
fn meant_by(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let name = name.strip_prefix("on_").unwrap_or(&name);
    let letters = |word: &str| {
        let mut letters: Vec<_> = word.chars().collect();
        letters.sort_unstable();
        letters
    };
    METHODS.into_iter().find(|method| letters(method) == letters(name))
}

fn extends(options: &Options, errors: &mut Errors) -> Option<Member> {
    let value = options.value("extends")?;
    let member = syn::parse2::<Member>(value.to_token_stream()).ok();
    let is_type = |member: &Member| matches!(member, Member::Named(name) if text(name).starts_with(char::is_uppercase));
    let member = member.filter(|member| !is_type(member));
    if member.is_none() {
        errors
            .at(value, "`extends` names the field that holds the other behaviour: `extends = jump`, or `extends = 0`");
    }
    member
}

impl<'a> Method<'a> {
    fn parse(item: &'a ImplItemFn, errors: &mut Errors) -> Option<Self> {
        let (signature, before) = (&item.sig, errors.count());
        let name = &signature.ident;
        if let Some(token) = &signature.asyncness {
            errors.at(token, format!("`{name}` cannot be `async`; keep what it must remember in `self`, and let `update` answer `Status::Running`"));
            return None;
        } else if !params::check_callable(signature, "a behaviour's method", errors) {
            return None;
        }
        match signature.receiver() {
            None => errors.at(name, format!("`{name}` is called on the queued value; give it `&mut self` first")),
            Some(receiver) if !is_borrowed(receiver) => {
                errors.at(receiver, "the queue keeps the behaviour; take `&mut self`")
            }
            Some(_) => {}
        }
        if name == "update" && matches!(signature.output, ReturnType::Default) {
            errors.at(
                name,
                "`update` must say whether it is done: add `-> Status`, and return `Status::Running` or `Status::Done`",
            );
        }
        let params = Params::of_method(params::typed(signature), errors);
        (errors.count() == before).then_some(Self { item, params })
    }
}

fn is_borrowed(receiver: &syn::Receiver) -> bool {
    match &receiver.kind {
        syn::ReceiverKind::Reference(..) => true,
        syn::ReceiverKind::Typed(_, ty) => params::referent(ty).is_some(),
        _ => false,
    }
}
