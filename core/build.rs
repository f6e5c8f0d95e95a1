//! Sets `cfg(mixer)` for the builds in which `graftwork-devices` has kira.

use std::env::var;

fn main() {
    let is_linux = var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-check-cfg=cfg(mixer)");
    if var(if is_linux { "CARGO_FEATURE_MIXER" } else { "CARGO_FEATURE_RENDER" }).is_ok() {
        println!("cargo::rustc-cfg=mixer");
    }
}
