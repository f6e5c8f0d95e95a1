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

/// Has no `Default` either.
pub struct Swing(pub u8);

#[behaviour]
impl Swing {
    fn update(&mut self, weapon: &Weapon) -> Status {
        Status::done_if(weapon.0 == self.0)
    }
}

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

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub struct Project {
    pub folder: PathBuf,
    _parent: Option<TempDir>,
}

impl Project {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, _parent: None }
    }

    /// A folder that does not exist yet.
    pub fn vacant(name: &str) -> Self {
        let parent = tempfile::Builder::new().prefix("Ada's games ").tempdir().unwrap();
        Self { folder: parent.path().join(name), _parent: Some(parent) }
    }

    /// The packages `game`, the default, which calls the runtime `gw`; `parts`, which it uses; and `tool`, which has
    /// no dependencies.
    pub fn new() -> Self {
        let (project, repository) = (Self::vacant("project"), repository());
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
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    /// Every file's path in the folder, with its text.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.folder.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    folders.push(path);
                } else {
                    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
                    files.insert(path.strip_prefix(&self.folder).unwrap().to_owned(), text);
                }
            }
        }
        files
    }

    /// What the command printed: `Ok` with its output if it succeeded, else `Err` with its errors.
    pub fn xtask(&self, line: &str) -> Result<String, String> {
        self.run(&mut Command::new(env!("CARGO_BIN_EXE_xtask")), line)
    }

    /// Runs `new game` in the repository, for this folder.
    pub fn create(&self, options: &str) -> Result<String, String> {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        Self::at(repository()).run(xtask.args(["new", "game"]).arg(&self.folder), options)
    }

    /// Like [`Self::xtask`]. Builds go to a folder that outlives the project, so only the first run is slow.
    pub fn cargo(&self, line: &str) -> Result<String, String> {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("generated");
        self.run(Command::new(env!("CARGO")).env("CARGO_TARGET_DIR", target), line)
    }

    fn run(&self, command: &mut Command, line: &str) -> Result<String, String> {
        let Output { status, stdout, stderr } =
            command.args(line.split_whitespace()).current_dir(&self.folder).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if status.success() { Ok(stdout) } else { Err(stderr + &stdout) }
    }
}
