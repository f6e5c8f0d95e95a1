//! How generated code names the runtime.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

const RUNTIME: &str = "graftwork";

/// `::graftwork`, under whatever name the user's manifest gives it.
pub fn root() -> TokenStream {
    root_at(Span::call_site())
}

/// `::graftwork::__private`.
pub fn private() -> TokenStream {
    private_at(Span::call_site())
}

/// [`private`], placed so that a failed bound behind it underlines the user's token at `span`.
pub fn private_at(span: Span) -> TokenStream {
    let root = root_at(span);
    quote_spanned!(span=> #root::__private)
}

/// [`root`] as source.
pub fn root_source() -> String {
    format!("::{}", runtime_name())
}

/// [`private`] as source.
pub fn private_source() -> String {
    root_source() + "::__private"
}

fn root_at(span: Span) -> TokenStream {
    let name = Ident::new(&runtime_name(), span);
    quote_spanned!(span=> ::#name)
}

/// The name that the package in `folder` gave the runtime at some moment.
struct Found {
    folder: Option<OsString>,
    at: Instant,
    name: String,
}

/// An editor keeps the macros loaded while it goes from package to package, and while manifests change.
const FRESH_FOR: Duration = Duration::from_secs(1);

fn runtime_name() -> String {
    thread_local!(static LAST: RefCell<Option<Found>> = const { RefCell::new(None) });
    let folder = env::var_os("CARGO_MANIFEST_DIR");
    LAST.with_borrow_mut(|last| {
        last.take_if(|found| found.folder != folder || found.at.elapsed() > FRESH_FOR);
        let found = last.get_or_insert_with(|| Found { name: look_up(folder.as_ref()), at: Instant::now(), folder });
        found.name.clone()
    })
}

fn look_up(folder: Option<&OsString>) -> String {
    let manifest = folder.and_then(|folder| fs::read_to_string(Path::new(folder).join("Cargo.toml")).ok());
    // `crate_name` starts Cargo to find the workspace, so it is kept for the doubtful cases.
    if !manifest.is_some_and(|manifest| keeps_the_name(&manifest))
        && let Ok(FoundCrate::Name(renamed)) = crate_name(RUNTIME)
    {
        return renamed;
    }
    // The runtime calls itself this too, as does a crate that is built without Cargo.
    RUNTIME.to_owned()
}

/// Whether the manifest plainly depends on the runtime under its own name, and under no other.
fn keeps_the_name(manifest: &str) -> bool {
    let table = manifest.lines().map(str::trim).skip_while(|line| *line != "[dependencies]").skip(1);
    let mut keys =
        table.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split([' ', '.', '=']).next());
    keys.any(|key| key == RUNTIME) && !["\"graftwork\"", "'graftwork'"].iter().any(|quoted| manifest.contains(quoted))
}

#[cfg(test)]
mod tests {
    use super::keeps_the_name;

    #[test]
    fn only_a_plain_dependency_is_taken_on_sight() {
        for line in ["graftwork = '0.1'", "graftwork.workspace = true", "graftwork={ path = '../graftwork' }"] {
            assert!(keeps_the_name(&format!("[dependencies]\nserde = '1'\n{line}\n")), "{line}");
        }
        for lines in [
            "gw = { package = 'graftwork' }",
            "gw.workspace = true\n[features]\ngraftwork = []",
            "graftwork = { package = 'other' }\ngw = { package = \"graftwork\" }",
            "graftwork-generators = '0.1'",
            "# graftwork = '0.1'",
        ] {
            assert!(!keeps_the_name(&format!("[dependencies]\n{lines}\n")), "{lines}");
        }
    }
}
