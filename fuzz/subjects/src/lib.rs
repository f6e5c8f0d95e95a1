//! What each fuzz target does with an input. A fault is a panic, a hang or too much memory.
//!
//! The targets in the folder above only hand their input to a [`Subject`], so the test here runs the same code on
//! the kept inputs with no fuzzer.

mod game;
mod handshakes;
mod models;
mod network;
mod recordings;
mod scenes;
mod script;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

pub use handshakes::HANDSHAKE;
pub use models::GLTF;
pub use network::{CLIENT, SERVER, SNAPSHOT};
pub use recordings::REPLAY;
pub use scenes::{SAVE, SCENE_JSON, SCENE_RON};

/// One parser, with all that stands behind it.
pub struct Subject {
    /// Tries an input, and says whether it got past the parser and into the game.
    pub run: fn(&[u8]) -> bool,
    /// Real inputs. They are made anew for each run, so they follow the formats as those change.
    seeds: fn() -> Vec<Vec<u8>>,
    /// What a fuzzer would take long to guess.
    words: fn() -> Vec<Vec<u8>>,
}

impl Subject {
    /// If `FUZZ_PREPARE` names a folder, writes the folder `seeds` and the file `dictionary` there.
    pub fn prepare(&self) {
        let Some(folder) = std::env::var_os("FUZZ_PREPARE").map(PathBuf::from) else { return };
        fs::create_dir_all(folder.join("seeds")).unwrap();
        for (number, seed) in (self.seeds)().iter().enumerate() {
            fs::write(folder.join(format!("seeds/{number}")), seed).unwrap();
        }
        let mut dictionary = String::new();
        for word in (self.words)() {
            let escaped: String = word.iter().map(|byte| format!("\\x{byte:02x}")).collect();
            writeln!(dictionary, "\"{escaped}\"").unwrap();
        }
        fs::write(folder.join("dictionary"), dictionary).unwrap();
    }
}

/// The words of `text`, between white space.
fn words_of(text: &str) -> impl Iterator<Item = Vec<u8>> {
    text.split_whitespace().map(Vec::from)
}

/// Those at which arithmetic goes wrong.
const NUMBERS: &str = "0 -0.0 -1 0.0001 1e-38 1e-45 9999999 -9999999 3e38 -3e38 1e39 1e999 NaN inf 255 65536 \
    2147483648 4294967295 9223372036854775807 -9223372036854775808 18446744073709551615";
