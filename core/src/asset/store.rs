//! Finds and reads a path's file, and caches the asset or the error.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::folder::{Folder, Watched, too_large};
use super::{AssetPath, over_limit};
use crate::ecs::World;
use crate::{Resource, Result};

pub(super) const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_LOADED_BYTES: usize = 512 << 20;
const MAX_PATHS: usize = 4096;

/// Where a game's files are. Insert one as a resource; a world without uses the folder `assets`.
///
/// Each file is read once, when it is first needed, and a failure is remembered too. Clones share what has been loaded.
#[derive(Clone, Resource)]
#[resource(outside)]
pub struct Assets {
    folder: Folder,
    built_in: Arc<HashMap<String, Arc<Cow<'static, [u8]>>>>,
    loaded: Arc<Loaded>,
}

type Outcome = Result<Arc<dyn Any + Send + Sync>>;

struct Loaded {
    outcomes: Mutex<HashMap<AssetPath, Vec<(TypeId, Outcome)>>>,
    /// The images, by the digest of their files' bytes.
    #[cfg(feature = "render")]
    images: Mutex<HashMap<u64, Arc<super::Image>>>,
    bytes: AtomicUsize,
    watched: Mutex<Watched>,
    generation: AtomicU64,
}

impl Default for Loaded {
    fn default() -> Self {
        Self {
            outcomes: Mutex::default(),
            #[cfg(feature = "render")]
            images: Mutex::default(),
            bytes: AtomicUsize::new(0),
            watched: Mutex::default(),
            generation: new_generation().into(),
        }
    }
}

fn new_generation() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// What a file can be read as.
pub(crate) trait Asset: Any + Send + Sync + Sized {
    /// What error messages call this kind of asset.
    const NOUN: &str;

    /// Reads it, and counts its memory with [`Assets::keep`].
    fn read(path: &AssetPath, assets: &Assets) -> Result<Arc<Self>>;
}

impl Assets {
    /// The files in `folder` and below it. A link that leads out of it is not followed.
    ///
    /// A relative folder is looked for in the package that `cargo run` or `cargo test` runs, then beside the program,
    /// and then in the working folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Folder::new(&folder.into()), built_in: Arc::default(), loaded: Arc::default() }
    }

    /// Adds a file that is part of the program, as from `include_bytes!`. It hides one of that path in the folder.
    #[must_use]
    pub fn with_file(mut self, path: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Arc::make_mut(&mut self.built_in).insert(path.to_owned(), Arc::new(bytes.into()));
        Self { loaded: Arc::default(), ..self }
    }

    /// The assets of `world`, or else the default ones, which the whole process shares.
    pub fn of(world: &World) -> &Self {
        world.optional_resource().unwrap_or(Self::shared())
    }

    pub(crate) fn shared() -> &'static Self {
        static DEFAULT: LazyLock<Assets> = LazyLock::new(Assets::default);
        &DEFAULT
    }

    /// Looks whether files have been saved since they were read. If so, meshes and colliders load theirs again, and
    /// this returns true. A window calls it several times a second.
    ///
    /// A change counts a tenth of a second after the call that sees it, since a save may take several writes.
    pub fn refresh(&self) -> bool {
        self.refresh_after(Duration::from_millis(100))
    }

    /// [`refresh`](Self::refresh), for a caller who knows that the files are whole.
    #[cfg(feature = "net")]
    pub(crate) fn refresh_now(&self) -> bool {
        self.refresh_after(Duration::ZERO)
    }

    fn refresh_after(&self, quiet: Duration) -> bool {
        let has_changed = lock(&self.loaded.watched).has_settled(&self.folder, quiet);
        if has_changed {
            lock(&self.loaded.outcomes).clear();
            #[cfg(feature = "render")]
            self.images().clear();
            self.loaded.bytes.store(0, Ordering::Relaxed);
            self.loaded.generation.store(new_generation(), Ordering::Relaxed);
        }
        has_changed
    }

    /// Changes when [`refresh`](Self::refresh) finds a change, and differs from that of any other assets. A module
    /// that keeps something made from a file can tell by it when to make that again.
    pub fn generation(&self) -> u64 {
        self.loaded.generation.load(Ordering::Relaxed)
    }

    pub(crate) fn load<A: Asset>(&self, path: &AssetPath) -> Result<Arc<A>> {
        self.cached(path, || {
            A::read(path, self).map_err(|error| error.context(format_args!("cannot load the {} `{path}`", A::NOUN)))
        })
    }

    /// The asset, if it has been loaded.
    #[cfg(mixer)]
    pub(crate) fn peek<A: Asset>(&self, path: &AssetPath) -> Option<Arc<A>> {
        lock(&self.loaded.outcomes).get(path)?.iter().find_map(|(_, outcome)| outcome.clone().ok()?.downcast().ok())
    }

    /// What `make` gave when this path and type were first asked for.
    pub(crate) fn cached<A: Any + Send + Sync>(
        &self,
        path: &AssetPath,
        make: impl FnOnce() -> Result<Arc<A>>,
    ) -> Result<Arc<A>> {
        let find = |known: &Vec<(TypeId, Outcome)>| Some(known.iter().find(|it| it.0 == TypeId::of::<A>())?.1.clone());
        let known = {
            let outcomes = lock(&self.loaded.outcomes);
            match outcomes.get(path) {
                None if outcomes.len() >= MAX_PATHS => {
                    return Err(over_limit("the game names too many assets", MAX_PATHS));
                }
                known => known.and_then(find),
            }
        };
        let outcome = known.unwrap_or_else(|| {
            let made: Outcome = make().map(|asset| asset as _);
            lock(&self.loaded.outcomes).entry(path.clone()).or_default().push((TypeId::of::<A>(), made.clone()));
            made
        });
        outcome.map(|asset| asset.downcast().expect("it is kept with its type"))
    }

    /// Counts an asset's `bytes` against the limit on loaded memory, and refuses it if it does not fit.
    pub(crate) fn keep<A>(&self, bytes: usize, asset: A) -> Result<Arc<A>> {
        let with_it = |before: usize| Some(before + bytes).filter(|&total| total <= MAX_LOADED_BYTES);
        match self.loaded.bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, with_it) {
            Ok(_) => Ok(Arc::new(asset)),
            Err(_) => Err(over_limit("the loaded assets take too much memory", "512 MiB")),
        }
    }

    pub(crate) fn file(&self, path: &AssetPath) -> Result<Cow<'_, [u8]>> {
        let bytes = match self.built_in.get(path.as_str()) {
            Some(bytes) => Cow::Borrowed(&bytes[..]),
            None => {
                lock(&self.loaded.watched).add(path, &self.folder);
                Cow::Owned(self.folder.read(path)?)
            }
        };
        if bytes.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    }

    /// Where the file is, unless it is built in or missing.
    pub(crate) fn locate(&self, path: &AssetPath) -> Option<PathBuf> {
        self.folder.locate(path).filter(|_| !self.built_in.contains_key(path.as_str()))
    }

    #[cfg(feature = "render")]
    pub(super) fn images(&self) -> MutexGuard<'_, HashMap<u64, Arc<super::Image>>> {
        lock(&self.loaded.images)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
    struct Weighing;

    impl Asset for Weighing {
        const NOUN: &str = "weight";

        fn read(path: &AssetPath, assets: &Assets) -> Result<Arc<Self>> {
            assets.keep(assets.file(path)?.len() << 20, Self)
        }
    }

    let assets = Assets::default().with_file("a", vec![0; 500]).with_file("b", vec![0; 13]).with_file("c", vec![0; 12]);
    let fault = |path: &str| assets.load::<Weighing>(&path.parse().unwrap()).err().map(|it| it.to_string());
    let faults = crate::memory::within_mib(1, || ["a", "b", "c"].map(fault));
    let refusal = "cannot load the weight `b`: the loaded assets take too much memory; the limit is 512 MiB";
    assert_eq!(faults, [None, Some(refusal.to_owned()), None]);
}
