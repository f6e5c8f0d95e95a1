//! Finds commands that cause each other without end.

use crate::{Error, ErrorKind, Result};

/// The limit on a chain of commands in which each queues the next.
const LONGEST_CHAIN: usize = 1_000_000;
/// The limit on the memory of commands that wait for a long chain to end. A branching cycle reaches it first.
const MOST_WAITING_BYTES: usize = 64 << 20;
/// How many links of a suspect chain are traced, to learn which commands form it, before it is ended.
const TRACED_LINKS: usize = 64;

/// Measures the chain of commands, each queued by the one before, that led to a queue.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    links: usize,
    waiting_bytes: usize,
}

impl Chain {
    pub fn is_caused(self) -> bool {
        self.links > 0
    }

    #[inline]
    pub fn extended(self, waiting_bytes: usize) -> Self {
        // The first few queues may be as large as a game likes.
        let counted = if self.links < TRACED_LINKS { 0 } else { waiting_bytes };
        Self { links: self.links + 1, waiting_bytes: self.waiting_bytes + counted }
    }
}

/// The cycle detector. It identifies commands by type name, and looks names up only once a chain is suspect.
#[derive(Default)]
pub(super) struct Cycles {
    is_tracing: bool,
    /// The length at which the chain became suspect, and the kinds of command that have extended it since.
    suspect: Option<(usize, Vec<&'static str>)>,
    /// The commands that formed a cycle. They are dropped for the rest of the flush, which ends all its branches.
    ended: Vec<&'static str>,
}

impl Cycles {
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.is_tracing
    }

    pub fn has_ended(&self, command: &str) -> bool {
        self.ended.contains(&command)
    }

    /// Checks `chain` against the limits, after the command named `cause` has extended it.
    #[inline]
    pub fn check(&mut self, chain: Chain, cause: Option<&'static str>) -> Result<()> {
        let is_suspect = chain.links + TRACED_LINKS >= LONGEST_CHAIN || chain.waiting_bytes > MOST_WAITING_BYTES;
        if is_suspect { self.track(chain, cause) } else { Ok(()) }
    }

    #[cold]
    fn track(&mut self, chain: Chain, cause: Option<&'static str>) -> Result<()> {
        self.is_tracing = true;
        let (since, causes) = self.suspect.get_or_insert((chain.links, Vec::new()));
        causes.extend(cause.filter(|cause| !causes.contains(cause)));
        if chain.links < *since + TRACED_LINKS {
            return Ok(());
        }
        let names: Vec<_> = causes.iter().map(|name| readable(name)).collect();
        self.ended.append(causes);
        self.suspect = None;
        let message = format!(
            "an endless cycle of commands: `{}` -> and so on; after {} in a row, the rest of them were dropped",
            names.join("` -> `"),
            chain.links
        );
        Err(Error::new(ErrorKind::Limit, message))
    }
}

/// Shortens a command closure's type name to the function that contains it, with that function's type parameters.
fn readable(name: &str) -> String {
    let name = name.replace("::{{closure}}", "").replace("<'_>", "").replace("graftwork::ecs::commands::", "");
    let inner = name.strip_prefix("Commands::reshape<").and_then(|rest| rest.strip_suffix('>'));
    let name = inner.unwrap_or(&name);
    // A method that another module adds is named `module::<impl Commands>::method`.
    name.split_once("<impl Commands>").map_or(name.to_owned(), |(_, method)| format!("Commands{method}"))
}
