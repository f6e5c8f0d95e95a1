//! The files that the gateway serves.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::{Error, ErrorKind, Result};

pub(super) struct Site {
    root: PathBuf,
}

impl Site {
    pub fn open(root: &Path) -> Result<Self> {
        let site = root.canonicalize().ok().map(|root| Self { root }).filter(|site| site.find("/").is_some());
        site.ok_or_else(|| {
            let fault = format!("{0} has no page; write one with `cargo xtask dist web --out {0}`", root.display());
            Error::new(ErrorKind::Missing, fault)
        })
    }

    /// The plain file at the path of a URL. It is `None` for a hidden one, and for a link that leads out of the root.
    pub fn find(&self, path: &str) -> Option<PathBuf> {
        let path = percent_decode_str(if path == "/" { "/index.html" } else { path }).decode_utf8().ok()?;
        // On Windows a drive or a share in a name would replace the root, and looking at a share would dial it.
        let is_name = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains(['\\', ':']);
        let path = path.strip_prefix('/').filter(|path| path.split('/').all(is_name))?;
        self.root.join(path).canonicalize().ok().filter(|file| file.starts_with(&self.root) && file.is_file())
    }

    /// Whether a compressed copy lies beside the file, and is itself no link.
    pub fn has_copy(file: &Path, ending: &str) -> bool {
        file.with_added_extension(ending).symlink_metadata().is_ok_and(|it| it.is_file())
    }
}
