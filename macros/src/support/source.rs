//! Generated code as text, for the macros that a crate uses by the hundred.
//!
//! Cargo does not optimise macros, so `quote!` takes several times as long as the compiler's own lexer. Text has no
//! spans: what the user wrote, and an error may have to underline, goes through `quote!`.

use proc_macro2::{Ident, TokenStream};

/// Hides an impl from lints that the user cannot act on, for less than [`anonymous`](super::anonymous) costs.
pub const IMPL_ATTRIBUTES: &str = "#[automatically_derived] #[allow(deprecated, unused_qualifications)]";

/// The tokens of `source`, at the macro's call site.
pub fn lexed(source: &str) -> TokenStream {
    // `proc_macro2` would first run a lexer of its own. Tests have no compiler to ask.
    #[cfg(not(test))]
    let tokens = source.parse::<crate::TokenStream>().map(TokenStream::from);
    #[cfg(test)]
    let tokens = source.parse();
    tokens.expect("generated code is valid Rust")
}

/// An identifier as source. It is lexed in the macros' edition, which may have more keywords than the user's.
pub fn source_of(ident: &Ident) -> String {
    let word = ident.to_string();
    if matches!(&*word, "async" | "await" | "dyn" | "gen" | "try") { format!("r#{word}") } else { word }
}

/// The source of a `static` that has the loader call the runtime's generic `function` for the type `ident`.
pub fn on_load(private: &str, function: &str, ident: &Ident) -> String {
    format!(
        r#"#[used]
        #[unsafe(link_section = {private}::on_load_section!())]
        static __ON_LOAD: extern "C" fn() = {private}::{function}::<{}>;"#,
        source_of(ident)
    )
}

#[cfg(test)]
mod tests {
    use super::{lexed, source_of};

    #[test]
    fn a_name_from_an_older_edition_stays_a_name() {
        for (written, expected) in [("gen", "r#gen"), ("r#type", "r#type"), ("speed", "speed")] {
            let Some(proc_macro2::TokenTree::Ident(ident)) = lexed(written).into_iter().next() else { unreachable!() };
            assert_eq!(source_of(&ident), expected);
        }
    }
}
