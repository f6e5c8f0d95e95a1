//! A zip file with a game's program, its files and its libraries' licences.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::Entry;
use super::build::{Build, Options};

pub(super) const OPTIONS: Options =
    Options { profile: "release", settings: &["profile.release.strip=true"], link_arguments: &[] };

/// By this comment an archive of an earlier run is known, which alone may be replaced.
const MARK: &str = "Made with Graftwork";

pub(super) fn check(path: &Path) -> Result<()> {
    let is_ours = |file| ZipArchive::new(file).is_ok_and(|archive| archive.comment() == MARK.as_bytes());
    ensure!(File::open(path).ok().is_none_or(is_ours), "{} is not from `dist`; move it, or give --out", path.display());
    Ok(())
}

pub(super) fn write(path: &Path, build: &Build, data: Vec<Entry>) -> Result<()> {
    let program = Entry::read(build.program.file_name().unwrap_or_default().to_string_lossy(), &build.program)?;
    let bytes = pack(&build.package, &program, data.iter().chain([&build.licences]))?;
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, &bytes));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    println!("wrote {} ({:.1} MB)", path.display(), bytes.len() as f64 / 1e6);
    Ok(())
}

fn pack<'a>(folder: &str, program: &'a Entry, others: impl Iterator<Item = &'a Entry>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.set_comment(MARK)?;
    for (entry, mode) in [(program, 0o755)].into_iter().chain(others.map(|entry| (entry, 0o644))) {
        zip.start_file(format!("{folder}/{}", entry.name), SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(&entry.bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

#[test]
fn the_program_can_be_run_and_only_an_earlier_archive_is_replaced() {
    let [program, model] = ["game", "assets/a.glb"].map(|name| Entry { name: name.into(), bytes: name.into() });
    let bytes = pack("game", &program, [&model].into_iter()).unwrap();
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).unwrap();
    assert_eq!(archive.by_name("game/game").unwrap().unix_mode().unwrap() & 0o777, 0o755);
    assert_eq!(std::io::read_to_string(archive.by_name("game/assets/a.glb").unwrap()).unwrap(), "assets/a.glb");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.zip");
    assert!(check(&path).is_ok());
    assert!(fs::write(&path, &bytes).is_ok() && check(&path).is_ok());
    assert!(fs::write(&path, "mine").is_ok() && check(&path).is_err());
}
