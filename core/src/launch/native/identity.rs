//! What lets a player who starts the game again show a server that a seat was theirs.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::path::Path;

use blake2::{Blake2s256, Digest};

use super::keys::create_private;
use crate::net::Credential;
use crate::platform::random_bytes;

/// A secret in a file. The file is locked, so two windows with one name are two players.
pub(in crate::launch) struct Identity {
    secret: [u8; 32],
    _lock: File,
}

impl Identity {
    /// The identity of the player with this name in this game. It is made on first use.
    pub fn of_player(game: &str, name: &str) -> crate::Result<Self> {
        let folder = std::env::home_dir().unwrap_or_default().join(".graftwork/players");
        Self::open(&folder, game, name).map_err(|error| crate::Error::from(error).context(folder.display()))
    }

    fn open(folder: &Path, game: &str, name: &str) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(format!("{:x}", Blake2s256::digest(format!("{game}\n{name}"))));
        match create_private(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => created?.write_all(&random_bytes::<32>())?,
        }
        let (mut file, mut secret) = (File::open(path)?, [0; 32]);
        file.try_lock()?;
        file.read_exact(&mut secret)?;
        Ok(Self { secret, _lock: file })
    }

    /// Each server gets a different credential, so no server can impersonate the player on another.
    pub fn credential(&self, server: SocketAddr) -> Credential {
        Blake2s256::new().chain_update(self.secret).chain_update(server.to_string()).finalize().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_has_one_credential_for_each_server_and_one_window_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let open = |name| Identity::open(folder.path(), "game", name);
        let [here, there] = [1, 2].map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
        let ann = open("ann").unwrap();
        let first = ann.credential(here);
        assert_ne!(first, ann.credential(there));
        assert_ne!(first, open("bob").unwrap().credential(here));
        assert!(open("ann").is_err());
        drop(ann);
        assert_eq!(open("ann").unwrap().credential(here), first);
    }
}
