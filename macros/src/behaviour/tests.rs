use proc_macro2::TokenStream;
use quote::quote;

use super::attribute;
use crate::support::snapshot::assert_expansion;

fn finishing() -> TokenStream {
    quote!(impl SoftJump { fn finish(&mut self, height: &mut Height) {} })
}

#[test]
fn every_method() {
    let block = quote! {
        impl Jump {
            fn start(&mut self) {}
            fn update(&mut self, height: &mut Height) -> Status {}
            fn finish(&mut self, cx: &mut Context, wind: Option<&Wind>) -> Result<()> {}
            /// Kept.
            #[cfg(feature = "sound")]
            pub fn cancel(&self, sounds: ResMut<Sounds>) {}
            fn helper(&self) {}
        }
    };
    assert_expansion("behaviour", attribute(quote!(), block));
}

#[test]
fn extends() {
    assert_expansion("behaviour_extends", attribute(quote!(extends = jump), finishing()));
}

#[test]
fn animation() {
    assert_expansion("behaviour_animation", attribute(quote!(animation = "wave"), quote!(impl Wave {})));
}

#[test]
fn side() {
    let block = quote!(impl Sparkle { fn update(&mut self) -> Result<Status> {} });
    assert_expansion("behaviour_side", attribute(quote!(side = Client), block));
}

#[test]
fn generic_tuple_struct() {
    let block = quote!(
        impl<B: Behaviour> Logged<B>
        where
            B: Clone,
        {
            fn start(&mut self) {}
        }
    );
    assert_expansion("behaviour_generic", attribute(quote!(extends = 0), block));
}
