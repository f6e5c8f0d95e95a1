//! A user's workspace in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const GAME: &str = "//! A game.

pub mod gear;

use gw::prelude::*;

/// Not a base.
#[derive(Component)]
pub struct Plain;
";

const GEAR: &str = "//! Gear.

use gw::prelude::*;

pub use inner::Lamp;

/// Has no `Default`.
#[hybrid_component]
pub struct Weapon(pub u8);

#[hybrid_component]
struct Secret;

mod inner {
    /// Reached through a re-export.
    #[gw::prelude::hybrid_component]
    #[derive(Default)]
    pub struct Lamp;
}
";

const PARTS: &str = "//! Parts.

/// A base in another crate.
#[graftwork::prelude::hybrid_component]
#[derive(Clone, Default)]
pub struct Wheel;
";

/// The packages `game`, the default, which calls the runtime `gw`; `parts`, which it uses; and `tool`, which has no
/// dependencies.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::Builder::new().prefix("my game ").tempdir().unwrap());
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let core = repository.join("core").canonicalize().unwrap();
        let core = core.display();
        let members = "members = ['game', 'parts', 'tool']\ndefault-members = ['game']";
        project.write("Cargo.toml", &format!("[workspace]\nresolver = '3'\n{members}\n[profile.dev]\ndebug = false\n"));
        project.write("Cargo.lock", &fs::read_to_string(repository.join("Cargo.lock")).unwrap());
        project.package("game", &format!("gw = {{ package = 'graftwork', path = '{core}' }}\nparts.path = '../parts'"));
        project.package("parts", &format!("graftwork.path = '{core}'"));
        project.package("tool", "");
        project.write("game/src/lib.rs", GAME);
        project.write("game/src/gear.rs", GEAR);
        project.write("parts/src/lib.rs", PARTS);
        project.write("tool/src/main.rs", "fn main() {}\n");
        project
    }

    fn package(&self, name: &str, dependencies: &str) {
        let lints = "[lints.rust]\nwarnings = 'deny'";
        let manifest =
            format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{dependencies}\n{lints}\n");
        self.write(&format!("{name}/Cargo.toml"), &manifest);
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Every file, with its content.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    files.insert(path.clone(), fs::read(path).unwrap());
                }
            }
        }
        files
    }

    /// What the command printed: `Ok` with its output if it succeeded, else `Err` with its errors.
    pub fn xtask(&self, line: &str) -> Result<String, String> {
        self.run(&mut Command::new(env!("CARGO_BIN_EXE_xtask")), line)
    }

    /// Like [`Self::xtask`]. Builds go to a folder that outlives the project, so only the first run is slow.
    pub fn cargo(&self, line: &str) -> Result<String, String> {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
        self.run(Command::new(env!("CARGO")).env("CARGO_TARGET_DIR", target), line)
    }

    fn run(&self, command: &mut Command, line: &str) -> Result<String, String> {
        let Output { status, stdout, stderr } =
            command.args(line.split(' ')).current_dir(self.0.path()).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if status.success() { Ok(stdout) } else { Err(stderr + &stdout) }
    }
}
