//! The error type of the whole crate.

use std::fmt;

/// The result of anything in Graftwork that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the cause and the place.
///
/// Programs tell errors apart by [`kind`](Self::kind); the wording may improve between releases.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// Boxed so that a `Result<&T>` fits in two registers.
#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The entity was despawned, or never existed.
    NoEntity,
    /// A component, resource or name is not there.
    Missing,
    /// Two things claim one place: a pool of an entity, an id, a name.
    Conflict,
    /// Something is asked for while it is already borrowed.
    Aliased,
    /// A value, file or packet is not acceptable.
    Invalid,
    /// A stated limit was passed.
    Limit,
    /// State cannot be copied for a checkpoint.
    NotRewindable,
    /// The operating system refused.
    Io,
    /// An error of the game's own.
    Other,
}

impl Error {
    /// An error of the given class.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details { kind, message }))
    }

    /// An error of the game's own: `text.parse().map_err(Error::other)?`.
    #[cold]
    pub fn other(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    /// The class of this error. Errors reported together have the class of the first.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Puts the place where it happened in front of the message.
    #[cold]
    #[must_use]
    pub fn context(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    /// Joins `errors` into one error with a line for each; `Ok` if there are none.
    pub(crate) fn all(errors: impl IntoIterator<Item = Error>) -> Result<()> {
        let joined = errors.into_iter().reduce(|mut all, next| {
            all.0.message.push('\n');
            all.0.message.push_str(&next.0.message);
            all
        });
        joined.map_or(Ok(()), Err)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Prints the message as `Display` does, because `main` and `unwrap` show errors through `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}
