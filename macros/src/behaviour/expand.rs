//! The `Behaviour` impl.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Member;
use syn::spanned::Spanned;

use super::model::{Behaviour, METHODS, Method};
use crate::support::{
    anonymous, bounded, cfgs, last_segment, params, private, private_at, root, shareable, spelled, text,
};

fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn implementation(behaviour: &Behaviour<'_>) -> TokenStream {
    let (root, private, ty) = (root(), private(), &behaviour.block.self_ty);
    let generics = bounded(&behaviour.block.generics, &shareable());
    let (parameters, _, bounds) = generics.split_for_impl();
    let name = last_segment(ty).map_or_else(|| spelled(ty), |segment| text(&segment.ident));
    let (side, animation) = (behaviour.side.iter(), behaviour.animation.iter());
    let (method, caller) = (local("method"), local("caller"));
    let arms = behaviour.methods.iter().map(|it| arm(it, &caller));
    let base = behaviour.extends.as_ref().map(base);
    let at_type = private_at(ty.span());
    let boxer = quote_spanned!(ty.span()=> #at_type::boxer::<Self>());
    anonymous(&quote! {
        use #private::{NotAParam as _, NotShown as _, ProbeFallback as _};

        #[automatically_derived]
        impl #parameters #root::behaviour::Behaviour for #ty #bounds {
            const __BOXER: #private::Boxer<Self> = #boxer;
            const __NAME: #root::registry::TypeName = #private::name!(#name);
            const __REWIND: #private::Rewind<Self> = #private::Probe::<Self>::REWIND;

            #[inline]
            fn __facts(&self) -> #private::Facts<'_> {
                #private::Facts::new(#private::Shown(self).if_debug()) #(.side(#side))* #(.animation(#animation))*
            }

            #[inline(always)]
            #[allow(unreachable_patterns)]
            fn __method<__C: #private::Caller<Self>>(#method: #private::Method, #caller: __C) -> __C::Output {
                match #method {
                    #(#arms)*
                    _ => #private::inherited::<Self, __C>(#method, #caller),
                }
            }

            #base
        }
    })
}

fn arm(Method { item, params }: &Method<'_>, caller: &Ident) -> TokenStream {
    let (root, private, this, context) = (root(), private(), local("this"), params::context());
    let (name, cfgs, arguments, has_context) =
        (&item.sig.ident, cfgs(&item.attrs), &params.arguments, params.has_context);
    let position = METHODS.iter().position(|method| text(name) == *method).unwrap_or_default();
    let variant = Ident::new(["Start", "Update", "Finish", "Cancel"][position], Span::call_site());
    let (status, call) = (quote!(#root::behaviour::Status), quote!(Self::#name(#this, #(#arguments),*)));
    let body = if variant == "Update" {
        params::outcome(&item.sig, &status, &call)
    } else {
        let outcome = params::outcome(&item.sig, &quote!(()), &call);
        quote!(::core::result::Result::map(#outcome, |()| #status::Running))
    };
    let (list, pattern) = (params.types.iter().map(checked).collect::<TokenStream>(), params.pattern(quote!(())));
    quote! {
        #cfgs
        #private::Method::#variant => #caller.method(#private::Params::NONE #list, #has_context, |#this, #pattern, #context| #body),
    }
}

/// Adds a type to a `Params` list. A bad one is one error, on its own tokens.
fn checked(ty: &syn::Type) -> TokenStream {
    let private = private_at(ty.span());
    let last = quote!(#ty).into_iter().last().map_or_else(|| ty.span(), |token| token.span());
    quote_spanned!(last=> .and(#private::Probe::<#ty>::param()))
}

/// The `__base` method for `extends`. A field that is missing or is no behaviour is reported on the option's value.
fn base(field: &Member) -> TokenStream {
    let (private, heir) = (private(), local("heir"));
    let span = Span::mixed_site().located_at(field.span());
    let this = Ident::new("this", span);
    let ways = quote_spanned!(span=> field(|#this| &(*#this).#field, |#this| &mut (*#this).#field));
    quote! {
        #[inline(always)]
        fn __base<__H: #private::Heir<Self>>(#heir: __H) -> __H::Output {
            #heir.#ways
        }
    }
}
