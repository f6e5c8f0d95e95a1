use quote::quote;

use super::derive;
use crate::support::snapshot::assert_expansion;

#[test]
fn a_struct_with_every_field_option() {
    let input = quote! {
        /// Opens.
        struct Door {
            #[base]
            node: Node,
            /// Where it goes.
            #[authoring(rename = "to", alias = ["exit", "target"])]
            leads_to: Entity,
            #[authoring(default = 1.0)]
            delay: f32,
            #[authoring(default)]
            locked: bool,
            #[authoring(skip)]
            uses: u32,
        }
    };
    assert_expansion("authoring_struct", derive(input));
}

#[test]
fn a_struct_with_every_type_option() {
    let input = quote! {
        #[authoring(default, convert, check = Self::validate, rename = "Turnstile", alias = "Spinner")]
        struct Revolving { speed: f32 }
    };
    assert_expansion("authoring_type_options", derive(input));
}

#[test]
fn a_generic_tuple_struct() {
    assert_expansion("authoring_generic_tuple", derive(quote! { struct Range<T>(T, T); }));
}

#[test]
fn an_enum_with_every_kind_of_variant() {
    let input = quote! {
        enum Form { Point, Ball(f32), #[authoring(rename = "Box")] Cuboid { half_extents: Vec3 } }
    };
    assert_expansion("authoring_enum", derive(input));
}

#[test]
fn a_type_written_as_another() {
    assert_expansion("authoring_via", derive(quote! { #[authoring(via = String)] struct Tint([u8; 3]); }));
}
