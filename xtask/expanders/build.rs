//! Copies the macros' source, with its entry points turned into plain functions and listed by name.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use quote::quote;
use syn::{Ident, Item, Meta};

const SOURCE: &str = "../../macros/src";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let copy = PathBuf::from(env::var_os("OUT_DIR").ok_or("no OUT_DIR")?).join("macros");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    copy_folder(Path::new(SOURCE), &copy)?;

    let mut items = syn::parse_file(&fs::read_to_string(copy.join("lib.rs"))?)?.items;
    let (mut derives, mut attributes) = (Vec::new(), Vec::new());
    for item in &mut items {
        let Item::Fn(function) = item else { continue };
        function.vis = syn::Visibility::Inherited;
        let entry = &function.sig.ident;
        for attribute in std::mem::take(&mut function.attrs) {
            match attribute.meta {
                Meta::List(list) if list.path.is_ident("proc_macro_derive") => {
                    let name: Ident = syn::parse2(list.tokens.into_iter().take(1).collect())?;
                    derives.push(quote!((stringify!(#name), #entry)));
                }
                Meta::Path(path) if path.is_ident("proc_macro_attribute") => {
                    attributes.push(quote!((stringify!(#entry), #entry)));
                }
                _ => {}
            }
        }
    }
    let library = quote! {
        #(#items)*
        /// Each derive macro, by name.
        pub const DERIVES: &[(&str, Derive)] = &[#(#derives),*];
        /// Each attribute macro, by name.
        pub const ATTRIBUTES: &[(&str, Attribute)] = &[#(#attributes),*];
    };
    Ok(fs::write(copy.join("lib.rs"), library.to_string())?)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to)? } else { fs::write(to, fs::read(from)?)? }
    }
    Ok(())
}
