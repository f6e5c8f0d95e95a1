//! The only way in which scenes, saves and assets reach the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::platform::read_at_most;

/// The file's bytes, or `None` if it has more than `limit`.
pub fn read(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size > limit as u64 => Ok(None),
        // A pipe has no size, and a file may grow, so the reading is bounded too.
        size => read_at_most(file, limit, Vec::with_capacity(size as usize + 1)),
    }
}

/// The file's size, or `None` unless it is a regular file. Opening a pipe or a device could block for ever.
pub fn plain_size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len())
}

/// What tells one save of a file from the next.
#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
#[derive(Clone, Copy, PartialEq)]
pub struct Version(Option<std::time::SystemTime>, u64);

/// `None` while the file is missing. It goes by the path, so a file that is replaced by a rename is followed.
#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
pub fn version(path: &Path) -> Option<Version> {
    path.metadata().ok().map(|metadata| Version(metadata.modified().ok(), metadata.len()))
}

/// Where a program's own files may be: in the package that Cargo runs, beside the program, and in the working folder.
#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
pub fn homes() -> Vec<PathBuf> {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let beside = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    package.into_iter().chain(beside).chain([std::env::current_dir().unwrap_or_default()]).collect()
}

/// The folder for a user's settings. `None` on a system with no home folder.
#[cfg(feature = "render")]
pub fn settings_folder() -> Option<PathBuf> {
    dirs::config_dir()
}

#[cfg(feature = "render")]
pub use fs::{create_dir_all, rename};

/// The absolute path, with every link followed.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// The names in the folder that holds `path`, sorted; none if it cannot be listed.
pub fn neighbours(path: &Path) -> Vec<String> {
    let entries = folder_of(path).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a temporary file in the same folder and renames it, so that a crash leaves the old or the new file whole.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    static SAVES: AtomicU64 = AtomicU64::new(0);
    // Resolving the path replaces the target of a symbolic link, and not the link itself.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&path);
    let (draft, mut file) = loop {
        let draft = folder.join(format!(".save-{}-{}.tmp", std::process::id(), SAVES.fetch_add(1, Ordering::Relaxed)));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => break (draft, created?),
        }
    };
    let permissions = fs::metadata(&path).map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = permissions.and_then(|()| file.write_all(text.as_bytes())).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, &path)).inspect_err(|_| _ = fs::remove_file(&draft))?;
    // Makes the rename last through a power cut, where the system can open a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
