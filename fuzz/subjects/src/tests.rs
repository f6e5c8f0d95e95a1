use std::cell::Cell;
use std::fs;
use std::panic::{self, catch_unwind};
use std::path::Path;
use std::sync::Once;

use crate::*;

thread_local!(static PANICS: Cell<u32> = const { Cell::new(0) });

/// As the fuzzer does, this counts a panic even if something catches it.
fn outcome(subject: &Subject, input: &[u8]) -> Option<bool> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            PANICS.set(PANICS.get() + 1);
            report(panic);
        }));
    });
    let outcome = catch_unwind(|| (subject.run)(input));
    outcome.ok().filter(|_| PANICS.replace(0) == 0)
}

fn check(name: &str, subject: &Subject) {
    for (number, seed) in (subject.seeds)().iter().enumerate() {
        assert_eq!(outcome(subject, seed), Some(true), "seed {number} must reach the game");
    }
    assert_eq!(outcome(subject, b"nonsense"), Some(false));
    let mut deep = 0;
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../kept").join(name)).unwrap() {
        let path = file.unwrap().path();
        let outcome = outcome(subject, &fs::read(&path).unwrap());
        deep += u32::from(outcome.unwrap_or_else(|| panic!("{} panics", path.display())));
    }
    assert!(deep > 0, "no kept input reaches the game any more; `cargo xtask fuzz {name} --keep` renews them");
}

macro_rules! subjects {
    ($($name:ident: $subject:ident),*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), &$subject);
        }
    )*};
}

subjects!(
    handshake: HANDSHAKE, server: SERVER, client: CLIENT, snapshot: SNAPSHOT, scene_ron: SCENE_RON,
    scene_json: SCENE_JSON, save: SAVE, replay: REPLAY, gltf: GLTF
);
