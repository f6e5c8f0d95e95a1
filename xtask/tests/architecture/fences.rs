//! Words that may appear only in a few files.

use proc_macro2::{TokenStream, TokenTree};

use crate::{Source, sources};

/// Every file that holds `unsafe`, sorted. Adding one is a decision, to be paid for by a measured gain.
const UNSAFE_FILES: &[&str] = &[
    "core/src/app/param.rs",
    "core/src/app/system.rs",
    "core/src/ecs/bundle.rs",
    "core/src/ecs/checkpoint.rs",
    "core/src/ecs/context.rs",
    "core/src/ecs/erased.rs",
    "core/src/ecs/insert.rs",
    "core/src/ecs/lend.rs",
    "core/src/ecs/lookup.rs",
    "core/src/ecs/prediction/absent.rs",
    "core/src/ecs/prediction/borrows.rs",
    "core/src/ecs/prepared.rs",
    "core/src/ecs/query/all.rs",
    "core/src/ecs/query/fetch.rs",
    "core/src/ecs/query/filter.rs",
    "core/src/ecs/query/iter.rs",
    "core/src/ecs/query/mod.rs",
    "core/src/ecs/query/parallel.rs",
    "core/src/ecs/query/plan.rs",
    "core/src/ecs/query/state.rs",
    "core/src/ecs/queue.rs",
    "core/src/ecs/resources.rs",
    "core/src/ecs/storage/boxed.rs",
    "core/src/ecs/storage/column.rs",
    "core/src/ecs/storage/insert.rs",
    "core/src/ecs/storage/remove.rs",
    "core/src/ecs/storage/sparse.rs",
    "core/src/ecs/storage/spawn.rs",
    "core/src/ecs/storage/table.rs",
    "core/src/ecs/storage/views.rs",
    "core/src/platform/browser/page.rs",
    "core/src/registry/component.rs",
    "core/src/registry/declaration.rs",
    "core/src/registry/description.rs",
    "core/src/registry/inherit.rs",
    "core/src/registry/on_load.rs",
    "core/src/registry/slot.rs",
    "core/src/render/gpu/device.rs",
    // These generate the impls that vouch for a layout, so that no user has to.
    "macros/src/component/expand.rs",
    "macros/src/pool_trait/declaration.rs",
    "macros/src/pool_trait/implementation.rs",
];

const SOCKETS: &[&str] = &["UdpSocket", "TcpListener", "TcpStream", "UnixDatagram", "UnixListener", "UnixStream"];

/// The standard library's and our dependencies' ways to clocks, threads, signals, files and unguessable numbers.
const PLATFORM: &str = "Instant SystemTime sleep spawn_scoped JoinHandle available_parallelism rayon_core signal_hook \
    fs OpenOptions canonicalize metadata read_dir exists is_dir tempfile process var_os getrandom clap socket2 quinn_udp";

/// The floors that are the same on every system.
const SIMULATION: &str = "registry ecs message behaviour app spatial binding animation scene asset physics net input";

fn mentions(tokens: TokenStream, words: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => words.iter().any(|word| ident == word),
        TokenTree::Group(group) => mentions(group.stream(), words),
        _ => false,
    })
}

fn files_with(words: &[&str], sources: impl IntoIterator<Item = Source>) -> Vec<String> {
    sources.into_iter().filter(|source| mentions(source.tokens.clone(), words)).map(|source| source.path).collect()
}

#[test]
fn unsafe_is_only_in_the_listed_files() {
    // Tokens inside `quote!` count too.
    let product = ["core/src", "devices/src", "game/src", "macros/src", "xtask/generators/src", "xtask/src"]
        .into_iter()
        .flat_map(sources);
    assert_eq!(files_with(&["unsafe"], product), UNSAFE_FILES);
}

#[test]
fn sockets_are_only_in_the_native_launcher() {
    let mut files = files_with(SOCKETS, ["core/src", "game/src"].into_iter().flat_map(sources));
    files.retain(|path| !path.starts_with("core/src/launch/native"));
    assert!(files.is_empty(), "only launch/native may open a socket, but so do {files:?}");
}

/// Also `thread::spawn` and the like, since `spawn` alone means an entity. Asking whether it panics starts no thread.
fn uses_the_platform(source: &Source) -> bool {
    let code = source.tokens.to_string().replace("thread :: panicking", "");
    mentions(code.parse().unwrap(), &PLATFORM.split(' ').chain(["thread"]).collect::<Vec<_>>())
}

#[test]
fn the_simulation_reaches_the_system_only_through_the_platform_floor() {
    let files = SIMULATION.split(' ').flat_map(|floor| sources(&format!("core/src/{floor}")));
    let files = files.filter(|source| !source.path.ends_with("/tests.rs"));
    let files: Vec<_> = files.filter(uses_the_platform).map(|source| source.path).collect();
    assert!(files.is_empty(), "go through `crate::platform` in {files:?}");
    for code in ["std::thread::spawn(f)", "Instant::now()", "path.canonicalize()", "use std::fs::File;"] {
        assert!(uses_the_platform(&Source::new("net/a.rs", code)), "{code}");
    }
}

#[test]
fn code_counts_but_comments_and_strings_do_not() {
    let files =
        [Source::new("code", "fn f() { unsafe {} }"), Source::new("text", "/// unsafe\nconst S: &str = \"unsafe\";")];
    assert_eq!(files_with(&["unsafe"], files), ["code"]);
}
