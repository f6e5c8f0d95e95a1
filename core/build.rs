//! Sets `cfg(mixer)` for the builds in which `graftwork-devices` has kira, `cfg(browser)` for those that run in a page,
//! and `cfg(web)` for those that can serve one.

use std::env::var;

fn main() {
    let is_linux = var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    let is_browser = var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm");
    let has_mixer = var(if is_linux { "CARGO_FEATURE_MIXER" } else { "CARGO_FEATURE_RENDER" }).is_ok();
    let has_web = var("CARGO_FEATURE_WEB").is_ok() && !is_browser;
    println!("cargo::rerun-if-changed=build.rs");
    for (name, is_set) in [("mixer", has_mixer), ("browser", is_browser), ("web", has_web)] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if is_set {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
