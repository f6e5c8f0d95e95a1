//! The attribute on a trait.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, ItemTrait, Pat, TraitItem, TraitItemFn, parse_quote};

use super::{PoolAttribute, inheritable, needs_sized};
use crate::support::{Errors, Options, anonymous, cfgs, name_of, params, private, refuse_lifetimes, root, text};

pub fn expand(kind: PoolAttribute, options: TokenStream, mut item: ItemTrait, errors: &mut Errors) -> TokenStream {
    let usage: &[_] = if kind == PoolAttribute::Hybrid { &["multiple", "name = \"…\""] } else { &[] };
    let options = Options::parse(kind.attribute(), options, usage, errors);
    let name = name_of(&item.ident, options.text("name", errors).as_ref());
    let multiple = kind == PoolAttribute::Notification || options.flag("multiple").is_some();
    if refuse_lifetimes(&item.generics, "a pool trait", errors) {
        return item.into_token_stream();
    }
    make_dyn_compatible(&mut item, errors);
    item.generics.type_params_mut().for_each(|param| param.bounds.push(parse_quote!('static)));

    let (root, private, generics) = (root(), private(), item.generics.clone());
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (vis, ident) = (item.vis.clone(), item.ident.clone());
    let key = format_ident!("__{ident}Key", span = Span::call_site());
    let (object, key_type) = (quote!(dyn #ident #arguments), quote!(#key #arguments));

    let mut required = Vec::new();
    for method in
        item.items.iter_mut().filter_map(|it| if let TraitItem::Fn(method) = it { Some(method) } else { None })
    {
        let Some(is_mutable) = inheritable(&method.sig) else { continue };
        if method.default.is_none() {
            let (cfgs, name) = (cfgs(&method.attrs), text(&method.sig.ident));
            required.push(quote!(#cfgs #name));
        }
        fall_to_base(method, is_mutable, &quote!(<#object as #ident #arguments>), &key_type);
    }
    let supertraits = item.supertraits.iter().filter(|bound| matches!(bound, syn::TypeParamBound::Trait(_)));
    let supertraits: Vec<_> = supertraits.map(|bound| quote!(::core::any::TypeId::of::<dyn #bound>())).collect();
    item.colon_token.get_or_insert_default();
    if kind == PoolAttribute::Hybrid {
        item.supertraits.push(parse_quote!(#root::ecs::AnyComponent));
    }
    let marker = if kind == PoolAttribute::Hybrid { quote!(HybridImpl) } else { quote!(NotificationImpl) };
    item.supertraits.push(parse_quote!(#private::#marker<#key_type>));

    let types = generics.type_params().map(|param| &param.ident);
    let unique = (!multiple).then(|| quote!(impl #parameters #root::ecs::Unique for #object #bounds {}));
    let impls = anonymous(&quote! {
        impl #parameters #private::Key for #key_type #bounds {
            type Dyn = #object;
            const REQUIRED: &'static [&'static str] = &[#(#required),*];
        }

        unsafe impl #parameters #root::ecs::Pooled for #object #bounds {
            const POOL: &'static #private::PoolDescription = &#private::PoolDescription::of_trait::<Self>(#name, #multiple, &[#(#supertraits),*]);

            #[inline]
            fn __pool_slot() -> &'static #private::PoolSlot {
                static SLOT: #private::PoolSlot = #private::PoolSlot::new();
                &SLOT
            }
        }

        impl #parameters #private::PoolTrait for #object #bounds {
            type Key = #key_type;
        }

        #unique
    });
    quote! {
        #item

        #[doc(hidden)]
        #vis struct #key #parameters (::core::marker::PhantomData<fn() -> (#(*const #types,)*)>) #bounds;

        #impls
    }
}

/// Reports each item that would rule out `dyn Trait`, and hides it from that so that the rest still compiles.
fn make_dyn_compatible(item: &mut ItemTrait, errors: &mut Errors) {
    const WAY_OUT: &str = "or add `where Self: Sized` to keep it off `dyn`";
    let is_sized = |bound: &syn::TypeParamBound| {
        ["Sized", "Clone", "Copy", "Default", "PartialEq", "Eq"].contains(&&*quote!(#bound).to_string())
    };
    for bound in item.supertraits.iter().filter(|bound| is_sized(bound)) {
        errors.at(
            bound,
            format!(
                "a pool trait is used as `dyn`, so it cannot require `{}`; derive that on each type",
                quote!(#bound)
            ),
        );
    }
    item.supertraits = std::mem::take(&mut item.supertraits).into_iter().filter(|bound| !is_sized(bound)).collect();

    item.items.retain_mut(|member| {
        let generics = match member {
            TraitItem::Const(constant) => {
                errors.at(&constant.ident, "a pool trait is used as `dyn`, which has no constants; make this a method");
                return false;
            }
            TraitItem::Type(ty) if !needs_sized(&ty.generics) => {
                errors
                    .at(&ty.ident, format!("a pool trait is used as `dyn`, so make this a type parameter, {WAY_OUT}"));
                &mut ty.generics
            }
            TraitItem::Fn(TraitItemFn { sig, .. }) if !needs_sized(&sig.generics) => {
                let Some(fault) = fault_of(sig) else { return true };
                errors.at(&sig.ident, format!("a pool trait is used as `dyn`, so {fault}, {WAY_OUT}"));
                &mut sig.generics
            }
            _ => return true,
        };
        generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        true
    });
}

fn fault_of(signature: &syn::Signature) -> Option<&'static str> {
    fn has_word(tokens: TokenStream, word: &str) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => has_word(group.stream(), word),
            other => other.to_string() == word,
        })
    }
    let (types, output) = (params::typed(signature).map(|input| &input.ty), &signature.output);
    let types = quote!(#(#types)* #output);
    if signature.receiver().is_none() {
        Some("give this function `&self`")
    } else if signature.generics.params.len() > signature.generics.lifetimes().count()
        || has_word(types.clone(), "impl")
    {
        Some("this method cannot be generic; use `&dyn` types")
    } else if signature.asyncness.is_some() {
        Some("this method cannot be `async`; remove that")
    } else {
        has_word(types, "Self").then_some("this method cannot take or return `Self`; name a type")
    }
}

/// Gives the method a body that calls the nearest base's, and else does what it did.
fn fall_to_base(method: &mut TraitItemFn, is_mutable: bool, as_trait: &TokenStream, key: &TokenStream) {
    let private = private();
    let (mut arguments, mut patterns) = (Vec::new(), Vec::new());
    for (position, input) in method.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(input) = input else { continue };
        let name = match &*input.pat {
            Pat::Ident(plain) if plain.by_ref.is_none() && plain.subpat.is_none() => plain.ident.clone(),
            pattern => {
                let name = format_ident!("argument_{position}", span = Span::mixed_site());
                patterns.push(quote!(let #pattern = #name;));
                *input.pat = parse_quote!(#name);
                name
            }
        };
        let cfgs = cfgs(&input.attrs);
        arguments.push(quote!(#cfgs #name));
    }

    let (ident, name, base) =
        (&method.sig.ident, text(&method.sig.ident), format_ident!("base", span = Span::mixed_site()));
    let this = method.sig.receiver().map(|receiver| receiver.self_token);
    let provider = if is_mutable { quote!(__provider_mut) } else { quote!(__provider) };
    let own = match method.default.take() {
        Some(syn::Block { stmts, .. }) => quote!(#(#patterns)* #(#stmts)*),
        None => quote!(::core::unreachable!("every impl is checked to have or inherit this method")),
    };
    // Asked twice, because a borrow that may be returned would outlast the `if`.
    method.default = Some(parse_quote!({
        if #private::Implements::<#key>::__provider(#this, #name).is_some() {
            let #base = #private::Implements::<#key>::#provider(#this, #name).unwrap();
            return #as_trait::#ident(#base, #(#arguments),*);
        }
        #own
    }));
    method.semi_token = None;
    method.attrs.push(parse_quote! {
        #[allow(deprecated, clippy::used_underscore_binding, clippy::missing_panics_doc, clippy::items_after_statements)]
    });
}
