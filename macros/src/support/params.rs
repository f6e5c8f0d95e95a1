//! The parameters of functions that the framework calls: systems, handlers, behaviours.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{FnArg, PatType, ReturnType, Signature, Type};

use super::{Errors, bare, last_segment, private_at};

/// Parameters that the framework lends, and the code that asks for them and passes them on.
#[derive(Default)]
pub struct Params {
    /// The parameters' types, with lifetimes elided and without the context.
    pub types: Vec<Type>,
    /// What to call the function with, in order.
    pub arguments: Vec<Ident>,
    /// The generated variable for each of `types`.
    names: Vec<Ident>,
    pub has_context: bool,
}

/// The name that generated closures give the `&mut Context`.
pub fn context() -> Ident {
    Ident::new("context", Span::mixed_site())
}

/// What a reference refers to, and whether it is mutable.
pub fn referent(ty: &Type) -> Option<(&Type, bool)> {
    if let Type::Reference(reference) = bare(ty) {
        Some((bare(&reference.elem), reference.mutability.is_some()))
    } else {
        None
    }
}

/// Whether the type, or what it refers to, is called `name`.
pub fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(referent(ty).map_or(ty, |(inner, _)| inner)).is_some_and(|segment| segment.ident == name)
}

/// The parameters after `self`.
pub fn typed(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None })
}

impl Params {
    /// The parameters of a handler or a behaviour's method, among which may be a `&mut Context`.
    pub fn of_method<'a>(inputs: impl IntoIterator<Item = &'a PatType>, errors: &mut Errors) -> Self {
        let mut params = Self::default();
        for PatType { ty, .. } in inputs {
            if is_named(ty, "Context") {
                if referent(ty).is_none() {
                    errors.at(ty, "the context is lent: write `&mut Context`");
                } else if std::mem::replace(&mut params.has_context, true) {
                    errors.at(ty, "there is only one context; remove this parameter");
                }
                params.arguments.push(context());
            } else if let Some(name) = ["World", "Commands", "Query", "Mailbox"]
                .into_iter()
                .find(|name| is_named(ty, name) && is_ours(ty, name))
            {
                errors.at(ty, format!("only systems take `{name}`; ask for `&mut Context`, which has `get`, `view`, `send` and `commands`"));
            } else {
                params.push(ty);
            }
        }
        params
    }

    pub fn push(&mut self, ty: &Type) {
        let (mut ty, name) = (ty.clone(), format_ident!("param_{}", self.types.len(), span = Span::mixed_site()));
        Lifetimes("_").visit_type_mut(&mut ty);
        self.types.push(ty);
        self.arguments.push(name.clone());
        self.names.push(name);
    }

    /// Calls that add each type to a `Params` list, through the function `check`.
    pub fn list(&self, check: &str) -> TokenStream {
        let add = |ty: &Type| {
            // The path begins and ends where the type does, so that an error underlines exactly that.
            let (first, last) = (ty.span(), quote!(#ty).into_iter().last().map_or_else(|| ty.span(), |it| it.span()));
            let (private, check) = (private_at(first), Ident::new(check, first));
            let checked = quote_spanned!(last=> #private::#check::<#ty>());
            quote!(.and(#checked))
        };
        self.types.iter().map(add).collect()
    }

    /// The pattern that takes the list's items apart; `first` stands for those that were on it before.
    pub fn pattern(&self, first: TokenStream) -> TokenStream {
        self.names.iter().fold(first, |earlier, name| quote!((#earlier, #name)))
    }
}

/// Whether `ty` is the framework's type of that name. A game's own `Commands` or `Mailbox` component would be asked for
/// by reference.
fn is_ours(ty: &Type, name: &str) -> bool {
    name == "World" || referent(ty).is_none()
}

/// Replaces every named lifetime but `'static`.
pub struct Lifetimes(pub &'static str);

impl VisitMut for Lifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident != "static" {
            lifetime.ident = Ident::new(self.0, lifetime.ident.span());
        }
    }
}

/// Reports what keeps the framework from calling a function at all. Returns whether it can.
pub fn check_callable(signature: &Signature, what: &str, errors: &mut Errors) -> bool {
    let before = errors.count();
    if let Some(token) = &signature.asyncness {
        errors.at(
            token,
            format!("{what} cannot be `async`: it runs within one tick; for longer work, use a `#[behaviour]`"),
        );
    }
    if let syn::Safety::Unsafe(token) = &signature.safety {
        errors.at(token, format!("{what} cannot be `unsafe`: the framework could not keep its promises"));
    }
    let is_type = |param: &&syn::GenericParam| !matches!(param, syn::GenericParam::Lifetime(_));
    if let Some(param) = signature.generics.params.iter().find(is_type) {
        errors.at(param, format!("{what} cannot be generic: nothing would choose this parameter"));
    } else if let Some(input) =
        typed(signature).find(|it| matches!(referent(&it.ty).map_or(bare(&it.ty), |it| it.0), Type::ImplTrait(_)))
    {
        errors.at(
            &input.ty,
            format!("{what} cannot be generic; to take any implementor of a pool trait, write `&dyn Trait`"),
        );
    }
    errors.count() == before
}

/// Turns what `call` returns into a `Result<value>`. Any other return type is an error on its own tokens.
pub fn outcome(signature: &Signature, value: &TokenStream, call: &TokenStream) -> TokenStream {
    let span = match &signature.output {
        ReturnType::Type(_, ty) => ty.span(),
        ReturnType::Default => signature.ident.span(),
    };
    let (private, returned) = (private_at(span), Ident::new("returned", span));
    let convert = quote_spanned!(span=> #private::Outcome::<#value>::into_result(#returned));
    quote!({ let #returned = #call; #convert })
}

/// `Side::Server` for `side = Server`.
pub fn side(options: &super::Options, errors: &mut Errors) -> Option<TokenStream> {
    let (root, side) = (super::root(), options.choice("side", &["Server", "Client", "Both"], errors)?);
    Some(quote!(#root::ecs::Side::#side))
}
