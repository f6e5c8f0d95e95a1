//! `#[system]`: a function that an app can discover, with its options.

mod by_value;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ItemFn;

use crate::support::params::{self, Params, is_named, referent};
use crate::support::{
    Errors, Options, anonymous, argument_of, dictated_signatures, name_of, one_or_tuple, private, root,
};

const USAGE: &[&str] = &["stage = Update", "side = Server", "after = system", "before = system", "run_if = condition"];
const STAGES: &[&str] =
    &["Startup", "Input", "Predict", "Behaviours", "Begin", "End", "Deliver", "Update", "Late", "Draw"];

pub fn expand(options: TokenStream, mut input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::parse("system", options, USAGE, &mut errors);
    let entry = match syn::parse2::<ItemFn>(input.clone()) {
        Ok(mut function) => {
            let checks = by_value::repair(&mut function.sig);
            if !checks.is_empty() {
                input = function.to_token_stream();
                input.extend(quote!(const _: () = { #(#checks)* };));
            }
            entry(&function.sig, &options, &mut errors)
        }
        Err(_) => {
            errors.here("`#[system]` goes above a function");
            None
        }
    };
    let excuses = dictated_signatures();
    quote!(#excuses #input #entry #errors)
}

fn entry(signature: &syn::Signature, options: &Options, errors: &mut Errors) -> Option<TokenStream> {
    let (root, private, ident) = (root(), private(), &signature.ident);
    let stage = options.choice("stage", STAGES, errors).map(|stage| quote!(.stage(#root::app::Stage::#stage)));
    let side = params::side(options, errors).map(|side| quote!(.side(#side)));
    let [after, before, run_if] = ["after", "before", "run_if"].map(|key| one_or_tuple(options.value(key)));
    let (name, system) = (name_of(ident, None), system(signature, errors)?);
    Some(anonymous(&quote! {
        #private::inventory::submit! {
            #private::SystemEntry {
                name: #name,
                id: || #private::type_id_of(&#ident),
                make: || #system #stage #side #(.after(#after))* #(.before(#before))* #(.run_if(#run_if))*,
            }
        }
    }))
}

/// The `System` that calls the function; `None` if it cannot be called.
fn system(signature: &syn::Signature, errors: &mut Errors) -> Option<TokenStream> {
    let (root, private, ident) = (root(), private(), &signature.ident);
    if let Some(receiver) = signature.receiver() {
        errors.at(
            receiver,
            "a system is a free function; move it out of the impl, and ask for `self` with `Query` or `ResMut`",
        );
        return None;
    } else if let Some(param) = signature.generics.type_params().next() {
        let advice =
            format!("remove `#[system]`, and add each instantiation: `app.add_system(System::new({ident}::<…>))`");
        errors.at(&param.ident, format!("a generic system cannot be discovered; {advice}"));
        return None;
    } else if !params::check_callable(signature, "a system", errors) {
        return None;
    }

    let (mut params, before) = (Params::default(), errors.count());
    for input in params::typed(signature) {
        let is_world = is_named(&input.ty, "World");
        if is_world && (signature.inputs.len() > 1 || referent(&input.ty).is_none_or(|(_, is_mutable)| !is_mutable)) {
            errors.at(&input.ty, "a system takes `&mut World` alone, or only other parameters");
        } else if is_named(&input.ty, "Context") {
            errors.at(&input.ty, "a system has no entity, so no `Context`; ask for `Query`, `Commands` or `Mailbox`");
        }
        params.push(&input.ty);
    }
    if errors.count() > before {
        return None;
    }

    let arguments = &params.arguments;
    let call = params::outcome(signature, &quote!(()), &quote!(#ident(#(#arguments),*)));
    if params.types.iter().any(|ty| is_named(ty, "World")) {
        return Some(quote!(#root::app::System::__with_world(&#ident, |#(#arguments)*| #call)));
    }
    let (list, pattern) = (params.list("system_param"), params.pattern(quote!(())));
    let locals = params.types.iter().filter_map(|ty| argument_of(ty, "Local"));
    Some(quote! {
        #root::app::System::__with_params(&#ident, #private::Params::NONE #list, |#pattern| #call)
            #(.__local(#private::rewind_of!(#locals), #private::local_form_of!(#locals)))*
    })
}
