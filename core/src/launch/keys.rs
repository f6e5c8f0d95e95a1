//! The commands `key` and `token`, and their files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::str::FromStr;

use super::cli::TokenArgs;
use super::hosting::calendar;
use super::{invalid, report};
use crate::net::{Key, Token};
use crate::{Error, Result};

/// Far more than either kind of file holds.
const MAX_FILE_BYTES: usize = 4096;

/// Never replaces a file, since the tokens of an earlier key would be lost with it.
pub(super) fn make_key(path: &Path) -> Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options.write(true).create_new(true).open(path).and_then(|mut file| {
        let written = file.write_all(Key::generate().to_text().as_bytes()).and_then(|()| file.sync_all());
        written.inspect_err(|_| _ = fs::remove_file(path))
    });
    written.map_err(|error| {
        let exists = error.kind() == io::ErrorKind::AlreadyExists;
        let cause = if exists { invalid("that file exists; choose another name") } else { error.into() };
        cause.context(format_args!("cannot write a key to {}", path.display()))
    })
}

pub(super) fn print_token(args: &TokenArgs) -> Result<()> {
    let expires = calendar().saturating_add(args.expires_in);
    report::print(&read_key(&args.key)?.sign(&args.server.identity(), &args.name, expires).to_text())
}

pub(super) fn read_key(path: &Path) -> Result<Key> {
    let checked = || {
        let file = File::open(path)?;
        let key = parse(&file)?;
        #[cfg(unix)]
        check_private(&file)?;
        Ok(key)
    };
    checked().map_err(|error: Error| error.context(path.display()))
}

pub(super) fn read_token(path: &Path) -> Result<Token> {
    // Whoever mistakes the flag's file for the token itself must not find that in the error.
    if path.to_string_lossy().starts_with("graftwork-token-") && !path.exists() {
        return Err(invalid("--token takes the name of a file that holds the token"));
    }
    File::open(path).map_err(Error::from).and_then(|file| parse(&file)).map_err(|error| error.context(path.display()))
}

fn parse<T: FromStr<Err = Error>>(file: impl Read) -> Result<T> {
    let mut bytes = Vec::new();
    if file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        return Err(invalid("this is too long for a key or a token; the limit is 4 KiB"));
    }
    String::from_utf8_lossy(&bytes).parse()
}

/// Root's file may be read by a group, as that is how a container's user is handed a secret.
#[cfg(unix)]
fn check_private(file: &File) -> Result<()> {
    use std::os::unix::fs::MetadataExt;
    let metadata = file.metadata()?;
    let forbidden = if metadata.uid() == 0 { 0o037 } else { 0o077 };
    match metadata.mode() & 0o777 {
        mode if mode & forbidden == 0 => Ok(()),
        mode => Err(invalid(format!("others have access to this key (its mode is {mode:o}); `chmod 600` it"))),
    }
}

#[test]
fn a_key_or_a_token_of_over_4_kib_is_refused() {
    let key = Key::generate().to_text();
    let padded = |bytes| parse::<Key>(key.as_bytes().chain(io::repeat(b' ')).take(bytes)).map(drop);
    assert!(padded(4096).is_ok());
    for bytes in [4097, u64::MAX] {
        let error = crate::memory::within_mib(1, || padded(bytes)).unwrap_err();
        assert_eq!(error.to_string(), "this is too long for a key or a token; the limit is 4 KiB");
    }
}
