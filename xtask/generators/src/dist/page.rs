//! A folder with a game's page, which a server's `--web-root` or any static host can serve.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path};
use std::process::Command;

use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::Entry;
use super::build::{Build, Options};
use crate::cargo::{self, Workspace};
use crate::template::Template;

pub(super) const TARGET: &str = "wasm32-unknown-unknown";

/// Small, but for the physics, in which most of a tick is spent.
pub(super) const OPTIONS: Options = Options {
    profile: "web",
    settings: &[
        r#"profile.web.inherits="release""#,
        r#"profile.web.opt-level="s""#,
        "profile.web.package.rapier3d.opt-level=3",
        "profile.web.package.parry3d.opt-level=3",
        "profile.web.codegen-units=1",
        "profile.web.lto=true",
        "profile.web.strip=true",
        r#"target.wasm32-unknown-unknown.rustflags=["-Ctarget-feature=+simd128"]"#,
    ],
    // The page has what is undefined. Unless it calls the constructors itself, each of its calls would run them again.
    link_arguments: &["--allow-undefined", "--compress-relocations", "--export=__wasm_call_ctors"],
};

/// Lists what the page downloads before it starts, with each file's size.
const LIST: &str = "files.json";

/// The files of an earlier page in `out`. It is an error if that folder has others and no such page.
pub(super) fn earlier_files(out: &Path) -> Result<Vec<String>> {
    let list =
        fs::read(out.join(LIST)).ok().and_then(|text| serde_json::from_slice::<BTreeMap<String, u64>>(&text).ok());
    match list.filter(|list| list.contains_key("game.wasm")) {
        Some(list) => {
            let is_inside = |name: &String| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
            Ok(list.into_keys().filter(is_inside).collect())
        }
        None if crate::game::is_vacant(out)? => Ok(Vec::new()),
        None => bail!("{} is neither empty nor an earlier page; choose a new folder", out.display()),
    }
}

pub(super) fn write(
    out: &Path,
    workspace: &Workspace,
    build: &Build,
    data: Vec<Entry>,
    stale: &[String],
) -> Result<()> {
    let miniquad = build.folder_of("miniquad").context("a page needs a window; add Graftwork's `render` feature")?;
    let mut entries = Vec::from_iter([Entry::read("game.wasm", &build.program)?].into_iter().chain(data));
    let sizes: BTreeMap<_, _> = entries.iter().map(|entry| (&entry.name, entry.bytes.len())).collect();
    // It is written first, so that a run which fails leaves a folder that the next may write to.
    entries.insert(0, Entry { name: LIST.into(), bytes: serde_json::to_vec_pretty(&sizes)? });
    entries.push(Entry::read("gl.js", &miniquad.join("js/gl.js"))?);
    for (path, name) in graftwork_templates::ALL.iter().filter_map(|(path, _)| Some((path, path.strip_prefix("web/")?)))
    {
        let text = Template::load(path, workspace)?.fill(&[("package", &build.package)])?;
        entries.push(Entry { name: name.into(), bytes: text.into_bytes() });
    }
    for name in stale.iter().flat_map(|name| ["", ".gz", ".br"].map(|ending| format!("{name}{ending}"))) {
        _ = fs::remove_file(out.join(name));
    }
    let put =
        |entry: &Entry| put(out, entry).with_context(|| format!("cannot write {}", out.join(&entry.name).display()));
    let download = entries.iter().map(put).sum::<Result<usize>>()?;
    put(&build.licences)?;
    println!("wrote {}, which is {:.2} MB to download with gzip", out.display(), download as f64 / 1e6);
    if build.profile == OPTIONS.profile {
        match add_brotli(&out.join("game.wasm")) {
            Ok(saved) => println!("over HTTPS it is {:.2} MB, with Brotli", (download as u64 - saved) as f64 / 1e6),
            Err(error) => println!("with the `brotli` program it would be a third smaller over HTTPS: {error:#}"),
        }
    }
    println!(
        "to serve it, run the game with the `web` feature and `host --web 0.0.0.0:8080 --web-root {}`",
        out.display()
    );
    Ok(())
}

/// Also writes a compressed copy, for a server to send in its place, and returns the size of that.
fn put(out: &Path, Entry { name, bytes }: &Entry) -> io::Result<usize> {
    let (path, mut gzip) = (out.join(name), GzEncoder::new(Vec::new(), Compression::best()));
    let packed = gzip.write_all(bytes).and_then(|()| gzip.finish())?;
    fs::create_dir_all(path.parent().unwrap_or(out))?;
    fs::write(&path, bytes)?;
    fs::write(path.with_added_extension("gz"), &packed).map(|()| packed.len())
}

/// Returns how many bytes it saves over gzip. The crate would be compiled unoptimised with the rest of `xtask`, and
/// Brotli takes half a minute even when it is optimised.
fn add_brotli(program: &Path) -> Result<u64> {
    cargo::run(Command::new("brotli").args(["--best", "--lgwin=24", "--force"]).arg(program))?;
    let size = |ending| program.with_added_extension(ending).metadata().map(|file| file.len());
    Ok(size("gz")?.saturating_sub(size("br")?))
}

#[test]
fn only_an_empty_folder_or_an_earlier_page_is_written_to() {
    let folder = tempfile::tempdir().unwrap();
    assert!(earlier_files(folder.path()).unwrap().is_empty());
    for mine in ["index.html", LIST] {
        fs::write(folder.path().join(mine), "{}").unwrap();
        assert!(earlier_files(folder.path()).unwrap_err().to_string().contains("choose a new folder"));
    }
    fs::write(folder.path().join(LIST), r#"{"game.wasm": 1, "assets/a": 1, "../b": 1, "/c": 1}"#).unwrap();
    assert_eq!(earlier_files(folder.path()).unwrap(), ["assets/a", "game.wasm"]);
}
