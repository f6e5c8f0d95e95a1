//! Expansion snapshots, kept in `macros/snapshots`.

use proc_macro2::TokenStream;

/// Compares `expansion`, formatted, with the snapshot called `name`.
#[track_caller]
pub fn assert_expansion(name: &str, expansion: TokenStream) {
    let file = syn::parse2(expansion).expect("an expansion is valid Rust");
    insta::with_settings!(
        { snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, prettyplease::unparse(&file)) }
    );
}
