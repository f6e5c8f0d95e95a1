//! The macro in awkward surroundings.

#![deny(warnings, clippy::pedantic)]
#![forbid(unsafe_code)]

#[no_implicit_prelude]
mod bare {
    #[derive(::core::default::Default)]
    pub struct Counter<T>(pub T);

    impl ::graftwork::app::Module for Counter<u32> {}

    #[derive(::graftwork::Component, ::core::clone::Clone, ::core::cmp::PartialEq)]
    pub struct Amount(pub u32);

    #[derive(::graftwork::Component)]
    pub struct Adder(pub u32);

    macro_rules! bind {
        ($main:ty, $module:ty, $property:ty) => {
            #[::graftwork::binding(module = $module)]
            impl $main {
                /// Has a doc comment.
                #[apply]
                pub fn add(&self, value: &$property, module: &mut $module) {
                    module.0 += self.0 * value.0;
                }

                #[read]
                fn total(&self, module: &$module) -> $property {
                    Amount(module.0 + self.0)
                }

                #[cfg(any())]
                #[apply]
                fn left_out(&self, value: &NoSuchType) {}
            }
        };
    }

    bind!(Adder, Counter<u32>, Amount);
}

#[test]
fn it_works_without_a_prelude_inside_macro_rules_and_with_a_generic_module() {
    let mut app = graftwork::app::App::new();
    app.add_module(bare::Counter(0_u32));
    let e = app.world_mut().spawn((bare::Adder(2), bare::Amount(5)));
    app.tick().unwrap();
    assert_eq!(app.world().get::<bare::Amount>(e).unwrap().0, 12);
}
