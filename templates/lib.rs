//! The files of this folder, built in, so that `graftwork-generators` has them wherever it runs.

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!($path))),*] };
}

/// Each template's path, and its text. In the text, `{{key}}` is a placeholder.
pub const ALL: &[(&str, &str)] = files![
    "actions.rs.in",
    "behaviour.rs.in",
    "component.rs.in",
    "derived_behaviour.rs.in",
    "derived_behaviour_test.rs.in",
    "derived_behaviour_type_test.rs.in",
    "derived_component.rs.in",
    "derived_component_alias_test.rs.in",
    "derived_component_test.rs.in",
    "derived_listener.rs.in",
    "derived_listener_test.rs.in",
    "game/.cargo/config.toml.in",
    "game/.gitignore.in",
    "game/Cargo.toml.in",
    "game/README.md.in",
    "game/rustfmt.toml.in",
    "game/scenes/arena.ron.in",
    "game/src/coin.rs.in",
    "game/src/help.rs.in",
    "game/src/lib.rs.in",
    "game/src/main.rs.in",
    "game/src/player.rs.in",
    "game/src/score.rs.in",
    "game/src/tests.rs.in",
    "game/xtask/Cargo.toml.in",
    "game/xtask/src/main.rs",
    "listener.rs.in",
    "message.rs.in",
    "system.rs.in",
    "web/devices.js",
    "web/files.js",
    "web/graftwork.js",
    "web/index.html",
    "web/line.js",
];
