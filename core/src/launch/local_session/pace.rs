//! The main loop of a local session with no window.

use std::time::Duration;

use super::{LocalSession, MAX_CATCH_UP};
use crate::net::Client;
use crate::platform::{Instant, sleep};
use crate::{Error, Result};

/// A server with no clients runs its ticks in batches this far apart, since waking up costs more than an empty tick.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);

impl LocalSession {
    /// Runs until every client plays. It is an error if one cannot.
    pub fn wait_for_clients(&mut self) -> Result<()> {
        let is_waiting = |client: &Client| !client.has_started() && client.ending().is_none();
        self.run_while(|local_session| local_session.joining.is_some() || local_session.clients().any(is_waiting))?;
        let mut endings = self.clients().filter_map(|client| client.ending()?.clone().err());
        self.failure.clone().or_else(|| endings.next()).map_or(Ok(()), Err)
    }

    pub fn run_headless(&mut self) -> Result<()> {
        self.run_while(|_| true)
    }

    /// Advances in whole ticks while `wanted` holds, and sleeps between them.
    fn run_while(&mut self, wanted: impl Fn(&Self) -> bool) -> Result<()> {
        let mut reached = Instant::now();
        while wanted(self) {
            let tick = self.tick_length();
            match &mut self.hosting {
                Some(hosting) if self.clients.is_empty() && hosting.is_idle() => {
                    sleep(tick.max(IDLE_INTERVAL).saturating_sub(reached.elapsed()));
                }
                Some(hosting) => hosting.listen_until(reached + tick),
                None => sleep(tick.saturating_sub(reached.elapsed())),
            }
            let elapsed = tick * reached.elapsed().div_duration_f64(tick) as u32;
            reached += elapsed;
            self.note_stall(elapsed.saturating_sub(MAX_CATCH_UP.max(tick)));
            if !self.advance(elapsed)? {
                break;
            }
        }
        Ok(())
    }

    fn note_stall(&mut self, skipped: Duration) {
        if self.hosting.is_some() && !skipped.is_zero() {
            self.service.note_skipped(skipped);
            let stall = Error::other(format!("the server was held up, and skips {} ms", skipped.as_millis()));
            self.stalls.note(self.played, Err(stall));
        }
    }
}
