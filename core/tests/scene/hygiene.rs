//! The derive assumes nothing about its surroundings.
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]

macro_rules! declare {
    ($name:ident, $field:ident: $ty:ty = $default:expr) => {
        #[derive(::graftwork::Component, ::graftwork::Authoring)]
        struct $name {
            #[authoring(default = $default)]
            $field: $ty,
            #[cfg(any())]
            absent: Unknown,
            choice: ::core::option::Option<Choice<u8>>,
            never: ::core::option::Option<Never>,
        }
    };
}
declare!(Declared, input: ::std::string::String = "unnamed");

#[derive(::graftwork::Authoring)]
enum Choice<T, const N: usize = 1> {
    Nothing,
    Several([T; N], #[authoring(skip)] ()),
}

#[derive(::graftwork::Authoring)]
enum Never {}

#[::core::prelude::v1::test]
fn a_type_from_a_macro_with_no_prelude_is_read() {
    let (world, level) = crate::spawn(r#"entities: [(components: { "Declared": (choice: Several([4])) })]"#);
    let declared = world.get::<Declared>(level.entities()[0]).unwrap();
    ::core::assert_eq!(declared.input, "unnamed");
    ::core::assert!(::core::matches!(declared.choice, ::core::option::Option::Some(Choice::Several([4], ()))));
}
