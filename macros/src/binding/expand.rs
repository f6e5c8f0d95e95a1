//! Describes each step to the runtime as a closure, which it inlines into its loops.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{ReturnType, Type};

use super::model::{Argument, Binding, Role, Step};
use crate::support::{private, root};

pub fn registration(binding: &Binding) -> TokenStream {
    let Binding { main, module, steps } = binding;
    let private = private();
    let plan = local("plan");
    let steps = steps.iter().map(|step| statement(binding, step));
    // Bounds under `for<'a>` are assumed here and checked at the registration, so a wrong type is one error.
    quote! {
        #[doc(hidden)]
        impl #private::Bound<#module> for #main {
            fn describe() -> #private::Plan<Self, #module>
            where
                for<'a> Self: #private::MainComponent,
                for<'a> #module: #private::BoundModule,
            {
                let #plan = &mut <#private::Plan<Self, #module> as ::core::default::Default>::default();
                #(#steps)*
                ::core::mem::take(#plan)
            }
        }
        #private::inventory::submit! { #private::BindingType::of::<#main, #module>() }
    }
}

fn statement(binding: &Binding, step: &Step) -> TokenStream {
    let (private, plan, cfgs) = (private(), local("plan"), &step.cfgs);
    let closure = closure(binding, step);
    let Some(property) = &step.property else {
        let role = Ident::new(step.role.name(), Span::call_site());
        return quote!(#cfgs #plan.#role(#closure););
    };
    let wrapper = match (step.role, property.optional) {
        (Role::Read, false) => quote!(Read),
        (Role::Read, true) => quote!(ReadOptional),
        (_, false) => quote!(Apply),
        (_, true) => quote!(ApplyOptional),
    };
    let ty = first_mention(binding, step).unwrap_or(&property.ty);
    quote!(#cfgs #plan.property::<#ty, _>(#private::step::#wrapper(#closure));)
}

/// The tokens that first named this step's property. With those, an invalid type is reported once, not per method.
fn first_mention<'a>(binding: &'a Binding, step: &Step) -> Option<&'a Type> {
    let first = binding.steps.iter().find(|other| other.property_text() == step.property_text())?;
    first.property.as_ref().map(|property| &property.ty)
}

fn closure(binding: &Binding, step: &Step) -> TokenStream {
    let (root, module_type, method) = (root(), &binding.module, &step.signature.ident);
    let name_of = |argument| match argument {
        _ if !step.arguments.contains(&argument) => local("_"),
        Argument::Module => local("module"),
        Argument::Entity => local("entity"),
        Argument::Property => local("value"),
    };
    let (this, entity, module) = (local("this"), name_of(Argument::Entity), name_of(Argument::Module));
    let arguments = step.arguments.iter().copied().map(name_of);
    if step.role == Role::Read {
        let call = quote!(Self::#method(#this, #(#arguments),*));
        return quote!(|#this: &Self, #entity: #root::ecs::Entity, #module: &#module_type| #call);
    }
    let borrow = if step.mutates { quote!(get_mut) } else { quote!(get) };
    let call = quote!(Self::#method(#this.#borrow::<Self>()?, #(#arguments),*));
    let value = step.property.as_ref().map(|property| {
        let (value, ty) = (local("value"), &property.ty);
        if property.optional { quote!(#value: ::core::option::Option<&#ty>) } else { quote!(#value: &#ty) }
    });
    let private = private();
    let body = match &step.signature.output {
        ReturnType::Default => quote!({ #call; ::core::result::Result::Ok(()) }),
        ReturnType::Type(_, output) => quote!(<#output as #private::Outcome<()>>::into_result(#call)),
    };
    quote!(|#this: #private::step::Target<'_>, #entity: #root::ecs::Entity, #module: &mut #module_type, #value| #body)
}

fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}
