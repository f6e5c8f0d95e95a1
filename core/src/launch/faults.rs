//! Logs a game's own errors. One entity's fault is no reason to end everybody's match.

use std::time::Duration;

use crate::Result;

/// A fault that recurs every tick is logged this often.
const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct FaultLog {
    quiet_until: Duration,
}

impl FaultLog {
    pub fn note(&mut self, now: Duration, outcome: Result<()>) {
        if let Err(fault) = outcome
            && now >= self.quiet_until
        {
            self.quiet_until = now + INTERVAL;
            tracing::error!("{fault}");
        }
    }
}
