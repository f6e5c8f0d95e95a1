//! `#[derive(Actions)]`: fields that follow the player's keys, mouse buttons and gamepad.

mod expand;
mod model;

use proc_macro2::TokenStream;
use quote::quote;

use crate::support::Errors;

pub fn derive(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.keep(syn::parse2::<syn::DeriveInput>(input));
    let expansion =
        input.as_ref().and_then(|input| model::Model::parse(input, &mut errors)).map(|it| expand::actions(&it));
    quote!(#errors #expansion)
}

#[test]
fn every_kind_of_action() {
    let item = quote! {
        pub struct Controls {
            #[action(wasd)]
            walk: Vec2,
            #[action(negative = [Key::Q], positive = [Key::E], label = "Lean over")]
            lean: f32,
            #[action(held = [MouseButton::Left, Pad::RightTrigger])]
            fire: bool,
            #[action(pressed = Key::G)]
            throw_grenade: bool,
            #[action(yaw)]
            yaw: f32,
            weapon: u8,
        }
    };
    crate::support::snapshot::assert_expansion("actions", derive(item));
}
