//! Sets `cfg(cpal)` and `cfg(gilrs)` for the builds that have those crates.

use std::env::var;

fn main() {
    let is_linux = var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    let is_browser = var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm");
    println!("cargo::rerun-if-changed=build.rs");
    for (name, feature) in [("cpal", "CARGO_FEATURE_AUDIO"), ("gilrs", "CARGO_FEATURE_GAMEPAD")] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if !is_browser && (!is_linux || var(feature).is_ok()) {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
