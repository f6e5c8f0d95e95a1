//! A constant for each action, the impl that reads them, and the type's registration.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::model::{Action, DIRECTIONS, Kind, Model};
use crate::support::{anonymous, private, private_at, root};

pub fn actions(Model { name, visibility, actions }: &Model<'_>) -> TokenStream {
    let (root, private) = (root(), private());
    let bound = actions.iter().filter(|action| !matches!(action.kind, Kind::Yaw | Kind::Pitch));
    let constants = bound.clone().map(constant_of);
    let definitions = bound.map(|action| {
        let (constant, label, directions) = (constant_of(action), &action.label, directions(name, action));
        let doc = format!(" The action of `{}`, for prompts and rebinding.", action.field);
        quote! {
            #[doc = #doc]
            #visibility const #constant: #root::render::InputAction = #root::render::InputAction::__new(#label, &[#(#directions),*]);
        }
    });
    let reads = actions.iter().map(read);
    anonymous(&quote! {
        impl #name { #(#definitions)* }

        #[automatically_derived]
        impl #root::render::Actions for #name {
            const ACTIONS: &'static [#root::render::InputAction] = &[#(Self::#constants),*];

            fn read_actions(&mut self, __reading: &#private::actions::Reading<'_>) {
                #(#reads)*
            }
        }

        #[allow(unused_imports)]
        use #private::actions::NoComponent as _;
        #private::inventory::submit! {
            #private::actions::ActionType::of::<#name>(
                ::core::concat!(::core::module_path!(), "::", ::core::stringify!(#name)),
                #private::actions::Probe::<#name>::FILL,
            )
        }
    })
}

fn constant_of(action: &Action<'_>) -> Ident {
    Ident::new(&action.field.unraw().to_string().to_uppercase(), action.field.span())
}

fn directions(name: &Ident, action: &Action<'_>) -> Vec<TokenStream> {
    let (root, private) = (root(), private());
    let usual = DIRECTIONS.iter().zip([("W", "Up"), ("A", "Left"), ("S", "Down"), ("D", "Right")]);
    let usual = usual.filter(|_| action.kind == Kind::Wasd).map(|(&direction, (letter, way))| {
        let [letter, way, stick] =
            [letter, way, &format!("LeftStick{way}")].map(|it| Ident::new(it, Span::call_site()));
        let controls = [quote!(Key::#letter), quote!(Key::#way), quote!(Pad::#stick), quote!(Pad::#way)];
        (direction, controls.map(|control| quote!(#root::render::#control)).to_vec())
    });
    let given = action
        .directions
        .iter()
        .map(|(direction, controls)| (*direction, controls.iter().map(|it| quote!(#it)).collect()));
    let definitions = usual.chain(given).map(|(direction, controls): (_, Vec<_>)| {
        let (suffix, label) = match direction {
            "held" | "pressed" => (String::new(), ""),
            "negative" => (".negative".to_owned(), "−"),
            "positive" => (".positive".to_owned(), "+"),
            way => (format!(".{way}"), way),
        };
        let id = format!("{name}.{}{suffix}", action.field.unraw());
        quote! {
            #private::actions::Direction { id: #id, label: #label, defaults: |__add| { #(__add(#private::actions::control(#controls));)* } }
        }
    });
    definitions.collect()
}

fn read(action @ Action { field, ty, .. }: &Action<'_>) -> TokenStream {
    let (constant, private) = (constant_of(action), private_at(ty.span()));
    let value = match action.kind {
        Kind::Held => quote!(__reading.held::<#ty>(Self::#constant)),
        Kind::Pressed => quote!(__reading.pressed::<#ty>(Self::#constant)),
        Kind::Axis => quote!(__reading.axis::<#ty>(Self::#constant)),
        Kind::Wasd | Kind::Plane => quote!(__reading.plane::<#ty>(Self::#constant)),
        Kind::Yaw => quote!(<#ty as #private::actions::Angle>::of(__reading.yaw)),
        Kind::Pitch => quote!(<#ty as #private::actions::Angle>::of(__reading.pitch)),
    };
    quote!(self.#field = #value;)
}
