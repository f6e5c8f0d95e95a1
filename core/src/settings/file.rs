//! The settings file, in the system's folder for such files.

use std::io;
use std::path::{Path, PathBuf};

use super::Settings;
use crate::platform::files;
use crate::{Error, ErrorKind, Result};

const MAX_BYTES: usize = 1 << 20;

pub(crate) struct SettingsFile {
    /// `None` on a system with no home folder.
    path: Option<PathBuf>,
    /// The text of the settings as they were last read or written.
    saved: String,
}

impl SettingsFile {
    pub fn of_game(game: &str) -> Self {
        let safe = |character: char| if character.is_alphanumeric() { character } else { '-' };
        let folder: String = game.to_lowercase().chars().take(60).map(safe).collect();
        Self::at(files::settings_folder().map(|config| config.join("graftwork").join(folder).join("settings.ron")))
    }

    fn at(path: Option<PathBuf>) -> Self {
        Self { path, saved: Settings::default().to_ron() }
    }

    /// With no file yet, these are the defaults.
    pub fn load(&mut self) -> Result<Settings> {
        let Some(path) = &self.path else { return Ok(Settings::default()) };
        let settings = read(path).map_err(|error| {
            error.context(format_args!("the default settings apply, since {} cannot be read", path.display()))
        })?;
        self.saved = settings.to_ron();
        Ok(settings)
    }

    /// Writes the file if the settings have changed. A damaged one is moved aside, never overwritten.
    pub fn save(&mut self, settings: &Settings) -> Result<()> {
        let text = settings.to_ron();
        if std::mem::replace(&mut self.saved, text) == self.saved {
            return Ok(());
        }
        let failure = |why| Error::new(ErrorKind::Io, format!("cannot save the settings: {why}"));
        let path = self.path.as_ref().ok_or_else(|| failure("there is no home folder".to_owned()))?;
        let write = || {
            path.parent().map_or(Ok(()), files::create_dir_all)?;
            if read(path).is_err() {
                let mut asides = (1..).map(|number| path.with_file_name(format!("settings.damaged-{number}.ron")));
                files::rename(path, asides.find(|it| files::resolve(it).is_err()).expect("there is no end to them"))?;
            }
            files::replace(path, &self.saved)
        };
        write().map_err(|error| failure(format!("{}: {error}", path.display())))
    }
}

fn read(path: &Path) -> Result<Settings> {
    let bytes = match files::read(path, MAX_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Settings::default()),
        read => read.map_err(|error| Error::new(ErrorKind::Io, error))?,
    };
    let bytes = bytes.ok_or_else(|| Error::new(ErrorKind::Limit, "it is larger than the limit of 1 MiB"))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Settings::from_ron(&text),
        (_, encoding, true) => Err(Error::new(ErrorKind::Invalid, format!("it is not {} text", encoding.name()))),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_a_change_is_written_and_the_next_start_finds_it() {
        let folder = tempfile::tempdir().unwrap();
        let open = || SettingsFile::at(Some(folder.path().join("game/settings.ron")));
        let mut file = open();
        let mut settings = file.load().unwrap();
        file.save(&settings).unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        (settings.name, settings.volumes.music) = ("Ζωή \"Z\"".into(), 0.25);
        file.save(&settings).unwrap();
        assert_eq!(open().load(), Ok(settings.clone()));
        (settings.sensitivity, settings.volumes.master) = (f32::NAN, 7.0);
        file.save(&settings).unwrap();
        assert_eq!(open().load().map(|it| (it.sensitivity, it.volumes.master)), Ok((0.1, 1.0)));
    }

    #[test]
    fn a_settings_file_that_is_damaged_is_named_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.ron");
        let cases: [(&[u8], &str); 8] = [
            (b"(version: 1,\n name: 3)", "2:"),
            (b"(version: 1, sensitivty: 2)", "sensitivty"),
            (b"(version: 2, new: 0)", "it has version 2"),
            (b"(version: 1, dead_zone: NaN)", "`dead_zone` has NaN"),
            (br#"(version: 1, controls: {"A.b": ["Key.Spase"]})"#, "did you mean `Key.Space`?"),
            (b"(version: 1, name: \"\xe9\")", "not UTF-8"),
            (b"", "1:1"),
            (&[b'('; MAX_BYTES + 1], "the limit of 1 MiB"),
        ];
        for (number, (bytes, fault)) in cases.into_iter().enumerate() {
            fs::write(&path, bytes).unwrap();
            let mut file = SettingsFile::at(Some(path.clone()));
            let error = crate::memory::within_mib(3, || file.load()).unwrap_err().to_string();
            assert!(error.contains(fault) && error.contains(&*path.to_string_lossy()), "{error}");
            file.save(&Settings::default()).unwrap();
            assert_eq!(fs::read(&path).unwrap(), bytes);
            file.save(&Settings { invert_y: true, ..Settings::default() }).unwrap();
            assert_eq!(fs::read(folder.path().join(format!("settings.damaged-{}.ron", number + 1))).unwrap(), bytes);
            assert!(file.load().unwrap().invert_y);
        }
    }
}
