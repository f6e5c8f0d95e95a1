//! Finds a path's file, and remembers what came of it.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::{AssetPath, Model, invalid, over_limit};
use crate::ecs::World;
use crate::{Error, ErrorKind, Resource, Result};

pub(super) const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_LOADED_BYTES: usize = 512 << 20;
const MAX_PATHS: usize = 4096;

/// Where a game's files are. Insert one as a resource; a world without looks in `assets`, in the working folder.
///
/// Each file is read once, when it is first needed, and so is its fault. Clones share what has been loaded.
#[derive(Clone, Resource)]
#[resource(outside)]
pub struct Assets {
    folder: PathBuf,
    built_in: HashMap<String, Arc<Cow<'static, [u8]>>>,
    loaded: Arc<Loaded>,
}

type Outcomes = HashMap<(TypeId, AssetPath), Result<Arc<dyn Any + Send + Sync>>>;

#[derive(Default)]
struct Loaded {
    outcomes: Mutex<Outcomes>,
    bytes: AtomicUsize,
}

/// What a file can be read as.
pub(crate) trait Asset: Any + Send + Sync + Sized {
    /// For errors.
    const NOUN: &str;

    fn read(file: &[u8], path: &AssetPath, assets: &Assets) -> Result<Self>;

    /// The memory that it holds.
    fn bytes(&self) -> usize;
}

impl Assets {
    /// The files in `folder` and below it. A link that leads out of it is not followed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), built_in: HashMap::new(), loaded: Arc::default() }
    }

    /// Adds a file that is part of the program, as from `include_bytes!`. It hides one of that path in the folder.
    #[must_use]
    pub fn with_file(mut self, path: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        self.built_in.insert(path.to_owned(), Arc::new(bytes.into()));
        Self { loaded: Arc::default(), ..self }
    }

    /// The glTF model at `path`: a `.glb` file, or a `.gltf` file with its buffers.
    ///
    /// # Errors
    /// If it is missing, broken or over a limit. The error names the file.
    pub fn model(&self, path: &AssetPath) -> Result<Arc<Model>> {
        self.load(path)
    }

    /// Those of `world`, or else the default ones, which the whole process shares.
    pub fn of(world: &World) -> &Self {
        static DEFAULT: LazyLock<Assets> = LazyLock::new(Assets::default);
        world.resource().unwrap_or(&*DEFAULT)
    }

    pub(crate) fn load<A: Asset>(&self, path: &AssetPath) -> Result<Arc<A>> {
        let key = (TypeId::of::<A>(), path.clone());
        let (known, count) = {
            let outcomes = self.outcomes();
            (outcomes.get(&key).cloned(), outcomes.len())
        };
        let outcome = match known {
            Some(outcome) => outcome,
            None if count >= MAX_PATHS => return Err(over_limit("the game names too many assets", MAX_PATHS)),
            None => {
                let read = self.file(path).and_then(|file| self.keep(A::read(&file, path, self)?));
                let read = read.map_err(|error| error.context(format_args!("cannot load the {} `{path}`", A::NOUN)));
                self.outcomes().entry(key).or_insert(read.map(|asset| asset as _)).clone()
            }
        };
        outcome.map(|asset| asset.downcast().expect("the key holds the type"))
    }

    /// Counts `asset` among what is loaded.
    pub(crate) fn keep<A: Asset>(&self, asset: A) -> Result<Arc<A>> {
        let with_it = |bytes: usize| Some(bytes + asset.bytes()).filter(|&bytes| bytes <= MAX_LOADED_BYTES);
        match self.loaded.bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, with_it) {
            Ok(_) => Ok(Arc::new(asset)),
            Err(_) => Err(over_limit("the loaded assets take too much memory", "512 MiB")),
        }
    }

    pub(super) fn file(&self, path: &AssetPath) -> Result<Cow<'_, [u8]>> {
        let bytes = match self.built_in.get(path.as_str()) {
            Some(bytes) => Cow::Borrowed(&bytes[..]),
            None => Cow::Owned(self.read_from_folder(path)?),
        };
        if bytes.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    }

    fn read_from_folder(&self, path: &AssetPath) -> Result<Vec<u8>> {
        let refusal = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                let folder = std::path::absolute(&self.folder).unwrap_or_else(|_| self.folder.clone());
                Error::new(ErrorKind::Missing, format!("there is no such file in {}", folder.display()))
            }
            _ => error.into(),
        };
        let folder = self.folder.join(".").canonicalize().map_err(refusal)?;
        let file = folder.join(path.as_str()).canonicalize().map_err(refusal)?;
        if !file.starts_with(&folder) {
            return Err(invalid("it is a link that leads out of the asset folder"));
        }
        // Opening a pipe would wait for ever.
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(invalid("it is not a plain file"));
        }
        if metadata.len() > MAX_FILE_BYTES as u64 {
            return Err(too_large());
        }
        // It may grow meanwhile.
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(file)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn outcomes(&self) -> MutexGuard<'_, Outcomes> {
        self.loaded.outcomes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn too_large() -> Error {
    over_limit("the file is too large", "64 MiB")
}

impl Default for Assets {
    fn default() -> Self {
        Self::new("assets")
    }
}

impl std::fmt::Debug for Assets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Assets").field("folder", &self.folder).finish_non_exhaustive()
    }
}

#[test]
fn what_is_loaded_takes_512_mib_at_most() {
    struct Weighing(usize);

    impl Asset for Weighing {
        const NOUN: &str = "weight";

        fn read(file: &[u8], _: &AssetPath, _: &Assets) -> Result<Self> {
            Ok(Self(file.len() << 20))
        }

        fn bytes(&self) -> usize {
            self.0
        }
    }

    let assets = Assets::default().with_file("a", vec![0; 500]).with_file("b", vec![0; 13]).with_file("c", vec![0; 12]);
    let fault = |path: &str| assets.load::<Weighing>(&path.parse().unwrap()).err().map(|it| it.to_string());
    let faults = crate::memory::within_mib(1, || ["a", "b", "c"].map(fault));
    let refusal = "cannot load the weight `b`: the loaded assets take too much memory; the limit is 512 MiB";
    assert_eq!(faults, [None, Some(refusal.to_owned()), None]);
}
