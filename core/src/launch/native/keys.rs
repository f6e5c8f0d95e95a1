//! The commands `key` and `token`, and their files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use super::cli::TokenArgs;
use crate::launch::{invalid, report};
use crate::net::{Key, Token};
use crate::platform::read_at_most;
use crate::{Error, Result};

/// Far more than either kind of file holds.
const MAX_FILE_BYTES: usize = 4096;

/// Makes a new file that only its owner can read.
pub(in crate::launch) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Never replaces a file, since the tokens of an earlier key would be lost with it.
pub(in crate::launch) fn make_key(path: &Path) -> Result<()> {
    let written = create_private(path).and_then(|mut file| {
        let written = file.write_all(Key::generate().to_text().as_bytes()).and_then(|()| file.sync_all());
        written.inspect_err(|_| _ = fs::remove_file(path))
    });
    written.map_err(|error| {
        let exists = error.kind() == io::ErrorKind::AlreadyExists;
        let cause = if exists { invalid("that file exists; choose another name") } else { error.into() };
        cause.context(format_args!("cannot write a key to {}", path.display()))
    })
}

/// The time since 1970, by which tokens expire.
pub(in crate::launch) fn unix_time() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

pub(in crate::launch) fn print_token(args: &TokenArgs) -> Result<()> {
    let expires = unix_time().saturating_add(args.expires_in);
    report::print(&read_key(&args.key)?.sign(&args.server.identity(), &args.name, expires).to_text())
}

pub(in crate::launch) fn read_key(path: &Path) -> Result<Key> {
    let checked = || {
        let file = File::open(path)?;
        let key = parse(&file)?;
        #[cfg(unix)]
        check_private(&file)?;
        Ok(key)
    };
    checked().map_err(|error: Error| error.context(path.display()))
}

pub(in crate::launch) fn read_token(path: &Path) -> Result<Token> {
    // If the token itself was passed in place of its file's name, the error must not print that secret.
    if path.to_string_lossy().starts_with("graftwork-token-") && !path.exists() {
        return Err(invalid("--token takes the name of a file that holds the token"));
    }
    File::open(path).map_err(Error::from).and_then(|file| parse(&file)).map_err(|error| error.context(path.display()))
}

fn parse<T: FromStr<Err = Error>>(file: impl Read) -> Result<T> {
    let too_long = || invalid("this is too long for a key or a token; the limit is 4 KiB");
    let bytes = read_at_most(file, MAX_FILE_BYTES, Vec::new())?.ok_or_else(too_long)?;
    encoding_rs::UTF_8.decode(&bytes).0.parse()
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
