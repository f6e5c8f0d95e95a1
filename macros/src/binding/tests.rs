use quote::quote;

use super::attribute;
use crate::support::snapshot::assert_expansion;

#[test]
fn every_step() {
    let block = quote! {
        impl Widget {
            #[make]
            fn make(&mut self, gui: &mut Gui) {}
            #[apply]
            fn set_width(&mut self, width: &Width, gui: &mut Gui) {}
            #[read]
            fn width(&self, gui: &Gui) -> Width {}
            #[destroy]
            fn destroy(&mut self, gui: &mut Gui) {}
            fn helper(&self) {}
        }
    };
    assert_expansion("binding", attribute(quote!(module = Gui), block));
}

#[test]
fn optional_fallible_and_conditional_steps() {
    let block = quote! {
        impl Window {
            #[apply]
            fn configure(&self, gui: &mut Gui<u8>, entity: Entity, settings: &Self) -> Result<()> {}
            /// Kept.
            #[cfg(feature = "titles")]
            #[apply]
            pub fn set_title(&self, title: Option<&Title>, gui: &mut Gui<u8>) {}
            #[read]
            fn focus(&self, entity: Entity, gui: &Gui<u8>) -> Option<Focus> {}
        }
    };
    assert_expansion("binding_options", attribute(quote!(module = Gui<u8>), block));
}
