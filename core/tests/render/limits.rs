//! What a scene from a server can make a client read, and how much.

use std::fs::{self, File};

use graftwork::ErrorKind;
use graftwork::asset::{AssetPath, Assets};

use crate::memory::within_mib;

#[track_caller]
fn assert_refused(error: graftwork::Error, limit: &str) {
    assert!(error.kind() == ErrorKind::Limit && error.to_string().ends_with(&format!("limit is {limit}")), "{error}");
}

fn fault(assets: &Assets, path: &str) -> graftwork::Error {
    assets.model(&path.parse().unwrap()).unwrap_err()
}

#[test]
fn a_path_has_255_bytes_at_most() {
    assert!("a".repeat(255).parse::<AssetPath>().is_ok());
    let long = "a/".repeat(1 << 20);
    assert_refused(within_mib(1, || long.parse::<AssetPath>()).unwrap_err(), "255");
}

#[test]
fn an_asset_of_more_than_64_mib_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("huge.glb")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_refused(within_mib(1, || fault(&Assets::new(folder.path()), "huge.glb")), "64 MiB");
}

#[test]
fn a_game_names_4096_assets_at_most() {
    let assets = Assets::new("no such folder");
    let load = |number: usize| fault(&assets, &format!("{number}.glb"));
    within_mib(4, || (0..4096).for_each(|number| assert_eq!(load(number).kind(), ErrorKind::Missing)));
    assert_refused(load(4096), "4096");
}

#[cfg(unix)]
#[test]
fn no_pipe_device_or_link_out_of_the_folder_is_opened() {
    use std::os::unix::fs::symlink;

    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("assets");
    for made in [&folder, &root.path().join("assets-private")] {
        fs::create_dir(made).unwrap();
    }
    fs::write(root.path().join("assets-private/secret"), "secret").unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
    for (link, target) in [("zero", "/dev/zero"), ("up", ".."), ("loop", "loop"), ("to pipe", "pipe")] {
        symlink(target, folder.join(link)).unwrap();
    }
    for (path, cause) in [
        ("pipe", "it is not a plain file"),
        ("to pipe", "it is not a plain file"),
        ("zero", "leads out of the asset folder"),
        ("up/assets-private/secret", "leads out of the asset folder"),
        ("loop", "symbolic links"),
    ] {
        let fault = within_mib(1, || fault(&Assets::new(&folder), path)).to_string();
        assert!(fault.contains(cause), "{fault}");
    }
}
